//! Dart.

mod suppressions;
pub(crate) mod testing;

use crate::generated::Generated;
use crate::syntax::{BlockComments, Quote, Skim, Step, Syntax, Window};
use crate::{Frames, Language};

pub(crate) static DART: Language = Language {
    name: "dart",
    aliases: &["flutter"],
    extensions: &["dart"],
    file_names: &[],
    grammar: |_| tree_sitter_dart::LANGUAGE.into(),
    syntax: &SYNTAX,
    suppressions: &suppressions::CATALOGUE,
    generated: Generated::named(
        &[".g.dart", ".freezed.dart", ".mocks.dart", ".pb.dart", ".pbenum.dart", ".pbjson.dart", ".pbgrpc.dart"],
        &[".dart_tool/"],
    ),
    testing: &testing::CONVENTIONS,
    frames: Frames {
        statement: &[("void f() {\n", "\n}\n"), Frames::IN_CLASS, Frames::BARE],
        element: &[("var x = f(\n", "\n);\n")],
    },
};

static SYNTAX: Syntax = Syntax {
    block_comments: BlockComments::Nested,
    quotes: QUOTES,
    quirk: raw_string,
    literal_kinds: &[
        "string_literal_double_quotes",
        "string_literal_single_quotes",
        "string_literal_double_quotes_multiple",
        "string_literal_single_quotes_multiple",
        "raw_string_literal_double_quotes",
        "raw_string_literal_single_quotes",
        "raw_string_literal_double_quotes_multiple",
        "raw_string_literal_single_quotes_multiple",
    ],
    carrier_kinds: &["annotation", "call_expression"],
    window: Window { file_start: "", around_call: ("f() { ", "; }"), after_attribute: "\nclass A {}" },
    ..Syntax::C_FAMILY
};

const QUOTES: &[Quote] = &[
    Quote::new("\"\"\"").multiline().interpolating("${"),
    Quote::new("'''").multiline().interpolating("${"),
    Quote::new("\"").interpolating("${"),
    Quote::new("'").interpolating("${"),
];

fn raw_string(skim: &mut Skim, at: usize) -> Step {
    match QUOTES.iter().find(|quote| skim.word_before(at) == "r" && skim.starts(at, quote.open)) {
        Some(quote) => skim.string(at - 1, at + quote.open.len(), &quote.raw().interpolating("")),
        None => Ok(None),
    }
}
