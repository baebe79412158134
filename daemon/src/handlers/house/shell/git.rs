//! Habits around git and GitHub.

use hooks_analyzer::shell::{Command, Syntax, Word};

use super::{SHELL_RULE, commands};
use crate::handler::Call;
use crate::handlers::house::support::plain;
use crate::handlers::house::support::text::{Pattern, pattern};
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
