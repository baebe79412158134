//! detekt, SwiftLint and the Dart analyzer.

use serde_json::{Value, json};

use super::Files::Own;
use super::{Layer, Nesting, Role, TOOL, Tool, elements, fields_at, text};
use crate::config_weakening::formats::{Format, strings};
use crate::config_weakening::keys::*;
use crate::config_weakening::lists::Items::{Names, Paths, Presets, Texts};

const SWIFT_LEVELS: Scale = &["off", "warning", "error"];

pub(super) const TOOLS: &[Tool] = &[
    // https://detekt.dev/docs/introduction/configurations
    Tool {
        name: "detekt",
        files: &[Own("detekt.yml|detekt.yaml|.detekt.yml|detekt-config.y*ml|*-detekt-config.yml|detekt/config.yml")],
        nesting: Nesting::Independent,
        keys: &[
            rule_switch("*.active").default("true"),
            rule_switch("*.*.active"),
            ceiling("build.maxIssues").default("0"),
            strict_switch("config.warningsAsErrors"),
            exemptions("config.excludes", Texts),
            exemptions("**.excludes", Paths),
            exemptions("*.*.ignoreAnnotated|ignoreFunction", Texts),
            ceiling("*.LongMethod.threshold|allowedLines").default("60"),
            ceiling("*.LargeClass.threshold|allowedLines").default("600"),
            ceiling("*.CyclomaticComplexMethod|CognitiveComplexMethod|ComplexMethod.threshold").default("15"),
            ceiling("*.NestedBlockDepth|ComplexCondition.threshold").default("4"),
            ceiling("*.*.maxLineLength").default("120"),
            ceiling("*.ReturnCount|ThrowsCount.max").default("2"),
            ceiling("*.*.*threshold*|allowed*|max*"),
            level("**.severity", &["ignore", "info", "warning", "error"]),
        ],
        ..TOOL
    },
    Tool {
        name: "detekt",
        files: &[Own("*baseline*.xml")],
        format: Format::Xml,
        role: Role::Addendum { of: &["detekt.yml", "config/detekt/detekt.yml"] },
        layers: |root| {
            let ids: Vec<_> =
                elements(&root, "*").flat_map(|list| elements(list, "ID")).map(|id| text(&id["text"])).collect();
            vec![Layer::whole(json!({ "SmellBaseline": ids }))]
        },
        keys: &[exemptions("SmellBaseline", Texts)],
        ..TOOL
    },
    // https://github.com/realm/SwiftLint#configuration
    Tool {
        name: "SwiftLint",
        files: &[Own(".swiftlint.yml|.swiftlint.yaml")],
        nesting: Nesting::Cascades,
        extends: Some("parent_config"),
        layers: swiftlint,
        keys: &[
            exemptions("disabled_rules", Names),
            checks("only_rules|whitelist_rules", Names).default("all").replaces(),
            checks("opt_in_rules|analyzer_rules", Names).pool(&["opt_in_rules", "analyzer_rules"]),
            exemptions("excluded", Paths),
            checks("included", Paths).default("**"),
            strict_switch("strict"),
            lax_switch("lenient"),
            exemptions("baseline", Texts),
            checks("parent_config", Presets),
            level("force_cast|force_try.severity", SWIFT_LEVELS).default("error"),
            level("**.severity", SWIFT_LEVELS),
            exemptions("*.excluded", Texts),
            floor("*.min_length.warning|error"),
            ceiling("line_length.warning").default("120"),
            ceiling("line_length.error").default("200"),
            ceiling("file_length.warning").default("400"),
            ceiling("file_length.error").default("1000"),
            ceiling("type_body_length.warning").default("250"),
            ceiling("type_body_length.error").default("350"),
            ceiling("function_body_length.warning").default("50"),
            ceiling("function_body_length.error").default("100"),
            ceiling("cyclomatic_complexity.warning").default("10"),
            ceiling("cyclomatic_complexity.error").default("20"),
            ceiling("function_parameter_count.warning").default("5"),
            ceiling("function_parameter_count.error").default("8"),
            ceiling("**.warning|error"),
        ],
        ..TOOL
    },
    // https://dart.dev/tools/analysis
    Tool {
        name: "Dart analyzer",
        files: &[Own("analysis_options.yaml|analysis_options*.yaml")],
        extends: Some("include"),
        layers: |mut document| {
            if let Some(rules) = document.pointer_mut("/linter/rules").filter(|rules| rules.is_array()) {
                *rules = strings(rules).into_iter().map(|rule| (rule, true)).collect();
            }
            vec![Layer::whole(document)]
        },
        keys: &[
            level("analyzer.errors.*", &["ignore|false", "info", "warning", "error"]),
            exemptions("analyzer.exclude", Paths),
            strict_switch("analyzer.language.strict-*"),
            level("analyzer.strong-mode.implicit-*", &["true", "false"]).default("true"),
            rule_switch("linter.rules.*"),
            checks("include", Presets),
        ],
        ..TOOL
    },
];

/// A limit may be `120`, `[120, 200]` or `{warning: 120, error: 200}`, and a severity may stand alone.
fn swiftlint(mut document: Value) -> Vec<Layer> {
    let spell_out = |rule: &mut Value| match &*rule {
        Value::Number(_) => *rule = json!({ "warning": rule }),
        Value::Array(limits) if limits.first().is_some_and(Value::is_number) => {
            *rule = json!({ "warning": limits[0], "error": limits.get(1) });
        }
        Value::String(severity) if matches_name("warning|error", severity) => *rule = json!({ "severity": severity }),
        _ => {}
    };
    for (_, rule) in fields_at(&mut document, "") {
        fields_at(rule, "")
            .filter(|(name, _)| matches_name("*_length|*_level", name))
            .for_each(|(_, it)| spell_out(it));
        spell_out(rule);
    }
    vec![Layer::whole(document)]
}
