//! File changes, the same whether a tool call, a shell command or git describes them.

use std::io;
use std::path::{Path, PathBuf};
use std::sync::OnceLock;

use hooks_languages::{Language, Source};

use crate::patterns::Difference;
use crate::{Disk, Tree, decode};

/// Where a file lies.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Place {
    /// The absolute path.
    pub path: PathBuf,
    /// The checkout or project that holds the file.
    pub root: PathBuf,
    /// The path below `root`. Globs and directory conventions apply to this.
    pub relative: String,
}

impl Place {
    pub fn under(root: &Path, path: PathBuf) -> Self {
        let relative = path.strip_prefix(root).unwrap_or(&path).to_string_lossy().into_owned();
        Self { path, root: root.to_owned(), relative }
    }

    /// Finds the root: `project`, unless a nearer directory is a checkout, as a worktree is.
    pub fn locate(path: PathBuf, project: &Path) -> Self {
        let is_root = |directory: &&Path| *directory == project || directory.join(".git").exists();
        let root = path.ancestors().skip(1).find(is_root).unwrap_or(Path::new("/")).to_owned();
        Self::under(&root, path)
    }

    pub fn file_name(&self) -> &str {
        self.relative.rsplit('/').next().unwrap_or_default()
    }
}

/// One side of a change.
pub enum Content<'a> {
    Absent,
    /// The file exists, but its text cannot be known, as after `make > out.py`.
    Unknown,
    Text(Source<'a>),
}

impl<'a> Content<'a> {
    pub fn text(place: &Place, text: impl Into<std::borrow::Cow<'a, str>>) -> Self {
        Self::Text(Source::new(&place.relative, text))
    }

    /// A file that cannot be read counts as absent, so that a write to it is judged as a new file.
    pub fn read(tree: &dyn Tree, place: &Place) -> Self {
        tree.read(&place.path).map_or(Self::Absent, |bytes| Self::text(place, decode(&bytes).into_owned()))
    }

    pub fn source(&self) -> Option<&Source<'a>> {
        match self {
            Self::Text(source) => Some(source),
            Self::Absent | Self::Unknown => None,
        }
    }

    /// Empty for a file that is absent or not known.
    pub fn text_or_empty(&self) -> &str {
        self.source().map_or("", Source::text)
    }

    pub fn is_absent(&self) -> bool {
        matches!(self, Self::Absent)
    }
}

/// The creation, modification, deletion or renaming of one file.
pub struct Change<'a> {
    pub place: Place,
    /// Where the old text lay, if the file is renamed.
    pub renamed_from: Option<Place>,
    pub after: Content<'a>,
    before: OnceLock<Content<'static>>,
    difference: OnceLock<Difference>,
}

impl<'a> Change<'a> {
    pub fn new(place: Place, before: Content<'static>, after: Content<'a>) -> Self {
        Self { place, renamed_from: None, after, before: before.into(), difference: OnceLock::new() }
    }

    /// A change to what is on disk, which is read only if a rule asks for it.
    pub fn on_disk(place: Place, after: Content<'a>) -> Self {
        Self { place, renamed_from: None, after, before: OnceLock::new(), difference: OnceLock::new() }
    }

    pub fn before(&self) -> &Content<'static> {
        self.before.get_or_init(|| Content::read(&Disk, self.renamed_from.as_ref().unwrap_or(&self.place)))
    }

    pub fn difference(&self) -> &Difference {
        self.difference.get_or_init(|| {
            let [old, new] = [self.before(), &self.after].map(|side| side.source().map_or("", Source::code));
            Difference::between(old, new)
        })
    }

    pub fn language(&self) -> Option<&'static Language> {
        self.after.source().map_or_else(|| Language::for_path(&self.place.relative), Source::language)
    }
}

/// The way by which changes reach a rule.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Route {
    /// A tool call that has not run yet.
    Hook,
    /// What a command turned out to have written.
    Audit,
    /// `qa-scan --diff` and `--staged`.
    Diff,
    /// `qa-scan` on a tree, where every file counts as new.
    Tree,
}

/// Changes that happen together, and the files around them.
pub struct ChangeSet<'a> {
    pub route: Route,
    pub changes: Vec<Change<'a>>,
    /// The files before the changes.
    pub base: &'a dyn Tree,
}

impl ChangeSet<'_> {
    pub fn read_before(&self, path: &Path) -> io::Result<String> {
        Ok(decode(&self.base.read(path)?).into_owned())
    }

    /// A file as the changes leave it.
    pub fn read_after(&self, path: &Path) -> io::Result<String> {
        let is_moved_away = |change: &Change| change.renamed_from.as_ref().is_some_and(|old| old.path == path);
        match self.changes.iter().rfind(|change| change.place.path == path).map(|change| &change.after) {
            Some(Content::Text(source)) => Ok(source.text().to_owned()),
            Some(Content::Unknown) => Err(io::Error::other("its new content is not known")),
            Some(Content::Absent) => Err(io::ErrorKind::NotFound.into()),
            None if self.changes.iter().any(is_moved_away) => Err(io::ErrorKind::NotFound.into()),
            None => self.read_before(path),
        }
    }
}
