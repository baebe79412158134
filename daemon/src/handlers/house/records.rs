//! Logs and archives.

use std::fs::{self, File};
use std::io;
use std::path::Path;

use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::{Map, Value};

use super::support::{Configured, HOUSE_RULE, configured, effect, is_first_time, storage, transcript};
use crate::event::EventKind::{Notification, PreCompact, PreSkillShellCommand, PreToolUse, SessionEnd, SubagentStop};
use crate::files;
use crate::handler::{Call, Subscription};
use crate::log::Outcome;
use crate::registry::{Build, Meta};
use crate::verdict::Verdict;

pub static NOTIFICATION_LOGGER: Meta = Meta {
    name: "notification_logger",
    summary: "Logs each notification to `untracked/logs/hooks/notifications.jsonl`.",
    events: &[Subscription::to(Notification)],
    priority: 100,
    tags: &["logging"],
    build: Build::Handler(|_| effect(|call, _| log(call, "notifications.jsonl", call.event.fields.clone()))),
    ..HOUSE_RULE
};

pub static SUBAGENT_COMPLETION_LOGGER: Meta = Meta {
    name: "subagent_completion_logger",
    summary: "Logs each subagent's end to `untracked/logs/hooks/subagent_completions.jsonl`.",
    events: &[Subscription::to(SubagentStop)],
    priority: 100,
    tags: &["logging", "workflow"],
    build: Build::Handler(|_| effect(|call, _| log(call, "subagent_completions.jsonl", call.event.fields.clone()))),
    ..HOUSE_RULE
};

pub static AUDIT_LOG: Meta = Meta {
    name: "audit_log",
    summary: "Logs each shell command and its verdict to `untracked/logs/hooks/commands.jsonl`, with secrets masked.",
    events: &[Subscription::tools(PreToolUse, "Bash|Monitor"), Subscription::to(PreSkillShellCommand)],
    priority: 100,
    tags: &["recipe", "logging"],
    build: Build::Handler(|_| effect(log_command)),
    ..HOUSE_RULE
};

pub static TRANSCRIPT_ARCHIVER: Meta = Meta {
    name: "transcript_archiver",
    summary: "Copies the transcript to `untracked/transcripts/` before a compaction.",
    events: &[Subscription::to(PreCompact)],
    priority: 10,
    tags: &["workflow", "archiving"],
    ..configured::<Archiver>()
};

pub static CLEANUP: Meta = Meta {
    name: "cleanup",
    summary: "Deletes the files directly in `untracked/temp/hooks` when a session ends.",
    events: &[Subscription::to(SessionEnd)],
    priority: 100,
    tags: &["cleanup", "workflow"],
    build: Build::Handler(|_| effect(clean_up)),
    ..HOUSE_RULE
};

fn log(call: &Call, name: &str, fields: Map<String, Value>) -> Option<Verdict> {
    storage::complain(name, storage::log(&call.project.root, name, fields)).filter(|_| is_first_time(call, name))
}

fn log_command(call: &Call, verdict: &Verdict) -> Option<Verdict> {
    let copied = ["session_id", "agent_type", "cwd", "tool_name"].into_iter();
    let mut fields: Map<_, _> = copied.filter_map(|key| Some((key.to_owned(), call.event.text(key)?.into()))).collect();
    fields.insert("command".to_owned(), call.event.tool_input()["command"].clone());
    fields.insert("decision".to_owned(), Outcome::of(verdict).name().into());
    log(call, "commands.jsonl", fields)
}

#[derive(Deserialize, JsonSchema)]
#[serde(default)]
struct Archiver {
    /// How many archives are kept. The oldest go first, and the newest always stays.
    max_archives: usize,
    /// How large they may be together.
    max_megabytes: u64,
}

impl Default for Archiver {
    fn default() -> Self {
        Self { max_archives: 20, max_megabytes: 200 }
    }
}

impl Configured for Archiver {
    fn act(&self, call: &Call, _: &Verdict) -> Option<Verdict> {
        storage::complain("the transcript's archive", self.archive(&call.project.root, transcript::path(call)?))
    }
}

impl Archiver {
    fn archive(&self, root: &Path, transcript: &Path) -> io::Result<()> {
        let directory = storage::directory(root, "transcripts")?;
        let mut copy = tempfile::NamedTempFile::new_in(&directory)?;
        io::copy(&mut File::open(transcript)?, &mut copy)?;
        let stem = jiff::ZonedDateTime::now().strftime("transcript_%Y%m%d_%H%M%S").to_string();
        let names = (1..).map(|nth| if nth == 1 { format!("{stem}.jsonl") } else { format!("{stem}_{nth}.jsonl") });
        let path = names.map(|name| directory.join(name)).find(|path| !path.exists()).unwrap_or_default();
        copy.persist(path)?;

        let mut archives = Vec::new();
        for entry in fs::read_dir(&directory)?.flatten() {
            let name = entry.file_name().to_string_lossy().into_owned();
            if name.starts_with("transcript_") && name.ends_with(".jsonl") {
                let file = entry.metadata()?;
                archives.push((file.modified()?, name, file.len()));
            }
        }
        archives.sort();
        let mut total = 0;
        for (newer, (_, name, length)) in archives.iter().rev().enumerate() {
            total += length;
            if newer > 0 && (newer >= self.max_archives || total > self.max_megabytes.saturating_mul(1 << 20)) {
                fs::remove_file(directory.join(name))?;
            }
        }
        Ok(())
    }
}

fn clean_up(call: &Call, _: &Verdict) -> Option<Verdict> {
    for path in files::entries(&storage::locate(&call.project.root, "temp/hooks").ok()?) {
        // It fails on a directory, which is meant to stay.
        _ = fs::remove_file(path);
    }
    None
}
