//! The fast pass that tells code from comments and literals.

use std::ops::Range;

use memchr::{memchr, memchr2, memchr3};

use super::layout::{Layout, Span};
use super::{BlockComments, Quote, Syntax, is_word_byte};

/// Deeper interpolation is left to the parser.
const MAX_NESTING: usize = 64;
/// Each wrong guess may have read to the end of the file, so their number is bounded.
const MAX_WRONG_GUESSES: usize = 256;

/// The skim has lost its place, as in an unterminated string. The whole file must be parsed.
pub(crate) struct Lost;

/// Where code resumes, or `None` if nothing begins here.
pub(crate) type Step = Result<Option<usize>, Lost>;

pub(crate) struct Skim<'a> {
    pub text: &'a str,
    pub bytes: &'a [u8],
    pub has_jsx: bool,
    /// Here-document openers whose bodies begin on the next line.
    pub pending: Vec<Range<usize>>,
    syntax: &'a Syntax,
    spans: Vec<Span>,
    inner_comments: Vec<Range<usize>>,
    /// How many literals are open.
    nesting: usize,
    wrong_guesses: usize,
}

impl<'a> Skim<'a> {
    pub fn run(text: &'a str, syntax: &'a Syntax, has_jsx: bool) -> Result<Layout, Lost> {
        let mut skim = Self {
            text,
            bytes: text.as_bytes(),
            has_jsx,
            pending: Vec::new(),
            syntax,
            spans: Vec::with_capacity(text.len() / 64),
            inner_comments: Vec::new(),
            nesting: 0,
            wrong_guesses: 0,
        };
        let mut at = skim.preamble()?;
        while let Some(stop) = skim.next_stop(at) {
            at = skim.step(stop)?.unwrap_or(stop + 1);
        }
        Ok(Layout::new(skim.spans, skim.inner_comments))
    }

    /// Text before the first code: a shebang, the markup around `<?php`, or a file that is all data.
    fn preamble(&mut self) -> Result<usize, Lost> {
        if self.syntax.opens_in_markup {
            return Ok(self.markup_until_code(0));
        }
        if self.syntax.end_of_code.is_some_and(|word| self.text.lines().next() == Some(word)) {
            return Ok(self.literal(0..self.text.len()));
        }
        Ok(if self.text.starts_with("#!/") { self.comment(0..self.line_end(0)) } else { 0 })
    }

    /// Passes over template text, up to and including the tag that opens code.
    pub fn markup_until_code(&mut self, from: usize) -> usize {
        let mut openers = memchr::memmem::find_iter(&self.bytes[from..], "<?").map(|offset| from + offset);
        let tag_end = |at: usize| match self.bytes.get(at + 2..(at + 5).min(self.bytes.len()))? {
            name if name.eq_ignore_ascii_case(b"php") => Some(at + 5),
            [b'=' | b' ' | b'\t' | b'\n', ..] => Some(at + 3),
            _ => None,
        };
        let end = openers.find_map(tag_end).unwrap_or(self.bytes.len());
        self.literal(from..end)
    }

    fn next_stop(&self, from: usize) -> Option<usize> {
        let is_stop = |byte: &u8| self.syntax.stops[usize::from(*byte)];
        let (chunks, _) = self.bytes.get(from..)?.as_chunks::<8>();
        // One branch for eight bytes.
        let clean =
            chunks.iter().take_while(|chunk| !chunk.iter().fold(false, |any, byte| any | is_stop(byte))).count();
        let from = from + clean * 8;
        self.bytes[from..].iter().position(is_stop).map(|offset| from + offset)
    }

    /// Passes over the comment or literal that begins at `at`.
    pub fn step(&mut self, at: usize) -> Step {
        if let Some(end) = (self.syntax.quirk)(self, at)? {
            return Ok(Some(end));
        }
        if self.starts(at, self.syntax.line_comment) {
            return Ok(Some(self.comment(at..self.line_end(at))));
        }
        if self.syntax.block_comments != BlockComments::None && self.starts(at, "/*") {
            return self.block_comment(at).map(Some);
        }
        match self.syntax.quotes.iter().find(|quote| self.starts(at, quote.open)) {
            Some(quote) => self.string(at, at + quote.open.len(), quote),
            None => Ok(None),
        }
    }

