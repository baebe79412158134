//! C#.

pub(crate) mod testing;

use crate::Language;

pub(crate) static CSHARP: Language = Language {
    name: "csharp",
    extensions: &["cs", "csx"],
    file_names: &[],
    grammar: |_| tree_sitter_c_sharp::LANGUAGE.into(),
    testing: &testing::CONVENTIONS,
};
