//! What is remembered of one session. It is on disk, so that it survives a restart and `handle` sees it.

use std::fs;
use std::hash::BuildHasher;
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::time::Duration;

use hooks_analyzer::safety::{moves, secrets};
use hooks_analyzer::{Change, Content};
use hooks_languages::Language;
use rustc_hash::{FxBuildHasher, FxHashSet};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use crate::action::Action;
use crate::files;
use crate::locate::stable_hash;

const JOURNAL: &str = "journal";
/// A search through a wide glob reads no file in particular.
const MAX_READS_NOTED: usize = 32;
const TEXTS: &str = "texts";
const KEPT_FOR: Duration = Duration::from_secs(30 * 24 * 60 * 60);

pub struct Session {
    directory: PathBuf,
}

/// The source files that a session has read, and the files of a checkout that it has changed, in order.
pub struct Journal(pub Vec<Step>);

#[derive(Deserialize, Serialize)]
pub struct Step {
    pub path: PathBuf,
    /// The [`version`] before and after. `None` for a read, or a write of unknown content.
    pub versions: Option<(u64, u64)>,
    /// The code that a change took out, which may turn up in another file.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub removed: Option<String>,
}

impl From<&Change<'_>> for Step {
    fn from(change: &Change) -> Self {
        let of = |content: &Content| version(content.source().map(|source| source.text()));
        let versions = (!matches!(change.after, Content::Unknown)).then(|| (of(change.before()), of(&change.after)));
        Self { path: change.place.path.clone(), versions, removed: moves::removed_code(change).map(secrets::conceal) }
    }
}

/// Names the text of a file, or its absence.
pub fn version(text: Option<&str>) -> u64 {
    FxBuildHasher.hash_one(text)
}

impl Journal {
    /// Whether this session's own changes lead from one version of a file to another.
    pub fn leads(&self, path: &Path, from: u64, to: u64) -> bool {
        let mut reached = FxHashSet::from_iter([from]);
        for (before, after) in self.0.iter().filter(|step| step.path == path).filter_map(|step| step.versions) {
            if reached.contains(&before) {
                reached.insert(after);
            }
        }
        reached.contains(&to)
    }
}

impl Session {
    pub fn open(state_directory: &Path, id: &str) -> Self {
        // The id is the client's text, so it does not go into a path.
        Self { directory: state_directory.join(format!("sessions/{:016x}", stable_hash(id.as_bytes()))) }
    }

    /// For state that is appended to, where [`Self::save`] would be too slow.
    pub fn file(&self, name: &str) -> PathBuf {
        self.directory.join(name)
    }

    pub fn load<T: DeserializeOwned>(&self, name: &str) -> Option<T> {
        serde_json::from_slice(&fs::read(self.directory.join(name)).ok()?).ok()
    }

    pub fn save(&self, name: &str, value: &impl Serialize) -> io::Result<()> {
        files::replace_private(&self.directory.join(name), &serde_json::to_vec(value)?)
    }

    /// Keeps a text, with its secrets concealed, and gives its [`version`].
    pub(crate) fn keep_text(&self, text: &str) -> io::Result<u64> {
        let id = version(Some(text));
        let path = self.directory.join(format!("{TEXTS}/{id}"));
        if !path.exists() {
            files::replace_private(&path, secrets::conceal(text).as_bytes())?;
        }
        Ok(id)
    }

    /// A kept text. The secrets that `later` still holds are put back.
    pub(crate) fn kept_text(&self, id: u64, later: &str) -> Option<String> {
        fs::read_to_string(self.directory.join(format!("{TEXTS}/{id}"))).ok().map(|text| secrets::reveal(text, later))
    }

    pub(crate) fn drop_texts_except(&self, wanted: &FxHashSet<u64>) {
        let id = |path: &Path| path.file_name()?.to_str()?.parse().ok();
        for path in files::entries(&self.file(TEXTS)).filter(|path| id(path).is_some_and(|id| !wanted.contains(&id))) {
            _ = fs::remove_file(path);
        }
    }

    /// Removes the project's other sessions that have saved nothing for a long time.
    fn drop_old_sessions(&self) {
        for other in self.directory.parent().into_iter().flat_map(files::entries) {
            let age = other.metadata().ok().and_then(|metadata| metadata.modified().ok()?.elapsed().ok());
            if age.is_some_and(|age| age > KEPT_FOR) && other != self.directory {
                _ = fs::remove_dir_all(other);
            }
        }
    }

    pub fn journal(&self) -> Journal {
        let lines = fs::read_to_string(self.directory.join(JOURNAL)).unwrap_or_default();
        Journal(lines.lines().filter_map(|line| serde_json::from_str(line).ok()).collect())
    }

    /// Adds what a tool call is about to read and change to the journal.
    pub(crate) fn note(&self, action: &Action) {
        let reads = action
            .reads()
            .iter()
            .filter(|place| Language::for_path(&place.relative).is_some())
            .map(|place| Step { path: place.path.clone(), versions: None, removed: None });
        let changes = action.changes().changes.iter().filter(|change| change.place.root != Path::new("/"));
        self.record(reads.take(MAX_READS_NOTED).chain(changes.map(Step::from)));
    }

    /// One append, so that it costs microseconds and writers do not mix. A lost step only makes the guards stricter.
    pub(crate) fn record(&self, steps: impl Iterator<Item = Step>) {
        let lines: String =
            steps.filter_map(|step| serde_json::to_string(&step).ok()).map(|line| line + "\n").collect();
        if !lines.is_empty() {
            let path = self.file(JOURNAL);
            let file = fs::File::options().append(true).open(&path).or_else(|_| {
                self.drop_old_sessions();
                files::open_private_log(&path)
            });
            _ = file.and_then(|mut file| file.write_all(lines.as_bytes()));
        }
    }
}
