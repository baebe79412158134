//! Assertions that hold whatever the code does.
//!
//! An assertion is read as a verb and its operands, so that `assertEquals(a, b)`, `expect(a).toBe(b)` and
//! `a shouldBe b` are one thing. A verb with any word that is not listed here counts as able to fail.

use super::tokens::{self, Kind, Token};

/// Words that add nothing to a verb, and the receivers of assertions.
const NEUTRAL: &[&str] = &[
    "assert",
    "assertions",
    "xct",
    "expect",
    "require",
    "should",
    "must",
    "that",
    "is",
    "to",
    "be",
    "are",
    "strict",
    "strictly",
    "deep",
    "self",
    "this",
    "static",
    "t",
    "try",
    "await",
    "later",
    "classic",
    "debug",
    "check",
    "soft",
    "and",
];
const EQUAL: &[&str] = &["equal", "equals", "eq", "eql", "same", "identical", "equivalent"];
const TRUE: &[&str] = &["true", "truthy", "ok"];
const FALSE: &[&str] = &["false", "falsy", "falsey", "refute"];
const NOTHING: &[&str] = &["null", "nil", "none", "undefined"];
const OTHER: &[&str] = &["not", "no", "error", "defined", "pass", "succeed", "anything"];
const SIZES: &[&str] = &["len", "length", "size", "count"];
/// A real assertion is seldom longer, and a longer one is not taken apart.
const MAX_TOKENS: usize = 200;

#[derive(Default)]
struct Parts<'t, 'a> {
    verb: Vec<&'a str>,
    operands: Vec<&'t [Token<'a>]>,
}

pub(super) fn cannot_fail(assertion: &[Token]) -> bool {
    if assertion.len() > MAX_TOKENS {
        return false;
    }
    if tokens::contains(assertion, "expectNotToPerformAssertions") || has_uncalled_matcher(assertion) {
        return true;
    }
    // Python's and Java's statement: a condition, and perhaps a message.
    if assertion.first().is_some_and(|first| first.kind == Kind::Keyword && first.text == "assert") {
        let condition = tokens::split(&assertion[1..], &[",", ":", ";"]).first().copied().unwrap_or_default();
        let inner = tokens::unwrapped(condition);
        let is_tuple = inner.len() < condition.len() && tokens::split(inner, &[","]).len() > 1;
        return is_tuple || truth(condition) == Some(true);
    }
    // In Kotlin, `expect(2)` checks that this is the second step.
    if tokens::starts_with(assertion, "expect (") && assertion.len() == 4 && assertion[2].kind == Kind::Literal {
        return false;
    }
    let mut parts = Parts::default();
    parts.read(assertion);
    let says = |list| parts.verb.iter().any(|word| tokens::is_among(word, list));
    // A message comes last, except in JUnit 4.
    let values: Vec<&[Token]> =
        parts.operands.iter().copied().filter(|operand| !matches!(operand, [only] if only.is_string())).collect();
    let subject = values.first().or(parts.operands.first()).copied().unwrap_or_default();
    let is_negated = says(&["not", "no"]);
    if says(&["pass", "succeed", "anything"]) {
        return !is_negated && (parts.operands.len() <= 1 && values.is_empty() || says(&["anything"]));
    }
    if says(NOTHING) || says(&["error", "defined"]) {
        let is_nothing = matches!(subject, [only] if tokens::is_among(only.text, NOTHING));
        let wants_something = is_negated != (says(&["defined"]) || says(&["error"]) && !is_negated);
        return if wants_something && !says(&["error"]) { is_constant(subject) && !is_nothing } else { is_nothing };
    }
    if says(TRUE) || says(FALSE) {
        return values.len() <= 1 && truth(subject) == Some(says(TRUE) != is_negated);
    }
    let compares = says(EQUAL) || says(&["be", "is", "expect", "that"]);
    match parts.operands[..] {
        [left, right, ..] if compares && tokens::are_equal(left, right) => !is_negated,
        [left, right] if compares && truth(right) == Some(true) && right[0].kind != Kind::Literal => {
            !is_negated && truth(left) == Some(true)
        }
        [left, right] if compares && is_constant(left) && is_constant(right) && left.len() + right.len() > 2 => true,
        [_] if lacks_matcher(assertion, &parts.verb) => true,
        _ => {
            !says(EQUAL)
                && !is_negated
                && !parts.verb.is_empty()
                && values.len() == 1
                && truth(subject) == Some(true)
                && is_plain_check(assertion, &parts)
        }
    }
}

/// What a condition comes to, if that is the same in every run.
pub(super) fn truth(condition: &[Token]) -> Option<bool> {
    let condition = tokens::unwrapped(condition);
    if condition.len() > MAX_TOKENS {
        return None;
    }
    for (operators, decisive) in [(["||", "or"], true), (["&&", "and"], false)] {
        let terms = tokens::split(condition, &operators);
        if terms.len() > 1 {
            let truths: Vec<_> = terms.into_iter().map(truth).collect();
            return truths
                .contains(&Some(decisive))
                .then_some(decisive)
                .or(truths.iter().all(Option::is_some).then_some(!decisive));
        }
    }
    for (operators, if_equal) in
        [(&["==", "===", "is", ">=", "<="][..], true), (&["!=", "!==", "is not", ">", "<"], false)]
    {
        if let [left, right] = tokens::split(condition, operators)[..] {
            let is_size = left.iter().any(|token| tokens::is_among(token.text, SIZES)) && !tokens::contains(left, "-");
            return match (condition[left.len()].text, right) {
                (">=" | "<", [zero]) if zero.text == "0" && is_size => Some(if_equal),
                (_, [not, nothing]) if not.text == "not" && is_constant(left) => Some(left[0].text != nothing.text),
                // Two calls may well differ.
                _ if tokens::are_equal(left, right) => (if_equal || !tokens::contains(left, "(")).then_some(if_equal),
                _ if is_constant(left) && is_constant(right) => compare(left, condition[left.len()].text, right),
                _ => None,
            };
        }
    }
    match condition {
        _ if condition.len() == 7 && tokens::starts_with(condition, "cfg ! ( any ( ) )") => Some(false),
        [not, rest @ ..] if matches!(not.text, "!" | "not") => truth(rest).map(|value| !value),
        [only] if only.text.eq_ignore_ascii_case("false") || matches!(only.text, "0" | "None" | "nil" | "null") => {
            Some(false)
        }
        [only] if is_constant(condition) => Some(!only.unquoted().is_empty()),
        _ => None,
    }
}

