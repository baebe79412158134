//! Go.

pub(crate) mod testing;

use crate::Language;

pub(crate) static GO: Language = Language {
    name: "go",
    extensions: &["go"],
    file_names: &[],
    grammar: |_| tree_sitter_go::LANGUAGE.into(),
    testing: &testing::CONVENTIONS,
};
