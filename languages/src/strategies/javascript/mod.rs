//! JavaScript.

pub(crate) mod testing;

use crate::Language;

pub(crate) static JAVASCRIPT: Language = Language {
    name: "javascript",
    extensions: &["js", "mjs", "cjs", "jsx"],
    file_names: &[],
    grammar: |_| tree_sitter_javascript::LANGUAGE.into(),
    testing: &testing::CONVENTIONS,
};
