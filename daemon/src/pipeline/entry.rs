//! One handler in force, and running it so that its panic or overrun harms no other.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::time::Duration;

use hooks_analyzer::{Check, Level, Mode, Route, Scope};

use crate::attempt::Attempt;
use crate::config::Setup;
use crate::event::EventKind;
use crate::handler::{Call, Handler, Subscription};
use crate::registry::{Build, Meta};
use crate::verdict::{Objection, Verdict};

/// How long a handler may take, unless its subscription asks for more than the usual time. Two overruns in a row still
/// leave an answer within the time that the client waits.
pub(crate) const HANDLER_LIMIT: Duration = Duration::from_secs(10);

pub struct Entry {
    pub name: String,
    pub priority: i64,
    pub subscriptions: Vec<Subscription>,
    pub runner: Runner,
}

pub enum Runner {
    Handler { handler: Box<dyn Handler>, mode: Mode, scope: Scope },
    FileRule(Check),
}

impl Entry {
    pub fn built_in(meta: &'static Meta, setup: &mut Setup) -> Self {
        let (name, mode, scope) = (meta.name.to_owned(), setup.mode(), setup.scope());
        let mut subscriptions = meta.events.to_vec();
        let runner = match meta.build {
            Build::Handler(build) => {
                let handler = build(setup);
                subscriptions = handler.subscriptions().unwrap_or(subscriptions);
                Runner::Handler { handler, mode, scope }
            }
            Build::FileRule(routes, build) => {
                Runner::FileRule(Check { name: name.clone(), rule: build(setup), routes, scope, mode })
            }
        };
        Self { name, priority: setup.priority(), subscriptions, runner }
    }

    pub(super) fn consult(&self, call: &Call, attempt: &Attempt) -> Verdict {
        if self.has_overrun(attempt) {
            return failure(&self.name, "ran out of time", call, attempt);
        }
        if self.acts_while_judging() && !attempt.begin(&self.name) {
            if !attempt.is_trial {
                return failure(&self.name, "was interrupted, and is not run twice", call, attempt);
            }
            attempt.progress().left_out.push(self.name.clone());
            return Verdict::default();
        }
        let verdict = self.contain(call, attempt, || self.judge(call));
        if attempt.is_trial && verdict != Verdict::default() {
            attempt.progress().spoke.push(self.name.clone());
        }
        verdict
    }

    fn acts_while_judging(&self) -> bool {
        matches!(&self.runner, Runner::Handler { handler, .. } if handler.acts_while_judging())
    }

    pub(super) fn has_overrun(&self, attempt: &Attempt) -> bool {
        attempt.earlier.overran.as_ref() == Some(&self.name)
    }

    pub(super) fn contain(&self, call: &Call, attempt: &Attempt, work: impl FnOnce() -> Verdict) -> Verdict {
        // One that runs commands ends each of them when its time is up, and may run one for each of many files.
        let limit = if self.acts_while_judging() { Duration::MAX } else { time_limit(&self.subscriptions, call) };
        if !attempt.enter(&self.name, limit) {
            return Verdict::default();
        }
        let mut verdict =
            catch_unwind(AssertUnwindSafe(work)).unwrap_or_else(|_| failure(&self.name, "failed", call, attempt));
        for objection in verdict.objections.iter_mut().filter(|objection| objection.handler.is_empty()) {
            objection.handler.clone_from(&self.name);
        }
        verdict
    }

    fn judge(&self, call: &Call) -> Verdict {
        match &self.runner {
            Runner::FileRule(check) if check.routes.contains(&Route::Hook) => {
                Verdict { findings: check.run(call.action.changes()), ..Verdict::default() }
            }
            Runner::FileRule(_) => Verdict::default(),
            Runner::Handler { scope, .. } if call.action.is_outside(scope) => Verdict::default(),
            Runner::Handler { handler, mode, .. } => {
                let mut verdict = handler.handle(call);
                verdict.objections.iter_mut().for_each(|objection| objection.level = mode.apply(objection.level));
                verdict.findings.iter_mut().for_each(|finding| finding.level = mode.apply(finding.level));
                verdict
            }
        }
    }
}

fn time_limit(subscriptions: &[Subscription], call: &Call) -> Duration {
    let usual = Subscription::to(call.event.kind).seconds;
    let extra =
        subscriptions.iter().filter(|on| on.event == call.event.kind).map(|on| on.seconds.saturating_sub(usual));
    HANDLER_LIMIT.saturating_add(Duration::from_secs(extra.fold(0, u64::saturating_add)))
}

/// A guard is never silently off, and never locks the user out.
pub(super) fn failure(name: &str, what: &str, call: &Call, attempt: &Attempt) -> Verdict {
    attempt.progress().failed.push(name.to_owned());
    let text = format!("The handler {name} {what}, so it has not checked this step.");
    let objection = Objection { handler: name.to_owned(), level: Level::Ask, reason: text.clone() };
    match call.event.kind {
        EventKind::PreToolUse if call.is_unattended() => Verdict::message(text),
        // On a permission request, this keeps another handler's approval from passing for the failed one's.
        EventKind::PreToolUse | EventKind::PermissionRequest => {
            Verdict { objections: vec![objection], ..Verdict::default() }
        }
        _ => Verdict::message(text),
    }
}
