//! The parts of the config that belong to no single handler.

use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::event::EventKind;

#[derive(Clone, Debug, Deserialize, Serialize, JsonSchema)]
#[serde(default)]
pub struct Daemon {
    /// The daemon exits after this long without an event. The next event starts it again.
    pub idle_timeout_seconds: u64,
    pub log_level: LogLevel,
    /// The languages that the multi-language handlers look at. Empty means all.
    pub languages: Words,
    /// The mode until `hooks-daemon set-mode` chooses one.
    pub default_mode: SessionMode,
}

impl Default for Daemon {
    fn default() -> Self {
        let (log_level, languages, default_mode) = Default::default();
        Self { idle_timeout_seconds: 600, log_level, languages, default_mode }
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Deserialize, Serialize, JsonSchema)]
#[serde(rename_all = "UPPERCASE")]
pub enum LogLevel {
    #[serde(alias = "debug")]
    Debug,
    #[default]
    #[serde(alias = "info")]
    Info,
    #[serde(alias = "warning")]
    Warning,
    #[serde(alias = "error", alias = "CRITICAL")]
    Error,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Deserialize, Serialize, JsonSchema, clap::ValueEnum)]
#[serde(rename_all = "lowercase")]
pub enum SessionMode {
    /// The agent stops when it chooses to
    #[default]
    Default,
    /// The agent is sent back to work the first time that it stops
    Unattended,
}

/// One word, or a list of them.
#[derive(Clone, Debug, Deserialize, Serialize, JsonSchema)]
#[serde(untagged, expecting = "expected a string or a list of strings")]
#[schemars(inline)]
pub enum Words {
    One(String),
    Many(Vec<String>),
}

impl Words {
    pub fn as_slice(&self) -> &[String] {
        match self {
            Self::One(word) => std::slice::from_ref(word),
            Self::Many(words) => words,
        }
    }
}

impl Default for Words {
    fn default() -> Self {
        Self::Many(Vec::new())
    }
}

/// Where numbered plans are kept, for the handlers tagged `planning`.
#[derive(Clone, Debug, Deserialize, JsonSchema)]
#[serde(default)]
pub struct Plans {
    /// Whether loose plans are filed in numbered folders, and the next number is handed out.
    pub enabled: bool,
    /// The directory of plans, relative to the project.
    pub directory: String,
    /// The page that describes the team's way of planning. Advice points to it if it exists.
    pub workflow_docs: String,
    /// Refuse to file a plan unless `plansDirectory` in `.claude/settings.json` names the same directory.
    pub enforce_claude_code_sync: bool,
}

impl Default for Plans {
    fn default() -> Self {
        let (directory, workflow_docs) = ("CLAUDE/Plan".to_owned(), "CLAUDE/PlanWorkflow.md".to_owned());
        Self { enabled: true, directory, workflow_docs, enforce_claude_code_sync: false }
    }
}

/// Switches on the two language detectors, and runs them during a turn too.
#[derive(Clone, Debug, Default, Deserialize, JsonSchema)]
#[serde(default)]
pub struct Nitpick {
    pub enabled: Option<bool>,
    /// Each is `event:N/D`: look at the new messages on the last N of every D such events.
    #[schemars(with = "Vec<String>")]
    pub triggers: Vec<Trigger>,
    pub handlers: BTreeMap<NitpickHandler, Option<Switch>>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Deserialize, Serialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum NitpickHandler {
    DismissiveLanguage,
    HedgingLanguage,
}

#[derive(Clone, Debug, Deserialize, JsonSchema)]
pub struct Switch {
    pub enabled: Option<bool>,
}

#[derive(Clone, Copy, Debug, Deserialize)]
#[serde(try_from = "String")]
pub struct Trigger {
    pub event: EventKind,
    pub times: u64,
    pub every: u64,
}

impl TryFrom<String> for Trigger {
    type Error = String;

    fn try_from(text: String) -> Result<Self, String> {
        let parse = || {
            let (section, fraction) = text.split_once(':')?;
            let (times, every) = fraction.split_once('/')?;
            let (times, every) = (times.trim().parse().ok()?, every.trim().parse().ok()?);
            (1..=every).contains(&times).then_some(Self { event: EventKind::of_section(section.trim())?, times, every })
        };
        parse().ok_or_else(|| format!("`{text}` is not like `pre_tool_use:1/5`"))
    }
}
