//! What handlers say of an event.

use hooks_analyzer::{Finding, Level};
use serde_json::Value;

/// Ordered by strength: nothing hides a deny.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Decision {
    /// Skips the user's prompt. Only for a handler whose purpose is to approve.
    Approve,
    Ask,
    Deny,
}

/// An objection that is not about a place in a file.
#[derive(Clone, Debug, PartialEq)]
pub struct Objection {
    /// The handler's name, which the pipeline fills in.
    pub handler: String,
    pub level: Level,
    pub reason: String,
}

/// The default is no opinion.
#[derive(Debug, Default, PartialEq)]
pub struct Verdict {
    pub approves: bool,
    pub objections: Vec<Objection>,
    pub findings: Vec<Finding>,
    /// For the agent.
    pub context: Vec<String>,
    /// For the user.
    pub messages: Vec<String>,
    /// Replaces the tool's whole input.
    pub updated_input: Option<Value>,
}

impl Verdict {
    pub fn object(level: Level, reason: impl Into<String>) -> Self {
        Self { objections: vec![Objection { handler: String::new(), level, reason: reason.into() }], ..Self::default() }
    }

    pub fn deny(reason: impl Into<String>) -> Self {
        Self::object(Level::Deny, reason)
    }

    pub fn ask(reason: impl Into<String>) -> Self {
        Self::object(Level::Ask, reason)
    }

    pub fn context(text: impl Into<String>) -> Self {
        Self { context: vec![text.into()], ..Self::default() }
    }

    pub fn message(text: impl Into<String>) -> Self {
        Self { messages: vec![text.into()], ..Self::default() }
    }

    pub fn decision(&self) -> Option<Decision> {
        let objections = self.objections.iter().map(|objection| objection.level);
        match objections.chain(self.findings.iter().map(|finding| finding.level)).max() {
            Some(Level::Deny) => Some(Decision::Deny),
            Some(Level::Ask) => Some(Decision::Ask),
            Some(Level::Warn) | None => self.approves.then_some(Decision::Approve),
        }
    }

    /// The handlers that object at this level or a stronger one, each once.
    pub fn handlers(&self, least: Level) -> Vec<String> {
        let objections = self.objections.iter().map(|objection| (&objection.handler, objection.level));
        let mut names = Vec::new();
        for (name, level) in objections.chain(self.findings.iter().map(|finding| (&finding.check, finding.level))) {
            if level >= least && !names.contains(name) {
                names.push(name.clone());
            }
        }
        names
    }

    /// Adds what a later handler says.
    pub fn merge(&mut self, later: Self) {
        self.approves |= later.approves;
        self.objections.extend(later.objections);
        self.findings.extend(later.findings);
        self.context.extend(later.context);
        self.messages.extend(later.messages);
        self.updated_input = self.updated_input.take().or(later.updated_input);
    }
}

impl FromIterator<Verdict> for Verdict {
    fn from_iter<I: IntoIterator<Item = Self>>(verdicts: I) -> Self {
        let mut merged = Self::default();
        verdicts.into_iter().for_each(|verdict| merged.merge(verdict));
        merged
    }
}
