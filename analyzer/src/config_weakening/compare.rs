//! Judges each setting that differs by its key's direction.

use std::collections::BTreeSet;

use serde_json::Value;

use super::Loosening;
use super::formats::{scalar, without_code_mark};
use super::keys::{Direction, Key, Scale, matches_name};
use super::lists::Items;
use super::settings::Settings;

/// How many entries of a list a message shows.
const SHOWN_ENTRIES: usize = 4;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Relation {
    SamePlace,
    /// One config lies below the other, so the paths that they list start from different places.
    Nested,
}

pub(super) fn settings(before: &Settings, after: &Settings, relation: Relation) -> Vec<Loosening> {
    let ids: BTreeSet<_> = before.all.keys().chain(after.all.keys()).collect();
    let mut found = Vec::new();
    for id in ids {
        let sides = [after, before].map(|side| side.all.get(id));
        let [new, old] = sides.map(|setting| {
            let entries = setting.into_iter().flat_map(|setting| &setting.entries);
            entries.map(|entry| (entry.scope(), &entry.value)).collect::<Vec<_>>()
        });
        let Some(setting) = sides.into_iter().flatten().next().filter(|_| new != old) else { continue };
        let Some(key) = before.key(&setting.path) else { continue };
        let mut in_whole_project = None;
        for scope in new.iter().chain(&old).map(|(scope, _)| *scope).collect::<BTreeSet<_>>() {
            let place = Place { before, after, key, path: &setting.path, scope };
            let Some(step) = place.step(relation).filter(|step| Some(step) != in_whole_project.as_ref()) else {
                continue;
            };
            if scope.is_none() {
                in_whole_project = Some(step.clone());
            }
            let landmarks = scope.map(String::from).into_iter().chain(setting.path.clone()).chain(step.entry);
            found.push(Loosening {
                tool: before.tool.name,
                key: setting.path.join("."),
                scope: scope.map(String::from),
                old: step.old,
                new: step.new,
                landmarks: landmarks.collect(),
            });
        }
    }
    found
}

/// A step in the lax direction, in words.
#[derive(Clone, PartialEq)]
struct Step {
    old: String,
    new: String,
    /// The first list entry that makes the difference.
    entry: Option<String>,
}

/// The value that a setting has in effect.
enum Effective {
    Set(String),
    Default(&'static str),
    Unknown,
}

impl Effective {
    fn of(settings: &Settings, path: &[String], scope: Option<&str>) -> Self {
        if let Some(value) = settings.value(path, scope) {
            return Self::Set(scalar(value).unwrap_or_else(|| value.to_string()));
        }
        let Some(key) = settings.key(path) else { return Self::Unknown };
        let own_default = key.default.map_or(Self::Unknown, Self::Default);
        let Some(parent) = key.parent else { return own_default };
        let parent = segments(&parent.replace('$', path.last().map_or("", String::as_str)));
        match if parent == path { Self::Unknown } else { Self::of(settings, &parent, scope) } {
            Self::Unknown => own_default,
            inherited => inherited,
        }
    }

    fn text(&self) -> Option<&str> {
        match self {
            Self::Set(text) => Some(text),
            Self::Default(text) => Some(text),
            Self::Unknown => None,
        }
    }

    fn number(&self) -> Option<f64> {
        match self.text()?.trim().trim_end_matches('%') {
            unlimited if matches_name("off|max|unset|unlimited", unlimited) => Some(f64::INFINITY),
            digits => digits.parse().ok(),
        }
    }

    /// An unknown default ranks just above the laxest level: switching a rule off loosens, and so does removing an
    /// entry that switched it on.
    fn rank(&self, scale: Scale) -> Option<f64> {
        let Some(text) = self.text() else { return Some(0.5) };
        scale.iter().position(|spellings| matches_name(spellings, text)).map(|rank| rank as f64)
    }

    fn describe(&self) -> String {
        match self {
            Self::Set(text) => format!("`{text}`"),
            Self::Default("inf" | "-inf") | Self::Unknown => "unset".to_owned(),
            Self::Default(text) => format!("unset (`{text}`)"),
        }
    }
}

/// One setting in one scope, on both sides of the change.
struct Place<'a> {
    before: &'a Settings,
    after: &'a Settings,
    key: &'static Key,
    path: &'a [String],
    scope: Option<&'a str>,
}

