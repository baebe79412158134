//! What is in force, for people and for scripts.

use std::collections::BTreeMap;
use std::io::Write;
use std::process::ExitCode;
use std::time::UNIX_EPOCH;

use hooks_analyzer::Level;
use serde_json::{Map, Value, json};

use crate::config::{SessionMode, manual};
use crate::event::EventKind;
use crate::extensions::Workbench;
use crate::handlers::house::{self, ChosenMode};
use crate::locate::Runtime;
use crate::pipeline::{Entry, Pipeline, Runner};
use crate::project::Project;
use crate::wire::Caller;
use crate::{control, install, log, registry};

struct Row {
    name: String,
    priority: i64,
    /// `None` if it is off.
    level: Option<Level>,
    is_built_in: bool,
}

impl Row {
    fn mode(&self) -> &'static str {
        match self.level {
            // A Python handler decides for itself.
            Some(Level::Deny) if !self.is_built_in => "on",
            Some(Level::Deny) => "deny",
            Some(Level::Ask) => "ask",
            Some(Level::Warn) => "on",
            None => "off",
        }
    }

    fn summary(&self) -> &'static str {
        registry::find(&self.name).map_or("The project's own.", |meta| meta.summary)
    }
}

fn level(entry: &Entry) -> Level {
    let mode = match &entry.runner {
        Runner::Handler { mode, .. } => mode,
        Runner::FileRule(check) => &check.mode,
    };
    mode.apply(mode.usual)
}

/// With `at_home`, each handler stands once, under the event that names its config section.
fn rows(project: &Project, pipeline: &Pipeline, with_off: bool, at_home: bool) -> BTreeMap<EventKind, Vec<Row>> {
    let is_unattended =
        ChosenMode::load(project, &Caller::this_process(), &pipeline.config).mode == SessionMode::Unattended;
    let in_force: Vec<_> =
        pipeline.entries.iter().filter(|entry| is_unattended || !install::is_dormant(&entry.name)).collect();
    let mut rows = BTreeMap::<_, Vec<_>>::new();
    for entry in &in_force {
        let meta = registry::find(&entry.name);
        let mut events: Vec<_> = entry.subscriptions.iter().map(|on| on.event).collect();
        if let Some(meta) = meta.filter(|meta| events.is_empty() || at_home && meta.name != house::RUN_COMMAND.name) {
            events = meta.events.iter().take(1).map(|on| on.event).collect();
        }
        events.sort();
        events.dedup();
        for event in events {
            let row = Row {
                name: entry.name.clone(),
                priority: entry.priority,
                level: Some(level(entry)),
                is_built_in: meta.is_some(),
            };
            rows.entry(event).or_default().push(row);
        }
    }
    for (event, name, priority, mode) in Workbench::new(project).in_force() {
        let rows = rows.entry(event).or_default();
        rows.push(Row { name, priority, level: mode.or(Some(Level::Deny)), is_built_in: false });
        rows.sort_by_key(|row| row.priority);
    }
    for (event, metas) in manual::by_section().into_iter().filter(|_| with_off) {
        let off = metas.into_iter().filter(|meta| in_force.iter().all(|entry| entry.name != meta.name));
        let off =
            off.map(|meta| Row { name: meta.name.to_owned(), priority: meta.priority, level: None, is_built_in: true });
        rows.entry(event).or_default().extend(off);
    }
    rows
}

pub fn handlers(project: &Project, pipeline: &Pipeline, with_off: bool, out: &mut dyn Write) -> anyhow::Result<()> {
    for (event, rows) in rows(project, pipeline, with_off, true) {
        writeln!(out, "{event} (handlers.{})", event.section())?;
        for row in rows {
            writeln!(out, "  {:<4} {:>3}  {:<28} {}", row.mode(), row.priority, row.name, row.summary())?;
        }
        writeln!(out)?;
    }
    pipeline.problems.iter().try_for_each(|problem| writeln!(out, "Config: {problem}"))?;
    let more = if with_off { "" } else { " --all lists those that are off." };
    Ok(writeln!(out, "Lower numbers run first. `hooks-daemon enable NAME` and `disable NAME` switch one.{more}")?)
}

pub fn handlers_json(project: &Project, pipeline: &Pipeline) -> Value {
    let describe = |row: &Row| {
        let (class, can_stop) = (if row.is_built_in { "built-in" } else { "project" }, row.level > Some(Level::Warn));
        json!({"name": row.name, "class": class, "priority": row.priority, "terminal": can_stop, "mode": row.level})
    };
    let events = rows(project, pipeline, false, false).into_iter();
    Map::from_iter(events.map(|(event, rows)| (event.to_string(), rows.iter().map(describe).collect()))).into()
}

