//! Sending the agent back to work.

use std::path::PathBuf;

use hooks_analyzer::Level;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::Map;

use crate::config::{Config, SessionMode};
use crate::handler::Call;
use crate::handlers::house::support::text::{Pattern, pattern};
use crate::handlers::house::support::transcript::{self, Entry};
use crate::handlers::house::support::{
    AT_STOP, Configured, HOUSE_RULE, advise, configured, is_repeated_stop, plain, read_json, storage,
};
use crate::project::Project;
use crate::registry::{Build, Meta};
use crate::verdict::Verdict;
use crate::wire::Caller;

const PREFIX: &str = "STOPPING BECAUSE:";

pub static UNATTENDED_MODE: Meta = Meta {
    name: "unattended_mode",
    summary: "After `hooks-daemon set-mode unattended`, refuses the first stop of each turn.",
    events: AT_STOP,
    priority: 5,
    tags: &["workflow", "automation"],
    is_on_by_default: true,
    level: Level::Deny,
    build: Build::Handler(|_| plain(unattended)),
    ..HOUSE_RULE
};

pub static AUTO_CONTINUE_STOP: Meta = Meta {
    name: "auto_continue_stop",
    summary: "Refuses a stop that follows a failed check, asks leave to go on or gives no reason.",
    events: AT_STOP,
    priority: 15,
    tags: &["workflow", "automation", "yolo-mode"],
    level: Level::Deny,
    ..configured::<AutoContinue>()
};

pub static TASK_COMPLETION_CHECKER: Meta = Meta {
    name: "task_completion_checker",
    summary: "Has the agent go through a short checklist before it stops.",
    events: AT_STOP,
    tags: &["validation", "advisory", "workflow"],
    build: Build::Handler(|_| plain(|call| (!is_repeated_stop(call)).then(|| advise(CHECKLIST)))),
    ..HOUSE_RULE
};

pub static STOP_REMINDER: Meta = Meta {
    name: "stop_reminder",
    summary: "Gives the agent a reminder when it stops, with a probability and a cooldown.",
    events: AT_STOP,
    tags: &["recipe", "advisory"],
    ..configured::<Reminder>()
};

const CHECKLIST: &str = "Before you stop: is all that was asked for done, do the tests pass, is the work committed if \
                         it should be, and does the user know the outcome and what is left? See to any that is not.";

/// What `set-mode` chose.
#[derive(Deserialize, Serialize)]
pub struct ChosenMode {
    pub mode: SessionMode,
    pub custom_message: Option<String>,
}

impl ChosenMode {
    pub fn file(project: &Project, caller: &Caller) -> PathBuf {
        project.state_directory(caller).join("mode.json")
    }

    pub fn load(project: &Project, caller: &Caller, config: &Config) -> Self {
        let usual = Self { mode: config.daemon.default_mode, custom_message: None };
        Self::deserialize(read_json(&Self::file(project, caller))).unwrap_or(usual)
    }
}

fn unattended(call: &Call) -> Option<Verdict> {
    let chosen = ChosenMode::load(call.project, call.caller, &call.pipeline.config);
    let text = "This project is in unattended mode, so nobody will answer. Go on with the work, and stop only when \
                none is left.";
    (chosen.mode == SessionMode::Unattended && !is_repeated_stop(call))
        .then(|| Verdict::deny(format!("{text} {}", chosen.custom_message.unwrap_or_default()).trim_end()))
}

#[derive(Deserialize, JsonSchema)]
#[serde(default)]
struct AutoContinue {
    /// Refuse a stop unless a line of the last message begins with `STOPPING BECAUSE:`.
    force_explanation: bool,
    /// Refuse a stop that asks how to handle an error.
    continue_on_errors: bool,
}

impl Default for AutoContinue {
    fn default() -> Self {
        Self { force_explanation: true, continue_on_errors: true }
    }
}

