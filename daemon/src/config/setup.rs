//! One handler's view of the config.

use hooks_analyzer::{Mode, Scope};
use hooks_languages::{LANGUAGES, Language};
use serde::de::DeserializeOwned;
use serde_json::{Map, Value};

use super::{Config, unknown_key};
use crate::registry::Meta;

const SHARED_KEYS: &[&str] = &["enabled", "priority", "mode", "exclude", "languages"];

/// What a handler is built from. A bad value is reported and left out, and the rest applies.
pub struct Setup<'a> {
    pub config: &'a Config,
    /// What `enabled` says, if the config says it.
    pub enabled: Option<bool>,
    meta: &'static Meta,
    section: String,
    settings: Map<String, Value>,
    /// The keys that the handler's own options define. One may take the place of a shared key.
    own_keys: Vec<String>,
    problems: &'a mut Vec<String>,
}

impl<'a> Setup<'a> {
    pub fn new(config: &'a Config, meta: &'static Meta, problems: &'a mut Vec<String>) -> Self {
        let sections: Vec<String> = meta.events.iter().map(|on| on.event.section()).collect();
        let mentions =
            sections.iter().filter_map(|section| config.document["handlers"][section][meta.name].as_object());
        let mut settings: Map<String, Value> = mentions.flat_map(Map::clone).collect();
        settings.retain(|_, value| !value.is_null());
        let schema = settings.keys().any(|key| key != "enabled" && key != "priority").then(meta.options);
        let properties = schema.as_ref().and_then(|schema| schema.get("properties")?.as_object());
        let own_keys = properties.into_iter().flat_map(Map::keys).cloned().collect();
        let section = sections.into_iter().next().unwrap_or_default();
        let mut setup = Self { config, enabled: None, meta, section, settings, own_keys, problems };
        setup.report_unknown_keys();
        setup.enabled = setup.shared("enabled");
        setup
    }

    /// The handler's own options. `T` must have `#[serde(default)]`.
    pub fn options<T: DeserializeOwned + Default>(&mut self) -> T {
        let mut accepted = Map::new();
        for (key, value) in
            self.settings.clone().into_iter().filter(|(key, _)| self.own_keys.contains(key)).collect::<Vec<_>>()
        {
            match T::deserialize(Map::from_iter([(key.clone(), value.clone())])) {
                Ok(_) => _ = accepted.insert(key, value),
                Err(error) => self.report(&key, error),
            }
        }
        T::deserialize(accepted).unwrap_or_default()
    }

    /// Tells the user what is wrong with one of the handler's settings.
    pub fn report(&mut self, key: &str, problem: impl std::fmt::Display) {
        self.problems.push(format!("`{}{key}`: {problem}", self.path()));
    }

    pub fn is_enabled(&self) -> bool {
        let is_multi_language = self.meta.tags.contains(&"multi-language");
        let carries = |tag: &&str| self.meta.tags.iter().any(|own| own.eq_ignore_ascii_case(tag));
        let selects = |tag: &&str| carries(tag) || is_multi_language && !Language::named(tag).is_empty();
        let wanted = self.tags("enable_tags");
        let passes_tags =
            (wanted.is_empty() || wanted.iter().any(selects)) && !self.tags("disable_tags").iter().any(carries);
        self.enabled.unwrap_or(self.meta.is_on_by_default && passes_tags)
    }

    pub fn priority(&mut self) -> i64 {
        self.shared("priority").unwrap_or(self.meta.priority)
    }

    pub fn mode(&mut self) -> Mode {
        Mode { usual: self.meta.level, chosen: self.shared("mode") }
    }

    pub fn scope(&mut self) -> Scope {
        let selected = if self.meta.tags.contains(&"multi-language") { self.languages() } else { LANGUAGES.to_vec() };
        let without_languages = LANGUAGES.into_iter().filter(|language| !selected.contains(language)).collect();
        Scope { exclude: self.shared("exclude").unwrap_or_default(), without_languages }
    }

    /// The handler's own list wins, then the daemon's, then the tags.
    fn languages(&mut self) -> Vec<&'static Language> {
        let named = |names: Vec<&str>| names.into_iter().flat_map(Language::named).collect::<Vec<_>>();
        let own = self.settings.get("languages").cloned().unwrap_or_default();
        let lists = [(self.path(), &own), ("daemon.".to_owned(), &self.config.document["daemon"]["languages"])];
        for (path, list) in lists {
            for name in words(list).into_iter().filter(|name| Language::named(name).is_empty()) {
                let problem = format!("`{path}languages`: unknown language `{name}`");
                if !self.problems.contains(&problem) {
                    self.problems.push(problem);
                }
            }
            // A list of nothing but misspellings must not switch the guard off.
            let selected = named(words(list));
            if !selected.is_empty() {
                return selected;
            }
        }
        let [wanted, unwanted] = ["enable_tags", "disable_tags"].map(|key| named(self.tags(key)));
        let is_selected =
            |language: &&Language| (wanted.is_empty() || wanted.contains(language)) && !unwanted.contains(language);
        LANGUAGES.into_iter().filter(|language| self.enabled.is_some() || is_selected(language)).collect()
    }

    fn tags(&self, key: &str) -> Vec<&'a str> {
        let handlers = &self.config.document["handlers"];
        [words(&handlers[key]), words(&handlers[&self.section][key])].concat()
    }

    fn shared<T: DeserializeOwned>(&mut self, key: &str) -> Option<T> {
        let value = self.settings.get(key).filter(|_| !self.own_keys.iter().any(|own| own == key))?;
        T::deserialize(value).map_err(|error| self.report(key, error)).ok()
    }

    fn report_unknown_keys(&mut self) {
        let known = || self.own_keys.iter().map(String::as_str).chain(SHARED_KEYS.iter().copied());
        let path = self.path();
        let unknown = self.settings.keys().filter(|key| !known().any(|name| name == *key));
        self.problems.extend(unknown.map(|key| unknown_key(&path, key, known())));
    }

    fn path(&self) -> String {
        format!("handlers.{}.{}.", self.section, self.meta.name)
    }
}

/// A list of words, or a single one.
fn words(value: &Value) -> Vec<&str> {
    value.as_array().map_or(std::slice::from_ref(value), Vec::as_slice).iter().filter_map(Value::as_str).collect()
}
