//! The few facts about a repository that its files give away, without starting git.

use std::path::{Path, PathBuf};

use super::{process, read_text};
use crate::handler::Call;

pub struct Repository {
    /// The checkout's own git directory.
    pub own: PathBuf,
    /// The one that all worktrees share.
    pub common: PathBuf,
}

impl Repository {
    pub fn around(directory: &Path) -> Option<Self> {
        let mark = directory.ancestors().map(|directory| directory.join(".git")).find(|mark| mark.exists())?;
        let pointer = read_text(&mark).and_then(|text| Some(mark.parent()?.join(text.strip_prefix("gitdir:")?.trim())));
        let own = pointer.unwrap_or(mark);
        let common = read_text(&own.join("commondir")).map_or_else(|| own.clone(), |path| own.join(path.trim()));
        Some(Self { own, common })
    }

    /// `None` when the head is detached.
    pub fn branch(&self, call: &Call) -> Option<String> {
        match read_text(&self.own.join("HEAD"))?.trim().strip_prefix("ref: refs/heads/")? {
            // The references are kept in a reftable, which only git reads.
            ".invalid" => {
                Some(process::git(call.caller, &self.own, &["symbolic-ref", "--short", "HEAD"])?.trim().to_owned())
            }
            branch => Some(branch.to_owned()),
        }
    }

    pub fn default_branch(&self) -> Option<String> {
        let remote = read_text(&self.common.join("refs/remotes/origin/HEAD"));
        let named = remote.as_deref().and_then(|head| head.trim().strip_prefix("ref: refs/remotes/origin/"));
        named.or_else(|| ["main", "master"].into_iter().find(|name| self.has_branch(name))).map(str::to_owned)
    }

    pub fn has_branch(&self, name: &str) -> bool {
        let reference = format!("refs/heads/{name}");
        let is_packed = |packed: String| packed.contains(&format!(" {reference}\n"));
        self.common.join(&reference).is_file() || read_text(&self.common.join("packed-refs")).is_some_and(is_packed)
    }
}
