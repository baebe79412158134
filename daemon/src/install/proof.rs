//! Showing that an event gets through the installed forwarder.

use std::io::Write;
use std::path::Path;
use std::process::{Command, Stdio};

use anyhow::{Context, ensure};
use serde_json::{Value, json};

use super::programs::Forwarder;
use super::settings::Settings;
use crate::project::Project;
use crate::trial::tool_call;
use crate::wire::Caller;

/// Sends a test event. Returns false, having said why, if the client's events will not take the same way.
pub(super) fn prove(
    forwarder: &Forwarder,
    project: &Project,
    settings: &[Settings],
    out: &mut dyn Write,
) -> anyhow::Result<bool> {
    writeln!(out, "{}", send_test_event(&forwarder.path, project)?)?;
    let switched_off = settings.iter().find(|settings| settings.disables_hooks());
    let switched_off = switched_off
        .map(|settings| format!("Nothing is guarded yet: remove `disableAllHooks` from {}.", settings.path.display()));
    let obstacles: Vec<String> = forwarder.path_advice().into_iter().chain(switched_off).collect();
    obstacles.iter().try_for_each(|obstacle| writeln!(out, "\n{obstacle}"))?;
    Ok(obstacles.is_empty())
}

/// Offers a suppression through the real forwarder, which must answer as this process does. Nothing is written.
fn send_test_event(forwarder: &Path, project: &Project) -> anyhow::Result<&'static str> {
    let event = test_event("install", &project.root);
    let mut command = Command::new(forwarder);
    command.env("CLAUDE_PROJECT_DIR", &project.root).stdin(Stdio::piped()).stdout(Stdio::piped());
    let mut child = command.spawn().with_context(|| format!("cannot run {}", forwarder.display()))?;
    child.stdin.take().context("the forwarder takes no input")?.write_all(event.to_string().as_bytes())?;
    let output = child.wait_with_output()?;
    ensure!(output.status.success(), "{} ended with {}", forwarder.display(), output.status);

    let expected = decision_in(&project.answer(event, &Caller::this_process()));
    let (program, printed) = (forwarder.display(), String::from_utf8_lossy(&output.stdout));
    ensure!(decision_in(&output.stdout) == expected, "{program} gave a wrong answer to a test event: {printed}");
    Ok(match &*expected {
        "pass" => "Test event: answered. Your config lets a write that adds `# noqa` through.",
        _ => "Test event: a write that adds `# noqa` was stopped.",
    })
}

/// A write that adds `# noqa`.
pub(crate) fn test_event(session: &str, root: &Path) -> Value {
    let input = json!({"file_path": root.join("example.py").to_string_lossy(), "content": "import os  # noqa\n"});
    tool_call(session, root, "Write", input)
}

/// What an answer to PreToolUse decides, or `pass`.
pub(crate) fn decision_in(answer: &[u8]) -> String {
    let answer = serde_json::from_slice::<Value>(answer).unwrap_or_default();
    answer["hookSpecificOutput"]["permissionDecision"].as_str().unwrap_or("pass").to_owned()
}
