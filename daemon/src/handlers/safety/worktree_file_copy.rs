//! Copying files out of a worktree, which goes round git's merge.

use std::path::{Path, PathBuf};

use hooks_analyzer::Globs;
use hooks_analyzer::shell::{Chunk, Effect};

use super::surroundings::Surroundings;
use super::{each_access, shell_guard};
use crate::handler::{Call, Handler};
use crate::registry::Meta;
use crate::verdict::Verdict;

pub(super) static META: Meta = Meta {
    priority: 15,
    tags: &["safety", "git", "blocking"],
    ..shell_guard("worktree_file_copy", "Denies copying files from a worktree into the main checkout.", |setup| {
        Box::new(WorktreeFileCopy { exclude: setup.scope().exclude })
    })
};

struct WorktreeFileCopy {
    exclude: Globs,
}

impl Handler for WorktreeFileCopy {
    fn handle(&self, call: &Call) -> Verdict {
        each_access(call, |access| {
            let source = match &access.effect {
                Effect::Copy { from, .. } | Effect::Move { from } => from.path(),
                Effect::Write { content, .. } => match content.chunks() {
                    [Chunk::File(path)] => path,
                    _ => return None,
                },
                _ => return None,
            };
            let (worktree, main) = worktree_of(source)?;
            let destination = access.target.path();
            let leaves = destination.starts_with(main) && !destination.starts_with(worktree);
            (leaves && !Surroundings::of(call).is_excluded(&self.exclude, destination)).then(|| {
                Verdict::deny(
                    "A copy out of a worktree overwrites whatever has changed in the other checkout, and leaves the history \
                     behind. Commit in the worktree, then `git merge` or `git cherry-pick` its branch.",
                )
            })
        })
    }
}

/// The worktree that holds a path, and its main checkout.
fn worktree_of(path: &Path) -> Option<(&Path, PathBuf)> {
    path.ancestors().find_map(|directory| {
        let parent = directory.parent()?;
        if parent.ends_with(".claude/worktrees") || parent.ends_with("untracked/worktrees") {
            return Some((directory, parent.parent()?.parent()?.to_owned()));
        }
        let link = Some(directory.join(".git")).filter(|link| link.is_file())?;
        let link = std::fs::read_to_string(link).ok()?;
        let (main, _) = link.strip_prefix("gitdir: ")?.split_once("/.git/worktrees/")?;
        Some((directory, directory.join(main).canonicalize().ok()?))
    })
}
