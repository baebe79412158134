//! Changing one value in a config file, and leaving every other byte as the user wrote it.

use std::ops::Range;

use serde_json::{Value, json};
use serde_saphyr::granit_parser::{Event, Parser, Span, StructureStyle};

struct Node {
    bytes: Range<usize>,
    kind: Kind,
}

enum Kind {
    Mapping { is_flow: bool, entries: Vec<(Node, Node)> },
    Scalar(String),
    Alias,
    Sequence,
}

/// The text with `path` set to `value`. The result is read back, and refused if anything else has changed.
pub fn set(text: &str, path: &[&str], value: &Value) -> Result<String, String> {
    let body = text.trim_start_matches('\u{feff}');
    let mut expected = super::parse(body)?;
    let slot = path.iter().fold(&mut expected, |at, key| {
        if !at.is_object() {
            *at = expand(at);
        }
        &mut at[*key]
    });
    if slot == value {
        return Ok(text.to_owned());
    }
    *slot = value.clone();

    let mut events = Parser::new_from_str(body).map_while(Result::ok);
    let root = read_node(&mut events).ok();
    let (bytes, mut replacement) = splice(body, root.as_ref(), None, path, value);
    if body.contains("\r\n") {
        replacement = replacement.replace('\n', "\r\n");
    }
    let edited = format!("{}{replacement}{}", &body[..bytes.start], &body[bytes.end..]);
    if super::parse(&edited).ok() != Some(expected) {
        return Err(format!("`{}` cannot be set without changing other keys, so set it by hand", path.join(".")));
    }
    Ok(format!("{}{edited}", &text[..text.len() - body.len()]))
}

/// The long form of a handler's short one.
fn expand(short: &Value) -> Value {
    match short {
        Value::Bool(enabled) => json!({"enabled": enabled}),
        Value::Array(commands) => json!({"commands": commands}),
        _ => json!({}),
    }
}

/// The bytes to replace, and their replacement. `key` is the one that `node` stands under, and whether that is in braces.
fn splice(
    text: &str,
    node: Option<&Node>,
    key: Option<(&Node, bool)>,
    path: &[&str],
    value: &Value,
) -> (Range<usize>, String) {
    let column = |node: &Node| node.bytes.start - text[..node.bytes.start].rfind('\n').map_or(0, |newline| newline + 1);
    let below = |key: Option<&Node>, indent: usize| {
        let line_end = key.and_then(|key| Some(key.bytes.end + text[key.bytes.end..].find('\n')? + 1));
        let at = line_end.unwrap_or(text.len());
        let opener = if at == 0 || text[..at].ends_with('\n') { "" } else { "\n" };
        (at..at, format!("{opener}{}", block(path, value, indent)))
    };
    let Some(node) = node else { return below(None, 0) };
    let written = text[node.bytes.clone()].trim_end();
    let is_blank = matches!(&node.kind, Kind::Scalar(word) if (word.is_empty() || word == "~") && !matches!(written, "~" | "''" | "\"\""));
    match (&node.kind, path.first(), key) {
        (Kind::Mapping { is_flow, entries }, Some(first), _) => {
            match entries.iter().find(|(name, _)| matches!(&name.kind, Kind::Scalar(name) if name == first)) {
                Some((name, inner)) => splice(text, Some(inner), Some((name, *is_flow)), &path[1..], value),
                None if *is_flow => {
                    let (at, comma) = (node.bytes.start + 1, if entries.is_empty() { "" } else { ", " });
                    (at..at, format!("{}{comma}", flow(path, value)))
                }
                None => below(key.map(|(key, _)| key), entries.first().map_or(0, |(name, _)| column(name))),
            }
        }
        (_, _, None) => below(None, 0),
        (_, Some(_), Some((key, false))) if is_blank => below(Some(key), column(key) + 2),
        (kind, first, Some((key, _))) => {
            let start = text[key.bytes.end..].find(':').map_or(key.bytes.end, |colon| key.bytes.end + colon + 1);
            let end = if is_blank { start } else { node.bytes.start + written.len() };
            let kept = match (kind, super::parse(&format!("it: {written}")).map(|old| expand(&old["it"]))) {
                (Kind::Alias, _) => format!("<<: {written} , "),
                (_, Ok(old)) if old["enabled"].is_boolean() && path != ["enabled"] => {
                    format!("enabled: {}, ", old["enabled"])
                }
                _ => String::new(),
            };
            (
                start..end.max(start),
                first.map_or_else(|| format!(" {value}"), |_| format!(" {{{kept}{}}}", flow(path, value))),
            )
        }
    }
}

fn block(path: &[&str], value: &Value, indent: usize) -> String {
    let lines = path.iter().enumerate().map(|(depth, key)| format!("{:1$}{key}:", "", indent + 2 * depth));
    format!("{} {value}\n", lines.collect::<Vec<_>>().join("\n"))
}

