//! The decision log: a line of JSON for each event, on disk, so that it outlives the daemon and `handle` adds to it.
//!
//! It holds no reason and no operand of a command, because either may quote a file or a secret.

use std::collections::BTreeMap;
use std::fs::{self, File};
use std::io::{self, Write};
use std::os::unix::fs::{MetadataExt, OpenOptionsExt};
use std::path::{Path, PathBuf};
use std::sync::{Mutex, PoisonError};
use std::time::{Duration, SystemTime};

use hooks_analyzer::shell::{Command, listed};
use hooks_analyzer::{Disk, Level, Tree};
use serde::{Deserialize, Serialize};

use crate::event::EventKind;
use crate::files;
use crate::handler::Call;
use crate::verdict::{Decision, Verdict};

const FILE: &str = "decisions.jsonl";
const OLDER_FILE: &str = "decisions.1.jsonl";
/// A file of this size takes the place of the older one.
const MAX_FILE_BYTES: u64 = 4 << 20;
const MAX_SUBJECT_BYTES: usize = 200;
const MAX_NAME_BYTES: usize = 24;
const WITH_SUBCOMMANDS: &str = "git gh npm npx pnpm yarn bun cargo go pip uv poetry docker kubectl terraform dotnet \
                                composer bundle gem hooks-daemon";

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

/// The sum of some records.
#[derive(Debug, Default, Serialize)]
pub struct Summary {
    pub events: usize,
    pub decisions: BTreeMap<Outcome, usize>,
    /// How often each handler denied, asked or warned.
    pub handlers: BTreeMap<String, BTreeMap<Outcome, usize>>,
    pub failures: BTreeMap<String, usize>,
    /// In order.
    #[serde(skip)]
    micros: Vec<u64>,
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
    let open = || File::options().create(true).append(true).mode(0o600).open(&current);
    open().or_else(|_| files::create_private_directory(directory).and_then(|()| open()))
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

impl Summary {
    pub fn of(records: &[Record]) -> Self {
        let mut summary = Self { events: records.len(), ..Self::default() };
        for record in records {
            *summary.decisions.entry(record.decision).or_default() += 1;
            for handler in record.handlers.iter().filter(|_| record.decision >= Outcome::Warn) {
                *summary.handlers.entry(handler.clone()).or_default().entry(record.decision).or_default() += 1;
            }
            for handler in &record.failed {
                *summary.failures.entry(handler.clone()).or_default() += 1;
            }
            summary.micros.push(record.micros);
        }
        summary.micros.sort_unstable();
        summary
    }

    /// The time within which this percentage of the events was answered, in milliseconds.
    pub fn latency(&self, percent: usize) -> Option<f64> {
        let rank = (self.micros.len() * percent).div_ceil(100);
        self.micros.get(rank.saturating_sub(1)).map(|micros| *micros as f64 / 1000.0)
    }
}

fn subject(call: &Call) -> String {
    let input = call.event.tool_input();
    if let Some(path) = input["file_path"].as_str().or_else(|| input["notebook_path"].as_str()) {
        let path = Path::new(path).strip_prefix(&call.project.root).ok().and_then(Path::to_str).unwrap_or(path);
        return clip(path, MAX_SUBJECT_BYTES).to_owned();
    }
    let mut text = String::new();
    for command in call.action.commands().iter().filter(|command| !command.guessed) {
        if text.len() >= MAX_SUBJECT_BYTES {
            break;
        }
        text.push_str(if text.is_empty() { "" } else { "; " });
        outline(command, &mut text);
    }
    text
}

/// The program, its subcommand and the names of its options. Any other run of words becomes `…`.
fn outline(command: &Command, text: &mut String) {
    let is_name =
        |word: &str| word.len() <= MAX_NAME_BYTES && word.bytes().all(|byte| byte.is_ascii_lowercase() || byte == b'-');
    let program = command.program();
    let is_plain = program.len() <= MAX_NAME_BYTES
        && program.bytes().all(|byte| matches!(byte, b'a'..=b'z' | b'0'..=b'9' | b'-' | b'_' | b'.'));
    text.push_str(if is_plain { program } else { "…" });
    let subcommand = listed(WITH_SUBCOMMANDS, program).then(|| command.subcommand()).flatten();
    for word in command.arguments().iter().map(|word| word.as_str()) {
        // A longer run of letters after one dash may be `-pPASSWORD`.
        let is_short_option =
            word.len() <= 4 && word.starts_with('-') && word[1..].bytes().all(|byte| byte.is_ascii_alphabetic());
        if text.len() >= MAX_SUBJECT_BYTES {
            break;
        } else if is_short_option || (word.starts_with("--") || subcommand == Some(word)) && is_name(word) {
            text.extend([" ", word]);
        } else if !text.ends_with('…') {
            text.push_str(" …");
        }
    }
}

fn clip(text: &str, bytes: usize) -> &str {
    &text[..text.floor_char_boundary(bytes)]
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn percentiles_are_by_nearest_rank() {
        let records: Vec<_> = (1..=200).rev().map(|n| Record { micros: n * 1000, ..Record::default() }).collect();
        let summary = Summary::of(&records);
        assert_eq!([50, 99, 100].map(|percent| summary.latency(percent)), [100.0, 198.0, 200.0].map(Some));
        assert_eq!(Summary::of(&[]).latency(50), None);
    }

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
