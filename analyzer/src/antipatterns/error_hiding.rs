//! Errors that are caught or returned, and then dropped.

use std::ops::Range;

use hooks_languages::syntax::{Token, TokenKind};
use hooks_languages::{Outline, Source};

use super::{Hit, added, at_words, scripts};
use crate::shell::listed;
use crate::{Change, ChangeSet, FileRule, Finding};

const HANDLE_IT: &str = "Handle the error, log it or pass it on. If one kind is expected and harmless, catch only that \
                         kind, and say why in a comment in the block.";
const CHECK_IT: &str = "Check the error, and handle it or return it.";
/// Go functions whose last result is no error.
const WITHOUT_ERROR: &str = "Cut CutPrefix CutSuffix Lookup LookupEnv Load LoadOrStore LoadAndDelete Caller Date Clock Zone \
                             Split Modf Frexp Deadline BasicAuth BinarySearch WithCancel WithTimeout WithDeadline";
/// A header or a statement with more tokens than this is not followed.
const MAX_TOKENS: usize = 64;

pub struct ErrorHiding {
    pub checks_shell: bool,
}

impl FileRule for ErrorHiding {
    fn check(&self, changes: &[&Change], _: &ChangeSet) -> Vec<Finding> {
        let is_covered = |change: &&&Change| {
            change.language().is_some() || self.checks_shell && scripts::is_shell(&change.place.relative)
        };
        changes.iter().filter(is_covered).flat_map(|change| added(change, find)).collect()
    }
}

fn find(source: &Source, bytes: Range<usize>) -> Vec<Hit> {
    match source.language().map(|language| language.name) {
        None => scripts::hidden_errors(source.code(), bytes),
        Some("python") => at_words(source, bytes, &["except"], &|outline, _, at| silent_except(outline, at)),
        Some("go") => {
            at_words(source, bytes, &["nil", "_"], &|outline, word, at| [empty_check, blank_error][word](outline, at))
        }
        Some("rust" | "ruby") => Vec::new(),
        Some(_) => at_words(source, bytes, &["catch"], &|outline, _, at| empty_catch(outline, at)),
    }
}

fn hit(at: usize, what: &str, remedy: &'static str) -> Hit {
    Hit { at, what: what.to_owned(), remedy }
}

/// A comment counts as content: it is how a deliberate choice is recorded.
fn is_empty_block(outline: Outline, token: &Token) -> bool {
    let is_blank = || {
        outline
            .text
            .get(token.inside())
            .is_some_and(|inside| inside.trim_start_matches([' ', '\t', '\n', ';']).is_empty())
    };
    token.kind == TokenKind::Group && token.text == "{" && is_blank()
}

fn silent_except(outline: Outline, at: usize) -> Option<Hit> {
    let colon = outline.siblings_after(at).take(MAX_TOKENS).find(|token| token.text == ":")?;
    let body = outline.token_after(colon.end)?;
    let end = if body.text == "pass" {
        body.end
    } else {
        outline.text[body.start..].starts_with("...").then_some(body.start + 3)?
    };
    let column = |at: usize| at - outline.line(at).start;
    if outline.token_after(end).is_some_and(|next| column(next.start) > column(at)) {
        return None;
    }
    let mut caught = outline.words(at + "except".len()..colon.start).peekable();
    let is_broad = caught.peek().is_none() || caught.any(|name| matches!(name, "Exception" | "BaseException"));
    let is_explained = outline.comments(colon.end).next().is_some_and(|comment| comment.start < outline.line(end).end);
    (is_broad || !is_explained).then(|| hit(at, "This `except` block drops the error without a trace.", HANDLE_IT))
}

fn empty_catch(outline: Outline, at: usize) -> Option<Hit> {
    let mut rest = outline.siblings_after(at).skip(1).take(MAX_TOKENS);
    if matches!(outline.text_before(at), "." | "?.") {
        let callback: Vec<_> =
            outline.siblings_after(rest.next().filter(|call| call.text == "(")?.start + 1).take(MAX_TOKENS).collect();
        let is_function = callback.iter().any(|token| matches!(token.text, "=>" | "function"));
        return (is_function && is_empty_block(outline, callback.iter().rfind(|token| token.text != ",")?))
            .then(|| hit(at, "This `.catch` drops the error without a trace.", HANDLE_IT));
    }
    // Dart has `on Type catch`. Any other `catch` that follows no block is a method's name.
    let mut before = outline.siblings_before(at).map(|token| token.text);
    if before.next() != Some("{") && !before.take(5).any(|text| text == "on") {
        return None;
    }
    let block = rest.find(|token| matches!(token.text, "{" | ";"))?;
    is_empty_block(outline, &block)
        .then(|| hit(at, "This empty `catch` block drops the error without a trace.", HANDLE_IT))
}

/// `err != nil {}`, in either order.
fn empty_check(outline: Outline, at: usize) -> Option<Hit> {
    let mut rest = outline.siblings_after(at).skip(1);
    let (name, block) = match rest.next()? {
        operator if operator.text == "!=" => (rest.next()?, rest.next()?),
        block => (outline.token_before(outline.token_before(at).filter(|token| token.text == "!=")?.start)?, block),
    };
    let is_error = name.text.starts_with("err") || name.text.ends_with("Err");
    (is_error && is_empty_block(outline, &block)).then(|| hit(name.start, "This error check does nothing.", CHECK_IT))
}

/// By convention the error is a call's last result. A map, a channel, an assertion and `range` give none.
fn blank_error(outline: Outline, at: usize) -> Option<Hit> {
    let comma = outline.token_before(at).filter(|token| token.text == ",")?;
    let operator = outline.token_after(at + 1).filter(|token| matches!(token.text, ":=" | "="))?;
    let mut value: Vec<Token> = Vec::new();
    for token in outline.siblings_after(operator.end).take(MAX_TOKENS) {
        let is_complete = value.last().is_some_and(|last| last.kind != TokenKind::Punctuation);
        if token.text == ";" || is_complete && !outline.is_on_one_line(value[value.len() - 1].end..token.start) {
            break;
        }
        value.push(token);
    }
    let [.., callee, call] = value[..] else { return None };
    let is_other = value.iter().any(|token| matches!(token.text, "range" | "<" | ","))
        || call.text != "("
        || callee.text == "."
        || listed(WITHOUT_ERROR, callee.text)
        || callee.text.contains("Rune")
        || matches!(outline.text_before(comma.start), "err" | "ctx");
    (!is_other).then(|| hit(at, "This `_` throws away the error that the call returns.", CHECK_IT))
}
