//! Where a file's comments and literals lie. The skim finds this fast, and a syntax tree finds it surely.

use std::ops::Range;
use std::sync::OnceLock;

use tree_sitter::{Node, Tree};

use super::Syntax;

/// Deeper brackets are not matched, which keeps every walk outwards short.
const MAX_BRACKET_DEPTH: usize = 256;

/// A comment or a literal that lies in no other.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Span {
    pub start: usize,
    pub end: usize,
    pub is_comment: bool,
}

/// A pair of brackets. An unclosed one runs to the end of the text.
pub(super) struct Group {
    pub open: u32,
    pub close: u32,
    pub parent: Option<u32>,
}

/// A line that begins with code.
pub(super) struct Line {
    /// The offset of that code.
    pub start: u32,
    pub indent: u32,
    /// The nearest line above that is indented less.
    pub parent: Option<u32>,
}

#[derive(Default)]
pub(crate) struct Layout {
    pub(super) spans: Vec<Span>,
    /// Comments in interpolations, JSX and markup.
    pub(super) inner_comments: Vec<Range<usize>>,
    groups: OnceLock<Vec<Group>>,
    lines: OnceLock<Vec<Line>>,
}

impl Layout {
    pub fn new(spans: Vec<Span>, inner_comments: Vec<Range<usize>>) -> Self {
        Self { spans, inner_comments, ..Self::default() }
    }

    pub fn of_tree(tree: &Tree, text: &str, syntax: &Syntax) -> Self {
        let mut layout = Self::default();
        let mut cursor = tree.walk();
        loop {
            let has_inside = layout.note(cursor.node(), text, syntax);
            if has_inside && cursor.goto_first_child() {
                continue;
            }
            while !cursor.goto_next_sibling() {
                if !cursor.goto_parent() {
                    return layout;
                }
            }
        }
    }

    /// Records a node that is not code, and says whether its children can matter.
    fn note(&mut self, node: Node, text: &str, syntax: &Syntax) -> bool {
        let (start, mut end) = (node.start_byte(), node.end_byte());
        let (kind, is_leaf) = (node.kind(), node.child_count() == 0);
        let first = text.as_bytes().get(start).filter(|_| start < end && is_leaf);
        let is_comment = kind.ends_with("comment") || kind.starts_with("shebang") || kind == "hash_bang_line";
        let preprocessor = syntax.preprocessor.filter(|_| first == Some(&b'#'));
        let is_preprocessor = preprocessor.is_some();
        let is_literal = node.is_named() && syntax.literal_kinds.contains(&kind) || first == Some(&b'`');
        if let Some(line_end) = preprocessor {
            end = line_end(text, start);
        } else if is_comment {
            end = start + text.get(start..end).map_or(0, |comment| comment.trim_end_matches('\n').len());
        }
        match self.spans.last().filter(|last| start < last.end) {
            Some(last) if is_comment && !last.is_comment => self.inner_comments.push(start..end),
            None if start < end && (is_comment || is_preprocessor || is_literal) => {
                self.spans.push(Span { start, end, is_comment: is_comment || is_preprocessor });
            }
            _ => {}
        }
        !is_comment
    }

    /// Makes everything outside `scripts` a literal, which holds `comments`.
    pub fn surround(&mut self, scripts: &[Range<usize>], comments: &[Range<usize>], length: usize) {
        let is_in_script = |span: &Span| {
            let script = scripts.get(scripts.partition_point(|script| script.end < span.end));
            script.is_some_and(|script| script.start <= span.start)
        };
        self.spans.retain(is_in_script);
        let starts = [0].into_iter().chain(scripts.iter().map(|script| script.end));
        let gaps = starts.zip(scripts.iter().map(|script| script.start).chain([length]));
        self.spans.extend(gaps.filter(|(start, end)| start < end).map(|(start, end)| Span {
            start,
            end,
            is_comment: false,
        }));
        self.spans.sort_by_key(|span| span.start);
        self.inner_comments.extend_from_slice(comments);
        self.inner_comments.sort_by_key(|comment| comment.start);
    }

    pub(super) fn span_at(&self, at: usize) -> Option<Span> {
        self.spans.get(self.spans.partition_point(|span| span.end <= at)).filter(|span| span.start <= at).copied()
    }

    pub(super) fn groups(&self, text: &str) -> &[Group] {
        self.groups.get_or_init(|| {
            let bytes = text.as_bytes();
            let (mut groups, mut open, mut unmatched) = (Vec::<Group>::with_capacity(text.len() / 32), Vec::new(), 0);
            let mut visit = |at: usize| match bytes[at] {
                b'(' | b'[' | b'{' if open.len() == MAX_BRACKET_DEPTH => unmatched += 1,
                b'(' | b'[' | b'{' => {
                    groups.push(Group { open: at as u32, close: text.len() as u32, parent: open.last().copied() });
                    open.push(groups.len() as u32 - 1);
                }
                _ if unmatched > 0 => unmatched -= 1,
                _ => _ = open.pop().map(|index| groups[index as usize].close = at as u32),
            };
            const BRACKETS: [bool; 256] = super::stops(b"()[]{}");
            let starts = [0].into_iter().chain(self.spans.iter().map(|span| span.end));
            for (start, end) in starts.zip(self.spans.iter().map(|span| span.start).chain([text.len()])) {
                for (index, chunk) in bytes[start..end].chunks(64).enumerate() {
                    // A mask, because a branch for each byte is mispredicted at every bracket.
                    let is_bracket = |byte: &u8| u64::from(BRACKETS[usize::from(*byte)]);
                    let mut mask = chunk.iter().rev().fold(0, |mask, byte| mask << 1 | is_bracket(byte));
                    while mask != 0 {
                        visit(start + index * 64 + mask.trailing_zeros() as usize);
                        mask &= mask - 1;
                    }
                }
            }
            groups
        })
    }

    pub(super) fn lines(&self, text: &str) -> &[Line] {
        self.lines.get_or_init(|| {
            let (mut lines, mut spans) = (Vec::<Line>::with_capacity(text.len() / 32), self.spans.iter().peekable());
            for line_start in [0].into_iter().chain(memchr::memchr_iter(b'\n', text.as_bytes()).map(|at| at + 1)) {
                let indent =
                    text.as_bytes()[line_start..].iter().take_while(|byte| matches!(byte, b' ' | b'\t')).count();
                let start = line_start + indent;
                while spans.next_if(|span| span.end <= start).is_some() {}
                let is_masked =
                    spans.peek().is_some_and(|span| span.start < start || span.start == start && span.is_comment);
                // The closer of a wrapped signature, or a brace on a line of its own, heads nothing.
                if is_masked || matches!(text.as_bytes().get(start), None | Some(b'\n' | b')' | b']' | b'{')) {
                    continue;
                }
                let mut parent = (lines.len() as u32).checked_sub(1);
                while let Some(line) =
                    parent.map(|index| &lines[index as usize]).filter(|line| line.indent as usize >= indent)
                {
                    parent = line.parent;
                }
                lines.push(Line { start: start as u32, indent: indent as u32, parent });
            }
            lines
        })
    }
}
