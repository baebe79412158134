//! Splits a program into names, strings and punctuation.

use super::Dialect;
use crate::shell::escapes;
use crate::shell::word::{self, UNKNOWN};

#[derive(Debug, PartialEq)]
pub(super) enum Token<'a> {
    Name(&'a str),
    Text(String),
    /// Backquotes, where they run a command.
    Shell(String),
    Mark(char),
}

pub(super) fn split(dialect: Dialect, code: &str) -> Vec<Token<'_>> {
    let has_slash_comments = matches!(dialect, Dialect::JavaScript | Dialect::Php);
    let mut tokens = Vec::new();
    let mut rest = code;
    while let Some(first) = rest.chars().next() {
        let mut length = first.len_utf8();
        if (first == '#' && dialect != Dialect::JavaScript) || (has_slash_comments && rest.starts_with("//")) {
            length = rest.find('\n').unwrap_or(rest.len());
        } else if has_slash_comments && rest.starts_with("/*") {
            length = rest.find("*/").map_or(rest.len(), |end| end + 2);
        } else if matches!(first, '\'' | '"' | '`') {
            let prefix = match tokens.last() {
                Some(Token::Name(name))
                    if dialect == Dialect::Python && word::listed("r b f u rb br rf fr R F", name) =>
                {
                    *name
                }
                _ => "",
            };
            tokens.truncate(tokens.len() - usize::from(!prefix.is_empty()));
            let (token, end) = string(dialect, rest, prefix);
            tokens.push(token);
            length = end;
        } else if first == '/' && dialect != Dialect::Python && expects_operand(dialect, tokens.last()) {
            length = closing(&rest[1..], "/").map_or(rest.len(), |end| end + 2);
            if matches!(tokens.last(), Some(Token::Name("s" | "tr" | "y"))) {
                length = closing(&rest[length..], "/").map_or(rest.len(), |end| length + end + 1);
            }
            tokens.push(Token::Name("pattern"));
        } else if let Some(code) = quoted_command(dialect, rest) {
            tokens.push(Token::Shell(code.to_owned()));
            length = code.len() + 3;
        } else if is_name_part(first) {
            length = rest.find(|character| !is_name_part(character)).unwrap_or(rest.len());
            tokens.push(Token::Name(&rest[..length]));
        } else if rest.starts_with("::") || rest.starts_with("->") {
            length = 2;
            tokens.push(Token::Mark('.'));
        } else if first == '.' && matches!(dialect, Dialect::Perl | Dialect::Php) {
            tokens.push(Token::Mark('+'));
        } else if first == '\n' || !first.is_whitespace() {
            tokens.push(Token::Mark(first));
        }
        rest = &rest[length..];
    }
    tokens
}

/// The inside of Ruby's `%x(…)` or Perl's `qx(…)`.
fn quoted_command(dialect: Dialect, text: &str) -> Option<&str> {
    let rest = match dialect {
        Dialect::Ruby => text.strip_prefix("%x")?,
        Dialect::Perl => text.strip_prefix("qx")?,
        _ => return None,
    };
    let (_, close) =
        [('(', ')'), ('{', '}'), ('[', ']'), ('/', '/')].into_iter().find(|(open, _)| rest.starts_with(*open))?;
    rest[1..].split(close).next()
}

fn is_name_part(character: char) -> bool {
    character.is_alphanumeric() || matches!(character, '_' | '$')
}

/// Whether a slash here starts a regular expression.
fn expects_operand(dialect: Dialect, previous: Option<&Token>) -> bool {
    match previous {
        Some(Token::Name("s" | "m" | "qr" | "tr" | "y")) => dialect == Dialect::Perl,
        Some(Token::Name(name)) => word::listed("if unless return split grep and or not when", name),
        Some(Token::Mark(mark)) => !matches!(mark, ')' | ']'),
        Some(_) => false,
        None => true,
    }
}

/// The string at the start of the text, and its length there.
fn string<'a>(dialect: Dialect, text: &str, prefix: &str) -> (Token<'a>, usize) {
    let is_triple = dialect == Dialect::Python && (text.starts_with("'''") || text.starts_with("\"\"\""));
    let (quote, rest) = text.split_at(if is_triple { 3 } else { 1 });
    let (inside, length) = closing(rest, quote).map_or((rest, text.len()), |end| (&rest[..end], end + 2 * quote.len()));
    let is_plain = quote == "'" && matches!(dialect, Dialect::Ruby | Dialect::Perl | Dialect::Php);
    let value = match (prefix.contains(['r', 'R']), is_plain) {
        (true, _) => inside.to_owned(),
        (_, true) => escapes::remove(inside, "\\'"),
        _ => escapes::decode(inside),
    };
    let value = match dialect {
        Dialect::Python if prefix.contains(['f', 'F']) => interpolated(&value, "{"),
        Dialect::JavaScript if quote == "`" => interpolated(&value, "${"),
        Dialect::Ruby if !is_plain => interpolated(&value, "#{"),
        _ => value,
    };
    let runs = quote == "`" && matches!(dialect, Dialect::Ruby | Dialect::Perl | Dialect::Php);
    (if runs { Token::Shell(value) } else { Token::Text(value) }, length)
}

fn closing(text: &str, quote: &str) -> Option<usize> {
    let is_escaped = |at: usize| text[..at].bytes().rev().take_while(|byte| *byte == b'\\').count() % 2 == 1;
    text.match_indices(quote).map(|(at, _)| at).find(|at| !is_escaped(*at))
}

/// Makes each `{…}` unknown.
fn interpolated(text: &str, opening: &str) -> String {
    let mut parts = text.split(opening);
    let mut result = parts.next().unwrap_or_default().to_owned();
    for part in parts {
        result.push(UNKNOWN);
        result.push_str(part.split_once('}').map_or(part, |(_, after)| after));
    }
    result
}
