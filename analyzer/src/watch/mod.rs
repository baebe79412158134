//! Which files of a checkout have changed, without looking at the others.
//!
//! A consumer keeps a [`Cursor`] and calls [`changes`] before each verdict. The kernel queues an event before the write
//! that caused it returns, so nothing is missed and no thread is needed. Whenever the answer is [`Changes::Unknown`],
//! the consumer sweeps in its own way.

#[cfg(target_os = "linux")]
mod inotify;
#[cfg(all(test, target_os = "linux"))]
mod tests;

use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering};
use std::sync::{Arc, Mutex, PoisonError};

#[cfg(target_os = "linux")]
use inotify::Source;

/// A consumer that falls further behind than this sweeps instead.
const MAX_LOG: usize = 50_000;
/// Each one takes an inotify instance, and a user has 128 by default.
const MAX_CHECKOUTS: usize = 8;

static ENABLED: AtomicBool = AtomicBool::new(false);
static WATCHERS: Mutex<Vec<(PathBuf, Arc<Mutex<Watcher>>)>> = Mutex::new(Vec::new());

/// How far one consumer has read in one checkout. A new cursor first gets [`Changes::Unknown`].
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Cursor {
    log: u64,
    position: usize,
}

#[derive(Debug, PartialEq, Eq)]
pub enum Changes {
    /// What was created, written, moved or deleted: relative to the root, sorted, each once. A path that ends in `/`
    /// is a directory that was moved away. Directories that git ignores, `.git` and nested checkouts are not watched, but
    /// an ignored file in a watched directory is listed.
    Paths(Vec<PathBuf>),
    /// Anything may have changed: the cursor is new, events were lost, or there is no watcher.
    Unknown,
}

/// Allows watching in this process. One that answers a single event would only pay for setting it up.
pub fn enable() {
    ENABLED.store(true, Ordering::Relaxed);
}

/// What has changed under `root` since the cursor was last used. The first call starts the watch, so call this before
/// a sweep, not after it.
pub fn changes(root: &Path, cursor: &mut Cursor) -> Changes {
    if !ENABLED.load(Ordering::Relaxed) {
        return Changes::Unknown;
    }
    let watcher = {
        let mut watchers = WATCHERS.lock().unwrap_or_else(PoisonError::into_inner);
        let known = watchers.iter().position(|(path, _)| path == root).map(|index| watchers.remove(index));
        let entry = known.unwrap_or_else(|| (root.to_owned(), Arc::default()));
        watchers.truncate(MAX_CHECKOUTS - 1);
        watchers.insert(0, entry);
        watchers[0].1.clone()
    };
    let mut watcher = watcher.lock().unwrap_or_else(PoisonError::into_inner);
    watcher.changes(root, cursor)
}

#[derive(Default)]
struct Watcher {
    /// `None` before the first use, and for good once the system has refused a watch.
    source: Option<Source>,
    /// Names the log. Zero until the first use.
    id: u64,
    log: Vec<PathBuf>,
}

impl Watcher {
    fn changes(&mut self, root: &Path, cursor: &mut Cursor) -> Changes {
        static NEXT_ID: AtomicU64 = AtomicU64::new(1);
        let is_lost = self.id == 0 || self.source.as_mut().is_some_and(|source| source.drain(&mut self.log).is_none());
        if is_lost {
            self.source = None;
            self.source = Source::start(root);
        }
        if is_lost || self.log.len() > MAX_LOG {
            self.id = NEXT_ID.fetch_add(1, Ordering::Relaxed);
            self.log = Vec::new();
        }
        let last = std::mem::replace(cursor, Cursor { log: self.id, position: self.log.len() });
        if self.source.is_none() || last.log != self.id {
            return Changes::Unknown;
        }
        let mut paths = self.log[last.position..].to_vec();
        paths.sort();
        paths.dedup();
        Changes::Paths(paths)
    }
}

/// Other systems deliver events late, so an empty queue would prove nothing.
#[cfg(not(target_os = "linux"))]
struct Source;

#[cfg(not(target_os = "linux"))]
impl Source {
    fn start(_root: &Path) -> Option<Self> {
        None
    }

    fn drain(&mut self, _log: &mut Vec<PathBuf>) -> Option<()> {
        None
    }
}
