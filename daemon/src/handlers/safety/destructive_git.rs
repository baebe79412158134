//! git commands that throw away work, history or the way back to it.

use hooks_analyzer::shell::{Command, Git};

use super::{EachCommand, restore, shell_guard};
use crate::handler::Call;
use crate::registry::Meta;
use crate::verdict::Verdict;

pub(super) static META: Meta = Meta {
    tags: &["safety", "git", "blocking"],
    ..shell_guard("destructive_git", "Denies git commands that throw away work or history.", |_| {
        Box::new(EachCommand(judge))
    })
};

const STASH_FIRST: &str = "Set them aside with `git stash` instead, which can be undone.";
const ASK_THE_USER: &str = "If that is what is wanted, ask the user to run it.";

fn judge(command: &Command, call: &Call) -> Option<Verdict> {
    let git = command.git().filter(|git| !git.options.has_any("dry-run help h"))?;
    let options = &git.options;
    let (loss, safe_way) = match (git.subcommand, options.operand(0).unwrap_or_default()) {
        ("reset", _) if options.has_any("hard merge") => (
            "This `git reset` discards uncommitted changes for good.",
            "Run `git stash` first, or use `git reset --keep`, which stops rather than lose a change.",
        ),
        ("clean", _) if options.has("force") || git.setting("clean.requireforce").is_some() => (
            "`git clean` deletes untracked files, which git cannot bring back.",
            "List them with `git clean -n` and remove by name those that you made, or use `git stash -u`.",
        ),
        ("checkout" | "switch", _) if options.has_any("force discard-changes") => {
            ("A forced switch discards all uncommitted changes.", STASH_FIRST)
        }
        ("checkout" | "restore", _) if restore::loses_work(command, &git, call) => (
            "This overwrites uncommitted changes that may be the user's, and git keeps no copy of them.",
            "Undo your own edits with the Edit tool, or set the changes aside with `git stash push -- PATH`.",
        ),
        ("read-tree", _) if options.has("reset") && options.has("u") => {
            ("This discards all uncommitted changes.", STASH_FIRST)
        }
        ("checkout-index", _) if options.has("force") && !options.has("prefix") => {
            ("This overwrites uncommitted changes.", STASH_FIRST)
        }
        ("rm", _) if options.has("force") && !options.has("cached") => (
            "`git rm --force` deletes files together with their uncommitted changes.",
            "Leave out `--force`, or use `--cached` to keep the files.",
        ),
        ("stash", "drop" | "clear") => {
            ("A stash may be the only copy of the work in it.", "Leave it: `git stash pop` removes one that applies.")
        }
        ("worktree", "remove") | ("submodule", "deinit") if options.has("force") => (
            "With `--force`, the checkout is removed together with its uncommitted changes.",
            "Commit or stash them there, then leave out `--force`.",
        ),
        ("branch", _) if options.has("D") || (options.has("delete") && options.has("force")) => (
            "A forced delete loses the branch's unmerged commits.",
            "Use `git branch -d`, which deletes only a merged branch.",
        ),
        ("tag", _) if options.has("delete") => ("A deleted tag has no reflog to restore it from.", ASK_THE_USER),
        ("update-ref", _) if options.has("d") => (
            "This deletes a ref and its reflog, merged or not.",
            "Use `git branch -d`, which deletes only a merged branch.",
        ),
        ("reflog", "expire" | "delete" | "drop") => {
            ("The reflog is the way back to lost commits.", "Leave it: git trims it by itself.")
        }
        ("gc" | "prune", _) if prunes_at_once(&git) => (
            "Pruning now deletes the unreachable commits that a mistake could be undone from.",
            "Run plain `git gc`, which keeps recent ones.",
        ),
        ("filter-branch" | "filter-repo", _) if !options.has_any("analyze version") => {
            ("This rewrites the whole history.", "Make the change in a new commit, or ask the user to run it.")
        }
        ("push", _) => return push(&git),
        _ => return None,
    };
    Some(Verdict::deny(format!("{loss} {safe_way}")))
}

fn prunes_at_once(git: &Git) -> bool {
    let settings = git.config.iter().filter(|(key, _)| key.starts_with("gc.") && key.contains("expire"));
    let mut ages = settings.map(|(_, age)| age).chain(git.options.value("prune")).chain(git.options.value("expire"));
    ages.any(|age| matches!(age.as_str(), "now" | "all" | "0"))
        || (git.subcommand == "prune" && !git.options.has("expire"))
}

fn push(git: &Git) -> Option<Verdict> {
    let options = &git.options;
    let configured =
        |end: &'static str| git.config.iter().filter(move |(key, _)| key.starts_with("remote.") && key.ends_with(end));
    let refspecs = || {
        options.operands.iter().copied().chain(configured(".push").map(|(_, value)| value)).map(|word| word.as_str())
    };
    if options.has("mirror") || configured(".mirror").any(|(_, value)| value != "false") {
        Some(Verdict::deny(
            "A mirror push overwrites and deletes the remote's branches. Push the branches you mean by name.",
        ))
    } else if options.has_any("delete prune") || refspecs().any(|refspec| refspec.len() > 1 && refspec.starts_with(':'))
    {
        Some(Verdict::deny(format!(
            "This deletes a remote branch or tag, which may be the only copy of its commits. {ASK_THE_USER}"
        )))
    } else if options.has("force") || refspecs().any(|refspec| refspec.starts_with('+')) {
        Some(Verdict::deny(
            "A force push can drop other people's commits. Run `git pull --rebase` and push normally, or use \
             `--force-with-lease`, which the user is asked about.",
        ))
    } else {
        options.has("force-with-lease").then(|| Verdict::ask("This push replaces commits that are already published."))
    }
}
