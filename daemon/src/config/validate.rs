//! Keys that mean nothing. They are reported, and change no verdict.

use serde_json::Value;

use crate::event::EventKind;
use crate::registry;

const TOP_KEYS: &[&str] = &["version", "daemon", "handlers"];
const DAEMON_KEYS: &[&str] = &["idle_timeout_seconds", "log_level", "languages"];
const TAG_KEYS: &[&str] = &["enable_tags", "disable_tags"];

pub(super) fn problems(document: &Value) -> Vec<String> {
    let mut problems = Vec::new();
    for (path, mapping, known) in [("", document, TOP_KEYS), ("daemon.", &document["daemon"], DAEMON_KEYS)] {
        let unknown = keys(path, mapping, &mut problems).into_iter().filter(|key| !known.contains(key));
        problems.extend(unknown.map(|key| unknown_key(path, key, known.iter().copied())));
    }
    let timeout = &document["daemon"]["idle_timeout_seconds"];
    if !timeout.is_null() && !timeout.is_u64() {
        problems.push("`daemon.idle_timeout_seconds` must be a whole number".to_owned());
    }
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
    let scored = known.map(|name| (strsim::normalized_damerau_levenshtein(&key.to_lowercase(), name), name));
    match scored.filter(|(score, _)| *score >= 0.6).max_by(|a, b| a.0.total_cmp(&b.0)) {
        Some((_, nearest)) => format!("unknown key `{path}{key}` (did you mean `{nearest}`?)"),
        None => format!("unknown key `{path}{key}`"),
    }
}
