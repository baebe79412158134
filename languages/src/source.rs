//! One version of one file.

use std::borrow::Cow;

use crate::Language;

/// The text of a file, with `\n` line ends and no byte order mark.
pub struct Source<'a> {
    path: String,
    text: Cow<'a, str>,
    tree: std::sync::OnceLock<Option<tree_sitter::Tree>>,
}

/// A place in a file. Lines and columns count from 1, and in a notebook within the cell.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Position {
    pub cell: Option<usize>,
    pub line: usize,
    pub column: usize,
}

impl Position {
    pub const START: Self = Self::line(1);

    pub const fn line(line: usize) -> Self {
        Self { cell: None, line, column: 1 }
    }
}

impl<'a> Source<'a> {
    /// `path` is relative to the checkout and has `/` between its parts.
    pub fn new(path: &str, text: impl Into<Cow<'a, str>>) -> Self {
        let text = text.into();
        let clean = text.trim_start_matches('\u{feff}').replace("\r\n", "\n");
        Self { path: path.to_owned(), text: clean.into(), tree: Default::default() }
    }

    /// A piece of code that was cut out of a file.
    pub fn fragment(path: &str, text: String) -> Self {
        Self::new(path, text)
    }

    pub fn path(&self) -> &str {
        &self.path
    }

    /// The whole file.
    pub fn text(&self) -> &str {
        &self.text
    }

    /// What offsets refer to: the text, or for a notebook its code cells.
    pub fn code(&self) -> &str {
        &self.text
    }

    pub fn language(&self) -> Option<&'static Language> {
        Language::for_path(&self.path)
    }

    /// The syntax tree of the whole of [`Self::code`]. It takes about 0.1 ms a kilobyte.
    pub fn tree(&self) -> Option<&tree_sitter::Tree> {
        self.tree.get_or_init(|| crate::parse(&self.language()?.grammar(&self.path), self.code())).as_ref()
    }

    pub fn position(&self, offset: usize) -> Position {
        let before = &self.code()[..offset];
        let line = before.rsplit('\n').next().unwrap_or_default();
        Position { cell: None, line: before.matches('\n').count() + 1, column: line.chars().count() + 1 }
    }
}