    fn block_comment(&mut self, start: usize) -> Result<usize, Lost> {
        let (mut at, mut depth) = (start + 2, 1);
        while depth > 0 {
            let slash = at + memchr(b'/', &self.bytes[at..]).ok_or(Lost)?;
            let closes = slash > at && self.bytes[slash - 1] == b'*';
            let opens = !closes && self.syntax.block_comments == BlockComments::Nested && self.byte(slash + 1) == b'*';
            depth = depth + usize::from(opens) - usize::from(closes);
            at = slash + 1 + usize::from(opens);
        }
        Ok(self.comment(start..at))
    }

    /// Passes over a string that begins at `start`, prefix included, and whose content begins at `body`.
    pub fn string(&mut self, start: usize, body: usize, quote: &Quote) -> Step {
        self.nested(start, |skim| skim.string_body(body, quote)).map(Some)
    }

    fn string_body(&mut self, mut at: usize, quote: &Quote) -> Result<usize, Lost> {
        let closer = quote.close.as_bytes()[0];
        let opener = quote.interpolation.bytes().next().unwrap_or(closer);
        // Only Ruby's `%(...)` and its like open and close with different brackets, and those nest.
        let nester = if quote.open.len() == 1 && quote.close.len() == 1 { quote.open.as_bytes()[0] } else { closer };
        let mut depth = 0;
        loop {
            let rest = self.bytes.get(at..).ok_or(Lost)?;
            let special = match (quote.is_multiline, opener == closer) {
                _ if nester != closer => rest.iter().position(|byte| [closer, opener, nester, b'\\'].contains(byte)),
                (true, _) => memchr3(closer, opener, b'\\', rest),
                (false, true) => memchr3(closer, b'\n', b'\\', rest),
                (false, false) => rest.iter().position(|byte| [closer, opener, b'\\', b'\n'].contains(byte)),
            };
            at += special.ok_or(Lost)?;
            let byte = self.bytes[at];
            if !quote.interpolation.is_empty() && self.starts(at, quote.interpolation) {
                let is_field = quote.interpolation == "{";
                at += quote.interpolation.len();
                at = if is_field && self.byte(at) == b'{' { at + 1 } else { self.embedded_code(at, is_field)? };
            } else if byte == b'\\' && quote.has_escapes {
                at += if quote.interpolation == "{" && self.byte(at + 1) == b'{' { 1 } else { 2 };
            } else if self.starts(at, quote.close) && depth == 0 {
                at += quote.close.len();
                // A raw string may end in quotes of its own, and a verbatim one doubles them.
                match (quote.close, quote.has_escapes) {
                    ("\"\"\"", false) => return Ok(at + self.run_of(b'"', at)),
                    ("\"", false) if quote.open.contains('@') && self.byte(at) == b'"' => at += 1,
                    _ => return Ok(at),
                }
            } else if byte == b'\n' && !quote.is_multiline {
                return Err(Lost);
            } else {
                if nester != closer {
                    depth = depth + usize::from(byte == nester) - usize::from(byte == closer);
                }
                at += 1;
            }
        }
    }

    /// Passes over the code in an interpolation, and its closing bracket.
    pub fn embedded_code(&mut self, mut at: usize, has_format: bool) -> Result<usize, Lost> {
        let mut depth = 0;
        loop {
            match *self.bytes.get(at).ok_or(Lost)? {
                b'(' | b'[' | b'{' => depth += 1,
                b')' | b']' | b'}' if depth == 0 => return Ok(at + 1),
                b')' | b']' | b'}' => depth -= 1,
                b':' if has_format && depth == 0 => return self.format_clause(at),
                byte if self.syntax.stops[usize::from(byte)] => {
                    if let Some(end) = self.step(at)? {
                        at = end;
                        continue;
                    }
                }
                _ => {}
            }
            at += 1;
        }
    }

