//! Rust.

mod suppressions;
pub(crate) mod testing;

use crate::generated::Generated;
use crate::syntax::{Attributes, BlockComments, Quote, Skim, Step, Syntax, Window};
use crate::{Frames, Language};

pub(crate) static RUST: Language = Language {
    name: "rust",
    aliases: &["rs"],
    extensions: &["rs"],
    file_names: &[],
    grammar: |_| tree_sitter_rust::LANGUAGE.into(),
    syntax: &SYNTAX,
    suppressions: &suppressions::CATALOGUE,
    generated: Generated::named(&[], &["target/", "target/debug/", "target/release/"]),
    testing: &testing::CONVENTIONS,
    frames: Frames {
        statement: &[("fn f() {\n", "\n}\n"), Frames::BARE],
        element: &[("fn f() { f(\n", "\n) }\n"), ("fn f() { T {\n", "\n} }\n"), ("fn f() { match x {\n", "\n} }\n")],
    },
};

static SYNTAX: Syntax = Syntax {
    block_comments: BlockComments::Nested,
    quotes: &[Quote::new("\"").multiline()],
    quirk: character_or_raw_string,
    separators: &[".", "::"],
    attributes: Attributes::HashBracket,
    literal_kinds: &["string_literal", "raw_string_literal", "char_literal"],
    carrier_kinds: &["attribute_item", "inner_attribute_item"],
    window: Window { file_start: "", around_call: ("", ""), after_attribute: "" },
    ..Syntax::C_FAMILY
};

fn character_or_raw_string(skim: &mut Skim, at: usize) -> Step {
    if skim.byte(at) == b'\'' {
        // Anything else is a lifetime or a label.
        let mut characters = skim.text[at + 1..].chars();
        let is_character = characters.next() == Some('\\') || characters.next() == Some('\'');
        return if is_character { skim.string(at, at + 1, &Quote::new("'")) } else { Ok(None) };
    }
    let hashes = skim.run_before(b'#', at);
    let prefix = skim.word_before(at - hashes);
    if skim.byte(at) != b'"' || !matches!(prefix, "r" | "br" | "cr") {
        return Ok(None);
    }
    let close = format!("\"{}", "#".repeat(hashes));
    skim.string(at - hashes - prefix.len(), at + 1, &Quote::new(&close).raw().multiline())
}