impl Configured for AutoContinue {
    fn judge(&self, call: &Call) -> Option<Verdict> {
        static LEAVE: Pattern = pattern!(concat!(
            r"(?i)\b(?:(?:should|shall|may|can) (?:i|we)|(?:like|want|need) (?:me )?to|(?:ready|ok|okay|good) (?:for me )?to)",
            r" (?:now )?(?:continue|proceed|go ahead|go on|carry on|keep going|move on|start|begin)\b[^.?\n]*\?"
        ));
        static ERROR_HELP: Pattern = pattern!(concat!(
            r"(?i)\b(?:how (?:should i|would you like (?:me )?to|do you want (?:me )?to) (?:handle|proceed|fix|resolve)",
            r"|what (?:should i|would you like me to|do you want me to) do",
            r"|(?:should i|like me to|want me to) (?:fix|retry|try|investigate|debug))\b[^.?\n]*\?"
        ));
        if is_repeated_stop(call) {
            return None;
        }
        let (turn, message) = (transcript::last_turn(call), transcript::last_message(call));
        let last_reply = turn.iter().rfind(|entry| entry.is_assistant());
        if last_reply.is_some_and(|reply| reply.blocks("tool_use").any(|tool| tool["name"] == "AskUserQuestion")) {
            return None;
        }
        let reason = if last_check_failed(&turn) {
            "The last check that you ran failed. Find the cause, fix it and run the check again.".to_owned()
        } else if message.lines().any(|line| line.trim_start_matches([' ', '*', '#', '>']).starts_with(PREFIX)) {
            return None;
        } else if LEAVE.is_match(&message) {
            "Yes, continue. This project does not need you to ask before the next step.".to_owned()
        } else if self.continue_on_errors && ERROR_HELP.is_match(&message) {
            "Work out the cause yourself, take the fix that you judge best, and continue.".to_owned()
        } else if self.force_explanation {
            format!("Continue if work is left. If you have to stop, say why on a line that begins with `{PREFIX}`.")
        } else {
            return None;
        };
        Some(Verdict::deny(reason))
    }

    fn act(&self, call: &Call, verdict: &Verdict) -> Option<Verdict> {
        let refusal = verdict.objections.iter().find(|objection| objection.handler == AUTO_CONTINUE_STOP.name);
        let fields = [
            ("session_id", call.event.session_id()),
            ("decision", if refusal.is_some() { "deny" } else { "pass" }),
            ("reason", refusal.map_or("", |refusal| &refusal.reason)),
        ];
        let fields = Map::from_iter(fields.map(|(key, value)| (key.to_owned(), value.into())));
        _ = storage::log(&call.project.root, "stop-events.jsonl", fields);
        None
    }
}

fn last_check_failed(turn: &[Entry]) -> bool {
    static CHECK: Pattern = pattern!(concat!(
        r"(?:^|[ /;&|(])(?:pytest|ruff|mypy|bandit|shellcheck|phpunit|rspec|jest|vitest",
        r"|(?:npm|pnpm|yarn)(?: run)? (?:llm:)?test|(?:go|cargo|gradlew?|artisan|mvn|dotnet) test)\b"
    ));
    static FAILED: Pattern = pattern!(
        r"\bFAIL(?:ED|URES)?\b|(?i)\b[1-9][0-9]* (?:failed|failing|failures?|errors?)\b|\b(?:failures|errors): [1-9]"
    );
    let blocks = |kind| turn.iter().flat_map(move |entry| entry.blocks(kind));
    let Some(command) = blocks("tool_use").rfind(|tool| tool["name"] == "Bash") else { return false };
    let mut results = blocks("tool_result").filter(|result| result["tool_use_id"] == command["id"]);
    CHECK.is_match(command["input"]["command"].as_str().unwrap_or_default())
        && results
            .any(|result| result["is_error"] == true || FAILED.is_match(&transcript::content_text(&result["content"])))
}

#[derive(Deserialize, JsonSchema)]
#[serde(default)]
struct Reminder {
    /// What the agent is told.
    text: String,
    /// The chance for each stop, from 0 to 1.
    probability: f64,
    /// The least time between two reminders in a session.
    cooldown_seconds: u32,
}

impl Default for Reminder {
    fn default() -> Self {
        let text = "If this work made any documentation wrong, bring it up to date before you stop.".to_owned();
        Self { text, probability: 1.0, cooldown_seconds: 1800 }
    }
}

impl Configured for Reminder {
    fn judge(&self, call: &Call) -> Option<Verdict> {
        let (session, now) = (call.session(), jiff::Timestamp::now().as_second());
        let is_rested =
            session.load::<i64>("last-reminder").is_none_or(|last| now - last >= self.cooldown_seconds.into());
        (!is_repeated_stop(call) && is_rested && fastrand::f64() < self.probability).then(|| {
            _ = session.save("last-reminder", &now);
            advise(&self.text)
        })
    }
}
