//! A git checkout, and the commits that a change is measured from.

use std::ffi::OsStr;
use std::io;
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};

use anyhow::{Context, anyhow, bail};

use crate::git;

#[derive(Clone)]
pub struct Repository {
    pub top: PathBuf,
    git_directory: PathBuf,
    is_shallow: bool,
}

impl Repository {
    pub fn around(directory: &Path) -> anyhow::Result<Self> {
        let facts =
            git::output(directory, ["rev-parse", "--is-shallow-repository", "--absolute-git-dir", "--show-toplevel"])
                .context("--diff and --staged need the git program and a repository")?;
        let [shallow, git_directory, top, ..] = facts.split(|byte| *byte == b'\n').collect::<Vec<_>>()[..] else {
            bail!("git names no working tree for {}", directory.display());
        };
        let [top, git_directory] = [top, git_directory].map(|path| PathBuf::from(OsStr::from_bytes(path)));
        Ok(Self { top, git_directory, is_shallow: shallow == b"true" })
    }

    /// Where the work since `base` starts and, during a merge, the commits that are being merged in.
    pub fn starting_points(&self, base: &str) -> anyhow::Result<Vec<String>> {
        let start = match self.line(&["merge-base", "--end-of-options", base, "HEAD"]) {
            Ok(commit) => commit,
            // Before the first commit, everything is new.
            Err(_) if self.is_unborn() => self.line(&["hash-object", "-t", "tree", "--stdin"])?,
            Err(_) => return Err(self.lack_of(base)),
        };
        let merged = std::fs::read_to_string(self.git_directory.join("MERGE_HEAD")).unwrap_or_default();
        Ok([start].into_iter().chain(merged.split_whitespace().map(String::from)).collect())
    }

    pub(super) fn output(&self, arguments: &[&str]) -> io::Result<Vec<u8>> {
        git::output(&self.top, arguments)
    }

    /// git may pass a file through a filter to see whether it has changed, and a filter is a program of the
    /// repository's choosing.
    pub(super) fn output_without_filters(&self, arguments: &[&str]) -> io::Result<Vec<u8>> {
        let keys = self.output(&["config", "-z", "--name-only", "--get-regexp", r"^filter\."]).unwrap_or_default();
        let mut git = git::command(&self.top);
        for (index, key) in git::records(&keys).enumerate() {
            git.env("GIT_CONFIG_COUNT", (index + 1).to_string());
            git.env(format!("GIT_CONFIG_KEY_{index}"), OsStr::from_bytes(key));
            git.env(format!("GIT_CONFIG_VALUE_{index}"), "");
        }
        git::run(git.args(arguments))
    }

    fn line(&self, arguments: &[&str]) -> io::Result<String> {
        Ok(String::from_utf8_lossy(&self.output(arguments)?).trim().to_owned())
    }

    fn knows(&self, revision: &str) -> bool {
        self.output(&["rev-parse", "--verify", "--end-of-options", &format!("{revision}^{{commit}}")]).is_ok()
    }

    fn is_unborn(&self) -> bool {
        self.output(&["rev-parse", "--verify", "HEAD"]).is_err()
    }

    /// Says why `base` gives no starting point, and which command gets one.
    fn lack_of(&self, base: &str) -> anyhow::Error {
        let remotes = self.line(&["remote"]).unwrap_or_default();
        let named = base.split_once('/').filter(|(remote, _)| remotes.lines().any(|known| known == *remote));
        let usual = remotes.lines().find(|remote| *remote == "origin").or(remotes.lines().next());
        let is_known = self.knows(base);
        let is_branch = !base.contains(['~', '^', '@', ':']) && !base.chars().all(|letter| letter.is_ascii_hexdigit());
        let refspec = match named {
            _ if is_known || !is_branch => None,
            Some((remote, branch)) => Some(format!("{branch}:refs/remotes/{remote}/{branch}")),
            None => Some(format!("{base}:{base}")),
        };
        let words = ["git", "fetch"].into_iter().chain(self.is_shallow.then_some("--unshallow"));
        let words = words.chain(named.map(|(remote, _)| remote).or(usual)).chain(refspec.as_deref());
        let fetch = shlex::try_join(words).unwrap_or_default();
        match (self.is_shallow, is_known) {
            (true, _) => anyhow!("this shallow clone lacks the history back to `{base}`. Get it with:\n  {fetch}"),
            (false, true) => anyhow!("`{base}` and HEAD have no commit in common"),
            (false, false) if usual.is_some() && is_branch => {
                anyhow!("`{base}` is no commit in this clone. If the remote has it, get it with:\n  {fetch}")
            }
            (false, false) => anyhow!("`{base}` is no commit in this repository"),
        }
    }
}
