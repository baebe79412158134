//! The lines of a test file that bear on a change, so that only those are parsed.
//!
//! A window holds the changed statements whole, and the heads and ends of the blocks around them. It goes by
//! indentation, so a file that is laid out oddly gives a window that does not parse, and is then read whole.

use std::ops::Range;

use super::tokens;
use crate::{Outline, Source};

/// Words that change what the statements after them do, up to the end of their function or type.
const FAR_REACHING: &[&str] =
    &["return", "continue", "break", "next", "Pass", "private", "protected", "pytestmark", "__test__"];
/// Words that go on with the statement above.
const CLAUSES: &[&str] = &["else", "elif", "elsif", "elseif", "end", "when", "finally", "ensure", "where"];
const HANDLERS: &[&str] = &["catch", "except", "rescue", "on"];
/// An expression that runs over several lines is kept whole up to this size.
const MAX_EXPRESSION_BYTES: usize = 2048;
const USUAL_ITEM_BYTES: usize = 4 << 10;
/// How much code an abridged source keeps of its start.
const START_BYTES: usize = 4 << 10;

/// The byte ranges to keep of one version, given its changed lines. `None` if the whole file is needed.
pub fn window(source: &Source, changed: Range<usize>) -> Option<Vec<Range<usize>>> {
    let lines = Lines(source.outline()?);
    let tests = &source.language()?.testing.tests;
    let is_mark = |word: &str| {
        tests.head_marks.iter().chain(tests.body_marks).any(|(pattern, _)| {
            pattern.split(' ').rfind(|part| part.len() > 3 && !tokens::is_among(part, &["true", "false"])) == Some(word)
        })
    };
    let mut items = Vec::new();
    let mut at = changed.start;
    while let Some(line) = lines
        .code_from(at)
        .filter(|line| *line < changed.end || items.is_empty() && !source.code()[changed.clone()].trim().is_empty())
    {
        let item = lines.item(line);
        at = item.end.max(lines.end(line));
        items.push(item);
    }
    let mut depth = 0;
    for token in lines.0.tokens(changed.clone()) {
        depth +=
            isize::from(matches!(token.text, "{" | "(" | "[")) - isize::from(matches!(token.text, "}" | ")" | "]"));
        if depth < 0 && token.text == "}" && lines.is_misplaced(token.start) {
            return None;
        }
        if token.is_word()
            && (FAR_REACHING.contains(&token.text) || token.text.len() > 3 && is_mark(token.text))
            && !is_modifier(lines.0, token.end, token.text)
        {
            let header = lines.0.headers(token.start).next()?;
            items.push(lines.item(lines.start(header.start)));
        }
    }
    // A bracket that opens or closes around unchanged lines.
    if depth != 0 && items.iter().all(|item| changed.start <= item.start && item.end <= changed.end) {
        return None;
    }
    let outermost = items
        .iter()
        .min_by_key(|item| (lines.indent(lines.code_from(item.start).unwrap_or(item.start)), item.start))
        .cloned();
    for item in [items.first().cloned(), items.last().cloned(), outermost].into_iter().flatten() {
        lines.frame(item.start, &mut items);
    }
    Some(items)
}

/// A whole item around a line, for when its window does not parse: the largest of a usual size, else the nearest.
pub fn surrounding(source: &Source, line: usize) -> Option<Range<usize>> {
    let lines = Lines(source.outline()?);
    let mut items = lines.parents(line).map(|outer| lines.item(outer));
    let nearest = items.next().filter(|item| item.len() <= 4 * USUAL_ITEM_BYTES)?;
    items.take_while(|item| item.len() <= USUAL_ITEM_BYTES).last().or(Some(nearest))
}

/// The start of a source and the heads of the items on some lines, inside the blocks around them.
pub fn abridged(source: &Source, heads: &[usize]) -> Option<String> {
    let lines = Lines(source.outline()?);
    let first_code = lines.code_from(0)?;
    let end = lines.code_from(lines.start((first_code + START_BYTES).min(source.code().len())))?;
    let mut kept = Vec::new();
    for line in heads.iter().copied().filter(|line| lines.is_code(*line)) {
        kept.extend(lines.spine(line).into_iter().map(|line| line..lines.head_end(line)));
        kept.push(line..lines.end(line));
        lines.frame(line, &mut kept);
    }
    kept.push(0..lines.spine(end)[0]);
    lines.frame(end, &mut kept);
    Some(cut(source.code(), &mut kept))
}

