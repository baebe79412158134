//! The handlers that a config puts in force, run in priority order.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;

use hooks_analyzer::{Check, Mode, Route, Scope};

use crate::config::{Config, Setup};
use crate::event::EventKind;
use crate::extensions::{self, Sources};
use crate::handler::{Call, Handler, Subscription};
use crate::registry::{self, Build, Meta};
use crate::verdict::Verdict;

pub struct Pipeline {
    pub config: Config,
    pub entries: Vec<Entry>,
    /// Where the project's Python handlers are.
    pub python: Arc<Sources>,
    /// What is wrong with the config, for the user. Everything else in it applies.
    pub problems: Vec<String>,
}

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

impl Pipeline {
    pub fn build(config: Config) -> Self {
        let mut problems = config.problems.clone();
        let mut entries = Vec::new();
        for meta in registry::all() {
            let mut setup = Setup::new(&config, meta, &mut problems);
            if setup.is_enabled() {
                entries.push(Entry::built_in(meta, &mut setup));
            }
        }
        entries.extend(extensions::entries(&config, &mut problems));
        let python = Arc::new(Sources::new(&config, &mut problems));
        entries.sort_by(|a, b| (a.priority, &a.name).cmp(&(b.priority, &b.name)));
        Self { config, entries, python, problems }
    }

    /// The file rules in force, on any route.
    pub fn checks(&self) -> impl Iterator<Item = &Check> {
        self.entries.iter().filter_map(|entry| match &entry.runner {
            Runner::FileRule(check) => Some(check),
            Runner::Handler { .. } => None,
        })
    }

    pub fn subscriptions(&self) -> impl Iterator<Item = &Subscription> {
        self.entries.iter().flat_map(|entry| &entry.subscriptions).chain(&self.python.subscriptions)
    }

    /// Every handler runs, whatever the earlier ones said, so that one answer holds all reasons.
    pub fn run(&self, call: &Call) -> Verdict {
        let listens = |entry: &&Entry| entry.subscriptions.iter().any(|subscription| subscription.covers(call.event));
        let listeners: Vec<&Entry> = self.entries.iter().filter(listens).collect();
        let verdicts = listeners.iter().map(|entry| (entry.priority, entry.contain(call, || entry.judge(call))));
        let mut verdict = call.project.python.among(call, verdicts);
        _ = catch_unwind(AssertUnwindSafe(|| crate::handlers::safety::review(call, &mut verdict)));
        for entry in listeners {
            if let Runner::Handler { handler, .. } = &entry.runner {
                let outcome = entry.contain(call, || handler.follow_up(call, &verdict));
                verdict.merge(outcome);
            }
        }
        verdict
    }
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

    fn contain(&self, call: &Call, work: impl FnOnce() -> Verdict) -> Verdict {
        let mut verdict = catch_unwind(AssertUnwindSafe(work)).unwrap_or_else(|_| self.failure(call));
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

    /// A guard is never silently off, and never locks the user out.
    fn failure(&self, call: &Call) -> Verdict {
        let text = format!("The handler {} failed, so it has not checked this step.", self.name);
        if call.event.kind == EventKind::PreToolUse && !call.is_unattended() {
            Verdict::ask(text)
        } else {
            Verdict::message(text)
        }
    }
}
