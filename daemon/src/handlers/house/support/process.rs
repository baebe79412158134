//! Running a program with the caller's environment, a time limit and a bound on its output.

use std::fs::File;
use std::io::{self, Read, Write};
use std::os::fd::OwnedFd;
use std::os::unix::process::{CommandExt, ExitStatusExt};
use std::path::Path;
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};

use rustix::event::{PollFd, PollFlags, Timespec, poll};
use rustix::process::{Pid, Signal};

use crate::files;
use crate::wire::Caller;

/// Of each stream, this much of the start is kept, and [`TAIL_BYTES`] of the end.
const HEAD_BYTES: usize = 4 << 20;
const TAIL_BYTES: usize = 64 << 10;
const GIT_TIMEOUT: Duration = Duration::from_secs(5);
/// How long a program has to clean up after SIGTERM, and its children to close their output after it has ended.
const GRACE: Duration = Duration::from_millis(100);

pub struct Outcome {
    /// `None` if it ran out of time.
    pub code: Option<i32>,
    pub stdout: String,
    pub stderr: String,
}

impl Outcome {
    pub fn succeeded(&self) -> bool {
        self.code == Some(0)
    }

    pub fn output(&self) -> String {
        format!("{}\n{}", self.stdout.trim_end(), self.stderr.trim_end()).trim_matches('\n').to_owned()
    }
}

pub fn command(caller: &Caller, directory: &Path, program: &str) -> Command {
    let mut command = Command::new(program);
    command.current_dir(directory).env_clear().envs(&caller.environment);
    command
}

pub fn git_command(caller: &Caller, directory: &Path) -> Command {
    let mut git = hooks_analyzer::git::command(directory);
    git.env_clear().envs(&caller.environment);
    git
}

/// What git prints, if it succeeds in time.
pub fn git(caller: &Caller, directory: &Path, arguments: &[&str]) -> Option<String> {
    let outcome = run(git_command(caller, directory).args(arguments), Vec::new(), GIT_TIMEOUT).ok()?;
    outcome.succeeded().then_some(outcome.stdout)
}

pub fn is_on_path(path: &str, program: &str) -> bool {
    std::env::split_paths(path).any(|directory| files::is_program(&directory.join(program)))
}

/// Runs it in a process group of its own, all of which is ended on a timeout.
pub fn run(command: &mut Command, input: Vec<u8>, timeout: Duration) -> io::Result<Outcome> {
    let stdin = if input.is_empty() { Stdio::null() } else { Stdio::piped() };
    let mut child = command.process_group(0).stdin(stdin).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn()?;
    if let Some(mut stdin) = child.stdin.take() {
        // A program may print before it reads, or never read.
        std::thread::spawn(move || stdin.write_all(&input));
    }
    let mut streams = [Stream::new(child.stdout.take()), Stream::new(child.stderr.take())];
    let started = Instant::now();
    let mut status = None;
    while status.is_none() && started.elapsed() < timeout {
        read_some(&mut streams, (started.elapsed() / 8).clamp(Duration::from_micros(100), Duration::from_millis(20)));
        status = child.try_wait()?;
    }
    if status.is_none() {
        _ = rustix::process::kill_process_group(Pid::from_child(&child), Signal::TERM);
    }
    let ended = Instant::now();
    while streams.iter().any(|stream| stream.pipe.is_some()) && ended.elapsed() < GRACE {
        read_some(&mut streams, GRACE / 10);
    }
    if status.is_none() {
        _ = rustix::process::kill_process_group(Pid::from_child(&child), Signal::KILL);
        _ = child.kill();
        child.wait()?;
    }
    let [stdout, stderr] = streams.map(|stream| String::from_utf8_lossy(&stream.bytes).into_owned());
    let code = status.map(|status| status.code().unwrap_or_else(|| 128 + status.signal().unwrap_or_default()));
    Ok(Outcome { code, stdout, stderr })
}

struct Stream {
    /// `None` once it is closed.
    pipe: Option<File>,
    bytes: Vec<u8>,
}

impl Stream {
    fn new(pipe: Option<impl Into<OwnedFd>>) -> Self {
        let pipe = pipe.map(|pipe| File::from(pipe.into()));
        Self { pipe: pipe.filter(|pipe| rustix::io::ioctl_fionbio(pipe, true).is_ok()), bytes: Vec::new() }
    }

    fn read(&mut self) {
        let mut buffer = [0; 32 << 10];
        match self.pipe.as_mut().map(|pipe| pipe.read(&mut buffer)) {
            Some(Ok(length @ 1..)) => self.bytes.extend(&buffer[..length]),
            Some(Err(error)) if matches!(error.kind(), io::ErrorKind::WouldBlock | io::ErrorKind::Interrupted) => {}
            _ => self.pipe = None,
        }
        if self.bytes.len() > HEAD_BYTES + 2 * TAIL_BYTES {
            self.bytes.drain(HEAD_BYTES..self.bytes.len() - TAIL_BYTES);
        }
    }
}

fn read_some(streams: &mut [Stream; 2], patience: Duration) {
    let pipes = streams.iter().filter_map(|stream| stream.pipe.as_ref());
    let mut waiting: Vec<_> = pipes.map(|pipe| PollFd::new(pipe, PollFlags::IN)).collect();
    if waiting.is_empty() {
        return std::thread::sleep(patience);
    }
    _ = poll(&mut waiting, Timespec::try_from(patience).ok().as_ref());
    streams.iter_mut().for_each(Stream::read);
}
