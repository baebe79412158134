//! The guards against destructive commands and leaked secrets.

mod audit;
mod commands;
mod destructive_files;
mod destructive_git;
mod file_rules;
mod git_hook_bypass;
mod guard_protection;
mod moves;
mod pipe_blocker;
mod protected_files;
mod repository;
mod restore;
mod sed_blocker;
mod surroundings;
mod worktree_file_copy;

use hooks_analyzer::Level;
use hooks_analyzer::shell::{Access, Command};
use serde_json::Value;

use crate::action::SHELL_COMMANDS;
use crate::config::Setup;
use crate::event::EventKind;
use crate::handler::{Call, Handler};
use crate::registry::{Build, Meta, NoOptions, options};
use crate::verdict::{Decision, Verdict};

pub(crate) static HANDLERS: &[&Meta] = &[
    &destructive_git::META,
    &destructive_files::META,
    &protected_files::META,
    &file_rules::HARDCODED_SECRETS,
    &git_hook_bypass::META,
    &sed_blocker::META,
    &pipe_blocker::META,
    &commands::CURL_PIPE_SHELL,
    &commands::DANGEROUS_PERMISSIONS,
    &commands::SUDO_PIP,
    &commands::PIP_BREAK_SYSTEM,
    &worktree_file_copy::META,
    &file_rules::LOCK_FILE_EDIT_BLOCKER,
    &file_rules::ABSOLUTE_PATH,
    &guard_protection::META,
    &audit::META,
];

/// One answer names at most this many objections of one handler.
const MAX_OBJECTIONS: usize = 8;

/// What follows from the verdict of all handlers together.
pub fn review(call: &Call, verdict: &mut Verdict) {
    if !matches!(call.event.kind, EventKind::PreToolUse | EventKind::PreSkillShellCommand) {
        return;
    }
    if let Some(limit) = call.action.script().and_then(|script| script.limit) {
        let mut unchecked = Verdict::ask(format!("This command cannot be checked, because {limit}. Split it up."));
        unchecked.objections[0].handler = "hooks-daemon".to_owned();
        verdict.merge(unchecked);
    }
    let moved = moves::take_out(call, call.action.changes(), &mut verdict.findings);
    if verdict.decision() != Some(Decision::Deny) {
        call.session().note(call.action);
        audit::expect(call, &verdict.findings, &moved);
    }
}

/// A default guard on shell commands that has no options.
const fn shell_guard(name: &'static str, summary: &'static str, build: fn(&mut Setup) -> Box<dyn Handler>) -> Meta {
    Meta {
        name,
        summary,
        events: SHELL_COMMANDS,
        priority: 10,
        tags: &["safety", "bash", "blocking"],
        is_on_by_default: true,
        level: Level::Deny,
        options: options::<NoOptions>,
        build: Build::Handler(build),
    }
}

/// A handler that judges each command by itself.
struct EachCommand(fn(&Command, &Call) -> Option<Verdict>);

impl Handler for EachCommand {
    fn handle(&self, call: &Call) -> Verdict {
        each_command(call, |command| self.0(command, call))
    }
}

fn each_command(call: &Call, judge: impl Fn(&Command) -> Option<Verdict>) -> Verdict {
    gather(call.action.commands().iter().filter_map(|command| Some((judge(command)?, command.guessed))))
}

fn each_access(call: &Call, judge: impl Fn(&Access) -> Option<Verdict>) -> Verdict {
    let accesses = call.action.script().into_iter().flat_map(|script| &script.accesses);
    gather(accesses.filter_map(|access| Some((judge(access)?, access.guessed))))
}

/// Drops repeats. What was picked out of text that does not parse is only asked about.
fn gather(verdicts: impl Iterator<Item = (Verdict, bool)>) -> Verdict {
    let mut all = Verdict::default();
    let mut denials = 0;
    for (verdict, is_guess) in verdicts {
        // Judging may ask git, and nothing that follows can change a denial.
        denials += usize::from(!is_guess && verdict.decision() == Some(Decision::Deny));
        if denials > MAX_OBJECTIONS {
            break;
        }
        for mut objection in verdict.objections {
            if is_guess {
                objection.level = objection.level.min(Level::Ask);
                objection.reason.insert_str(0, "The command does not parse, and may do this: ");
            }
            let alike = all.objections.iter().filter(|earlier| earlier.level == objection.level);
            if alike.count() < MAX_OBJECTIONS && !all.objections.contains(&objection) {
                all.objections.push(objection);
            }
        }
    }
    all
}

/// A list, or a single value as one.
fn items(value: &Value) -> &[Value] {
    match value {
        Value::Array(items) => items,
        Value::Null => &[],
        single => std::slice::from_ref(single),
    }
}
