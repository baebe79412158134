//! Java.

pub(crate) mod testing;

use crate::Language;

pub(crate) static JAVA: Language = Language {
    name: "java",
    extensions: &["java"],
    file_names: &[],
    grammar: |_| tree_sitter_java::LANGUAGE.into(),
    testing: &testing::CONVENTIONS,
};