pub fn page(project: &Project, pipeline: &Pipeline, with_off: bool) -> String {
    let mut page =
        "# Hooks in this project\n\nMade by `hooks-daemon generate-docs` from `.claude/hooks-daemon.yaml`.\n"
            .to_owned();
    for (event, rows) in rows(project, pipeline, with_off, true) {
        page += &format!("\n## {event}\n\n| Priority | Handler | Mode | What it does |\n|---|---|---|---|\n");
        for row in rows {
            let [name, summary] = [&row.name, row.summary()].map(manual::cell);
            page += &format!("| {} | `{name}` | {} | {summary} |\n", row.priority, row.mode());
        }
    }
    page
}

/// The output is itself a config that puts the same handlers in force.
pub fn config(pipeline: &Pipeline, as_json: bool, out: &mut dyn Write) -> anyhow::Result<()> {
    let config = &pipeline.config;
    let mut shown = json!({"version": "2.0", "daemon": config.daemon, "handlers": {}});
    for (key, value) in config.document.as_object().into_iter().flatten() {
        if !value.is_null() && key != "daemon" && (key != "handlers" || value.is_object()) {
            shown[key] = value.clone();
        }
    }
    for (event, metas) in manual::by_section() {
        for meta in metas.into_iter().filter(|meta| meta.name != house::RUN_COMMAND.name) {
            let entry =
                pipeline.entries.iter().find(|entry| entry.name == meta.name && !install::is_dormant(meta.name));
            let section = &mut shown["handlers"][event.section()];
            let Some(entry) = entry.filter(|_| section.is_null() || section.is_object()) else { continue };
            let mut settings = section[meta.name].as_object().cloned().unwrap_or_default();
            // Saying `enabled` would lift the tags' choice of languages.
            if !config.has_tags(event) {
                settings.shift_insert(0, "enabled".to_owned(), true.into());
            }
            settings.insert("priority".to_owned(), entry.priority.into());
            section[meta.name] = settings.into();
        }
    }
    if as_json {
        return Ok(writeln!(out, "{shown:#}")?);
    }
    writeln!(out, "# In force for {}. A handler that is not listed is off.", config.root.display())?;
    let remarks =
        pipeline.problems.iter().map(|text| ("Problem", text)).chain(config.notes.iter().map(|text| ("Note", text)));
    for (kind, text) in remarks {
        writeln!(out, "# {kind}: {}", text.replace('\n', "\n# "))?;
    }
    Ok(write!(out, "{}", serde_saphyr::to_string(&shown)?)?)
}

pub fn health(project: &Project, pipeline: &Pipeline, out: &mut dyn Write) -> anyhow::Result<ExitCode> {
    let status = control::status(&Runtime::of(&project.root));
    let state = match (&status, pipeline.problems.is_empty()) {
        (None, _) => "NOT RUNNING (the next event starts it)",
        (Some(_), true) => "HEALTHY",
        (Some(_), false) => "DEGRADED (the rest of the config applies)",
    };
    writeln!(out, "Status: {state}")?;
    if let Some(status) = &status {
        let uptime = house::uptime(&project.root).unwrap_or_default();
        writeln!(out, "PID: {}\nVersion: {}\nUptime: {uptime}", status.pid, status.version)?;
        let started = Runtime::of(&project.root).socket.metadata()?.modified()?.duration_since(UNIX_EPOCH)?.as_millis();
        let mut records = log::read(&project.state_directory(&Caller::this_process()));
        records.retain(|record| u128::from(record.time) >= started);
        let mean =
            records.iter().map(|record| record.micros as f64).sum::<f64>() / records.len().max(1) as f64 / 1000.0;
        let errors = records.iter().filter(|record| !record.failed.is_empty()).count();
        writeln!(out, "Requests: {}\nMean latency: {:.2} ms\nErrors: {errors}", records.len(), mean.abs())?;
    }
    writeln!(out, "Handlers:")?;
    for (event, rows) in rows(project, pipeline, false, false) {
        writeln!(out, "  {event}: {}", rows.len())?;
    }
    pipeline.problems.iter().try_for_each(|problem| writeln!(out, "Config: {problem}"))?;
    install::registration_faults(&project.root, pipeline, &Caller::this_process())
        .iter()
        .try_for_each(|fault| writeln!(out, "Warning: {fault}"))?;
    Ok(if status.is_some() && pipeline.problems.is_empty() { ExitCode::SUCCESS } else { ExitCode::FAILURE })
}
