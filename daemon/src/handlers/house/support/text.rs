//! Small tools for prose and for programs' output.

use std::sync::LazyLock;

use hooks_analyzer::Change;
use regex::{Captures, Regex};
use rustc_hash::FxHashMap;

/// A regular expression that is compiled on first use.
pub type Pattern = LazyLock<Regex>;

macro_rules! pattern {
    ($source:expr) => {
        std::sync::LazyLock::new(|| $crate::handlers::house::support::text::compile($source))
    };
}
pub(crate) use pattern;

/// Word boundaries are ASCII ones: the others send any text with an accent or an emoji down the slow path.
pub fn compile(source: &str) -> Regex {
    Regex::new(&source.replace(r"\b", r"(?-u:\b)")).expect("a built-in pattern is valid")
}

/// The first named group that took part in a match.
pub fn group_name<'p>(pattern: &'p Regex, hit: &Captures) -> Option<&'p str> {
    pattern.capture_names().flatten().find(|name| hit.name(name).is_some())
}

/// At most about `limit` characters: the start and the end, which is where programs say what matters.
pub fn clip(text: &str, limit: usize) -> String {
    if text.char_indices().nth(limit).is_none() {
        return text.to_owned();
    }
    let head = text.char_indices().nth(limit / 2).map_or(0, |(at, _)| at);
    let tail = text.char_indices().nth_back(limit / 2).map_or(head, |(at, _)| at).max(head);
    format!("{}\n[{} bytes left out]\n{}", &text[..head], tail - head, &text[tail..])
}

/// Without colour codes and other control characters, which a terminal would obey.
pub fn without_controls(text: &str) -> String {
    static COLOUR: Pattern = pattern!(r"\x1b\[[0-9;?]*[A-Za-z]");
    let text = if text.contains('\x1b') { COLOUR.replace_all(text, "") } else { text.into() };
    text.replace(|letter: char| letter.is_control() && letter != '\n' && letter != '\t', "")
}

/// The first `limit` items, and how many more there are.
pub fn list(items: &[impl AsRef<str>], limit: usize, separator: &str) -> String {
    let shown = items.iter().take(limit).map(AsRef::as_ref).collect::<Vec<_>>().join(separator);
    if items.len() > limit { format!("{shown}{separator}and {} more", items.len() - limit) } else { shown }
}

/// Each line of Markdown, and whether it is part of a fenced code block.
pub fn fenced_lines(text: &str) -> impl Iterator<Item = (&str, bool)> {
    let mut open: Option<&str> = None;
    text.split_inclusive('\n').map(move |line| {
        let trimmed = line.trim();
        let mark = trimmed.chars().next().filter(|mark| matches!(mark, '`' | '~')).unwrap_or('`');
        let (fence, rest) = trimmed.split_at(trimmed.len() - trimmed.trim_start_matches(mark).len());
        match open {
            Some(opener) if fence.starts_with(opener) && rest.is_empty() => open = None,
            None if fence.len() >= 3 && !rest.contains('`') => open = Some(fence),
            Some(_) => {}
            None => return (line, false),
        }
        (line, true)
    })
}

/// The line with what stands between backticks taken out.
pub fn without_code_spans(line: &str) -> String {
    line.split('`').step_by(2).collect::<Vec<_>>().join("`")
}

/// The lines outside code blocks that a change adds and `is_wanted` picks, with their numbers.
pub fn added_prose<'a>(change: &'a Change, is_wanted: impl Fn(&str) -> bool) -> Vec<(usize, &'a str)> {
    let Some(after) = change.after.source() else { return Vec::new() };
    let prose = (1..).zip(fenced_lines(after.text())).filter(|(_, (line, is_code))| !is_code && is_wanted(line));
    let mut lines: Vec<_> = prose.map(|(number, (line, _))| (number, line.trim())).collect();
    if let Some(before) = (!lines.is_empty()).then(|| change.before().source()).flatten() {
        let mut old = FxHashMap::<&str, usize>::default();
        before.text().lines().for_each(|line| *old.entry(line.trim()).or_default() += 1);
        lines.retain(|(_, line)| old.get_mut(line).filter(|left| **left > 0).map(|left| *left -= 1).is_none());
    }
    lines
}

pub fn has_extension(name: &str, extensions: &str) -> bool {
    let is_listed = |extension: &str| extensions.split(' ').any(|listed| listed.eq_ignore_ascii_case(extension));
    name.rsplit_once('.').is_some_and(|(_, extension)| is_listed(extension))
}

/// Lower-case words joined by hyphens, fit for a file name.
pub fn slug(title: &str) -> String {
    let words = title.split(|letter: char| !letter.is_alphanumeric()).filter(|word| !word.is_empty());
    words.collect::<Vec<_>>().join("-").to_lowercase().chars().take(50).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_fence_ends_only_at_its_own_kind() {
        let fenced: Vec<bool> =
            fenced_lines("a\n````md\n```\nb\n````\n```c```\n").map(|(_, is_code)| is_code).collect();
        assert_eq!(fenced, [false, true, true, true, true, false]);
    }

    #[test]
    fn clipping_keeps_both_ends_of_any_text() {
        let mut random = fastrand::Rng::with_seed(7);
        for _ in 0..500 {
            let text: String = (0..random.usize(..40)).map(|_| ['a', 'é', '🧹'][random.usize(..3)]).collect();
            let clipped = clip(&text, random.usize(2..30));
            assert_eq!((clipped.chars().next(), clipped.chars().last()), (text.chars().next(), text.chars().last()));
        }
    }
}
