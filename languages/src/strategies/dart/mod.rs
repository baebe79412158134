//! Dart.

pub(crate) mod testing;

use crate::Language;

pub(crate) static DART: Language = Language {
    name: "dart",
    extensions: &["dart"],
    file_names: &[],
    grammar: |_| tree_sitter_dart::LANGUAGE.into(),
    testing: &testing::CONVENTIONS,
};
