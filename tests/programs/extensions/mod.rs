//! A project's own rules and handlers.

mod commands;
mod guide;
mod python;
mod rules;

use serde_json::{Value, json};

use crate::sandbox::Sandbox;

fn bash(sandbox: &Sandbox, command: &str) -> Value {
    sandbox.tool_call("Bash", json!({"command": command}))
}

/// The exit code of `hooks-daemon`, and all that it printed.
fn daemon(sandbox: &Sandbox, arguments: &[&str]) -> (i32, String) {
    let output = sandbox.run("hooks-daemon", arguments);
    (output.status.code().unwrap(), String::from_utf8_lossy(&[output.stdout, output.stderr].concat()).into_owned())
}

fn has_pytest(sandbox: &Sandbox) -> bool {
    sandbox.run("sh", &["-c", "command -v pytest || python3 -c 'import pytest'"]).status.success()
}
