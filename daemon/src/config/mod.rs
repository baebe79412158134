//! `.claude/hooks-daemon.yaml`: reading it, laying it over the user's, and saying what is wrong with it.

mod setup;
mod validate;

use std::path::{Path, PathBuf};
use std::time::Duration;

use serde_json::{Map, Value};

pub use setup::Setup;
pub use validate::unknown_key;

const DEFAULT_IDLE_SECONDS: u64 = 600;

/// The settings in force. Each handler reads its own through a [`Setup`].
#[derive(Clone, Debug)]
pub struct Config {
    /// The project's directory.
    pub root: PathBuf,
    /// The merged files. Always an object.
    pub document: Value,
    pub problems: Vec<String>,
}

impl Config {
    /// Later layers win, key by key.
    pub fn new(root: &Path, layers: impl IntoIterator<Item = Value>) -> Self {
        let mut document = Value::Object(Map::new());
        for mut layer in layers {
            lift_options(&mut layer);
            merge(&mut document, layer);
        }
        let problems = validate::problems(&document);
        Self { root: root.to_owned(), document, problems }
    }

    pub fn idle_timeout(&self) -> Duration {
        Duration::from_secs(self.document["daemon"]["idle_timeout_seconds"].as_u64().unwrap_or(DEFAULT_IDLE_SECONDS))
    }
}

/// One file as a layer. The error names the line and the cause.
pub fn parse(text: &str) -> Result<Value, String> {
    match serde_saphyr::from_str(text) {
        Ok(Value::Null) => Ok(Map::new().into()),
        Ok(mapping @ Value::Object(_)) => Ok(mapping),
        Ok(_) => Err("line 1: the file must be a mapping of keys, such as `handlers:`".to_owned()),
        Err(error) => Err(error.without_snippet().to_string()),
    }
}

/// An option may stand beside `enabled` or under `options`, and `name: false` is short for `name: {enabled: false}`.
fn lift_options(layer: &mut Value) {
    let sections = layer.get_mut("handlers").and_then(Value::as_object_mut).into_iter().flat_map(Map::values_mut);
    for handler in sections.filter_map(Value::as_object_mut).flat_map(Map::values_mut) {
        if handler.is_boolean() {
            *handler = serde_json::json!({"enabled": handler.take()});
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
