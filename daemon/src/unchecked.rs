//! The answer to an event that could not be judged. The forwarder uses it too, so it needs nothing but the bytes.

use serde_json::json;

use crate::event::{Event, EventKind};
use crate::wire::Caller;

/// The little that decides the form of an answer.
pub(crate) struct Glimpse {
    pub kind: Option<EventKind>,
    permission_mode: Option<String>,
}

impl Glimpse {
    /// Works on JSON that is cut short or broken. Inside a string a quote is escaped, so only a key can match.
    pub fn of_bytes(input: &[u8]) -> Self {
        let field = |key: &str| {
            let start = memchr::memmem::find(input, key.as_bytes())? + key.len();
            let value = input[start..].trim_ascii_start().strip_prefix(b":")?.trim_ascii_start().strip_prefix(b"\"")?;
            str::from_utf8(&value[..memchr::memchr(b'"', value)?]).ok()
        };
        let kind = field(r#""hook_event_name""#).and_then(EventKind::named);
        Self { kind, permission_mode: field(r#""permission_mode""#).map(str::to_owned) }
    }

    pub fn of_event(event: &Event) -> Self {
        Self { kind: Some(event.kind), permission_mode: event.text("permission_mode").map(str::to_owned) }
    }

    /// The event is at fault, and the agent can send another. So it is denied where nobody can be asked.
    pub fn refusal(&self, caller: &Caller, cause: &str) -> Vec<u8> {
        self.answer(caller, &format!("it cannot read the event: {cause}"), Some("deny"))
    }

    /// We are at fault, and a denial would lock the user out.
    pub fn failure(&self, caller: &Caller, cause: &str) -> Vec<u8> {
        self.answer(caller, cause, None)
    }

    fn answer(&self, caller: &Caller, cause: &str, unasked: Option<&str>) -> Vec<u8> {
        let text = format!("hooks-daemon did not check this step, because {cause}.");
        let decision = match self.kind {
            Some(EventKind::PreToolUse) if !caller.is_unattended(self.permission_mode.as_deref()) => Some("ask"),
            Some(EventKind::PreToolUse | EventKind::PreSkillShellCommand) => unasked,
            // These read any output as data.
            Some(EventKind::PreCompact | EventKind::WorktreeCreate) => return Vec::new(),
            _ => None,
        };
        let mut answer = json!({"systemMessage": text});
        if let Some(decision) = decision {
            answer["hookSpecificOutput"] =
                json!({"hookEventName": self.kind, "permissionDecision": decision, "permissionDecisionReason": text});
        }
        answer.to_string().into_bytes()
    }
}
