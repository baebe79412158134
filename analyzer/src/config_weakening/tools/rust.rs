//! Cargo's lint tables, Clippy's thresholds and `rustflags`.

use serde_json::Value;

use super::Files::{Manifest, Own};
use super::{Layer, Nesting, Role, TOOL, Tool, fields_at, keep_level, nest};
use crate::config_weakening::formats::{Format, fields, strings};
use crate::config_weakening::keys::*;
use crate::config_weakening::lists::Items::Names;

const LEVELS: Scale = &["allow", "warn", "deny", "forbid"];
const LEVEL_FLAGS: &[(&str, &str)] =
    &[("-A", "allow"), ("-W", "warn"), ("-D", "deny"), ("-F", "forbid"), ("--cap-lints", "--cap-lints")];

pub(super) const TOOLS: &[Tool] = &[
    // https://doc.rust-lang.org/cargo/reference/manifest.html#the-lints-section
    Tool {
        name: "Cargo",
        files: &[Manifest("Cargo.toml")],
        nesting: Nesting::Independent,
        layers: |mut document| {
            for table in ["/lints", "/workspace/lints"] {
                for (_, lints) in fields_at(&mut document, table) {
                    fields_at(lints, "").for_each(|(_, lint)| keep_level(lint));
                }
            }
            vec![Layer::whole(document)]
        },
        keys: &[
            rule_switch("lints.workspace"),
            level("workspace.lints.*.*", LEVELS),
            // A package that hands its lints over to the workspace is judged there.
            level("lints.*.*", &["allow|false", "warn", "deny", "forbid|true"]).parent("lints.workspace"),
        ],
        ..TOOL
    },
    // https://doc.rust-lang.org/clippy/lint_configuration.html
    Tool {
        name: "Clippy",
        files: &[Own("clippy.toml|.clippy.toml")],
        keys: &[
            ceiling("too-many-arguments-threshold").default("7"),
            ceiling("too-many-lines-threshold").default("100"),
            ceiling("cognitive-complexity-threshold").default("25"),
            ceiling("type-complexity-threshold").default("250"),
            ceiling("enum-variant-size-threshold|too-large-for-stack").default("200"),
            ceiling("large-error-threshold").default("128"),
            ceiling("max-fn-params-bools|max-struct-bools").default("3"),
            ceiling("*-threshold|*-limit|max-*"),
            lax_switch("allow-*-in-tests"),
            checks("disallowed-*", Names),
        ],
        ..TOOL
    },
    // https://doc.rust-lang.org/rustc/lints/levels.html
    Tool {
        name: "Cargo",
        files: &[Own(".cargo/config.toml|.cargo/config")],
        format: Format::Toml,
        role: Role::Addendum { of: &["Cargo.toml"] },
        nesting: Nesting::Independent,
        layers: |document| {
            let targets = fields(&document["target"]).map(|(name, table)| (name.as_str(), table));
            [("", &document["build"])].into_iter().chain(targets).flat_map(rustflags).collect()
        },
        keys: &[
            level("rustflags.--cap-lints", LEVELS).default("forbid"),
            level("rustflags.warnings", LEVELS).default("warn"),
            level("rustflags.*", LEVELS),
        ],
        ..TOOL
    },
];

fn rustflags((target, table): (&str, &Value)) -> Vec<Layer> {
    let line = strings(&table["rustflags"]).join(" ");
    let mut words = line.split([' ', '=']).filter(|word| !word.is_empty());
    let mut layers = Vec::new();
    while let Some(word) = words.next() {
        let flag = LEVEL_FLAGS.iter().find_map(|&(short, level)| {
            Some((level, word.strip_prefix(short).or((word.strip_prefix("--") == Some(level)).then_some(""))?))
        });
        let Some((level, attached)) = flag else { continue };
        let argument = if attached.is_empty() { words.next().unwrap_or_default() } else { attached };
        let (name, value) = if level == "--cap-lints" { (level, argument) } else { (argument, level) };
        layers.push(Layer::within(target, nest(["rustflags", name], value.into())));
    }
    layers
}
