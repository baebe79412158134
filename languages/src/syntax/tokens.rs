//! Moving through a file token by token, round its comments and literals.

use std::ops::Range;

use memchr::{memchr, memrchr};

use super::{Layout, Syntax};

/// How far a line is followed either way. This keeps the cost linear in a file that is one huge line.
const LINE_REACH: usize = 1024;
const PAIRED_PUNCTUATION: [&[u8]; 12] =
    [b"=>", b"->", b"::", b"?.", b"&.", b"&&", b"||", b"??", b"==", b"!=", b"<=", b":="];

/// A file's structure. Every offset is into [`Self::text`].
#[derive(Clone, Copy)]
pub struct Outline<'s> {
    pub text: &'s str,
    pub(crate) syntax: &'static Syntax,
    pub(crate) layout: &'s Layout,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum TokenKind {
    Word,
    Literal,
    Punctuation,
    /// A pair of brackets with all that is in it. The token's text is the opening one.
    Group,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Token<'s> {
    pub kind: TokenKind,
    pub text: &'s str,
    pub start: usize,
    pub end: usize,
}

impl Token<'_> {
    pub fn range(&self) -> Range<usize> {
        self.start..self.end
    }

    pub fn is_word(&self) -> bool {
        self.kind == TokenKind::Word
    }

    /// What lies between a group's brackets.
    pub fn inside(&self) -> Range<usize> {
        self.start + 1..(self.end - 1).max(self.start + 1)
    }
}

pub fn is_word_byte(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || matches!(byte, b'_' | b'$' | 0x80..)
}

impl<'s> Outline<'s> {
    /// The comment that holds `at`, also one within an interpolation or markup.
    pub fn comment_at(&self, at: usize) -> Option<Range<usize>> {
        let span = self.layout.span_at(at)?;
        if span.is_comment {
            return Some(span.start..span.end);
        }
        let inner = &self.layout.inner_comments;
        inner.get(inner.partition_point(|comment| comment.end <= at)).filter(|comment| comment.start <= at).cloned()
    }

    /// The outermost string, regular expression or piece of markup that holds `at`.
    pub fn literal_at(&self, at: usize) -> Option<Range<usize>> {
        self.layout.span_at(at).filter(|span| !span.is_comment).map(|span| span.start..span.end)
    }

    pub fn is_code(&self, at: usize) -> bool {
        self.layout.span_at(at).is_none()
    }

