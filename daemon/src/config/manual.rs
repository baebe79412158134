//! Text that is made from the registry: the reference pages, and the config that a project starts with.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt::Write;

use hooks_analyzer::{Level, Route};
use hooks_languages::LANGUAGES;
use hooks_languages::suppression::{Listed, common_directives};
use serde_json::Value;

use super::legacy::INERT;
use super::schema;
use crate::event::EventKind;
use crate::registry::{self, Build, Meta};

/// Beside the config, where its first line points.
pub const SCHEMA_FILE: &str = ".claude/hooks-daemon.schema.json";

pub const STARTER: &str = r#"# yaml-language-server: $schema=./hooks-daemon.schema.json
#
# The default guards are on without being named here, and a saved change applies to the next event.
#   hooks-daemon handlers --all    what is on, and what else there is
#   hooks-daemon enable NAME       switch on a recipe, such as format_on_edit or quality_gate
#   hooks-daemon config-validate   check this file
#
# A handler's settings go under its event. For example, under `pre_tool_use:`
#   qa_suppression: {exclude: [legacy/]}
#   pipe_blocker: {mode: warn}
version: "2.0"

handlers:
"#;

/// The starter, with a commented line for every handler.
pub fn full_starter() -> String {
    let mut text = STARTER.to_owned();
    for (event, handlers) in by_section() {
        _ = writeln!(text, "  {}:", event.section());
        for meta in handlers {
            _ = writeln!(text, "    # {}: {{enabled: {}}}  # {}", meta.name, meta.is_on_by_default, meta.summary);
        }
    }
    text
}

/// The built-in handlers under their config sections, in the order in which they run.
pub fn by_section() -> BTreeMap<EventKind, Vec<&'static Meta>> {
    let mut all: Vec<_> = registry::all().collect();
    all.sort_by_key(|meta| (meta.priority, meta.name));
    let mut sections = BTreeMap::<_, Vec<_>>::new();
    for (meta, home) in all.into_iter().filter_map(|meta| Some((meta, meta.events.first()?))) {
        sections.entry(home.event).or_default().push(meta);
    }
    sections
}

/// Each of a handler's own options: its name, its default if it has one worth showing, and what it means.
pub fn options(meta: &Meta) -> Vec<(String, Option<String>, String)> {
    let describe = |(key, option): (String, Value)| {
        let default = option.get("default").filter(|value| !value.is_null()).map(Value::to_string);
        let default = default.filter(|text| !["\"\"", "[]", "{}"].contains(&text.as_str()));
        let choices = option["enum"].as_array().into_iter().flatten();
        let choices =
            choices.chain(option["oneOf"].as_array().into_iter().flatten().filter_map(|choice| choice.get("const")));
        let choices: Vec<_> = choices.filter_map(Value::as_str).map(|choice| format!("`{choice}`")).collect();
        let mut meaning = option["description"].as_str().unwrap_or_default().replace('\n', " ");
        if !choices.is_empty() {
            _ = write!(meaning, " One of {}.", choices.join(", "));
        }
        (key, default, meaning.trim().to_owned())
    };
    schema::properties(&(meta.options)()).into_iter().map(describe).collect()
}

/// `docs/handlers.md`.
pub fn reference() -> String {
    let mut page = "# Handlers\n\n\
        <!-- Made from the registry. To refresh it and the schema: UPDATE_GENERATED=1 cargo test --test programs generated -->\n\n\
        Each stands under its section of `handlers`, and `hooks-daemon enable NAME` puts it there. All take `enabled`, \
        `priority`,\n`mode` and `exclude`, and those tagged `multi-language` take `languages`: see \
        [Configuration](configuration.md).\n"
        .to_owned();
    for (event, handlers) in by_section() {
        _ = writeln!(page, "\n## `{}`\n\n| Handler | Default | What it does |\n|---|---|---|", event.section());
        for Meta { name, summary, is_on_by_default, .. } in &handlers {
            _ = writeln!(
                page,
                "| [{name}](#{name}) | {} | {} |",
                if *is_on_by_default { "on" } else { "off" },
                cell(summary)
            );
        }
        handlers.iter().for_each(|meta| describe(meta, &mut page));
    }
    page += "\n## Keys without effect\n\nConfig files of the Python daemon hold these. They are accepted with a note, as \
             are the `hello_world_*` probes.\n\n| Key | Why |\n|---|---|\n";
    page + &INERT.iter().map(|(path, why)| format!("| `{path}` | {why} |\n")).collect::<String>()
}

