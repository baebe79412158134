//! Words after expansion.
//!
//! An unknown part is one Unicode noncharacter in the text, so it survives joining, splitting and being parsed again
//! by an inner shell.

use std::fmt;

/// The value of a variable that the command does not set, or decoded text.
pub(super) const UNKNOWN: char = '\u{FDD0}';
/// What a program prints.
pub(super) const OUTPUT: char = '\u{FDD1}';
/// What comes from the network.
pub(super) const DOWNLOAD: char = '\u{FDD2}';
/// Every path that `find` meets below a directory.
pub(super) const FOUND_ALL: char = '\u{FDD3}';
/// The directories on the way to the paths that pass a filter.
pub(super) const FOUND_SOME: char = '\u{FDD4}';

/// One argument as the program would receive it, except that globs are left unexpanded.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Word {
    pub(super) text: String,
    pub(super) glob: bool,
}

impl Word {
    /// The text, for comparing. An unknown part is a character that equals nothing a user would write;
    /// `to_string` shows it as `…`.
    pub fn as_str(&self) -> &str {
        &self.text
    }

    /// The text, if all of it is known.
    pub fn known(&self) -> Option<&str> {
        is_known(&self.text).then_some(&self.text)
    }

    pub(super) fn unknown() -> Self {
        Self::from(UNKNOWN.to_string())
    }

    /// A path that came through a pipe or a program's own matching, where no quoting marks a glob.
    pub(super) fn pattern(text: &str) -> Self {
        Self { text: text.to_owned(), glob: text.contains(['*', '?']) }
    }

    pub(super) fn with_text(&self, text: &str) -> Self {
        Self { text: text.to_owned(), glob: self.glob }
    }

    pub(super) fn join(words: &[Word]) -> Self {
        let text = words.iter().map(Word::as_str).collect::<Vec<_>>().join(" ");
        Self { text, glob: words.iter().any(|word| word.glob) }
    }
}

impl From<String> for Word {
    fn from(text: String) -> Self {
        Self { text, glob: false }
    }
}

impl From<&str> for Word {
    fn from(text: &str) -> Self {
        Self::from(text.to_owned())
    }
}

impl PartialEq<str> for Word {
    fn eq(&self, other: &str) -> bool {
        self.text == other
    }
}

impl fmt::Display for Word {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(&self.text.replace(is_marker, "…"))
    }
}

pub(super) fn is_marker(character: char) -> bool {
    (UNKNOWN..=FOUND_SOME).contains(&character)
}

pub(super) fn is_known(text: &str) -> bool {
    // Every marker starts with this byte, which is rare, so long texts are not decoded.
    !memchr::memchr_iter(0xEF, text.as_bytes()).any(|at| text[at..].starts_with(is_marker))
}

pub(super) fn is_name(text: &str) -> bool {
    text.starts_with(|first: char| !first.is_ascii_digit())
        && text.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'_')
}

/// Whether a list of names, separated by spaces, holds this one.
pub fn listed(list: &str, name: &str) -> bool {
    // The search is much quicker than the split, and most names are not there.
    list.contains(name) && list.split_ascii_whitespace().any(|entry| entry == name)
}
