//! Logs, archives and notifications.

use std::fs::{self, File};
use std::io;
use std::path::Path;
use std::time::Duration;

use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::{Map, Value};

use super::support::{
    Configured, HOUSE_RULE, configured, effect, is_first_time, process, storage, text, transcript, turn_goes_on,
};
use crate::event::EventKind::{
    Notification, PreCompact, PreSkillShellCommand, PreToolUse, SessionEnd, Stop, SubagentStop,
};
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

pub static DESKTOP_NOTIFICATIONS: Meta = Meta {
    name: "desktop_notifications",
    summary: "Shows a desktop notification when the agent needs you or has finished, on Linux and macOS.",
    events: &[Subscription::to(Notification), Subscription::to(Stop)],
    priority: 100,
    tags: &["recipe", "runs-program"],
    ..configured::<Desktop>()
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
    for entry in fs::read_dir(storage::locate(&call.project.root, "temp/hooks").ok()?).ok()?.flatten() {
        // It fails on a directory, which is meant to stay.
        _ = fs::remove_file(entry.path());
    }
    None
}

#[derive(Deserialize, JsonSchema)]
#[serde(default)]
struct Desktop {
    /// Notify at the end of each turn too, and not only when the client needs you.
    on_stop: bool,
}

impl Default for Desktop {
    fn default() -> Self {
        Self { on_stop: true }
    }
}

impl Configured for Desktop {
    fn act(&self, call: &Call, verdict: &Verdict) -> Option<Verdict> {
        let body = match call.event.kind {
            Stop if !self.on_stop || turn_goes_on(verdict) => return None,
            Stop => "The agent has finished.",
            _ => call.event.text("message").unwrap_or("The agent needs you."),
        };
        let project = call.project.root.file_name().unwrap_or_default().to_string_lossy();
        let title = format!("{}: {project}", call.event.text("title").unwrap_or("Claude Code"));
        let has_applescript = process::is_on_path(call.caller.variable("PATH").unwrap_or_default(), "osascript");
        // The texts are arguments, so that they are never read as script.
        let script = "display notification (item 2 of argv) with title (item 1 of argv)";
        let (program, arguments): (_, &[_]) = match has_applescript {
            true => ("osascript", &["-e", "on run argv", "-e", script, "-e", "end run", "--"]),
            false => ("notify-send", &["--"]),
        };
        let mut command = process::command(call.caller, &call.project.root, program);
        command.args(arguments).args([title.as_str(), body].map(|part| text::clip(&text::printable(part), 300)));
        let has_shown = process::run(&mut command, Vec::new(), Duration::from_secs(3)).is_ok_and(|run| run.succeeded());
        (!has_shown && is_first_time(call, "desktop_notifications")).then(|| {
            Verdict::message(format!("desktop_notifications shows nothing: `{program}` is missing or failed."))
        })
    }
}
