//! Dotted names, calls and their arguments.

use std::ops::Range;

use super::{Outline, Token, TokenKind};

const MAX_LINKS: usize = 32;
const MAX_ARGUMENT_TOKENS: usize = 512;
const MAX_TYPE_ARGUMENT_TOKENS: usize = 32;

/// Names joined by `.`, `::`, `->` or `\`, each of which may be called: `it.skip.each(table)(title, body)`.
#[derive(Debug)]
pub struct Chain<'s> {
    pub links: Vec<Link<'s>>,
    pub range: Range<usize>,
    /// False when it hangs on something other than a name, as in `"text".skip()` and `.disabled()`.
    pub is_rooted: bool,
}

#[derive(Clone, Copy, Debug)]
pub struct Link<'s> {
    pub name: Token<'s>,
    /// The parentheses of its last call.
    pub call: Option<Token<'s>>,
}

#[derive(Clone, Debug)]
pub struct Argument<'s> {
    pub name: Option<&'s str>,
    pub value: Range<usize>,
}

/// What a value is, as far as its spelling shows. Names are not followed.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Truth {
    Always,
    Never,
    /// A string that is not empty.
    Text,
    Unknown,
}

impl<'s> Chain<'s> {
    pub fn root(&self) -> Token<'s> {
        self.links[0].name
    }

    pub fn last(&self) -> Link<'s> {
        self.links[self.links.len() - 1]
    }

    pub fn has(&self, name: &str) -> bool {
        self.links.iter().any(|link| link.name.text == name)
    }
}

