//! What each file of a checkout held when the session last looked: a commit, and copies of the files that differ.

use std::collections::{BTreeMap, BTreeSet};
use std::fs::Metadata;
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};

use hooks_analyzer::safety::SecretFile;
use hooks_analyzer::watch::Changes;
use hooks_analyzer::{Change, Content, Disk, Place, Tree, git, normal_text};
use serde::{Deserialize, Serialize};

use super::super::repository;
use super::ledger::Ledger;
use crate::session::Session;

const FILE: &str = "snapshots";
/// A larger file is not audited.
const MAX_FILE_BYTES: u64 = 2 << 20;
/// One update copies and compares at most this much. A small file counts as [`MIN_FILE_COST`].
const MAX_UPDATE_BYTES: u64 = 64 << 20;
const MIN_FILE_COST: u64 = 16 << 10;
/// With more changed paths than this, asking git is quicker than copying.
const MAX_WATCHED_PATHS: usize = 500;

#[derive(Default, Deserialize, Serialize)]
pub(super) struct Snapshots(BTreeMap<PathBuf, Snapshot>);

#[derive(Default, Deserialize, Serialize)]
struct Snapshot {
    head: Option<String>,
    files: BTreeMap<String, Entry>,
    /// Seconds since 1970.
    taken: i64,
}

#[derive(Clone, Copy, PartialEq, Deserialize, Serialize)]
struct Entry {
    /// The size and the change time.
    stamp: (u64, i64, i64),
    state: State,
}

#[derive(Clone, Copy, PartialEq, Deserialize, Serialize)]
pub(super) enum State {
    Absent,
    /// One of the session's kept texts.
    Text(u64),
    /// Binary, large, secret or no regular file.
    Opaque,
}

impl Snapshots {
    pub fn roots(session: &Session) -> Vec<PathBuf> {
        let roots = session.load::<Self>(FILE).unwrap_or_default().0.into_keys();
        roots.filter(|root| root.exists()).take(super::MAX_CHECKOUTS).collect()
    }

    /// Brings a snapshot up to date. With `compares`, gives what changed since, and the commit that it was based on.
    pub fn update(
        session: &Session,
        root: &Path,
        changed: Changes,
        compares: bool,
    ) -> (Vec<Change<'static>>, Option<String>) {
        let mut all = session.load::<Self>(FILE).unwrap_or_default();
        let old = all.0.remove(root);
        let compares = compares && old.is_some();
        let is_file = |path: &PathBuf| !path.to_string_lossy().ends_with('/');
        let watched = match changed {
            Changes::Paths(paths) if old.is_some() && paths.len() <= MAX_WATCHED_PATHS && paths.iter().all(is_file) => {
                Some(paths)
            }
            _ => None,
        };
        let old = old.unwrap_or_default();
        let taken = jiff::Timestamp::now().as_second();
        let (mut new, mut paths) = match &watched {
            Some(paths) => {
                let paths = paths.iter().map(|path| path.to_string_lossy().into_owned()).collect();
                (Snapshot { head: old.head.clone(), files: old.files.clone(), taken }, paths)
            }
            None => {
                let Some((head, paths)) = sweep(root) else { return (Vec::new(), None) };
                (Snapshot { head, files: BTreeMap::new(), taken }, paths)
            }
        };
        let mut bytes_left = MAX_UPDATE_BYTES;
        for path in &paths {
            let earlier = old.files.get(path).filter(|_| watched.is_none());
            new.files.insert(path.clone(), Entry::take(session, &root.join(path), earlier, &mut bytes_left));
        }
        let mut changes = Vec::new();
        if compares {
            if watched.is_none() {
                paths.extend(old.files.keys().cloned().chain(committed_between(root, &old.head, &new.head)));
            }
            paths.retain(|path| {
                old.files.get(path).is_none_or(|entry| new.files.get(path).is_none_or(|now| now.state != entry.state))
            });
            changes = old.compare(session, root, paths);
        }
        let is_outdated =
            |(path, entry): (&String, &Entry)| new.files.get(path).is_none_or(|now| now.state != entry.state);
        let has_garbage = old.files.iter().any(is_outdated);
        all.0.insert(root.to_owned(), new);
        all.0.retain(|root, _| root.exists());
        _ = session.save(FILE, &all);
        if has_garbage {
            let states = all.0.values().flat_map(|snapshot| snapshot.files.values().map(|entry| entry.state));
            let states = states.chain(Ledger::load(session).origins());
            session.drop_texts_except(
                &states.filter_map(|state| if let State::Text(id) = state { Some(id) } else { None }).collect(),
            );
        }
        (changes, old.head)
    }
}

