//! The decision log: a line of JSON for each event, on disk, so that it outlives the daemon and `handle` adds to it.
//!
//! It holds no reason, because one may quote a file or a secret.

mod subject;
mod summary;

use std::fs::{self, File};
use std::io::{self, Write};
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};
use std::sync::{Mutex, PoisonError};
use std::time::{Duration, SystemTime};

use hooks_analyzer::{Disk, Level, Tree};
use serde::{Deserialize, Serialize};

pub use summary::Summary;

use crate::event::EventKind;
use crate::files;
use crate::handler::Call;
use crate::verdict::{Decision, Verdict};
use subject::{MAX_SUBJECT_BYTES, clip, subject};

const FILE: &str = "decisions.jsonl";
const OLDER_FILE: &str = "decisions.1.jsonl";
/// A file of this size takes the place of the older one.
const MAX_FILE_BYTES: u64 = 4 << 20;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Deserialize, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Outcome {
    #[default]
    Pass,
    Allow,
    Warn,
    Ask,
    Deny,
}

#[derive(Debug, Default, Deserialize, Serialize)]
#[serde(default)]
pub struct Record {
    /// Milliseconds since 1970.
    pub time: u64,
    /// The start of the session's id.
    pub session: String,
    pub event: Option<EventKind>,
    #[serde(skip_serializing_if = "String::is_empty")]
    pub tool: String,
    /// The file's path, or the command's programs and options.
    #[serde(skip_serializing_if = "String::is_empty")]
    pub subject: String,
    pub decision: Outcome,
    /// The handlers behind the decision.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub handlers: Vec<String>,
    /// The handlers that failed, and so did not check the event.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub failed: Vec<String>,
    #[serde(skip_serializing_if = "String::is_empty")]
    pub note: String,
    /// How long the answer took.
    pub micros: u64,
}

/// What one process has logged.
#[derive(Clone, Copy, Debug, Default)]
pub struct Totals {
    pub events: u64,
    /// Denials and asks.
    pub stops: u64,
    pub failures: u64,
}

#[derive(Default)]
pub struct Log {
    open: Mutex<Option<(PathBuf, File)>>,
    totals: Mutex<Totals>,
}

impl Outcome {
    pub fn of(verdict: &Verdict) -> Self {
        match verdict.decision() {
            Some(Decision::Deny) => Self::Deny,
            Some(Decision::Ask) => Self::Ask,
            Some(Decision::Approve) => Self::Allow,
            None if verdict.objections.is_empty() && verdict.findings.is_empty() => Self::Pass,
            None => Self::Warn,
        }
    }

    /// As the client gets it: an `ask` that nobody can answer is a denial.
    pub fn in_effect(call: &Call, verdict: &Verdict) -> Self {
        match Self::of(verdict) {
            Self::Ask if crate::answer::cannot_ask(call.event.kind, call.is_unattended()) => Self::Deny,
            outcome => outcome,
        }
    }

    pub fn name(self) -> &'static str {
        match self {
            Self::Pass => "pass",
            Self::Allow => "allow",
            Self::Warn => "warn",
            Self::Ask => "ask",
            Self::Deny => "deny",
        }
    }
}

impl Record {
    pub(crate) fn new(call: &Call, verdict: &Verdict, elapsed: Duration) -> Self {
        let decision = Outcome::in_effect(call, verdict);
        let least = if decision >= Outcome::Ask { Level::Ask } else { Level::Warn };
        Self {
            time: now(),
            session: clip(call.event.session_id(), 8).to_owned(),
            event: Some(call.event.kind),
            tool: clip(call.event.tool_name().unwrap_or_default(), MAX_SUBJECT_BYTES).to_owned(),
            subject: subject(call),
            decision,
            handlers: verdict.handlers(least),
            micros: elapsed.as_micros() as u64,
            ..Self::default()
        }
    }
}

impl Log {
    /// One append, so that writers do not mix. The file stays open for the next.
    pub(crate) fn add(&self, state_directory: &Path, record: &Record) -> io::Result<()> {
        let mut totals = self.totals.lock().unwrap_or_else(PoisonError::into_inner);
        totals.events += 1;
        totals.stops += u64::from(record.decision >= Outcome::Ask);
        totals.failures += u64::from(!record.failed.is_empty());
        drop(totals);
        let mut line = Vec::with_capacity(512);
        serde_json::to_writer(&mut line, record)?;
        line.push(b'\n');
        let mut open = self.open.lock().unwrap_or_else(PoisonError::into_inner);
        let has_room = |file: &File| file.metadata().is_ok_and(|file| file.nlink() > 0 && file.len() < MAX_FILE_BYTES);
        let usable = open.take().filter(|(directory, file)| directory.as_os_str() == state_directory && has_room(file));
        let usable = usable.map_or_else(|| reopen(state_directory).map(|file| (state_directory.into(), file)), Ok)?;
        open.insert(usable).1.write_all(&line)
    }

    pub fn totals(&self) -> Totals {
        *self.totals.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

pub(crate) fn now() -> u64 {
    SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default().as_millis() as u64
}

fn reopen(directory: &Path) -> io::Result<File> {
    let [older, current] = paths(directory);
    if current.metadata().is_ok_and(|file| file.len() >= MAX_FILE_BYTES) {
        _ = fs::rename(&current, older);
    }
    files::open_private_log(&current)
}

/// The older file and the current one.
pub fn paths(state_directory: &Path) -> [PathBuf; 2] {
    [OLDER_FILE, FILE].map(|name| state_directory.join(name))
}

/// All that is kept, oldest first.
pub fn read(state_directory: &Path) -> Vec<Record> {
    paths(state_directory).iter().flat_map(|path| parse(&Disk.read(path).unwrap_or_default())).collect()
}

/// A line that a full disk has cut short is left out.
pub fn parse(lines: &[u8]) -> Vec<Record> {
    lines.split(|byte| *byte == b'\n').filter_map(|line| serde_json::from_slice(line).ok()).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_log_is_bounded_and_survives_its_deletion() {
        let (log, directory) = (Log::default(), tempfile::tempdir().unwrap());
        let state = directory.path().join("state");
        let add = |time| log.add(&state, &Record { time, note: "x".repeat(1 << 20), ..Record::default() }).unwrap();
        let times = || read(&state).iter().map(|record| record.time).collect::<Vec<_>>();
        (0..10).for_each(add);
        assert_eq!(times(), [4, 5, 6, 7, 8, 9]);
        fs::remove_dir_all(&state).unwrap();
        add(10);
        assert_eq!(times(), [10]);
    }
}
