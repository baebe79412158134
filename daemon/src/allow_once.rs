//! Lifting one stop. A denial shows the user an id, and the prompt `allow-once ID` lets that very action through once.

use std::fs;
use std::hash::BuildHasher;
use std::io::Write;
use std::path::PathBuf;

use hooks_analyzer::Level;
use rustc_hash::FxBuildHasher;
use serde_json::Value;

use crate::attempt::Attempt;
use crate::event::EventKind;
use crate::files;
use crate::handler::{Call, Subscription};
use crate::locate::stable_hash;
use crate::log::Outcome;
use crate::verdict::Verdict;

pub(crate) static PROMPTS: Subscription = Subscription::to(EventKind::UserPromptSubmit);

const KEYWORD: &str = "allow-once";
const ID_LENGTH: usize = 6;
/// The session's file of the actions that were denied, a [`Print`] a line.
const DENIED: &str = "denied";
/// The agent words these anew each time, and they change nothing of what a command does.
const INCIDENTAL: [&str; 2] = ["description", "timeout"];

/// Names an action in full. The id is its start.
struct Print(String);

impl Print {
    fn of(call: &Call) -> Self {
        let fields = call.event.tool_input().as_object().into_iter().flatten();
        let is_shell = call.action.command().is_some();
        let mut fields: Vec<_> = fields.filter(|(key, _)| !is_shell || !INCIDENTAL.contains(&key.as_str())).collect();
        fields.sort_by_key(|(key, _)| *key);
        let hash = FxBuildHasher.hash_one((call.event.tool_name(), call.action.directory(), fields));
        Self(format!("{:016x}", stable_hash(&hash.to_le_bytes())))
    }

    fn id(&self) -> &str {
        &self.0[..ID_LENGTH]
    }

    /// It exists from the user's prompt until the action passes.
    fn grant(&self, call: &Call) -> PathBuf {
        call.session().file(&format!("allowed-{}", self.0))
    }
}

/// An action that the handlers would deny.
pub(crate) struct Stop(Print);

impl Stop {
    pub fn of(call: &Call, verdict: &Verdict, attempt: &Attempt) -> Option<Self> {
        let is_denied = Outcome::in_effect(call, verdict) == Outcome::Deny;
        (is_denied && announces_action(call) && !attempt.is_trial).then(|| Self(Print::of(call)))
    }

    /// Uses up the user's grant, if there is one. Only one of several parallel calls can delete the file.
    pub fn is_lifted(&self, call: &Call, attempt: &Attempt) -> bool {
        let is_granted = fs::remove_file(self.0.grant(call)).is_ok();
        if is_granted {
            attempt.begin(KEYWORD);
        }
        is_granted || attempt.has_begun_earlier(KEYWORD)
    }

    /// Takes the objections out. The client's own permission rules still apply.
    pub fn lift(&self, verdict: &mut Verdict, attempt: &Attempt) {
        let (id, handlers) = (self.0.id(), verdict.handlers(Level::Ask).join(", "));
        verdict.objections.retain(|objection| objection.level == Level::Warn);
        verdict.findings.retain(|finding| finding.level == Level::Warn);
        verdict.approves = false;
        verdict.messages.push(format!("hooks-daemon let this step past {handlers} once, as you asked."));
        attempt.progress().note = format!("{KEYWORD} {id} used: passed {handlers}");
    }

    /// The id goes into the message, which the agent does not see.
    pub fn offer(&self, call: &Call, verdict: &mut Verdict) {
        let path = call.session().file(DENIED);
        let line = format!("{}\n", self.0.0);
        let remembered = files::open_private_log(&path).and_then(|mut file| file.write_all(line.as_bytes()));
        let handlers = verdict.handlers(Level::Ask).join(", ");
        verdict.messages.push(match remembered {
            Ok(()) => {
                format!("Stopped by {handlers}. To let it through once, reply with just: {KEYWORD} {}", self.0.id())
            }
            Err(error) => {
                format!("Stopped by {handlers}. It cannot be lifted, as {} cannot be written: {error}.", path.display())
            }
        });
    }
}

/// Takes the user's `allow-once ID`, and denies a tool call that would say it in the user's place.
pub(crate) fn listen(call: &Call, attempt: &Attempt) -> Verdict {
    if announces_action(call) && speaks_for_the_user(call) {
        let mut verdict = Verdict::deny("Only the user can lift a stop. Say what you need, and why.");
        verdict.objections[0].handler = "hooks-daemon".to_owned();
        return verdict;
    }
    let Some(id) = requested_id(call) else { return Verdict::default() };
    let Some(print) = denied(call).into_iter().rfind(|print| print.id() == id) else {
        return Verdict::message("hooks-daemon has stopped nothing with that id in this session.");
    };
    if let Err(error) = files::replace_private(&print.grant(call), b"") {
        return Verdict::message(format!("hooks-daemon cannot note that this step is allowed: {error}."));
    }
    attempt.progress().note = format!("{KEYWORD} {id} granted");
    let context =
        "The user has lifted one stop. Repeat the refused tool call exactly as it was, and it will pass once.";
    Verdict { context: vec![context.to_owned()], ..Verdict::message("hooks-daemon will let that step through once.") }
}

fn announces_action(call: &Call) -> bool {
    matches!(call.event.kind, EventKind::PreToolUse | EventKind::PreSkillShellCommand)
}

/// A prompt from a schedule, a task or another agent is not the user's.
fn requested_id<'a>(call: &Call<'a>) -> Option<&'a str> {
    let event = call.event;
    let is_typed = matches!(event.text("source"), None | Some("user" | "sdk")) && event.text("agent_id").is_none();
    let prompt = event.text("prompt").filter(|_| event.kind == EventKind::UserPromptSubmit && is_typed)?;
    let mut words = prompt.split_whitespace();
    let (first, id, third) = (words.next()?, words.next()?, words.next());
    (first == KEYWORD && third.is_none()).then_some(id)
}

fn denied(call: &Call) -> Vec<Print> {
    let lines = fs::read_to_string(call.session().file(DENIED)).unwrap_or_default();
    lines.lines().filter(|line| line.len() == 16 && line.is_ascii()).map(|line| Print(line.to_owned())).collect()
}

/// Whether the call holds the words with an id of this session, or hands them to a program that takes prompts.
fn speaks_for_the_user(call: &Call) -> bool {
    let mut mentions = Vec::new();
    after_keyword(call.event.tool_input(), &mut mentions);
    if mentions.is_empty() {
        return false;
    }
    let takes_prompts = call.action.commands().iter().any(|command| match command.program() {
        "hooks-daemon" => command.subcommand() == Some("handle"),
        program => program == "hooks-forward" || program == "claude",
    });
    let denied = denied(call);
    let ids: rustc_hash::FxHashSet<&str> = denied.iter().map(Print::id).collect();
    takes_prompts || mentions.iter().any(|rest| rest.trim_start().get(..ID_LENGTH).is_some_and(|id| ids.contains(id)))
}

fn after_keyword<'a>(value: &'a Value, found: &mut Vec<&'a str>) {
    match value {
        Value::String(text) => {
            found.extend(memchr::memmem::find_iter(text.as_bytes(), KEYWORD).map(|at| &text[at + KEYWORD.len()..]));
        }
        Value::Array(items) => items.iter().for_each(|item| after_keyword(item, found)),
        Value::Object(fields) => fields.values().for_each(|field| after_keyword(field, found)),
        _ => {}
    }
}
