//! A verdict as the bytes that the client obeys.

use std::collections::HashSet;
use std::fmt::Write;
use std::path::Path;

use hooks_analyzer::Level;
use hooks_analyzer::report::cell_suffix;
use serde_json::{Map, Value, json};

use crate::event::EventKind::{self, *};
use crate::verdict::{Decision, Verdict};

/// The client replaces longer context with a preview.
const MAX_CHARACTERS: usize = 10_000;
const MAX_FINDINGS: usize = 25;
const UNATTENDED: &str = "This needs the user's approval, and nobody is there to give it. Find another way.";

/// Empty when there is nothing to say. Unset fields are left out, because a single `null` voids a deny.
pub(crate) fn render(event: EventKind, verdict: &Verdict, project: &Path, is_unattended: bool) -> Vec<u8> {
    if event == StatusLine {
        // A Python handler's part may bring its own bar.
        let parts: Vec<&str> = verdict.context.iter().map(|part| part.trim_start_matches("| ")).collect();
        return parts.join(" | ").into_bytes();
    }
    let (mut answer, mut specific) = (Map::new(), Map::new());
    let mut reason = describe(verdict, project, |level| level > Level::Warn);
    let mut context = verdict.context.clone();
    context.push(describe(verdict, project, |level| level == Level::Warn));
    let mut messages = verdict.messages.clone();

    let mut decision = verdict.decision();
    if decision == Some(Decision::Ask) && cannot_ask(event, is_unattended) {
        decision = Some(Decision::Deny);
        reason = format!("{reason}\n{UNATTENDED}");
    }
    match (event, decision) {
        (_, None) => {}
        (PreToolUse | PreSkillShellCommand, Some(Decision::Approve)) => {
            specific.insert("permissionDecision".into(), "allow".into());
        }
        (PreToolUse | PreSkillShellCommand, Some(stop)) => {
            specific.insert("permissionDecision".into(), if stop == Decision::Deny { "deny" } else { "ask" }.into());
            specific.insert("permissionDecisionReason".into(), reason.into());
        }
        (PermissionRequest, Some(Decision::Approve)) => {
            specific.insert("decision".into(), json!({"behavior": "allow"}));
        }
        (PermissionRequest, Some(Decision::Deny)) => {
            specific.insert("decision".into(), json!({"behavior": "deny", "message": reason}));
        }
        (_, Some(Decision::Approve)) => {}
        (_, Some(Decision::Deny)) if can_block(event) => {
            answer.insert("decision".into(), "block".into());
            answer.insert("reason".into(), reason.into());
        }
        (_, Some(Decision::Deny | Decision::Ask)) => messages.push(reason),
    }
    if let (PreToolUse, Some(input)) = (event, &verdict.updated_input) {
        specific.insert("updatedInput".into(), input.clone());
    }
    if !carries_context(event) {
        messages.append(&mut context);
    }
    insert_paragraphs(&mut specific, "additionalContext", context);
    insert_paragraphs(&mut answer, "systemMessage", messages);
    if !specific.is_empty() {
        specific.shift_insert(0, "hookEventName".into(), event.to_string().into());
        answer.insert("hookSpecificOutput".into(), specific.into());
    }
    // These two read any output as data: as summary instructions, and as a path.
    let takes_no_json = event == WorktreeCreate || event == PreCompact && !answer.contains_key("decision");
    if answer.is_empty() || takes_no_json { Vec::new() } else { Value::Object(answer).to_string().into_bytes() }
}

/// Whether an `ask` becomes a denial. A skill's shell line cannot prompt.
pub(crate) fn cannot_ask(event: EventKind, is_unattended: bool) -> bool {
    event == PreSkillShellCommand || event == PreToolUse && is_unattended
}

fn can_block(event: EventKind) -> bool {
    matches!(event, PostToolUse | PostToolUseFailure | PostToolBatch | UserPromptSubmit | UserPromptExpansion)
        || matches!(
            event,
            Stop | SubagentStop | PreCompact | PreModelSwitch | TaskCreated | TaskCompleted | ConfigChange
        )
}

