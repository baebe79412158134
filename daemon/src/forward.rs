//! `hooks-forward`: hands one event to the daemon. It must start fast, so it uses nothing but the wire and the paths.

use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use crate::locate::{self, Runtime};
use crate::unchecked::Glimpse;
use crate::wire::{self, Caller};

/// Never fails: to the client, another exit code than 0 means "block everything" or "go ahead unchecked".
pub fn run() {
    let asks_for_version = std::env::args_os().nth(1).is_some_and(|argument| argument == "--version");
    let answer = if asks_for_version { format!("hooks-forward {}\n", wire::VERSION).into_bytes() } else { answer() };
    _ = io::stdout().write_all(&answer);
}

fn answer() -> Vec<u8> {
    let caller = Caller::this_process();
    let mut request = Vec::with_capacity(16 << 10);
    request.extend(wire::FRAMED_PREFIX);
    _ = serde_json::to_writer(&mut request, &caller);
    request.extend(br#","hook_input":"#);
    let start = request.len();
    let read = wire::read_bounded(io::stdin(), &mut request, wire::MAX_EVENT_BYTES).map_err(|error| error.to_string());
    if let Err(cause) = read.and_then(|()| wire::check_size(&request[start..], wire::MAX_EVENT_BYTES)) {
        return Glimpse::of_bytes(&request[start..]).refusal(&caller, &cause);
    }
    request.push(b'}');

    let (project, mut reply) = (locate::project_of_event(), Vec::new());
    _ = wire::exchange(&Runtime::of(&project), &request, &mut reply);
    let (begun, answer) = wire::unframe(&reply);
    let event = &request[start..request.len() - 1];
    answer.map_or_else(|| answer_without_daemon(event, &project, &begun), |answer| Ok(answer.to_vec())).unwrap_or_else(
        |error| {
            let cause =
                format!("`hooks-daemon handle` failed: {error}. Run `hooks-daemon doctor`, or install it again");
            Glimpse::of_bytes(event).failure(&caller, &cause)
        },
    )
}

/// `handle` gives the same verdict in a process of its own. A fresh daemon comes up for the next event.
fn answer_without_daemon(event: &[u8], project: &Path, begun: &[&str]) -> io::Result<Vec<u8>> {
    let program = daemon_program();
    let mut handle = Command::new(&program);
    handle.arg("handle").args(begun.iter().flat_map(|effect| ["--begun", effect]));
    let mut handle = handle.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn()?;
    if project.is_dir() {
        let mut start = Command::new(&program);
        start.arg("start").env("CLAUDE_PROJECT_DIR", project);
        _ = start.stdin(Stdio::null()).stdout(Stdio::null()).stderr(Stdio::null()).spawn();
    }
    // If it stops reading, its exit status says why.
    _ = handle.stdin.take().map(|mut input| input.write_all(event));
    let output = handle.wait_with_output()?;
    if output.status.success() { Ok(output.stdout) } else { Err(io::Error::other(output.status.to_string())) }
}

/// The program beside this one is of the same version, whatever `PATH` says.
fn daemon_program() -> PathBuf {
    let sibling = std::env::current_exe().map(|program| program.with_file_name("hooks-daemon"));
    sibling.ok().filter(|program| program.exists()).unwrap_or_else(|| "hooks-daemon".into())
}
