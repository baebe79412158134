//! The daemon: answers requests on the project's socket until it is idle or told to stop.
//!
//! The [`Pool`]'s threads do the answering. The main thread only keeps watch.

mod pool;

use std::io;
use std::os::unix::fs::MetadataExt;
use std::os::unix::net::{UnixListener, UnixStream};
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

use anyhow::Context;
use rustix::event::{PollFd, PollFlags, Timespec};
use tokio::signal::unix::{SignalKind, signal};
use tokio::sync::Notify;

use crate::attempt::Earlier;
use crate::control;
use crate::event::Event;
use crate::locate::Runtime;
use crate::project::Project;
use crate::task::{CLIENT_PATIENCE, Outlet, Sink, Task};
use crate::wire::{self, Caller, Request, Status};
use pool::Pool;

/// Room for the forwarder's own fields, which are mostly its environment.
const MAX_REQUEST_BYTES: usize = wire::MAX_EVENT_BYTES + (4 << 20);
const HOUSEKEEPING_INTERVAL: Duration = Duration::from_secs(1);
/// With this many threads stuck in a handler, the daemon makes way for a new one.
const MAX_STUCK_THREADS: usize = 4;
/// A thread keeps a read buffer of this size between requests.
const BUFFER_BYTES: usize = 64 << 10;

struct Server {
    project: Arc<Project>,
    /// Stands in for a request that brings no environment.
    own_caller: Arc<Caller>,
    work: Mutex<Work>,
    /// Raised when a forwarder of another version calls.
    outdated: Notify,
}

struct Work {
    /// The requests in hand. One has no task while it is parsed.
    jobs: Vec<(Arc<Outlet>, Option<Arc<Task>>)>,
    last_event: Instant,
}

pub(crate) fn serve(root: PathBuf) -> anyhow::Result<()> {
    let runtime = Runtime::of(&root);
    let Some(_lock) = control::claim(&runtime)? else { return Ok(()) };
    // Leave the client's process group, which is killed when a hook times out.
    _ = rustix::process::setsid();
    hooks_analyzer::watch::enable();
    tokio::runtime::Builder::new_current_thread().enable_all().build()?.block_on(run(root, &runtime))
}

async fn run(root: PathBuf, runtime: &Runtime) -> anyhow::Result<()> {
    let (mut terminate, mut interrupt) = (signal(SignalKind::terminate())?, signal(SignalKind::interrupt())?);
    // We hold the lock, so any socket here is a dead daemon's.
    _ = std::fs::remove_file(&runtime.socket);
    let listener = UnixListener::bind(&runtime.socket)
        .with_context(|| format!("cannot listen on {}", runtime.socket.display()))?;
    let mut own_caller = Caller { directory: None, ..Caller::this_process() };
    own_caller.environment.retain(|name, _| name == "PATH" || name == "HOME");
    let server = Arc::new(Server {
        project: Arc::new(Project::new(root)),
        own_caller: Arc::new(own_caller),
        work: Mutex::new(Work { jobs: Vec::new(), last_event: Instant::now() }),
        outdated: Notify::new(),
    });
    let answerer = Arc::clone(&server);
    let pool = Pool::start(listener, move |stream, buffer| _ = answerer.converse(stream, buffer))?;
    tokio::select! {
        _ = terminate.recv() => {}
        _ = interrupt.recv() => {}
        () = server.outdated.notified() => {}
        () = server.supervise() => {}
        () = pool.reinforce() => {}
        () = server.until_unneeded(runtime) => {}
    }
    if control::is_claimed_by_us(runtime) {
        _ = std::fs::remove_file(&runtime.socket);
    }
    control::poll(wire::PATIENCE, || pool.is_idle().then_some(()));
    Ok(())
}

impl Server {
    /// Keeps forwarders waiting, and handlers to their time. It ends when too many are stuck.
    async fn supervise(&self) {
        loop {
            tokio::time::sleep(wire::HEARTBEAT_INTERVAL).await;
            let jobs = self.work().jobs.clone();
            for (outlet, task) in &jobs {
                outlet.beat();
                task.iter().for_each(Task::supervise);
            }
            let stuck = jobs.iter().filter(|(_, task)| task.as_ref().is_some_and(|task| task.is_stuck()));
            if stuck.count() >= MAX_STUCK_THREADS {
                return;
            }
        }
    }