fn carries_context(event: EventKind) -> bool {
    matches!(event, PreToolUse | PostToolUse | PostToolUseFailure | PostToolBatch | UserPromptSubmit)
        || matches!(event, UserPromptExpansion | Stop | SubagentStop | SubagentStart | SessionStart | PostModelSwitch)
}

fn insert_paragraphs(object: &mut Map<String, Value>, key: &str, mut paragraphs: Vec<String>) {
    paragraphs.retain(|paragraph| !paragraph.is_empty());
    if !paragraphs.is_empty() {
        object.insert(key.into(), paragraphs.join("\n\n").chars().take(MAX_CHARACTERS).collect::<String>().into());
    }
}

/// The objections and findings of the wanted levels, each under its handler's name. Advice is given once.
pub(crate) fn describe(verdict: &Verdict, project: &Path, is_wanted: impl Fn(Level) -> bool) -> String {
    let mut text = String::new();
    for objection in verdict.objections.iter().filter(|objection| is_wanted(objection.level)) {
        _ = writeln!(text, "[{}] {}", objection.handler, objection.reason);
    }
    let mut findings: Vec<_> = verdict.findings.iter().filter(|finding| is_wanted(finding.level)).collect();
    findings.sort_by_key(|finding| std::cmp::Reverse(finding.level));
    let mut advice_given = HashSet::new();
    for finding in findings.iter().take(MAX_FINDINGS) {
        let path = finding.path.strip_prefix(project).unwrap_or(&finding.path).display();
        let cell = cell_suffix(finding);
        _ = writeln!(text, "[{}] {path}{cell}:{}: {}", finding.check, finding.position.line, finding.message);
        for advice in finding.help.iter().flat_map(|help| help.lines()).filter(|line| advice_given.insert(*line)) {
            _ = writeln!(text, "  {advice}");
        }
    }
    if findings.len() > MAX_FINDINGS {
        _ = writeln!(text, "... and {} more.", findings.len() - MAX_FINDINGS);
    }
    text.pop();
    text
}

#[cfg(test)]
mod tests {
    use super::*;

    fn rendered(event: EventKind, verdicts: impl IntoIterator<Item = Verdict>, is_unattended: bool) -> Value {
        let bytes = render(event, &verdicts.into_iter().collect(), Path::new("/project"), is_unattended);
        if bytes.is_empty() { Value::Null } else { serde_json::from_slice(&bytes).unwrap() }
    }

    fn approval() -> Verdict {
        Verdict { approves: true, ..Verdict::default() }
    }

    #[test]
    fn no_opinion_is_empty() {
        assert_eq!(rendered(PreToolUse, [], false), Value::Null);
        assert_eq!(rendered(PreCompact, [Verdict::message("hello")], false), Value::Null);
    }

    #[test]
    fn deny_beats_ask_and_approval_and_reasons_merge() {
        let answer = rendered(PreToolUse, [approval(), Verdict::deny("one"), Verdict::ask("two")], false);
        assert_eq!(answer["hookSpecificOutput"]["permissionDecision"], "deny");
        assert_eq!(answer["hookSpecificOutput"]["permissionDecisionReason"], "[] one\n[] two");
    }

    #[test]
    fn ask_becomes_deny_when_nobody_is_there() {
        for (is_unattended, decision) in [(false, "ask"), (true, "deny")] {
            let answer = rendered(PreToolUse, [Verdict::ask("why")], is_unattended);
            assert_eq!(answer["hookSpecificOutput"]["permissionDecision"], decision);
        }
    }

    #[test]
    fn context_never_approves_a_prompt() {
        assert_eq!(rendered(PermissionRequest, [Verdict::context("hi")], false), json!({"systemMessage": "hi"}));
        let answer = rendered(PermissionRequest, [approval()], false);
        assert_eq!(answer["hookSpecificOutput"]["decision"], json!({"behavior": "allow"}));
    }

    #[test]
    fn stop_is_blocked_at_the_top_level() {
        assert_eq!(rendered(Stop, [Verdict::deny("why")], false), json!({"decision": "block", "reason": "[] why"}));
    }
}
