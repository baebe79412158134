//! Finding assertions. The list is open: any call whose name says that it checks something counts.

use std::ops::Range;

use super::flow::Flow;
use super::tokens::{self, Kind, Token};
use super::{Node, Role, Syntax, Unit, flow, vacuous};

/// Words by which the name of any function says that it checks something.
const CHECKING_WORDS: &[&str] =
    &["expect", "expects", "verify", "should", "refute", "check", "fail", "fails", "raises", "throws", "ensure"];
/// Words of assertions that fail whenever they are reached, so that the condition around them is the real check.
const FAILING_WORDS: &[&str] =
    &["fail", "flunk", "error", "errorf", "fatal", "fatalf", "failf", "panic", "unreachable", "record"];
/// Starts of statements whose rest never runs.
const SHORT_CIRCUITS: &[&str] = &["false &&", "true ||", "false and", "False and", "True or"];

#[derive(Clone, Debug)]
pub struct Assertion {
    /// The index of the token that makes it one.
    pub at: usize,
    /// Its tokens. For a call that always fails, those of the condition that leads to it.
    pub span: Range<usize>,
    pub strength: Strength,
    pub effect: Effect,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Strength {
    /// It can fail the case, but is there for its value, like `unwrap`.
    Incidental,
    /// A call whose name suggests a check.
    Named,
    /// A form of a test tool.
    Firm,
}

/// What happens when the thing that an assertion checks is wrong.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Effect {
    Fails,
    /// It fails, unless the case has already returned on some condition.
    Bypassable,
    Swallowed,
    Unreachable,
    /// It holds whatever the code does.
    Vacuous,
}

impl Assertion {
    /// One that is no call, such as an expected exception in an attribute.
    pub(super) fn implied(at: usize) -> Self {
        Self { at, span: at..at + 1, strength: Strength::Firm, effect: Effect::Fails }
    }

    /// The call at a token, of a function that is known to assert.
    pub fn of_call(file: &mut Flow, at: usize) -> Self {
        let span = own_span(file.syntax.node_at(at).statement(), at);
        Self { at, span, strength: Strength::Named, effect: file.effect(at, false) }
    }
}

/// The assertions of a file, in order.
pub(super) fn find(syntax: &Syntax, units: &[Unit]) -> Vec<Assertion> {
    let mut found: Vec<(Assertion, Node)> = Vec::new();
    for at in 0..syntax.tokens.len() {
        let Some(strength) = (syntax.conventions.tests.assertion)(syntax, at).or_else(|| by_name(syntax, at)) else {
            continue;
        };
        let node = syntax.node_at(at);
        let statement = node.statement();
        if is_not_code(node, statement, at, units) {
            continue;
        }
        let lead = &syntax.tokens[statement.span().start..at];
        let is_for_its_value = || {
            lead.iter().map(Token::nesting).sum::<isize>() > 0
                || lead.iter().any(|token| matches!(token.text, "=" | ":="))
        };
        let strength = if strength == Strength::Named && is_for_its_value() { Strength::Incidental } else { strength };
        let mut assertion = Assertion { at, span: own_span(statement, at), strength, effect: Effect::Fails };
        if let Some((earlier, _)) = found.last_mut().filter(|(_, other)| *other == statement) {
            // Each link of a chain such as `.andExpect(…).andExpect(…)` is an assertion of its own.
            let is_next_link = tokens::is_member(&syntax.tokens, at)
                && syntax.tokens[at - 2].text == ")"
                && strength.min(earlier.strength) == Strength::Firm
                && syntax.tokens[earlier.at..at].iter().map(Token::nesting).sum::<isize>() == 0;
            if is_next_link {
                (earlier.span.end, assertion.span.start) = (at - 1, at - 1);
            } else if earlier.span.contains(&at) && !is_argument(syntax, at) {
                if strength > earlier.strength {
                    *earlier = assertion;
                }
                continue;
            }
        }
        found.push((assertion, statement));
    }
    let mut flow = Flow::new(syntax, found.iter().map(|(assertion, _)| assertion));
    for (assertion, statement) in &mut found {
        let always_fails = always_fails(&syntax.tokens[assertion.at..assertion.span.end.max(assertion.at + 1)]);
        assertion.effect = match always_fails {
            false if vacuous::cannot_fail(&syntax.tokens[assertion.span.clone()]) => Effect::Vacuous,
            _ if SHORT_CIRCUITS.iter().any(|lead| tokens::starts_with(statement.tokens(), lead)) => Effect::Unreachable,
            _ => flow.effect(assertion.at, always_fails),
        };
        if always_fails && let Some(condition) = flow::leading_condition(*statement) {
            assertion.span = condition;
        }
    }
    found.into_iter().map(|(assertion, _)| assertion).collect()
}