    async fn until_unneeded(&self, runtime: &Runtime) {
        // A project that is moved or made anew, and an upgrade, each put another file in the old one's place.
        let program = std::env::current_exe().unwrap_or_default();
        let inodes = || [&self.project.root, &program].map(|path| inode(path));
        let first = inodes();
        loop {
            tokio::time::sleep(HOUSEKEEPING_INTERVAL).await;
            let timeout = self.project.idle_timeout(&self.own_caller);
            let work = self.work();
            let is_idle = work.last_event.elapsed() >= timeout && !work.jobs.iter().any(|(outlet, _)| outlet.is_open());
            drop(work);
            let is_reachable = control::is_claimed_by_us(runtime) && runtime.socket.exists();
            if is_idle || !is_reachable || first[0].is_none() || inodes() != first {
                return;
            }
        }
    }

    fn converse(&self, stream: UnixStream, buffer: &mut Vec<u8>) -> io::Result<()> {
        wire::check_peer(&stream)?;
        stream.set_read_timeout(Some(CLIENT_PATIENCE))?;
        buffer.clear();
        buffer.reserve(BUFFER_BYTES);
        wire::read_bounded(&stream, buffer, MAX_REQUEST_BYTES)?;
        let is_framed = buffer.starts_with(wire::FRAMED_PREFIX);
        // While we were stopped, its forwarder has had the event answered by `handle`.
        if is_framed && has_hung_up(&stream) {
            return Ok(());
        }
        let outlet = Outlet::new(if is_framed { Sink::Forwarder(stream) } else { Sink::Plain(stream) });
        self.work().jobs.push((Arc::clone(&outlet), None));
        let limit = if is_framed { MAX_REQUEST_BYTES } else { wire::MAX_EVENT_BYTES + r#"{"hook_input": }"#.len() };
        let task = self.prepare(buffer, limit, &outlet);
        let is_ours = |(other, _): &(Arc<Outlet>, _)| Arc::ptr_eq(other, &outlet);
        if let Some(task) = &task {
            self.work().jobs.iter_mut().filter(|job| is_ours(job)).for_each(|job| job.1 = Some(Arc::clone(task)));
            task.run();
            // If this thread was left behind, the one that took over still needs watching.
            control::poll(Duration::MAX, || (!outlet.is_open()).then_some(()));
        }
        if buffer.capacity() > BUFFER_BYTES {
            *buffer = Vec::new();
        }
        let mut work = self.work();
        work.jobs.retain(|job| !is_ours(job));
        if task.is_some() {
            work.last_event = Instant::now();
        }
        Ok(())
    }

    /// A request that needs no handler is dealt with here. A forwarder that gets no answer turns to its own `handle`.
    fn prepare(&self, bytes: &[u8], limit: usize, outlet: &Arc<Outlet>) -> Option<Arc<Task>> {
        let received = Instant::now();
        let request = match wire::parse::<Request>(bytes, limit) {
            Ok(request) => request,
            Err(_) if bytes.starts_with(wire::FRAMED_PREFIX) => return None,
            Err(cause) => {
                outlet.deliver(self.project.refuse(bytes, &self.own_caller, &cause));
                return None;
            }
        };
        if request.status {
            let status = Status { pid: std::process::id(), version: wire::VERSION.to_owned() };
            outlet.deliver(serde_json::to_vec(&status).ok()?);
            return None;
        }
        let caller = request.forwarder.map_or_else(|| Arc::clone(&self.own_caller), Arc::new);
        if caller.version != wire::VERSION {
            self.outdated.notify_one();
            return None;
        }
        let answer = match Event::parse(request.hook_input) {
            Ok(Some(event)) => {
                let (project, outlet) = (Arc::clone(&self.project), Arc::clone(outlet));
                return Some(Task::new(project, event, caller, received, outlet, Earlier::default()));
            }
            Ok(None) => Vec::new(),
            Err(cause) => self.project.refuse(b"", &caller, cause),
        };
        outlet.deliver(answer);
        None
    }

    fn work(&self) -> MutexGuard<'_, Work> {
        self.work.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

fn has_hung_up(stream: &UnixStream) -> bool {
    let mut stream = [PollFd::new(stream, PollFlags::empty())];
    // Elsewhere, half-closing counts as hanging up too.
    cfg!(target_os = "linux")
        && rustix::event::poll(&mut stream, Some(&Timespec::default())).is_ok()
        && stream[0].revents().contains(PollFlags::HUP)
}

fn inode(path: &Path) -> Option<u64> {
    path.metadata().map(|metadata| metadata.ino()).ok()
}