impl Place<'_> {
    fn step(&self, relation: Relation) -> Option<Step> {
        let [mut old, new] = [self.before, self.after].map(|side| Effective::of(side, self.path, self.scope));
        let is_laxer = match self.key.direction {
            Direction::Level(scale) => {
                // A preset may have raised what is off by default.
                if matches!(old, Effective::Default(_)) && old.rank(scale)? == 0.0 && self.before.has_presets() {
                    old = Effective::Unknown;
                }
                matches!((&old, &new), (Effective::Set(_), _) | (_, Effective::Set(_)))
                    && new.rank(scale)? < old.rank(scale)?
            }
            Direction::Ceiling => {
                let limit = |value: &Effective| value.number().map(|n| if n < 0.0 { f64::INFINITY } else { n });
                limit(&new)? > limit(&old)?
            }
            Direction::Floor => new.number()? < old.number()?,
            Direction::Checks(Items::Paths) if relation == Relation::Nested => false,
            Direction::Exemptions(Items::Paths) if relation == Relation::Nested && self.key.replaces => false,
            Direction::Exemptions(items) => return self.list_step(items, self.after, self.before),
            Direction::Checks(items) => return self.list_step(items, self.before, self.after),
        };
        is_laxer.then(|| Step { old: old.describe(), new: new.describe(), entry: None })
    }

    /// The step is lax if `more` has an entry that `fewer` lacks, or lacks one of its negations.
    fn list_step(&self, items: Items, more: &Settings, fewer: &Settings) -> Option<Step> {
        let is_one_sided = |scope| !(self.before.has_scope(scope) && self.after.has_scope(scope));
        if self.key.limits_block && self.scope.is_some_and(is_one_sided) {
            return None;
        }
        let (entries, negations) = split_negations(self.list(more, self.path, items), items);
        let pooled = self.key.pool.iter().flat_map(|other| self.list(fewer, &segments(other), items));
        let others = self.list(fewer, self.path, items).into_iter().chain(pooled).collect();
        let (other_entries, other_negations) = split_negations(others, items);
        let mut differing = items.uncovered(&entries, &other_entries);
        // A negation that goes together with the pattern that it carved from changes nothing.
        let is_covered = |by: &[String], path: &String| items.uncovered(std::slice::from_ref(path), by).is_empty();
        let lost = items.uncovered(&other_negations, &negations).into_iter();
        let lost = lost.filter(|path| is_covered(&entries, path) || !is_covered(&other_entries, path));
        differing.extend(lost.map(|path| format!("!{path}")));
        let entry = differing.first().cloned()?;
        let [old, new] = [self.before, self.after].map(|side| show(self.list(side, self.path, items), &differing));
        let is_added = self.list(self.after, self.path, items).contains(&entry);
        let others = if differing.len() > 1 { format!(" and {} more", differing.len() - 1) } else { String::new() };
        let new =
            format!("{new}, which {} `{}`{others}", if is_added { "adds" } else { "drops" }, without_code_mark(&entry));
        Some(Step { old, new, entry: Some(entry) })
    }

    fn list(&self, settings: &Settings, path: &[String], items: Items) -> Vec<String> {
        let key = settings.key(path);
        let mut values = settings.values(path, self.scope);
        if key.is_some_and(|key| key.replaces) {
            values.drain(..values.len().saturating_sub(1));
        }
        match key.and_then(|key| key.default).filter(|_| values.is_empty()) {
            Some(default) => items.of(&Value::from(default)),
            None => values.into_iter().flat_map(|value| items.of(value)).collect(),
        }
    }
}

fn segments(key: &str) -> Vec<String> {
    key.split('.').map(String::from).collect()
}

fn split_negations(entries: Vec<String>, items: Items) -> (Vec<String>, Vec<String>) {
    let (negations, plain): (Vec<_>, _) =
        entries.into_iter().partition(|entry| items == Items::Paths && entry.starts_with('!'));
    (plain, negations.iter().map(|entry| entry.trim_start_matches('!').to_owned()).collect())
}

/// A long list is cut short, with the entries that make the difference first.
fn show(mut entries: Vec<String>, differing: &[String]) -> String {
    let hidden = entries.len().saturating_sub(SHOWN_ENTRIES);
    if hidden > 0 {
        let differing = &differing[..differing.len().min(SHOWN_ENTRIES)];
        entries.sort_by_key(|entry| !differing.contains(entry));
    }
    let shown: Vec<_> = entries.iter().take(SHOWN_ENTRIES).map(|entry| without_code_mark(entry)).collect();
    let rest = if hidden > 0 { format!(" and {hidden} more") } else { String::new() };
    format!("`[{}]`{rest}", shown.join(", "))
}
