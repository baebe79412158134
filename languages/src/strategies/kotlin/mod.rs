//! Kotlin.

mod suppressions;
pub(crate) mod testing;

use std::borrow::Cow;

use crate::syntax::{BlockComments, Quote, Statements, Syntax, Window, stops};
use crate::{Frames, Language};

pub(crate) static KOTLIN: Language = Language {
    name: "kotlin",
    aliases: &["kt"],
    extensions: &["kt", "kts"],
    file_names: &[],
    grammar: |_| tree_sitter_kotlin_ng::LANGUAGE.into(),
    syntax: &SYNTAX,
    suppressions: &suppressions::CATALOGUE,
    generated: super::java::GENERATED,
    testing: &testing::CONVENTIONS,
    frames: Frames::USUAL,
};

static SYNTAX: Syntax = Syntax {
    stops: stops(b"/\"'`"),
    block_comments: BlockComments::Nested,
    quotes: &[
        Quote::new("\"\"\"").raw().multiline().interpolating("${"),
        Quote::new("\"").interpolating("${"),
        Quote::new("'"),
        Quote::new("`").raw(),
    ],
    statements: Statements::Lines,
    literal_kinds: &["string_literal", "multiline_string_literal", "character_literal"],
    carrier_kinds: &["annotation", "file_annotation", "call_expression", "string_literal"],
    window: Window { file_start: "", around_call: ("", "\n"), after_attribute: "\nclass A\n" },
    ..Syntax::C_FAMILY
};

/// The grammar's scanner never ends on an annotation that no line break follows.
pub(crate) fn defuse(text: &str) -> Cow<'_, str> {
    if text.rsplit('\n').next().is_some_and(|last| last.contains('@')) {
        format!("{text}\n").into()
    } else {
        text.into()
    }
}
