//! EditorConfig, which holds the settings of Roslyn's analysers and of ktlint, and MSBuild projects.

use serde_json::{Value, json};

use super::Files::{Manifest, Own};
use super::{Layer, Nesting, Role, TOOL, Tool, elements, nest, text};
use crate::config_weakening::formats::{Format, fields};
use crate::config_weakening::keys::*;
use crate::config_weakening::lists::Items::{Names, Paths};

const SEVERITIES: Scale = &["none", "silent|refactoring", "suggestion", "warning", "error"];

pub(super) const TOOLS: &[Tool] = &[
    // https://learn.microsoft.com/dotnet/fundamentals/code-analysis/configuration-options
    Tool {
        name: "EditorConfig",
        files: &[Own(".editorconfig|*.globalconfig")],
        format: Format::EditorConfig,
        role: Role::Tuning,
        nesting: Nesting::Cascades,
        layers: editorconfig,
        keys: &[
            level("dotnet_*|csharp_*.**.severity", SEVERITIES),
            lax_switch("generated_code"),
            exemptions("ktlint_disabled_rules|disabled_rules", Names),
            level("ktlint_experimental", &["disabled", "enabled"]).default("disabled"),
            level("ktlint|ktlint_*", &["disabled", "enabled"]).default("enabled"),
            ceiling("max_line_length").default("inf"),
        ],
        ..TOOL
    },
    // https://learn.microsoft.com/dotnet/core/project-sdk/msbuild-props#code-analysis-properties
    Tool {
        files: &[Own("Directory.Build.props|Directory.Build.targets"), Manifest("*.csproj|*.vbproj|*.fsproj")],
        name: "MSBuild",
        format: Format::Xml,
        role: Role::Tuning,
        nesting: Nesting::Cascades,
        layers: msbuild,
        keys: &[
            exemptions("NoWarn", Names),
            exemptions("WarningsNotAsErrors", Names).pool(&["NoWarn"]),
            checks("WarningsAsErrors", Names),
            strict_switch("TreatWarningsAsErrors|EnforceCodeStyleInBuild"),
            rule_switch("RunAnalyzers|RunAnalyzersDuringBuild|EnableNETAnalyzers").default("true"),
            rule_switch("CodeAnalysisTreatWarningsAsErrors").parent("TreatWarningsAsErrors"),
            level("Nullable", &["disable", "annotations", "warnings", "enable"]).default("disable"),
            floor("WarningLevel").default("4"),
            level(
                "AnalysisMode*",
                &["None|AllDisabledByDefault", "Default", "Minimum", "Recommended", "All|AllEnabledByDefault"],
            )
            .default("Default"),
            level("AnalysisLevel", &["none|*-none", "latest|preview|*-default", "*-minimum", "*-recommended", "*-all"])
                .default("latest"),
        ],
        ..TOOL
    },
];

fn editorconfig(sections: Value) -> Vec<Layer> {
    let mut layers = Vec::new();
    for (section, options) in fields(&sections) {
        let scopes = if section == "*" { Vec::new() } else { Paths.of(&json!([section])) };
        for (key, value) in fields(options) {
            let value = text(value).split(';').next().unwrap_or_default().trim().to_lowercase();
            // A style option may carry its severity: `true:warning`.
            let (suffix, value) =
                value.split_once(':').map_or((None, &*value), |(_, severity)| (Some("severity"), severity));
            layers.push(Layer { scopes: scopes.clone(), values: nest(key.split('.').chain(suffix), value.into()) });
        }
    }
    layers
}

fn msbuild(project: Value) -> Vec<Layer> {
    let condition = |element: &Value| text(&element["attributes"]["Condition"]).replace(' ', "");
    let mut layers = Vec::new();
    for group in elements(&project, "PropertyGroup") {
        for property in elements(group, "*") {
            let (name, value) = (text(&property["name"]), text(&property["text"]));
            let is_list = matches_name("NoWarn|WarningsAsErrors|WarningsNotAsErrors", name);
            let value = if is_list { warning_ids(value) } else { value.into() };
            layers.push(Layer::within(&(condition(group) + &condition(property)), json!({ name: value })));
        }
    }
    for package in elements(&project, "ItemGroup").flat_map(|group| elements(group, "PackageReference")) {
        let ids = elements(package, "NoWarn").next().map_or(&package["attributes"]["NoWarn"], |child| &child["text"]);
        layers
            .push(Layer::within(text(&package["attributes"]["Include"]), json!({ "NoWarn": warning_ids(text(ids)) })));
    }
    layers
}

/// `1591` is `CS1591`, and `$(NoWarn)` only keeps what was there.
fn warning_ids(list: &str) -> Value {
    let ids = Names.of(&list.into()).into_iter().filter(|id| !id.starts_with("$("));
    ids.map(|id| id.parse::<u32>().map_or(id, |number| format!("CS{number:04}"))).collect()
}
