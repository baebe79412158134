//! One version of one file. What costs time is worked out on first use, and shared by all rules.

use std::borrow::Cow;
use std::sync::OnceLock;

use tree_sitter::Tree;

use crate::Language;
use crate::containers::{Container, Embedding};
use crate::strategies::javascript::JAVASCRIPT;
use crate::suppression::{self, Suppression};
use crate::syntax::{Layout, Outline, Skim};

/// Positions are counted on from a checkpoint, of which there is one for so many bytes.
const CHECKPOINT_BYTES: usize = 2048;

/// The text of a file, with `\n` line ends and no byte order mark.
pub struct Source<'a> {
    path: String,
    text: Cow<'a, str>,
    language: Option<&'static Language>,
    has_jsx: bool,
    embedding: Option<Box<Embedding>>,
    is_parsed_whole: bool,
    tree: OnceLock<Option<Tree>>,
    layout: OnceLock<Box<Layout>>,
    candidates: OnceLock<Vec<Suppression>>,
    checkpoints: OnceLock<Vec<Position>>,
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

    fn after(self, bytes: &[u8]) -> Self {
        let characters = |bytes: &[u8]| bytes.iter().filter(|byte| **byte & 0xc0 != 0x80).count();
        match memchr::memrchr(b'\n', bytes) {
            None => Self { column: self.column + characters(bytes), ..self },
            Some(last) => {
                let line = self.line + memchr::memchr_iter(b'\n', bytes).count();
                Self { line, column: 1 + characters(&bytes[last + 1..]), ..self }
            }
        }
    }
}

impl<'a> Source<'a> {
    /// `path` is relative to the checkout and has `/` between its parts.
    pub fn new(path: &str, text: impl Into<Cow<'a, str>>) -> Self {
        let mut text = text.into();
        if text.starts_with('\u{feff}') || memchr::memchr(b'\r', text.as_bytes()).is_some() {
            text = text.trim_start_matches('\u{feff}').replace("\r\n", "\n").into();
        }
        let embedding = Container::for_path(path).map(|container| Box::new(container.open(&text)));
        let language = embedding.as_ref().map_or_else(|| Language::for_path(path), |embedding| embedding.language);
        let says_jsx = embedding.as_ref().map_or_else(|| path.ends_with(['x', 'X']), |embedding| embedding.has_jsx);
        Self {
            path: path.to_owned(),
            text,
            language,
            has_jsx: says_jsx || language == Some(&JAVASCRIPT),
            embedding,
            is_parsed_whole: false,
            tree: OnceLock::new(),
            layout: OnceLock::new(),
            candidates: OnceLock::new(),
            checkpoints: OnceLock::new(),
        }
    }

    /// A piece of code that was cut out of a file.
    pub fn fragment(path: &str, text: String) -> Self {
        let syntax = Language::for_path(path).map(|language| language.syntax);
        let opener = syntax.map_or("", |syntax| syntax.window.file_start);
        Self::new(path, if text.contains(opener.trim()) { text } else { format!("{opener}{text}") })
    }

    /// The reference for the fast path: no skim and no windows, but one parse of the whole file.
    pub fn parsed_whole(path: &str, text: impl Into<Cow<'a, str>>) -> Self {
        Self { is_parsed_whole: true, ..Self::new(path, text) }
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
        self.embedding
            .as_ref()
            .filter(|embedding| embedding.is_notebook)
            .map_or(&self.text, |embedding| &embedding.code)
    }

    pub fn language(&self) -> Option<&'static Language> {
        self.language
    }

    pub fn is_test_side(&self) -> bool {
        self.language.is_some_and(|language| language.testing.is_test_side(&self.path))
    }

    /// Why the code in this file cannot be reached, as in a notebook that is not JSON. Ask after looking at it.
    pub fn fault(&self) -> Option<&str> {
        let is_unread = self.layout.get().is_some_and(|layout| layout.is_unknown);
        self.embedding
            .as_ref()
            .and_then(|embedding| embedding.fault.as_deref())
            .or(is_unread.then_some("its syntax is too broken to parse in time"))
    }

    /// The grammar of this file and of its windows.
    pub fn grammar(&self) -> Option<tree_sitter::Language> {
        Some((self.language?.grammar)(self.has_jsx))
    }

    /// The syntax tree of the whole of [`Self::code`]. It takes about 0.1 ms a kilobyte.
    pub fn tree(&self) -> Option<&Tree> {
        self.tree.get_or_init(|| crate::parse(&self.grammar()?, self.script())).as_ref()
    }

    /// Whether the whole file has had to be parsed.
    pub fn has_tree(&self) -> bool {
        self.tree.get().is_some()
    }

    /// The file's structure, about a hundred times sooner than [`Self::tree`].
    pub fn outline(&self) -> Option<Outline<'_>> {
        let syntax = self.language?.syntax;
        let layout = self.layout.get_or_init(|| {
            let skimmed = if self.is_parsed_whole { None } else { Skim::run(self.script(), syntax, self.has_jsx).ok() };
            let parsed = || self.tree().map(|tree| Layout::of_tree(tree, self.script(), syntax));
            let mut layout = skimmed.or_else(parsed).unwrap_or_else(Layout::unknown);
            if let Some(markup) = self.embedding.as_ref().filter(|embedding| !embedding.is_notebook) {
                layout.surround(&markup.scripts, &markup.comments, self.text.len());
            }
            Box::new(layout)
        });
        Some(Outline { text: self.code(), syntax, layout })
    }

    /// Every suppression, skipped test and focused test, in the order of the file.
    pub fn suppressions(&self) -> Vec<&Suppression> {
        suppression::confirmed(
            self,
            self.candidates().iter().filter(|candidate| candidate.in_place_of.is_empty()).collect(),
        )
    }

    /// What looks like a suppression before tree-sitter has been asked. It is enough for comparing two versions.
    pub fn candidates(&self) -> &[Suppression] {
        self.candidates.get_or_init(|| suppression::find(self).unwrap_or_default())
    }

    pub fn position(&self, offset: usize) -> Position {
        let position = self.position_in_code(offset);
        let cells = self.embedding.as_ref().map_or(&[][..], |embedding| &embedding.cells);
        cells[..cells.partition_point(|cell| cell.start <= offset)].last().map_or(position, |cell| Position {
            cell: Some(cell.number),
            line: position.line + 1 - self.position_in_code(cell.start).line,
            ..position
        })
    }

    fn position_in_code(&self, offset: usize) -> Position {
        let bytes = self.code().as_bytes();
        let checkpoints = self.checkpoints.get_or_init(|| {
            let mut checkpoints = vec![Position::START];
            for chunk in bytes.chunks_exact(CHECKPOINT_BYTES) {
                checkpoints.push(checkpoints[checkpoints.len() - 1].after(chunk));
            }
            checkpoints
        });
        let index = offset / CHECKPOINT_BYTES;
        checkpoints[index].after(&bytes[index * CHECKPOINT_BYTES..offset])
    }

    pub(crate) fn is_parsed_whole(&self) -> bool {
        self.is_parsed_whole
    }

    /// The code with any markup around it blanked out.
    fn script(&self) -> &str {
        self.embedding.as_ref().map_or(&self.text, |embedding| &embedding.code)
    }
}
