//! One checkout as a set of changes leaves it.

use std::borrow::Cow;
use std::path::Path;
use std::sync::Arc;

use hooks_languages::testing::{Checkout, Conventions, Import, Module, Syntax, Target, paths};
use hooks_languages::{Language, Source};
use rayon::prelude::*;
use rustc_hash::FxHashMap;
use serde_json::Value;

use super::behaviour::read_module;
use super::evidence::Evidence;
use super::history::History;
use super::index::{self, Entry, File, Index};
use super::learnt::{self, Learnt};
use super::selection::{Selection, Side};
use super::words::{self, Holders, Words};
use crate::{Change, ChangeSet, Disk, Route, decode};

/// Larger files are data or bundles. They are neither searched nor parsed on another file's behalf.
const MAX_BYTES: usize = 2 << 20;
/// Fewer files than this are not worth waking other threads for.
const MIN_BATCH: usize = 64;
/// From this many changes on, listing the files of each word pays for itself.
const MANY_CHANGES: usize = 256;

pub(super) struct Workspace<'a> {
    pub root: &'a Path,
    pub history: History<'a>,
    set: &'a ChangeSet<'a>,
    base: Arc<Index>,
    /// The files that the changes write, in place of those of `base`.
    written: Index,
    /// The paths that the changes write or remove, with the new text if it is known.
    touched: FxHashMap<&'a str, Option<&'a Source<'a>>>,
    pub learnt: Arc<Learnt>,
}

impl<'a> Workspace<'a> {
    pub fn new(root: &'a Path, set: &'a ChangeSet<'a>) -> Self {
        let (base, learnt, has_many_searches) = match set.route {
            Route::Hook | Route::Audit => (index::current(root), Arc::default(), false),
            Route::Tree => learnt::survey(root),
            Route::Diff => {
                let files = set.base.files(root);
                let entries = files.iter().filter_map(|path| Entry::new(path.strip_prefix(root).ok()?.to_str()?));
                (Arc::new(entries.collect()), Arc::default(), set.changes.len() >= MANY_CHANGES)
            }
        };
        // A scan of a tree changes nothing.
        let is_pending = |change: &&Change| set.route != Route::Tree || !base.has(&change.place.relative);
        let changes = || set.changes.iter().filter(|change| change.place.root == root).filter(is_pending);
        let mut touched = FxHashMap::default();
        touched.extend(changes().filter_map(|change| Some((change.renamed_from.as_ref()?.relative.as_str(), None))));
        touched.extend(changes().map(|change| (change.place.relative.as_str(), change.after.source())));
        let written = changes()
            .filter(|change| !change.after.is_absent())
            .filter_map(|change| Entry::new(&change.place.relative))
            .collect();
        let history = History::new(root, set, Some(base.version));
        let workspace = Self { root, history, set, base, written, touched, learnt };
        if has_many_searches {
            workspace.list_holders();
        }
        workspace
    }

    /// Whether the changes write or remove a file.
    pub fn is_touched(&self, path: &str) -> bool {
        self.touched.contains_key(path)
    }

    pub fn file(&self, path: &str) -> Option<&File> {
        if self.is_touched(path) { self.written.file(path) } else { self.base.file(path) }
    }

    pub fn files_under(&self, directory: &str) -> impl Iterator<Item = &File> + use<'_, 'a> {
        self.base
            .files_under(directory)
            .filter(|file| !self.is_touched(&file.path))
            .chain(self.written.files_under(directory))
    }

    /// The files of a family that have a stem or are named after it, in the order of their paths.
    pub fn named(&self, stem: &str, conventions: &Conventions) -> Vec<&File> {
        let key = index::key(stem);
        let kept = self.base.named(key).filter(|file| !self.is_touched(&file.path));
        let mut files: Vec<_> = kept.chain(self.written.named(key)).filter(|file| file.is_of(conventions)).collect();
        files.sort_by_key(|file| &file.path);
        files
    }

