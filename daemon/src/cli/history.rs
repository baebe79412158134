//! `logs` and `stats`: what the guard has decided.

use std::fs::File;
use std::io::{Read, Write};
use std::os::unix::fs::MetadataExt;
use std::path::Path;
use std::process::ExitCode;
use std::time::Duration;

use hooks_analyzer::report::printable;
use jiff::tz::TimeZone;
use serde_json::json;

use crate::log::{self, Outcome, Record, Summary};
use crate::project::Project;
use crate::wire::Caller;

const FOLLOW_INTERVAL: Duration = Duration::from_millis(100);
/// Their events are no stops of an agent.
const TEST_SESSIONS: [&str; 2] = ["install", "doctor"];
const PERCENTILES: [(&str, usize); 4] = [("p50", 50), ("p90", 90), ("p99", 99), ("max", 100)];

#[derive(clap::Subcommand)]
pub(super) enum Command {
    /// Show recent decisions
    Logs(Logs),
    /// Count the stops of each handler, and show how long answers take
    Stats {
        /// Print JSON
        #[arg(long)]
        json: bool,
    },
}

#[derive(clap::Args)]
pub(super) struct Logs {
    /// How many to show
    #[arg(short = 'n', long, default_value_t = 50)]
    count: usize,
    /// Go on to show decisions as they are made
    #[arg(short, long)]
    follow: bool,
    /// `info` is every decision, `warning` what a handler objected to, and `error` where one failed
    #[arg(short, long, default_value = "info", ignore_case = true)]
    level: Severity,
    /// Print a line of JSON for each
    #[arg(long)]
    json: bool,
}

#[derive(Clone, Copy, PartialEq, PartialOrd, clap::ValueEnum)]
enum Severity {
    #[value(alias = "debug")]
    Info,
    #[value(alias = "warn")]
    Warning,
    #[value(alias = "critical")]
    Error,
}

impl Command {
    pub(super) fn run(self, project: &Project, out: &mut dyn Write) -> anyhow::Result<ExitCode> {
        let state = project.state_directory(&Caller::this_process());
        match self {
            Self::Logs(logs) => logs.run(&state, out)?,
            Self::Stats { json } => {
                let mut records = log::read(&state);
                records.retain(|record| !TEST_SESSIONS.contains(&record.session.as_str()));
                stats(&records, json, out)?;
            }
        }
        Ok(ExitCode::SUCCESS)
    }
}

impl Logs {
    fn run(&self, state: &Path, out: &mut dyn Write) -> anyhow::Result<()> {
        let [older, current] = log::paths(state);
        let mut tail = Tail::default();
        let mut records = Tail::default().read(&older);
        records.extend(tail.read(&current));
        if records.is_empty() && !self.json && !self.follow {
            writeln!(out, "No decisions yet.")?;
        }
        records.retain(|record| severity(record) >= self.level);
        records.drain(..records.len().saturating_sub(self.count));
        loop {
            for record in records.iter().filter(|record| severity(record) >= self.level) {
                writeln!(out, "{}", if self.json { json!(record).to_string() } else { line(record) })?;
            }
            if !self.follow {
                return Ok(());
            }
            out.flush()?;
            std::thread::sleep(FOLLOW_INTERVAL);
            records = tail.read(&current);
        }
    }
}

/// Reads a log as it grows, and goes over to the file that replaces it.
#[derive(Default)]
struct Tail {
    file: Option<File>,
    /// The start of a line whose end is not written yet.
    pending: Vec<u8>,
}

impl Tail {
    fn read(&mut self, path: &Path) -> Vec<Record> {
        let inode = |file: &File| file.metadata().map(|file| file.ino()).ok();
        let successor = File::open(path).ok().filter(|new| inode(new) != self.file.as_ref().and_then(inode));
        for mut file in self.file.iter().chain(&successor) {
            _ = file.read_to_end(&mut self.pending);
        }
        self.file = successor.or(self.file.take());
        let end = memchr::memrchr(b'\n', &self.pending).map_or(0, |last| last + 1);
        log::parse(self.pending.drain(..end).as_slice())
    }
}

fn severity(record: &Record) -> Severity {
    if !record.failed.is_empty() {
        Severity::Error
    } else if record.decision >= Outcome::Warn || !record.note.is_empty() {
        Severity::Warning
    } else {
        Severity::Info
    }
}

fn line(record: &Record) -> String {
    let event = record.event.map(|event| event.to_string()).unwrap_or_default();
    let labelled = |label: &str, names: &[String]| match names {
        [] => String::new(),
        names => format!("[{label}{}]", names.join(", ")),
    };
    let (handlers, failed) = (labelled("", &record.handlers), labelled("failed: ", &record.failed));
    let parts = [&event, &record.tool, &record.subject, &handlers, &failed, &record.note];
    let parts: Vec<&str> = parts.into_iter().map(String::as_str).filter(|part| !part.is_empty()).collect();
    let (time, decision, millis) = (local_time(record), record.decision.name(), record.micros as f64 / 1000.0);
    let text = format!("{time}  {:<8}  {decision:<5} {millis:>7.2} ms  {}", record.session, parts.join("  "));
    printable(&text).into_owned()
}

fn local_time(record: &Record) -> String {
    let time = jiff::Timestamp::from_millisecond(record.time.cast_signed()).unwrap_or_default();
    time.to_zoned_datetime(TimeZone::system()).strftime("%F %T").to_string()
}

fn stats(records: &[Record], as_json: bool, out: &mut dyn Write) -> anyhow::Result<()> {
    let summary = Summary::of(records);
    let latencies = PERCENTILES.map(|(name, percent)| (name, summary.latency(percent)));
    if as_json {
        let mut report = json!(summary);
        report["latency_ms"] = latencies.into_iter().collect();
        return Ok(writeln!(out, "{report:#}")?);
    }
    let Some(first) = records.first() else { return Ok(writeln!(out, "No decisions yet.")?) };
    let decisions = summary.decisions.iter().map(|(outcome, count)| format!("{count} {}", outcome.name()));
    writeln!(out, "Events: {} since {} ({})", summary.events, local_time(first), Vec::from_iter(decisions).join(", "))?;
    let latencies = latencies.map(|(name, millis)| format!("{name} {:.2} ms", millis.unwrap_or_default()));
    writeln!(out, "Latency: {}", latencies.join(", "))?;
    let mut rows = Vec::new();
    for (handler, counts) in &summary.handlers {
        let count = |outcome| counts.get(&outcome).copied().unwrap_or_default();
        rows.push((printable(handler), [Outcome::Deny, Outcome::Ask, Outcome::Warn].map(count)));
    }
    rows.sort_by_key(|(_, [denied, asked, _])| std::cmp::Reverse(denied + asked));
    if !rows.is_empty() {
        writeln!(out, "\n{:<30} {:>7} {:>7} {:>7}", "Handler", "Denied", "Asked", "Warned")?;
    }
    for (handler, [denied, asked, warned]) in rows {
        writeln!(out, "{handler:<30} {denied:>7} {asked:>7} {warned:>7}")?;
    }
    for (handler, count) in &summary.failures {
        writeln!(out, "Failures of {}: {count}", printable(handler))?;
    }
    Ok(())
}
