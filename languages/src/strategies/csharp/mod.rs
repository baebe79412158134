//! C#.

mod suppressions;
pub(crate) mod testing;

use crate::generated::Generated;
use crate::syntax::{Attributes, Quote, Skim, Step, Syntax, Window, stops};
use crate::{Frames, Language};

pub(crate) static CSHARP: Language = Language {
    name: "csharp",
    aliases: &["c#", "cs", "dotnet"],
    extensions: &["cs", "csx"],
    file_names: &[],
    grammar: |_| tree_sitter_c_sharp::LANGUAGE.into(),
    syntax: &SYNTAX,
    suppressions: &suppressions::CATALOGUE,
    generated: Generated::named(&[".g.cs", ".g.i.cs", ".designer.cs", ".generated.cs"], &["obj/"]),
    testing: &testing::CONVENTIONS,
    frames: Frames {
        statement: &[("class C { void F() {\n", "\n} }\n"), Frames::IN_CLASS, Frames::BARE],
        element: &[("var x = new[] {\n", "\n};\n")],
    },
};

static SYNTAX: Syntax = Syntax {
    stops: stops(b"/\"'#"),
    quirk: string_or_preprocessor,
    preprocessor: Some(preprocessor_end),
    separators: &[".", "?.", "::"],
    attributes: Attributes::Bracket,
    literal_kinds: &[
        "string_literal",
        "verbatim_string_literal",
        "raw_string_literal",
        "interpolated_string_expression",
        "character_literal",
    ],
    carrier_kinds: &["attribute_list", "global_attribute", "invocation_expression"],
    window: Window { file_start: "", around_call: ("", ";"), after_attribute: "\nclass A {}" },
    ..Syntax::C_FAMILY
};

fn string_or_preprocessor(skim: &mut Skim, at: usize) -> Step {
    if skim.byte(at) == b'#' {
        return Ok(skim.is_first_on_line(at).then(|| skim.comment(at..preprocessor_end(skim.text, at))));
    }
    let quotes = skim.run_of(b'"', at);
    let start = at - skim.bytes[..at].iter().rev().take_while(|byte| b"@$".contains(byte)).count();
    let prefix = &skim.text[start..at];
    let interpolation = if prefix.contains('$') { "{" } else { "" };
    match quotes {
        0 => Ok(None),
        _ if prefix.contains('@') => skim.string(
            start,
            at + 1,
            &Quote { open: "@\"", ..Quote::new("\"").raw().multiline().interpolating(interpolation) },
        ),
        1 | 2 => skim.string(start, at + 1, &Quote::new("\"").interpolating(interpolation)),
        _ => skim.string(start, at + quotes, &Quote::new(&skim.text[at..at + quotes]).raw().multiline()),
    }
}

/// A region's name and a message run to the end of the line. Any other directive stops at a comment.
fn preprocessor_end(text: &str, start: usize) -> usize {
    let line = text[start..].split('\n').next().unwrap_or_default();
    let is_free_text =
        ["region", "endregion", "error", "warning"].iter().any(|name| line[1..].trim_start().starts_with(name));
    start + line.find("//").filter(|_| !is_free_text).unwrap_or(line.len())
}
