//! TypeScript.

pub(crate) mod testing;

use crate::Language;

pub(crate) static TYPESCRIPT: Language = Language {
    name: "typescript",
    extensions: &["ts", "mts", "cts", "tsx"],
    file_names: &[],
    grammar: |has_jsx| {
        if has_jsx {
            tree_sitter_typescript::LANGUAGE_TSX.into()
        } else {
            tree_sitter_typescript::LANGUAGE_TYPESCRIPT.into()
        }
    },
    testing: &testing::CONVENTIONS,
};