impl<'s> Outline<'s> {
    /// The chain that holds the word beginning at `word`.
    pub fn chain(&self, word: usize) -> Chain<'s> {
        let (mut start, mut is_rooted, mut root) = (word, true, word);
        for _ in 0..MAX_LINKS {
            let Some(separator) = self.token_before(start).filter(|token| self.joins(token)) else { break };
            let is_suffix = |token: &Token| matches!(token.text, "(" | "!" | "?") || token.text.starts_with('`');
            let name = self.siblings_before(separator.start).take(4).find(|token| !is_suffix(token));
            match name.filter(|name| name.is_word() && (separator.text != "\\" || name.end == separator.start)) {
                Some(name) => (start, root) = (name.start, name.start),
                None => {
                    (start, is_rooted) = (separator.start, separator.text == "\\");
                    break;
                }
            }
        }
        let mut chain = Chain { links: Vec::new(), range: start..root, is_rooted };
        let mut name = self.token_after(root);
        while let Some(link) = name.filter(|_| chain.links.len() <= 2 * MAX_LINKS) {
            let (call, end) = self.calls_after(link.end);
            chain.links.push(Link { name: link, call });
            chain.range.end = end;
            let mut next = self.tokens(end..self.text.len()).skip_while(|token| token.text == "!");
            name = next.next().filter(|token| self.joins(token)).and(next.next().filter(Token::is_word));
        }
        chain
    }

    fn joins(&self, token: &Token) -> bool {
        let is_range = self.text[..token.start].ends_with('.') || self.text[token.end..].starts_with('.');
        self.syntax.separators.contains(&token.text) && !is_range
    }

    /// The last of the calls that follow a name, and where they end.
    fn calls_after(&self, mut end: usize) -> (Option<Token<'s>>, usize) {
        let mut call = None;
        for _ in 0..4 {
            let Some(token) = self.siblings_after(self.type_arguments_end(end).unwrap_or(end)).next() else { break };
            let is_template = token.start == end && token.text.starts_with('`');
            if !(is_template || token.text == "(" && self.is_on_one_line(end..token.start)) {
                break;
            }
            (call, end) = (call.filter(|_| is_template).or(Some(token).filter(|_| !is_template)), token.end);
            // In `@Suppress("x") (a as B)` the second group is not a call.
            if !self.text[end..].starts_with(['(', '`']) {
                break;
            }
        }
        (call, end)
    }

    fn type_arguments_end(&self, at: usize) -> Option<usize> {
        self.text[at..].starts_with('<').then_some(())?;
        let mut depth = 0;
        let mut tokens = self.siblings_after(at).take(MAX_TYPE_ARGUMENT_TOKENS);
        let last = tokens.find(|token| {
            depth += i32::from(token.text == "<") - i32::from(token.text == ">");
            depth == 0
        })?;
        self.text[last.end..].starts_with(['(', '`']).then_some(last.end)
    }

    /// The chain whose call has these parentheses.
    pub fn callee(&self, call: &Token) -> Option<Chain<'s>> {
        let mut before = self.siblings_before(call.start).take(MAX_TYPE_ARGUMENT_TOKENS);
        let mut depth = 0;
        let name = before.find(|token| {
            depth += i32::from(token.text == ">") - i32::from(token.text == "<");
            depth == 0 && !matches!(token.text, "<" | "(") && !token.text.starts_with('`')
        });
        let chain = self.chain(name.filter(Token::is_word)?.start);
        (chain.range.end >= call.end).then_some(chain)
    }

    /// The comma-separated items in `range`. One that opens with `name:`, `name =` or `:name =>` is named.
    pub fn arguments(&self, range: Range<usize>) -> Vec<Argument<'s>> {
        let siblings = self.siblings_after(range.start).take(MAX_ARGUMENT_TOKENS);
        let tokens: Vec<Token> = siblings.take_while(|token| token.start < range.end).collect();
        let argument = |tokens: &[Token<'s>]| {
            let (name, value) = match tokens {
                [name, sign, value @ ..] if name.kind != TokenKind::Group && matches!(sign.text, ":" | "=") => {
                    (Some(name), value)
                }
                [colon, name, arrow, value @ ..] if colon.text == ":" && arrow.text == "=>" => (Some(name), value),
                _ => (None, tokens),
            };
            let name = name.map(|name| name.text.trim_matches(['"', '\'']));
            Some(Argument { name, value: value.first()?.start..value.last()?.end })
        };
        tokens.split(|token| token.text == ",").filter_map(argument).collect()
    }

    pub fn truth(&self, value: Range<usize>) -> Truth {
        let tokens: Vec<Token> =
            self.siblings_after(value.start).take_while(|token| token.start < value.end).take(4).collect();
        let of_word = |word: &str| match word {
            "true" | "True" | "TRUE" | "1" => Truth::Always,
            "false" | "False" | "FALSE" | "0" | "nil" | "null" | "None" | "undefined" => Truth::Never,
            _ => Truth::Unknown,
        };
        match tokens[..] {
            [word] if word.is_word() => of_word(word.text),
            [group] if group.text == "(" => of_word(self.text[group.inside()].trim()),
            [not, word] if matches!(not.text, "!" | "not") => match of_word(word.text) {
                Truth::Always => Truth::Never,
                Truth::Never => Truth::Always,
                other => other,
            },
            [literal] if matches!(literal.text, "''" | "\"\"") => Truth::Never,
            // Adjacent and concatenated strings are still one text.
            [first, ref more @ ..] if first.kind == TokenKind::Literal => {
                let is_joined =
                    more.first().is_none_or(|next| next.kind == TokenKind::Literal || matches!(next.text, "+" | "\\"));
                if is_joined { Truth::Text } else { Truth::Unknown }
            }
            _ => Truth::Unknown,
        }
    }

    /// The content of each string in `range`.
    pub fn strings(&self, range: Range<usize>) -> impl Iterator<Item = &'s str> + use<'s> {
        let literals = self.tokens(range).take(MAX_ARGUMENT_TOKENS).filter(|token| token.kind == TokenKind::Literal);
        literals.map(|literal| {
            let quoted = literal.text.find(['"', '\'', '`']).map_or(literal.text, |quote| &literal.text[quote..]);
            let quote = quoted.chars().next().unwrap_or_default();
            quoted.trim_end_matches('#').trim_matches(quote)
        })
    }
}