    fn format_clause(&self, mut at: usize) -> Result<usize, Lost> {
        let mut depth = 1;
        while depth > 0 {
            at += memchr2(b'{', b'}', &self.bytes[at..]).ok_or(Lost)? + 1;
            depth += if self.bytes[at - 1] == b'{' { 1 } else { -1 };
        }
        Ok(at)
    }

    /// Records a literal from `start` to where `pass` ends. Comments that `pass` meets lie inside it.
    pub fn nested(&mut self, start: usize, pass: impl FnOnce(&mut Self) -> Result<usize, Lost>) -> Result<usize, Lost> {
        if self.nesting == MAX_NESTING {
            return Err(Lost);
        }
        self.nesting += 1;
        let end = pass(self);
        self.nesting -= 1;
        Ok(self.literal(start..end?))
    }

    /// For a `/` or `<` that may be an operator after all: if `pass` fails, nothing of it is kept.
    pub fn guess(&mut self, pass: impl FnOnce(&mut Self) -> Step) -> Step {
        let comments = self.inner_comments.len();
        pass(self).or_else(|Lost| {
            self.inner_comments.truncate(comments);
            self.wrong_guesses += 1;
            if self.wrong_guesses > MAX_WRONG_GUESSES { Err(Lost) } else { Ok(None) }
        })
    }

    pub fn comment(&mut self, range: Range<usize>) -> usize {
        match self.nesting {
            0 => self.spans.push(Span { start: range.start, end: range.end, is_comment: true }),
            _ => self.inner_comments.push(range.clone()),
        }
        range.end
    }

    pub fn literal(&mut self, range: Range<usize>) -> usize {
        if self.nesting == 0 && !range.is_empty() {
            // A prefix found by looking back may have been the end of the last span.
            let start = self.spans.last().map_or(range.start, |last| range.start.max(last.end));
            self.spans.push(Span { start, end: range.end, is_comment: false });
        }
        range.end
    }

    /// The byte at `at`, or NUL outside the text.
    pub fn byte(&self, at: usize) -> u8 {
        self.bytes.get(at).copied().unwrap_or(0)
    }

    pub fn byte_before(&self, at: usize) -> u8 {
        self.byte(at.wrapping_sub(1))
    }

    pub fn starts(&self, at: usize, prefix: &str) -> bool {
        prefix.bytes().enumerate().all(|(offset, byte)| self.byte(at + offset) == byte)
    }

    pub fn run_of(&self, byte: u8, at: usize) -> usize {
        self.bytes[at..].iter().take_while(|next| **next == byte).count()
    }

    pub fn run_before(&self, byte: u8, at: usize) -> usize {
        self.bytes[..at].iter().rev().take_while(|previous| **previous == byte).count()
    }

    pub fn line_end(&self, at: usize) -> usize {
        memchr(b'\n', &self.bytes[at..]).map_or(self.bytes.len(), |offset| at + offset)
    }

    pub fn is_first_on_line(&self, at: usize) -> bool {
        self.bytes[..at].iter().rfind(|byte| !matches!(byte, b' ' | b'\t')).is_none_or(|byte| *byte == b'\n')
    }

    pub fn word_before(&self, at: usize) -> &'a str {
        &self.text[at - self.bytes[..at].iter().rev().take_while(|byte| is_word_byte(**byte)).count()..at]
    }

    pub fn word_at(&self, at: usize) -> &'a str {
        &self.text[at..at + self.bytes[at..].iter().take_while(|byte| is_word_byte(**byte)).count()]
    }

    /// Where the last code before `at` ends, and whether that is the end of a literal.
    pub fn code_before(&self, mut at: usize) -> (usize, bool) {
        let (mut spans, mut inner) = (self.spans.iter().rev().peekable(), self.inner_comments.iter().rev().peekable());
        loop {
            at = self.bytes[..at].trim_ascii_end().len();
            match (inner.next_if(|comment| comment.end >= at), spans.peek()) {
                (Some(comment), _) => at = comment.start,
                (None, Some(span)) if span.end >= at && span.is_comment => {
                    at = spans.next().map_or(0, |span| span.start)
                }
                (None, span) => return (at, span.is_some_and(|span| span.end == at)),
            }
        }
    }
}
