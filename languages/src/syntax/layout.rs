//! Where a file's comments and literals lie. The skim finds this fast, and a syntax tree finds it surely.

use std::ops::Range;
use std::sync::OnceLock;

use tree_sitter::{Node, Tree};

use super::Syntax;

/// Deeper brackets are not matched, which keeps every walk outwards short.
const MAX_BRACKET_DEPTH: usize = 256;

/// Spans are indexed by blocks of so many bytes, because every step of a walk over tokens looks one up.
const BLOCK_BYTES: usize = 256;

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
    /// Neither the skim nor the parser got through the file.
    pub is_unknown: bool,
    /// For each block, the first span that does not end before it.
    first_spans: OnceLock<Vec<u32>>,
    groups: OnceLock<Vec<Group>>,
    lines: OnceLock<Vec<Line>>,
}

impl Layout {
    pub fn new(spans: Vec<Span>, inner_comments: Vec<Range<usize>>) -> Self {
        Self { spans, inner_comments, ..Self::default() }
    }

    pub fn unknown() -> Self {
        Self { is_unknown: true, ..Self::default() }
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
                    return layout.with_preprocessor_lines(text, syntax);
                }
            }
        }
    }

    /// The grammar gives these lines many shapes, and hides some.
    fn with_preprocessor_lines(mut self, text: &str, syntax: &Syntax) -> Self {
        let Some(line_end) = syntax.preprocessor else { return self };
        let is_first =
            |at: usize| text[..at].trim_end_matches([' ', '\t']).bytes().last().is_none_or(|byte| byte == b'\n');
        let starts =
            memchr::memchr_iter(b'#', text.as_bytes()).filter(|at| is_first(*at) && self.span_at(*at).is_none());
        let lines: Vec<Span> =
            starts.map(|start| Span { start, end: line_end(text, start), is_comment: true }).collect();
        self.spans.extend(lines);
        self.spans.sort_by_key(|span| span.start);
        self.spans.dedup_by(|later, earlier| later.start < earlier.end);
        Self::new(self.spans, self.inner_comments)
    }

    /// Records a node that is not code, and says whether its children can matter.
    fn note(&mut self, node: Node, text: &str, syntax: &Syntax) -> bool {
        let (start, mut end, kind) = (node.start_byte(), node.end_byte().min(text.len()), node.kind());
        let leaf = text.get(start..end).filter(|_| node.child_count() == 0).unwrap_or_default().trim_start();
        let is_comment = kind.ends_with("comment") && kind != "html_comment"
            || kind.starts_with("shebang")
            || kind == "hash_bang_line";
        // PHP's grammar also finds comments before the first `<?`.
        let is_markup = is_comment && syntax.opens_in_markup && self.spans.is_empty();
        let is_comment = is_comment && !is_markup;
        let is_data = syntax.end_of_code == Some(leaf);
        let is_literal =
            node.is_named() && syntax.literal_kinds.contains(&kind) || leaf.starts_with('`') || is_data || is_markup;
        if is_data {
            end = text.len();
        } else if is_comment {
            end = start + text.get(start..end).map_or(0, |comment| comment.trim_end_matches('\n').len());
        }
        // PHP's grammar takes a line of a here-document or of markup for a comment.
        let is_interpolated = |literal: &Span| {
            syntax.end_of_code.is_none_or(|word| !text[literal.start..].starts_with(word))
                && node
                    .parent()
                    .is_some_and(|parent| !parent.kind().contains("doc") && !parent.kind().starts_with("text"))
        };
        match self.spans.last().filter(|last| start < last.end) {
            Some(last) if is_comment && !last.is_comment && is_interpolated(last) => {
                self.inner_comments.push(start..end)
            }
            None if start < end && (is_comment || is_literal) => {
                self.spans.push(Span { start, end, is_comment });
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
        let first_spans = self.first_spans.get_or_init(|| {
            let mut first_spans = Vec::new();
            for (index, span) in self.spans.iter().enumerate() {
                first_spans.resize(first_spans.len().max(span.end.div_ceil(BLOCK_BYTES)), index as u32);
            }
            first_spans
        });
        let near = &self.spans[*first_spans.get(at / BLOCK_BYTES)? as usize..];
        near.iter().find(|span| at < span.end).filter(|span| span.start <= at).copied()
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
