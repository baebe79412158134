//! JavaScript. TypeScript shares its syntax and its suppressions.

mod skim;
mod skips;
pub(super) mod suppressions;
pub(crate) mod testing;

use crate::generated::Generated;
use crate::syntax::{Quote, Statements, Syntax, stops};
use crate::{Frames, Language};

pub(super) const FRAMES: Frames = Frames { element: &[("f(\n", "\n)\n"), ("x = {\n", "\n}\n")], ..Frames::USUAL };

pub(crate) static JAVASCRIPT: Language = Language {
    name: "javascript",
    aliases: &["js", "ts", "typescript", "javascript/typescript"],
    extensions: &["js", "mjs", "cjs", "jsx"],
    file_names: &[],
    grammar: |_| tree_sitter_javascript::LANGUAGE.into(),
    syntax: &SYNTAX,
    suppressions: &suppressions::CATALOGUE,
    generated: GENERATED,
    testing: &testing::CONVENTIONS,
    frames: FRAMES,
};

pub(super) const GENERATED: Generated = Generated {
    names: &[".min.js", ".min.mjs", ".gen.ts", ".gen.js", ".generated.ts", ".generated.js"],
    directories: &["dist/", ".next/", ".nuxt/", ".svelte-kit/", ".yarn/", "bower_components/"],
    other_sign: source_map_link,
};

pub(super) static SYNTAX: Syntax = Syntax {
    stops: stops(b"/\"'`<"),
    quotes: &[Quote::new("\""), Quote::new("'"), Quote::new("`").multiline().interpolating("${")],
    quirk: skim::regex_or_jsx,
    statements: Statements::Lines,
    literal_kinds: &[
        "string",
        "template_string",
        "template_literal_type",
        "regex",
        "jsx_element",
        "jsx_self_closing_element",
    ],
    carrier_kinds: &["call_expression", "member_expression", "identifier"],
    ..Syntax::C_FAMILY
};

fn source_map_link(text: &str) -> Option<usize> {
    let text = text.trim_end();
    let last_line = memchr::memrchr(b'\n', text.as_bytes()).map_or(0, |newline| newline + 1);
    text[last_line..].starts_with("//# sourceMappingURL=").then_some(last_line)
}
