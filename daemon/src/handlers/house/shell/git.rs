//! Habits around git and GitHub.

use hooks_analyzer::shell::{Command, Git, Syntax, Word, wildcard_matches};
use schemars::JsonSchema;
use serde::Deserialize;

use super::{SHELL_RULE, commands};
use crate::config::Words;
use crate::handler::Call;
use crate::handlers::house::support::repository::Repository;
use crate::handlers::house::support::text::{Pattern, pattern};
use crate::handlers::house::support::{Configured, configured, plain, process};
use crate::registry::{Build, Meta};
use crate::verdict::Verdict;

const STASH_REASON: &str = "MUST_STASH_BECAUSE";
const GITHUB_RULE: Meta = Meta { priority: 40, tags: &["workflow", "github", "blocking"], ..SHELL_RULE };

pub static GIT_STASH: Meta = Meta {
    name: "git_stash",
    summary: "Refuses a new stash unless the command sets `MUST_STASH_BECAUSE` to a reason.",
    priority: 20,
    tags: &["safety", "git", "blocking"],
    build: Build::Handler(|_| plain(new_stash)),
    ..SHELL_RULE
};

pub static GH_ISSUE_COMMENTS: Meta = Meta {
    name: "gh_issue_comments",
    summary: "Refuses `gh issue view` without the comments.",
    build: Build::Handler(|_| plain(|call| commands(call).find_map(|command| bare_view(command, "issue")))),
    ..GITHUB_RULE
};

pub static GH_PR_COMMENTS: Meta = Meta {
    name: "gh_pr_comments",
    summary: "Refuses `gh pr view` without the comments.",
    build: Build::Handler(|_| plain(|call| commands(call).find_map(|command| bare_view(command, "pr")))),
    ..GITHUB_RULE
};

pub static PROTECTED_BRANCHES: Meta = Meta {
    name: "protected_branches",
    summary: "Refuses a push to `main`, `master` or other listed branches.",
    events: SHELL_RULE.events,
    priority: 20,
    tags: &["recipe", "safety", "git", "blocking"],
    level: SHELL_RULE.level,
    ..configured::<Branches>()
};

fn new_stash(call: &Call) -> Option<Verdict> {
    // An assignment that is not exported reaches no command, so it is looked for in the text.
    static ASSIGNED: Pattern = pattern!(r#"(?m)(?:^|[;&|(]) *MUST_STASH_BECAUSE=(?:" *[^" ]|' *[^' ]|[A-Za-z0-9])"#);
    let stashes = |command: &&Command| {
        let Some(git) = command.git().filter(|git| git.subcommand == "stash") else { return false };
        // After an option, a word such as `list` is a message or a path.
        let action = git.arguments.first().map(Word::as_str).filter(|word| !word.starts_with('-'));
        matches!(action, None | Some("push" | "save")) && !git.options.has_any("h help")
    };
    let has_reason = |command: &Command| {
        command.variable(STASH_REASON).is_some_and(|reason| !reason.as_str().trim().is_empty())
            || call.action.command().is_some_and(|text| {
                let is_unquoted = |at: usize| shlex::split(&text[..at]).is_some();
                text.contains(STASH_REASON) && ASSIGNED.find(text).is_some_and(|hit| is_unquoted(hit.start()))
            })
    };
    commands(call).filter(stashes).any(|command| !has_reason(command)).then(|| {
        Verdict::deny(format!(
            "A stash is easily forgotten or dropped, and the work with it. Make a work-in-progress commit instead. If \
             only a stash will do, say why: {STASH_REASON}=\"the reason\" git stash"
        ))
    })
}

fn bare_view(command: &Command, kind: &str) -> Option<Verdict> {
    const VIEW: Syntax = Syntax::new("c|comments json= q|jq= t|template= R|repo= w|web h|help");
    let options = (command.program() == "gh").then(|| VIEW.read(command.arguments()))?;
    let has_field =
        options.values("json").any(|fields| fields.as_str().split(',').any(|field| field.trim() == "comments"));
    let has_flag = options.has("comments") && options.value("comments").is_none_or(|value| value.as_str() != "false");
    if (options.operand(0), options.operand(1)) != (Some(kind), Some("view"))
        || has_field
        || has_flag
        || options.has("help")
    {
        return None;
    }
    let mut words: Vec<String> = command.words.iter().map(Word::to_string).collect();
    let list =
        words.iter().rposition(|word| word.starts_with("--json")).map(|at| at + usize::from(words[at] == "--json"));
    match list.and_then(|at| words.get_mut(at)) {
        Some(fields) => fields.push_str(",comments"),
        None => words.push("--comments".to_owned()),
    }
    let is_plain = |word: &str| {
        !word.is_empty() && word.chars().all(|letter| letter.is_alphanumeric() || ",=/-_.:".contains(letter))
    };
    let quoted =
        words.iter().map(|word| if is_plain(word) { word.into() } else { shlex::try_quote(word).unwrap_or_default() });
    let corrected = quoted.collect::<Vec<_>>().join(" ");
    Some(Verdict::deny(format!(
        "The comments often change or settle what the description says. Read them too: {corrected}"
    )))
}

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
