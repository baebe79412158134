//! House rules, recipes, the config's commands and switching from the Python daemon.

mod cases;
mod commands;
mod configure;
mod documents;
mod generated;
mod sessions;
mod status_line;
mod stops;
mod switching;
mod tools;

use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};

use serde_json::{Value, json};

use crate::sandbox::{Answer, Sandbox};

fn in_repository(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join(path)
}

/// A project whose config has these entries, such as `git_stash: true`, in one section.
fn project(section: &str, entries: &str) -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.configure(&format!("handlers: {{{section}: {{{entries}}}}}\n"));
    sandbox
}

/// A payload that the real client sent, moved into the sandbox, with `changes` in place of its own fields.
fn real(sandbox: &Sandbox, name: &str, changes: Value) -> Value {
    let text = std::fs::read_to_string(in_repository(&format!("corpus/events/{name}.json"))).unwrap();
    let mut event: Value = serde_json::from_str(&relocate(sandbox, &text)).unwrap();
    event["cwd"] = json!(sandbox.root);
    event.as_object_mut().unwrap().extend(changes.as_object().cloned().unwrap_or_default());
    event
}

fn relocate(sandbox: &Sandbox, text: &str) -> String {
    text.replace("\"/project", &format!("\"{}", sandbox.root.display()))
        .replace("\"/home/user", &format!("\"{}", sandbox.home.display()))
}

fn send(sandbox: &Sandbox, name: &str, changes: Value) -> Answer {
    send_with(sandbox, &[], name, changes)
}

/// With more variables, and with the programs that [`program`] made first on `PATH`.
fn send_with(sandbox: &Sandbox, variables: &[(&str, &str)], name: &str, changes: Value) -> Answer {
    let mut command = sandbox.command(env!("CARGO_BIN_EXE_hooks-daemon"));
    command.env("PATH", format!("{}/bin:{}", sandbox.home.display(), std::env::var("PATH").unwrap()));
    Answer::from(
        command.arg("handle").envs(variables.iter().copied()),
        real(sandbox, name, changes).to_string().as_bytes(),
    )
}

fn bash(sandbox: &Sandbox, command: &str) -> Answer {
    send(sandbox, "PreToolUse.Bash", json!({"tool_input": {"command": command}}))
}

fn before_write(sandbox: &Sandbox, path: &str, content: &str) -> Answer {
    send(sandbox, "PreToolUse.Write", json!({"tool_input": {"file_path": sandbox.root.join(path), "content": content}}))
}

/// Writes the file, and sends the event that follows.
fn after_write(sandbox: &Sandbox, path: &str, content: &str) -> Answer {
    sandbox.write(path, content);
    let input = json!({"file_path": sandbox.root.join(path), "content": content});
    send(sandbox, "PostToolUse.Write.create", json!({"tool_input": input}))
}

/// A shell script that stands in for an installed program.
fn program(sandbox: &Sandbox, name: &str, body: &str) {
    let path = sandbox.home.join("bin").join(name);
    sandbox.write(path.to_str().unwrap(), format!("#!/bin/sh\n{body}\n"));
    std::fs::set_permissions(path, std::fs::Permissions::from_mode(0o755)).unwrap();
}

/// Where the real payloads say that the transcript is.
fn write_transcript(sandbox: &Sandbox, entries: &[Value]) {
    let lines: String = entries.iter().map(|entry| format!("{entry}\n")).collect();
    sandbox.write(real(sandbox, "Stop", json!({}))["transcript_path"].as_str().unwrap(), lines);
}

/// Whether the command succeeded, and all that it printed.
fn cli(sandbox: &Sandbox, arguments: &[&str]) -> (bool, String) {
    let output = sandbox.run("hooks-daemon", arguments);
    (output.status.success(), String::from_utf8([output.stdout, output.stderr].concat()).unwrap())
}

fn git(sandbox: &Sandbox, arguments: &[&str]) -> String {
    String::from_utf8(sandbox.run("git", arguments).stdout).unwrap()
}

#[track_caller]
fn assert_has(text: &str, parts: &[&str]) {
    for part in parts {
        assert!(text.contains(part), "no `{part}` in: {text}");
    }
}
