//! Judges what a command turned out to have written.
//!
//! Before a command that may write, the session's [`snapshot`] of each checkout is brought up to date, which takes in
//! the user's own edits unjudged. After it, whatever differs goes through the file rules. What they object to stands in
//! the [`ledger`] until it is fixed or approved.

mod imports;
mod ledger;
mod programs;
mod rules;
mod snapshot;

use std::collections::HashMap;
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, PoisonError};

use hooks_analyzer::shell::Script;
use hooks_analyzer::watch::{self, Changes, Cursor};
use hooks_analyzer::{Change, Finding, Globs, Level, Place};

pub(super) use ledger::{expect, flagged_files};

use super::{moves, shell_guard};
use crate::action::{FILE_TOOLS, SHELL_TOOLS};
use crate::event::EventKind;
use crate::handler::{Call, Handler, Subscription};
use crate::pipeline::Runner;
use crate::registry::Meta;
use crate::session::Step;
use crate::verdict::{Decision, Verdict};
use ledger::Ledger;
use rules::{Before, run_rules};
use snapshot::Snapshots;

pub(super) static META: Meta = Meta {
    events: &[
        Subscription::tools(EventKind::PostToolUse, SHELL_TOOLS),
        Subscription::tools(EventKind::PostToolUse, FILE_TOOLS),
        Subscription::tools(EventKind::PostToolUseFailure, SHELL_TOOLS),
        Subscription::tools(EventKind::PreToolUse, SHELL_TOOLS),
        Subscription::to(EventKind::PreSkillShellCommand),
        Subscription::to(EventKind::Stop),
        Subscription::to(EventKind::SubagentStop),
        Subscription::to(EventKind::UserPromptSubmit),
    ],
    // Ahead of the formatters, whose changes are not the command's.
    priority: 5,
    tags: &["safety", "qa-enforcement", "blocking"],
    ..shell_guard("change_audit", "Judges what a command has written, and holds commits until it is fixed.", |setup| {
        Box::new(ChangeAudit { exclude: setup.scope().exclude, sessions: Mutex::default() })
    })
};

const MAX_CHECKOUTS: usize = 4;
const MAX_SESSIONS: usize = 64;
/// Allows for the time between the end of a command and its event.
const CLOCK_SLACK_SECONDS: i64 = 5;
const MAX_STOP_BLOCKS: u8 = 2;

struct ChangeAudit {
    exclude: Globs,
    sessions: Mutex<HashMap<String, Arc<Mutex<Live>>>>,
}

/// What only a running daemon knows of a session. Without it, the audit sweeps.
#[derive(Default)]
struct Live {
    cursors: Vec<(PathBuf, Cursor)>,
    /// The agents whose command has been announced and has not ended.
    running: Vec<String>,
}

impl Handler for ChangeAudit {
    fn handle(&self, call: &Call) -> Verdict {
        match (call.event.kind, call.action.script()) {
            (EventKind::Stop, _) => self.with_live(call, |live| {
                live.running.clear();
                at_stop(call)
            }),
            // A command that the user refuses or interrupts has no event for its end.
            (EventKind::SubagentStop | EventKind::UserPromptSubmit, _) => self.with_live(call, |live| {
                live.running.retain(|other| call.event.kind == EventKind::SubagentStop && other != agent(call));
                Verdict::default()
            }),
            (EventKind::PreToolUse | EventKind::PreSkillShellCommand, Some(script)) => at_commit(call, script),
            (_, Some(script)) if programs::may_write(script) => {
                self.with_live(call, |live| self.after_command(call, script, live))
            }
            (EventKind::PostToolUse, None) => self.with_live(call, |live| after_edit(call, live)),
            _ => Verdict::default(),
        }
    }

    fn follow_up(&self, call: &Call, verdict: &Verdict) -> Verdict {
        let will_run = call.event.kind == EventKind::PreToolUse && verdict.decision() != Some(Decision::Deny);
        match call.action.script().filter(|script| will_run && programs::may_write(script)) {
            Some(script) => self.with_live(call, |live| self.before_command(call, script, live)),
            None => Verdict::default(),
        }
    }
}

impl ChangeAudit {
    fn with_live(&self, call: &Call, work: impl FnOnce(&mut Live) -> Verdict) -> Verdict {
        let mut sessions = self.sessions.lock().unwrap_or_else(PoisonError::into_inner);
        if sessions.len() > MAX_SESSIONS {
            sessions.clear();
        }
        let live = Arc::clone(sessions.entry(call.event.session_id().to_owned()).or_default());
        drop(sessions);
        work(&mut live.lock().unwrap_or_else(PoisonError::into_inner))
    }

