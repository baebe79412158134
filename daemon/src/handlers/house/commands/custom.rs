//! The user's own commands and hook scripts.

use hooks_analyzer::{Globs, Level, Place};
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::Value;

use super::{Job, excerpt, with_time};
use crate::config::{Setup, Words, unknown_key};
use crate::event::EventKind::{self, *};
use crate::handler::{Call, Handler, Subscription};
use crate::handlers::house::support::process::Outcome;
use crate::handlers::house::support::{HOUSE_RULE, advise, for_tools, is_repeated_stop, limit_stop_loop, names_tool};
use crate::registry::{self, Build, Meta};
use crate::verdict::{Decision, Verdict};

const FILE_TOOLS: [&str; 4] = ["Write", "Edit", "MultiEdit", "NotebookEdit"];

macro_rules! subscriptions {
    ($($event:ident)*) => { &[$(Subscription::to($event)),*] };
}

pub static RUN_COMMAND: Meta = Meta {
    name: "run_command",
    summary: "Runs your own commands and hook scripts, on the event in whose section it stands.",
    events: subscriptions!(
        PostToolUse PreToolUse PermissionRequest PermissionDenied PostToolUseFailure PostToolBatch PreSkillShellCommand
        UserPromptSubmit UserPromptExpansion Stop SubagentStop SubagentStart StopFailure Interrupt SessionStart
        SessionEnd Setup PreCompact PostCompact PreModelSwitch PostModelSwitch TaskCreated TaskCompleted ConfigChange
        InstructionsLoaded CwdChanged FileChanged WorktreeRemove MessageDisplay Elicitation ElicitationResult
        Notification TeammateIdle DirectoryAdded StatusLine
    ),
    priority: 45,
    tags: &["recipe", "runs-program"],
    level: Level::Deny,
    options: registry::options::<Options>,
    build: Build::Handler(|setup| Box::new(Commands::read(setup))),
    ..HOUSE_RULE
};

#[derive(Default, Deserialize, JsonSchema)]
#[serde(default)]
struct Options {
    /// The commands, which run in this order. The list may also stand directly under `run_command`.
    #[schemars(with = "Vec<Entry>")]
    commands: Vec<Value>,
}

#[derive(Deserialize, JsonSchema)]
#[schemars(rename = "CommandEntry", deny_unknown_fields)]
struct Entry {
    /// A line for `sh`. `{file}`, `{command}` and `{test}` arrive as single arguments, and the event on standard input.
    #[serde(alias = "run")]
    command: String,
    /// Its name in messages.
    name: Option<String>,
    /// Only for these tools. A name may end in `*`. With `files` and no `tools`, the tools that write files.
    #[serde(default)]
    tools: Words,
    /// Only for files that match these globs.
    #[serde(default)]
    files: Globs,
    /// Not for files that match these globs.
    #[serde(default)]
    exclude: Globs,
    /// Seconds until it is stopped, with all that it started.
    #[serde(default = "a_minute")]
    timeout: u64,
    /// What its result does.
    #[serde(default)]
    action: Action,
    /// At Stop, how many times in a row it may send the agent back.
    #[serde(default = "thrice")]
    max_blocks: u32,
}

const ENTRY_KEYS: [&str; 9] =
    ["command", "run", "name", "tools", "files", "exclude", "timeout", "action", "max_blocks"];

fn a_minute() -> u64 {
    60
}

fn thrice() -> u32 {
    3
}

#[derive(Clone, Copy, Default, PartialEq, Deserialize, serde::Serialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
#[schemars(inline)]
enum Action {
    /// As the client treats a hook: exit 2 blocks, a JSON answer is obeyed, and another failure is shown to the user.
    #[default]
    Hook,
    /// Any failure blocks, with the output as the reason.
    #[serde(alias = "deny")]
    Block,
    /// The agent is told of a failure, and the step goes ahead.
    Warn,
    /// The agent is given the output.
    Context,
    /// Nobody is told anything.
    Silent,
}

struct Commands(Vec<(EventKind, Entry)>);

impl Commands {
    /// Each section has its own list, where other handlers have one set of options.
    fn read(setup: &mut Setup) -> Self {
        let mut entries = Vec::new();
        for event in RUN_COMMAND.events.iter().map(|on| on.event) {
            let settings = &setup.config.document["handlers"][event.section()][RUN_COMMAND.name];
            let path = format!("handlers.{}.run_command.commands", event.section());
            let listed = settings.get("commands").filter(|list| !list.is_null() && settings["enabled"] != false);
            let listed = listed.map(Vec::<Value>::deserialize).transpose().unwrap_or_else(|error| {
                setup.report_problem(format!("`{path}`: {error}"));
                None
            });
            for (index, value) in listed.into_iter().flatten().enumerate() {
                let value = if value.is_string() { serde_json::json!({"command": value}) } else { value };
                let keys = value.as_object().into_iter().flat_map(|entry| entry.keys());
                // A misspelt filter would run the command on everything.
                let stray = keys.map(String::as_str).find(|key| !ENTRY_KEYS.contains(key));
                match (stray, Entry::deserialize(&value)) {
                    (Some(key), _) => {
                        setup.report_problem(unknown_key(&format!("{path}[{index}]."), key, ENTRY_KEYS.into_iter()))
                    }
                    (None, Err(error)) => setup.report_problem(format!("`{path}[{index}]`: {error}")),
                    (None, Ok(entry)) => entries.push((event, entry.with_default_tools(event))),
                }
            }
        }
        Self(entries)
    }
}

impl Handler for Commands {
    fn acts_while_judging(&self) -> bool {
        true
    }

    fn handle(&self, call: &Call) -> Verdict {
        let entries = self.0.iter().filter(|(event, _)| *event == call.event.kind);
        entries.filter_map(|(_, entry)| entry.run(call)).collect()
    }