fn by_name(syntax: &Syntax, at: usize) -> Option<Strength> {
    let (token, tests) = (&syntax.tokens[at], &syntax.conventions.tests);
    if token.kind != Kind::Name {
        return (token.kind == Kind::Keyword && token.text == "assert").then_some(Strength::Firm);
    }
    let next = tokens::text_at(&syntax.tokens, at + 1);
    if token.text == "AssertionError" {
        // Outside any condition, it is more often what the test feeds to the code.
        let is_raised = matches!(syntax.node_at(at).statement().first_text(), "raise" | "throw");
        let is_checked = flow::leading_condition(syntax.node_at(at).statement()).is_some();
        return is_raised.then_some(if is_checked { Strength::Firm } else { Strength::Incidental });
    }
    // In Swift it ends a signature.
    if token.text == "throws" && next == "{" {
        return None;
    }
    let heads_block = || matches!(syntax.node_at(at).statement().role(), Role::Branch | Role::Loop);
    let is_call = matches!(next, "(" | "!") || matches!(next, "<" | "{") && !heads_block();
    let is_qualifier = matches!(next, "." | "::");
    if !is_call && !is_qualifier && !tests.has_bare_calls {
        return None;
    }
    let says_assert =
        tokens::words(token.text).any(|word| tokens::is_among(word, &["assert", "asserts", "assertions"]));
    let is_firm =
        says_assert || tokens::words(token.text).next().is_some_and(|word| tokens::is_among(word, tests.verbs));
    if is_call {
        let is_named = || tokens::words(token.text).any(|word| tokens::is_among(word, CHECKING_WORDS));
        return if is_firm { Some(Strength::Firm) } else { is_named().then_some(Strength::Named) };
    }
    let is_tool = match is_qualifier {
        true => {
            let member = tokens::text_at(&syntax.tokens, at + 2);
            let is_no_check =
                matches!(member, "Skip" | "SkipWhen" | "SkipUnless" | "Ignore" | "Inconclusive" | "New" | "Multiple");
            !is_no_check && (says_assert || token.text == "should")
        }
        false => is_firm && !matches!(next, "=" | ":" | "," | ")" | "|" | "[") && !token.text.starts_with('@'),
    };
    is_tool.then_some(Strength::Firm)
}

/// Whether the token only names something: an import, an attribute, a declaration or a case.
fn is_not_code(node: Node, statement: Node, at: usize, units: &[Unit]) -> bool {
    let next = units.partition_point(|unit| unit.span.end <= at);
    let is_in_head = units.get(next).is_some_and(|unit| unit.span.contains(&at) && at < unit.content.start);
    let mut within = node.upwards().take_while(|above| Some(*above) != statement.parent());
    is_in_head
        || within.any(|above| matches!(above.role(), Role::Import | Role::Attribute | Role::Signature))
        || node.parent().is_some_and(|parent| {
            parent.role() != Role::Call && parent.name_index() == Some(at) && parent.body().is_some()
        })
}

/// Whether the token is a named argument, which has a value of its own.
fn is_argument(syntax: &Syntax, at: usize) -> bool {
    tokens::text_at(&syntax.tokens, at + 1) == ":"
}

/// The statement, without any block of statements that follows the assertion in it.
fn own_span(statement: Node, at: usize) -> Range<usize> {
    let syntax = statement.syntax;
    if is_argument(syntax, at) {
        return syntax.node_at(at).upwards().map(Node::span).find(|span| span.end > at + 2).unwrap_or(at..at + 1);
    }
    let block = statement.children().find(|child| child.role() == Role::Block && child.span().start > at);
    statement.span().start..block.map_or(statement.span().end, |block| block.span().start)
}

/// Takes the tokens from the assertion's name on.
fn always_fails(tokens: &[Token]) -> bool {
    let name = tokens.iter().take_while(|token| token.is_word() || token.is_accessor()).take(3).last();
    let words: Vec<&str> = name
        .into_iter()
        .flat_map(|name| tokens::words(name.text))
        .filter(|word| !matches!(*word, "XCT" | "Now" | "Assertion"))
        .collect();
    let is_qualified_by_tool = tokens.get(1).is_some_and(Token::is_accessor);
    // `assert.Error(t, err)` checks an error, and `t.Error(…)` reports one.
    matches!(words[..], [word] if tokens::is_among(word, FAILING_WORDS) && !(is_qualified_by_tool && word.starts_with("Error")))
        && tokens[0].kind == Kind::Name
}
