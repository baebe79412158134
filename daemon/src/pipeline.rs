//! The handlers that a config puts in force, run in priority order.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;
use std::time::Duration;

use hooks_analyzer::{Check, Level, Mode, Route, Scope};

use crate::allow_once::{self, Stop};
use crate::attempt::Attempt;
use crate::config::{Config, Setup};
use crate::event::EventKind;
use crate::extensions::{self, Sources};
use crate::handler::{Call, Handler, Subscription};
use crate::registry::{self, Build, Meta};
use crate::verdict::{Decision, Objection, Verdict};

/// How long a handler may take, unless its subscription asks for more than the usual time. Two overruns in a row still
/// leave an answer within the time that the client waits.
pub(crate) const HANDLER_LIMIT: Duration = Duration::from_secs(10);
const PYTHON: &str = "project_handlers";
const FOLLOW_UPS: &str = "follow-ups";

pub struct Pipeline {
    pub config: Config,
    pub entries: Vec<Entry>,
    /// Where the project's Python handlers are.
    pub python: Arc<Sources>,
    /// What is wrong with the config, for the user. Everything else in it applies.
    pub problems: Vec<String>,
    /// The built-in handlers that only the config has switched on. Their follow-ups may reach beyond our own records.
    chosen: Vec<&'static str>,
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
        let (mut entries, mut chosen) = (Vec::new(), Vec::new());
        for meta in registry::all() {
            let mut setup = Setup::new(&config, meta, &mut problems);
            if setup.is_enabled() {
                entries.push(Entry::built_in(meta, &mut setup));
                chosen.extend((!meta.is_on_by_default).then_some(meta.name));
            }
        }
        entries.extend(extensions::entries(&config, &mut problems));
        let python = Arc::new(Sources::new(&config, &mut problems));
        entries.sort_by(|a, b| (a.priority, &a.name).cmp(&(b.priority, &b.name)));
        Self { config, entries, python, problems, chosen }
    }

    /// The file rules in force, on any route.
    pub fn checks(&self) -> impl Iterator<Item = &Check> {
        self.entries.iter().filter_map(|entry| match &entry.runner {
            Runner::FileRule(check) => Some(check),
            Runner::Handler { .. } => None,
        })
    }

    pub fn subscriptions(&self) -> impl Iterator<Item = &Subscription> {
        let built_in = self.entries.iter().flat_map(|entry| &entry.subscriptions);
        built_in.chain(&self.python.subscriptions).chain([&allow_once::PROMPTS])
    }

    pub fn run(&self, call: &Call) -> Verdict {
        self.run_as(call, &Attempt::default())
    }

    /// Every handler runs, whatever the earlier ones said, so that one answer holds all reasons.
    pub(crate) fn run_as(&self, call: &Call, attempt: &Attempt) -> Verdict {
        let listens = |entry: &&Entry| entry.subscriptions.iter().any(|subscription| subscription.covers(call.event));
        let listeners: Vec<&Entry> = self.entries.iter().filter(listens).collect();
        let verdicts = listeners.iter().map(|entry| (entry.priority, entry.consult(call, attempt)));
        let mut verdict = self.with_python(call, attempt, verdicts);
        verdict.merge(allow_once::listen(call, attempt));
        review(call, attempt, &mut verdict);
        if !attempt.is_trial {
            self.follow_up(call, attempt, &listeners, &mut verdict);
        }
        verdict
    }

    fn with_python(&self, call: &Call, attempt: &Attempt, others: impl Iterator<Item = (i64, Verdict)>) -> Verdict {
        use EventKind::{PermissionRequest, PreSkillShellCommand, PreToolUse, StatusLine};
        let listens = self.python.subscriptions.iter().any(|on| on.covers(call.event));
        // Before an action the verdict is what counts, so they are asked again. After it they may have acted.
        let only_judges = matches!(call.event.kind, PreToolUse | PreSkillShellCommand | PermissionRequest | StatusLine);
        if listens && !only_judges && !attempt.is_trial && !attempt.begin(PYTHON) {
            let failure = failure(PYTHON, "was interrupted", call, attempt);
            return others.map(|(_, verdict)| verdict).chain([failure]).collect();
        }
        // The worker is a process, which is ended when its time is up.
        attempt.enter(PYTHON, Duration::MAX);
        call.project.python.among(call, others)
    }

    fn follow_up(&self, call: &Call, attempt: &Attempt, listeners: &[&Entry], verdict: &mut Verdict) {
        let is_chosen = |entry: &Entry| self.chosen.contains(&entry.name.as_str());
        let may_act = listeners.iter().any(|entry| is_chosen(entry)) && attempt.begin(FOLLOW_UPS);
        for entry in listeners.iter().filter(|entry| may_act || !is_chosen(entry)) {
            if let Runner::Handler { handler, .. } = &entry.runner
                && !entry.has_overrun(attempt)
            {
                let outcome = entry.contain(call, attempt, || handler.follow_up(call, verdict));
                verdict.merge(outcome);
            }
        }
    }
}

