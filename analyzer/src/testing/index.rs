//! The sources, tests and manifests of a checkout.
//!
//! The index holds paths. What is learnt of a file's text is kept with its entry, and goes when the file changes. The
//! daemon keeps an index for each checkout and drains the watcher before each use; without a watcher, every use sweeps.

use std::collections::BTreeMap;
use std::hash::Hasher;
use std::ops::Bound;
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Arc, Mutex, OnceLock, PoisonError};

use hooks_languages::testing::{Conventions, Module, paths};
use hooks_languages::{LANGUAGES, Language};
use ignore::{IncrementalIgnore, WalkBuilder, WalkState};
use rustc_hash::{FxHashMap, FxHasher};

use super::evidence::Evidence;
use super::words::Words;
use crate::watch::{self, Changes, Cursor};

/// As many as the watcher follows.
pub(super) const MAX_CHECKOUTS: usize = 8;

static KEPT: Mutex<Vec<Kept>> = Mutex::new(Vec::new());
static VERSIONS: AtomicU64 = AtomicU64::new(0);

#[derive(Clone, Default)]
pub(super) struct Index {
    /// No two states of any index have the same.
    pub version: u64,
    files: BTreeMap<Arc<str>, Arc<File>>,
    /// By the [`key`] of each stem that a file has or is named after.
    by_stem: FxHashMap<u64, Vec<Arc<File>>>,
    /// The manifests in each directory that has any, with the family of each.
    projects: FxHashMap<Box<str>, Vec<(&'static str, Arc<str>)>>,
    manifests: BTreeMap<Arc<str>, ()>,
}

pub(super) struct File {
    pub path: Arc<str>,
    pub conventions: &'static Conventions,
    /// Going by its path alone.
    pub is_test_side: bool,
    keys: Vec<u64>,
    pub words: OnceLock<Words>,
    /// The words that stand as they would in a declaration.
    pub declared: OnceLock<Words>,
    /// The words that stand as they would in an import.
    pub imported: OnceLock<Words>,
    pub module: OnceLock<Option<Arc<Module>>>,
    pub evidence: OnceLock<Option<Evidence>>,
}

/// What a path is to the index.
pub(super) struct Entry {
    path: Arc<str>,
    file: Option<Arc<File>>,
    /// The family whose project it marks.
    marks: Option<&'static Conventions>,
}

struct Kept {
    root: PathBuf,
    cursor: Cursor,
    ignores: Option<IncrementalIgnore>,
    index: Arc<Index>,
}

/// The index of the files on disk, as they are now.
pub(super) fn current(root: &Path) -> Arc<Index> {
    let mut all = KEPT.lock().unwrap_or_else(PoisonError::into_inner);
    // It is put back only when it is whole again, so a panic leaves nothing stale.
    let known = all.iter().position(|kept| kept.root == root).map(|at| all.remove(at));
    let mut kept = known.unwrap_or_else(|| Kept {
        root: root.to_owned(),
        cursor: Cursor::default(),
        ignores: None,
        index: Arc::default(),
    });
    match watch::changes(root, &mut kept.cursor) {
        Changes::Paths(paths) => paths.iter().for_each(|path| kept.update(path)),
        Changes::Unknown => (kept.index, kept.ignores) = (Arc::new(sweep(root)), None),
    }
    let index = Arc::clone(&kept.index);
    all.truncate(MAX_CHECKOUTS - 1);
    all.insert(0, kept);
    index
}

impl Kept {
    fn update(&mut self, relative: &Path) {
        let Some(path) = relative.to_str().map(|path| path.trim_end_matches('/')) else { return };
        let metadata = self.root.join(relative).symlink_metadata();
        let is_file = metadata.is_ok_and(|metadata| metadata.is_file());
        // What is gone may have been a directory.
        let mut stale: Vec<Arc<str>> = self.index.paths_under(path).map(Arc::from).collect();
        stale.extend(self.index.has(path).then(|| path.into()));
        let is_still_directory = !is_file && self.root.join(relative).is_dir();
        stale.retain(|path| !is_still_directory || !self.root.join(&**path).is_file());
        let ignores = &mut self.ignores;
        let entry = Entry::new(path).filter(|_| is_file).filter(|_| {
            let ignores = ignores.get_or_insert_with(|| walk(&self.root).build_matchers().remove(0));
            !paths::passes_through(path, &["node_modules"]) && !ignores.matched(relative, false).is_ignore()
        });
        if entry.is_some() || !stale.is_empty() {
            let index = Arc::make_mut(&mut self.index);
            stale.iter().for_each(|path| index.remove(path));
            index.extend(entry);
            index.version = VERSIONS.fetch_add(1, Ordering::Relaxed);
        }
    }
}

fn walk(root: &Path) -> WalkBuilder {
    let mut walk = WalkBuilder::new(root);
    walk.hidden(false).ignore(false).require_git(false).filter_entry(|entry| {
        let is_checkout = || entry.file_type().is_some_and(|kind| kind.is_dir()) && entry.path().join(".git").exists();
        entry.file_name() != ".git" && entry.file_name() != "node_modules" && !is_checkout()
    });
    walk
}

fn sweep(root: &Path) -> Index {
    let entries = Mutex::new(Vec::new());
    walk(root).build_parallel().run(|| {
        Box::new(|found| {
            let file = found.ok().filter(|found| found.file_type().is_some_and(|kind| kind.is_file()));
            if let Some(entry) = file.and_then(|file| Entry::new(file.path().strip_prefix(root).ok()?.to_str()?)) {
                entries.lock().unwrap_or_else(PoisonError::into_inner).push(entry);
            }
            WalkState::Continue
        })
    });
    entries.into_inner().unwrap_or_else(PoisonError::into_inner).into_iter().collect()
}

/// A stem without its letter case and separators.
pub(super) fn key(stem: &str) -> u64 {
    let mut hasher = FxHasher::default();
    stem.chars()
        .filter(|letter| letter.is_alphanumeric())
        .flat_map(char::to_lowercase)
        .for_each(|letter| hasher.write_u32(letter.into()));
    hasher.finish()
}

impl Entry {
    /// `None` for a file that is neither code nor a manifest.
    pub fn new(path: &str) -> Option<Self> {
        let marks = LANGUAGES.iter().map(|language| language.testing).find(|own| own.marked_project(path).is_some());
        let language = Language::for_path(path);
        if marks.is_none() && language.is_none() {
            return None;
        }
        let path: Arc<str> = path.into();
        Some(Self {
            file: language.map(|language| Arc::new(File::new(Arc::clone(&path), language.testing))),
            path,
            marks,
        })
    }
}

impl File {
    pub fn new(path: Arc<str>, conventions: &'static Conventions) -> Self {
        let is_test_side = conventions.is_test_side(&path);
        let mut keys = vec![key(paths::file_name(conventions.module_path(&path))), key(conventions.source_stem(&path))];
        if is_test_side || conventions.split_test_name(&path).is_some() {
            keys.extend(conventions.tested_stems(&path).iter().map(|stem| key(stem)));
        }
        keys.sort_unstable();
        keys.dedup();
        let (words, declared, imported, module, evidence) = Default::default();
        Self { path, conventions, is_test_side, keys, words, declared, imported, module, evidence }
    }

