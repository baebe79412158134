//! The threads that take connections.
//!
//! The thread that accepts a connection also answers it, so a request waits for one wake-up. There is one thread for
//! each core, because more would only take turns with cold caches. When all of them are held up, another is added.

use std::io;
use std::os::unix::net::{UnixListener, UnixStream};
use std::sync::Arc;
use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::SeqCst;
use std::time::Duration;

use tokio::sync::Notify;

use crate::task;

/// Further clients wait their turn.
const MAX_THREADS: usize = 512;
/// With no connection taken for this long, all threads count as held up.
const HOLD_UP: Duration = Duration::from_millis(1);

/// Deals with one connection. The buffer is the thread's own.
type Answerer = dyn Fn(UnixStream, &mut Vec<u8>) + Send + Sync;

pub(super) struct Pool {
    listener: UnixListener,
    answer: Box<Answerer>,
    usual_threads: usize,
    threads: AtomicUsize,
    listening: AtomicUsize,
    accepted: AtomicUsize,
    all_busy: Notify,
}

impl Pool {
    pub fn start(
        listener: UnixListener,
        answer: impl Fn(UnixStream, &mut Vec<u8>) + Send + Sync + 'static,
    ) -> io::Result<Arc<Self>> {
        let usual_threads = std::thread::available_parallelism().map_or(0, usize::from).clamp(2, 8);
        let (threads, listening, accepted, all_busy) = Default::default();
        let answer = Box::new(answer);
        let pool = Arc::new(Self { listener, answer, usual_threads, threads, listening, accepted, all_busy });
        pool.add_thread()?;
        Ok(pool)
    }

    pub fn is_idle(&self) -> bool {
        self.listening.load(SeqCst) == self.threads.load(SeqCst)
    }

    /// Sees to it that no request waits for a slow one. It never ends.
    pub async fn reinforce(self: &Arc<Self>) {
        loop {
            self.all_busy.notified().await;
            while self.listening.load(SeqCst) == 0 {
                let accepted = self.accepted.load(SeqCst);
                tokio::time::sleep(HOLD_UP).await;
                let is_held_up = self.accepted.load(SeqCst) == accepted && self.listening.load(SeqCst) == 0;
                if is_held_up && self.threads.load(SeqCst) < MAX_THREADS {
                    _ = self.add_thread();
                }
            }
        }
    }

    fn add_thread(self: &Arc<Self>) -> io::Result<()> {
        let pool = Arc::clone(self);
        self.threads.fetch_add(1, SeqCst);
        self.listening.fetch_add(1, SeqCst);
        task::spawn(move || pool.listen()).map(drop).inspect_err(|_| {
            self.threads.fetch_sub(1, SeqCst);
            self.listening.fetch_sub(1, SeqCst);
        })
    }

    fn listen(self: Arc<Self>) {
        let mut buffer = Vec::new();
        loop {
            let Ok((stream, _)) = self.listener.accept() else {
                // Out of file descriptors, most likely, and trying again at once would only spin.
                std::thread::sleep(Duration::from_millis(10));
                continue;
            };
            self.accepted.fetch_add(1, SeqCst);
            let was_last = self.listening.fetch_sub(1, SeqCst) == 1;
            if was_last && (self.threads.load(SeqCst) >= self.usual_threads || self.add_thread().is_err()) {
                self.all_busy.notify_one();
            }
            (self.answer)(stream, &mut buffer);
            let leave = |threads: usize| (threads > self.usual_threads).then(|| threads - 1);
            if self.listening.load(SeqCst) > 0 && self.threads.fetch_update(SeqCst, SeqCst, leave).is_ok() {
                return;
            }
            self.listening.fetch_add(1, SeqCst);
        }
    }
}
