//! What git holds. On the diff route, the base of the change stands for `HEAD`.
//!
//! Each question to git takes milliseconds, so the answers are kept until git moves `HEAD` or writes its index.

use std::ffi::OsStr;
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, OnceLock, PoisonError};

use hooks_languages::{Language, Source};
use rustc_hash::FxHashSet;

use super::index::MAX_CHECKOUTS;
use super::words::{self, Probe, Words};
use crate::diff::{Commit, Diff, Repository, Side};
use crate::{Change, ChangeSet, Place, Route, Tree, decode, git};

/// The ancestors of `HEAD` with which it is compared, to find code that was deleted lately.
const RECENT_COMMITS: [usize; 3] = [1, 3, 10];
/// More uncommitted files than this are not kept in memory.
const MAX_KEPT_CHANGES: usize = 64;

static STATES: Mutex<Vec<Arc<State>>> = Mutex::new(Vec::new());

type Changes = Arc<[Change<'static>]>;
type Stamp = Vec<Option<[i64; 4]>>;

/// What is known of a repository for as long as its stamp stays the same.
struct State {
    root: PathBuf,
    git_directory: PathBuf,
    stamp: Stamp,
    tracked: OnceLock<FxHashSet<Box<[u8]>>>,
    recent: OnceLock<Vec<Loss>>,
    /// With the version of the index of files for which it holds.
    uncommitted: Mutex<Option<(u64, Changes)>>,
}

/// A source that recent commits have changed or deleted.
pub(super) struct Loss {
    pub path: String,
    /// What [`lost_names`] says of it.
    pub names: Words,
    commit: String,
}

pub(super) struct History<'a> {
    root: &'a Path,
    set: &'a ChangeSet<'a>,
    /// Of the index of files, if there is one.
    version: Option<u64>,
    state: OnceLock<Option<Arc<State>>>,
    uncommitted: OnceLock<Changes>,
}

impl<'a> History<'a> {
    pub fn new(root: &'a Path, set: &'a ChangeSet<'a>, version: Option<u64>) -> Self {
        Self { root, set, version, state: OnceLock::new(), uncommitted: OnceLock::new() }
    }

    pub fn is_tracked(&self, relative: &str) -> bool {
        if self.set.route == Route::Diff {
            return self.set.base.read(&self.root.join(relative)).is_ok();
        }
        let list = || {
            let listing = git::output(self.root, ["ls-files", "-z"]).unwrap_or_default();
            listing.split(|byte| *byte == 0).map(Box::from).collect()
        };
        self.state().is_some_and(|state| state.tracked.get_or_init(list).contains(relative.as_bytes()))
    }

    /// The texts that git holds of a file: the committed one, then the staged one. Each is fetched when it is needed.
    pub fn versions(&self, place: &'a Place) -> impl Iterator<Item = String> + use<'_, 'a> {
        ["HEAD", ""].into_iter().filter_map(|revision| self.text_at(revision, &place.relative))
    }

    /// The files that differ from `HEAD`. Their old side is what `HEAD` holds; the workspace has their new side.
    pub fn uncommitted(&self) -> Vec<&Change<'a>> {
        let read = || (self.set.route != Route::Tree).then(|| self.saved_changes()).flatten().unwrap_or_default();
        let saved: &[Change] = self.uncommitted.get_or_init(read);
        let paths: FxHashSet<&Path> = saved.iter().map(|change| change.place.path.as_path()).collect();
        let is_unsaved = |change: &&Change| {
            change.place.root == self.root
                && !paths.contains(change.renamed_from.as_ref().unwrap_or(&change.place).path.as_path())
        };
        saved.iter().chain(self.set.changes.iter().filter(is_unsaved)).collect()
    }

    /// The sources that `HEAD` no longer holds as they were a few commits ago.
    pub fn recent(&self) -> &[Loss] {
        self.state().map_or(&[], |state| state.recent.get_or_init(|| losses(self.root).unwrap_or_default()))
    }

    /// A source as it was before a loss.
    pub fn before(&self, loss: &Loss) -> Option<Source<'static>> {
        Some(Source::new(&loss.path, self.text_at(&loss.commit, &loss.path)?))
    }

    fn text_at(&self, revision: &str, relative: &str) -> Option<String> {
        let bytes = git::output(self.root, ["cat-file", "blob", &format!("{revision}:./{relative}")]).ok()?;
        Some(decode(&bytes).into_owned())
    }

    fn saved_changes(&self) -> Option<Changes> {
        let slot = || Some(self.state()?.uncommitted.lock().unwrap_or_else(PoisonError::into_inner));
        let kept = slot()?.clone().filter(|(version, _)| Some(*version) == self.version);
        if let Some((_, changes)) = kept {
            return Some(changes);
        }
        let repository = Repository::around(self.root).ok()?;
        let since = |base: &str| Diff::new(&repository, self.root, base, Side::WorkingTree).ok();
        let mut diff = since("HEAD").or_else(|| since(repository.starting_points("HEAD").ok()?.first()?))?;
        diff.changes.retain(|change| {
            change.renamed_from.iter().chain([&change.place]).any(|place| Language::for_path(&place.relative).is_some())
        });
        let changes = Changes::from(diff.changes);
        *slot()? = self.version.filter(|_| changes.len() <= MAX_KEPT_CHANGES).map(|version| (version, changes.clone()));
        Some(changes)
    }

    /// `None` outside a repository, and on the diff route.
    fn state(&self) -> Option<&State> {
        self.state.get_or_init(|| (self.set.route != Route::Diff).then(|| state(self.root)).flatten()).as_deref()
    }
}

