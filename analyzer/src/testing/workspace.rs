//! One checkout as a set of changes leaves it.

use std::path::Path;
use std::sync::{Arc, Mutex, PoisonError};

use hooks_languages::testing::{Checkout, Conventions, Module, Syntax, Target, paths};
use hooks_languages::{Language, Source};
use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};
use serde_json::Value;

use super::evidence::Evidence;
use super::history::History;
use super::index::{self, Entry, File, Index};
use super::words::{Probe, Words};
use crate::{ChangeSet, Disk, Route, Tree, decode};

/// Larger files are data or bundles. They are neither searched nor parsed on another file's behalf.
const MAX_BYTES: usize = 2 << 20;
/// Fewer files than this are not worth waking other threads for.
const MIN_BATCH: usize = 64;

type Memo<T> = Mutex<FxHashMap<String, T>>;

pub(super) struct Workspace<'a> {
    pub root: &'a Path,
    pub history: History<'a>,
    set: &'a ChangeSet<'a>,
    base: Arc<Index>,
    /// The files that the changes write, in place of those of `base`.
    written: Index,
    touched: FxHashSet<&'a str>,
    settings: Memo<Option<Arc<str>>>,
    json: Memo<Option<Arc<Value>>>,
    test_roots: Memo<Arc<[String]>>,
}

impl<'a> Workspace<'a> {
    pub fn new(root: &'a Path, set: &'a ChangeSet<'a>) -> Self {
        let base = match set.route {
            Route::Diff => Arc::new(
                set.base
                    .files(root)
                    .iter()
                    .filter_map(|path| Entry::new(path.strip_prefix(root).ok()?.to_str()?))
                    .collect(),
            ),
            Route::Hook | Route::Audit | Route::Tree => index::current(root),
        };
        let changes = || set.changes.iter().filter(|change| change.place.root == root);
        let touched = changes()
            .flat_map(|change| change.renamed_from.iter().chain([&change.place]))
            .map(|place| place.relative.as_str())
            .collect();
        let written = changes()
            .filter(|change| !change.after.is_absent())
            .filter_map(|change| Entry::new(&change.place.relative))
            .collect();
        let (settings, json, test_roots) = Default::default();
        Self { root, history: History::new(root, set), set, base, written, touched, settings, json, test_roots }
    }

    pub fn file(&self, path: &str) -> Option<&File> {
        if self.touched.contains(path) { self.written.file(path) } else { self.base.file(path) }
    }

    pub fn files_under(&self, directory: &str) -> impl Iterator<Item = &File> + use<'_, 'a> {
        self.base
            .files_under(directory)
            .filter(|file| !self.touched.contains(&*file.path))
            .chain(self.written.files_under(directory))
    }

    /// The files of a family that have a stem or are named after it, in the order of their paths.
    pub fn named(&self, stem: &str, conventions: &Conventions) -> Vec<&File> {
        let key = index::key(stem);
        let kept = self.base.named(key).filter(|file| !self.touched.contains(&*file.path));
        let mut files: Vec<_> = kept.chain(self.written.named(key)).filter(|file| file.is_of(conventions)).collect();
        files.sort_by_key(|file| &file.path);
        files
    }

