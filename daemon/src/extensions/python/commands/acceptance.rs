//! Running the acceptance tests that a handler declares through the pipeline.

use std::time::Instant;

use serde::Deserialize;
use serde_json::{Map, Value, json};

use super::Workbench;
use crate::event::{Event, EventKind};
use crate::extensions::python::plan::Planned;
use crate::pipeline::Pipeline;
use crate::verdict::{Decision, Verdict};

#[derive(Deserialize)]
pub(super) struct AcceptanceTest {
    pub title: String,
    command: String,
    decision: String,
    patterns: Vec<String>,
    /// Its author says that the command alone does not bring the event about.
    pub needs_staging: bool,
    pub hook_input: Option<Map<String, Value>>,
}

impl Workbench<'_> {
    pub(super) fn accept(&self, kind: EventKind, handler: &Planned, test: &AcceptanceTest) -> Result<(), String> {
        let mut pipeline = Pipeline::build(self.pipeline.config.clone());
        // On other events built-in handlers act: they format, commit and notify.
        if !matches!(kind, EventKind::PreToolUse | EventKind::PermissionRequest) {
            pipeline.entries.clear();
        }
        let event = self.event(kind, test);
        let verdict = self.with_call(&event, &pipeline, |call| pipeline.run(call));
        let text = all_text(&verdict);
        let decision = match verdict.decision() {
            Some(Decision::Deny) => "deny",
            Some(Decision::Ask) => "ask",
            Some(Decision::Approve) | None => "allow",
        };
        let expected = if test.decision == "continue" { "allow" } else { &test.decision };
        if self.project.python.is_broken(&handler.path) {
            return Err(format!("the handler failed: {text:?}"));
        }
        if decision != expected {
            return Err(format!("expected {expected}, and got {decision} {text:?}"));
        }
        if decision != "allow" && verdict.objections.iter().all(|objection| objection.handler != handler.about.name) {
            return Err(format!("only another handler objects: {text:?}"));
        }
        let deadline = Instant::now() + pipeline.python.patience();
        let request = json!({"do": "search", "patterns": test.patterns, "text": text});
        let searched = self.with_call(&event, &pipeline, |call| {
            self.project.python.with_runner(deadline, |runner| runner.request(call, request, deadline))
        });
        match searched.ok_or("Python is busy")?.map_err(|fault| fault.cause)?["missed"].get(0) {
            Some(pattern) => Err(format!("{pattern} does not match {text:?}")),
            None => Ok(()),
        }
    }

    fn event(&self, kind: EventKind, test: &AcceptanceTest) -> Event {
        use EventKind::*;
        let mut fields = test.hook_input.clone().unwrap_or_default();
        let mut usual = vec![("hook_event_name", json!(kind)), ("session_id", json!("acceptance-test"))];
        usual.push(("cwd", self.project.root.to_string_lossy().into()));
        match kind {
            PreToolUse | PostToolUse | PostToolUseFailure | PermissionRequest | PermissionDenied
            | PreSkillShellCommand => {
                usual.extend([("tool_name", json!("Bash")), ("tool_input", json!({"command": test.command}))]);
            }
            UserPromptSubmit | UserPromptExpansion => usual.push(("prompt", json!(test.command))),
            _ => {}
        }
        for (key, value) in usual {
            fields.entry(key).or_insert(value);
        }
        Event { kind, fields }
    }
}

fn all_text(verdict: &Verdict) -> String {
    let reasons = verdict.objections.iter().map(|objection| &objection.reason);
    let findings = verdict.findings.iter().map(|finding| &finding.message);
    reasons.chain(findings).chain(&verdict.context).chain(&verdict.messages).cloned().collect::<Vec<_>>().join("\n")
}
