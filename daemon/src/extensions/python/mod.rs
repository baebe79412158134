//! A project's Python handlers, which run in one resident worker.

pub(super) mod commands;
pub(super) mod facts;
pub(super) mod package;
mod plan;
mod runner;
mod sources;
mod worker;

use std::collections::BTreeSet;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::{Path, PathBuf};
use std::sync::{Condvar, Mutex, MutexGuard, PoisonError};
use std::time::Instant;

use hooks_analyzer::{Level, Mode, Scope};
use serde_json::{Map, Value, json};

use plan::{Planned, locate};
use runner::Runner;
pub use sources::{Plugins, ProjectHandlers, Sources};
use worker::{Fault, Said};

use crate::action::Action;
use crate::event::{Event, EventKind};
use crate::handler::Call;
use crate::locate::CONFIG_FILE;
use crate::verdict::{Objection, Verdict};

/// As many as the worker's history holds.
const MAX_RECORDS: usize = 1000;
/// The commands that show what is wrong with a handler.
const CHECKS: &[&str] = &["validate-project-handlers", "test-project-handlers"];

/// It belongs to the project and not to a config, so that handlers keep their state when the config changes.
#[derive(Default)]
pub struct Python {
    shared: Mutex<Shared>,
    is_free: Condvar,
}

#[derive(Default)]
struct Shared {
    runner: Runner,
    /// Whether an event has taken the runner out.
    is_busy: bool,
    news: Map<String, Value>,
    /// The files that failed at their event's last run.
    broken: BTreeSet<(EventKind, PathBuf)>,
}

impl Python {
    /// Merges what the Python handlers say with the other handlers' verdicts, which come in order of priority.
    pub fn among(&self, call: &Call, others: impl Iterator<Item = (i64, Verdict)>) -> Verdict {
        if call.pipeline.python.subscriptions.is_empty() {
            return others.map(|(_, verdict)| verdict).collect();
        }
        let mut verdicts = self.verdicts(call);
        let own = verdicts.len();
        verdicts.extend(others.filter(|(_, verdict)| *verdict != Verdict::default()));
        self.remember(call, &verdicts[own..]);
        verdicts.rotate_left(own);
        verdicts.sort_by_key(|(priority, _)| *priority);
        verdicts.into_iter().map(|(_, verdict)| verdict).collect()
    }

    /// Whether this file has made a handler fail, or keeps one of any event from loading.
    pub fn needs_repair(&self, call: &Call, path: &Path) -> bool {
        let sources = &call.pipeline.python;
        let deadline = Instant::now() + sources.patience() / 4;
        let fails_to_load = |kind: EventKind| {
            let Call { caller, project, pipeline, .. } = *call;
            let event = Event { kind, fields: Map::new() };
            let action = Action::new(&event, caller, &project.root);
            let call = Call { event: &event, action: &action, caller, project, pipeline };
            let plan = self.with_runner(deadline, |runner| runner.plan(&call, &sources.files(kind), deadline));
            let is_at_fault = |(file, fault): &(PathBuf, Fault)| file == path || fault.file.as_deref() == Some(path);
            plan.is_some_and(|plan| plan.broken.iter().any(is_at_fault))
        };
        self.is_broken(path) || sources.events().into_iter().any(fails_to_load)
    }

    fn is_broken(&self, path: &Path) -> bool {
        self.lock().broken.iter().any(|(_, broken)| broken == path)
    }

    fn verdicts(&self, call: &Call) -> Vec<(i64, Verdict)> {
        let (event, sources, root) = (call.event.kind, &call.pipeline.python, &call.project.root);
        let files = sources.files(event);
        if files.is_empty() {
            return Vec::new();
        }
        let deadline = Instant::now() + sources.patience();
        let Some((plan, outcomes)) = self.with_runner(deadline, |runner| {
            let plan = runner.plan(call, &files, deadline);
            let outcomes = runner.run(call, &plan, deadline);
            (plan, outcomes)
        }) else {
            return vec![(0, self.failure(call, "project_handlers", "Python was busy with other events for too long"))];
        };
        let (mut verdicts, mut faults) = (Vec::new(), Vec::<(String, &Path, usize, Fault)>::new());
        for (path, fault) in &plan.broken {
            faults.push((path.file_stem().unwrap_or_default().to_string_lossy().into(), path, 1, fault.clone()));
        }
        for (index, outcome) in outcomes {
            let Some(handler) = plan.handlers.get(index) else { continue };
            match outcome {
                Ok(said) => verdicts.push((handler.about.priority, verdict(call, handler, said))),
                Err(fault) => faults.push((handler.about.name.clone(), &handler.path, handler.about.line, fault)),
            }
        }
        let mut shared = self.lock();
        shared.broken.retain(|(own, _)| *own != event);
        let at_fault = faults.iter().flat_map(|(_, path, _, fault)| [*path].into_iter().chain(fault.file.as_deref()));
        shared.broken.extend(at_fault.map(|path| (event, path.to_owned())));
        drop(shared);
        for (name, path, line, fault) in &faults {
            verdicts.push((i64::MAX, self.failure(call, name, &locate(fault, path, *line, root))));
        }
        verdicts
    }

