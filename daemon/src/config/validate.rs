//! Keys that mean nothing. They are reported, and change no verdict.

use schemars::{JsonSchema, Schema};
use serde::de::DeserializeOwned;
use serde_json::{Map, Value};

use crate::event::EventKind;
use crate::registry;

const TOP_KEYS: &[&str] = &[
    "version",
    "required_version",
    "daemon",
    "handlers",
    "rules",
    "project_handlers",
    "plugins",
    "plan_workflow",
    "pseudo_events",
];
pub const TAG_KEYS: &[&str] = &["enable_tags", "disable_tags"];

pub(super) fn problems(document: &Value) -> Vec<String> {
    let mut problems = Vec::new();
    check_keys("", document, TOP_KEYS, &mut problems);
    check_keys("pseudo_events.", &document["pseudo_events"], &["nitpick"], &mut problems);
    let version = &document["version"];
    let is_number = |text: &str| text.parse::<f32>().is_ok();
    if !version.is_null() && !version.is_number() && !version.as_str().is_some_and(is_number) {
        problems.push(format!("`version` must be like \"2.0\", not {version}"));
    }
    problems.extend(super::unmet_requirement(document));
    for section in keys("handlers.", &document["handlers"], &mut problems) {
        if let Some(event) = EventKind::of_section(section) {
            check_section(event, &document["handlers"][section], &mut problems);
        } else if !TAG_KEYS.contains(&section) {
            let sections: Vec<_> = registry::all().flat_map(|meta| meta.events).map(|on| on.event.section()).collect();
            problems.push(unknown_key("handlers.", section, sections.iter().map(String::as_str)));
        }
    }
    problems
}

/// Reads a section whose type has `#[serde(default)]`. A bad key or value is reported and left out.
pub fn section<T: DeserializeOwned + Default + JsonSchema>(
    path: &str,
    mapping: &Value,
    problems: &mut Vec<String>,
) -> T {
    if mapping.is_null() {
        return T::default();
    }
    let known = property_names(&registry::options::<T>());
    check_keys(path, mapping, &known, problems);
    valid_part(path, mapping.as_object().into_iter().flatten(), problems)
}

/// Tries each key alone, so that one bad value does not take the others with it.
pub(super) fn valid_part<'a, T: DeserializeOwned + Default>(
    path: &str,
    entries: impl Iterator<Item = (&'a String, &'a Value)>,
    problems: &mut Vec<String>,
) -> T {
    let mut accepted = Map::new();
    for (key, value) in entries.filter(|(_, value)| !value.is_null()) {
        let alone = Map::from_iter([(key.clone(), value.clone())]);
        match T::deserialize(&alone) {
            Ok(_) => accepted.extend(alone),
            Err(error) => problems.push(format!("`{path}{key}`: {error}")),
        }
    }
    T::deserialize(accepted).unwrap_or_default()
}

pub(super) fn property_names(schema: &Schema) -> Vec<String> {
    schema.get("properties").and_then(Value::as_object).into_iter().flat_map(Map::keys).cloned().collect()
}

fn check_keys(path: &str, mapping: &Value, known: &[impl AsRef<str>], problems: &mut Vec<String>) {
    let known = || known.iter().map(AsRef::as_ref);
    let unknown = keys(path, mapping, problems).into_iter().filter(|key| known().all(|name| name != *key));
    problems.extend(unknown.map(|key| unknown_key(path, key, known())));
}

fn check_section(event: EventKind, section: &Value, problems: &mut Vec<String>) {
    let path = format!("handlers.{}.", event.section());
    for name in keys(&path, section, problems).into_iter().filter(|name| !TAG_KEYS.contains(name)) {
        match registry::find(name) {
            None => problems.push(unknown_key(&path, name, registry::all().map(|meta| meta.name))),
            Some(meta) if meta.events.iter().all(|on| on.event != event) => {
                let home = meta.events.first().map(|on| on.event.section()).unwrap_or_default();
                problems.push(format!("`{path}{name}` belongs under `handlers.{home}`"));
            }
            Some(_) => _ = keys(&format!("{path}{name}."), &section[name], problems),
        }
    }
}

fn keys<'a>(path: &str, mapping: &'a Value, problems: &mut Vec<String>) -> Vec<&'a str> {
    if !mapping.is_null() && !mapping.is_object() {
        problems.push(format!("`{}` must be a mapping of keys", path.trim_end_matches('.')));
    }
    mapping.as_object().into_iter().flat_map(|mapping| mapping.keys()).map(String::as_str).collect()
}

/// Says that `path` + `key` is unknown, and suggests the nearest of `known`.
pub fn unknown_key<'a>(path: &str, key: &str, known: impl Iterator<Item = &'a str>) -> String {
    match nearest(key, known) {
        Some(nearest) => format!("unknown key `{path}{key}` (did you mean `{nearest}`?)"),
        None => format!("unknown key `{path}{key}`"),
    }
}

/// The name that `word` is most likely a misspelling of.
pub fn nearest<'a>(word: &str, known: impl Iterator<Item = &'a str>) -> Option<&'a str> {
    let scored = known.map(|name| (strsim::normalized_damerau_levenshtein(&word.to_lowercase(), name), name));
    scored.filter(|(score, _)| *score >= 0.6).max_by(|a, b| a.0.total_cmp(&b.0)).map(|(_, name)| name)
}
