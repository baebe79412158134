//! Ruby.

mod skim;
mod suppressions;
pub(crate) mod testing;

use std::borrow::Cow;

use crate::generated::Generated;
use crate::syntax::{Attributes, BlockComments, Quote, Statements, Syntax, is_word_byte, stops};
use crate::{Frames, Language};

pub(crate) static RUBY: Language = Language {
    name: "ruby",
    aliases: &["rb"],
    extensions: &["rb", "rake", "gemspec", "ru"],
    file_names: &["Gemfile", "Rakefile"],
    grammar: |_| tree_sitter_ruby::LANGUAGE.into(),
    syntax: &SYNTAX,
    suppressions: &suppressions::CATALOGUE,
    generated: Generated::named(&["/db/schema.rb", "_pb.rb"], &["sorbet/rbi/"]),
    testing: &testing::CONVENTIONS,
    frames: Frames { statement: &[Frames::BARE], element: &[("f(\n", "\n)\n")] },
};

static SYNTAX: Syntax = Syntax {
    stops: stops(b"#\"'`/%?<$=\n"),
    line_comment: "#",
    block_comments: BlockComments::None,
    quotes: &[
        Quote::new("\"").multiline().interpolating("#{"),
        Quote::new("'").multiline(),
        Quote::new("`").multiline().interpolating("#{"),
    ],
    quirk: skim::quirk,
    end_of_code: Some("__END__"),
    statements: Statements::IndentedLines,
    separators: &[".", "&.", "::"],
    attributes: Attributes::None,
    literal_kinds: &[
        "string",
        "subshell",
        "regex",
        "character",
        "string_array",
        "symbol_array",
        "delimited_symbol",
        "heredoc_beginning",
        "heredoc_body",
        "uninterpreted",
    ],
    carrier_kinds: &["call", "identifier"],
    ..Syntax::C_FAMILY
};

/// The grammar's scanner keeps a here-document's label length in one byte, and aborts the process on a longer label.
/// Turning such a `<<` into `<` keeps every offset.
pub(crate) fn defuse(text: &str) -> Cow<'_, str> {
    const MAX_LABEL_BYTES: usize = 200;
    let mut defused = Cow::Borrowed(text);
    for (at, _) in text.match_indices('<').filter(|(at, _)| text[at + 1..].starts_with('<')) {
        let mut label = text[at + 2..].trim_start_matches(['~', '-']).bytes().peekable();
        let quote = label.next_if(|byte| b"\"'`".contains(byte));
        let label = label.take_while(|byte| quote.map_or(is_word_byte(*byte), |quote| quote != *byte));
        if label.take(MAX_LABEL_BYTES).count() == MAX_LABEL_BYTES {
            defused.to_mut().replace_range(at..=at, " ");
        }
    }
    defused
}
