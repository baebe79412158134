//! Swift.

pub(crate) mod testing;

use crate::Language;

pub(crate) static SWIFT: Language = Language {
    name: "swift",
    extensions: &["swift"],
    file_names: &[],
    grammar: |_| tree_sitter_swift::LANGUAGE.into(),
    testing: &testing::CONVENTIONS,
};
