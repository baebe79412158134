//! Files that hold code inside something else.

mod markup;
mod notebook;

use std::ops::Range;

use crate::Language;
use crate::strategies::{csharp::CSHARP, javascript::JAVASCRIPT, python::PYTHON, typescript::TYPESCRIPT};

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Container {
    Notebook,
    /// Vue and Svelte.
    Component,
    Astro,
    Razor,
}

/// The code that a container holds.
#[derive(Default)]
pub(crate) struct Embedding {
    pub language: Option<&'static Language>,
    pub has_jsx: bool,
    /// A notebook's code cells, one after another. For markup, the file with all but its scripts blanked out.
    pub code: String,
    pub is_notebook: bool,
    pub cells: Vec<Cell>,
    pub scripts: Vec<Range<usize>>,
    /// The markup's own comments.
    pub comments: Vec<Range<usize>>,
    pub fault: Option<String>,
}

pub(crate) struct Cell {
    /// Counts all cells, from 1.
    pub number: usize,
    pub start: usize,
}

impl Container {
    pub fn for_path(path: &str) -> Option<Self> {
        const EXTENSIONS: [(&str, Container); 6] = [
            ("ipynb", Container::Notebook),
            ("vue", Container::Component),
            ("svelte", Container::Component),
            ("astro", Container::Astro),
            ("razor", Container::Razor),
            ("cshtml", Container::Razor),
        ];
        let extension = crate::language::extension(path);
        EXTENSIONS.into_iter().find(|(own, _)| own.eq_ignore_ascii_case(extension)).map(|(_, container)| container)
    }

    pub fn usual_language(self) -> &'static Language {
        match self {
            Self::Notebook => &PYTHON,
            Self::Component => &JAVASCRIPT,
            Self::Astro => &TYPESCRIPT,
            Self::Razor => &CSHARP,
        }
    }

    pub fn open(self, text: &str) -> Embedding {
        let mut embedding = Embedding { language: Some(self.usual_language()), ..Embedding::default() };
        match self {
            Self::Notebook => notebook::read(text, &mut embedding),
            Self::Component | Self::Astro => markup::read_component(text, self == Self::Astro, &mut embedding),
            Self::Razor => markup::read_razor(text, &mut embedding),
        }
        embedding
    }
}
