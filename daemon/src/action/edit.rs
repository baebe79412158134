//! The file that an Edit will leave, worked out as the client works it out.

use std::borrow::Cow;

use hooks_analyzer::{Change, Content, Disk, Place};
use hooks_languages::Source;
use memchr::memmem;
use serde_json::Value;

struct Edit<'a> {
    old: Cow<'a, str>,
    new: &'a str,
    replace_all: bool,
}

pub(super) fn change<'a>(place: Place, inputs: &[Value]) -> Change<'a> {
    let edits: Vec<Edit> = inputs.iter().map(Edit::from).collect();
    let before = Content::read(&Disk, &place);
    let original = Cow::Borrowed(before.text_or_empty());
    if let Some(text) = edits.iter().try_fold(original, |text, edit| edit.apply(&text).map(Cow::Owned)) {
        let after = Content::text(&place, text.into_owned());
        return Change::new(place, before, after);
    }
    // The client validates before it asks us, so the file has changed since. The replacement is all there is to judge.
    let fragment = |parts: Vec<&str>| Content::Text(Source::fragment(&place.relative, parts.join("\n")));
    let before = fragment(edits.iter().map(|edit| &*edit.old).collect());
    let after = fragment(edits.iter().map(|edit| edit.new).collect());
    Change::new(place, before, after)
}

impl<'a> From<&'a Value> for Edit<'a> {
    fn from(input: &'a Value) -> Self {
        let text = |key: &str| input[key].as_str().unwrap_or_default();
        let old = text("old_string");
        let old = if old.contains('\r') { old.replace("\r\n", "\n").into() } else { old.into() };
        Self { old, new: text("new_string"), replace_all: input["replace_all"] == true }
    }
}

impl Edit<'_> {
    fn apply(&self, text: &str) -> Option<String> {
        if self.old.is_empty() {
            return text.trim().is_empty().then(|| self.new.to_owned());
        }
        let find = |needle: &str| memmem::find(text.as_bytes(), needle.as_bytes()).map(|at| at..at + needle.len());
        let mut found = find(&self.old).or_else(|| find_with_curly_quotes(text, &self.old))?;
        if self.new.is_empty() && !self.old.ends_with('\n') {
            // The client deletes the newline too, even in the middle of a line.
            found = find(&format!("{}\n", &text[found.clone()])).unwrap_or(found);
        }
        let old = &text[found.clone()];
        let new = curl_like(old, &self.old, self.new);
        Some(if self.replace_all {
            text.replace(old, &new)
        } else {
            [&text[..found.start], &new, &text[found.end..]].concat()
        })
    }
}

fn straighten(character: char) -> char {
    match character {
        '\u{2018}' | '\u{2019}' => '\'',
        '\u{201c}' | '\u{201d}' => '"',
        other => other,
    }
}

fn find_with_curly_quotes(text: &str, needle: &str) -> Option<std::ops::Range<usize>> {
    let straight = |text: &str| text.chars().map(straighten).collect::<String>();
    let folded = straight(text);
    let first = folded[..folded.find(&straight(needle))?].chars().count();
    let mut offsets = text.char_indices().map(|(offset, _)| offset).chain([text.len()]);
    Some(offsets.nth(first)?..offsets.nth(needle.chars().count() - 1)?)
}

/// Where only folding found the text, the client curls the new quotes, so they open and close no string.
fn curl_like<'a>(found: &str, wanted: &str, new: &'a str) -> Cow<'a, str> {
    let mut new = Cow::Borrowed(new);
    for (straight, curly) in [('\'', ['\u{2018}', '\u{2019}']), ('"', ['\u{201c}', '\u{201d}'])] {
        if found != wanted && found.contains(curly) {
            new = new.replace(straight, &curly[1].to_string()).into();
        }
    }
    new
}

#[cfg(test)]
mod tests {
    use super::*;

    fn apply(text: &str, old: &str, new: &str, replace_all: bool) -> Option<String> {
        Edit { old: old.into(), new, replace_all }.apply(text)
    }

    #[test]
    fn replaces_literally() {
        assert_eq!(apply("a a", "a", "$&b", false).unwrap(), "$&b a");
        assert_eq!(apply("aaa", "aa", "b", true).unwrap(), "ba");
        assert_eq!(apply("a", "b", "c", false), None);
    }

    #[test]
    fn empty_old_string_fills_a_blank_file() {
        assert_eq!(apply(" \n", "", "x", false).unwrap(), "x");
        assert_eq!(apply("y", "", "x", false), None);
    }

    #[test]
    fn deleting_takes_the_newline_along() {
        assert_eq!(apply("a = 1  # x\nb\n", "  # x", "", false).unwrap(), "a = 1b\n");
        assert_eq!(apply("x y x\n", "x", "", true).unwrap(), "x y ");
    }

    #[test]
    fn curly_quotes_match_straight_ones() {
        assert_eq!(apply("é = 'it\u{2019}s' # z", "it's", "it's so", false).unwrap(), "é = 'it\u{2019}s so' # z");
    }
}
