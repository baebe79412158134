//! Things that the agent is told without having to ask.

use std::collections::BTreeMap;
use std::io::Write;
use std::path::Path;
use std::time::Duration;

use schemars::JsonSchema;
use serde::Deserialize;

use crate::config::Words;
use crate::event::EventKind::{CwdChanged, PreToolUse, SessionStart, UserPromptSubmit};
use crate::files;
use crate::handler::{Call, Subscription};
use crate::handlers::house::support::{
    AT_PROMPT, AT_START, Configured, HOUSE_RULE, configured, count, effect, for_tools, is_first_time, names_tool,
    plain, process, read_text, storage, text,
};
use crate::registry::{Build, Meta};
use crate::verdict::Verdict;

/// Leaves room for other handlers in the 10,000 characters that the client passes on.
const MAX_CHOSEN_CHARACTERS: usize = 8000;
const MAX_GIT_CHARACTERS: usize = 3000;

pub static GIT_CONTEXT_INJECTOR: Meta = Meta {
    name: "git_context_injector",
    summary: "Gives the agent the branch and the changed files with each prompt.",
    events: AT_PROMPT,
    priority: 20,
    tags: &["workflow", "git", "context-injection", "runs-program"],
    is_on_by_default: true,
    ..configured::<GitStatus>()
};

pub static RECENT_COMMITS: Meta = Meta {
    name: "recent_commits",
    summary: "Gives the agent the latest commits when a session begins.",
    events: AT_START,
    tags: &["recipe", "git", "context-injection", "runs-program"],
    ..configured::<RecentCommits>()
};

pub static COMPACTION_CONTEXT: Meta = Meta {
    name: "compaction_context",
    summary: "Gives the agent chosen text or files again after a compaction.",
    events: AT_START,
    tags: &["recipe", "context-injection"],
    ..configured::<Chosen>()
};

pub static PROMPT_CONTEXT: Meta = Meta {
    name: "prompt_context",
    summary: "Gives the agent chosen text or files with each prompt.",
    events: AT_PROMPT,
    tags: &["recipe", "context-injection"],
    ..configured::<Chosen>()
};

pub static FIRST_USE_NOTE: Meta = Meta {
    name: "first_use_note",
    summary: "Gives the agent a note the first time that it uses a tool in a session.",
    events: &[Subscription::to(PreToolUse)],
    tags: &["recipe", "context-injection"],
    ..configured::<FirstUse>()
};

pub static DIRENV: Meta = Meta {
    name: "direnv",
    summary: "Loads the variables of an allowed `.envrc` into the agent's shell commands.",
    events: &[Subscription::to(SessionStart), Subscription::to(CwdChanged)],
    tags: &["recipe", "environment", "runs-program"],
    build: Build::Handler(|_| effect(direnv)),
    ..HOUSE_RULE
};

pub static CRITICAL_THINKING_ADVISORY: Meta = Meta {
    name: "critical_thinking_advisory",
    summary: "Now and then, asks the agent to question the approach that a long prompt proposes.",
    events: AT_PROMPT,
    priority: 55,
    tags: &["advisory"],
    ..configured::<Nudge>()
};

pub static POST_CLEAR_AUTO_EXECUTE: Meta = Meta {
    name: "post_clear_auto_execute",
    summary: "Tells the agent to act on the first prompt after `/clear` at once.",
    events: &[Subscription::to(UserPromptSubmit), Subscription::to(SessionStart)],
    priority: 54,
    tags: &["advisory"],
    build: Build::Handler(|_| plain(after_clear)),
    ..HOUSE_RULE
};

#[derive(Deserialize, JsonSchema)]
#[serde(default)]
struct GitStatus {
    /// How many changed files are named. The rest are counted.
    max_files: usize,
}

impl Default for GitStatus {
    fn default() -> Self {
        Self { max_files: 30 }
    }
}

impl Configured for GitStatus {
    fn judge(&self, call: &Call) -> Option<Verdict> {
        let arguments = ["-c", "core.quotePath=false", "status", "--porcelain", "--branch"];
        let status = process::git(call.caller, call.action.checkout(), &arguments)?;
        let mut lines = status.lines();
        let branch = lines.next()?.trim_start_matches("## ");
        let files = text::list(&lines.collect::<Vec<_>>(), self.max_files, "\n");
        let files = if files.is_empty() { "The working tree is clean." } else { &files };
        Some(Verdict::context(text::clip(&format!("git status, on branch {branch}:\n{files}"), MAX_GIT_CHARACTERS)))
    }
}

#[derive(Deserialize, JsonSchema)]
#[serde(default)]
struct RecentCommits {
    /// How many commits.
    count: u32,
}

impl Default for RecentCommits {
    fn default() -> Self {
        Self { count: 10 }
    }
}