/// Keys are quoted, so that a file written as JSON stays JSON.
fn flow(path: &[&str], value: &Value) -> String {
    let keys: Vec<String> = path.iter().map(|key| format!("{}: ", json!(key))).collect();
    format!("{}{value}{}", keys.join("{"), "}".repeat(path.len() - 1))
}

/// At the end of a collection, the error says where that is.
fn read_node<'a>(events: &mut dyn Iterator<Item = (Event<'a>, Span)>) -> Result<Node, usize> {
    loop {
        let (event, span) = events.next().ok_or(0_usize)?;
        let bytes = span.byte_range().unwrap_or_default();
        let (is_mapping, style) = match event {
            Event::Scalar { value, .. } => return Ok(Node { bytes, kind: Kind::Scalar(value.into_owned()) }),
            Event::Alias { .. } => return Ok(Node { bytes, kind: Kind::Alias }),
            Event::MappingStart { style, .. } => (true, style),
            Event::SequenceStart { style, .. } => (false, style),
            Event::MappingEnd { .. } | Event::SequenceEnd { .. } => return Err(bytes.start),
            _ => continue,
        };
        let (mut children, is_flow) = (Vec::new(), style == StructureStyle::Flow);
        let end = loop {
            match read_node(events) {
                Ok(child) => children.push(child),
                Err(bracket) if is_flow => break bracket + 1,
                Err(_) => break children.last().map_or(bytes.end, |last| last.bytes.end),
            }
        };
        let mut children = children.into_iter();
        let entries = std::iter::from_fn(|| children.next().zip(children.next())).collect();
        let kind = if is_mapping { Kind::Mapping { is_flow, entries } } else { Kind::Sequence };
        return Ok(Node { bytes: bytes.start..end.max(bytes.start), kind });
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const PATH: &[&str] = &["handlers", "stop", "gate", "enabled"];

    #[test]
    fn only_the_value_changes() {
        let added = "handlers:\n  stop:\n    gate:\n      enabled: true\n";
        for (before, after) in [
            ("", added),
            ("# née\n", &format!("# née\n{added}")),
            ("version: 2.0 # why", &format!("version: 2.0 # why\n{added}")),
            ("handlers:\n# end\n", &format!("{added}# end\n")),
            (
                "\u{feff}handlers: # é\r\n    x: 1\r\n",
                "\u{feff}handlers: # é\r\n    stop:\r\n      gate:\r\n        enabled: true\r\n    x: 1\r\n",
            ),
            (
                "handlers:\n stop:\n  gate:\n   enabled: no # why\n",
                "handlers:\n stop:\n  gate:\n   enabled: true # why\n",
            ),
            ("handlers: {stop: {gate: false}} # é", "handlers: {stop: {gate: {\"enabled\": true}}} # é"),
            ("handlers:\n  stop: {} # why\n", "handlers:\n  stop: {\"gate\": {\"enabled\": true}} # why\n"),
            (r#"{"handlers": {"x": 1}}"#, r#"{"handlers": {"stop": {"gate": {"enabled": true}}, "x": 1}}"#),
            (
                "a: &a {b: 1}\nhandlers: {stop: {gate: *a}}",
                "a: &a {b: 1}\nhandlers: {stop: {gate: {<<: *a , \"enabled\": true}}}",
            ),
        ] {
            assert_eq!(set(before, PATH, &true.into()).as_deref(), Ok(after), "{before}");
        }
    }

    #[test]
    fn a_list_is_replaced_whole() {
        let edited = set("a:\n  - 1\n  - [2]\n# next\nb: [3] # why\n", &["a"], &json!(["x"])).unwrap();
        assert_eq!(set(&edited, &["b"], &json!(4)).unwrap(), "a: [\"x\"]\n# next\nb: 4 # why\n");
    }

    #[test]
    fn an_edit_that_would_reach_other_keys_is_refused() {
        let shared = "handlers:\n  stop:\n    gate: &off {enabled: false}\n    other: *off\n";
        assert!(set(shared, PATH, &true.into()).unwrap_err().contains("by hand"));
    }

    #[test]
    fn no_text_makes_it_panic() {
        let mut random = fastrand::Rng::with_seed(5);
        let pieces = [
            "handlers:",
            "stop:",
            "gate:",
            "enabled:",
            " ",
            "  ",
            "\n",
            "{",
            "}",
            "[",
            "]",
            "é",
            "#",
            "- ",
            ",",
            "~",
            "|",
            "? ",
        ];
        for _ in 0..5000 {
            let text: String = (0..random.usize(..12)).map(|_| pieces[random.usize(..pieces.len())]).collect();
            if let Ok(edited) = set(&text, PATH, &true.into()) {
                assert_eq!(super::super::parse(&edited).unwrap()["handlers"]["stop"]["gate"]["enabled"], true);
            }
        }
    }
}
