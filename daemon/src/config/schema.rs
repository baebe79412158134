//! The JSON schema of the config, made from the registry.

use hooks_analyzer::Level;
use schemars::{JsonSchema, Schema};
use serde_json::{Map, Value, json};

use super::legacy::{INERT, PLAN_OPTION_HOLDERS, PLAN_OPTIONS};
use super::{Daemon, Nitpick, Plans, TAG_KEYS};
use crate::event::EventKind;
use crate::extensions::{Plugins, ProjectHandlers, Rule};
use crate::pipeline::Pipeline;
use crate::registry::{self, Meta};

/// The schema, with the names of the project's own rules and handlers too.
pub fn of_project(pipeline: &Pipeline) -> Value {
    let own = pipeline.entries.iter().filter(|entry| registry::find(&entry.name).is_none());
    let mut names: Vec<_> = own.filter_map(|entry| Some((entry.subscriptions.first()?.event, &*entry.name))).collect();
    // One that is switched off is known only by its key having been claimed.
    for (section, keys) in pipeline.config.document["handlers"].as_object().into_iter().flatten() {
        let is_own = |name: &&String| {
            let key = format!("`handlers.{section}.{name}`");
            registry::find(name).is_none()
                && !TAG_KEYS.contains(&name.as_str())
                && !pipeline.problems.iter().any(|problem| problem.contains(&key))
        };
        let claimed = keys.as_object().into_iter().flat_map(Map::keys).filter(is_own);
        names.extend(claimed.filter_map(|name| Some((EventKind::of_section(section)?, name.as_str()))));
    }
    generate(&names)
}

/// `own_handlers` are a project's, which may stand beside the built-in ones.
pub fn generate(own_handlers: &[(EventKind, &str)]) -> Value {
    let words = json!({"type": ["array", "string", "null"], "items": {"type": "string"}});
    let tags = json!({"enable_tags": {"$ref": "#/$defs/words"}, "disable_tags": {"$ref": "#/$defs/words"}});
    let mut definitions = json!({"words": words, "rule": section::<Rule>()});
    let rule = json!({"$ref": "#/$defs/rule"});
    let mut handlers = mapping(tags.clone());
    let built_in = registry::all().flat_map(|meta| meta.events.iter().map(move |on| (on.event, meta.name, Some(meta))));
    for (event, name, meta) in built_in.chain(own_handlers.iter().map(|(event, name)| (*event, *name, None))) {
        let section = &mut handlers["properties"][event.section()];
        if section.is_null() {
            *section = mapping(tags.clone());
            section["patternProperties"] = json!({"^hello_world_": {"deprecated": true}});
        }
        section["properties"][name] = meta.map_or(json!({}), |_| json!({"$ref": format!("#/$defs/{name}")}));
    }
    for meta in registry::all() {
        definitions[meta.name] = handler(meta);
    }
    let mut schema = mapping(json!({
        "version": {"type": ["string", "number"], "description": "The format's version. 1.0 and 2.0 mean the same."},
        "required_version": {"type": ["string", "null"], "description": "The releases that may guard this project, such as `1.2` or `>=1.2, <2`."},
        "daemon": section::<Daemon>(),
        "handlers": handlers,
        "rules": {"description": "The project's own rules.", "type": ["array", "object", "null"], "items": rule, "additionalProperties": rule},
        "project_handlers": section::<ProjectHandlers>(),
        "plugins": {"anyOf": [section::<Plugins>(), {"type": "array", "deprecated": true}]},
        "plan_workflow": section::<Plans>(),
        "pseudo_events": mapping(json!({"nitpick": section::<Nitpick>()})),
        "settings": mapping(json!({"logging_level": {"deprecated": true, "description": "Now `daemon.log_level`."}})),
    }));
    schema["$defs"] = definitions;
    add_legacy_keys(&mut schema);
    let mut head = json!({"$schema": "https://json-schema.org/draft/2020-12/schema", "title": "hooks-daemon.yaml"});
    super::merge(&mut head, schema);
    head
}

