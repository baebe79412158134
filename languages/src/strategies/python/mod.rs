//! Python.

pub(crate) mod testing;

use crate::Language;

pub(crate) static PYTHON: Language = Language {
    name: "python",
    extensions: &["py", "pyi", "pyw"],
    file_names: &[],
    grammar: |_| tree_sitter_python::LANGUAGE.into(),
    testing: &testing::CONVENTIONS,
};
