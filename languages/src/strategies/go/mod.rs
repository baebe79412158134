//! Go.

mod suppressions;
pub(crate) mod testing;

use crate::generated::Generated;
use crate::syntax::{Attributes, Quote, Statements, Syntax, Window, stops};
use crate::{Frames, Language};

pub(crate) static GO: Language = Language {
    name: "go",
    aliases: &["golang"],
    extensions: &["go"],
    file_names: &[],
    grammar: |_| tree_sitter_go::LANGUAGE.into(),
    syntax: &SYNTAX,
    suppressions: &suppressions::CATALOGUE,
    generated: Generated::named(&[".pb.go", ".pb.gw.go", "/zz_generated*"], &[]),
    testing: &testing::CONVENTIONS,
    frames: Frames { statement: &[("func f() {\n", "\n}\n"), Frames::BARE], element: &[("var x = T{\n", "\n}\n")] },
};

static SYNTAX: Syntax = Syntax {
    stops: stops(b"/\"'`"),
    quotes: &[Quote::new("\""), Quote::new("'"), Quote::new("`").raw().multiline()],
    statements: Statements::Lines,
    attributes: Attributes::None,
    literal_kinds: &["interpreted_string_literal", "raw_string_literal", "rune_literal"],
    carrier_kinds: &["call_expression", "type_conversion_expression"],
    window: Window { file_start: "", around_call: ("func f() { ", " }\n"), after_attribute: "" },
    ..Syntax::C_FAMILY
};