/// The names that `old` seems to declare on lines which `new` lacks, and `new` on none of its own.
pub(super) fn lost_names(old: &str, new: &str) -> Words {
    let [old, new] = [old, new].map(|text| text.lines().collect::<FxHashSet<_>>());
    let added: Words = new.difference(&old).flat_map(|line| words::declared_on(line)).collect();
    let removed = old.difference(&new).flat_map(|line| words::declared_on(line)).map(Probe::new);
    removed.filter(|name| !added.holds(*name)).collect()
}

fn losses(root: &Path) -> Option<Vec<Loss>> {
    let count = format!("--max-count={}", RECENT_COMMITS[2] + 1);
    let commits =
        String::from_utf8(git::output(root, ["rev-list", "--first-parent", &count, "HEAD", "--"]).ok()?).ok()?;
    let mut bases: Vec<&str> =
        RECENT_COMMITS.iter().filter_map(|back| commits.lines().skip(1).take(*back).last()).collect();
    bases.dedup();
    let repository = Repository::around(root).ok()?;
    let head = Commit::open(&repository, commits.lines().next()?).ok()?;
    let mut losses = Vec::new();
    for base in bases {
        let list = ["diff-tree", "-r", "-z", "--name-only", "--relative", "--diff-filter=DM", base, "HEAD", "--"];
        let (paths, old) = (git::output(root, list).ok()?, Commit::open(&repository, base).ok()?);
        let is_source =
            |path: &&str| Language::for_path(path).is_some_and(|language| !language.testing.is_test_side(path));
        for path in decode(&paths).split('\0').filter(is_source) {
            let [was, is] = [&old, &head].map(|commit| commit.read(&root.join(path)).unwrap_or_default());
            let names = lost_names(&decode(&was), &decode(&is));
            losses.push(Loss { path: path.to_owned(), names, commit: base.to_owned() });
        }
    }
    Some(losses)
}

fn state(root: &Path) -> Option<Arc<State>> {
    let mut all = STATES.lock().unwrap_or_else(PoisonError::into_inner);
    let known = all.iter().position(|state| state.root == root).map(|at| all.remove(at));
    let ask = || {
        let directory = git::output(root, ["rev-parse", "--absolute-git-dir"]).ok()?;
        Some(PathBuf::from(OsStr::from_bytes(directory.trim_ascii_end())))
    };
    let usual = || Some(root.join(".git")).filter(|directory| directory.is_dir());
    let remembered = known.as_ref().map(|known| known.git_directory.clone()).filter(|directory| directory.is_dir());
    let git_directory = usual().or(remembered).or_else(ask)?;
    let stamp = stamp(&git_directory);
    let state = known.filter(|known| known.stamp == stamp).unwrap_or_else(|| {
        let (tracked, recent, uncommitted) = Default::default();
        Arc::new(State { root: root.to_owned(), git_directory, stamp, tracked, recent, uncommitted })
    });
    all.truncate(MAX_CHECKOUTS - 1);
    all.insert(0, Arc::clone(&state));
    Some(state)
}

/// The identity of git's index, and of every file that can say which commit `HEAD` is.
fn stamp(git_directory: &Path) -> Stamp {
    let read = |name| std::fs::read_to_string(git_directory.join(name)).unwrap_or_default();
    let (common, head) = (git_directory.join(read("commondir").trim()), read("HEAD"));
    let own = ["index", "HEAD", "reftable/tables.list"].map(|name| git_directory.join(name));
    let shared =
        [head.trim().trim_start_matches("ref: "), "packed-refs", "reftable/tables.list"].map(|name| common.join(name));
    let identity = |file: &PathBuf| {
        file.metadata().ok().map(|facts| [facts.ino() as i64, facts.size() as i64, facts.ctime(), facts.ctime_nsec()])
    };
    own.iter().chain(&shared).map(identity).collect()
}