impl Snapshot {
    /// How these files differ from the disk.
    fn compare(&self, session: &Session, root: &Path, mut paths: BTreeSet<String>) -> Vec<Change<'static>> {
        let listed: Vec<String> = paths.iter().cloned().collect();
        let ignored = repository::ask(root, &["check-ignore", "-z", "--stdin"], &listed, '\0').unwrap_or_default();
        String::from_utf8_lossy(&ignored).split('\0').for_each(|path| _ = paths.remove(path));
        // A file that was ignored until now is not new.
        if paths.iter().any(|path| path.ends_with(".gitignore")) {
            paths.retain(|path| {
                root.join(path).symlink_metadata().map_or(true, |metadata| metadata.ctime() >= self.taken)
            });
        }
        let clean = || paths.iter().filter(|path| !self.files.contains_key(*path));
        let names: Vec<String> =
            self.head.iter().flat_map(|head| clean().map(move |path| format!("{head}:./{path}"))).collect();
        let mut committed: BTreeMap<_, _> = clean().zip(repository::read_objects(root, &names)).collect();
        let mut bytes_left = MAX_UPDATE_BYTES;
        let change = |path: &String| {
            let place = Place::under(root, root.join(path));
            let after = read(&place.path, &mut bytes_left)?;
            let before = match self.files.get(path).map(|entry| entry.state) {
                Some(State::Text(id)) => Some(session.kept_text(id, after.as_deref().unwrap_or_default())?),
                Some(State::Opaque) => return None,
                Some(State::Absent) => None,
                None => committed.remove(path).flatten(),
            };
            (before != after).then(|| Change::new(place.clone(), content(&place, before), content(&place, after)))
        };
        paths.iter().filter_map(change).collect()
    }
}

impl Entry {
    fn take(session: &Session, path: &Path, earlier: Option<&Entry>, bytes_left: &mut u64) -> Self {
        let stamp_of = |metadata: Metadata| (metadata.len(), metadata.ctime(), metadata.ctime_nsec());
        let stamp = path.symlink_metadata().map(stamp_of).unwrap_or_default();
        if let Some(earlier) = earlier.filter(|earlier| earlier.stamp == stamp) {
            return *earlier;
        }
        let state = match read(path, bytes_left) {
            Some(Some(_)) if SecretFile::of(path, true).is_some() => State::Opaque,
            Some(Some(text)) => session.keep_text(&text).map_or(State::Opaque, State::Text),
            Some(None) => State::Absent,
            None => State::Opaque,
        };
        Self { stamp, state }
    }
}

pub(super) fn content(place: &Place, text: Option<String>) -> Content<'static> {
    text.map_or(Content::Absent, |text| Content::text(place, text))
}

/// A file's text, or its absence. `None` for a file that is not audited.
fn read(path: &Path, bytes_left: &mut u64) -> Option<Option<String>> {
    let Ok(metadata) = path.symlink_metadata() else { return Some(None) };
    let size = Some(metadata.len()).filter(|size| metadata.is_file() && *size <= MAX_FILE_BYTES)?;
    *bytes_left = bytes_left.checked_sub(size.max(MIN_FILE_COST))?;
    let bytes = Disk.read(path).ok()?;
    let text = normal_text(&bytes);
    (!text.contains('\0')).then_some(Some(text))
}

/// The commit that a checkout is at, and the files that differ from it. Without git, that is all of them.
fn sweep(root: &Path) -> Option<(Option<String>, BTreeSet<String>)> {
    let Some(top) = git::top(root) else {
        return Some((None, Disk.files(root).into_iter().map(|path| Place::under(root, path).relative).collect()));
    };
    let status = repository::status(root, if top == root { &[] } else { &["."] })?;
    Some((status.head, status.files.into_iter().map(|(_, path)| Place::under(root, top.join(path)).relative).collect()))
}

fn committed_between(root: &Path, old: &Option<String>, new: &Option<String>) -> Vec<String> {
    let listing = match (old, new) {
        (Some(old), Some(new)) if old != new => {
            git::output(root, ["diff-tree", "-r", "-z", "--name-only", "--no-renames", "--relative", old, new])
        }
        (None, Some(new)) => git::output(root, ["ls-tree", "-r", "-z", "--name-only", new]),
        _ => return Vec::new(),
    };
    String::from_utf8_lossy(&listing.unwrap_or_default()).split_terminator('\0').map(str::to_owned).collect()
}
