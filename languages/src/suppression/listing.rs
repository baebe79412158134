//! What the catalogues know, for the manual.

use super::{Catalogue, Category, Directive, Tool, neutral};
use crate::Language;

/// A directive that stands in a comment.
pub struct Listed {
    pub tool: &'static Tool,
    pub category: Category,
    pub spelling: String,
}

/// The directives that every language has.
pub fn common_directives() -> Vec<Listed> {
    list(neutral::DIRECTIVES.iter())
}

impl Language {
    /// Its own directives.
    pub fn directives(&self) -> Vec<Listed> {
        list(self.suppressions.directives.iter().copied().flatten())
    }

    /// The words at which its attributes and calls are read. `*` stands for more of a word.
    pub fn markers(&self) -> Vec<&'static str> {
        let Catalogue { markers, .. } = self.suppressions;
        markers.iter().copied().flatten().map(|marker| marker.word).collect()
    }
}

fn list(directives: impl Iterator<Item = &'static Directive>) -> Vec<Listed> {
    let listed = |directive: &Directive| {
        Some(Listed { tool: directive.tool, category: directive.category, spelling: directive.spelling()? })
    };
    directives.filter_map(listed).collect()
}
