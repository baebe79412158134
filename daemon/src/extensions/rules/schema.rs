//! A rule as the config file gives it.

use std::collections::BTreeMap;

use hooks_analyzer::Level;
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::{Map, Value};

use crate::config::Words;

/// A pattern and a message. It has one of `command`, `write`, `read`, `code`, `text` and `fields`.
#[derive(Clone, Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Rule {
    /// Its name in messages, in reports and under `handlers`.
    pub name: String,
    /// What the agent is told.
    pub message: String,
    /// What to do instead. It is said once, however many matches there are.
    pub help: Option<String>,
    pub mode: RuleMode,
    pub enabled: Option<bool>,
    /// Lower runs first. The default is 50.
    pub priority: Option<i64>,
    pub tags: Words,

    /// A shell command, such as `git push --force`.
    pub command: Option<Commands>,
    /// Globs of files that are created, changed, deleted or renamed.
    pub write: Option<Words>,
    /// Globs of files that are read.
    pub read: Option<Words>,
    /// A structural pattern of newly added code, such as `console.log($$$)`.
    pub code: Option<Code>,
    /// A regular expression for newly added text.
    pub text: Option<Words>,
    /// A regular expression for each of these fields of the event, such as `prompt` or `tool_input.url`.
    pub fields: Option<BTreeMap<String, String>>,
    /// The event whose fields are looked at. The default is `UserPromptSubmit` for `prompt`, else `PreToolUse`.
    pub event: Option<String>,
    /// The tool's name, as in a hook's matcher: names with `|` between them, or a regular expression.
    pub tool: Option<String>,

    /// Globs of the files that `code` and `text` hold in. The default is all.
    pub paths: Option<Words>,
    /// Globs of files that are left alone.
    pub exclude: Words,
    /// The languages that it holds in. The default is all.
    pub languages: Words,
    /// Whether test files are left alone.
    pub skip_tests: bool,
    /// Whether `qa-scan` and the audit of commands leave it out, as for files that a generator may write.
    pub hook_only: bool,

    pub examples: Examples,
}

#[derive(Clone, Copy, Default, PartialEq, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum RuleMode {
    /// The step is refused.
    #[default]
    #[serde(alias = "block")]
    Deny,
    /// The user decides.
    Ask,
    /// The agent is told, and the step goes ahead.
    Warn,
    /// The user's permission prompt is skipped, unless another handler objects.
    Approve,
    /// The message is added to the agent's context.
    Context,
}

#[derive(Clone, Deserialize, JsonSchema)]
#[serde(untagged, expecting = "expected a command line, a mapping with `program`, or a list of those")]
pub enum Commands {
    Line(String),
    Many(Vec<Commands>),
    Parts(CommandParts),
}

#[derive(Clone, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct CommandParts {
    /// Any of these.
    pub program: Words,
    /// Any of these. One may have several words, as in `pr merge`.
    #[serde(default)]
    pub subcommand: Words,
    /// All of these.
    #[serde(default)]
    pub options: Words,
    /// None of these options.
    #[serde(default)]
    pub without: Words,
    /// All of these, anywhere among the arguments.
    #[serde(default)]
    pub arguments: Words,
}

#[derive(Clone, Deserialize, JsonSchema)]
#[serde(untagged, expecting = "expected a pattern, a list of them, or a mapping from languages to them")]
pub enum Code {
    Any(Words),
    ByLanguage(BTreeMap<String, Words>),
}

/// What `hooks-daemon test-rules` tries.
#[derive(Clone, Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Examples {
    #[serde(rename = "match")]
    pub matching: Vec<Example>,
    pub no_match: Vec<Example>,
}

#[derive(Clone, Deserialize, JsonSchema)]
#[serde(untagged, expecting = "expected a string or a mapping")]
pub enum Example {
    /// A command, a path, a piece of a file or the field's value, as the rule has it.
    Plain(String),
    /// `path`, `content` and perhaps `before` for a file; else the fields of an event.
    Detailed(Map<String, Value>),
}

impl RuleMode {
    pub const fn level(self) -> Option<Level> {
        match self {
            Self::Deny => Some(Level::Deny),
            Self::Ask => Some(Level::Ask),
            Self::Warn => Some(Level::Warn),
            Self::Approve | Self::Context => None,
        }
    }
}
