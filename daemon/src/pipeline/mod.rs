//! The handlers that a config puts in force, run in priority order.

mod entry;
mod review;

use std::sync::Arc;
use std::time::Duration;

use hooks_analyzer::Check;

pub(crate) use entry::HANDLER_LIMIT;
pub use entry::{Entry, Runner};

use crate::attempt::Attempt;
use crate::config::{Config, Setup};
use crate::event::EventKind;
use crate::extensions::{self, Sources};
use crate::handler::{Call, Subscription};
use crate::verdict::Verdict;
use crate::{allow_once, registry};
use entry::failure;
use review::review;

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

#[cfg(test)]
mod tests {
    use hooks_analyzer::{Level, Mode, Scope};
    use serde_json::json;

    use super::*;
    use crate::action::Action;
    use crate::event::Event;
    use crate::handler::Handler;
    use crate::project::Project;
    use crate::verdict::Decision;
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
