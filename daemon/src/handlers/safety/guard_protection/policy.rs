//! The direction of a change to the guard's own config.

use std::path::Path;

use hooks_analyzer::shell::listed;
use hooks_analyzer::{Disk, Level, Tree, decode};
use serde_json::{Map, Value, json};

use super::super::items;
use super::handlers_directory;
use crate::config::{self, Config, Setup};
use crate::handler::Call;
use crate::locate::CONFIG_FILE;
use crate::registry::{self, Meta};

/// Keys that change no verdict.
const NEUTRAL: &str = "enabled priority message help description examples";
/// Lists that let more through as they grow.
const EXEMPTIONS: &str = "exclude allow extra_whitelist without options arguments";
/// Lists that do so too, and let everything through when they are absent.
const CONFINEMENTS: &str = "writable allowed_markdown_paths test_locations";
/// Values from loose to strict.
const STRICTNESS: [&str; 5] = [
    "approve allow",
    "pass off silent context direct_invocation_only",
    "warn advisory",
    "ask block_once",
    "deny block strict",
];

pub(super) fn weakening(path: &Path, before: &str, after: &str, call: &Call) -> Option<String> {
    let root = &call.project.root;
    let user_file = call.action.home().map(|home| home.join(CONFIG_FILE)).filter(|file| file != path);
    let user_layer = user_file.and_then(|file| config::parse(&decode(&Disk.read(&file).ok()?)).ok());
    let layered = |layer: Value| Config::new(root, user_layer.clone().into_iter().chain([layer]));
    let old = config::parse(before).map(layered);
    if after.trim().is_empty() && !before.trim().is_empty() {
        return Some("loses all its settings".into());
    }
    let Ok(new) = config::parse(after).map(layered) else { return old.is_ok().then(|| "would no longer parse".into()) };
    // While the file is broken, its last good version is in force.
    let old = old.as_ref().unwrap_or(&call.pipeline.config);
    registry::all().find_map(|meta| built_in(meta, old, &new)).or_else(|| extensions(&old.document, &new.document))
}

fn built_in(meta: &'static Meta, old: &Config, new: &Config) -> Option<String> {
    let name = meta.name;
    let [(was_on, old_level, old_scope), (is_on, new_level, new_scope)] = [old, new].map(|config| {
        let mut problems = Vec::new();
        let mut setup = Setup::new(config, meta, &mut problems);
        (setup.is_enabled(), setup.mode().apply(meta.level), setup.scope())
    });
    // A line in the config runs with no permission prompt, and a hook script's answer can approve.
    let lines = |config: &Config| {
        let settings = meta.events.iter().map(|on| &config.document["handlers"][on.event.section()][name]);
        let values =
            settings.flat_map(|settings| ["command", "commands", "command_overrides"].map(|key| &settings[key]));
        values.flat_map(items).cloned().collect::<Vec<_>>()
    };
    if is_on && meta.tags.contains(&"runs-program") && lines(new).iter().any(|line| !lines(old).contains(line)) {
        return Some(format!("gives `{name}` a new command to run"));
    }
    if name.contains("approve") {
        return (is_on && !was_on).then(|| format!("switches on `{name}`, which approves permission prompts"));
    }
    if !was_on || (old_level == Level::Warn && !meta.tags.contains(&"safety")) {
        None
    } else if !is_on {
        Some(format!("switches `{name}` off"))
    } else if new_level < old_level {
        Some(format!("softens `{name}`"))
    } else if new_scope.without_languages.iter().any(|language| !old_scope.without_languages.contains(language)) {
        Some(format!("takes languages away from `{name}`"))
    } else {
        let [old, new] = [old, new].map(|config| {
            let sections =
                meta.events.iter().filter_map(|on| config.document["handlers"][on.event.section()][name].as_object());
            let mut settings: Map<String, Value> = sections.flat_map(Map::clone).collect();
            let level = json!(meta.level);
            let categories = json!(["lint", "type", "security", "coverage", "test-skip", "test-focus"]);
            for (key, default) in [
                ("mode", level),
                ("justified", json!("ask")),
                ("categories", categories),
                ("blocking_mode", json!("pass")),
            ] {
                settings.entry(key).or_insert(default);
            }
            settings.remove("languages");
            Value::Object(settings)
        });
        loosened_key(&old, &new).map(|key| format!("loosens `{key}` of `{name}`"))
    }
}