/// The text of some ranges, which may overlap and come in any order.
pub fn cut(text: &str, ranges: &mut [Range<usize>]) -> String {
    ranges.sort_by_key(|range| range.start);
    let (mut piece, mut end) = (String::new(), 0);
    for range in ranges.iter().filter(|range| !range.is_empty()) {
        piece.push_str(&text[range.start.max(end)..range.end.max(end)]);
        end = end.max(range.end);
    }
    piece
}

/// Whether `changed` is whole statements or items that leave those around them as they are.
pub fn stands_alone(source: &Source, changed: Range<usize>, kept: &[Range<usize>]) -> bool {
    let Some(lines) = source.outline().map(Lines) else { return false };
    let overlaps = |range: &&Range<usize>| range.start < changed.end && changed.start < range.end;
    let is_inside = |range: &Range<usize>| {
        lines.0.trim(range.start..changed.start.max(range.start)).is_empty() && range.end <= changed.end
    };
    kept.iter().filter(overlaps).all(is_inside)
}

/// `private` on a line of its own opens a section, and before a member it does not.
fn is_modifier(outline: Outline, end: usize, word: &str) -> bool {
    matches!(word, "private" | "protected") && !outline.text[end..].starts_with('\n')
}

/// A line is named by the offset at which it starts.
#[derive(Clone, Copy)]
struct Lines<'s>(Outline<'s>);

impl<'s> Lines<'s> {
    fn start(self, at: usize) -> usize {
        memchr::memrchr(b'\n', &self.0.text.as_bytes()[..at]).map_or(0, |newline| newline + 1)
    }

    fn end(self, line: usize) -> usize {
        memchr::memchr(b'\n', &self.0.text.as_bytes()[line..]).map_or(self.0.text.len(), |newline| line + newline + 1)
    }

