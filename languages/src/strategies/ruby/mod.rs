//! Ruby.

mod skim;
mod suppressions;
pub(crate) mod testing;

use crate::Language;
use crate::generated::Generated;
use crate::syntax::{Attributes, BlockComments, Quote, Statements, Syntax, stops};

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