    fn before_command(&self, call: &Call, script: &Script, live: &mut Live) -> Verdict {
        let agent = agent(call);
        live.running.retain(|other| other != agent);
        // While another agent's command runs, what changes is that command's, and is judged when it ends.
        let is_alone = live.running.is_empty();
        live.running.push(agent.to_owned());
        imports::prepare(call, script);
        let known = live.roots(call);
        let new = checkouts(call, script).into_iter().filter(|root| !known.contains(root));
        let roots: Vec<PathBuf> = new.chain(known.iter().filter(|_| is_alone).cloned()).collect();
        for root in roots {
            if let Some(changed) = live.poll(&root) {
                Snapshots::update(&call.session(), &root, changed, false);
            }
        }
        Verdict::default()
    }

    fn after_command(&self, call: &Call, script: &Script, live: &mut Live) -> Verdict {
        live.running.retain(|other| other != agent(call));
        let session = call.session();
        let mut ledger = Ledger::load(&session);
        // The commit went ahead, so the user has accepted what it asked about.
        if call.event.kind == EventKind::PostToolUse && programs::commits(script).next().is_some() {
            ledger.accept_asked(call);
        }
        let only_imports = programs::only_imports(script);
        let mut findings = Vec::new();
        for root in live.roots(call) {
            let Some(changed) = live.poll(&root) else { continue };
            let (mut changes, old_head) = Snapshots::update(&session, &root, changed, !only_imports);
            changes.retain(|change| !live.running.is_empty() || !predates_command(change, call));
            session.record(changes.iter().map(Step::from).filter(|_| !programs::imports(script)));
            changes.retain(|change| !self.exclude.matches(&change.place.relative));
            findings.extend(judge(call, script, changes, old_head.as_deref(), &mut ledger));
        }
        if !only_imports {
            ledger.standing(call);
        }
        ledger.save(&session);
        report(findings)
    }
}

impl Live {
    /// The checkouts that this session has a snapshot of.
    fn roots(&self, call: &Call) -> Vec<PathBuf> {
        match &self.cursors[..] {
            [] => Snapshots::roots(&call.session()),
            cursors => cursors.iter().map(|(root, _)| root.clone()).collect(),
        }
    }

    /// `None` if nothing has changed.
    fn poll(&mut self, root: &Path) -> Option<Changes> {
        let known = self.cursors.iter().position(|(known, _)| known == root);
        let mut entry = known.map_or_else(|| (root.to_owned(), Cursor::default()), |index| self.cursors.remove(index));
        let changes = watch::changes(root, &mut entry.1);
        self.cursors.truncate(MAX_CHECKOUTS - 1);
        self.cursors.insert(0, entry);
        (changes != Changes::Paths(Vec::new())).then_some(changes)
    }
}

fn agent<'a>(call: &'a Call) -> &'a str {
    call.event.text("agent_id").unwrap_or_default()
}

/// Whether a file was saved while the permission prompt was still open.
fn predates_command(change: &Change, call: &Call) -> bool {
    let age = || {
        let metadata = change.place.path.metadata().ok().filter(|_| !change.before().is_absent())?;
        Some(jiff::Timestamp::now().as_second() - metadata.ctime())
    };
    let duration = call.event.fields.get("duration_ms").and_then(serde_json::Value::as_i64);
    duration.zip(age()).is_some_and(|(milliseconds, seconds)| seconds > milliseconds / 1000 + CLOCK_SLACK_SECONDS)
}

/// The project, and the checkouts that the command works in.
fn checkouts(call: &Call, script: &Script) -> Vec<PathBuf> {
    let project = &call.project.root;
    let mut elsewhere: Vec<&Path> = script.commands.iter().filter_map(|command| command.directory()).collect();
    elsewhere.dedup();
    elsewhere.retain(|directory| *directory != call.action.directory());
    let entered =
        elsewhere.into_iter().take(MAX_CHECKOUTS).map(|directory| Place::locate(directory.join("any"), project).root);
    let mut roots: Vec<PathBuf> =
        [project.clone(), call.action.checkout().to_owned()].into_iter().chain(entered).collect();
    roots.sort();
    roots.dedup();
    // Another clone is somebody else's code, unlike a worktree or a submodule.
    let is_ours = |root: &PathBuf| match root.join(".git").metadata() {
        Ok(git) => git.is_file() || root.starts_with(project),
        Err(_) => root == project && root.join(".claude").exists(),
    };
    roots.retain(|root| Some(&**root) != call.action.home() && is_ours(root));
    roots
}

