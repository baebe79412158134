//! What a rule reports.

use std::path::PathBuf;

use hooks_languages::Position;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

/// How firmly a step is stopped.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Deserialize, Serialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Level {
    /// The agent is told, and the step goes ahead.
    Warn,
    /// The user decides.
    Ask,
    /// The step is refused.
    #[serde(alias = "block")]
    Deny,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Finding {
    /// The handler's or rule's name, which [`crate::Check`] fills in.
    pub check: String,
    pub level: Level,
    /// The absolute path.
    pub path: PathBuf,
    pub position: Position,
    /// What is wrong, in a sentence.
    pub message: String,
    /// What to do instead.
    pub help: Option<String>,
    pub excerpt: Option<Excerpt>,
    pub suppression: Option<SuppressionFacts>,
}

/// The source line of a finding, safe to show: whoever makes it masks any secret.
#[derive(Clone, Debug, PartialEq)]
pub struct Excerpt {
    pub line: String,
    /// The bytes of `line` to point at.
    pub highlight: std::ops::Range<usize>,
}

/// The fields that a suppression adds to a finding in a report.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct SuppressionFacts {
    pub language: &'static str,
    pub tool: &'static str,
    pub rules: Vec<String>,
    pub scope: &'static str,
    pub reason: Option<String>,
    pub category: &'static str,
}

impl Finding {
    pub fn new(level: Level, path: impl Into<PathBuf>, position: Position, message: impl Into<String>) -> Self {
        let (path, message) = (path.into(), message.into());
        Self { check: String::new(), level, path, position, message, help: None, excerpt: None, suppression: None }
    }

    pub fn help(self, help: impl Into<String>) -> Self {
        Self { help: Some(help.into()), ..self }
    }
}
