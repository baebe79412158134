//! A file rule together with the settings that every rule shares.

use hooks_languages::Language;

use crate::{Change, ChangeSet, Finding, Globs, Level, Route};

/// A rule about file changes, written once for the hook and for `qa-scan`.
pub trait FileRule: Send + Sync {
    /// Judges `changes`, which are those of `set` that lie in the rule's scope.
    fn check(&self, changes: &[&Change], set: &ChangeSet) -> Vec<Finding>;
}

/// Which files a rule looks at.
#[derive(Clone, Debug, Default)]
pub struct Scope {
    pub exclude: Globs,
    /// Files in these languages are left alone.
    pub without_languages: Vec<&'static Language>,
}

impl Scope {
    pub fn holds(&self, change: &Change) -> bool {
        let is_left_out = !self.without_languages.is_empty()
            && change.language().is_some_and(|language| self.without_languages.contains(&language));
        !is_left_out && !self.exclude.matches(&change.place.relative)
    }
}

/// The `mode` setting: it replaces a handler's usual level, and caps the others.
#[derive(Clone, Copy, Debug)]
pub struct Mode {
    pub usual: Level,
    pub chosen: Option<Level>,
}

impl Mode {
    pub fn apply(self, level: Level) -> Level {
        match self.chosen {
            Some(chosen) if level == self.usual => chosen,
            Some(chosen) if chosen != self.usual => level.min(chosen),
            _ => level,
        }
    }
}

pub struct Check {
    pub name: String,
    pub rule: Box<dyn FileRule>,
    /// Where the rule holds unless it is asked for by name.
    pub routes: &'static [Route],
    pub scope: Scope,
    pub mode: Mode,
}

impl Check {
    pub fn run(&self, set: &ChangeSet) -> Vec<Finding> {
        let changes: Vec<&Change> = set.changes.iter().filter(|change| self.scope.holds(change)).collect();
        if changes.is_empty() {
            return Vec::new();
        }
        let mut findings = self.rule.check(&changes, set);
        for finding in &mut findings {
            finding.check.clone_from(&self.name);
            finding.level = self.mode.apply(finding.level);
        }
        findings
    }
}
