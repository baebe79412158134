//! The statement around an offset, found by layout alone. It is a guess, which the parser then confirms.

use std::ops::Range;

use hooks_languages::Source;
use memchr::{memchr, memrchr};

const CLAUSES: &[&str] =
    &["else", "elif", "elsif", "except", "catch", "finally", "rescue", "ensure", "when", "end", "as"];
const LEADING_OPERATORS: &[char] = &[')', ']', '}', '{', '.', '?', ':', '+', '-', '|', '&', '=', '>'];
const TRAILING_OPERATORS: &[&str] = &["=", "=>", "+", " -", " *", " /", "&&", "||", ".", "\\", " ?", " and", " or"];

/// A line, together with the further lines of any comment or literal that it opens.
type Line = Range<usize>;

pub(super) struct Layout<'a> {
    pub source: &'a Source<'a>,
}

impl Layout<'_> {
    pub fn statement(&self, offset: usize) -> Range<usize> {
        let (mut first, mut last) = (self.line(offset), self.line(offset));
        while let Some(previous) = self.above(&first).next() {
            let indent = self.indent(&first);
            first = if continues(self.text(&first)) {
                let Some(opening) = self.above(&first).find(|line| self.indent(line) <= indent) else { break };
                opening
            } else if is_unfinished(self.text(&previous)) {
                previous
            } else {
                break;
            };
        }
        let indent = self.indent(&first).min(self.indent(&last));
        for next in self.below(&last.clone()) {
            let is_continued = self.indent(&next) == indent && continues(self.text(&next));
            if self.indent(&next) <= indent && !is_continued && !is_unfinished(self.text(&last)) {
                break;
            }
            last = next;
        }
        first.start..last.end
    }

    /// The statement that holds `window`.
    pub fn parent(&self, window: &Range<usize>) -> Option<Range<usize>> {
        let first = self.line(window.start);
        let head = self.above(&first).find(|line| self.indent(line) < self.indent(&first))?;
        let parent = self.statement(head.start);
        Some(parent.start..parent.end.max(window.end))
    }

    /// Whether `window` is an argument, an entry or the like.
    pub fn is_element(&self, window: &Range<usize>) -> bool {
        let previous = self.above(window).next();
        self.text(window).ends_with(',') || previous.is_some_and(|line| self.text(&line).ends_with(['(', '[', ',']))
    }

    fn line(&self, offset: usize) -> Line {
        let bytes = self.source.code().as_bytes();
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
        let node = self.source.tree()?.root_node().descendant_for_byte_range(offset, offset + 1)?;
        let is_opaque =
            |node: &tree_sitter::Node| ["comment", "string", "heredoc"].iter().any(|kind| node.kind().contains(kind));
        let node = std::iter::successors(Some(node), tree_sitter::Node::parent).filter(is_opaque).last()?;
        Some(node.byte_range()).filter(|range| range.start <= offset && offset + 1 < range.end)
    }

    fn above(&self, line: &Line) -> impl Iterator<Item = Line> + use<'_> {
        let previous = move |line: &Line| Some(self.line(line.start.checked_sub(1)?));
        std::iter::successors(previous(line), previous).filter(|line| is_code(self.text(line)))
    }

    fn below(&self, line: &Line) -> impl Iterator<Item = Line> + use<'_> {
        let next = move |line: &Line| (line.end < self.source.code().len()).then(|| self.line(line.end + 1));
        std::iter::successors(next(line), next).filter(|line| is_code(self.text(line)))
    }

    fn text(&self, range: &Range<usize>) -> &str {
        self.source.code()[range.clone()].trim_ascii()
    }

    fn indent(&self, line: &Line) -> usize {
        line.len() - self.source.code()[line.clone()].trim_ascii_start().len()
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