    fn subscriptions(&self) -> Option<Vec<Subscription>> {
        let needs =
            |(event, entry): &(_, Entry)| with_time(&[for_tools(*event, entry.tools.as_slice())], entry.timeout);
        Some(self.0.iter().flat_map(needs).collect())
    }
}

impl Entry {
    fn with_default_tools(mut self, event: EventKind) -> Self {
        let is_about_a_tool = matches!(event, PreToolUse | PostToolUse | PostToolUseFailure | PermissionRequest);
        let is_about_a_file = !self.files.is_empty() || {
            let script = super::template::Script::from(self.command.as_str());
            script.needs_file || script.needs_tests
        };
        if is_about_a_tool && is_about_a_file && self.tools.as_slice().is_empty() {
            self.tools = Words::Many(FILE_TOOLS.map(str::to_owned).into());
        }
        self
    }

    fn run(&self, call: &Call) -> Option<Verdict> {
        let (tools, tool) = (self.tools.as_slice(), call.event.tool_name().unwrap_or_default());
        let watched = || Some(Place::locate(call.event.text("file_path")?.into(), &call.project.root));
        let file = call.action.target().or_else(watched);
        let is_in = |globs: &Globs| file.as_ref().is_some_and(|file| globs.matches(&file.relative));
        let is_wanted = (tools.is_empty() || tools.iter().any(|list| names_tool(list, tool)))
            && (self.files.is_empty() || is_in(&self.files));
        if !is_wanted || is_in(&self.exclude) {
            return None;
        }
        let directory = call.action.checkout();
        let job = Job { line: &self.command, directory, seconds: self.timeout, file: file.as_ref(), path: None };
        let mut verdict = match (job.run(call)?, self.action) {
            (_, Action::Silent) => return None,
            (Err(error), _) => self.no_answer(call, format!("{} could not start: {error}.", job.title())),
            (Ok(outcome), _) if outcome.code.is_none() => self.no_answer(call, job.failure(&outcome)),
            (Ok(outcome), Action::Hook) => as_hook(call.event.kind, &job, &outcome),
            (Ok(outcome), Action::Context) if outcome.succeeded() => Verdict::context(excerpt(&outcome.output())),
            (Ok(outcome), _) if outcome.succeeded() => Verdict::default(),
            (Ok(outcome), Action::Block) => Verdict::deny(job.failure(&outcome)),
            (Ok(outcome), _) => advise(job.failure(&outcome)),
        };
        verdict.context.retain(|text| !text.is_empty());
        for objection in &mut verdict.objections {
            objection.handler = self.name.clone().unwrap_or_default();
        }
        // Context too sends the agent back to work, and saying it once is enough.
        if is_repeated_stop(call) && verdict.decision() != Some(Decision::Deny) {
            return Some(Verdict { messages: verdict.messages, ..Verdict::default() });
        }
        let name = self.name.clone().unwrap_or_else(|| job.title());
        Some(limit_stop_loop(call, &name, self.max_blocks, verdict))
    }

    /// A guard that gave no answer has not passed the step.
    fn no_answer(&self, call: &Call, cause: String) -> Verdict {
        let can_ask = self.action == Action::Block && call.event.kind == PreToolUse && !call.is_unattended();
        if can_ask { Verdict::ask(cause) } else { Verdict::message(cause) }
    }
}

fn as_hook(event: EventKind, job: &Job, outcome: &Outcome) -> Verdict {
    let answer = serde_json::from_str(&outcome.stdout).ok().filter(Value::is_object);
    let mut verdict = answer.as_ref().map(|answer| obey(event, answer)).unwrap_or_default();
    match outcome.code {
        Some(2) if verdict.decision() != Some(Decision::Deny) => {
            let reason = Some(excerpt(&outcome.stderr)).filter(|reason| !reason.is_empty());
            verdict.merge(Verdict::deny(reason.unwrap_or_else(|| job.failure(outcome))));
        }
        _ if answer.is_some() => {}
        Some(0) if matches!(event, SessionStart | UserPromptSubmit | UserPromptExpansion | PostModelSwitch) => {
            verdict.context.push(excerpt(&outcome.stdout));
        }
        Some(0) if event == StatusLine => verdict.context.push(outcome.stdout.trim().to_owned()),
        Some(0) => {}
        _ => verdict.messages.push(job.failure(outcome)),
    }
    verdict
}

fn obey(event: EventKind, answer: &Value) -> Verdict {
    let specific = &answer["hookSpecificOutput"];
    let first_text = |values: &[&Value]| values.iter().find_map(|value| value.as_str()).map(str::to_owned);
    let reasons = [
        &specific["permissionDecisionReason"],
        &specific["decision"]["message"],
        &answer["reason"],
        &answer["stopReason"],
    ];
    let reason = first_text(&reasons).unwrap_or_else(|| "The script gave no reason.".to_owned());
    let decision =
        first_text(&[&specific["permissionDecision"], &specific["decision"]["behavior"], &answer["decision"]]);
    let mut verdict = match decision.as_deref() {
        Some("deny" | "block") => Verdict::deny(reason),
        // At Stop a refusal would do the opposite of ending the turn.
        _ if answer["continue"] == false && !matches!(event, Stop | SubagentStop) => Verdict::deny(reason),
        Some("ask") => Verdict::ask(reason),
        other => Verdict { approves: matches!(other, Some("allow" | "approve")), ..Verdict::default() },
    };
    verdict.context.extend(first_text(&[&specific["additionalContext"]]));
    verdict.messages.extend(first_text(&[&answer["systemMessage"]]));
    verdict.updated_input = specific.get("updatedInput").filter(|input| input.is_object()).cloned();
    verdict
}
