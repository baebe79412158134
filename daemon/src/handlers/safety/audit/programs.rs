//! What kind of command the audit is dealing with.

use std::path::PathBuf;

use hooks_analyzer::shell::{Command, Effect, Git, Script, listed};

/// Programs that change no file, beyond what the shell analysis reports, and wrappers whose command it lists.
const HARMLESS: &str = "ls cat cd echo grep rg head tail pwd wc find test [ true false : printf sort cut tr jq diff which \
    type file stat du df date sleep export set unset dirname basename realpath readlink tree nl less ps uname whoami id \
    printenv egrep fgrep cmp column exit pushd popd mkdir touch chmod env command timeout xargs";
const GIT_READS: &str = "status diff log show blame grep branch tag remote config rev-parse rev-list ls-files ls-tree \
    ls-remote describe shortlog reflog cat-file check-ignore merge-base for-each-ref fetch";
/// Subcommands that put committed or stashed content into the working tree.
const GIT_IMPORTS: &str =
    "pull checkout switch restore merge rebase revert cherry-pick stash reset worktree submodule clone";

pub(super) fn may_write(script: &Script) -> bool {
    writes_files(script) || !script.commands.iter().all(is_harmless)
}

/// Whether the command has git bring in files.
pub(super) fn imports(script: &Script) -> bool {
    script.commands.iter().any(is_import)
}

/// Whether all that the command changes comes from git.
pub(super) fn only_imports(script: &Script) -> bool {
    !writes_files(script) && script.commands.iter().all(|command| is_import(command) || is_harmless(command))
}

/// The directory of each `git commit`.
pub(super) fn commits(script: &Script) -> impl Iterator<Item = PathBuf> {
    let is_commit = |git: &Git| git.subcommand == "commit" && !git.options.has_any("dry-run help");
    script
        .commands
        .iter()
        .filter(|command| !command.remote)
        .filter_map(Command::git)
        .filter(is_commit)
        .map(|git| git.directory.base())
}

pub(super) fn is_import(command: &Command) -> bool {
    match command.program() {
        "git" => command.subcommand().is_some_and(|name| listed(GIT_IMPORTS, name)),
        "gh" => command.arguments().iter().take(2).any(|word| listed("checkout sync clone", word.as_str())),
        _ => false,
    }
}

fn is_harmless(command: &Command) -> bool {
    match command.program() {
        "git" => command.subcommand().is_none_or(|name| listed(GIT_READS, name) || name == "add"),
        program => listed(HARMLESS, program) && !command.words[0].as_str().starts_with('.'),
    }
}

fn writes_files(script: &Script) -> bool {
    let is_read = |effect: &Effect| *effect == Effect::Read;
    script.limit.is_some()
        || script.accesses.iter().any(|access| !is_read(&access.effect) && !access.target.path().starts_with("/dev"))
}
