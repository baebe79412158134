//! What git holds. On the diff route, the base of the change stands for `HEAD`.

use std::ffi::OsStr;
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, OnceLock, PoisonError};

use rustc_hash::FxHashSet;

use crate::diff::{Diff, Repository, Side};
use crate::{Change, ChangeSet, Place, Route, decode, git};

/// The ancestors of `HEAD` with which the working tree is compared, to find code that was deleted lately.
const RECENT_COMMITS: [usize; 3] = [1, 3, 10];
const MAX_CHECKOUTS: usize = 8;

/// Listing the tracked files takes milliseconds, so the list is kept until git writes its index again.
static LISTINGS: Mutex<Vec<Arc<Listing>>> = Mutex::new(Vec::new());

struct Listing {
    root: PathBuf,
    index_file: PathBuf,
    stamp: Option<[i64; 4]>,
    paths: FxHashSet<Box<[u8]>>,
}

pub(super) struct History<'a> {
    root: &'a Path,
    set: &'a ChangeSet<'a>,
    listing: OnceLock<Option<Arc<Listing>>>,
    uncommitted: OnceLock<Vec<Change<'static>>>,
    recent: OnceLock<Vec<Change<'static>>>,
}

impl<'a> History<'a> {
    pub fn new(root: &'a Path, set: &'a ChangeSet<'a>) -> Self {
        Self { root, set, listing: OnceLock::new(), uncommitted: OnceLock::new(), recent: OnceLock::new() }
    }

    pub fn is_tracked(&self, relative: &str) -> bool {
        if self.set.route == Route::Diff {
            return self.set.base.read(&self.root.join(relative)).is_ok();
        }
        self.listing
            .get_or_init(|| listing(self.root))
            .as_ref()
            .is_some_and(|listing| listing.paths.contains(relative.as_bytes()))
    }

    /// The texts that git holds of a file: the committed one, then the staged one. Each is fetched when it is needed.
    pub fn versions(&self, place: &'a Place) -> impl Iterator<Item = String> + use<'_, 'a> {
        let revisions: &[&str] = if self.set.route == Route::Diff { &[""] } else { &["HEAD", ""] };
        revisions.iter().filter_map(move |revision| {
            let bytes = match self.set.route {
                Route::Diff => self.set.base.read(&place.path),
                _ => git::output(self.root, ["cat-file", "blob", &format!("{revision}:./{}", place.relative)]),
            };
            Some(decode(&bytes.ok()?).into_owned())
        })
    }

    /// The files that differ from `HEAD`. Their old side is what `HEAD` holds; the workspace has their new side.
    pub fn uncommitted(&self) -> Vec<&Change<'a>> {
        let pending = self.set.changes.iter().filter(|change| change.place.root == self.root);
        if self.set.route == Route::Diff {
            return pending.collect();
        }
        let saved = self.uncommitted.get_or_init(|| {
            let repository = Repository::around(self.root).ok();
            let since = |base: &str| Diff::new(repository.as_ref()?, self.root, base, Side::WorkingTree).ok();
            let diff = since("HEAD").or_else(|| since(repository.as_ref()?.starting_points("HEAD").ok()?.first()?));
            diff.map(|diff| diff.changes).unwrap_or_default()
        });
        let paths: FxHashSet<&Path> = saved.iter().map(|change| change.place.path.as_path()).collect();
        saved
            .iter()
            .map(shorten)
            .chain(
                pending.filter(|change| {
                    !paths.contains(change.renamed_from.as_ref().unwrap_or(&change.place).path.as_path())
                }),
            )
            .collect()
    }

    /// The files that differ from a few commits ago.
    pub fn recent(&self) -> impl Iterator<Item = &Change<'a>> {
        let read = || {
            let count = format!("--max-count={}", RECENT_COMMITS[2] + 1);
            let commits =
                String::from_utf8(git::output(self.root, ["rev-list", "--first-parent", &count, "HEAD", "--"]).ok()?)
                    .ok()?;
            let mut bases: Vec<&str> =
                RECENT_COMMITS.iter().filter_map(|back| commits.lines().skip(1).take(*back).last()).collect();
            bases.dedup();
            let repository = Repository::around(self.root).ok()?;
            let diffs =
                bases.into_iter().filter_map(|base| Diff::new(&repository, self.root, base, Side::WorkingTree).ok());
            Some(diffs.flat_map(|diff| diff.changes).collect::<Vec<_>>())
        };
        self.recent
            .get_or_init(|| (self.set.route != Route::Diff).then(read).flatten().unwrap_or_default())
            .iter()
            .map(shorten)
    }
}

fn shorten<'c, 'a>(change: &'c Change<'static>) -> &'c Change<'a> {
    change
}

/// `None` outside a repository.
fn listing(root: &Path) -> Option<Arc<Listing>> {
    let stamp = |file: &Path| {
        file.metadata().ok().map(|facts| [facts.ino() as i64, facts.size() as i64, facts.ctime(), facts.ctime_nsec()])
    };
    let mut all = LISTINGS.lock().unwrap_or_else(PoisonError::into_inner);
    let known = all.iter().position(|listing| listing.root == root).map(|at| all.remove(at));
    let listing = match known {
        Some(known) if known.stamp == stamp(&known.index_file) => known,
        known => {
            let locate = || {
                let usual = Some(root.join(".git/index")).filter(|file| file.is_file());
                usual.or_else(|| {
                    Some(root.join(OsStr::from_bytes(
                        git::output(root, ["rev-parse", "--git-path", "index"]).ok()?.trim_ascii_end(),
                    )))
                })
            };
            let index_file = known.map(|known| known.index_file.clone()).or_else(locate)?;
            let stamp = stamp(&index_file);
            let paths = git::output(root, ["ls-files", "-z"]).ok()?.split(|byte| *byte == 0).map(Box::from).collect();
            Arc::new(Listing { root: root.to_owned(), index_file, stamp, paths })
        }
    };
    all.truncate(MAX_CHECKOUTS - 1);
    all.insert(0, Arc::clone(&listing));
    Some(listing)
}
