//! The file changes that a shell command would make, so that the file rules judge them like any other.

use std::collections::BTreeMap;
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};

use hooks_analyzer::safety::is_build_output;
use hooks_analyzer::shell::{Access, Effect, Script, Target};
use hooks_analyzer::{Change, Content, Disk, Place, Tree, decode, git};

use crate::files::is_device;

/// Past this many bytes read from disk, the content of further copies is unknown, and is left to the audit.
const MAX_READ_BYTES: u64 = 8 << 20;

#[derive(Clone)]
enum State {
    Absent,
    Unknown,
    Bytes(Vec<u8>),
}

/// The files as the command has left them so far.
struct Overlay<'a> {
    project: &'a Path,
    files: BTreeMap<PathBuf, State>,
    /// For a file that was moved: where it lay before the command.
    origins: BTreeMap<PathBuf, PathBuf>,
    bytes_left: u64,
}

pub(super) fn changes<'a>(script: &Script, project: &Path) -> Vec<Change<'a>> {
    let mut overlay = Overlay { project, files: BTreeMap::new(), origins: BTreeMap::new(), bytes_left: MAX_READ_BYTES };
    for access in script.accesses.iter().filter(|access| !access.remote && !access.guessed) {
        overlay.apply(access);
    }
    let Overlay { mut files, mut origins, .. } = overlay;
    // A move is a rename only if nothing has taken the old place, and the new one is still there.
    origins.retain(|path, origin| {
        !matches!(files.get(path), Some(State::Absent) | None)
            && matches!(files.get(origin), Some(State::Absent))
            && files.remove(origin).is_some()
    });
    let changes = files.into_iter().filter_map(|(path, state)| {
        let renamed_from = origins.remove(&path).map(|origin| Place::locate(origin, project));
        let place = Place::locate(path, project);
        let after = match state {
            State::Absent if !place.path.is_file() => return None,
            State::Absent => Content::Absent,
            State::Unknown => Content::Unknown,
            State::Bytes(bytes) => Content::text(&place, decode(&bytes).into_owned()),
        };
        let mut change = Change::on_disk(place, after);
        change.renamed_from = renamed_from;
        Some(change)
    });
    changes.collect()
}

impl Overlay<'_> {
    fn apply(&mut self, access: &Access) {
        let target = &access.target;
        if matches!(access.effect, Effect::Read | Effect::Source) || is_device(target.path()) {
            return;
        }
        match &access.effect {
            Effect::Write { content, append } => {
                let written = content.bytes(|path| self.read(path));
                for path in target.files() {
                    let state = match (written.clone(), *append) {
                        (Some(bytes), false) => State::Bytes(bytes),
                        (Some(bytes), true) => match self.take(&path) {
                            State::Bytes(mut old) => {
                                old.extend(bytes);
                                State::Bytes(old)
                            }
                            State::Absent => State::Bytes(bytes),
                            State::Unknown => State::Unknown,
                        },
                        (None, _) => State::Unknown,
                    };
                    self.files.insert(path, state);
                }
            }
            Effect::Copy { from, keep_existing } => {
                for (source, path) in pairs(from, target) {
                    if source.is_dir() {
                        // What a tree brings is left to the audit, and may take the place of what was deleted.
                        self.files.retain(|file, _| !file.starts_with(&path));
                    } else if self.is_in_checkout(&path) && !(*keep_existing && path.exists()) {
                        let state = self.read(&source).map_or(State::Unknown, State::Bytes);
                        self.files.insert(path, state);
                    }
                }
            }
            Effect::Move { from } => {
                for (source, path) in pairs(from, target) {
                    for file in self.files_under(&source) {
                        let below = file.strip_prefix(&source).unwrap_or(&file);
                        self.rename(path.iter().chain(below).collect(), file);
                    }
                }
            }
            Effect::Link { .. } | Effect::EditInPlace => {
                self.files.extend(target.files().into_iter().map(|path| (path, State::Unknown)));
            }
            Effect::Delete { recursive } => {
                for path in target.files() {
                    let files = if *recursive { self.files_under(&path) } else { vec![path] };
                    self.files.extend(files.into_iter().map(|file| (file, State::Absent)));
                }
            }
            Effect::Read | Effect::Source => {}
        }
    }

    fn rename(&mut self, path: PathBuf, source: PathBuf) {
        let is_new = self.files.contains_key(&source) && !source.exists();
        let origin = self.origins.remove(&source).or_else(|| (!is_new).then(|| source.clone()));
        let state = match self.take(&source) {
            State::Absent => State::Unknown,
            state => state,
        };
        // Over an existing file a move is a change to that file, and out of the checkout it is a deletion.
        if let Some(origin) = origin.filter(|origin| self.is_in_checkout(origin) && !path.exists()) {
            self.origins.insert(path.clone(), origin);
        }
        self.files.insert(source, State::Absent);
        if self.is_in_checkout(&path) {
            self.files.insert(path, state);
        }
    }

    /// The path itself or, for a directory, the files in it that git tracks or the command has written.
    fn files_under(&self, path: &Path) -> Vec<PathBuf> {
        let below = self.files.range(path.to_owned()..).take_while(|(file, _)| file.starts_with(path));
        let written = below.filter(|(_, state)| !matches!(state, State::Absent));
        let mut files: Vec<PathBuf> = written.map(|(file, _)| file.clone()).collect();
        if !path.symlink_metadata().is_ok_and(|metadata| metadata.is_dir()) {
            return if files.is_empty() { vec![path.to_owned()] } else { files };
        }
        let place = Place::locate(path.to_owned(), self.project);
        if place.root != Path::new("/") && !is_build_output(place.file_name()) {
            let listing = git::output(path, ["ls-files", "-z"]).unwrap_or_default();
            let tracked = git::records(&listing).map(|name| path.join(std::ffi::OsStr::from_bytes(name)));
            files.extend(tracked.filter(|file| !self.files.contains_key(file)));
        }
        files
    }

    fn is_in_checkout(&self, path: &Path) -> bool {
        let holds = |directory: &Path| directory.join(".git").exists() || directory.ends_with(".claude");
        path.starts_with(self.project) || path.ancestors().skip(1).any(holds)
    }

    fn read(&mut self, path: &Path) -> Option<Vec<u8>> {
        match self.files.get(path) {
            Some(State::Bytes(bytes)) => {
                self.bytes_left = self.bytes_left.checked_sub(bytes.len() as u64)?;
                Some(bytes.clone())
            }
            Some(State::Absent | State::Unknown) => None,
            None => {
                self.bytes_left = self.bytes_left.checked_sub(path.metadata().ok()?.len())?;
                Disk.read(path).ok()
            }
        }
    }

    /// The state of a file that is about to get another.
    fn take(&mut self, path: &Path) -> State {
        match self.files.remove(path) {
            Some(state) => state,
            None if !path.exists() => State::Absent,
            None => self.read(path).map_or(State::Unknown, State::Bytes),
        }
    }
}

/// Each source with its destination. A glob that goes into a directory has one for each match.
fn pairs(from: &Target, to: &Target) -> Vec<(PathBuf, PathBuf)> {
    match (from.exact(), to.exact()) {
        (_, Some(path)) => vec![(from.files().pop().unwrap_or_default(), path.to_owned())],
        (None, None) if from.path().file_name() == to.path().file_name() && to.path().parent() == Some(&to.base()) => {
            let place = |source: PathBuf| Some((source.clone(), to.base().join(source.file_name()?)));
            from.files().into_iter().filter_map(place).collect()
        }
        _ => Vec::new(),
    }
}