    /// The comments that lie in no literal, from `from` on.
    pub fn comments(&self, from: usize) -> impl Iterator<Item = Range<usize>> + use<'s> {
        let spans = &self.layout.spans[self.layout.spans.partition_point(|span| span.end <= from)..];
        spans.iter().filter(|span| span.is_comment).map(|span| span.start..span.end)
    }

    /// The first token at or after `at`. A bracket is a token of its own.
    pub fn token_after(&self, mut at: usize) -> Option<Token<'s>> {
        let bytes = self.text.as_bytes();
        loop {
            at += bytes.get(at..)?.iter().position(|byte| !byte.is_ascii_whitespace())?;
            match self.layout.span_at(at) {
                Some(span) if span.is_comment => at = span.end,
                Some(span) => return Some(self.token(TokenKind::Literal, span.start..span.end)),
                None if is_word_byte(bytes[at]) => {
                    let end = at + bytes[at..].iter().take_while(|byte| is_word_byte(**byte)).count();
                    return Some(self.token(TokenKind::Word, at..end));
                }
                None => {
                    let is_pair = bytes.get(at..at + 2).is_some_and(|pair| PAIRED_PUNCTUATION.contains(&pair));
                    return Some(self.token(TokenKind::Punctuation, at..at + 1 + usize::from(is_pair)));
                }
            }
        }
    }

    /// The last token that ends at or before `at`.
    pub fn token_before(&self, mut at: usize) -> Option<Token<'s>> {
        let bytes = self.text.as_bytes();
        loop {
            at = bytes[..at].iter().rposition(|byte| !byte.is_ascii_whitespace())? + 1;
            match self.layout.span_at(at - 1) {
                Some(span) if span.is_comment => at = span.start,
                Some(span) => return Some(self.token(TokenKind::Literal, span.start..span.end)),
                None if is_word_byte(bytes[at - 1]) => {
                    return Some(self.token(TokenKind::Word, self.word_start(at)..at));
                }
                None => {
                    let is_pair = at >= 2 && PAIRED_PUNCTUATION.contains(&&bytes[at - 2..at]);
                    return Some(self.token(TokenKind::Punctuation, at - 1 - usize::from(is_pair)..at));
                }
            }
        }
    }

    /// The text of the next token, or nothing.
    pub fn text_after(&self, at: usize) -> &'s str {
        self.token_after(at).map_or("", |token| token.text)
    }

    pub fn text_before(&self, at: usize) -> &'s str {
        self.token_before(at).map_or("", |token| token.text)
    }

    /// Every token in `range`, brackets and their content included.
    pub fn tokens(&self, range: Range<usize>) -> impl Iterator<Item = Token<'s>> + use<'s> {
        let outline = *self;
        let tokens = std::iter::successors(self.token_after(range.start), move |token| outline.token_after(token.end));
        tokens.take_while(move |token| token.start < range.end)
    }

    /// The tokens from `at` to the closing bracket around it, with each group as one.
    pub fn siblings_after(&self, at: usize) -> impl Iterator<Item = Token<'s>> + use<'s> {
        let (outline, mut at) = (*self, at);
        std::iter::from_fn(move || {
            let token = outline.token_after(at)?;
            let token = match token.text {
                ")" | "]" | "}" => None,
                "(" | "[" | "{" => outline.group_around(token.end).filter(|group| group.start == token.start),
                _ => Some(token),
            }?;
            at = token.end;
            Some(token)
        })
    }

    /// The tokens from `at` back to the opening bracket around it, nearest first, with each group as one.
    pub fn siblings_before(&self, at: usize) -> impl Iterator<Item = Token<'s>> + use<'s> {
        let (outline, mut at) = (*self, at);
        std::iter::from_fn(move || {
            let token = outline.token_before(at)?;
            let token = match token.text {
                "(" | "[" | "{" => None,
                ")" | "]" | "}" => outline.group_around(token.start).filter(|group| group.end == token.end),
                _ => Some(token),
            }?;
            at = token.start;
            Some(token)
        })
    }

    /// The innermost brackets around `at`. A closing bracket lies in its own group.
    pub fn group_around(&self, at: usize) -> Option<Token<'s>> {
        let groups = self.layout.groups(self.text);
        let mut group = &groups[groups.partition_point(|group| (group.open as usize) < at).checked_sub(1)?];
        while (group.close as usize) < at {
            group = &groups[group.parent? as usize];
        }
        // An unclosed group must end in one byte too, so that what is inside can be cut out.
        let last = || self.text.as_bytes().iter().rposition(u8::is_ascii).unwrap_or_default();
        let (start, end) = (
            group.open as usize,
            1 + if (group.close as usize) < self.text.len() { group.close as usize } else { last() },
        );
        Some(Token { kind: TokenKind::Group, text: &self.text[start..=start], start, end })
    }

    /// All brackets around `at`, innermost first.
    pub fn groups_around(&self, at: usize) -> impl Iterator<Item = Token<'s>> + use<'s> {
        let outline = *self;
        std::iter::successors(self.group_around(at), move |group| outline.group_around(group.start))
    }

    /// The line that holds `at`, without its end, and cut short if it is huge.
    pub fn line(&self, at: usize) -> Range<usize> {
        let (bytes, text) = (self.text.as_bytes(), self.text);
        let (from, to) = (at.saturating_sub(LINE_REACH), bytes.len().min(at + LINE_REACH));
        let start =
            memrchr(b'\n', &bytes[from..at]).map_or_else(|| text.ceil_char_boundary(from), |offset| from + offset + 1);
        start..memchr(b'\n', &bytes[at..to]).map_or_else(|| text.floor_char_boundary(to), |offset| at + offset)
    }

    /// The code from `start` to the end of its line.
    pub(crate) fn line_from(&self, start: usize) -> Range<usize> {
        self.trim(start..self.line(start).end)
    }

    pub fn is_on_one_line(&self, range: Range<usize>) -> bool {
        self.text.as_bytes().get(range).is_none_or(|between| memchr(b'\n', between).is_none())
    }

    /// `range` without the white space and comments at its ends.
    pub fn trim(&self, range: Range<usize>) -> Range<usize> {
        let (bytes, Range { mut start, mut end }) = (self.text.as_bytes(), range);
        while start < end {
            if bytes[start].is_ascii_whitespace() {
                start += 1;
            } else if bytes[end - 1].is_ascii_whitespace() {
                end -= 1;
            } else if let Some(comment) = self.comment_at(end - 1) {
                end = comment.start.max(start);
            } else if let Some(comment) = self.comment_at(start) {
                start = comment.end.min(end);
            } else {
                break;
            }
        }
        start..end
    }

    /// The words in `range` that are in no comment. Those in literals count.
    pub fn words(&self, range: Range<usize>) -> impl Iterator<Item = &'s str> + use<'s> {
        let (outline, bytes, mut at) = (*self, &self.text.as_bytes()[..range.end], range.start);
        std::iter::from_fn(move || {
            loop {
                let start = at + bytes.get(at..)?.iter().position(|byte| is_word_byte(*byte))?;
                at = start + bytes[start..].iter().take_while(|byte| is_word_byte(**byte)).count();
                match outline.comment_at(start) {
                    Some(comment) => at = comment.end,
                    None => return outline.text.get(start..at),
                }
            }
        })
    }

    pub(crate) fn word_start(&self, at: usize) -> usize {
        at - self.text.as_bytes()[..at].iter().rev().take_while(|byte| is_word_byte(**byte)).count()
    }

    fn token(&self, kind: TokenKind, range: Range<usize>) -> Token<'s> {
        Token { kind, text: self.text.get(range.clone()).unwrap_or_default(), start: range.start, end: range.end }
    }
}
