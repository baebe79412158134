//! Judging an event with no side effect: no record is kept, no follow-up is made and none of the user's commands is run.

use std::io;
use std::path::Path;
use std::time::{Duration, Instant};

use serde_json::{Value, json};

use crate::action::Action;
use crate::answer;
use crate::attempt::Attempt;
use crate::event::Event;
use crate::handler::Call;
use crate::log::Outcome;
use crate::project::Project;
use crate::verdict::Verdict;
use crate::wire::Caller;

pub(crate) struct Trial {
    pub verdict: Verdict,
    /// What the client would be told to do.
    pub outcome: Outcome,
    /// The handlers that said anything.
    pub spoke: Vec<String>,
    /// The handlers that listen to the event, but would run a command.
    pub left_out: Vec<String>,
    pub problems: Vec<String>,
    pub answer: Vec<u8>,
    /// The handlers' time, without that of reading the config.
    pub elapsed: Duration,
}

impl Trial {
    pub fn run(project: &Project, event: &Event, caller: &Caller) -> io::Result<Self> {
        let project = &project.for_trial(caller, event.session_id())?;
        let (pipeline, attempt) = (project.pipeline(caller), Attempt::trial());
        let (started, action) = (Instant::now(), Action::new(event, caller, &project.root));
        let call = Call { event, action: &action, caller, project, pipeline: &pipeline };
        let verdict = pipeline.run_as(&call, &attempt);
        let elapsed = started.elapsed();
        let mut spoke = verdict.handlers(hooks_analyzer::Level::Warn);
        let progress = attempt.progress();
        spoke.extend(Vec::from_iter(progress.spoke.iter().filter(|name| !spoke.contains(name)).cloned()));
        Ok(Self {
            outcome: Outcome::in_effect(&call, &verdict),
            answer: answer::render(event.kind, &verdict, &project.root, call.is_unattended()),
            left_out: progress.left_out.clone(),
            problems: pipeline.problems.clone(),
            verdict,
            spoke,
            elapsed,
        })
    }
}

/// A PreToolUse event.
pub(crate) fn tool_call(session: &str, directory: &Path, tool: &str, input: Value) -> Value {
    let directory = directory.to_string_lossy();
    json!({"session_id": session, "cwd": directory, "hook_event_name": "PreToolUse", "tool_name": tool, "tool_input": input})
}