    /// Those of `files` that may hold one of `names`, without vendored ones.
    pub fn mentioning<'f>(&self, files: impl Iterator<Item = &'f File>, names: &[&str]) -> Vec<&'f File> {
        let probes: Vec<Probe> = names.iter().map(|name| Probe::new(name)).collect();
        let mut files: Vec<&File> = files.filter(|_| !probes.is_empty()).collect();
        let unread: Vec<&File> = files.iter().copied().filter(|file| file.words.get().is_none()).collect();
        if unread.len() >= MIN_BATCH {
            unread.into_par_iter().with_min_len(MIN_BATCH / 2).for_each(|file| _ = self.words(file));
        }
        files.retain(|file| probes.iter().any(|probe| self.words(file).may_hold(*probe)) && !self.is_vendored(file));
        files
    }

    pub fn words<'f>(&self, file: &'f File) -> &'f Words {
        file.words.get_or_init(|| Words::of(self.text(&file.path).unwrap_or_default().as_bytes()))
    }

    pub fn module_of<'f>(&self, file: &'f File) -> Option<&'f Arc<Module>> {
        file.module.get_or_init(|| self.read(file, |syntax| Arc::new(Module::read(syntax)))).as_ref()
    }

    pub fn evidence<'f>(&self, file: &'f File) -> Option<&'f Evidence> {
        let read = |syntax: &Syntax| {
            let module = Arc::new(Module::read(syntax));
            _ = file.module.set(Some(Arc::clone(&module)));
            Evidence::read(syntax, module)
        };
        file.evidence.get_or_init(|| self.read(file, read)).as_ref()
    }

    pub fn text(&self, path: &str) -> Option<String> {
        let absolute = self.root.join(path);
        let text = if self.set.route == Route::Diff || self.touched.contains(path) {
            self.set.read_after(&absolute).ok()?
        } else {
            String::from_utf8(Disk.read(&absolute).ok()?).unwrap_or_else(|error| decode(error.as_bytes()).into_owned())
        };
        (text.len() <= MAX_BYTES || self.touched.contains(path)).then_some(text)
    }

    /// By its path, or because its project's manifest says so.
    pub fn is_test_side(&self, file: &File) -> bool {
        file.is_test_side
            || !file.conventions.code.case_markers.is_empty() && !file.conventions.has_inline_tests() && {
                let project = self.project(&file.path, file.conventions);
                let roots = memo(&self.test_roots, project, || {
                    let manifests = self.manifests_in(project, file.conventions.family);
                    manifests
                        .flat_map(|path| file.conventions.test_roots(path, &self.settings(path).unwrap_or_default()))
                        .collect()
                });
                roots.iter().any(|root| paths::below(&file.path, root).is_some())
            }
    }

    pub fn is_vendored(&self, file: &File) -> bool {
        file.conventions.is_vendored(&file.path, self.project(&file.path, file.conventions))
    }

    /// The files of a family that may hold cases.
    pub fn tests(
        &self,
        directory: &str,
        conventions: &'static Conventions,
    ) -> impl Iterator<Item = &File> + use<'_, 'a> {
        self.files_under(directory)
            .filter(move |file| file.is_of(conventions) && (conventions.has_inline_tests() || self.is_test_side(file)))
    }

    /// The files of a family that are not test-side.
    pub fn sources(
        &self,
        directory: &str,
        conventions: &'static Conventions,
    ) -> impl Iterator<Item = &File> + use<'_, 'a> {
        self.files_under(directory).filter(move |file| file.is_of(conventions) && !self.is_test_side(file))
    }

    /// The nearest directory with a manifest of the family, else the root.
    pub fn project<'p>(&self, path: &'p str, conventions: &Conventions) -> &'p str {
        paths::ancestors(path)
            .find(|directory| self.manifests_in(directory, conventions.family).next().is_some())
            .unwrap_or_default()
    }

    fn manifests_in(&self, directory: &str, family: &'static str) -> impl Iterator<Item = &str> + use<'_, 'a> {
        let kept = self.base.manifests_in(directory, family).filter(|path| !self.touched.contains(path));
        kept.chain(self.written.manifests_in(directory, family))
    }

    fn read<T>(&self, file: &File, reader: impl FnOnce(&Syntax) -> T) -> Option<T> {
        let source = Source::new(&file.path, self.text(&file.path)?);
        Syntax::new(&source).map(|syntax| reader(&syntax))
    }
}

impl Checkout for Workspace<'_> {
    fn paths_under<'w>(&'w self, directory: &str) -> Box<dyn Iterator<Item = &'w str> + 'w> {
        let kept = self.base.paths_under(directory).filter(|path| !self.touched.contains(path));
        Box::new(kept.chain(self.written.paths_under(directory)))
    }

    fn manifests(&self) -> Box<dyn Iterator<Item = &str> + '_> {
        Box::new(self.base.manifests().filter(|path| !self.touched.contains(path)).chain(self.written.manifests()))
    }

    fn project_of<'p>(&self, path: &'p str) -> &'p str {
        Language::for_path(path).map_or("", |language| self.project(path, language.testing))
    }

    fn find(&self, target: &Target, from: &str) -> Vec<&str> {
        let files =
            Language::for_path(from).map(|language| self.named(paths::file_name(target.path()), language.testing));
        files
            .into_iter()
            .flatten()
            .filter(|file| target.means(file.conventions.module_path(&file.path)))
            .map(|file| &*file.path)
            .collect()
    }

    fn module(&self, path: &str) -> Option<Arc<Module>> {
        self.module_of(self.file(path)?).cloned()
    }

    fn settings(&self, path: &str) -> Option<Arc<str>> {
        memo(&self.settings, path, || self.text(path).map(|text| text.trim_start_matches('\u{feff}').into()))
    }

    fn json(&self, path: &str) -> Option<Arc<Value>> {
        memo(&self.json, path, || {
            jsonc_parser::parse_to_serde_value(&self.settings(path)?, &Default::default()).ok().map(Arc::new)
        })
    }

    fn has_file(&self, path: &str) -> bool {
        if self.touched.contains(path) { self.written.has(path) } else { self.base.has(path) }
    }
}

fn memo<T: Clone>(memo: &Memo<T>, key: &str, make: impl FnOnce() -> T) -> T {
    let lock = || memo.lock().unwrap_or_else(PoisonError::into_inner);
    let known = lock().get(key).cloned();
    known.unwrap_or_else(|| {
        let value = make();
        lock().insert(key.to_owned(), value.clone());
        value
    })
}