fn compare(left: &[Token], operator: &str, right: &[Token]) -> Option<bool> {
    let number = |tokens: &[Token]| tokens::joined(tokens).parse::<f64>().ok();
    // Sums of literals are written to hold, as in `1 + 1 == 2`.
    let Some(order) = number(left).zip(number(right)).and_then(|(left, right)| left.partial_cmp(&right)) else {
        return (left.len() + right.len() > 2 && operator.starts_with("==")).then_some(true);
    };
    Some(if operator.starts_with('!') {
        order.is_ne()
    } else {
        order.is_gt() && operator.starts_with('>') || order.is_lt() && operator.starts_with('<')
    })
}

fn is_constant(tokens: &[Token]) -> bool {
    let is_value = |token: &Token| match token.kind {
        Kind::Literal => !token.text.contains(['$', '{', '\\', '/']) && !token.text.starts_with('<'),
        Kind::Punctuation => matches!(token.text, "+" | "-" | "*"),
        _ => tokens::is_among(token.text, &["true", "false"]) || tokens::is_among(token.text, NOTHING),
    };
    !tokens.is_empty() && tokens.iter().all(is_value)
}

/// `expect(x)` and `assertThat(x)` check nothing until a matcher follows.
fn lacks_matcher(assertion: &[Token], verb: &[&str]) -> bool {
    let opens =
        matches!(tokens::text_at(assertion, 0), "expect" | "assertThat") && tokens::text_at(assertion, 1) == "(";
    opens && tokens::text_at(assertion, tokens::after_group(assertion, 1)).trim_matches(';').is_empty()
        || verb == ["Should"] && tokens::contains(assertion, "Should ( ) ;")
}

/// `expect(x).toBeDefined` only names its matcher.
fn has_uncalled_matcher(assertion: &[Token]) -> bool {
    let rest =
        if tokens::starts_with(assertion, "expect (") { &assertion[tokens::after_group(assertion, 1)..] } else { &[] };
    let is_matcher = tokens::text_at(rest, 1).strip_prefix("to").is_some_and(tokens::is_capitalised);
    is_matcher && matches!(tokens::text_at(rest, 2), "" | ";")
}

/// Whether the verb is a bare `assert`, `#expect` or the like, and not a matcher that takes an expected value.
fn is_plain_check(assertion: &[Token], parts: &Parts) -> bool {
    let is_matcher = parts.verb.iter().any(|word| tokens::is_among(word, &["to", "be", "should", "must"]));
    !is_matcher
        && assertion.iter().take(2).any(|token| parts.verb.first().is_some_and(|word| token.text.starts_with(word)))
}

impl<'t, 'a> Parts<'t, 'a> {
    fn read(&mut self, tokens: &'t [Token<'a>]) {
        let (mut index, mut operand_start) = (0, None);
        while index < tokens.len() {
            let token = &tokens[index];
            let is_glue = matches!(token.text, "," | ";" | "#") || token.is_accessor() && is_verb(tokens, index + 1);
            if !is_glue && !is_verb(tokens, index) {
                // An accessor after a verb leads to a matcher that is not listed.
                operand_start.get_or_insert(index);
                index = if token.nesting() > 0 { tokens::after_group(tokens, index) } else { index + 1 };
                continue;
            }
            self.operands.extend(operand_start.take().map(|start| &tokens[start..index]));
            index += 1;
            if !is_glue {
                self.verb.extend(tokens::words(token.text));
                index += usize::from(tokens::text_at(tokens, index) == "!");
                if tokens::text_at(tokens, index) == "(" {
                    let end = tokens::after_group(tokens, index);
                    self.read_arguments(&tokens[index + 1..(end - 1).max(index + 1)]);
                    index = end;
                }
            }
        }
        self.operands.extend(operand_start.map(|start| &tokens[start..]));
    }

    fn read_arguments(&mut self, arguments: &'t [Token<'a>]) {
        for argument in tokens::split(arguments, &[","]) {
            let is_matcher =
                is_verb(argument, 0) && !matches!(argument[0].text, "self" | "this") && !self.operands.is_empty();
            if is_matcher {
                self.read(argument);
            } else if !matches!(argument, [only] if only.text == "t") {
                self.operands.push(argument);
            }
        }
    }
}

fn is_verb(tokens: &[Token], index: usize) -> bool {
    let is_known = |word| [NEUTRAL, EQUAL, TRUE, FALSE, NOTHING, OTHER].iter().any(|list| tokens::is_among(word, list));
    tokens.get(index).is_some_and(|token| {
        let is_value = is_constant(&tokens[index..=index]) || matches!(token.text, "ok" | "error");
        token.is_word()
            && (!is_value || tokens::is_member(tokens, index))
            && tokens::words(token.text).next().is_some()
            && tokens::words(token.text).all(is_known)
    })
}
