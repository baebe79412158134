//! TypeScript, ESLint, Biome, Jest and Vitest.

use serde_json::{Value, json};

use super::Files::{Member, Own};
use super::{Layer, Nesting, Role, TOOL, Tool, fields_at, keep_level, nest, renamed, take};
use crate::config_weakening::formats::{Format, fields, members, strings};
use crate::config_weakening::keys::*;
use crate::config_weakening::lists::Items::{Paths, Presets, Regexes};

pub(super) const ESLINT_CONFIGS: &[&str] = &[
    "eslint.config.js",
    "eslint.config.mjs",
    "eslint.config.cjs",
    "eslint.config.ts",
    ".eslintrc",
    ".eslintrc.js",
    ".eslintrc.cjs",
    ".eslintrc.json",
    ".eslintrc.yaml",
    ".eslintrc.yml",
];

const ESLINT_LEVELS: Scale = &["off|0|false", "warn|1|true", "error|2"];
const BIOME_LEVELS: Scale = &["off", "info", "warn", "error|on"];

pub(super) const TOOLS: &[Tool] = &[
    // https://www.typescriptlang.org/tsconfig/
    Tool {
        name: "TypeScript",
        files: &[Own("tsconfig.json|jsconfig.json|tsconfig*.json|jsconfig*.json")],
        extends: Some("extends"),
        keys: &[
            strict_switch("compilerOptions.strict"),
            strict_switch(
                "compilerOptions.strict*|noImplicitAny|noImplicitThis|useUnknownInCatchVariables|alwaysStrict",
            )
            .parent("compilerOptions.strict"),
            lax_switch(
                "compilerOptions.skipLibCheck|noCheck|noImplicitUseStrict|noStrictGenericChecks|suppress*Errors",
            ),
            level("compilerOptions.allowUnreachableCode|allowUnusedLabels", &["true", "suggestion", "false"])
                .default("suggestion"),
            strict_switch("compilerOptions.noImplicit*|noUnused*|noUnchecked*|exactOptionalPropertyTypes|checkJs"),
            strict_switch("compilerOptions.noFallthroughCasesInSwitch|noPropertyAccessFromIndexSignature"),
            exemptions("exclude", Paths).default("node_modules bower_components jspm_packages").replaces(),
            checks("include", Paths).default("**").replaces(),
            checks("extends", Presets),
        ],
        ..TOOL
    },
    // https://eslint.org/docs/latest/use/configure/
    Tool {
        name: "ESLint",
        files: &[
            Own("eslint.config.js|eslint.config.mjs|eslint.config.cjs|eslint.config.ts|eslint.config.*ts"),
            Own(".eslintrc.js|.eslintrc.cjs|.eslintrc.yaml|.eslintrc.yml|.eslintrc.json|.eslintrc|.eslintrc.*"),
            Member("package.json", "/eslintConfig"),
        ],
        format: Format::JsonOrYaml,
        nesting: Nesting::Cascades,
        extends: Some("extends"),
        layers: eslint,
        keys: &[
            level("rules.*", ESLINT_LEVELS),
            ceiling("rules.*.max"),
            exemptions("ignores", Paths)
                .default("node_modules **/node_modules")
                .pool(&["ignorePatterns"])
                .limits_block(),
            exemptions("ignorePatterns|excludedFiles", Paths).pool(&["ignores"]).limits_block(),
            checks("extends", Presets),
            strict_switch("linterOptions.noInlineConfig"),
            level("linterOptions.reportUnused*", ESLINT_LEVELS),
        ],
        ..TOOL
    },
    Tool {
        name: "ESLint",
        files: &[Own("eslint-suppressions.json")],
        role: Role::Addendum { of: ESLINT_CONFIGS },
        layers: |files| fields(&files).map(|(file, rules)| Layer::within(file, rules.clone())).collect(),
        keys: &[ceiling("*.count").default("0")],
        ..TOOL
    },
    // https://biomejs.dev/reference/configuration/
    Tool {
        name: "Biome",
        files: &[Own("biome.json|biome.jsonc")],
        extends: Some("extends"),
        layers: biome,
        keys: &[
            rule_switch("linter|formatter|assist|organizeImports.enabled").default("true"),
            rule_switch("*.linter|formatter.enabled").parent("linter.enabled"),
            rule_switch("linter.rules.recommended").default("true"),
            rule_switch("linter.rules.*.recommended").parent("linter.rules.recommended"),
            strict_switch("linter.rules.**.all"),
            level("linter.rules.**", BIOME_LEVELS),
            level("linter.domains.*", &["none", "recommended", "all"]),
            checks("files|linter|formatter.includes|include", Paths).default("**"),
            exemptions("files|linter|formatter.ignore|experimentalScannerIgnores", Paths),
            checks("extends", Presets),
        ],
        ..TOOL
    },
    // https://jestjs.io/docs/configuration
    Tool {
        name: "Jest",
        files: &[
            Own("jest.config.js|jest.config.ts|jest.config.mjs|jest.config.cjs|jest.config.json|jest.config.*"),
            Member("package.json", "/jest"),
        ],
        nesting: Nesting::Independent,
        layers: exported_objects,
        keys: &[
            floor("coverageThreshold.*.*").parent("coverageThreshold.global.$").default("-inf"),
            exemptions("testPathIgnorePatterns|coveragePathIgnorePatterns", Regexes).default("/node_modules/"),
            exemptions("modulePathIgnorePatterns", Regexes),
            checks("collectCoverageFrom", Paths),
            lax_switch("passWithNoTests"),
        ],
        ..TOOL
    },
    // https://vitest.dev/config/
    Tool {
        name: "Vitest",
        files: &[Own(
            "vitest.config.ts|vitest.config.mts|vitest.config.js|vite.config.ts|vitest.config.*|vite.config.*",
        )],
        role: Role::Tuning,
        nesting: Nesting::Independent,
        layers: exported_objects,
        keys: &[
            strict_switch("test.coverage.thresholds.100|perFile"),
            floor("test.coverage.**.lines|functions|branches|statements")
                .parent("test.coverage.thresholds.$")
                .default("-inf"),
            exemptions("test.exclude", Paths).default("**/node_modules/** **/dist/** **/.git/**"),
            exemptions("test.coverage.exclude", Paths),
            checks("test.**.include", Paths),
            lax_switch("test.passWithNoTests|dangerouslyIgnoreUnhandledErrors"),
        ],
        ..TOOL
    },
];

