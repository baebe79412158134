//! Whether a change loosens the config of a checker.
//!
//! A file is parsed (`formats`), flattened into settings with what it inherits (`settings`), and each setting that
//! differs is judged by the direction that its tool's table gives it (`keys`, `tools`). To cover another tool, add
//! a table under `tools`. CI files and package scripts hold commands, not settings, and have `steps`.

mod compare;
mod formats;
mod keys;
mod lists;
mod settings;
mod steps;
#[cfg(test)]
mod tests;
mod tools;

use std::fmt;
use std::path::Path;

use compare::Relation;
use settings::Settings;
use tools::{Nesting, Role, Tool};

/// A larger config is not parsed, and a change to it is reported as such.
pub const MAX_CONFIG_BYTES: usize = 16 << 20;

/// Gives the text of a file, by its path from the project's root.
pub type Reader<'a> = &'a dyn Fn(&Path) -> Option<String>;

/// One file's change. A text is `None` where the file does not exist.
#[derive(Clone, Copy)]
pub struct ConfigChange<'a> {
    /// From the project's root.
    pub path: &'a Path,
    pub before: Option<&'a str>,
    pub after: Option<&'a str>,
    /// The project's other files before the change.
    pub read_before: Reader<'a>,
    /// The project's other files after the change.
    pub read_after: Reader<'a>,
    /// The files that change together with this one. A check may move to one of them.
    pub also_changed: &'a [&'a Path],
}

/// A setting that checks less than it did.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Loosening {
    pub tool: &'static str,
    pub key: String,
    /// The files, modules or job to which the setting is limited.
    pub scope: Option<String>,
    pub old: String,
    pub new: String,
    /// Texts that lead to the setting's line, in the order in which they stand in the file.
    landmarks: Vec<String>,
}

impl Loosening {
    /// The line of `text` that comes closest to the setting, from 1. Parsed values carry no positions.
    pub fn line_in(&self, text: &str) -> usize {
        let find = |from: usize, landmark: &String| text[from..].find(landmark.as_str()).map_or(from, |at| from + at);
        let offset = self.landmarks.iter().fold(0, find);
        1 + memchr::memchr_iter(b'\n', &text.as_bytes()[..offset]).count()
    }

    fn of_file(tool: &'static str, old: &str, new: &str) -> Self {
        let key = "the config".to_owned();
        Self { tool, key, scope: None, old: old.to_owned(), new: new.to_owned(), landmarks: Vec::new() }
    }
}

impl fmt::Display for Loosening {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}: `{}`", self.tool, self.key)?;
        if let Some(scope) = &self.scope {
            write!(f, " for `{scope}`")?;
        }
        write!(f, " goes from {} to {}", self.old, self.new)
    }
}

/// Whether a file of this name can hold a checker's config. It reads nothing.
pub fn is_config(path: &Path) -> bool {
    tools::reading(path).next().is_some() || steps::Dialect::of(path).is_some()
}

/// Whether the same tools read both files, in the same format, so that one can be compared with the other.
pub fn is_same_kind(one: &Path, other: &Path) -> bool {
    let kind = |path| {
        let tools: Vec<_> = tools::reading(path).map(std::ptr::from_ref).collect();
        (tools, formats::Format::of(path), steps::Dialect::of(path))
    };
    kind(one) == kind(other)
}

/// Every loosening that the change makes. A text that does not parse gives none: its tool will refuse it aloud.
pub fn loosenings(change: ConfigChange) -> Vec<Loosening> {
    if change.before == change.after || !is_config(change.path) {
        return Vec::new();
    }
    if [change.before, change.after].into_iter().flatten().any(|text| text.len() > MAX_CONFIG_BYTES) {
        return vec![Loosening::of_file("config", "its old text", "one that cannot be compared: the limit is 16 MiB")];
    }
    let mut found: Vec<_> =
        tools::reading(change.path).flat_map(|tool| judge(tool, change).unwrap_or_default()).collect();
    found.extend(steps::loosenings(change).unwrap_or_default());
    found
}

fn judge(tool: &'static Tool, change: ConfigChange) -> Option<Vec<Loosening>> {
    // Both sides inherit from the same files, so that a loosened parent is reported once, for itself.
    let read = |path: &Path| (change.read_after)(path).or_else(|| (change.read_before)(path));
    let load = |text: Option<&str>| match text {
        Some(text) => Settings::load(tool, change.path, text, &read).ok(),
        None => Some(None),
    };
    Some(match (load(change.before)?, load(change.after)?) {
        (None, None) => Vec::new(),
        (Some(before), Some(after)) => compare::settings(&before, &after, Relation::SamePlace),
        (None, Some(after)) => added(tool, change, after),
        (Some(before), None) => removed(tool, change, &before),
    })
}

fn added(tool: &'static Tool, change: ConfigChange, after: Settings) -> Vec<Loosening> {
    if let Role::Addendum { of } = tool.role {
        let exists = |dir: &Path| of.iter().any(|name| (change.read_before)(&dir.join(name)).is_some());
        let tool_is_in_use = of.is_empty() || change.path.ancestors().skip(1).any(exists);
        let found = || compare::settings(&Settings::empty(tool), &after, Relation::SamePlace);
        return if tool_is_in_use { found() } else { Vec::new() };
    }
    if let Some(replaced) = Settings::beside(tool, change.path, change.read_before) {
        let after = if tool.nesting == Nesting::Replaces { after } else { after.over(&replaced) };
        return compare::settings(&replaced, &after, Relation::SamePlace);
    }
    let parent = after.inherited().or_else(|| Settings::above(tool, change.path, change.read_before));
    let Some(parent) = parent else { return Vec::new() };
    // A preset that cannot be read may well set what the parent did, so only the file's own words count.
    let after = if after.has_presets() { after.over(&parent) } else { after };
    compare::settings(&parent, &after, Relation::Nested)
}

fn removed(tool: &'static Tool, change: ConfigChange, before: &Settings) -> Vec<Loosening> {
    if let Some(successor) = Settings::beside(tool, change.path, change.read_after) {
        // A successor that arrives with this change is compared with the old config when it is judged itself.
        let is_new = Settings::beside(tool, change.path, change.read_before).is_none();
        return if is_new { Vec::new() } else { compare::settings(before, &successor, Relation::SamePlace) };
    }
    match (tool.role, Settings::above(tool, change.path, change.read_after)) {
        _ if tool.is_manifest(change.path) => Vec::new(),
        (Role::Addendum { .. }, _) | (Role::Tuning, None) => {
            compare::settings(before, &Settings::empty(tool), Relation::SamePlace)
        }
        (_, Some(parent)) => compare::settings(before, &parent, Relation::Nested),
        (Role::Config, None) => vec![Loosening::of_file(tool.name, "present", "deleted")],
    }
}
