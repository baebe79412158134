//! Reads each config format into one kind of value.

mod neon;
mod script;

use std::path::Path;

use configparser::ini::Ini;
use serde_json::{Map, Value, json};
use serde_saphyr::DuplicateKeyPolicy;

/// Starts a string that stands for an expression which is no literal.
const CODE_MARK: char = '\u{2}';
const MAX_DEPTH: usize = 64;

pub(super) struct Unparsable;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Format {
    /// With comments and trailing commas.
    Json,
    Yaml,
    /// Either of the two, as in `.eslintrc`.
    JsonOrYaml,
    Toml,
    /// Python's dialect, in which an indented line continues a value.
    Ini,
    EditorConfig,
    Neon,
    /// An element is `{name, attributes, text, children}`.
    Xml,
    /// The literals that a JavaScript or TypeScript module exports.
    Script,
    /// `{"patterns": [line, …]}`.
    Lines,
}

impl Format {
    pub fn of(path: &Path) -> Option<Self> {
        Some(match path.extension()?.to_str()? {
            "json" | "jsonc" => Self::Json,
            "yaml" | "yml" => Self::Yaml,
            "toml" => Self::Toml,
            "ini" | "cfg" => Self::Ini,
            "js" | "mjs" | "cjs" | "ts" | "mts" | "cts" => Self::Script,
            _ => return None,
        })
    }

    pub fn parse(self, text: &str) -> Result<Value, Unparsable> {
        let text = text.trim_start_matches('\u{feff}').replace("\r\n", "\n");
        self.value_of(&text).ok_or(Unparsable)
    }

    fn value_of(self, text: &str) -> Option<Value> {
        match self {
            Self::Json => jsonc_parser::parse_to_serde_value(text, &Default::default()).ok(),
            Self::Yaml if text.trim().is_empty() => Some(Value::Null),
            Self::Yaml => {
                let options = serde_saphyr::options! {
                    duplicate_keys: DuplicateKeyPolicy::LastWins,
                    strict_booleans: true,
                    with_snippet: false,
                };
                // RuboCop's `Max: .inf` has no form as a JSON number.
                serde_saphyr::from_str_with_options(&text.replace(": .inf", ": inf"), options).ok()
            }
            Self::JsonOrYaml => Self::Json.value_of(text).or_else(|| Self::Yaml.value_of(text)),
            Self::Toml => toml::from_str(text).ok(),
            Self::Ini => ini(text, true),
            Self::EditorConfig => ini(text, false),
            Self::Neon => Self::Yaml.value_of(&neon::as_yaml(text)?),
            Self::Xml => {
                let options = roxmltree::ParsingOptions { allow_dtd: true, ..Default::default() };
                element(roxmltree::Document::parse_with_options(text.trim_start(), options).ok()?.root_element(), 0)
            }
            Self::Script => script::exported(text),
            Self::Lines => {
                let patterns: Vec<_> = text.lines().map(without_comment).filter(|line| !line.is_empty()).collect();
                Some(json!({ "patterns": patterns }))
            }
        }
    }
}

/// The text of a string, number or boolean.
pub(super) fn scalar(value: &Value) -> Option<String> {
    match value {
        Value::String(text) => Some(text.clone()),
        Value::Number(_) | Value::Bool(_) => Some(value.to_string()),
        _ => None,
    }
}

/// A list's members; any other value counts as a list of one.
pub(super) fn members(value: &Value) -> &[Value] {
    match value {
        Value::Array(members) => members,
        Value::Null => &[],
        single => std::slice::from_ref(single),
    }
}

pub(super) fn strings(value: &Value) -> Vec<String> {
    members(value).iter().filter_map(scalar).collect()
}

pub(super) fn fields(value: &Value) -> impl Iterator<Item = (&String, &Value)> {
    value.as_object().into_iter().flatten()
}

pub(super) fn is_code(text: &str) -> bool {
    text.starts_with(CODE_MARK)
}

pub(super) fn without_code_mark(text: &str) -> &str {
    text.trim_start_matches(CODE_MARK)
}

fn without_comment(line: &str) -> &str {
    let starts_comment = |&(at, _): &(usize, &str)| line[..at].chars().next_back().is_none_or(char::is_whitespace);
    line[..line.match_indices('#').find(starts_comment).map_or(line.len(), |(at, _)| at)].trim()
}

fn ini(text: &str, multiline: bool) -> Option<Value> {
    let mut dialect = Ini::new_cs().defaults();
    dialect.multiline = multiline;
    dialect.enable_inline_comments = false;
    dialect.default_section = String::new();
    let sections = Ini::new_from_defaults(dialect).read(text.to_owned()).ok()?;
    let mut sections: Vec<_> = sections.into_iter().collect();
    // The parser keeps no order. A longer section name is the more specific, so it comes later and wins.
    sections.sort_by(|(a, _), (b, _)| (a.len(), a).cmp(&(b.len(), b)));
    let section = |(name, values): (String, std::collections::HashMap<String, Option<String>>)| {
        let uncommented = |text: String| text.lines().map(without_comment).collect::<Vec<_>>().join("\n");
        (name, values.into_iter().map(|(key, value)| (key, uncommented(value.unwrap_or_default()))).collect::<Value>())
    };
    Some(sections.into_iter().map(section).collect())
}

fn element(node: roxmltree::Node, depth: usize) -> Option<Value> {
    if depth > MAX_DEPTH {
        return None;
    }
    let attributes: Map<_, _> = node.attributes().map(|it| (it.name().to_owned(), it.value().into())).collect();
    let text: String = node.children().filter(|child| child.is_text()).filter_map(|child| child.text()).collect();
    let children = node.children().filter(|child| child.is_element()).map(|child| element(child, depth + 1));
    let mut element = json!({ "name": node.tag_name().name(), "attributes": attributes, "text": text.trim() });
    element["children"] = children.collect::<Option<Value>>()?;
    Some(element)
}
