//! Runs the file rules on changes that have already happened.

use std::io;
use std::path::{Path, PathBuf};

use hooks_analyzer::{Change, ChangeSet, Disk, Finding, Route, Tree};
use rustc_hash::FxHashMap;

use crate::handler::Call;

pub(super) fn run_rules(call: &Call, set: &ChangeSet) -> Vec<Finding> {
    call.pipeline
        .checks()
        .filter(|check| check.routes.contains(&Route::Audit))
        .flat_map(|check| check.run(set))
        .collect()
}

/// The disk, with the changed files as they were.
pub(super) struct Before(FxHashMap<PathBuf, Option<String>>);

impl Before {
    pub fn of(changes: &[Change]) -> Self {
        let mut files = FxHashMap::default();
        for change in changes {
            files.insert(change.place.path.clone(), None);
            let old_place = change.renamed_from.as_ref().unwrap_or(&change.place);
            files.insert(old_place.path.clone(), change.before().source().map(|source| source.text().to_owned()));
        }
        Self(files)
    }

    pub fn with<'a>(&'a self, changes: Vec<Change<'a>>) -> ChangeSet<'a> {
        ChangeSet { route: Route::Audit, changes, base: self }
    }
}

impl Tree for Before {
    fn read(&self, path: &Path) -> io::Result<Vec<u8>> {
        match self.0.get(path) {
            Some(text) => text.clone().map(String::into_bytes).ok_or(io::ErrorKind::NotFound.into()),
            None => Disk.read(path),
        }
    }

    fn files(&self, root: &Path) -> Vec<PathBuf> {
        let changed =
            self.0.iter().filter(|(path, text)| text.is_some() && path.starts_with(root)).map(|(path, _)| path.clone());
        Disk.files(root).into_iter().filter(|path| !self.0.contains_key(path)).chain(changed).collect()
    }
}