impl Configured for RecentCommits {
    fn judge(&self, call: &Call) -> Option<Verdict> {
        let arguments = ["log", "--no-show-signature", "--format=%h %as %s", "-n", &self.count.to_string()];
        let log = process::git(call.caller, call.action.checkout(), &arguments).filter(|log| !log.is_empty())?;
        Some(Verdict::context(text::clip(&format!("Recent commits:\n{}", log.trim_end()), MAX_GIT_CHARACTERS)))
    }
}

#[derive(Default, Deserialize, JsonSchema)]
#[serde(default)]
struct Chosen {
    /// The text to give.
    text: String,
    /// Files in the project whose content is given. They are read each time.
    files: Words,
}

impl Configured for Chosen {
    fn judge(&self, call: &Call) -> Option<Verdict> {
        if call.event.kind == SessionStart && call.event.text("source") != Some("compact") {
            return None;
        }
        let (root, mut verdict) = (call.action.checkout(), Verdict::default());
        let mut parts = vec![self.text.trim().to_owned()];
        for name in self.files.as_slice() {
            match read_text(&root.join(name)) {
                Some(content) => parts.push(format!("From {name}:\n{}", content.trim())),
                None if is_first_time(call, name) => {
                    verdict
                        .messages
                        .push(format!("hooks-daemon cannot read {name}, which the config gives as context."));
                }
                None => {}
            }
        }
        verdict.context.push(text::clip(parts.join("\n\n").trim(), MAX_CHOSEN_CHARACTERS));
        Some(verdict)
    }
}

#[derive(Default, Deserialize, JsonSchema)]
#[serde(default)]
struct FirstUse {
    /// A note for each tool, such as `{Bash: "Use the scripts in bin/."}`. A name may end in `*`.
    notes: BTreeMap<String, String>,
}

impl Configured for FirstUse {
    fn judge(&self, call: &Call) -> Option<Verdict> {
        let tool = call.event.tool_name()?;
        // A subagent has not seen what its parent was told.
        let agent = call.event.text("agent_id").unwrap_or_default();
        let due = self
            .notes
            .iter()
            .filter(|(tools, _)| names_tool(tools, tool) && is_first_time(call, &format!("first use {tools} {agent}")));
        Some(due.map(|(_, note)| Verdict::context(note)).collect())
    }

    fn events(&self) -> Option<Vec<Subscription>> {
        Some(self.notes.keys().map(|tools| for_tools(PreToolUse, &[tools])).collect())
    }
}

fn direnv(call: &Call, _: &Verdict) -> Option<Verdict> {
    let file = call.caller.variable("CLAUDE_ENV_FILE")?;
    let directory = call.event.text("new_cwd").map_or(call.action.directory(), Path::new);
    let mut command = process::command(call.caller, directory, "direnv");
    let outcome = match process::run(command.args(["export", "bash"]), Vec::new(), Duration::from_secs(20)) {
        Ok(outcome) if outcome.succeeded() => outcome,
        Ok(outcome) => {
            let cause = text::clip(&text::without_controls(&outcome.stderr), 400);
            return Some(Verdict::message(format!("direnv loaded nothing. {}", cause.trim())));
        }
        Err(error) => {
            return is_first_time(call, "direnv").then(|| Verdict::message(format!("Cannot run direnv: {error}.")));
        }
    };
    let opened = files::open_private_log(Path::new(file));
    storage::complain("CLAUDE_ENV_FILE", opened.and_then(|mut file| writeln!(file, "\n{}", outcome.stdout)))
}

#[derive(Deserialize, JsonSchema)]
#[serde(default)]
struct Nudge {
    /// The chance, from 0 to 1, for a prompt of 80 characters or more. Nudges are at least three such prompts apart.
    probability: f64,
}

impl Default for Nudge {
    fn default() -> Self {
        Self { probability: 0.2 }
    }
}

impl Configured for Nudge {
    fn judge(&self, call: &Call) -> Option<Verdict> {
        const NUDGES: [&str; 3] = [
            "Before you start: is this the real problem, or a symptom of another? Say so if you think it is.",
            "If you know a simpler or safer way to this goal than the one proposed, put it to the user first.",
            "Check what this request assumes against the code, and speak up where the two disagree.",
        ];
        let prompt = call.event.text("prompt").filter(|prompt| !prompt.starts_with("<task-notification>"))?;
        prompt.chars().nth(79)?;
        let (number, session) = (count(call, "long prompts"), call.session());
        let is_rested = session.load::<u64>("last-nudge").is_none_or(|last| number.saturating_sub(last) >= 3);
        (is_rested && fastrand::f64() < self.probability).then(|| {
            _ = session.save("last-nudge", &number);
            Verdict::context(NUDGES[fastrand::usize(..NUDGES.len())])
        })
    }
}

fn after_clear(call: &Call) -> Option<Verdict> {
    const KEY: &str = "post_clear_auto_execute";
    if call.event.kind == SessionStart {
        // Any other start uses up the one time.
        if call.event.text("source") != Some("clear") {
            count(call, KEY);
        }
        return None;
    }
    let text = "The conversation was cleared on purpose. Take this prompt as the task and begin it now.";
    is_first_time(call, KEY).then(|| Verdict::context(text))
}
