//! Python.

mod suppressions;
pub(crate) mod testing;

use crate::generated::Generated;
use crate::syntax::{BlockComments, Quote, Skim, Statements, Step, Syntax, Window, stops};
use crate::{Frames, Language};

pub(crate) static PYTHON: Language = Language {
    name: "python",
    aliases: &["py"],
    extensions: &["py", "pyi", "pyw"],
    file_names: &[],
    grammar: |_| tree_sitter_python::LANGUAGE.into(),
    syntax: &SYNTAX,
    suppressions: &suppressions::CATALOGUE,
    generated: Generated::named(
        &["_pb2.py", "_pb2_grpc.py", "_pb2.pyi", "_pb2_grpc.pyi"],
        &[".venv/", "venv/lib/", "site-packages/", "_vendor/"],
    ),
    testing: &testing::CONVENTIONS,
    frames: Frames { statement: &[Frames::BARE], element: &[("f(\n", "\n)\n"), ("{\n", "\n}\n")] },
};

static SYNTAX: Syntax = Syntax {
    stops: stops(b"#\"'"),
    line_comment: "#",
    block_comments: BlockComments::None,
    quotes: QUOTES,
    quirk: prefixed_string,
    statements: Statements::IndentedLines,
    has_brace_blocks: false,
    separators: &["."],
    literal_kinds: &["string"],
    carrier_kinds: &["decorator", "call", "attribute", "identifier"],
    window: Window { file_start: "", around_call: ("", ""), after_attribute: "\ndef f():0" },
    ..Syntax::C_FAMILY
};

/// A backslash keeps a quote from closing even a raw string.
const QUOTES: &[Quote] =
    &[Quote::new("\"\"\"").multiline(), Quote::new("'''").multiline(), Quote::new("\""), Quote::new("'")];

fn prefixed_string(skim: &mut Skim, at: usize) -> Step {
    let prefix = if skim.byte(at) == b'#' { "" } else { skim.word_before(at) };
    let is_prefix = matches!(prefix.len(), 1 | 2) && prefix.bytes().all(|letter| b"rbuftRBUFT".contains(&letter));
    let Some(quote) = QUOTES.iter().find(|quote| is_prefix && skim.starts(at, quote.open)) else { return Ok(None) };
    let interpolation = if prefix.contains(['f', 'F', 't', 'T']) { "{" } else { "" };
    skim.string(at - prefix.len(), at + quote.open.len(), &quote.interpolating(interpolation))
}
