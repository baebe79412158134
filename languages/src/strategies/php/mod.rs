//! PHP.

pub(crate) mod testing;

use crate::Language;

pub(crate) static PHP: Language = Language {
    name: "php",
    extensions: &["php", "phtml", "inc", "module"],
    file_names: &[],
    grammar: |_| tree_sitter_php::LANGUAGE_PHP.into(),
    testing: &testing::CONVENTIONS,
};