/// `docs/languages.md`.
pub fn languages() -> String {
    let mut page = "# Languages and directives\n\n\
        <!-- Made from the strategies. To refresh it: UPDATE_GENERATED=1 cargo test --test programs generated -->\n\n\
        What `qa_suppression` recognises. A directive counts only in a comment where its tool reads it, and is shown \
        without\nits rules. The tool and the category are the names that [the options](suppressions.md#options) take.\n\n\
        An attribute or a call is found by one of the language's words, in which `*` stands for more letters. Its \
        imports,\nreceiver and arguments then decide whether it suppresses anything.\n\n## Every language\n"
        .to_owned();
    list_directives(&common_directives(), &mut page);
    for language in LANGUAGES {
        let extensions = language.extensions.iter().map(|extension| format!(".{extension}"));
        _ = writeln!(page, "\n## `{}`\n\nFiles: {}.", language.name, quoted(extensions));
        list_directives(&language.directives(), &mut page);
        if !language.markers().is_empty() {
            _ = writeln!(page, "\nWords in code: {}.", quoted(language.markers().into_iter().map(str::to_owned)));
        }
    }
    page
}

fn list_directives(directives: &[Listed], page: &mut String) {
    let mut rows = BTreeMap::<_, Vec<_>>::new();
    for Listed { tool, category, spelling } in directives {
        rows.entry((*category, tool.name)).or_default().push(spelling.clone());
    }
    if !rows.is_empty() {
        page.push_str("\n| Category | Tool | Directives |\n|---|---|---|\n");
    }
    for ((category, tool), spellings) in rows {
        _ = writeln!(page, "| {} | {tool} | {} |", category.name(), cell(&quoted(spellings.into_iter())));
    }
}

/// As code, in order, and each once.
fn quoted(words: impl Iterator<Item = String>) -> String {
    Vec::from_iter(BTreeSet::from_iter(words).iter().map(|word| format!("`{word}`"))).join(", ")
}

fn describe(meta: &Meta, page: &mut String) {
    let mut events: Vec<_> = meta.events.iter().map(|on| on.event.to_string()).collect();
    events.dedup();
    let events = if events.len() > 8 { "any".to_owned() } else { events.join(", ") };
    _ = write!(page, "\n### {}\n\n{}\n\nEvents: {events}. Priority: {}.", meta.name, meta.summary, meta.priority);
    if meta.level != Level::Warn {
        _ = write!(page, " Mode: {}.", format!("{:?}", meta.level).to_lowercase());
    }
    if !meta.tags.is_empty() {
        _ = write!(page, " Tags: {}.", meta.tags.join(", "));
    }
    if matches!(meta.build, Build::FileRule(routes, _) if routes.contains(&Route::Diff)) {
        page.push_str(" `qa-scan` runs it too.");
    }
    page.push('\n');
    for (index, (key, default, meaning)) in options(meta).into_iter().enumerate() {
        if index == 0 {
            page.push_str("\n| Option | Default | Meaning |\n|---|---|---|\n");
        }
        let default = default.map(|default| format!("`{}`", cell(&default))).unwrap_or_default();
        _ = writeln!(page, "| `{key}` | {default} | {} |", cell(&meaning));
    }
}

/// Text for a cell of a Markdown table.
pub fn cell(text: &str) -> String {
    text.replace('|', "\\|")
}
