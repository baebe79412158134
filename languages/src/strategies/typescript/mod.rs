//! TypeScript.

pub(crate) mod testing;

use super::javascript;
use crate::Language;

pub(crate) static TYPESCRIPT: Language = Language {
    name: "typescript",
    aliases: &["js", "ts", "javascript", "javascript/typescript"],
    extensions: &["ts", "mts", "cts", "tsx"],
    file_names: &[],
    grammar: |has_jsx| {
        if has_jsx {
            tree_sitter_typescript::LANGUAGE_TSX.into()
        } else {
            tree_sitter_typescript::LANGUAGE_TYPESCRIPT.into()
        }
    },
    syntax: &javascript::SYNTAX,
    suppressions: &javascript::suppressions::CATALOGUE,
    generated: javascript::GENERATED,
    testing: &testing::CONVENTIONS,
    frames: super::javascript::FRAMES,
};
