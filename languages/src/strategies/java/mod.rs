//! Java.

pub(super) mod suppressions;
pub(crate) mod testing;

use crate::generated::Generated;
use crate::syntax::{Quote, Syntax, Window};
use crate::{Frames, Language};

pub(crate) static JAVA: Language = Language {
    name: "java",
    aliases: &[],
    extensions: &["java"],
    file_names: &[],
    grammar: |_| tree_sitter_java::LANGUAGE.into(),
    syntax: &SYNTAX,
    suppressions: &suppressions::CATALOGUE,
    generated: GENERATED,
    testing: &testing::CONVENTIONS,
    frames: Frames { element: &[("T x = {\n", "\n};\n")], ..Frames::USUAL },
};

pub(super) const GENERATED: Generated = Generated {
    names: &["/r.java"],
    directories: &["build/generated/", "target/generated-sources/", "target/generated-test-sources/"],
    other_sign: generated_annotation,
};

static SYNTAX: Syntax = Syntax {
    quotes: &[Quote::new("\"\"\"").multiline(), Quote::new("\""), Quote::new("'")],
    separators: &["."],
    literal_kinds: &["string_literal", "character_literal"],
    carrier_kinds: &[
        "annotation",
        "marker_annotation",
        "method_invocation",
        "type_identifier",
        "scoped_type_identifier",
    ],
    window: Window { file_start: "", around_call: ("", ";"), after_attribute: "\nclass A {}" },
    ..Syntax::C_FAMILY
};

/// `@Generated` on a top-level declaration. Hibernate and Lombok have annotations of that name which mean other things.
fn generated_annotation(text: &str) -> Option<usize> {
    let is_standard = |line: &str| {
        let name = line.trim_start_matches("import ").trim_start_matches('@');
        name.starts_with("javax.annotation.") || name.starts_with("jakarta.annotation.")
    };
    let line_of = |at: usize| memchr::memrchr(b'\n', &text.as_bytes()[..at]).map_or(0, |newline| newline + 1);
    let mentions = memchr::memmem::find_iter(text.as_bytes(), "Generated").take(8);
    let mut is_imported = false;
    for (start, at) in mentions.map(|at| (line_of(at), at)) {
        let lead = &text[start..at];
        if !text[at + "Generated".len()..].starts_with(char::is_alphanumeric) {
            is_imported |= is_standard(lead);
            if lead == "@" && is_imported || lead.starts_with('@') && is_standard(lead) {
                return Some(start);
            }
        }
    }
    None
}