/// A type's properties, with nothing left to look up.
pub(super) fn properties(schema: &Schema) -> Map<String, Value> {
    let mut properties = schema.get("properties").cloned().unwrap_or_default();
    inline(&mut properties, schema.as_value(), 0);
    if let Value::Object(properties) = properties { properties } else { Map::new() }
}

fn inline(value: &mut Value, root: &Value, depth: usize) {
    const MAX_DEPTH: usize = 8;
    let reference = value.as_object_mut().and_then(|keywords| keywords.shift_remove("$ref"));
    let target = reference.and_then(|reference| root.pointer(reference.as_str()?.strip_prefix('#')?));
    if let Some(target) = target.filter(|_| depth < MAX_DEPTH) {
        let own = std::mem::replace(value, target.clone());
        super::merge(value, own);
    }
    let depth = depth + usize::from(target.is_some());
    match value {
        Value::Array(items) => items.iter_mut().for_each(|item| inline(item, root, depth)),
        Value::Object(keywords) => keywords.values_mut().for_each(|item| inline(item, root, depth)),
        _ => {}
    }
}

fn mapping(properties: Value) -> Value {
    json!({"type": ["object", "null"], "properties": properties, "additionalProperties": false})
}

fn section<T: JsonSchema>() -> Value {
    mapping(properties(&registry::options::<T>()).into())
}

fn handler(meta: &Meta) -> Value {
    let mut keys = json!({
        "enabled": {"type": "boolean"},
        "priority": {"type": "integer", "default": meta.priority},
        "mode": {"enum": [Level::Deny, Level::Ask, Level::Warn, "block"]},
        "exclude": {"type": "array", "items": {"type": "string"}},
        "languages": {"$ref": "#/$defs/words"},
        "options": {"$ref": format!("#/$defs/{}", meta.name)},
    });
    for (key, mut option) in properties(&(meta.options)()) {
        // An empty value means the default.
        if let Some(kind) = option["type"].as_str().filter(|_| option.get("enum").is_none()) {
            option["type"] = json!([kind, "null"]);
        }
        keys[key] = option;
    }
    let mut schema = mapping(keys);
    schema["description"] = meta.summary.into();
    schema["type"] = json!(["object", "boolean", "null"]);
    if let Some(entries) = schema.pointer_mut("/properties/commands/items").filter(|_| meta.name == "run_command") {
        *entries = json!({"anyOf": [{"type": "string"}, entries.take()]});
        schema["items"] = json!({"$ref": "#/$defs/run_command/properties/commands/items"});
        schema["type"] = json!(["object", "array", "boolean", "null"]);
    }
    schema
}

fn add_legacy_keys(schema: &mut Value) {
    let sections: Vec<String> = registry::all().flat_map(|meta| meta.events).map(|on| on.event.section()).collect();
    for (path, why) in INERT {
        let entry = json!({"deprecated": true, "description": format!("No effect: {why}.")});
        match path.split('.').collect::<Vec<_>>()[..] {
            ["handlers", "*", key] => {
                for section in &sections {
                    schema["properties"]["handlers"]["properties"][section]["properties"][key] =
                        json!({"deprecated": true});
                }
            }
            ["handlers", _, name, key] => schema["$defs"][name]["properties"][key] = entry,
            ref keys => *keys.iter().fold(&mut *schema, |at, key| &mut at["properties"][*key]) = entry,
        }
    }
    for (holder, (option, key)) in
        PLAN_OPTION_HOLDERS.iter().flat_map(|holder| PLAN_OPTIONS.map(|option| (holder, option)))
    {
        let description = format!("Now `plan_workflow.{key}`.");
        schema["$defs"][holder]["properties"][option] = json!({"deprecated": true, "description": description});
    }
}