    /// The selected files that hold one of `names`, without vendored ones.
    pub fn holding(&self, among: Selection, names: &Words) -> Vec<&File> {
        let mut files: Vec<&File> = match self.learnt.holders.get() {
            Some(holders) => {
                let files = holders.of(names).filter_map(|path| self.file(path));
                files.filter(|file| self.is_among(file, among)).collect()
            }
            None => {
                let mut files: Vec<&File> = self.files(among).collect();
                self.read_words(&files);
                files.retain(|file| self.words(file).meets(names));
                files
            }
        };
        files.retain(|file| !self.is_vendored(file));
        files
    }

    pub fn mentioning(&self, among: Selection, names: &[&str]) -> Vec<&File> {
        if names.is_empty() { Vec::new() } else { self.holding(among, &names.iter().copied().collect()) }
    }

    /// The selected files that seem to declare `name`.
    pub fn declaring(&self, among: Selection, name: &str) -> Vec<&File> {
        let mut files = self.mentioning(among, &[name]);
        files.retain(|file| self.declared(file).holds(words::Probe::new(name)));
        files
    }

    /// Lists the files of each word, after which a search no longer looks at every file.
    fn list_holders(&self) {
        let files: Vec<&File> = self.files_under("").collect();
        self.read_words(&files);
        _ = self.learnt.holders.set(Holders::new(files.iter().map(|file| (Arc::clone(&file.path), self.words(file)))));
    }

    fn read_words(&self, files: &[&File]) {
        let unread: Vec<&&File> = files.iter().filter(|file| file.words.get().is_none()).collect();
        if unread.len() >= MIN_BATCH {
            unread.into_par_iter().with_min_len(MIN_BATCH / 2).for_each(|file| _ = self.words(file));
        }
    }