/// What follows from the verdict of all handlers together, and from the user's `allow-once`.
fn review(call: &Call, attempt: &Attempt, verdict: &mut Verdict) {
    const NAME: &str = "hooks-daemon";
    let mut stop = Stop::of(call, verdict, attempt);
    let mut is_lifted = stop.as_ref().is_some_and(|stop| stop.is_lifted(call, attempt));
    if is_lifted {
        // The audit takes what was only asked about as approved.
        verdict.objections.iter_mut().for_each(|objection| objection.level = objection.level.min(Level::Ask));
        verdict.findings.iter_mut().for_each(|finding| finding.level = finding.level.min(Level::Ask));
    }
    let has_run = attempt.earlier.overran.as_deref() != Some(NAME)
        && attempt.enter(NAME, HANDLER_LIMIT)
        && catch_unwind(AssertUnwindSafe(|| crate::handlers::safety::review(call, verdict))).is_ok();
    if !has_run {
        verdict.merge(failure(NAME, "failed", call, attempt));
    }
    if !is_lifted && (stop.is_none() || verdict.decision() != Some(Decision::Deny)) {
        stop = Stop::of(call, verdict, attempt);
        is_lifted = stop.as_ref().is_some_and(|stop| stop.is_lifted(call, attempt));
    }
    match stop {
        Some(stop) if is_lifted => stop.lift(verdict, attempt),
        Some(stop) => stop.offer(call, verdict),
        None => {}
    }
}

fn time_limit(subscriptions: &[Subscription], call: &Call) -> Duration {
    let usual = Subscription::to(call.event.kind).seconds;
    let extra =
        subscriptions.iter().filter(|on| on.event == call.event.kind).map(|on| on.seconds.saturating_sub(usual));
    HANDLER_LIMIT.saturating_add(Duration::from_secs(extra.fold(0, u64::saturating_add)))
}

/// A guard is never silently off, and never locks the user out.
fn failure(name: &str, what: &str, call: &Call, attempt: &Attempt) -> Verdict {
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

    fn consult(&self, call: &Call, attempt: &Attempt) -> Verdict {
        if self.has_overrun(attempt) {
            return failure(&self.name, "ran out of time", call, attempt);
        }
        if registry::acts_while_judging(&self.name) && !attempt.begin(&self.name) {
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

    fn has_overrun(&self, attempt: &Attempt) -> bool {
        attempt.earlier.overran.as_ref() == Some(&self.name)
    }

    fn contain(&self, call: &Call, attempt: &Attempt, work: impl FnOnce() -> Verdict) -> Verdict {
        // One that runs commands ends each of them when its time is up, and may run one for each of many files.
        let limit = if registry::acts_while_judging(&self.name) {
            Duration::MAX
        } else {
            time_limit(&self.subscriptions, call)
        };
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

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;
    use crate::action::Action;
    use crate::event::Event;
    use crate::project::Project;
    use crate::wire::Caller;

    struct Panics;

    impl Handler for Panics {
        fn handle(&self, _: &Call) -> Verdict {
            panic!("as the test wants");
        }
    }

    fn verdict_beside_a_panic(command: &str, permission_mode: &str) -> Verdict {
        let directory = tempfile::tempdir().unwrap();
        let project = Project::new(directory.path().to_owned());
        let mut pipeline = Pipeline::build(Config::new(&project.root, []));
        let mode = Mode { usual: Level::Deny, chosen: None };
        let runner = Runner::Handler { handler: Box::new(Panics), mode, scope: Scope::default() };
        let subscriptions = vec![Subscription::to(EventKind::PreToolUse)];
        pipeline.entries.insert(0, Entry { name: "faulty".into(), priority: 0, subscriptions, runner });
        let input = json!({"hook_event_name": "PreToolUse", "permission_mode": permission_mode, "tool_name": "Bash", "tool_input": {"command": command}});
        let event = Event::parse(input).unwrap().unwrap();
        let environment = [("HOME".to_owned(), project.root.display().to_string())].into();
        let caller = Caller { environment, ..Caller::default() };
        let action = Action::new(&event, &caller, &project.root);
        pipeline.run(&Call { event: &event, action: &action, caller: &caller, project: &project, pipeline: &pipeline })
    }

    #[test]
    fn a_panic_asks_and_hides_no_denial() {
        let verdict = verdict_beside_a_panic("ls", "default");
        assert_eq!((verdict.decision(), verdict.handlers(Level::Ask)), (Some(Decision::Ask), vec!["faulty".into()]));
        assert_eq!(verdict_beside_a_panic("git reset --hard", "default").decision(), Some(Decision::Deny));
    }

    #[test]
    fn a_panic_only_tells_where_nobody_is_there() {
        let verdict = verdict_beside_a_panic("ls", "dontAsk");
        assert_eq!(verdict.decision(), None);
        assert!(verdict.messages[0].contains("faulty failed"));
    }
}
