//! Which files a run is about.

use std::path::{Path, PathBuf};

use hooks_languages::Language;
use ignore::{DirEntry, WalkBuilder, WalkState};

use crate::Globs;
use crate::report::{Skipped, relative};

#[derive(Clone)]
pub struct Selection {
    /// Absolute files and directories.
    pub paths: Vec<PathBuf>,
    pub exclude: Globs,
    /// `exclude` is tried from each of these directories.
    pub exclude_from: Vec<PathBuf>,
    /// `None` takes in every file, source code or not.
    pub languages: Option<Vec<&'static Language>>,
}

impl Selection {
    pub fn holds(&self, file: &Path) -> bool {
        self.paths.iter().any(|path| file.starts_with(path)) && self.has_language(file) && !self.excludes(file)
    }

    /// Visits each selected file, and each place that cannot be read, on several threads. Ignore files apply, except to
    /// a path that was named, and links are not followed. A file that two paths lead to is visited twice.
    pub(super) fn walk(&self, visit: impl Fn(Result<PathBuf, Skipped>) + Sync) {
        let Some((first, others)) = self.paths.split_first() else { return };
        let mut walk = WalkBuilder::new(first);
        for path in others {
            walk.add(path);
        }
        walk.hidden(false).require_git(false).build_parallel().run(|| {
            Box::new(|entry| {
                match entry {
                    Ok(entry) if entry.file_name() == ".git" || self.excludes(entry.path()) => return WalkState::Skip,
                    Ok(entry) if !self.wants(&entry) => {}
                    Ok(entry) => visit(Ok(entry.into_path())),
                    Err(error) => unreadable(first, &error).into_iter().map(Err).for_each(&visit),
                }
                WalkState::Continue
            })
        });
    }

    fn wants(&self, entry: &DirEntry) -> bool {
        entry.file_type().is_some_and(|kind| !kind.is_dir() && !kind.is_symlink()) && self.has_language(entry.path())
    }

    fn has_language(&self, file: &Path) -> bool {
        let language = || Language::for_path(&file.to_string_lossy());
        self.languages.as_ref().is_none_or(|wanted| language().is_some_and(|language| wanted.contains(&language)))
    }

    fn excludes(&self, path: &Path) -> bool {
        let matches = |from: &PathBuf| *from != path && self.exclude.matches(&relative(from, path).to_string_lossy());
        !self.exclude.is_empty() && self.exclude_from.iter().any(matches)
    }
}

/// A faulty line in an ignore file is no unread file, and git passes over it too.
fn unreadable(path: &Path, error: &ignore::Error) -> Option<Skipped> {
    match error {
        ignore::Error::WithPath { path, err } => unreadable(path, err),
        ignore::Error::WithDepth { err, .. } => unreadable(path, err),
        other => other.io_error().map(|cause| Skipped { path: path.to_owned(), why: cause.to_string() }),
    }
}
