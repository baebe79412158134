//! What is worked out once for a state of a checkout, beside what the index keeps of each file.

use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, OnceLock, PoisonError};

use hooks_languages::testing::Target;
use rustc_hash::FxHashMap;
use serde_json::Value;

use super::index::{self, Index};
use super::words::Holders;

/// A scan of a tree judges one file after another against the same files.
static SURVEYS: Mutex<Vec<Survey>> = Mutex::new(Vec::new());

type Survey = (PathBuf, Arc<Index>, Arc<Learnt>);

#[derive(Default)]
pub(super) struct Learnt {
    pub holders: OnceLock<Holders>,
    pub settings: Memo<Option<Arc<str>>>,
    pub json: Memo<Option<Arc<Value>>>,
    pub test_roots: Memo<Arc<[String]>>,
    /// For each kind of manifest, the directories of the packages of each name.
    pub packages: Memo<Arc<FxHashMap<String, Vec<String>>>>,
    pub targets: Memo<Option<Arc<[Target]>>>,
    /// Whether a directory is mostly untested. `None` if it has too few sources to tell.
    pub habits: Memo<Option<bool>>,
}

pub(super) struct Memo<T>(Mutex<FxHashMap<String, T>>);

/// What all files of one scan share, and whether this is the first of them.
pub(super) fn survey(root: &Path) -> (Arc<Index>, Arc<Learnt>, bool) {
    let mut all = SURVEYS.lock().unwrap_or_else(PoisonError::into_inner);
    let known = all.iter().position(|(own, ..)| own == root);
    let at = known.unwrap_or_else(|| {
        all.push((root.to_owned(), index::current(root), Arc::default()));
        all.len() - 1
    });
    (Arc::clone(&all[at].1), Arc::clone(&all[at].2), known.is_none())
}

impl<T: Clone> Memo<T> {
    /// No lock is held while `make` runs, so it may ask for other values.
    pub fn get(&self, key: &str, make: impl FnOnce() -> T) -> T {
        let lock = || self.0.lock().unwrap_or_else(PoisonError::into_inner);
        let known = lock().get(key).cloned();
        known.unwrap_or_else(|| {
            let value = make();
            lock().insert(key.to_owned(), value.clone());
            value
        })
    }
}

impl<T> Default for Memo<T> {
    fn default() -> Self {
        Self(Mutex::default())
    }
}
