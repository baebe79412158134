//! RuboCop.

use serde_json::{Value, json};

use super::Files::Own;
use super::{Layer, Role, TOOL, Tool, take};
use crate::config_weakening::formats::{fields, strings};
use crate::config_weakening::keys::*;
use crate::config_weakening::lists::Items::{Names, Paths, Presets, Texts};

// https://docs.rubocop.org/rubocop/configuration.html
const KEYS: &[Key] = &[
    exemptions("AllCops.Exclude", Paths).default("node_modules/**/* tmp/**/* vendor/**/* .git/**/*"),
    lax_switch("AllCops.DisabledByDefault"),
    strict_switch("AllCops.EnabledByDefault"),
    level("AllCops.NewCops", &["disable", "pending", "enable"]).default("pending"),
    rule_switch("*.Enabled").parent("AllCops.Unlisted").default("true"),
    exemptions("*.Exclude", Paths).pool(&["AllCops.Exclude"]),
    exemptions("*.AllowedMethods|AllowedPatterns|IgnoredMethods|IgnoredPatterns", Texts),
    level("*.Severity", &["info", "refactor", "convention", "warning", "error", "fatal"]).default("convention"),
    ceiling("Layout/LineLength.Max").default("120"),
    ceiling("Metrics/AbcSize.Max").default("17"),
    ceiling("Metrics/BlockLength.Max").default("25"),
    ceiling("Metrics/BlockNesting.Max").default("3"),
    ceiling("Metrics/ClassLength|Metrics/ModuleLength.Max").default("100"),
    ceiling("Metrics/CyclomaticComplexity.Max").default("7"),
    ceiling("Metrics/MethodLength.Max").default("10"),
    ceiling("Metrics/ParameterLists.Max").default("5"),
    ceiling("Metrics/PerceivedComplexity.Max").default("8"),
    ceiling("*.Max*"),
    exemptions("inherit_from.todo", Texts),
    checks("inherit_from", Presets),
    checks("inherit_gem.*", Presets),
    checks("require|plugins", Names).pool(&["require", "plugins"]),
];

pub(super) const TOOLS: &[Tool] = &[
    Tool {
        name: "RuboCop",
        files: &[Own(".rubocop.yml|.rubocop.yaml")],
        extends: Some("inherit_from"),
        layers: rubocop,
        keys: KEYS,
        ..TOOL
    },
    Tool {
        name: "RuboCop",
        files: &[Own(".rubocop_todo.yml|.rubocop-todo.yml")],
        role: Role::Addendum { of: &[".rubocop.yml"] },
        layers: rubocop,
        keys: KEYS,
        ..TOOL
    },
];

fn rubocop(mut document: Value) -> Vec<Layer> {
    let inherited = strings(&take(&mut document, "inherit_from"));
    let (todo, presets): (Vec<_>, Vec<_>) = inherited.into_iter().partition(|file| file.contains("todo"));
    let mut layers = vec![
        Layer::whole(json!({ "inherit_from": presets })),
        Layer::whole(json!({ "inherit_from": { "todo": todo } })),
    ];
    // In this mode a cop runs exactly when the file names it.
    if document["AllCops"]["DisabledByDefault"] == true {
        layers.push(Layer::whole(json!({ "AllCops": { "Unlisted": false } })));
        let cops = fields(&document).filter(|(name, _)| name.contains('/'));
        layers.extend(cops.map(|(cop, _)| Layer::whole(json!({ cop: { "Enabled": true } }))));
    }
    layers.push(Layer::whole(document));
    layers
}
