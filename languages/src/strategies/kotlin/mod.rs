//! Kotlin.

pub(crate) mod testing;

use crate::Language;

pub(crate) static KOTLIN: Language = Language {
    name: "kotlin",
    extensions: &["kt", "kts"],
    file_names: &[],
    grammar: |_| tree_sitter_kotlin_ng::LANGUAGE.into(),
    testing: &testing::CONVENTIONS,
};
