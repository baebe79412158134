//! PHPStan and Psalm, with their baselines.

use std::collections::BTreeMap;

use serde_json::{Value, json};

use super::Files::Own;
use super::{Layer, Nesting, Role, TOOL, Tool, elements, nest, renamed, take, text};
use crate::config_weakening::formats::{Format, members, strings};
use crate::config_weakening::keys::*;
use crate::config_weakening::lists::Items::{Paths, Presets, Texts};

const IGNORED_ERRORS: Key = ceiling("parameters.ignoreErrors.*").default("0");

pub(super) const TOOLS: &[Tool] = &[
    // https://phpstan.org/config-reference
    Tool {
        name: "PHPStan",
        files: &[Own("phpstan.neon|phpstan.neon.dist|phpstan.dist.neon")],
        format: Format::Neon,
        nesting: Nesting::Independent,
        extends: Some("includes"),
        layers: phpstan,
        keys: &[
            floor("parameters.level").default("0"),
            IGNORED_ERRORS,
            exemptions("parameters.excludePaths", Paths),
            checks("parameters.paths", Paths),
            exemptions("includes.baseline", Texts),
            checks("includes", Presets),
            rule_switch("parameters.reportUnmatchedIgnoredErrors").default("true"),
            rule_switch("parameters.check*|report*"),
        ],
        ..TOOL
    },
    Tool {
        name: "PHPStan",
        files: &[Own("*baseline*.neon")],
        format: Format::Neon,
        role: Role::Addendum { of: &["phpstan.neon", "phpstan.neon.dist", "phpstan.dist.neon"] },
        layers: phpstan,
        keys: &[IGNORED_ERRORS],
        ..TOOL
    },
    // https://psalm.dev/docs/running_psalm/configuration/
    Tool {
        name: "Psalm",
        files: &[Own("psalm.xml|psalm.xml.dist|psalm.dist.xml")],
        format: Format::Xml,
        nesting: Nesting::Independent,
        layers: psalm,
        keys: &[
            ceiling("errorLevel").default("2"),
            exemptions("errorBaseline", Texts),
            level("issueHandlers.*", &["suppress", "info", "error"]).default("error"),
            exemptions("ignoreFiles", Paths),
            checks("projectFiles", Paths),
            rule_switch("findUnused*"),
        ],
        ..TOOL
    },
    Tool {
        name: "Psalm",
        files: &[Own("*baseline*.xml")],
        format: Format::Xml,
        role: Role::Addendum { of: &["psalm.xml", "psalm.xml.dist"] },
        layers: |root| {
            let file = |file: &Value| {
                let issues = elements(file, "*").map(|issue| {
                    let listed = Value::from(elements(issue, "code").count());
                    (text(&issue["name"]).to_owned(), issue["attributes"].get("occurrences").cloned().unwrap_or(listed))
                });
                Layer::within(text(&file["attributes"]["src"]), issues.collect())
            };
            elements(&root, "file").map(file).collect()
        },
        keys: &[ceiling("*").default("0")],
        ..TOOL
    },
];

fn phpstan(mut document: Value) -> Vec<Layer> {
    let includes = strings(&take(&mut document, "includes"));
    let (baselines, presets): (Vec<_>, Vec<_>) = includes.into_iter().partition(|file| file.contains("baseline"));
    let mut counts: BTreeMap<(String, String), f64> = BTreeMap::new();
    for entry in members(&take(&mut document, "parameters.ignoreErrors")) {
        let described = ["message", "messages", "rawMessage", "identifier", "identifiers"].map(|key| &entry[key]);
        let errors = [entry].into_iter().chain(described).map(strings).find(|errors| !errors.is_empty());
        let paths = [strings(&entry["path"]), strings(&entry["paths"])].concat();
        for error in errors.unwrap_or_default() {
            for path in paths.iter().cloned().chain(paths.is_empty().then(String::new)) {
                let count = counts.entry((path, unescaped(&error))).or_default();
                *count += entry["count"].as_f64().unwrap_or(f64::INFINITY);
            }
        }
    }
    let renames = [
        ("parameters.excludePaths.analyse", "parameters.excludePaths"),
        ("parameters.excludePaths.analyseAndScan", "parameters.excludePaths"),
        ("parameters.excludes_analyse", "parameters.excludePaths"),
    ];
    let mut layers = renamed(document, &renames);
    layers.push(Layer::whole(json!({ "includes": presets })));
    layers.push(Layer::whole(json!({ "includes": { "baseline": baselines } })));
    layers.extend(counts.into_iter().map(|((path, error), count)| {
        let count = if count.is_finite() { count.to_string() } else { "unlimited".to_owned() };
        Layer::within(&path, nest(["parameters", "ignoreErrors", &error], count.into()))
    }));
    layers
}

/// Versions of PHPStan escape the same message differently.
fn unescaped(message: &str) -> String {
    let parts: Vec<_> = message.split(r"\\").map(|part| part.replace('\\', "").replace('\n', " ")).collect();
    parts.join(r"\")
}

fn psalm(root: Value) -> Vec<Layer> {
    let names = |parent: &Value| -> Vec<String> {
        let named = elements(parent, "directory|file|referenced*");
        named.map(|element| text(&element["attributes"]["name"]).to_owned()).collect()
    };
    let mut layers = vec![Layer::whole(root["attributes"].clone())];
    for files in elements(&root, "projectFiles") {
        let ignored: Vec<_> = elements(files, "ignoreFiles").flat_map(names).collect();
        layers.push(Layer::whole(json!({ "projectFiles": names(files), "ignoreFiles": ignored })));
    }
    for handler in elements(&root, "issueHandlers").flat_map(|handlers| elements(handlers, "*")) {
        let issue = handler["attributes"].get("name").unwrap_or(&handler["name"]);
        let setting = |level: &Value| nest(["issueHandlers", text(issue)], level.clone());
        layers.push(Layer::whole(setting(&handler["attributes"]["errorLevel"])));
        let exceptions = elements(handler, "errorLevel");
        layers.extend(exceptions.map(|it| Layer { scopes: names(it), values: setting(&it["attributes"]["type"]) }));
    }
    layers
}
