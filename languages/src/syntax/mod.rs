//! The shape of a file, found without parsing it: comments, literals, brackets, statements and blocks.

mod blocks;
mod chain;
mod enclosures;
mod layout;
mod names;
mod skim;
mod tokens;

pub use chain::{Argument, Chain, Link, Truth};
pub use enclosures::Enclosure;
pub(crate) use layout::Layout;
pub(crate) use names::Names;
pub(crate) use skim::{Lost, Skim, Step};
pub use tokens::{Outline, Token, TokenKind, is_word_byte};

/// What the skim and the windows need to know of a language.
pub(crate) struct Syntax {
    /// Built by [`stops`] from the first byte of every comment, quote and quirk.
    pub stops: [bool; 256],
    pub line_comment: &'static str,
    pub block_comments: BlockComments,
    /// Longer openers first.
    pub quotes: &'static [Quote<'static>],
    /// Asked first at every stop. It returns where the code resumes, if it dealt with the place.
    pub quirk: fn(&mut Skim, usize) -> Step,
    /// Whether a file is a template, whose code begins at `<?`.
    pub opens_in_markup: bool,
    /// A word after which the rest of the file is data. The grammars do not know these.
    pub end_of_code: Option<&'static str>,
    /// Where the preprocessor line that begins at an offset ends, if the language has such lines.
    pub preprocessor: Option<fn(&str, usize) -> usize>,
    pub statements: Statements,
    pub has_brace_blocks: bool,
    /// What joins the names of a chain.
    pub separators: &'static [&'static str],
    pub attributes: Attributes,
    /// The grammar's node kinds whose text is not code.
    pub literal_kinds: &'static [&'static str],
    /// The grammar's node kinds that can carry a suppression, comments aside.
    pub carrier_kinds: &'static [&'static str],
    pub window: Window,
}

impl Syntax {
    /// What most languages share. A strategy names what differs.
    pub const C_FAMILY: Self = Self {
        stops: stops(b"/\"'"),
        line_comment: "//",
        block_comments: BlockComments::Flat,
        quotes: &[Quote::new("\""), Quote::new("'")],
        quirk: |_, _| Ok(None),
        opens_in_markup: false,
        end_of_code: None,
        preprocessor: None,
        statements: Statements::Semicolons,
        has_brace_blocks: true,
        separators: &[".", "?."],
        attributes: Attributes::At,
        literal_kinds: &[],
        carrier_kinds: &[],
        window: Window { file_start: "", around_call: ("", ""), after_attribute: "\nclass A {}" },
    };
}

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum BlockComments {
    None,
    Flat,
    Nested,
}

/// What ends a statement, and what makes a block.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Statements {
    Semicolons,
    Lines,
    IndentedLines,
}

/// How an attribute opens.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Attributes {
    None,
    At,
    HashBracket,
    Bracket,
}

/// What goes round a piece of code so that it parses alone.
pub(crate) struct Window {
    pub file_start: &'static str,
    pub around_call: (&'static str, &'static str),
    pub after_attribute: &'static str,
}

/// One kind of string.
#[derive(Clone, Copy)]
pub(crate) struct Quote<'a> {
    pub open: &'a str,
    pub close: &'a str,
    pub has_escapes: bool,
    pub is_multiline: bool,
    /// What opens embedded code, such as `${`. A lone `{` may be doubled, and may hold a format after `:`.
    pub interpolation: &'a str,
}

impl<'a> Quote<'a> {
    pub const fn new(delimiter: &'a str) -> Self {
        Self { open: delimiter, close: delimiter, has_escapes: true, is_multiline: false, interpolation: "" }
    }

    pub const fn multiline(self) -> Self {
        Self { is_multiline: true, ..self }
    }

    pub const fn raw(self) -> Self {
        Self { has_escapes: false, ..self }
    }

    pub const fn interpolating(self, interpolation: &'a str) -> Self {
        Self { interpolation, ..self }
    }
}

pub(crate) const fn stops(bytes: &[u8]) -> [bool; 256] {
    let mut table = [false; 256];
    let mut index = 0;
    while index < bytes.len() {
        table[bytes[index] as usize] = true;
        index += 1;
    }
    table
}