/// The findings that the command is to blame for. They are entered in the ledger.
fn judge(
    call: &Call,
    script: &Script,
    changes: Vec<Change<'static>>,
    old_head: Option<&str>,
    ledger: &mut Ledger,
) -> Vec<Finding> {
    if changes.is_empty() {
        return Vec::new();
    }
    let changes = hooks_analyzer::diff::join_renames(changes);
    ledger.follow_renames(&changes);
    let base = Before::of(&changes);
    let set = base.with(changes);
    let mut findings = run_rules(call, &set);
    ledger::drop_expected(call, &set, &mut findings);
    imports::drop_imported(call, script, &set, old_head, &mut findings);
    let moved = moves::take_out(call, &set, &mut findings);
    ledger.enter(&call.session(), &set, &findings, &moved);
    findings
}

/// The hook has judged an edit, so no command that is running meanwhile is to blame for it.
fn after_edit(call: &Call, live: &mut Live) -> Verdict {
    let session = call.session();
    live.running.retain(|other| other != agent(call));
    if let Some(place) =
        call.action.target().filter(|place| !live.running.is_empty() && live.roots(call).contains(&place.root))
    {
        Snapshots::update(&session, &place.root, Changes::Paths(vec![place.relative.into()]), false);
    }
    let mut ledger = Ledger::load(&session);
    ledger.standing(call);
    ledger.save(&session);
    Verdict::default()
}

fn report(mut findings: Vec<Finding>) -> Verdict {
    let consequence = match findings.iter().map(|finding| finding.level).max() {
        None => return Verdict::default(),
        Some(Level::Deny) => {
            "an edit would have been refused for. Fix each at the line given: until then, commits are refused"
        }
        Some(Level::Ask) => {
            "the user would have been asked about. Fix each at the line given, or a commit will need approval"
        }
        Some(Level::Warn) => "deserve a second look",
    };
    findings.iter_mut().for_each(|finding| finding.level = Level::Warn);
    Verdict { findings, ..Verdict::context(format!("[change_audit] This command made changes that {consequence}.")) }
}

fn at_commit(call: &Call, script: &Script) -> Verdict {
    let directories: Vec<PathBuf> = programs::commits(script).collect();
    if directories.is_empty() {
        return Verdict::default();
    }
    let root = |path: PathBuf| Place::locate(path, &call.project.root).root;
    let roots: Vec<PathBuf> = directories
        .iter()
        .map(|directory| root(if directory.is_absolute() { directory } else { call.action.directory() }.join("any")))
        .collect();
    let mut findings = Ledger::load(&call.session()).standing(call);
    findings.retain(|finding| roots.contains(&root(finding.path.clone())));
    let Some(level) = findings.iter().map(|finding| finding.level).max() else { return Verdict::default() };
    Verdict {
        findings,
        ..Verdict::object(level, "Earlier steps left these findings. Fix each at the line given, then commit.")
    }
}

fn at_stop(call: &Call) -> Verdict {
    let session = call.session();
    let mut ledger = Ledger::load(&session);
    let mut findings = ledger.standing(call);
    findings.retain(|finding| finding.level == Level::Deny);
    let verdict = if findings.is_empty() {
        Verdict::default()
    } else if ledger.stop_blocks < MAX_STOP_BLOCKS && may_block(call) {
        ledger.stop_blocks += 1;
        Verdict {
            findings,
            ..Verdict::deny("Earlier steps left these findings. Fix each at the line given before you finish.")
        }
    } else {
        let place = |finding: &Finding| {
            let path = finding.path.strip_prefix(&call.project.root).unwrap_or(&finding.path);
            format!("{}:{} ({})", path.display(), finding.position.line, finding.check)
        };
        let places: Vec<String> = findings.iter().take(10).map(place).collect();
        Verdict::message(format!(
            "[change_audit] The agent leaves {} finding(s) unfixed: {}.",
            findings.len(),
            places.join(", ")
        ))
    };
    ledger.save(&session);
    verdict
}

/// Context at a stop also sends the agent back to work, so a softer `mode` must tell the user instead.
fn may_block(call: &Call) -> bool {
    call.pipeline.entries.iter().any(|entry| {
        entry.name == META.name
            && matches!(&entry.runner, Runner::Handler { mode, .. } if mode.apply(Level::Deny) == Level::Deny)
    })
}
