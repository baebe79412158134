//! Hook events, as the client sends them.

use std::fmt;

use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Deserialize, Serialize, schemars::JsonSchema)]
pub enum EventKind {
    PreToolUse,
    PermissionRequest,
    PermissionDenied,
    PostToolUse,
    PostToolUseFailure,
    PostToolBatch,
    PreSkillShellCommand,
    UserPromptSubmit,
    UserPromptExpansion,
    Stop,
    SubagentStop,
    SubagentStart,
    StopFailure,
    Interrupt,
    SessionStart,
    SessionEnd,
    Setup,
    PreCompact,
    PostCompact,
    PreModelSwitch,
    PostModelSwitch,
    TaskCreated,
    TaskCompleted,
    ConfigChange,
    InstructionsLoaded,
    CwdChanged,
    FileChanged,
    WorktreeCreate,
    WorktreeRemove,
    MessageDisplay,
    Elicitation,
    ElicitationResult,
    Notification,
    TeammateIdle,
    DirectoryAdded,
    /// Not a hook, but the client's `statusLine` command.
    #[serde(alias = "Status")]
    StatusLine,
}

impl EventKind {
    pub fn named(name: &str) -> Option<Self> {
        Self::deserialize(serde::de::value::StrDeserializer::<serde::de::value::Error>::new(name)).ok()
    }

    /// The event of a config section such as `pre_tool_use`.
    pub fn of_section(section: &str) -> Option<Self> {
        let capitalised = section.split('_').flat_map(|word| {
            word.chars()
                .enumerate()
                .map(|(index, letter)| if index == 0 { letter.to_ascii_uppercase() } else { letter })
        });
        Self::named(&capitalised.collect::<String>())
    }

    pub fn section(self) -> String {
        let mut section = String::new();
        for letter in self.to_string().chars() {
            if letter.is_ascii_uppercase() && !section.is_empty() {
                section.push('_');
            }
            section.push(letter.to_ascii_lowercase());
        }
        section
    }
}

impl fmt::Display for EventKind {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Debug::fmt(self, formatter)
    }
}

/// One event. Every field is optional, as clients differ.
#[derive(Debug)]
pub struct Event {
    pub kind: EventKind,
    pub fields: Map<String, Value>,
}

impl Event {
    /// `Ok(None)` is an event that this release does not know, and so has no opinion on.
    pub fn parse(input: Value) -> Result<Option<Self>, &'static str> {
        let Value::Object(fields) = input else { return Err("it is not a JSON object") };
        // The status line's input names no event.
        let is_status = ["model", "workspace"].iter().any(|key| fields.get(*key).is_some_and(Value::is_object));
        let name = fields.get("hook_event_name").and_then(Value::as_str).or(is_status.then_some("StatusLine"));
        let name = name.ok_or("it has no hook_event_name")?;
        Ok(EventKind::named(name).map(|kind| Self { kind, fields }))
    }

    pub fn text(&self, field: &str) -> Option<&str> {
        self.fields.get(field)?.as_str()
    }

    pub fn session_id(&self) -> &str {
        self.text("session_id").unwrap_or_default()
    }

    pub fn tool_name(&self) -> Option<&str> {
        self.text("tool_name")
    }

    pub fn tool_input(&self) -> &Value {
        self.fields.get("tool_input").unwrap_or(&Value::Null)
    }
}
