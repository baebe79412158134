//! Files that only list what a tool leaves out, and pre-commit's `exclude`.

use serde_json::json;

use super::Files::Own;
use super::javascript::ESLINT_CONFIGS;
use super::{Layer, Nesting, Role, TOOL, Tool, text};
use crate::config_weakening::formats::{Format, members};
use crate::config_weakening::keys::{checks, exemptions};
use crate::config_weakening::lists::Items::{Paths, Regexes};

const PRETTIER_CONFIGS: &[&str] =
    &[".prettierrc", ".prettierrc.json", ".prettierrc.yaml", ".prettierrc.yml", ".prettierrc.js", "prettier.config.js"];

const IGNORE_FILE: Tool = Tool {
    format: Format::Lines,
    role: Role::Addendum { of: &[] },
    nesting: Nesting::Independent,
    keys: &[exemptions("patterns", Paths)],
    ..TOOL
};

pub(super) const TOOLS: &[Tool] = &[
    Tool { name: "ESLint", files: &[Own(".eslintignore")], role: Role::Addendum { of: ESLINT_CONFIGS }, ..IGNORE_FILE },
    Tool {
        name: "Prettier",
        files: &[Own(".prettierignore")],
        role: Role::Addendum { of: PRETTIER_CONFIGS },
        ..IGNORE_FILE
    },
    Tool { name: "Semgrep", files: &[Own(".semgrepignore")], ..IGNORE_FILE },
    Tool { name: "Gitleaks", files: &[Own(".gitleaksignore")], ..IGNORE_FILE },
    Tool { name: "Trivy", files: &[Own(".trivyignore")], ..IGNORE_FILE },
    // https://pre-commit.com/#pre-commit-configyaml---top-level
    Tool {
        name: "pre-commit",
        files: &[Own(".pre-commit-config.yaml|.pre-commit-config.yml")],
        role: Role::Tuning,
        nesting: Nesting::Independent,
        layers: |document| {
            let hooks = members(&document["repos"]).iter().flat_map(|repo| members(&repo["hooks"]));
            let hooks = hooks.map(|hook| Layer::within(text(&hook["id"]), json!({ "exclude": [hook["exclude"]] })));
            let whole = Layer::whole(json!({ "exclude": [document["exclude"]], "files": document["files"] }));
            [whole].into_iter().chain(hooks).collect()
        },
        keys: &[exemptions("exclude", Regexes).limits_block(), checks("files", Regexes).default(".*")],
        ..TOOL
    },
];
