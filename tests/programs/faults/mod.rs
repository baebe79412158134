//! Each fault is caused on the real programs. The verdict must be right, or the user told why not, and quickly.

mod allow_once;
mod daemon;
mod doctor;
mod fuzz;
mod input;
mod privacy;
mod saved_files;
mod seeing;
mod surroundings;

use std::io::{Read, Write};
use std::net::Shutdown;
use std::os::unix::fs::PermissionsExt;
use std::os::unix::net::UnixStream;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::{Duration, Instant};

use rustix::process::{Pid, Signal};
use serde_json::Value;

use crate::sandbox::{Answer, Sandbox};

/// Only text for the hook.
const DENIED: &str = "git reset --hard";
const SUPPRESSION: &str = "import os  # noqa\n";

/// The promise is 2 seconds. A debug build on a busy machine gets more, which still tells an answer from a hang.
fn promptly<T>(work: impl FnOnce() -> T) -> T {
    let started = Instant::now();
    let result = work();
    let limit = Duration::from_secs(if cfg!(debug_assertions) { 8 } else { 2 });
    assert!(started.elapsed() < limit, "it took {:?}", started.elapsed());
    result
}

#[track_caller]
fn wait_until(mut holds: impl FnMut() -> bool) {
    let started = Instant::now();
    while !holds() {
        assert!(started.elapsed() < Duration::from_secs(20), "it never came about");
        std::thread::sleep(Duration::from_millis(10));
    }
}

/// One denial and one pass, through the forwarder as `adjust` sets it up.
#[track_caller]
fn assert_guarded_with(sandbox: &Sandbox, adjust: impl Fn(&mut Command) -> &mut Command) {
    for (command, decision) in [(DENIED, "deny"), ("ls", "pass")] {
        let event = sandbox.shell_call(command).to_string();
        let answer = promptly(|| Answer::from(adjust(&mut sandbox.command("hooks-forward")), event.as_bytes()));
        assert_eq!(answer.decision(), decision, "{answer:?}");
    }
}

#[track_caller]
fn assert_guarded(sandbox: &Sandbox) {
    assert_guarded_with(sandbox, |command| command);
}

/// What `hooks-daemon` prints.
fn printed(sandbox: &Sandbox, arguments: &[&str]) -> String {
    let output = sandbox.run("hooks-daemon", arguments);
    String::from_utf8([output.stdout, output.stderr].concat()).unwrap()
}

fn status(sandbox: &Sandbox) -> Value {
    serde_json::from_str(&printed(sandbox, &["status", "--json"])).unwrap()
}

fn pid(sandbox: &Sandbox) -> Option<i32> {
    status(sandbox)["pid"].as_i64().map(|pid| pid as i32)
}

fn socket(sandbox: &Sandbox) -> PathBuf {
    status(sandbox)["socket"].as_str().unwrap().into()
}

fn start(sandbox: &Sandbox) -> i32 {
    assert!(sandbox.run("hooks-daemon", &["start"]).status.success());
    pid(sandbox).unwrap()
}

fn signal(pid: i32, signal: Signal) {
    rustix::process::kill_process(Pid::from_raw(pid).unwrap(), signal).unwrap();
}

/// A process that has ended may linger as a zombie, where nothing adopts orphans.
fn is_running(pid: i32) -> bool {
    let state = Command::new("ps").args(["-o", "stat=", "-p", &pid.to_string()]).output().unwrap().stdout;
    state.trim_ascii().first().is_some_and(|state| *state != b'Z')
}

fn exchange(socket: &Path, request: &[u8]) -> Vec<u8> {
    let (mut stream, mut reply) = (UnixStream::connect(socket).unwrap(), Vec::new());
    stream.write_all(request).unwrap();
    stream.shutdown(Shutdown::Write).unwrap();
    stream.read_to_end(&mut reply).unwrap();
    reply
}

fn script(path: &Path, body: &str) {
    // Written by another process, or a thread that forks meanwhile would keep the file busy.
    std::fs::create_dir_all(path.parent().unwrap()).unwrap();
    let text = format!("#!/bin/sh\n{body}\n");
    assert!(
        Command::new("sh").args(["-c", r#"printf %s "$1" > "$0""#]).arg(path).arg(text).status().unwrap().success()
    );
    std::fs::set_permissions(path, std::fs::Permissions::from_mode(0o755)).unwrap();
}

/// Copies of the two programs, in a directory of their own.
fn copy_programs(directory: &Path) {
    std::fs::create_dir_all(directory).unwrap();
    let programs = [env!("CARGO_BIN_EXE_hooks-daemon"), env!("CARGO_BIN_EXE_hooks-forward")];
    assert!(Command::new("cp").args(programs).arg(directory).status().unwrap().success());
}

/// Every file below a directory, with its content.
fn contents(directory: &Path) -> Vec<(PathBuf, String)> {
    let entries = ignore::WalkBuilder::new(directory).standard_filters(false).sort_by_file_path(Path::cmp).build();
    let files = entries.flatten().map(ignore::DirEntry::into_path).filter(|path| path.is_file());
    files.map(|path| (path.clone(), String::from_utf8_lossy(&std::fs::read(path).unwrap()).into_owned())).collect()
}

fn python_handler(sandbox: &Sandbox, name: &str, body: &str) {
    let source = format!(
        "import os, time\nfrom claude_code_hooks_daemon.core import Decision, Handler, HookResult\n\n\
         class Own(Handler):\n    def __init__(self):\n        super().__init__(handler_id={name:?}, priority=50)\n\
         \x20   def matches(self, hook_input):\n        return True\n\
         \x20   def handle(self, hook_input):\n        {body}\n"
    );
    sandbox.write(&format!(".claude/project-handlers/pre_tool_use/{name}.py"), source);
}