    /// `None` if other events keep the worker until `deadline`.
    fn with_runner<T>(&self, deadline: Instant, work: impl FnOnce(&mut Runner) -> T) -> Option<T> {
        let patience = deadline.saturating_duration_since(Instant::now());
        let waited = self.is_free.wait_timeout_while(self.lock(), patience, |shared| shared.is_busy);
        let (mut shared, _) = waited.unwrap_or_else(PoisonError::into_inner);
        if std::mem::replace(&mut shared.is_busy, true) {
            return None;
        }
        let mut runner = std::mem::take(&mut shared.runner);
        runner.news.append(&mut shared.news);
        drop(shared);
        let result = catch_unwind(AssertUnwindSafe(|| work(&mut runner))).ok();
        let mut shared = self.lock();
        (shared.runner, shared.is_busy) = (if result.is_some() { runner } else { Runner::default() }, false);
        self.is_free.notify_one();
        result
    }

    /// Keeps what the worker's data layer must hear of with its next event.
    fn remember(&self, call: &Call, verdicts: &[(i64, Verdict)]) {
        let event = call.event;
        if event.kind == EventKind::StatusLine {
            self.lock().news.insert("status".to_owned(), event.fields.clone().into());
        }
        for (_, verdict) in verdicts {
            let objections = verdict.objections.iter().map(|each| (&each.handler, each.level, &each.reason));
            let findings = verdict.findings.iter().map(|each| (&each.check, each.level, &each.message));
            let strongest = objections.chain(findings).max_by_key(|(_, level, _)| *level);
            if let Some((name, level, reason)) = strongest.filter(|(_, level, _)| *level > Level::Warn)
                && let Value::Array(history) = self.lock().news.entry("history").or_insert(json!([]))
            {
                history.drain(..history.len().saturating_sub(MAX_RECORDS - 1));
                history.push(json!([name, event.kind, level, event.tool_name(), reason]));
            }
        }
    }

    /// A guard is never silently off, and never stands in the way of its own repair.
    fn failure(&self, call: &Call, name: &str, cause: &str) -> Verdict {
        let text = format!("The project handler {name} failed, so it has not checked this step. {cause}");
        match call.event.kind {
            EventKind::PreToolUse if call.is_unattended() || self.is_repair(call) => {
                Verdict { context: vec![text.clone()], ..Verdict::message(text) }
            }
            // The reason of an ask goes to the user alone, and the agent is the one to mend the handler.
            EventKind::PreToolUse => Verdict { context: vec![text.clone()], ..objection(name, Level::Ask, text) },
            // No other handler's approval may pass for this one's.
            EventKind::PermissionRequest => objection(name, Level::Ask, text),
            EventKind::StatusLine => Verdict::context(format!("{name} failed")),
            _ => Verdict::message(text),
        }
    }

    /// Whether the call only reads, changes or checks the handlers or the config.
    fn is_repair(&self, call: &Call) -> bool {
        let (action, root) = (call.action, &call.project.root);
        let searched = call.event.tool_input()["path"].as_str().filter(|path| !path.contains(".."));
        let changed = action.changes().changes.iter().map(|change| change.place.path.clone());
        let read = action.reads().iter().map(|place| place.path.clone());
        let paths: Vec<_> = changed.chain(read).chain(searched.map(|path| action.directory().join(path))).collect();
        let is_ours = |path: &PathBuf| {
            call.pipeline.python.holds(path) || *path == root.join(CONFIG_FILE) || self.is_broken(path)
        };
        match action.commands() {
            [only] if only.program() == "hooks-daemon" => {
                only.subcommand().is_some_and(|name| CHECKS.contains(&name)) && paths.is_empty()
            }
            [] | [_] => !paths.is_empty() && paths.iter().all(is_ours),
            _ => false,
        }
    }

    fn lock(&self) -> MutexGuard<'_, Shared> {
        self.shared.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

fn objection(name: &str, level: Level, reason: String) -> Verdict {
    Verdict { objections: vec![Objection { handler: name.to_owned(), level, reason }], ..Verdict::default() }
}

fn verdict(call: &Call, handler: &Planned, said: Said) -> Verdict {
    let Said { decision, approves, reason, mut context, message, updated_input } = said;
    if call.action.is_outside(&Scope { exclude: handler.exclude.clone(), ..Scope::default() }) {
        return Verdict::default();
    }
    let mode = Mode { usual: Level::Deny, chosen: handler.level };
    let level = match decision.as_str() {
        "deny" => Some(mode.apply(Level::Deny)),
        "ask" => Some(mode.apply(Level::Ask)),
        _ => None,
    };
    let mut verdict = match level {
        Some(level) if reason.is_empty() => objection(&handler.about.name, level, "It gives no reason.".to_owned()),
        Some(level) => objection(&handler.about.name, level, reason),
        None => {
            context.splice(..0, [reason].into_iter().filter(|reason| !reason.is_empty()));
            Verdict::default()
        }
    };
    verdict.messages.extend([message].into_iter().filter(|message| !message.is_empty()));
    // Context at a stop sends the agent back to work, which only a deny may do.
    if matches!(call.event.kind, EventKind::Stop | EventKind::SubagentStop) && level != Some(Level::Deny) {
        verdict
            .messages
            .extend(verdict.objections.drain(..).map(|objection| objection.reason).chain(context.drain(..)));
    }
    Verdict { approves, context, updated_input, ..verdict }
}