/// Rules, project handlers and plugins.
fn extensions(old: &Value, new: &Value) -> Option<String> {
    let named = |document: &Value| -> Map<String, Value> {
        let listed = items(&document["rules"])
            .iter()
            .map(|rule| (rule["name"].as_str().unwrap_or_default().to_owned(), rule.clone()));
        document["rules"].as_object().cloned().unwrap_or_else(|| listed.collect())
    };
    let (old_rules, new_rules) = (named(old), named(new));
    let approves = |rule: &Value| strictness(&rule["mode"]) == Some(0);
    for (name, rule) in new_rules.iter().filter(|(name, rule)| approves(rule) && old_rules.get(*name) != Some(rule)) {
        if rule["enabled"] != false {
            return Some(format!("makes the rule `{}` approve steps", name.escape_debug()));
        }
    }
    for (name, rule) in old_rules.iter().filter(|(_, rule)| !approves(rule) && rule["enabled"] != false) {
        if new_rules.get(name).is_none_or(|kept| {
            kept["enabled"] == false || loosened_key(rule, kept).is_some() || is_narrowed(rule, kept)
        }) {
            return Some(format!("removes or loosens the rule `{}`", name.escape_debug()));
        }
    }
    let handlers = |document: &Value| {
        (document["project_handlers"]["enabled"] != false).then(|| handlers_directory(document).to_owned())
    };
    let (old_plugins, new_plugins) = (items(&old["plugins"]["plugins"]), items(&new["plugins"]["plugins"]));
    let is_dropped = |plugin: &Value| plugin["enabled"] != false && !new_plugins.contains(plugin);
    let can_approve = |plugin: &Value| plugin["event_type"] == "permission_request" && !old_plugins.contains(plugin);
    if (handlers(old).is_some() && handlers(old) != handlers(new))
        || old_plugins.iter().any(is_dropped)
        || new_plugins.iter().any(can_approve)
    {
        return Some("changes which of the project's handlers run".into());
    }
    if new["daemon"]["default_mode"] == "unattended" && old["daemon"]["default_mode"] != "unattended" {
        return Some("changes the mode".into());
    }
    // A rule or project handler is switched off by its name or its tags, like a built-in one.
    let sections = new["handlers"].as_object().into_iter().flatten();
    let mut keys = sections.flat_map(|(section, keys)| {
        keys.as_object().into_iter().flatten().map(move |(key, value)| (section, key, value))
    });
    let (_, name, _) = keys.find(|(section, key, value)| {
        let was = &old["handlers"][section][key];
        let is_switched_off = (value["enabled"] == false && was["enabled"] != false)
            || (value["mode"] != was["mode"] && strictness(&value["mode"]) < Some(4));
        let has_own = !old_rules.is_empty() || !old_plugins.is_empty();
        registry::find(key).is_none() && (is_switched_off || (has_own && key.ends_with("_tags") && *value != was))
    })?;
    Some(format!("changes `{}`", name.escape_debug()))
}

/// The first key whose change could let more through. A change whose direction is not known counts.
fn loosened_key<'a>(old: &'a Value, new: &'a Value) -> Option<&'a str> {
    let keys = [old, new].into_iter().filter_map(Value::as_object).flat_map(Map::keys).map(String::as_str);
    keys.filter(|key| !listed(NEUTRAL, key)).find(|key| {
        let (old, new) = (&old[key], &new[key]);
        let lacks = |list: &Value, other: &Value| items(other).iter().any(|item| !items(list).contains(item));
        match (strictness(old), strictness(new)) {
            _ if old == new => false,
            (Some(old), Some(new)) => new < old,
            (None, Some(new)) if old.is_null() => new < 4,
            _ if listed(EXEMPTIONS, key) => lacks(old, new),
            _ if listed(CONFINEMENTS, key) => !old.is_null() && (items(new).is_empty() || lacks(old, new)),
            _ if old.is_array() || new.is_array() => lacks(new, old),
            _ if old.is_object() && new.is_object() => loosened_key(old, new).is_some(),
            _ => true,
        }
    })
}

/// Whether a rule gains a condition.
fn is_narrowed(old: &Value, new: &Value) -> bool {
    new.as_object().into_iter().flatten().any(|(key, value)| {
        !listed(NEUTRAL, key) && !listed("mode tags", key) && (old[key].is_null() || is_narrowed(&old[key], value))
    })
}

fn strictness(value: &Value) -> Option<usize> {
    STRICTNESS.iter().position(|words| value.as_str().is_some_and(|word| listed(words, word)))
}
