//! `.claude/hooks-daemon.yaml`: reading it, laying it over the user's, and saying what is wrong with it.

pub mod edit;
mod legacy;
pub mod manual;
mod required_version;
pub mod schema;
mod sections;
mod setup;
mod validate;

use std::path::{Path, PathBuf};
use std::time::Duration;

use hooks_languages::Language;
use serde_json::{Map, Value, json};

use crate::event::EventKind;
pub use required_version::unmet_requirement;
pub use sections::{Daemon, LogLevel, Nitpick, Plans, SessionMode, Trigger, Words};
pub use setup::Setup;
pub use validate::{TAG_KEYS, nearest, section, unknown_key};

/// The settings in force. Each handler reads its own through a [`Setup`].
#[derive(Clone, Debug)]
pub struct Config {
    /// The project's directory.
    pub root: PathBuf,
    /// The merged files. Always an object.
    pub document: Value,
    pub daemon: Daemon,
    pub plans: Plans,
    pub nitpick: Nitpick,
    /// What makes it invalid.
    pub problems: Vec<String>,
    /// The keys that are accepted and have no effect.
    pub notes: Vec<String>,
}

impl Config {
    /// Later layers win, key by key.
    pub fn new(root: &Path, layers: impl IntoIterator<Item = Value>) -> Self {
        let mut document = Value::Object(Map::new());
        for mut layer in layers {
            lift_options(&mut layer);
            crate::extensions::key_rules(&mut layer);
            merge(&mut document, layer);
        }
        let notes = legacy::modernise(&mut document);
        let mut problems = validate::problems(&document);
        let daemon = validate::section("daemon.", &document["daemon"], &mut problems);
        let mut plans: Plans = validate::section("plan_workflow.", &document["plan_workflow"], &mut problems);
        plans.directory = plans.directory.trim_start_matches("./").trim_end_matches('/').to_owned();
        let nitpick = validate::section("pseudo_events.nitpick.", &document["pseudo_events"]["nitpick"], &mut problems);
        Self { root: root.to_owned(), document, daemon, plans, nitpick, problems, notes }
    }

    pub fn idle_timeout(&self) -> Duration {
        Duration::from_secs(self.daemon.idle_timeout_seconds)
    }

    /// For a handler that is not built in. Takes its key under `handlers.<event>` off the unknown keys in `problems`,
    /// and returns what stands there, with `options` lifted beside `enabled`.
    pub fn claim(&self, event: EventKind, name: &str, problems: &mut Vec<String>) -> Map<String, Value> {
        let section = event.section();
        let complaint = format!("unknown key `handlers.{section}.{name}`");
        problems.retain(|problem| !problem.starts_with(&complaint));
        self.document["handlers"][section][name].as_object().cloned().unwrap_or_default()
    }

    /// Whether `enable_tags` and `disable_tags` keep a handler that has these tags.
    pub fn admits(&self, event: EventKind, tags: &[impl AsRef<str>]) -> bool {
        let carries = |tag: &str| tags.iter().any(|own| own.as_ref().eq_ignore_ascii_case(tag));
        let selects = |tag: &str| carries(tag) || carries("multi-language") && !Language::named(tag).is_empty();
        let wanted = self.tags(event, "enable_tags");
        (wanted.is_empty() || wanted.into_iter().any(selects))
            && !self.tags(event, "disable_tags").into_iter().any(carries)
    }

    pub fn has_tags(&self, event: EventKind) -> bool {
        TAG_KEYS.iter().any(|key| !self.tags(event, key).is_empty())
    }

    /// A tag list may stand directly under `handlers`, and in an event's section.
    fn tags(&self, event: EventKind, key: &str) -> Vec<&str> {
        let handlers = &self.document["handlers"];
        [words(&handlers[key]), words(&handlers[event.section()][key])].concat()
    }
}

/// `mode: Warn` means `mode: warn`.
pub fn lower_mode(settings: &mut Map<String, Value>) {
    if let Some(Value::String(mode)) = settings.get_mut("mode") {
        mode.make_ascii_lowercase();
    }
}

/// A list of words, or a single one.
fn words(value: &Value) -> Vec<&str> {
    value.as_array().map_or(std::slice::from_ref(value), Vec::as_slice).iter().filter_map(Value::as_str).collect()
}

/// One file as a layer. The error names the line and the cause.
pub fn parse(text: &str) -> Result<Value, String> {
    match serde_saphyr::from_str(text).or_else(|error| parse_with_tabs(text).ok_or(error)) {
        Ok(Value::Null) => Ok(Map::new().into()),
        Ok(mapping @ Value::Object(_)) => Ok(mapping),
        Ok(_) => Err("line 1: the file must be a mapping of keys, such as `handlers:`".to_owned()),
        Err(error) => Err(error.without_snippet().to_string()),
    }
}

/// YAML forbids tabs as indentation. Where no line is indented with spaces, their meaning is plain all the same.
fn parse_with_tabs(text: &str) -> Option<Value> {
    let respace = |line: &str| {
        let rest = line.trim_start_matches('\t');
        (!line.starts_with(' ')).then(|| format!("{}{rest}\n", "    ".repeat(line.len() - rest.len())))
    };
    serde_saphyr::from_str(&text.lines().map(respace).collect::<Option<String>>()?).ok()
}

/// An option may stand beside `enabled` or under `options`. `name: false` is short for `name: {enabled: false}`, a bare
/// `name:` for `name: {}`, and a list under `run_command` for its `commands`.
fn lift_options(layer: &mut Value) {
    let sections = layer.get_mut("handlers").and_then(Value::as_object_mut).into_iter().flat_map(Map::values_mut);
    for (name, handler) in sections.filter_map(Value::as_object_mut).flatten() {
        match handler {
            Value::Bool(enabled) => *handler = json!({"enabled": enabled}),
            Value::Null if !TAG_KEYS.contains(&name.as_str()) => *handler = json!({}),
            Value::Array(commands) if name == "run_command" => *handler = json!({"commands": commands}),
            _ => {}
        }
        if let Some(settings) = handler.as_object_mut()
            && settings.get("options").is_some_and(|options| options.is_object() || options.is_null())
            && let Some(Value::Object(options)) = settings.shift_remove("options")
        {
            settings.extend(options);
        }
    }
}

fn merge(base: &mut Value, layer: Value) {
    match (base, layer) {
        (_, Value::Null) => {}
        (Value::Object(base), Value::Object(layer)) => {
            for (key, value) in layer {
                merge(base.entry(key).or_insert(Value::Null), value);
            }
        }
        (base, layer) => *base = layer,
    }
}
