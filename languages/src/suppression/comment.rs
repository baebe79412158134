//! One comment: its kind, and its text without the delimiters.

use std::ops::Range;

use crate::Outline;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Style {
    Line,
    DocLine,
    Block,
    DocBlock,
    /// `<!-- -->`, and Razor's `@* *@`.
    Markup,
    /// A preprocessor line, which the skim treats as a comment.
    Pragma,
}

#[derive(Clone)]
pub(crate) struct Comment {
    pub range: Range<usize>,
    pub body: Range<usize>,
    pub style: Style,
}

impl Comment {
    pub fn at(outline: Outline, at: usize) -> Option<Self> {
        let range = outline.comment_at(at)?;
        let text = outline.text.get(range.clone())?;
        let (style, opener, closer) = match text.as_bytes() {
            [b'/', b'/', b'/' | b'!', ..] => (Style::DocLine, text.len() - text[3..].trim_start_matches('/').len(), ""),
            [b'/', b'/', ..] => (Style::Line, 2, ""),
            [b'/', b'*', b'*' | b'!', _, _, ..] => (Style::DocBlock, 3, "*/"),
            [b'/', b'*', ..] => (Style::Block, 2, "*/"),
            [b'<', b'!', b'-', b'-', ..] => (Style::Markup, 4, "-->"),
            [b'@', b'*', ..] => (Style::Markup, 2, "*@"),
            [b'#', ..] if outline.syntax.preprocessor.is_some() => (Style::Pragma, 1, ""),
            [b'#', ..] => (Style::Line, 1, ""),
            _ => (Style::Block, 0, ""),
        };
        let body = text[opener..].strip_suffix(closer).unwrap_or(&text[opener..]);
        Some(Self { body: range.start + opener..range.start + opener + body.len(), range, style })
    }

    /// Whether no code precedes it on its line. JSX puts a brace there.
    pub fn is_alone(&self, outline: Outline) -> bool {
        let before = outline.trim(outline.line(self.range.start).start..self.range.start);
        before.is_empty() || outline.text[before.clone()] == *"{" && !outline.is_code(before.start)
    }

    pub fn is_before_all_code(&self, outline: Outline) -> bool {
        let is_script_start = |token: crate::syntax::Token| {
            token.text.ends_with('>') && token.text.contains("<script") || token.text.trim() == "---"
        };
        outline.token_before(self.range.start).is_none_or(is_script_start)
    }
}
