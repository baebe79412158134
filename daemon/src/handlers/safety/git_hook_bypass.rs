//! Ways round a repository's git hooks.

use std::path::Path;

use hooks_analyzer::Content;
use hooks_analyzer::shell::{Access, Command, Effect, Git, listed};

use super::surroundings::Surroundings;
use super::{each_access, each_command, shell_guard};
use crate::action::FILE_CHANGES;
use crate::handler::{Call, Handler};
use crate::registry::Meta;
use crate::verdict::Verdict;

pub(super) static META: Meta = Meta {
    events: FILE_CHANGES,
    tags: &["safety", "git", "blocking"],
    ..shell_guard("git_hook_bypass", "Denies skipping, redirecting or changing git hooks.", |_| Box::new(GitHookBypass))
};

const RUNS_HOOKS: &str = "commit push merge pull rebase am cherry-pick revert";

struct GitHookBypass;

impl Handler for GitHookBypass {
    fn handle(&self, call: &Call) -> Verdict {
        let mut verdict = each_command(call, |command| skips(command, call).map(refuse));
        verdict.merge(each_access(call, |access| tampers(access, call).then(|| refuse("Changing `.git/hooks`"))));
        if call.action.script().is_none()
            && call.action.changes().changes.iter().any(|change| is_hook(&change.place.path))
        {
            verdict.merge(refuse("Changing `.git/hooks`"));
        }
        let hooks_path = |content: &Content| {
            let lines = content.text_or_empty().lines();
            lines.filter(|line| line.to_lowercase().contains("hookspath")).collect::<String>()
        };
        let mut configs =
            call.action.changes().changes.iter().filter(|change| change.place.path.ends_with(".git/config"));
        if configs.any(|change| hooks_path(change.before()) != hooks_path(&change.after)) {
            verdict.merge(refuse("Changing `core.hooksPath`"));
        }
        verdict
    }
}

fn refuse(what: &str) -> Verdict {
    Verdict::deny(format!(
        "{what} gets round the checks that this repository runs in its git hooks. Let them run and fix what they report. \
         If a hook itself is broken, tell the user."
    ))
}

fn skips(command: &Command, call: &Call) -> Option<&'static str> {
    match command.program() {
        "pre-commit" | "prek" | "lefthook" | "husky" if command.subcommand() == Some("uninstall") => {
            return Some("Uninstalling the hooks");
        }
        "chmod"
            if removes_execution(command)
                && command.arguments().iter().any(|word| is_hook(command.target(word).path())) =>
        {
            return Some("A hook that is not executable");
        }
        _ => {}
    }
    let git = command.git().filter(|git| !git.options.has("dry-run"))?;
    let runs_hooks = listed(RUNS_HOOKS, git.subcommand);
    if runs_hooks && git.options.has("no-verify") {
        Some("`--no-verify`")
    } else if (git.setting("core.hookspath").is_some()
        && !listed("status log diff show config fetch clone rev-parse ls-remote", git.subcommand))
        || moves_hooks(&git, call)
    {
        Some("Changing `core.hooksPath`")
    } else {
        command.environment().filter(|_| runs_hooks).find_map(|(name, value)| match (name, value.as_str()) {
            ("HUSKY" | "LEFTHOOK", "0" | "false") => Some("Switching the hook manager off"),
            (_, "" | "0" | "false") => None,
            ("HUSKY_SKIP_HOOKS" | "OVERCOMMIT_DISABLE" | "SKIP_SIMPLE_GIT_HOOKS", _) => {
                Some("Switching the hook manager off")
            }
            ("SKIP" | "PREK_SKIP" | "LEFTHOOK_EXCLUDE", _) => Some("Skipping a hook by name"),
            _ => None,
        })
    }
}

/// Pointing git at the project's own hooks is how many projects are set up.
fn moves_hooks(git: &Git, call: &Call) -> bool {
    let options = &git.options;
    if git.subcommand != "config" {
        return false;
    }
    let Some((key, value)) =
        git.stored_setting().filter(|_| options.operand(0).is_some_and(|first| !listed("get unset", first)))
    else {
        let unsets = options.has_any("unset unset-all") || options.operand(0) == Some("unset");
        return unsets && options.operands.iter().any(|key| key.as_str().eq_ignore_ascii_case("core.hookspath"));
    };
    let holds_hooks = || {
        let target = git.target(value);
        // Husky generates `_`, which calls the hooks beside it.
        let directory = target.path().parent().filter(|_| target.path().ends_with(".husky/_")).unwrap_or(target.path());
        let mut names = ["pre-commit", "pre-push", "commit-msg", "prepare-commit-msg"].iter();
        Surroundings::of(call).in_project(target.path()).is_some() && names.any(|name| directory.join(name).is_file())
    };
    key == "core.hookspath" && (options.has_any("global system") || !holds_hooks())
}

fn tampers(access: &Access, call: &Call) -> bool {
    let path = access.target.path();
    match &access.effect {
        Effect::Read | Effect::Source => false,
        Effect::Move { from } if is_hook(from.path()) => true,
        _ if !is_hook(path) => false,
        // Installing a hook that the project ships.
        Effect::Link { to } => path.exists() || to.path().starts_with("/dev") || to.path().ends_with("true"),
        Effect::Copy { from, .. } => {
            path.exists() || from.files().iter().all(|file| !file.starts_with(call.action.checkout()) || !file.exists())
        }
        _ => true,
    }
}

pub(super) fn removes_execution(command: &Command) -> bool {
    command.arguments().iter().map(|word| word.as_str()).any(|mode| match u32::from_str_radix(mode, 8) {
        Ok(bits) => bits & 0o100 == 0,
        Err(_) => mode
            .split_once('-')
            .is_some_and(|(users, rights)| "ugoa".contains(users) && rights.contains('x') && rights.len() < 4),
    })
}

fn is_hook(path: &Path) -> bool {
    path.ancestors().take(2).any(|directory| directory.ends_with(".git/hooks"))
        && path.extension().is_none_or(|extension| extension != "sample")
}
