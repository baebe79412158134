//! Branches that the agent may not push to.

use hooks_analyzer::shell::{Command, Git, Word, wildcard_matches};
use schemars::JsonSchema;
use serde::Deserialize;

use super::{SHELL_RULE, commands};
use crate::config::Words;
use crate::handler::Call;
use crate::handlers::house::support::repository::Repository;
use crate::handlers::house::support::{Configured, configured, process};
use crate::registry::Meta;
use crate::verdict::Verdict;

pub static PROTECTED_BRANCHES: Meta = Meta {
    name: "protected_branches",
    summary: "Refuses a push to `main`, `master` or other listed branches.",
    events: SHELL_RULE.events,
    priority: 20,
    tags: &["recipe", "safety", "git", "blocking"],
    level: SHELL_RULE.level,
    ..configured::<Branches>()
};

#[derive(Deserialize, JsonSchema)]
#[serde(default)]
struct Branches {
    /// Their names, in which `*` matches anything.
    branches: Words,
    /// Refuse a commit on them too.
    commits: bool,
}

impl Default for Branches {
    fn default() -> Self {
        Self { branches: Words::Many(vec!["main".to_owned(), "master".to_owned()]), commits: false }
    }
}

impl Configured for Branches {
    fn judge(&self, call: &Call) -> Option<Verdict> {
        // Where an earlier part of the same command has switched to.
        let mut entered: Option<String> = None;
        for git in commands(call).filter_map(Command::git).filter(|git| !git.options.has("dry-run")) {
            let repository = || Repository::around(git.directory.path());
            let current = || entered.clone().or_else(|| repository()?.branch(call));
            let touched = match git.subcommand {
                "push" => self.destinations(call, &git, current(), repository()),
                "commit" if self.commits => Vec::from_iter(current()),
                "checkout" | "switch" => {
                    let made =
                        ["b", "B", "create", "force-create", "orphan"].iter().find_map(|name| git.options.value(name));
                    let is_branch =
                        |name: &&str| self.protects(name) || repository().is_some_and(|at| at.has_branch(name));
                    let named = git.options.operand(0).filter(|_| git.options.operands.len() == 1).filter(is_branch);
                    entered = made.map(Word::as_str).or(named).map(str::to_owned).or(entered);
                    continue;
                }
                _ => continue,
            };
            if let Some(branch) = touched.iter().find(|branch| self.protects(branch)) {
                return Some(Verdict::deny(format!(
                    "{branch} is a protected branch, so do not {} to it. Work on another (git switch -c NAME), push that \
                     and open a pull request.",
                    git.subcommand
                )));
            }
        }
        None
    }
}

impl Branches {
    fn protects(&self, branch: &str) -> bool {
        self.branches.as_slice().iter().any(|pattern| wildcard_matches(pattern, branch))
    }

    /// The remote's branches that a push would change.
    fn destinations(
        &self,
        call: &Call,
        git: &Git,
        current: Option<String>,
        repository: Option<Repository>,
    ) -> Vec<String> {
        let existing =
            || self.branches.as_slice().iter().filter(|name| repository.as_ref().is_some_and(|at| at.has_branch(name)));
        if git.options.has_any("all branches mirror") {
            return existing().cloned().collect();
        }
        let specs = git.options.operands.get(1..).unwrap_or_default();
        if specs.is_empty() && !git.options.has("tags") {
            // With `push.default=upstream`, that may have another name than the current branch.
            let arguments = ["rev-parse", "--abbrev-ref", "@{push}"];
            let pushed = || {
                Some(process::git(call.caller, git.directory.path(), &arguments)?.trim().split_once('/')?.1.to_owned())
            };
            let has_stayed = repository.as_ref().and_then(|at| at.branch(call)) == current;
            return current.into_iter().chain(has_stayed.then(pushed).flatten()).collect();
        }
        let mut branches = Vec::new();
        for spec in specs {
            let destination = spec.as_str().trim_start_matches('+').rsplit(':').next().unwrap_or_default();
            match destination.trim_start_matches("refs/").trim_start_matches("heads/") {
                "" => branches.extend(existing().cloned()),
                // An unknown word is most often the current branch's name, from a substitution.
                name if matches!(name, "HEAD" | "@") || spec.known().is_none() && !self.protects(name) => {
                    branches.extend(current.clone())
                }
                name if name.contains('*') => {
                    branches.extend(existing().filter(|branch| wildcard_matches(name, branch)).cloned())
                }
                name => branches.push(name.to_owned()),
            }
        }
        branches
    }
}