    pub fn words<'f>(&self, file: &'f File) -> &'f Words {
        file.words.get_or_init(|| Words::of(&self.text(&file.path).unwrap_or_default()))
    }

    pub fn declared<'f>(&self, file: &'f File) -> &'f Words {
        let read = || self.text(&file.path).unwrap_or_default().lines().flat_map(words::declared_on).collect();
        file.declared.get_or_init(read)
    }

    pub fn imported<'f>(&self, file: &'f File) -> &'f Words {
        file.imported.get_or_init(|| words::imported(&self.text(&file.path).unwrap_or_default()))
    }

    pub fn module_of<'f>(&self, file: &'f File) -> Option<&'f Arc<Module>> {
        file.module.get_or_init(|| self.read(file, read_module)).as_ref()
    }

    pub fn evidence<'f>(&self, file: &'f File) -> Option<&'f Evidence> {
        let read = |source: &Source| {
            let syntax = Syntax::new(source)?;
            let module = file.module.get_or_init(|| Some(Arc::new(Module::read(&syntax))));
            Some(Evidence::read(&syntax, module.clone()?))
        };
        file.evidence.get_or_init(|| self.read(file, read)).as_ref()
    }

    /// Whether a source has cases of its own. Most are seen to have none without a parse.
    pub fn has_inline_cases(&self, file: &File) -> bool {
        let is_worth_parsing = || {
            file.evidence.get().is_some()
                || self.read(file, |source| file.conventions.first_case_marker(source.code())).is_some()
        };
        file.conventions.has_inline_tests()
            && is_worth_parsing()
            && self.evidence(file).is_some_and(|own| own.has_cases)
    }

    /// A file that the changes write is not read again, so that all rules share its tree.
    pub fn read<T>(&self, file: &File, reader: impl FnOnce(&Source) -> Option<T>) -> Option<T> {
        match self.touched.get(&*file.path) {
            Some(source) => reader((*source)?),
            None => reader(&Source::new(&file.path, &*self.text(&file.path)?)),
        }
    }

    pub fn text(&self, path: &str) -> Option<Cow<'a, str>> {
        if let Some(source) = self.touched.get(path) {
            return source.map(|source| source.text().into());
        }
        let tree = if self.set.route == Route::Diff { self.set.base } else { &Disk };
        let bytes = tree.read(&self.root.join(path)).ok().filter(|bytes| bytes.len() <= MAX_BYTES)?;
        Some(String::from_utf8(bytes).unwrap_or_else(|error| decode(error.as_bytes()).into_owned()).into())
    }

    /// What an import in a file may mean. `None` if it is not of this checkout.
    pub fn resolve(&self, import: &Import, from: &File) -> Option<Arc<[Target]>> {
        let key =
            [&*from.path, &import.module, import.name.as_deref().unwrap_or(if import.is_glob { "*" } else { "" })];
        self.learnt.targets.get(&key.join("\0"), || from.conventions.resolve(import, &from.path, self).map(Arc::from))
    }

    /// By its path, or because its project's manifest says so.
    pub fn is_test_side(&self, file: &File) -> bool {
        file.is_test_side
            || !file.conventions.code.case_markers.is_empty() && !file.conventions.has_inline_tests() && {
                let project = self.project(&file.path, file.conventions);
                let roots = self.learnt.test_roots.get(project, || {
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

    pub fn files<'w>(&'w self, among: Selection) -> impl Iterator<Item = &'w File> + use<'w, 'a> {
        let (directory, among) = (among.directory, among.under(""));
        // The family is the cheapest thing to tell, and leaves out most files.
        let kept = self
            .base
            .files_under(directory)
            .filter(move |file| file.is_of(among.conventions) && !self.is_touched(&file.path));
        kept.chain(self.written.files_under(directory)).filter(move |file| self.is_among(file, among))
    }

    fn is_among(&self, file: &File, among: Selection) -> bool {
        file.is_of(among.conventions)
            && paths::below(&file.path, among.directory).is_some()
            && match among.side {
                Side::Tests => among.conventions.has_inline_tests() || self.is_test_side(file),
                Side::Sources => !self.is_test_side(file),
                Side::Both => true,
            }
    }

    /// The nearest directory with a manifest of the family, else the root.
    pub fn project<'p>(&self, path: &'p str, conventions: &Conventions) -> &'p str {
        paths::ancestors(path)
            .find(|directory| self.manifests_in(directory, conventions.family).next().is_some())
            .unwrap_or_default()
    }

    fn manifests_in(&self, directory: &str, family: &'static str) -> impl Iterator<Item = &str> + use<'_, 'a> {
        let kept = self.base.manifests_in(directory, family).filter(|path| !self.is_touched(path));
        kept.chain(self.written.manifests_in(directory, family))
    }
}

impl Checkout for Workspace<'_> {
    fn paths_under<'w>(&'w self, directory: &str) -> Box<dyn Iterator<Item = &'w str> + 'w> {
        let kept = self.base.paths_under(directory).filter(|path| !self.is_touched(path));
        Box::new(kept.chain(self.written.paths_under(directory)))
    }

    fn manifests(&self) -> Box<dyn Iterator<Item = &str> + '_> {
        Box::new(self.base.manifests().filter(|path| !self.is_touched(path)).chain(self.written.manifests()))
    }

    fn packages(&self, name: &str, manifest: &str, names: fn(&str) -> Vec<String>) -> Vec<String> {
        let all = self.learnt.packages.get(manifest, || {
            let mut all: FxHashMap<String, Vec<String>> = FxHashMap::default();
            for path in self.manifests().filter(|path| paths::file_name(path) == manifest) {
                for name in names(&self.settings(path).unwrap_or_default()) {
                    all.entry(name).or_default().push(paths::directory(path).to_owned());
                }
            }
            Arc::new(all)
        });
        all.get(name).cloned().unwrap_or_default()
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
        self.learnt.settings.get(path, || self.text(path).map(|text| text.trim_start_matches('\u{feff}').into()))
    }

    fn json(&self, path: &str) -> Option<Arc<Value>> {
        self.learnt.json.get(path, || {
            jsonc_parser::parse_to_serde_value(&self.settings(path)?, &Default::default()).ok().map(Arc::new)
        })
    }

    fn has_file(&self, path: &str) -> bool {
        if self.is_touched(path) { self.written.has(path) } else { self.base.has(path) }
    }
}
