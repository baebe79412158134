//! One handler's view of the config.

use hooks_analyzer::{Level, Mode, Scope};
use hooks_languages::{LANGUAGES, Language};
use serde::de::DeserializeOwned;
use serde_json::{Map, Value};

use super::{Config, lower_mode, unknown_key, validate, words};
use crate::event::EventKind;
use crate::handlers::house::RUN_COMMAND;
use crate::registry::Meta;

const SHARED_KEYS: &[&str] = &["enabled", "priority", "mode", "exclude", "languages"];
const SHELL_NAMES: &[&str] = &["shell", "bash", "sh"];
/// The Python daemon's names for checks that hold in every language.
const NOT_LANGUAGES: &[&str] = &["secrets", "universal"];

/// What a handler is built from. A bad value is reported and left out, and the rest applies.
pub struct Setup<'a> {
    pub config: &'a Config,
    /// What `enabled` says, if the config says it.
    pub enabled: Option<bool>,
    meta: &'static Meta,
    /// The event whose section holds its settings.
    event: EventKind,
    is_named: bool,
    settings: Map<String, Value>,
    /// The keys that the handler's own options define. One may take the place of a shared key.
    own_keys: Vec<String>,
    problems: &'a mut Vec<String>,
}

impl<'a> Setup<'a> {
    pub fn new(config: &'a Config, meta: &'static Meta, problems: &'a mut Vec<String>) -> Self {
        let mention =
            |event: EventKind| Some((event, config.document["handlers"][event.section()][meta.name].as_object()?));
        let mentions: Vec<_> = meta.events.iter().filter_map(|on| mention(on.event)).collect();
        let mut settings: Map<String, Value> = mentions.iter().flat_map(|(_, settings)| (*settings).clone()).collect();
        settings.retain(|_, value| !value.is_null());
        lower_mode(&mut settings);
        // Its sections are separate lists, so one that is off leaves the others on.
        if meta.name == RUN_COMMAND.name && mentions.iter().any(|(_, own)| own.get("enabled") != Some(&false.into())) {
            settings.retain(|key, value| key != "enabled" || *value != false);
        }
        let schema = settings.keys().any(|key| key != "enabled" && key != "priority").then(meta.options);
        let own_keys = schema.as_ref().map(validate::property_names).unwrap_or_default();
        let home = meta.events.first().map_or(EventKind::PreToolUse, |on| on.event);
        let (event, is_named) = (mentions.first().map_or(home, |(event, _)| *event), !mentions.is_empty());
        let mut setup = Self { config, enabled: None, meta, event, is_named, settings, own_keys, problems };
        setup.report_unknown_keys();
        setup.enabled = setup.shared("enabled");
        setup
    }

    /// The handler's own options. `T` must have `#[serde(default)]`.
    pub fn options<T: DeserializeOwned + Default>(&mut self) -> T {
        let own = self.settings.iter().filter(|(key, _)| self.own_keys.contains(key));
        validate::valid_part(&self.path(), own, self.problems)
    }

    /// Tells the user of a problem that names its own key.
    pub fn report_problem(&mut self, problem: String) {
        self.problems.push(problem);
    }

    /// Tells the user what is wrong with one of the handler's settings.
    pub fn report(&mut self, key: &str, problem: impl std::fmt::Display) {
        self.problems.push(format!("`{}{key}`: {problem}", self.path()));
    }

    /// Naming a handler switches it on, and saying `enabled` puts it beyond the tags.
    pub fn is_enabled(&self) -> bool {
        let kind = if self.meta.level == Level::Warn { "non-terminal" } else { "terminal" };
        let passes_tags = || {
            crate::install::is_dormant(self.meta.name)
                || self.config.admits(self.event, &[self.meta.tags, &[kind]].concat())
        };
        self.enabled.unwrap_or_else(|| (self.meta.is_on_by_default || self.is_named) && passes_tags())
    }

    pub fn priority(&mut self) -> i64 {
        self.shared("priority").unwrap_or(self.meta.priority)
    }

    pub fn mode(&mut self) -> Mode {
        Mode { usual: self.meta.level, chosen: self.shared("mode") }
    }

    pub fn scope(&mut self) -> Scope {
        let selected = if self.meta.tags.contains(&"multi-language") { self.languages() } else { LANGUAGES.to_vec() };
        let without_languages = LANGUAGES.iter().copied().filter(|language| !selected.contains(language)).collect();
        Scope { exclude: self.shared("exclude").unwrap_or_default(), without_languages }
    }

    /// Whether the language lists leave shell scripts in. Shell is not one of the twelve, so [`Scope`] cannot say.
    pub fn selects_shell(&mut self) -> bool {
        self.language_list().is_none_or(|names| names.iter().any(|name| is_one_of(SHELL_NAMES, name)))
    }

    fn languages(&mut self) -> Vec<&'static Language> {
        if let Some(names) = self.language_list() {
            return names.iter().flat_map(|name| Language::named(name)).collect();
        }
        let [wanted, unwanted] = ["enable_tags", "disable_tags"]
            .map(|key| self.config.tags(self.event, key).into_iter().flat_map(Language::named).collect::<Vec<_>>());
        let is_selected =
            |language: &&Language| (wanted.is_empty() || wanted.contains(language)) && !unwanted.contains(language);
        LANGUAGES.iter().copied().filter(|language| self.enabled.is_some() || is_selected(language)).collect()
    }

    /// The handler's own list wins over the daemon's.
    fn language_list(&mut self) -> Option<Vec<String>> {
        let own = self.settings.get("languages").cloned().unwrap_or_default();
        let lists = [(self.path(), &own), ("daemon.".to_owned(), &self.config.document["daemon"]["languages"])];
        for (path, list) in lists {
            let is_known = |name: &&str| !Language::named(name).is_empty() || is_one_of(SHELL_NAMES, name);
            let (known, unknown): (Vec<_>, Vec<_>) = words(list).into_iter().partition(is_known);
            for name in unknown.into_iter().filter(|name| !is_one_of(NOT_LANGUAGES, name)) {
                let problem = format!("`{path}languages`: unknown language `{name}`");
                if !self.problems.contains(&problem) {
                    self.problems.push(problem);
                }
            }
            // A list of nothing but misspellings must not switch the guard off.
            if !known.is_empty() {
                return Some(known.into_iter().map(str::to_owned).collect());
            }
        }
        None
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
        format!("handlers.{}.{}.", self.event.section(), self.meta.name)
    }
}

fn is_one_of(names: &[&str], name: &str) -> bool {
    names.iter().any(|known| known.eq_ignore_ascii_case(name))
}
