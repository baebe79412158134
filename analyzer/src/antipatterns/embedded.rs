//! Code that stands inside a literal.

use std::ops::Range;

use hooks_languages::Source;

/// A language whose literals may hold calls.
#[derive(Clone, Copy)]
pub(super) enum Host {
    Script,
    Python,
    Ruby,
}

impl Host {
    pub fn of(source: &Source) -> Option<Self> {
        match source.language()?.name {
            "javascript" | "typescript" => Some(Self::Script),
            "python" => Some(Self::Python),
            "ruby" => Some(Self::Ruby),
            _ => None,
        }
    }

    /// A name under which a piece of its code is read.
    pub fn file_name(self) -> &'static str {
        match self {
            Self::Script => "embedded.tsx",
            Self::Python => "embedded.py",
            Self::Ruby => "embedded.rb",
        }
    }

    /// What stands in the outermost braces of a JSX element or an interpolated string.
    pub fn code_in(self, text: &str, literal: Range<usize>) -> Vec<Range<usize>> {
        let bytes = &text.as_bytes()[literal.clone()];
        let (mut pieces, mut start, mut depth) = (Vec::new(), 0, 0_usize);
        for at in memchr::memchr2_iter(b'{', b'}', bytes) {
            match (bytes[at], depth) {
                (b'{', 0) => (start, depth) = self.code_start(bytes, at).map_or((0, 0), |start| (start, 1)),
                (_, 0) => {}
                (b'{', _) => depth += 1,
                _ => {
                    depth -= 1;
                    pieces.extend((depth == 0).then_some(literal.start + start..literal.start + at + 1));
                }
            }
        }
        pieces
    }

    /// Where the code begins, if the brace at `at` opens any. A JSX attribute comes with its name.
    fn code_start(self, literal: &[u8], at: usize) -> Option<usize> {
        let (before, [previous]) = literal[..at].split_last_chunk()?;
        let opens_code = match (self, literal[0]) {
            (Self::Script, b'<') if *previous == b'=' => {
                return Some(before.len() - before.iter().rev().take_while(|byte| byte.is_ascii_alphabetic()).count());
            }
            (Self::Script, opener) => opener == b'<' || opener == b'`' && *previous == b'$',
            (Self::Ruby, opener) => opener != b'\'' && *previous == b'#' && !before.ends_with(b"\\"),
            (Self::Python, _) => {
                let mut prefix = literal.iter().take_while(|byte| byte.is_ascii_alphabetic());
                let is_doubled = *previous == b'{' || literal.get(at + 1) == Some(&b'{');
                prefix.any(|letter| letter.eq_ignore_ascii_case(&b'f')) && !is_doubled
            }
        };
        opens_code.then_some(at)
    }
}