    /// Whether the runner would run the cases in it, if it is a test.
    pub fn is_run(&self) -> bool {
        !self.conventions.is_test_support(&self.path)
            && (!self.is_test_side || self.conventions.is_collected(&self.path))
    }

    pub fn is_of(&self, conventions: &Conventions) -> bool {
        self.conventions.family == conventions.family
    }
}

impl Index {
    pub fn file(&self, path: &str) -> Option<&File> {
        self.files.get(path).map(|file| &**file)
    }

    pub fn has(&self, path: &str) -> bool {
        self.files.contains_key(path) || self.manifests.contains_key(path)
    }

    pub fn files_under(&self, directory: &str) -> impl Iterator<Item = &File> + use<'_> {
        under(&self.files, directory).map(|(_, file)| &**file)
    }

    pub fn paths_under(&self, directory: &str) -> impl Iterator<Item = &str> + use<'_> {
        let manifests = under(&self.manifests, directory).map(|(path, ())| &**path);
        self.files_under(directory)
            .map(|file| &*file.path)
            .chain(manifests.filter(|path| !self.files.contains_key(*path)))
    }

    /// The files that have a stem, or are named after it.
    pub fn named(&self, key: u64) -> impl Iterator<Item = &File> {
        self.by_stem.get(&key).into_iter().flatten().map(|file| &**file)
    }

    pub fn manifests(&self) -> impl Iterator<Item = &str> {
        self.manifests.keys().map(|path| &**path)
    }

    pub fn manifests_in(&self, directory: &str, family: &'static str) -> impl Iterator<Item = &str> + use<'_> {
        self.projects
            .get(directory)
            .into_iter()
            .flatten()
            .filter(move |(own, _)| *own == family)
            .map(|(_, path)| &**path)
    }

    fn remove(&mut self, path: &str) {
        for key in self.files.remove(path).iter().flat_map(|file| &file.keys) {
            self.by_stem.entry(*key).or_default().retain(|other| &*other.path != path);
        }
        if self.manifests.remove(path).is_some() {
            self.projects.values_mut().for_each(|manifests| manifests.retain(|(_, other)| &**other != path));
        }
    }

    /// Everything but the entry in `files`.
    fn register(&mut self, entry: &Entry) {
        if let Some((conventions, project)) = entry.marks.and_then(|own| Some((own, own.marked_project(&entry.path)?)))
        {
            self.projects.entry(project.into()).or_default().push((conventions.family, Arc::clone(&entry.path)));
            self.manifests.insert(Arc::clone(&entry.path), ());
        }
        if let Some(file) = &entry.file {
            file.keys.iter().for_each(|key| self.by_stem.entry(*key).or_default().push(Arc::clone(file)));
        }
    }
}

impl Extend<Entry> for Index {
    fn extend<I: IntoIterator<Item = Entry>>(&mut self, entries: I) {
        for entry in entries {
            self.register(&entry);
            self.files.extend(entry.file.map(|file| (entry.path, file)));
        }
    }
}

impl FromIterator<Entry> for Index {
    fn from_iter<I: IntoIterator<Item = Entry>>(entries: I) -> Self {
        let mut index = Self::default();
        let files = entries
            .into_iter()
            .inspect(|entry| index.register(entry))
            .filter_map(|entry| Some((entry.path, entry.file?)));
        // Built in one go, a sorted map is several times faster.
        let files = files.collect();
        Self { files, version: VERSIONS.fetch_add(1, Ordering::Relaxed), ..index }
    }
}

fn under<'a, T>(
    map: &'a BTreeMap<Arc<str>, T>,
    directory: &str,
) -> impl Iterator<Item = (&'a Arc<str>, &'a T)> + use<'a, T> {
    let prefix = if directory.is_empty() { String::new() } else { format!("{directory}/") };
    map.range::<str, _>((Bound::Included(prefix.as_str()), Bound::Unbounded))
        .take_while(move |(path, _)| path.starts_with(&prefix))
}
