//! The Python process. `daemon/python/claude_code_hooks_daemon/_worker/server.py` is the other end.

use std::collections::BTreeMap;
use std::fs::File;
use std::io::{self, BufRead, BufReader, ErrorKind, Write};
use std::os::fd::OwnedFd;
use std::os::unix::fs::FileExt;
use std::os::unix::net::UnixStream;
use std::os::unix::process::CommandExt;
use std::path::{Path, PathBuf};
use std::process::{Child, Command};
use std::time::{Duration, Instant};

use rustix::process::{Pid, Signal};
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::package;
use super::sources::Sources;
use crate::files;
use crate::locate::CONFIG_FILE;
use crate::project::Project;
use crate::wire::Caller;

pub const LOG_FILE: &str = "python.log";
const MAX_LOG_BYTES: u64 = 1 << 20;
const POLL_INTERVAL: Duration = Duration::from_millis(100);
const START_TIMEOUT: Duration = Duration::from_secs(5);
/// What Python and its version managers need to start. The rest of the environment comes with each event.
const START_VARIABLES: &[&str] =
    &["PATH", "HOME", "LANG", "LC_", "PYTHON", "PYENV_", "ASDF_", "MISE_", "XDG_", "LD_", "TZ"];

pub(super) struct Worker {
    /// The interpreters that it was chosen among.
    pub candidates: Vec<PathBuf>,
    pub interpreter: PathBuf,
    /// What `os.environ` holds.
    pub environment: BTreeMap<String, String>,
    child: Child,
    socket: BufReader<UnixStream>,
    progress: File,
    log: File,
}

/// One line from the worker.
#[derive(Default, Deserialize)]
#[serde(default)]
pub(super) struct Reply {
    /// The handler that `said` or `fault` is about.
    pub index: usize,
    pub said: Option<Said>,
    pub fault: Option<Fault>,
    pub needs_facts: bool,
    pub done: Option<Value>,
    /// Project files that have been imported since the last request.
    pub helpers: Vec<PathBuf>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub(super) struct Said {
    pub decision: String,
    pub approves: bool,
    pub reason: String,
    pub context: Vec<String>,
    pub message: String,
    pub updated_input: Option<Value>,
}

#[derive(Clone, Default, Deserialize)]
#[serde(default)]
pub(super) struct Fault {
    pub cause: String,
    pub file: Option<PathBuf>,
    pub line: Option<usize>,
    /// Whether trying again would cost seconds, or the worker's life.
    pub hangs: bool,
}

impl Fault {
    pub fn new(cause: impl ToString) -> Self {
        Self { cause: cause.to_string(), hangs: true, ..Self::default() }
    }
}

/// The interpreters to try, best first.
pub(super) fn interpreters(sources: &Sources, root: &Path, caller: &Caller) -> Vec<PathBuf> {
    if let Some(python) = &sources.settings.python {
        return vec![if python.components().count() > 1 { root.join(python) } else { python.clone() }];
    }
    let environments = [".venv", "venv"].into_iter().chain(caller.variable("VIRTUAL_ENV"));
    let own = environments.map(|name| root.join(name).join("bin/python")).filter(|python| python.exists());
    own.chain(["python3".into()]).collect()
}

impl Worker {
    pub fn start(sources: &Sources, project: &Project, caller: &Caller) -> Result<Self, Fault> {
        let candidates = interpreters(sources, &project.root, caller);
        let mut causes = Vec::new();
        for interpreter in &candidates {
            match Self::start_with(interpreter, sources, project, caller) {
                Ok(mut worker) => {
                    worker.candidates.clone_from(&candidates);
                    return Ok(worker);
                }
                Err(cause) => causes.push(format!("{} does not start: {cause}", interpreter.display())),
            }
        }
        Err(Fault::new(causes.join("; ")))
    }

