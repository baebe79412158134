//! The statement around an offset, found by layout alone. It is a guess, which the parser then confirms.

use std::ops::Range;

use hooks_languages::Outline;
use memchr::{memchr, memrchr};

const CLAUSES: &[&str] =
    &["else", "elif", "elsif", "except", "catch", "finally", "rescue", "ensure", "when", "end", "as"];
const LEADING_OPERATORS: &[char] = &[')', ']', '}', '{', '.', '?', ':', '+', '-', '|', '&', '=', '>'];
const TRAILING_OPERATORS: &[&str] = &["=", "=>", "+", " -", " *", " /", "&&", "||", ".", "\\", " ?", " and", " or"];
const BLOCK_OPENERS: &[&str] = &["{", ":", " do", "|"];
const LONG_BODY_BYTES: usize = 64;

/// A line, together with the further lines of any comment or literal that it opens.
type Line = Range<usize>;

pub(super) struct Layout<'a> {
    pub text: &'a str,
    /// Without it, comments and literals are taken for code.
    pub outline: Option<Outline<'a>>,
}

impl Layout<'_> {
    pub fn statement(&self, offset: usize) -> Range<usize> {
        let (mut first, mut last) = (self.line(offset), self.line(offset));
        while let Some(previous) = self.above(&first).next() {
            let indent = self.indent(&first);
            first = if continues(self.trimmed(&first)) {
                let Some(opening) = self.above(&first).find(|line| self.indent(line) <= indent) else { break };
                opening
            } else if is_unfinished(self.trimmed(&previous)) {
                previous
            } else {
                break;
            };
        }
        let indent = self.indent(&first).min(self.indent(&last));
        for next in self.below(&last.clone()) {
            let is_continued = self.indent(&next) == indent && continues(self.trimmed(&next));
            if self.indent(&next) <= indent && !is_continued && !is_unfinished(self.trimmed(&last)) {
                break;
            }
            last = next;
        }
        first.start..last.end
    }

    /// The statement that holds `window`.
    pub fn parent(&self, window: &Range<usize>) -> Option<Range<usize>> {
        let first = Some(self.line(window.start)).filter(|line| self.indent(line) > 0)?;
        let head = self.above(&first).find(|line| self.indent(line) < self.indent(&first))?;
        let parent = self.statement(head.start);
        Some(parent.start..parent.end.max(window.end))
    }

    /// Whether `window` is an argument, an entry or the like.
    pub fn is_element(&self, window: &Range<usize>) -> bool {
        let previous = self.above(window).next();
        self.trimmed(window).ends_with(',')
            || previous.is_some_and(|line| self.trimmed(&line).ends_with(['(', '[', ',']))
    }

    /// The insides of the long blocks in `window` that do not hold `offset`, from the first token to the last line's end.
    pub fn bodies_apart_from(&self, offset: usize, window: &Range<usize>) -> Vec<Range<usize>> {
        let first = self.line(window.start);
        let lines: Vec<_> =
            [first.clone()].into_iter().chain(self.below(&first)).take_while(|line| line.start < window.end).collect();
        let (mut bodies, mut rest) = (Vec::new(), &lines[..]);
        while let [head, after @ ..] = rest {
            rest = after;
            if !BLOCK_OPENERS.iter().any(|opener| self.trimmed(head).ends_with(opener)) {
                continue;
            }
            let inside = &after[..after.iter().take_while(|line| self.indent(line) > self.indent(head)).count()];
            if let [first, .., last] = inside
                && last.end - first.start >= LONG_BODY_BYTES
                && !(head.end..last.end).contains(&offset)
            {
                bodies.push(first.start + self.indent(first)..last.end);
                rest = &after[inside.len()..];
            }
        }
        bodies
    }

    fn line(&self, offset: usize) -> Line {
        let bytes = self.text.as_bytes();
        let (mut start, mut end) = (offset, offset);
        loop {
            start = memrchr(b'\n', &bytes[..start]).map_or(0, |at| at + 1);
            let Some(opaque) = start.checked_sub(1).and_then(|at| self.opaque_around(at)) else { break };
            start = opaque.start;
        }
        loop {
            end = memchr(b'\n', &bytes[end..]).map_or(bytes.len(), |at| end + at);
            let Some(opaque) = self.opaque_around(end) else { break };
            end = opaque.end;
        }
        start..end
    }

    /// The comment or literal that goes on past the line break at `offset`.
    fn opaque_around(&self, offset: usize) -> Option<Range<usize>> {
        let outline = self.outline.as_ref()?;
        outline.literal_at(offset).or_else(|| outline.comment_at(offset)).filter(|range| offset + 1 < range.end)
    }

    fn above(&self, line: &Line) -> impl Iterator<Item = Line> + use<'_> {
        let previous = move |line: &Line| Some(self.line(line.start.checked_sub(1)?));
        std::iter::successors(previous(line), previous).filter(|line| is_code(self.trimmed(line)))
    }

    fn below(&self, line: &Line) -> impl Iterator<Item = Line> + use<'_> {
        let next = move |line: &Line| (line.end < self.text.len()).then(|| self.line(line.end + 1));
        std::iter::successors(next(line), next).filter(|line| is_code(self.trimmed(line)))
    }

    fn trimmed(&self, range: &Range<usize>) -> &str {
        self.text[range.clone()].trim_ascii()
    }

    fn indent(&self, line: &Line) -> usize {
        line.len() - self.text[line.clone()].trim_ascii_start().len()
    }
}

fn is_code(line: &str) -> bool {
    let is_comment = line.starts_with("//")
        || line.starts_with("/*") && line.ends_with("*/")
        || line.starts_with('#') && !line.starts_with("#[");
    !line.is_empty() && !is_comment
}

fn continues(line: &str) -> bool {
    let word = line.split(|letter: char| !letter.is_alphanumeric() && letter != '_').next().unwrap_or_default();
    line.starts_with(LEADING_OPERATORS) || CLAUSES.contains(&word)
}

fn is_unfinished(line: &str) -> bool {
    let is_attribute = line.starts_with('@') && !line.contains(" = ") || line.starts_with("#[");
    is_attribute || TRAILING_OPERATORS.iter().any(|operator| line.ends_with(operator))
}
