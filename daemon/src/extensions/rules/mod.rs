//! Rules that are only a pattern and a message: a project's `rules:`, and built-in rows.

mod engine;
pub(super) mod examples;
mod row;
mod schema;

use hooks_analyzer::patterns::{FilePattern, Sought};
use hooks_analyzer::{Check, Level, Mode, Route, Scope};
use serde::Deserialize;
use serde_json::{Map, Value};

use engine::{Compiled, Matcher};
pub use row::{Match, Row};
pub use schema::{Rule, RuleMode};

use crate::config::{Config, lower_mode, unknown_key};
use crate::pipeline::{Entry, Runner};
use crate::registry::{self, ON_CHANGES};

const DEFAULT_PRIORITY: i64 = 50;

/// Turns a layer's list of rules into a mapping by name, so that a project's rules add to the user's.
pub fn key_rules(layer: &mut Value) {
    let Some(Value::Array(rules)) = layer.get_mut("rules") else { return };
    let mut by_name = Map::new();
    for (number, mut rule) in (1..).zip(rules.drain(..)) {
        rule.as_object_mut().into_iter().for_each(lower_mode);
        let name = rule["name"].as_str().filter(|name| !name.is_empty() && !by_name.contains_key(*name));
        by_name.insert(name.map_or_else(|| format!("#{number}"), str::to_owned), rule);
    }
    layer["rules"] = by_name.into();
}

/// The config's rules that are in force. A faulty one is reported, and the others apply.
pub fn entries(config: &Config, problems: &mut Vec<String>) -> Vec<Entry> {
    let rules = load(config, problems).into_iter().filter(|loaded| loaded.is_on);
    rules.map(|Loaded { rule, compiled, .. }| entry(rule, compiled)).collect()
}

struct Loaded {
    rule: Rule,
    compiled: Compiled,
    is_on: bool,
}

fn load(config: &Config, problems: &mut Vec<String>) -> Vec<Loaded> {
    let rules = &config.document["rules"];
    if !rules.is_null() && !rules.is_object() {
        problems.push("`rules` must be a list".to_owned());
    }
    let each = rules.as_object().into_iter().flatten().filter_map(|(key, written)| {
        let loaded = read(key, written, problems).and_then(|rule| Loaded::new(rule, config, problems));
        loaded.map_err(|cause| problems.push(format!("the rule `{key}` is not in force: {cause}"))).ok()
    });
    each.collect()
}

fn read(key: &str, written: &Value, problems: &mut Vec<String>) -> Result<Rule, String> {
    let mut rule = Rule::deserialize(written).or_else(|_| read_known_keys(key, written, problems))?;
    if !key.starts_with('#') {
        key.clone_into(&mut rule.name);
    } else if rule.name.is_empty() {
        problems.push(format!("the rule `{key}` needs a `name`"));
        rule.name = format!("rule {key}");
    } else {
        problems.push(format!("two rules are named `{}`", rule.name));
    }
    if registry::find(&rule.name).is_some() {
        return Err("a built-in handler has that name".to_owned());
    }
    Ok(rule)
}

/// The slow way, which names the key at fault.
fn read_known_keys(name: &str, written: &Value, problems: &mut Vec<String>) -> Result<Rule, String> {
    let schema = registry::options::<Rule>();
    let known =
        || schema.get("properties").and_then(Value::as_object).into_iter().flat_map(Map::keys).map(String::as_str);
    let mut accepted = Map::new();
    for (key, value) in written.as_object().ok_or("it must be a mapping of keys")? {
        let alone = Map::from_iter([(key.clone(), value.clone())]);
        match Rule::deserialize(&alone) {
            Ok(_) => accepted.extend(alone),
            Err(_) if known().all(|name| name != key) => {
                problems.push(unknown_key(&format!("rules.{name}."), key, known()));
                // The key may have been meant to narrow the approval.
                if written["mode"] == "approve" {
                    return Err("an approval must have no unknown key".to_owned());
                }
            }
            Err(_) if value.is_null() => {}
            Err(error) if ["examples", "priority", "tags", "help"].contains(&key.as_str()) => {
                problems.push(format!("`rules.{name}.{key}`: {error}"));
            }
            Err(error) => return Err(format!("`{key}`: {error}")),
        }
    }
    Rule::deserialize(accepted).map_err(|error| error.to_string())
}

impl Loaded {
    fn new(mut rule: Rule, config: &Config, problems: &mut Vec<String>) -> Result<Self, String> {
        let mut compiled = Compiled::new(&rule)?;
        let event = compiled.events()[0].event;
        let settings = config.claim(event, &rule.name, problems);
        if !settings.is_empty() {
            let mut written = config.document["rules"][&rule.name].as_object().cloned().unwrap_or_default();
            written.extend(settings);
            rule = read(&rule.name, &written.into(), problems)?;
            compiled = Compiled::new(&rule)?;
        }
        if let Matcher::File(FilePattern { sought: Sought::Code(structures), .. }) = &compiled.matcher
            && !structures.iter().all(|structure| structure.parses())
        {
            return Err("each pattern under `code` must be one expression, statement or declaration".to_owned());
        }
        // A rule without tags was written to apply, whatever tags the built-in handlers are chosen by.
        let tags = rule.tags.as_slice();
        let is_on = rule.enabled.unwrap_or_else(|| tags.is_empty() || config.admits(event, tags));
        Ok(Self { rule, compiled, is_on })
    }
}

fn entry(rule: Rule, compiled: Compiled) -> Entry {
    let (subscriptions, scope) = (compiled.events(), Scope::default());
    let mode = Mode { usual: rule.mode.level().unwrap_or(Level::Warn), chosen: None };
    let runner = match compiled {
        Compiled { matcher: Matcher::File(pattern), .. } if rule.mode.level().is_some() => {
            let routes = if rule.hook_only { &[Route::Hook] } else { ON_CHANGES };
            Runner::FileRule(Check { name: rule.name.clone(), rule: Box::new(pattern), routes, scope, mode })
        }
        _ => Runner::Handler { handler: Box::new(compiled), mode, scope },
    };
    Entry { name: rule.name, priority: rule.priority.unwrap_or(DEFAULT_PRIORITY), subscriptions, runner }
}
