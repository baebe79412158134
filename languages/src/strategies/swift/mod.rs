//! Swift.

mod suppressions;
pub(crate) mod testing;

use crate::generated::Generated;
use crate::syntax::{BlockComments, Quote, Skim, Statements, Step, Syntax, Window, stops};
use crate::{Frames, Language};

pub(crate) static SWIFT: Language = Language {
    name: "swift",
    aliases: &[],
    extensions: &["swift"],
    file_names: &[],
    grammar: |_| tree_sitter_swift::LANGUAGE.into(),
    syntax: &SYNTAX,
    suppressions: &suppressions::CATALOGUE,
    generated: Generated::named(&[".pb.swift", ".grpc.swift", ".generated.swift"], &["Pods/", "Carthage/", ".build/"]),
    testing: &testing::CONVENTIONS,
    frames: Frames::USUAL,
};

static SYNTAX: Syntax = Syntax {
    stops: stops(b"/\"`"),
    block_comments: BlockComments::Nested,
    quotes: &[
        Quote::new("\"\"\"").multiline().interpolating("\\("),
        Quote::new("\"").interpolating("\\("),
        Quote::new("`").raw(),
    ],
    quirk: raw_string_or_regex,
    statements: Statements::Lines,
    literal_kinds: &["line_string_literal", "multi_line_string_literal", "raw_string_literal", "regex_literal"],
    carrier_kinds: &["attribute", "call_expression"],
    window: Window { file_start: "", around_call: ("", "\n"), after_attribute: "\nfunc f() {}\n" },
    ..Syntax::C_FAMILY
};

fn raw_string_or_regex(skim: &mut Skim, at: usize) -> Step {
    let hashes = "#".repeat(skim.run_before(b'#', at));
    if hashes.is_empty() {
        let opens_regex = skim.byte(at) == b'/'
            && !b"/* =),".contains(&skim.byte(at + 1))
            && b"(,:=".contains(&skim.byte_before(skim.code_before(at).0));
        return if opens_regex { skim.guess(|skim| skim.string(at, at + 1, &Quote::new("/"))) } else { Ok(None) };
    }
    let Some(delimiter) = ["\"\"\"\n", "\"", "/"].into_iter().find(|delimiter| skim.starts(at, delimiter)) else {
        return Ok(None);
    };
    let (close, interpolation) = (format!("{}{hashes}", delimiter.trim_end()), format!("\\{hashes}("));
    skim.string(
        at - hashes.len(),
        at + delimiter.len(),
        &Quote::new(&close).raw().multiline().interpolating(&interpolation),
    )
}
