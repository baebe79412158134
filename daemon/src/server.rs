//! The daemon: answers requests on the project's socket until it is idle or told to stop.

use std::io::{Read, Write};
use std::os::unix::net::UnixStream;
use std::path::PathBuf;
use std::sync::{Arc, Mutex, PoisonError};
use std::time::{Duration, Instant};

use anyhow::Context;
use tokio::net::UnixListener;
use tokio::signal::unix::{SignalKind, signal};
use tokio::sync::{Notify, RwLock};

use crate::control;
use crate::locate::Runtime;
use crate::project::{Project, unreadable};
use crate::wire::{self, Caller, Request, Status};

/// Room for the forwarder's own fields, which are mostly its environment.
const MAX_REQUEST_BYTES: usize = wire::MAX_EVENT_BYTES + (4 << 20);
/// A client that is silent for this long is dropped.
const CLIENT_TIMEOUT: Duration = Duration::from_secs(5);
const HOUSEKEEPING_INTERVAL: Duration = Duration::from_secs(1);
/// Deeply nested input recurses. Pages that are never touched cost nothing.
const STACK_BYTES: usize = 16 << 20;

struct Server {
    project: Project,
    /// Stands in for a request that brings no environment.
    own_caller: Caller,
    last_request: Mutex<Instant>,
    /// Read-locked by each request in progress.
    busy: RwLock<()>,
    /// Raised when a forwarder of another version calls.
    outdated: Notify,
}

pub(crate) fn serve(root: PathBuf) -> anyhow::Result<()> {
    let runtime = Runtime::of(&root);
    let Some(_lock) = control::claim(&runtime)? else { return Ok(()) };
    // Leave the client's process group, which is killed when a hook times out.
    _ = rustix::process::setsid();
    hooks_analyzer::watch::enable();
    let server = Arc::new(Server {
        project: Project::new(root),
        own_caller: Caller { directory: None, ..Caller::this_process() },
        last_request: Mutex::new(Instant::now()),
        busy: RwLock::default(),
        outdated: Notify::new(),
    });
    let mut builder = tokio::runtime::Builder::new_multi_thread();
    let reactor = builder.worker_threads(1).thread_stack_size(STACK_BYTES).enable_all().build()?;
    let result = reactor.block_on(server.run(&runtime));
    reactor.shutdown_background();
    result
}

impl Server {
    async fn run(self: Arc<Self>, runtime: &Runtime) -> anyhow::Result<()> {
        let (mut terminate, mut interrupt) = (signal(SignalKind::terminate())?, signal(SignalKind::interrupt())?);
        // We hold the lock, so any socket here is a dead daemon's.
        _ = std::fs::remove_file(&runtime.socket);
        let listener = UnixListener::bind(&runtime.socket)
            .with_context(|| format!("cannot listen on {}", runtime.socket.display()))?;
        let accepting = tokio::spawn(Arc::clone(&self).accept(listener));
        tokio::select! {
            _ = terminate.recv() => {}
            _ = interrupt.recv() => {}
            () = self.outdated.notified() => {}
            () = self.until_unneeded(runtime) => {}
        }
        accepting.abort();
        if control::is_claimed_by_us(runtime) {
            _ = std::fs::remove_file(&runtime.socket);
        }
        _ = tokio::time::timeout(wire::PATIENCE, self.busy.write()).await;
        Ok(())
    }

    async fn until_unneeded(&self, runtime: &Runtime) {
        loop {
            tokio::time::sleep(HOUSEKEEPING_INTERVAL).await;
            let idle = self.last_request.lock().unwrap_or_else(PoisonError::into_inner).elapsed();
            let is_idle = idle >= self.project.pipeline(&self.own_caller).config.idle_timeout();
            let is_reachable = control::is_claimed_by_us(runtime) && runtime.socket.exists();
            if is_idle && self.busy.try_write().is_ok() || !is_reachable || !self.project.root.exists() {
                return;
            }
        }
    }

    async fn accept(self: Arc<Self>, listener: UnixListener) {
        loop {
            match listener.accept().await {
                Ok((stream, _)) => _ = tokio::spawn(Arc::clone(&self).converse(stream)),
                // Out of file descriptors, most likely, and trying again at once would only spin.
                Err(_) => tokio::time::sleep(Duration::from_millis(10)).await,
            }
        }
    }

    async fn converse(self: Arc<Self>, stream: tokio::net::UnixStream) -> std::io::Result<()> {
        if stream.peer_cred()?.uid() != rustix::process::geteuid().as_raw() {
            return Ok(());
        }
        let _busy = self.busy.read().await;
        let stream = stream.into_std()?;
        // The reactor moves to another thread and the request stays on this one, so it waits for no wake-up.
        tokio::task::block_in_place(|| self.respond(stream))
    }

    fn respond(&self, mut stream: UnixStream) -> std::io::Result<()> {
        stream.set_nonblocking(false)?;
        stream.set_read_timeout(Some(CLIENT_TIMEOUT))?;
        let mut request = Vec::with_capacity(16 << 10);
        (&stream).take(MAX_REQUEST_BYTES as u64).read_to_end(&mut request)?;
        stream.set_write_timeout(Some(CLIENT_TIMEOUT))?;
        if !request.starts_with(wire::FRAMED_PREFIX) {
            return stream.write_all(&self.reply(&request).unwrap_or_default());
        }
        let stream = Arc::new(Mutex::new(Some(stream)));
        let heartbeat = tokio::spawn(beat(Arc::clone(&stream)));
        let reply = self.reply(&request);
        heartbeat.abort();
        match (stream.lock().unwrap_or_else(PoisonError::into_inner).take(), reply) {
            (Some(mut stream), Some(answer)) => stream.write_all(&[&[wire::ANSWER], &*answer, &[wire::END]].concat()),
            _ => Ok(()),
        }
    }

    /// `None` sends a forwarder of another version to its own `handle`.
    fn reply(&self, request: &[u8]) -> Option<Vec<u8>> {
        let request = match serde_json::from_str::<Request>(&hooks_analyzer::decode(request)) {
            Ok(request) => request,
            Err(error) => return Some(unreadable(error)),
        };
        if request.status {
            return serde_json::to_vec(&Status { pid: std::process::id(), version: wire::VERSION.to_owned() }).ok();
        }
        let caller = request.forwarder.as_ref().unwrap_or(&self.own_caller);
        if caller.version != wire::VERSION {
            self.outdated.notify_one();
            return None;
        }
        let answer = self.project.answer(request.hook_input, caller);
        *self.last_request.lock().unwrap_or_else(PoisonError::into_inner) = Instant::now();
        Some(answer)
    }
}

/// Tells the forwarder that the daemon is slow, not hung. It ends once the stream is taken for the answer.
async fn beat(stream: Arc<Mutex<Option<UnixStream>>>) {
    loop {
        tokio::time::sleep(wire::HEARTBEAT_INTERVAL).await;
        let mut stream = stream.lock().unwrap_or_else(PoisonError::into_inner);
        if stream.as_mut().is_none_or(|stream| stream.write_all(&[wire::HEARTBEAT]).is_err()) {
            return;
        }
    }
}
