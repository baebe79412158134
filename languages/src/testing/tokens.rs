//! Tokens, and the few things that are the same about them in every language.

use std::hash::{Hash, Hasher};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    Name,
    Keyword,
    /// A whole string, number or symbol.
    Literal,
    Punctuation,
}

#[derive(Clone, Copy, Debug)]
pub struct Token<'a> {
    pub text: &'a str,
    pub kind: Kind,
    pub offset: usize,
}

impl<'a> Token<'a> {
    pub fn is_name(&self) -> bool {
        self.kind == Kind::Name
    }

    pub fn is_word(&self) -> bool {
        matches!(self.kind, Kind::Name | Kind::Keyword)
    }

    pub fn is_string(&self) -> bool {
        self.kind == Kind::Literal && self.text.contains(['"', '\'', '`'])
    }

    /// Whether a member's name follows.
    pub fn is_accessor(&self) -> bool {
        matches!(self.text, "." | "?." | "&." | "->" | "?->" | "::" | ".." | "!!.")
    }

    /// The text of a string between its quotes.
    pub fn unquoted(&self) -> &'a str {
        let is_quote = |letter| matches!(letter, '"' | '\'' | '`');
        self.text.find(is_quote).map_or(self.text, |start| self.text[start..].trim_matches(is_quote))
    }

    /// One for an opening bracket, and minus one for a closing one.
    pub fn nesting(&self) -> isize {
        match self.text {
            "(" | "[" | "{" | "#[" => 1,
            ")" | "]" | "}" => -1,
            _ => 0,
        }
    }
}

/// The text of a token, or nothing past either end.
pub fn text_at<'a>(tokens: &[Token<'a>], index: usize) -> &'a str {
    tokens.get(index).map_or("", |token| token.text)
}

/// Whether the token at `index` is the name of a member.
pub fn is_member(tokens: &[Token], index: usize) -> bool {
    index > 0 && tokens[index - 1].is_accessor()
}

/// Whether `tokens` begin with a pattern: texts with a space between them.
pub fn starts_with(tokens: &[Token], pattern: &str) -> bool {
    tokens.first().is_some_and(|first| pattern.starts_with(first.text))
        && pattern.split(' ').enumerate().all(|(index, text)| text_at(tokens, index) == text)
}

pub fn contains(tokens: &[Token], pattern: &str) -> bool {
    (0..tokens.len()).any(|index| starts_with(&tokens[index..], pattern))
}

pub fn are_equal(left: &[Token], right: &[Token]) -> bool {
    left.iter().map(|token| token.text).eq(right.iter().map(|token| token.text))
}

pub fn joined(tokens: &[Token]) -> String {
    tokens.iter().map(|token| token.text).collect()
}

/// The index just past the bracket that closes the one at `open`.
pub fn after_group(tokens: &[Token], open: usize) -> usize {
    let mut depth = 0;
    let close = tokens[open..].iter().position(|token| {
        depth += token.nesting();
        depth <= 0
    });
    close.map_or(tokens.len(), |close| open + close + 1)
}

/// The pieces between those `separators` that stand outside all brackets.
pub fn split<'t, 'a>(tokens: &'t [Token<'a>], separators: &[&str]) -> Vec<&'t [Token<'a>]> {
    let mut depth = 0;
    let pieces = tokens.split(|token| {
        depth += token.nesting();
        depth == 0 && separators.contains(&token.text)
    });
    pieces.filter(|piece| !piece.is_empty()).collect()
}

/// The tokens without any round brackets around them all.
pub fn unwrapped<'t, 'a>(mut tokens: &'t [Token<'a>]) -> &'t [Token<'a>] {
    // Real code has a pair or two, and each one costs a pass.
    for _ in 0..4 {
        if tokens.len() > 2 && tokens[0].text == "(" && after_group(tokens, 0) == tokens.len() {
            tokens = &tokens[1..tokens.len() - 1];
        }
    }
    tokens
}

/// A hash that a formatter leaves alone: it ignores commas, semicolons and the kind of quote.
pub fn fingerprint<'t, 'a: 't>(tokens: impl IntoIterator<Item = &'t Token<'a>>) -> u64 {
    let mut hasher = rustc_hash::FxHasher::default();
    for token in tokens.into_iter().filter(|token| !matches!(token.text, "," | ";")) {
        (token.is_string(), token.unquoted()).hash(&mut hasher);
    }
    hasher.finish()
}

/// The words of a name in any style: `XCTAssertEqual` is `XCT`, `Assert` and `Equal`.
pub fn words(name: &str) -> impl Iterator<Item = &str> {
    let mut rest = name;
    std::iter::from_fn(move || {
        rest = rest.trim_start_matches(|letter: char| !letter.is_alphanumeric());
        let bytes = rest.as_bytes();
        let is_boundary = |&at: &usize| {
            let opens_word = bytes[at].is_ascii_uppercase()
                && (!bytes[at - 1].is_ascii_uppercase() || bytes.get(at + 1).is_some_and(u8::is_ascii_lowercase));
            opens_word || bytes[at].is_ascii() && !bytes[at].is_ascii_alphanumeric()
        };
        let word;
        (word, rest) = rest.split_at((1..bytes.len()).find(is_boundary).unwrap_or(bytes.len()));
        (!word.is_empty()).then_some(word)
    })
}

/// Whether `word` is one of `list`, in any letter case.
pub fn is_among(word: &str, list: &[&str]) -> bool {
    list.iter().any(|entry| entry.eq_ignore_ascii_case(word))
}

pub fn is_capitalised(name: &str) -> bool {
    name.starts_with(char::is_uppercase)
}
