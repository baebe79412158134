//! The changes between a commit and the working tree or the index, as the hook would see them.

mod commit;
mod renames;
mod repository;

use std::collections::BTreeMap;
use std::ffi::OsStr;
use std::io;
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};

use anyhow::Context;
use hooks_languages::Language;

use crate::git::records;
use crate::report::Skipped;
use crate::scan::{is_binary, readable};
use crate::{Change, Content, Disk, Place, Tree, decode};

pub use commit::Commit;
pub use renames::join_renames;
pub use repository::Repository;

/// Where the new text is.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Side {
    /// Untracked files included.
    WorkingTree,
    Index,
}

pub struct Diff {
    pub base: Commit,
    pub changes: Vec<Change<'static>>,
    pub skipped: Vec<Skipped>,
}

/// What git knows of one path. An id is `None` where there is no regular file, or none that git has hashed.
#[derive(Default)]
struct Entry {
    old_blob: Option<String>,
    new_blob: Option<String>,
    is_unmerged: bool,
    /// The disk may seem to have it still, through a link that took the place of its directory.
    is_deleted: bool,
}

impl Diff {
    /// The changes under `project` since the commit `base`.
    pub fn new(repository: &Repository, project: &Path, base: &str, side: Side) -> anyhow::Result<Self> {
        let (commit, entries) = rayon::join(|| Commit::open(repository, base), || entries(repository, base, side));
        let (mut base, entries) = (commit.context("cannot start git")?, entries?);
        let (mut changes, mut skipped) = (Vec::new(), Vec::new());
        for (path, entry) in entries.iter().filter(|(path, _)| path.starts_with(project)) {
            match change(&base, Place::under(project, path.clone()), entry, side) {
                Ok(change) => changes.extend(change),
                Err(error) => skipped.push(Skipped { path: path.clone(), why: error.to_string() }),
            }
        }
        if side == Side::WorkingTree {
            base.is_on_disk_except(entries.into_keys().collect());
        }
        Ok(Self { base, changes: join_renames(changes), skipped })
    }
}

fn entries(repository: &Repository, base: &str, side: Side) -> io::Result<BTreeMap<PathBuf, Entry>> {
    let which = if side == Side::Index { &["--cached", "--ita-invisible-in-index"][..] } else { &[] };
    let diff = [&["diff-index", "--raw", "-z", "--no-renames", "--ignore-submodules"], which, &[base, "--"]].concat();
    let (tracked, untracked) = std::thread::scope(|scope| {
        let list = || repository.output(&["ls-files", "-z", "--others", "--exclude-standard"]);
        let untracked = (side == Side::WorkingTree).then(|| scope.spawn(list));
        (repository.output_without_filters(&diff), untracked.and_then(|thread| thread.join().ok()))
    });
    let (tracked, untracked) = (tracked?, untracked.transpose()?.unwrap_or_default());
    let absolute = |path: &[u8]| repository.top.join(OsStr::from_bytes(path));
    // A nested repository is listed as a directory.
    let untracked = records(&untracked).filter(|path| !path.ends_with(b"/"));
    let mut entries: BTreeMap<_, _> = untracked.map(|path| (absolute(path), Entry::default())).collect();
    let mut tracked = records(&tracked);
    while let Some((header, path)) = tracked.next().zip(tracked.next()) {
        let header = String::from_utf8_lossy(header);
        let [old_mode, new_mode, old, new, status] = header[1..].split(' ').collect::<Vec<_>>()[..] else {
            return Err(io::Error::other(format!("git printed `{header}`, which is no change")));
        };
        let blob = |mode: &str, id: &str| (mode.starts_with("100") && id.contains(|c| c != '0')).then(|| id.to_owned());
        let is_deleted = status == "D" && !entries.contains_key(&absolute(path));
        let entry = Entry {
            old_blob: blob(old_mode, old),
            new_blob: blob(new_mode, new),
            is_unmerged: status == "U",
            is_deleted,
        };
        entries.insert(absolute(path), entry);
    }
    Ok(entries)
}

/// `None` where only the timestamp, the mode or the line ends differ.
fn change(base: &Commit, place: Place, entry: &Entry, side: Side) -> io::Result<Option<Change<'static>>> {
    let after = match side {
        Side::Index if entry.is_unmerged => return Err(io::Error::other("its conflict is not resolved")),
        Side::Index => entry.new_blob.as_ref().map(|id| base.object(id.as_bytes())).transpose()?,
        Side::WorkingTree if entry.is_deleted => None,
        Side::WorkingTree => match place.path.symlink_metadata() {
            Ok(metadata) if metadata.is_file() => Some(Disk.read(&place.path)?),
            Err(error) if error.kind() == io::ErrorKind::PermissionDenied => return Err(error),
            _ => None,
        },
    };
    let before = entry.old_blob.as_ref().map(|id| base.object(id.as_bytes())).transpose()?;
    if before == after {
        return Ok(None);
    }
    let [before, after] = [before, after].map(|bytes| match bytes {
        None => Content::Absent,
        Some(bytes) if is_binary(&bytes) => Content::Unknown,
        Some(bytes) => Content::text(&place, decode(&bytes).into_owned()),
    });
    if matches!(after, Content::Unknown) && Language::for_path(&place.relative).is_some() {
        return Err(io::Error::other("not a text file"));
    }
    readable(&after)?;
    let is_same = before.source().zip(after.source()).is_some_and(|(old, new)| old.text() == new.text());
    Ok((!is_same).then(|| Change::new(place, before, after)))
}
