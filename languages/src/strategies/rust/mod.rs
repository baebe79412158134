//! Rust.

pub(crate) mod testing;

use crate::Language;

pub(crate) static RUST: Language = Language {
    name: "rust",
    extensions: &["rs"],
    file_names: &[],
    grammar: |_| tree_sitter_rust::LANGUAGE.into(),
    testing: &testing::CONVENTIONS,
};
