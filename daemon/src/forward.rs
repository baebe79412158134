//! `hooks-forward`: hands one event to the daemon. It must start fast, so it uses nothing but the wire and the paths.

use std::io::{self, Read, Write};
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use crate::locate::{self, Runtime};
use crate::wire::{self, Caller};

/// Never fails: to the client, another exit code than 0 means "block everything" or "go ahead unchecked".
pub fn run() {
    let answer = answer().unwrap_or_else(|error| {
        let message = format!("hooks-daemon did not check this step: {error}. Install hooks-daemon again.");
        serde_json::json!({"systemMessage": message}).to_string().into_bytes()
    });
    _ = io::stdout().write_all(&answer);
}

fn answer() -> io::Result<Vec<u8>> {
    let mut request = Vec::with_capacity(16 << 10);
    request.extend(wire::FRAMED_PREFIX);
    serde_json::to_writer(&mut request, &Caller::this_process())?;
    request.extend(br#","hook_input":"#);
    let start = request.len();
    // One byte past the limit is enough to be refused.
    let length = io::stdin().take(wire::MAX_EVENT_BYTES as u64 + 1).read_to_end(&mut request)?;
    request.push(b'}');

    let project = locate::current_project()?;
    if length <= wire::MAX_EVENT_BYTES {
        let reply = wire::exchange(&Runtime::of(&project), &request);
        if let Some(answer) = reply.as_deref().ok().and_then(wire::unframe) {
            return Ok(answer.to_vec());
        }
    }
    answer_without_daemon(&request[start..start + length], &project)
}

/// `handle` gives the same verdict in a process of its own. A fresh daemon comes up for the next event.
fn answer_without_daemon(event: &[u8], project: &Path) -> io::Result<Vec<u8>> {
    let program = daemon_program();
    let mut handle = Command::new(&program).arg("handle").stdin(Stdio::piped()).stdout(Stdio::piped()).spawn()?;
    let mut start = Command::new(&program);
    start.arg("start").env("CLAUDE_PROJECT_DIR", project);
    _ = start.stdin(Stdio::null()).stdout(Stdio::null()).stderr(Stdio::null()).spawn();
    if let Some(mut input) = handle.stdin.take() {
        input.write_all(event)?;
    }
    let output = handle.wait_with_output()?;
    if output.status.success() {
        Ok(output.stdout)
    } else {
        Err(io::Error::other(format!("`handle` ended with {}", output.status)))
    }
}

/// The program beside this one is of the same version, whatever `PATH` says.
fn daemon_program() -> PathBuf {
    let sibling = std::env::current_exe().map(|program| program.with_file_name("hooks-daemon"));
    sibling.ok().filter(|program| program.exists()).unwrap_or_else(|| "hooks-daemon".into())
}
