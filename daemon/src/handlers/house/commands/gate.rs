//! Keeping the agent at work while the tests fail.

use hooks_analyzer::Level;
use schemars::JsonSchema;
use serde::Deserialize;

use super::{Job, NOT_FOUND, search_path, toolbox, with_time};
use crate::config::Words;
use crate::handler::{Call, Subscription};
use crate::handlers::house::support::{AT_STOP, Configured, configured, is_first_time, limit_stop_loop, process};
use crate::registry::Meta;
use crate::verdict::Verdict;

pub static QUALITY_GATE: Meta = Meta {
    name: "quality_gate",
    summary: "Runs the tests when the agent stops, and sends it back while they fail.",
    events: AT_STOP,
    priority: 20,
    tags: &["recipe", "validation", "runs-program"],
    level: Level::Deny,
    ..configured::<Gate>()
};

#[derive(Deserialize, JsonSchema)]
#[serde(default)]
struct Gate {
    /// A line for `sh`, or a list that runs until one fails. Without it, the project's usual test command.
    command: Words,
    /// Seconds until each is stopped.
    timeout: u64,
    /// How many times in a row it may send the agent back. Then the user is told.
    max_blocks: u32,
    /// Skip the run when nothing is uncommitted.
    only_when_changed: bool,
}

impl Default for Gate {
    fn default() -> Self {
        Self { command: Words::default(), timeout: 300, max_blocks: 3, only_when_changed: false }
    }
}

impl Configured for Gate {
    const ACTS_WHILE_JUDGING: bool = true;

    fn judge(&self, call: &Call) -> Option<Verdict> {
        let root = call.action.checkout();
        let is_clean =
            || process::git(call.caller, root, &["status", "--porcelain"]).is_some_and(|list| list.is_empty());
        if self.only_when_changed && is_clean() {
            return None;
        }
        let mut lines: Vec<&str> = self.command.as_slice().iter().map(String::as_str).collect();
        if lines.is_empty() {
            let Some(usual) = toolbox::test_suite(root) else {
                let text = "quality_gate does not know how to run this project's tests. Set its `command` option.";
                return is_first_time(call, text).then(|| Verdict::message(text));
            };
            lines.push(usual);
        }
        let path = search_path(call, root, root);
        let failure = lines.into_iter().find_map(|line| {
            let job = Job { line, directory: root, seconds: self.timeout, file: None, path: Some(&path) };
            // What the agent cannot put right is for the user.
            let unchecked =
                |cause: String| Verdict::message(format!("quality_gate has not checked this work: {cause}"));
            match job.run(call)? {
                Err(error) => Some(unchecked(error.to_string())),
                Ok(outcome) if outcome.succeeded() => None,
                Ok(outcome) if matches!(outcome.code, None | Some(NOT_FOUND)) => Some(unchecked(job.failure(&outcome))),
                Ok(outcome) => Some(Verdict::deny(format!("Fix this before you stop. {}", job.failure(&outcome)))),
            }
        });
        Some(limit_stop_loop(call, QUALITY_GATE.name, self.max_blocks, failure.unwrap_or_default()))
    }

    fn events(&self) -> Option<Vec<Subscription>> {
        Some(with_time(AT_STOP, self.timeout.saturating_mul(self.command.as_slice().len().max(1) as u64)))
    }
}
