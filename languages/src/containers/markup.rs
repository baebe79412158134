//! The scripts and comments of Vue, Svelte, Astro and Razor files.

use super::Embedding;
use crate::strategies::typescript::TYPESCRIPT;

pub(super) fn read_component(text: &str, has_front_matter: bool, embedding: &mut Embedding) {
    let lower = text.to_ascii_lowercase();
    let mut at = 0;
    if has_front_matter && text.trim_start().starts_with("---") {
        let start = end_of(text, 0, "---");
        at = find(text, start, "\n---");
        embedding.scripts.push(start..at);
    }
    while let Some(start) = lower[at..].find(['<', '{']).map(|offset| at + offset) {
        let rest = &lower[start..];
        let is_element =
            |name: &str| rest[1..].strip_prefix(name).is_some_and(|after| after.starts_with([' ', '\t', '\n', '>']));
        at = start + 1;
        if rest.starts_with("<!--") {
            at = end_of(text, start + 4, "-->");
            embedding.comments.push(start..at);
        } else if rest.starts_with("{/*") {
            at = end_of(text, start + 3, "*/");
            embedding.comments.push(start + 1..at);
        } else if rest.starts_with('<') && rest[1..].starts_with(|letter: char| letter.is_ascii_alphabetic()) {
            at = tag_end(text, start);
            let tag = &lower[start..at];
            if is_element("style") {
                at = find(&lower, at, "</style");
            } else if is_element("script") && !tag.ends_with("/>") {
                let script = at..find(&lower, at, "</script");
                at = script.end;
                if attribute(tag, "type").is_none_or(|kind| kind == "module" || kind.ends_with("script")) {
                    let language = attribute(tag, "lang").unwrap_or_default();
                    embedding.language =
                        embedding.language.filter(|_| !language.starts_with('t')).or(Some(&TYPESCRIPT));
                    embedding.has_jsx |= language.ends_with('x');
                    embedding.scripts.push(script);
                }
            }
        }
    }
    blank_out(text, embedding);
}

pub(super) fn read_razor(text: &str, embedding: &mut Embedding) {
    let mut at = 0;
    while let Some(start) = text[at..].find('@').map(|offset| at + offset) {
        let rest = &text[start + 1..];
        let block = ["code", "functions", ""]
            .into_iter()
            .find_map(|word| rest.strip_prefix(word)?.trim_start().strip_prefix('{'));
        at = start + 1 + usize::from(rest.starts_with('@'));
        if rest.starts_with('*') {
            at = end_of(text, start + 2, "*@");
            embedding.comments.push(start..at);
        } else if let Some(body) = block {
            let (body_start, mut depth) = (text.len() - body.len(), 1);
            let closes = |character| {
                depth += i32::from(character == '{') - i32::from(character == '}');
                depth == 0
            };
            at = body.find(closes).map_or(text.len(), |offset| body_start + offset);
            embedding.scripts.push(body_start..at);
        } else if let Some(attribute) = rest.strip_prefix("attribute ") {
            at = find(text, start, "\n");
            embedding.scripts.push(text.len() - attribute.len()..at);
        }
    }
    blank_out(text, embedding);
}

/// Keeps every offset and line, so that what is found in the scripts is found in the file.
fn blank_out(text: &str, embedding: &mut Embedding) {
    let mut at = 0;
    for script in embedding.scripts.iter().cloned().chain(std::iter::once(text.len()..text.len())) {
        // The break ends a line comment at the end of the last script.
        let blank = |(index, byte)| if byte == b'\n' || index == 0 && at > 0 { '\n' } else { ' ' };
        embedding.code.extend(text[at..script.start].bytes().enumerate().map(blank));
        at = script.end;
        embedding.code.push_str(&text[script]);
    }
}

fn tag_end(text: &str, start: usize) -> usize {
    let (mut quote, mut previous) = (None, '<');
    let closes = |character: char| {
        match quote {
            Some(open) if open == character => quote = None,
            None if previous == '=' && matches!(character, '"' | '\'') => quote = Some(character),
            _ => {}
        }
        let is_arrow = std::mem::replace(&mut previous, character) == '=';
        character == '>' && quote.is_none() && !is_arrow
    };
    text[start..].find(closes).map_or(text.len(), |offset| start + offset + 1)
}

fn attribute<'t>(tag: &'t str, name: &str) -> Option<&'t str> {
    let value = tag.split_whitespace().find_map(|part| part.strip_prefix(name)?.strip_prefix('='))?;
    Some(value.trim_matches(['"', '\'', '>']))
}

fn find(text: &str, from: usize, needle: &str) -> usize {
    text[from..].find(needle).map_or(text.len(), |offset| from + offset)
}

fn end_of(text: &str, from: usize, needle: &str) -> usize {
    text.len().min(find(text, from, needle) + needle.len())
}
