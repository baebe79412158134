//! Judging every file of a tree.

mod walk;

use std::io;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::{Path, PathBuf};
use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::mpsc;

use crate::report::{Report, Skipped};
use crate::{Change, ChangeSet, Content, Disk, Place, Route, Tree, decode};

pub use walk::Selection;

/// Is told how many files are done, and of how many that are found so far.
pub type Progress<'a> = &'a (dyn Fn(usize, usize) + Sync);

/// Hands each file to `judge` as a new one, on all cores, while the walk goes on. What cannot be read or judged is noted
/// in `report`.
pub fn judge_files<T: Send>(
    root: &Path,
    selection: &Selection,
    report: &mut Report,
    progress: Progress,
    judge: impl Fn(&ChangeSet) -> Vec<T> + Sync,
) -> Vec<T> {
    let (found, done) = (AtomicUsize::new(0), AtomicUsize::new(0));
    let (sender, receiver) = mpsc::channel();
    let judge_file = |path: PathBuf| {
        let outcome = Disk.read(&path).and_then(|bytes| judge_bytes(Place::under(root, path.clone()), &bytes, &judge));
        progress(done.fetch_add(1, Relaxed) + 1, found.load(Relaxed));
        _ = sender.send((path, outcome.map_err(|error| error.to_string())));
    };
    rayon::in_place_scope(|scope| {
        selection.walk(|entry| match entry {
            Ok(path) => {
                found.fetch_add(1, Relaxed);
                scope.spawn(|_| judge_file(path));
            }
            Err(Skipped { path, why }) => _ = sender.send((path, Err(why))),
        });
    });
    let mut outcomes: Vec<_> = receiver.try_iter().collect();
    outcomes.sort_unstable_by(|a, b| a.0.as_os_str().cmp(b.0.as_os_str()));
    outcomes.dedup_by(|a, b| a.0.as_os_str() == b.0.as_os_str());
    let mut judged = Vec::new();
    for (path, outcome) in outcomes {
        report.files += usize::from(outcome.is_ok());
        match outcome {
            Ok(findings) => judged.extend(findings),
            Err(why) => report.skipped.push(Skipped { path, why }),
        }
    }
    judged
}

/// Judges `bytes` as a new file at `place`.
pub fn judge_bytes<T>(place: Place, bytes: &[u8], judge: impl Fn(&ChangeSet) -> Vec<T>) -> io::Result<Vec<T>> {
    if is_binary(bytes) {
        let is_source = hooks_languages::Language::for_path(&place.relative).is_some();
        return if is_source { Err(io::Error::other("not a text file")) } else { Ok(Vec::new()) };
    }
    let after = Content::text(&place, decode(bytes));
    let set = ChangeSet { route: Route::Tree, changes: vec![Change::new(place, Content::Absent, after)], base: &Disk };
    let judged =
        catch_unwind(AssertUnwindSafe(|| judge(&set))).map_err(|_| io::Error::other("a check failed on it"))?;
    readable(&set.changes[0].after).map(|()| judged)
}

/// Fails for a container whose code cannot be reached, such as a notebook that is not JSON.
pub(crate) fn readable(content: &Content) -> io::Result<()> {
    content.source().and_then(|source| source.fault()).map_or(Ok(()), |fault| Err(io::Error::other(fault)))
}

/// A NUL byte alone does not make a file binary: source files hold one now and then, and UTF-16 is full of them.
pub(crate) fn is_binary(bytes: &[u8]) -> bool {
    let head = &bytes[..bytes.len().min(8192)];
    memchr::memchr(0, head).is_some()
        && encoding_rs::Encoding::for_bom(bytes).is_none()
        && str::from_utf8(bytes).is_err()
}
