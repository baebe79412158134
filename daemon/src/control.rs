//! Starting, finding and stopping a project's daemon.
//!
//! The daemon holds a record lock, and the kernel names the holder. So there is no pid file that could go stale.

use std::fs::File;
use std::io::Read;
use std::os::unix::fs::MetadataExt;
use std::path::Path;
use std::process::{Command, Stdio};
use std::sync::OnceLock;
use std::time::{Duration, Instant};

use anyhow::{Context, bail};
use rustix::fs::FlockOperation;
use rustix::process::{Flock, FlockType, Pid, Signal};

use crate::locate::{RUNTIME_VARIABLE, Runtime};
use crate::wire::{self, Status};

const START_TIMEOUT: Duration = Duration::from_secs(5);
const STOP_TIMEOUT: Duration = Duration::from_secs(2);

/// The inode of the lock file that this process holds.
static CLAIMED: OnceLock<u64> = OnceLock::new();

/// Makes this process the project's one daemon, unless there is one.
pub(crate) fn claim(runtime: &Runtime) -> anyhow::Result<Option<File>> {
    let lock = runtime.prepare().and_then(|()| File::options().create(true).append(true).open(&runtime.lock));
    let lock = lock.with_context(|| format!("cannot use {}", runtime.directory.display()))?;
    if rustix::fs::fcntl_lock(&lock, FlockOperation::NonBlockingLockExclusive).is_err() {
        return Ok(None);
    }
    _ = CLAIMED.set(lock.metadata()?.ino());
    Ok(Some(lock))
}

/// False once the lock file has been deleted, after which another daemon may have taken over.
pub(crate) fn is_claimed_by_us(runtime: &Runtime) -> bool {
    runtime.lock.metadata().is_ok_and(|metadata| CLAIMED.get() == Some(&metadata.ino()))
}

/// What the daemon says of itself, if it answers.
pub(crate) fn status(runtime: &Runtime) -> Option<Status> {
    let mut reply = Vec::new();
    wire::exchange(runtime, br#"{"status":true}"#, &mut reply).ok()?;
    serde_json::from_slice(&reply).ok()
}

/// Returns once a daemon of this version answers. One that is hung or of another version is replaced.
pub(crate) fn start(project: &Path) -> anyhow::Result<Status> {
    let runtime = Runtime::of(project);
    let current = || status(&runtime).filter(|status| status.version == wire::VERSION);
    if let Some(pid) = holder(&runtime) {
        // It may be on its way up or down.
        if let Some(Some(status)) =
            poll(2 * wire::PATIENCE, || current().map(Some).or((holder(&runtime) != Some(pid)).then_some(None)))
        {
            return Ok(status);
        }
        end(&runtime, pid)?;
    }
    let mut serve = Command::new(std::env::current_exe()?);
    // The daemon outlives this session, so it must not keep this session's secrets.
    let kept = ["PATH", "HOME", RUNTIME_VARIABLE].into_iter().filter_map(|name| Some((name, std::env::var_os(name)?)));
    serve.args(["serve", "--project-root"]).arg(project).current_dir("/").env_clear().envs(kept);
    let mut daemon = serve.stdin(Stdio::null()).stdout(Stdio::null()).stderr(Stdio::piped()).spawn()?;
    let mut has_failed = || daemon.try_wait().is_ok_and(|exit| exit.is_some_and(|exit| !exit.success()));
    match poll(START_TIMEOUT, || current().map(Some).or(has_failed().then_some(None))) {
        Some(Some(status)) => Ok(status),
        Some(None) => {
            let mut cause = String::new();
            daemon.stderr.take().map(|mut stderr| stderr.read_to_string(&mut cause)).transpose()?;
            bail!("the daemon did not start: {}", cause.trim().trim_start_matches("error: "))
        }
        None => bail!("the daemon did not answer within {} seconds", START_TIMEOUT.as_secs()),
    }
}

/// Whether there was a daemon to stop.
pub(crate) fn stop(project: &Path) -> anyhow::Result<bool> {
    let runtime = Runtime::of(project);
    holder(&runtime).map_or(Ok(false), |pid| end(&runtime, pid).map(|()| true))
}

fn end(runtime: &Runtime, pid: Pid) -> anyhow::Result<()> {
    let is_gone = || (holder(runtime) != Some(pid)).then_some(());
    for signal in [Signal::TERM, Signal::KILL] {
        if is_gone().is_none() {
            _ = rustix::process::kill_process(pid, signal);
            // A stopped process sees no SIGTERM.
            _ = rustix::process::kill_process(pid, Signal::CONT);
        }
        if poll(STOP_TIMEOUT, is_gone).is_some() {
            return Ok(());
        }
    }
    bail!("process {} does not stop", pid.as_raw_nonzero())
}

fn holder(runtime: &Runtime) -> Option<Pid> {
    runtime.check_private().ok()?;
    rustix::process::fcntl_getlk(File::open(&runtime.lock).ok()?, &Flock::from(FlockType::WriteLock)).ok()??.pid
}

pub(crate) fn poll<T>(timeout: Duration, mut attempt: impl FnMut() -> Option<T>) -> Option<T> {
    let start = Instant::now();
    loop {
        let result = attempt();
        if result.is_some() || start.elapsed() >= timeout {
            return result;
        }
        std::thread::sleep(Duration::from_millis(2));
    }
}