    fn text(self, line: usize) -> &'s str {
        self.0.text[line..self.end(line)].trim()
    }

    fn indent(self, line: usize) -> usize {
        self.0.text.as_bytes()[line..].iter().take_while(|byte| matches!(byte, b' ' | b'\t')).count()
    }

    /// Whether code begins on the line: it is not blank, a comment or the inside of a string.
    fn is_code(self, line: usize) -> bool {
        let first = line + self.indent(line);
        self.0.text.as_bytes().get(first).is_some_and(|byte| *byte != b'\n')
            && (self.0.is_code(first) || self.0.literal_at(first).is_some_and(|literal| literal.start == first))
    }

    /// The first line of code from `line` on, or the one on which the string around it begins.
    fn code_from(self, line: usize) -> Option<usize> {
        match self.0.literal_at(line).filter(|literal| literal.start < line) {
            Some(_) => self.above(line, usize::MAX).next(),
            None => std::iter::once(line).filter(|line| self.is_code(*line)).chain(self.below(line, usize::MAX)).next(),
        }
    }

    /// The lines of code above, nearest first, that are indented no more than `limit`.
    fn above(self, line: usize, limit: usize) -> impl Iterator<Item = usize> + use<'s> {
        let starts =
            memchr::memrchr_iter(b'\n', &self.0.text.as_bytes()[..line.saturating_sub(1)]).map(|newline| newline + 1);
        starts.chain((line > 0).then_some(0)).filter(move |line| self.indent(*line) <= limit && self.is_code(*line))
    }

    fn below(self, line: usize, limit: usize) -> impl Iterator<Item = usize> + use<'s> {
        let starts = memchr::memchr_iter(b'\n', &self.0.text.as_bytes()[line..]).map(move |newline| line + newline + 1);
        starts.filter(move |line| self.indent(*line) <= limit && self.is_code(*line))
    }

    fn first_word(self, line: usize) -> &'s str {
        let text = self.text(line).trim_start_matches(['}', ' ']);
        text.split(|letter: char| !letter.is_alphanumeric() && letter != '_').next().unwrap_or_default()
    }

    fn continues(self, line: usize) -> bool {
        let word = self.first_word(line);
        self.text(line).starts_with(['}', ')', ']', '{', '.', '?', ':', '>'])
            || CLAUSES.contains(&word)
            || HANDLERS.contains(&word)
    }

    /// Whether a brace opens its line further right than the block that it closes, so that indents mislead.
    fn is_misplaced(self, brace: usize) -> bool {
        let line = self.start(brace);
        let is_further_left = |group: crate::syntax::Token| self.indent(self.start(group.start)) < self.indent(line);
        line + self.indent(line) == brace && self.0.group_around(brace).is_some_and(is_further_left)
    }

    fn is_attribute(self, line: usize) -> bool {
        let first = line + self.indent(line);
        self.0.item_start(first) > first && self.0.item_start(first) >= self.end(line)
    }

    /// The lines of a statement or item that have its own indent: attributes, head, clauses and end.
    fn spine(self, line: usize) -> Vec<usize> {
        let indent = self.indent(line);
        let is_level = |line: &usize| self.indent(*line) == indent;
        let (mut first, mut head) = (line, line);
        for above in self.above(line, indent).take_while(is_level) {
            let is_joined = self.continues(head) || self.is_attribute(above);
            if is_joined {
                first = above;
            } else if !self.continues(above) || head != first && !self.continues(head) {
                break;
            }
            // A line that closes a bracket may end an attribute of several lines, or another item.
            head = if is_joined || self.above(above, indent).next().is_some_and(|opener| self.is_attribute(opener)) {
                above
            } else {
                break;
            };
        }
        let (mut spine, mut awaits_item) = (vec![first], self.is_attribute(first));
        for below in self.below(first, indent).take_while(is_level) {
            if !self.continues(below) {
                if !awaits_item {
                    break;
                }
                awaits_item = self.is_attribute(below);
            }
            spine.push(below);
        }
        spine
    }

    /// The statement or item on a line, with its body and the comments straight above it.
    fn item(self, line: usize) -> Range<usize> {
        let spine = self.spine(line);
        let last = spine[spine.len() - 1];
        let next = self.below(last, self.indent(line)).next().unwrap_or(self.0.text.len());
        let mut start = spine[0];
        while let Some(comment) = start
            .checked_sub(2)
            .and_then(|at| self.0.comment_at(at))
            .filter(|comment| self.text(self.start(comment.start)).starts_with(['/', '#']))
        {
            start = self.start(comment.start);
        }
        let end = self.0.trim(spine[0]..next).end;
        start..self.end(end.max(last + 1) - 1)
    }

    /// The lines above that are indented less and less.
    fn parents(self, line: usize) -> impl Iterator<Item = usize> + use<'s> {
        let parent = move |line: &usize| self.above(*line, self.indent(*line).checked_sub(1)?).next();
        std::iter::successors(self.code_from(line), parent).skip(1)
    }

    /// Adds the heads and ends of the blocks around the item that starts at `line`.
    fn frame(self, line: usize, kept: &mut Vec<Range<usize>>) {
        for outer in self.parents(line) {
            let spine = self.spine(outer);
            let opens_block = self.text(outer).ends_with(['{', ':', '|'])
                || matches!(self.first_word(outer), "def" | "class" | "module")
                || tokens::words(self.text(outer)).last() == Some("do");
            let has_handler = spine.iter().any(|line| HANDLERS.contains(&self.first_word(*line)));
            match (!opens_block || has_handler).then(|| self.item(outer)) {
                Some(whole) if has_handler || whole.len() <= MAX_EXPRESSION_BYTES => kept.push(whole),
                _ => kept.extend(spine.iter().map(|line| *line..self.head_end(*line))),
            }
        }
    }

    /// Where a line ends, or the lines over which its signature or string is wrapped.
    fn head_end(self, line: usize) -> usize {
        let text = self.text(line);
        let next = self.below(line, usize::MAX).next().unwrap_or(self.0.text.len());
        let is_wrapped = text.ends_with([',', '(']) && text.contains('(')
            || !text.contains(['{', '}', ':'])
                && self.text(next).starts_with(['e', 'i', 't', ':'])
                && text.contains(['(', ' ']);
        let mut rest = self.below(line, usize::MAX).take(8).take_while(|below| self.indent(*below) > self.indent(line));
        let last =
            rest.find(|below| self.text(*below).ends_with('{')).filter(|_| is_wrapped && self.0.text.contains(';'));
        self.end(last.unwrap_or_else(|| self.0.literal_at(self.end(line) - 1).map_or(line, |literal| literal.end - 1)))
    }
}
