//! An event on its way to an answer, which it gets even if a handler never returns.

use std::io::{self, Write};
use std::os::unix::net::UnixStream;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::mpsc::{self, RecvTimeoutError};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::thread::{self, JoinHandle};
use std::time::{Duration, Instant};

use rustix::net::SendFlags;

use crate::attempt::{Attempt, Earlier};
use crate::event::Event;
use crate::project::Project;
use crate::unchecked::Glimpse;
use crate::wire::{self, Caller};

/// A client that neither sends nor reads for this long is dropped.
pub(crate) const CLIENT_PATIENCE: Duration = Duration::from_secs(5);
/// So much fits into a socket's buffer on every system, so sending it cannot block.
const BUFFERED_BYTES: usize = 2048;
/// Deeply nested input recurses. Pages that are never touched cost nothing.
const STACK_BYTES: usize = 16 << 20;

/// Where one answer goes. It is empty once that has been sent.
pub(crate) struct Outlet(Mutex<Option<Sink>>);

pub(crate) enum Sink {
    Forwarder(UnixStream),
    Plain(UnixStream),
    Channel(mpsc::Sender<Vec<u8>>),
}

pub(crate) struct Task {
    project: Arc<Project>,
    event: Event,
    caller: Arc<Caller>,
    received: Instant,
    outlet: Arc<Outlet>,
    attempt: Mutex<Arc<Attempt>>,
}

impl Outlet {
    pub fn new(sink: Sink) -> Arc<Self> {
        Arc::new(Self(Mutex::new(Some(sink))))
    }

    pub fn deliver(&self, answer: Vec<u8>) {
        let sink = self.sink().take();
        match sink {
            Some(Sink::Forwarder(stream)) => _ = send(stream, &wire::frame(&answer)),
            Some(Sink::Plain(stream)) => _ = send(stream, &answer),
            Some(Sink::Channel(sender)) => _ = sender.send(answer),
            None => {}
        }
    }

    /// False if the forwarder has given up on us, and so may cause the side effect itself.
    pub fn announce(&self, effect: &str) -> bool {
        self.signal(&wire::announcement(effect))
    }

    /// Tells the forwarder that the daemon is slow, not hung.
    pub fn beat(&self) {
        self.signal(&[wire::HEARTBEAT]);
    }

    pub fn is_open(&self) -> bool {
        self.sink().is_some()
    }

    fn signal(&self, bytes: &[u8]) -> bool {
        match &*self.sink() {
            Some(Sink::Forwarder(stream)) => rustix::net::send(stream, bytes, SendFlags::DONTWAIT) == Ok(bytes.len()),
            other => other.is_some(),
        }
    }

    fn sink(&self) -> MutexGuard<'_, Option<Sink>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl Task {
    pub fn new(
        project: Arc<Project>,
        event: Event,
        caller: Arc<Caller>,
        received: Instant,
        outlet: Arc<Outlet>,
        earlier: Earlier,
    ) -> Arc<Self> {
        let attempt = Mutex::new(Arc::new(Attempt::new(Arc::clone(&outlet), earlier)));
        Arc::new(Self { project, event, caller, received, outlet, attempt })
    }

    /// Works out the answer on this thread, and sends it.
    pub fn run(&self) {
        let attempt = Arc::clone(&self.attempt());
        let respond = || self.project.respond(&self.event, &self.caller, &attempt, self.received);
        match catch_unwind(AssertUnwindSafe(respond)) {
            _ if attempt.is_abandoned() => {}
            Ok(answer) => self.outlet.deliver(answer),
            Err(_) => self.give_up("it met an internal error"),
        }
    }

    /// For another thread to call from time to time. A thread cannot be stopped, so an overdue one is left behind, and
    /// a new one starts over without the handler that it is stuck in.
    pub fn supervise(self: &Arc<Self>) {
        let mut attempt = self.attempt();
        let Some(earlier) = attempt.abandon_if_overdue() else { return };
        let cause = format!("{} ran out of time", earlier.overran.as_deref().unwrap_or_default());
        if attempt.earlier.overran.is_some() {
            return self.give_up(&cause);
        }
        *attempt = Arc::new(Attempt::new(Arc::clone(&self.outlet), earlier));
        if self.start().is_err() {
            self.give_up(&cause);
        }
    }

    /// Whether it has been answered in spite of a thread that overran.
    pub fn is_stuck(&self) -> bool {
        self.attempt().earlier.overran.is_some() && !self.outlet.is_open()
    }

    fn start(self: &Arc<Self>) -> io::Result<JoinHandle<()>> {
        let task = Arc::clone(self);
        spawn(move || task.run())
    }

    fn give_up(&self, cause: &str) {
        self.outlet.deliver(Glimpse::of_event(&self.event).failure(&self.caller, cause));
        self.project.log_unchecked(&self.caller, Some(self.event.kind), cause);
    }

    fn attempt(&self) -> MutexGuard<'_, Arc<Attempt>> {
        self.attempt.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

fn send(mut stream: UnixStream, bytes: &[u8]) -> io::Result<()> {
    if bytes.len() > BUFFERED_BYTES {
        stream.set_write_timeout(Some(CLIENT_PATIENCE))?;
    }
    stream.write_all(bytes)
}

/// Answers one event without a daemon. `begun` names the side effects that a daemon began before it was lost.
pub(crate) fn answer_alone(project: Project, input: &[u8], begun: Vec<String>) -> Vec<u8> {
    let (caller, received) = (Caller::this_process(), Instant::now());
    let event = match wire::parse(input, wire::MAX_EVENT_BYTES).and_then(|input| Ok(Event::parse(input)?)) {
        Ok(Some(event)) => event,
        Ok(None) => return Vec::new(),
        Err(cause) => return project.refuse(input, &caller, &cause),
    };
    let (sender, receiver) = mpsc::channel();
    let (outlet, earlier) = (Outlet::new(Sink::Channel(sender)), Earlier { begun, overran: None });
    let task = Task::new(Arc::new(project), event, Arc::new(caller), received, outlet, earlier);
    let thread = task.start();
    if thread.is_err() {
        task.run();
    }
    loop {
        match receiver.recv_timeout(wire::HEARTBEAT_INTERVAL) {
            Err(RecvTimeoutError::Timeout) => task.supervise(),
            answer => {
                // The project must be dropped before the process ends, as that ends its Python worker.
                if !task.is_stuck() {
                    _ = thread.map(JoinHandle::join);
                }
                return answer.unwrap_or_default();
            }
        }
    }
}

/// A thread that is fit to run handlers.
pub(crate) fn spawn(work: impl FnOnce() + Send + 'static) -> io::Result<JoinHandle<()>> {
    thread::Builder::new().stack_size(STACK_BYTES).spawn(work)
}

/// Does the work on such a thread, and waits for it.
pub(crate) fn on_large_stack<T: Send>(work: impl FnOnce() -> io::Result<T> + Send) -> io::Result<T> {
    thread::scope(|scope| {
        let worker = thread::Builder::new().stack_size(STACK_BYTES).spawn_scoped(scope, work)?;
        worker.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))
    })
}