fn exported_objects(export: Value) -> Vec<Layer> {
    match export {
        Value::Array(parts) => parts.into_iter().flat_map(exported_objects).collect(),
        object => vec![Layer::whole(object)],
    }
}

fn eslint(export: Value) -> Vec<Layer> {
    // A flat config is a list, and takes nothing from the directories above.
    let mut layers = vec![Layer::whole(json!({ "root": export.is_array() }))];
    eslint_block(export, &[], &mut layers);
    layers
}

fn eslint_block(block: Value, outer: &[String], layers: &mut Vec<Layer>) {
    let Layer { mut scopes, mut values } = match block {
        Value::Array(blocks) => return blocks.into_iter().for_each(|block| eslint_block(block, outer, layers)),
        // Prettier's preset only switches rules off, so nothing is lost with it.
        Value::String(name) if name.trim_end_matches("/flat").ends_with("prettier") => return,
        Value::String(name) => return layers.push(Layer::whole(json!({ "extends": [name] }))),
        block => Layer::selected(block, "files"),
    };
    if scopes.is_empty() {
        scopes = outer.to_vec();
    }
    eslint_presets([take(&mut values, "extends"), take(&mut values, "rules.extends")], &scopes, layers);
    let overrides = take(&mut values, "overrides");
    let mut limits = Vec::new();
    for (name, rule) in fields_at(&mut values, "/rules") {
        let Value::Array(parts) = rule.clone() else { continue };
        *rule = parts.first().cloned().unwrap_or_default();
        if let Some(option) = parts.get(1).filter(|_| matches_name("*max-*|*complexity", name)) {
            let limit = option.get("max").or(option.get("code")).unwrap_or(option);
            limits.push(Layer::whole(nest(["rules", name, "max"], limit.clone())));
        }
    }
    let renames = [
        ("noInlineConfig", "linterOptions.noInlineConfig"),
        ("reportUnusedDisableDirectives", "linterOptions.reportUnusedDisableDirectives"),
    ];
    let own = renamed(values, &renames).into_iter().chain(limits);
    layers.extend(own.map(|layer| Layer { scopes: scopes.clone(), ..layer }));
    eslint_presets([overrides], &scopes, layers);
}

fn eslint_presets(blocks: impl IntoIterator<Item = Value>, scopes: &[String], layers: &mut Vec<Layer>) {
    for block in blocks.into_iter().filter(|block| !block.is_null()) {
        eslint_block(block, scopes, layers);
    }
}

fn biome(mut document: Value) -> Vec<Layer> {
    let overrides = take(&mut document, "overrides");
    let blocks = members(&overrides).iter().map(|block| {
        let selector = if strings(&block["include"]).is_empty() { "includes" } else { "include" };
        Layer::selected(block.clone(), selector)
    });
    let mut layers: Vec<_> = [Layer::whole(document)].into_iter().chain(blocks).collect();
    for layer in &mut layers {
        layer.scopes.retain(|scope| !scope.starts_with('!'));
        for (_, group) in fields_at(&mut layer.values, "/linter/rules") {
            fields_at(group, "").for_each(|(_, rule)| keep_level(rule));
        }
    }
    layers
}
