//! Sends a real event through each registered command, started as the client starts it.

use std::io::{self, Read, Seek, Write};
use std::path::Path;
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};

use super::settings::Invocation;
use super::{Fault, Outcome, unless};
use crate::event::Event;
use crate::install::{decision_in, test_event};
use crate::project::Project;
use crate::trial::Trial;
use crate::wire::{self, Caller};
use crate::{control, log};

const TIMEOUT: Duration = Duration::from_secs(10);
const SESSION: &str = "doctor";
const FIX: &str = "install the three programs of one release into a directory on PATH, and run `hooks-daemon install`.";

pub(super) fn check(project: &Project, caller: &Caller, commands: &[Invocation]) -> Outcome {
    if commands.is_empty() {
        return Ok("not sent, as no command is registered".to_owned());
    }
    let (mut answered, mut faults) = (Vec::new(), Vec::new());
    for invocation in commands {
        match probe(project, caller, invocation) {
            Ok(outcome) => answered.push(format!("`{invocation}` {outcome}")),
            Err(what) => faults.push(Fault::new(format!("the registered command `{invocation}` {what}"), FIX)),
        }
    }
    unless(faults, answered.join("; "))
}

fn probe(project: &Project, caller: &Caller, invocation: &Invocation) -> Result<String, String> {
    let root = &project.root;
    if invocation.command.ends_with("hooks-forward") {
        let said = run(command(invocation, root, true), b"")?;
        let version = said.trim().strip_prefix("hooks-forward ").unwrap_or("unknown");
        if version != wire::VERSION {
            return Err(format!("does not match: its version is {version}, and hooks-daemon's is {}", wire::VERSION));
        }
    }
    let event = test_event(SESSION, root);
    let (since, started) = (log::now(), Instant::now());
    let printed = run(command(invocation, root, false), format!("{event}\n").as_bytes())?;
    let elapsed = started.elapsed().as_secs_f64() * 1000.0;

    let trial = Event::parse(event).ok().flatten().and_then(|event| Trial::run(project, &event, caller).ok());
    let (got, expected) =
        (decision_in(printed.as_bytes()), decision_in(&trial.map(|trial| trial.answer).unwrap_or_default()));
    if expected != "pass" && got != expected && got != "deny" {
        return Err(format!("answered `{got}` where `{expected}` is right. It printed: {}", printed.trim()));
    }
    // Where the config lets the event through, silence proves nothing.
    let is_logged = |record: &log::Record| record.session == SESSION && record.time >= since;
    if expected == "pass" && !log::read(&project.state_directory(caller)).iter().any(is_logged) {
        return Err("did not bring the event to hooks-daemon".to_owned());
    }
    Ok(format!("answered `{got}` to a write that adds `# noqa`, in {elapsed:.1} ms"))
}

fn command(invocation: &Invocation, root: &Path, asks_for_version: bool) -> Command {
    let fill = |word: &String| word.replace("${CLAUDE_PROJECT_DIR}", &root.to_string_lossy());
    let (program, arguments) = match (&invocation.arguments, asks_for_version) {
        (Some(_), true) => (fill(&invocation.command), vec!["--version".to_owned()]),
        (Some(arguments), false) => (fill(&invocation.command), arguments.iter().map(fill).collect()),
        (None, true) => ("/bin/sh".to_owned(), vec!["-c".to_owned(), format!("{} --version", invocation.command)]),
        (None, false) => ("/bin/sh".to_owned(), vec!["-c".to_owned(), invocation.command.clone()]),
    };
    let mut command = Command::new(program);
    command.args(arguments).current_dir(root).env("CLAUDE_PROJECT_DIR", root);
    command
}

/// What the command prints. Files take the place of pipes, so that nothing that it leaves running can hold us up.
fn run(mut command: Command, input: &[u8]) -> Result<String, String> {
    const NOT_FOUND: i32 = 127;
    let mut run = || -> io::Result<String> {
        let (mut stdin, mut stdout) = (tempfile::tempfile()?, tempfile::tempfile()?);
        stdin.write_all(input)?;
        stdin.rewind()?;
        let mut child = command.stdin(stdin).stdout(stdout.try_clone()?).stderr(Stdio::null()).spawn()?;
        match control::poll(TIMEOUT, || child.try_wait().ok().flatten()) {
            Some(status) if status.success() => {}
            Some(status) if status.code() == Some(NOT_FOUND) => return Err(io::ErrorKind::NotFound.into()),
            Some(status) => return Err(io::Error::other(status.to_string())),
            None => return child.kill().and(Err(io::ErrorKind::TimedOut.into())),
        }
        let mut printed = String::new();
        stdout.rewind()?;
        stdout.take(1 << 20).read_to_string(&mut printed)?;
        Ok(printed)
    };
    run().map_err(|error| match error.kind() {
        io::ErrorKind::NotFound => "is missing or not on PATH, so nothing is being checked".to_owned(),
        _ => format!("failed: {error}"),
    })
}
