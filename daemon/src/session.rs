//! What is remembered of one session. It is on disk, so that it survives a restart and `handle` sees it.

use std::io;
use std::path::{Path, PathBuf};

use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::files;
use crate::locate::stable_hash;

pub struct Session {
    directory: PathBuf,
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
        serde_json::from_slice(&std::fs::read(self.directory.join(name)).ok()?).ok()
    }

    pub fn save(&self, name: &str, value: &impl Serialize) -> io::Result<()> {
        files::replace_private(&self.directory.join(name), &serde_json::to_vec(value)?)
    }
}