    fn start_with(interpreter: &Path, sources: &Sources, project: &Project, caller: &Caller) -> io::Result<Self> {
        let (package, state) = (package::unpack(project, caller)?, project.state_directory(caller));
        files::create_private_directory(&state)?;
        let log = File::options().create(true).read(true).append(true).open(state.join(LOG_FILE))?;
        let logged = log.metadata()?.len();
        let progress = tempfile::tempfile_in(&state)?;
        progress.set_len(size_of::<u32>() as u64)?;
        let (ours, theirs) = UnixStream::pair()?;
        ours.set_read_timeout(Some(POLL_INTERVAL))?;
        ours.set_write_timeout(Some(START_TIMEOUT))?;

        let mut python = Command::new(interpreter);
        let is_needed = |(name, _): &(&String, &String)| START_VARIABLES.iter().any(|start| name.starts_with(start));
        python.arg(package.join(package::WORKER)).env_clear().envs(caller.environment.iter().filter(is_needed));
        python.current_dir(&project.root).process_group(0);
        let child =
            python.stdin(OwnedFd::from(theirs)).stdout(progress.try_clone()?).stderr(log.try_clone()?).spawn()?;
        // It holds the other end of the socket, which would hide the worker's death.
        drop(python);

        let (candidates, environment) = Default::default();
        let socket = BufReader::new(ours);
        let mut worker =
            Self { candidates, interpreter: interpreter.into(), environment, child, socket, progress, log };
        let (root, config) = (&project.root, project.root.join(CONFIG_FILE));
        let paths: Vec<_> = sources.import_path().into_iter().map(Path::to_string_lossy).collect();
        let [root, config, state] = [root, &config, &state].map(|path| path.to_string_lossy());
        let start = json!({"root": root, "config": config, "state": state, "import_path": paths});
        match worker.send(&start).and_then(|()| worker.receive(START_TIMEOUT, Instant::now() + START_TIMEOUT)) {
            Ok(_) => Ok(worker),
            Err(fault) => Err(io::Error::other(worker.last_words(logged).unwrap_or(fault.cause))),
        }
    }

    pub fn is_alive(&mut self) -> bool {
        matches!(self.child.try_wait(), Ok(None))
    }

    /// After an error here or in [`Self::receive`], the worker is of no more use.
    pub fn send(&mut self, message: &impl Serialize) -> Result<(), Fault> {
        let mut line = serde_json::to_vec(message).map_err(Fault::new)?;
        line.push(b'\n');
        self.socket.get_mut().write_all(&line).map_err(|_| self.death())
    }

    /// Waits until one handler has taken `each`, or until `deadline`.
    pub fn receive(&mut self, each: Duration, deadline: Instant) -> Result<Reply, Fault> {
        let (mut line, mut running) = (Vec::new(), None);
        loop {
            match self.socket.read_until(b'\n', &mut line) {
                Ok(_) if line.ends_with(b"\n") => return serde_json::from_slice(&line).map_err(Fault::new),
                // A child that it forked may keep the socket open after its death.
                Err(error)
                    if matches!(error.kind(), ErrorKind::WouldBlock | ErrorKind::TimedOut) && self.is_alive() => {}
                _ => return Err(self.death()),
            }
            let (now, index) = (Instant::now(), self.running_handler());
            let (_, since) = *running.insert(running.filter(|(known, _)| *known == index).unwrap_or((index, now)));
            if now >= deadline.min(since + each) {
                return Err(Fault::new("it did not finish in time, and was killed"));
            }
        }
    }

    /// The index of the handler that was started last.
    pub fn running_handler(&self) -> usize {
        let mut index = [0; size_of::<u32>()];
        _ = self.progress.read_at(&mut index, 0);
        u32::from_le_bytes(index) as usize
    }

    pub fn bound_log(&self) {
        if self.log.metadata().is_ok_and(|log| log.len() > MAX_LOG_BYTES) {
            _ = self.log.set_len(0);
        }
    }

    fn death(&mut self) -> Fault {
        self.kill();
        Fault::new(
            self.child.wait().map_or_else(|error| error.to_string(), |status| format!("Python ended with {status}")),
        )
    }

    fn kill(&mut self) {
        // The whole group, so that a program that a handler is waiting for ends too.
        _ = rustix::process::kill_process_group(Pid::from_child(&self.child), Signal::KILL);
    }

    fn last_words(&self, from: u64) -> Option<String> {
        let mut text = vec![0; 16 << 10];
        let length = self.log.read_at(&mut text, from).ok()?;
        String::from_utf8_lossy(&text[..length]).lines().rfind(|line| !line.trim().is_empty()).map(str::to_owned)
    }
}

impl Drop for Worker {
    fn drop(&mut self) {
        if self.is_alive() {
            self.death();
        }
    }
}
