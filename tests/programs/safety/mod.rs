//! The safety handlers. The commands here are only text for the hook, unless a test says that it runs one.

mod audit;
mod cases;
mod commands;
mod guard;

use serde_json::{Value, json};

use crate::sandbox::Sandbox;

fn bash(sandbox: &Sandbox, command: &str) -> Value {
    sandbox.tool_call("Bash", json!({"command": command}))
}
