//! golangci-lint, in the config formats of versions 1 and 2.

use serde_json::{Value, json};

use super::Files::Own;
use super::{Layer, TOOL, Tool, nest, renamed, take};
use crate::config_weakening::formats::{fields, members, scalar, strings};
use crate::config_weakening::keys::*;
use crate::config_weakening::lists::Items::{Names, Regexes, Texts};

/// Version 2 folds the last three into others.
const STANDARD_LINTERS: &str = "errcheck govet ineffassign staticcheck unused gosimple stylecheck typecheck";

// https://golangci-lint.run/docs/configuration/file/
pub(super) const TOOLS: &[Tool] = &[Tool {
    name: "golangci-lint",
    files: &[Own(".golangci.yml|.golangci.yaml|.golangci.toml|.golangci.json")],
    layers: golangci,
    keys: &[
        level("linters.default", &["none", "fast", "standard", "all"]).default("standard"),
        checks("linters|formatters.enable", Names).pool(&["linters.implied", "formatters.enable"]),
        exemptions("linters.disable", Names),
        exemptions("linters|formatters.exclusions.paths", Regexes),
        exemptions("linters.exclusions.rules", Names),
        exemptions("linters.exclusions.presets", Names),
        level("linters.exclusions.generated", &["lax", "strict", "disable"]),
        exemptions("issues.exclude", Regexes),
        exemptions("issues.new-from-*", Texts),
        lax_switch("issues.new"),
        rule_switch("run.tests").default("true"),
        level("run.issues-exit-code", &["0", "*"]).default("1"),
        ceiling("linters.settings.gocyclo|gocognit.min-complexity").default("30"),
        ceiling("linters.settings.lll.line-length").default("120"),
        ceiling("linters.settings.*.min-complexity|max-*|lines|statements|threshold"),
        exemptions("linters.settings.*.excludes|exclude-functions|disable|disabled-checks", Texts),
    ],
    ..TOOL
}];

fn golangci(mut document: Value) -> Vec<Layer> {
    let linters = &document["linters"];
    let default = match (&linters["enable-all"], &linters["disable-all"]) {
        (Value::Bool(true), _) => "all",
        (_, Value::Bool(true)) => "none",
        _ => linters["default"].as_str().unwrap_or("standard"),
    };
    let implied = if default == "standard" { STANDARD_LINTERS } else { default };
    let selection = Layer::whole(json!({ "linters": { "default": default, "implied": implied } }));
    // Version 1 has these exclusions unless it says otherwise, and version 2 spells them out.
    let is_version_1 = document.get("version").is_none();
    let has_presets = is_version_1 && document["issues"]["exclude-use-default"] != false;
    let presets = has_presets.then_some("comments common-false-positives legacy std-error-handling");
    let exclusions = json!({ "presets": presets, "generated": if is_version_1 { "lax" } else { "strict" } });
    let rules = [take(&mut document, "issues.exclude-rules"), take(&mut document, "linters.exclusions.rules")];
    let renames = [
        ("linters-settings", "linters.settings"),
        ("run.skip-dirs", "linters.exclusions.paths"),
        ("run.skip-files", "linters.exclusions.paths"),
        ("issues.exclude-dirs", "linters.exclusions.paths"),
        ("issues.exclude-files", "linters.exclusions.paths"),
    ];
    let mut layers = vec![selection, Layer::whole(nest(["linters", "exclusions"], exclusions))];
    layers.extend(renamed(document, &renames));
    for rule in rules.iter().flat_map(members) {
        let conditions = fields(rule).filter(|(name, _)| !matches_name("path|linters", name));
        let mut conditions: Vec<_> =
            conditions.filter_map(|(name, value)| Some(format!(" ({name}: {})", scalar(value)?))).collect();
        conditions.sort();
        let linters = Some(strings(&rule["linters"])).filter(|named| !named.is_empty()).unwrap_or(vec!["all".into()]);
        let entries = linters.into_iter().map(|linter| linter + &conditions.concat()).collect();
        layers.push(Layer {
            scopes: Regexes.of(&rule["path"]),
            values: nest(["linters", "exclusions", "rules"], entries),
        });
    }
    layers
}
