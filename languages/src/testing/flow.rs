//! Whether an assertion is reached, and whether its failure gets out.

use std::ops::Range;

use rustc_hash::FxHashMap;

use super::tokens::{self, Token};
use super::vacuous::truth;
use super::{Assertion, Effect, Mark, Node, Role, Syntax};

const EXITS: &[&str] = &["return", "return@", "continue", "break", "next"];
/// Words in the name of an exception type that takes in a failed assertion.
const BROAD_TYPES: &[&str] = &[
    "Exception",
    "BaseException",
    "Throwable",
    "Error",
    "StandardError",
    "Object",
    "TestFailure",
    "ComparisonFailure",
    "XunitException",
    "ExpectationNotMetError",
    "ExpectationFailedException",
];
/// What a handler does to pass a failure on.
const RETHROWS: &[&str] = &["throw", "raise", "rethrow", "reject"];
/// Calls that turn a failure inside them into a value.
const SWALLOWING_CALLS: &[&str] = &["suppress", "runCatching", "catch_unwind"];

/// The control flow of one file.
pub struct Flow<'a> {
    pub(super) syntax: &'a Syntax<'a>,
    /// The token of each assertion, in order.
    assertions: Vec<usize>,
    /// For a block, by its first token and length: where it is first left for certain, and first on a condition.
    exits: FxHashMap<Range<usize>, [Option<usize>; 2]>,
}

impl<'a> Flow<'a> {
    pub fn new<'b>(syntax: &'a Syntax<'a>, assertions: impl Iterator<Item = &'b Assertion>) -> Self {
        let mut assertions: Vec<usize> = assertions.map(|assertion| assertion.at).collect();
        assertions.sort_unstable();
        Self { syntax, assertions, exits: FxHashMap::default() }
    }

    /// What becomes of the assertion at a token. One that `always_fails` is often meant to be passed by.
    pub(super) fn effect(&mut self, at: usize, always_fails: bool) -> Effect {
        let mut effect = Effect::Fails;
        let mut inner = self.syntax.node_at(at);
        for outer in inner.ancestors() {
            if is_dead_branch(outer, inner) || is_never_called(outer) {
                return Effect::Unreachable;
            }
            if !always_fails && self.swallows(outer, inner) {
                effect = Effect::Swallowed;
            }
            if holds_statements(outer) {
                let [certain, conditional] =
                    self.exits(outer).map(|exit| exit.is_some_and(|exit| exit <= inner.span().start));
                if certain {
                    return Effect::Unreachable;
                }
                if conditional && !always_fails && effect == Effect::Fails {
                    effect = Effect::Bypassable;
                }
            }
            if outer.role() == Role::Function {
                break;
            }
            inner = outer;
        }
        effect
    }

    fn exits(&mut self, block: Node) -> [Option<usize>; 2] {
        if let Some(known) = self.exits.get(&block.span()) {
            return *known;
        }
        let mut exits = [None, None];
        for statement in block.children() {
            let taken = |branch: Node| condition(branch).is_some_and(|(value, _)| value == Some(true));
            if is_exit(statement) || statement.role() == Role::Branch && taken(statement) && leaves(statement).is_some()
            {
                exits[0] = Some(statement.span().end);
                break;
            }
            if exits[1].is_none() && self.is_silent_guard(statement, block) {
                exits[1] = Some(statement.span().end);
            }
        }
        // A block of one statement may span the same tokens as a block inside it.
        if block.children().nth(1).is_some() {
            self.exits.insert(block.span(), exits);
        }
        exits
    }

    /// A conditional `return` that reports nothing, and is not there to narrow a type after an assertion.
    fn is_silent_guard(&self, statement: Node, block: Node) -> bool {
        let inner = statement.children().next().filter(|_| statement.role() == Role::Other).unwrap_or(statement);
        if !matches!(inner.role(), Role::Branch | Role::Try)
            || leaves(inner).is_none_or(|exit| !exit.first_text().starts_with("return"))
        {
            return false;
        }
        let exit_block = leaves(inner).and_then(Node::parent).unwrap_or(inner);
        if self.any_within(exit_block.span()) || condition(inner).is_some_and(|(value, _)| value == Some(false)) {
            return false;
        }
        let tested = condition(inner).map_or(&[][..], |(_, node)| node.tokens());
        let narrows = |earlier: Node| {
            let is_tested = |token: &Token| token.is_name() && tested.iter().any(|other| other.text == token.text);
            self.any_within(earlier.span()) && earlier.tokens().iter().any(is_tested)
        };
        let returns_value = leaves(inner).is_some_and(|exit| {
            exit.tokens().iter().skip(1).any(|token| token.is_name() && token.text != "Ok")
                && exit.first_text() != "return@"
        });
        block.role() != Role::Loop && !returns_value && !statement.previous().is_some_and(narrows)
    }

    fn any_within(&self, span: Range<usize>) -> bool {
        self.assertions.get(self.assertions.partition_point(|at| *at < span.start)).is_some_and(|at| *at < span.end)
    }

    /// Whether `outer` catches the failure of an assertion in its part `inner`, and lets the case pass.
    fn swallows(&self, outer: Node, inner: Node) -> bool {
        let is_silent = |handler: &[Token], span| !self.any_within(span) && !passes_on(handler);
        if inner.role() == Role::Catch
            || matches!(inner.kind(), "finally_clause" | "finally_block" | "ensure" | "else_clause" | "else")
        {
            return false;
        }
        let is_ruby_body = outer.role() == Role::Block
            && outer.children().last().is_some_and(|last| matches!(last.kind(), "rescue" | "ensure" | "else"));
        if outer.role() == Role::Try || is_ruby_body {
            let is_guarded = is_ruby_body
                || outer.children().find(|child| child.role() == Role::Block).is_none_or(|body| body == inner);
            return is_guarded
                && handlers(outer).any(|(types, body)| {
                    let handler = &self.syntax.tokens[body.clone()];
                    is_broad(&self.syntax.tokens[types])
                        && is_silent(handler, body)
                        && !self.is_checked_later(outer, handler)
                });
        }
        let head = &self.syntax.tokens[outer.span().start..inner.span().start];
        let is_wrapper = (outer.role() == Role::Call || outer.kind() == "with_statement") && head.len() < 40;
        let wraps_code =
            inner.role() == Role::Block || inner.is_callable() || inner.descendants().take(3).any(Node::is_callable);
        let names = |list: &[&str]| head.iter().any(|token| list.contains(&token.text));
        let is_dropped =
            || outer.statement().span().start == outer.span().start || outer.statement().first_text() == "let";
        let tail = &self.syntax.tokens[inner.span().end..outer.span().end];
        is_wrapper && wraps_code && (names(&["AssertionError"]) || names(SWALLOWING_CALLS) && is_dropped())
            || outer.role() == Role::Call
                && tokens::text_at(inner.tokens(), inner.tokens().len().wrapping_sub(1)) == "catch"
                && is_silent(tail, inner.span().end..outer.span().end)
                && tokens::contains(tail, "=>")
    }

    /// Whether a handler keeps the failure in a variable, for an assertion after the `try`.
    fn is_checked_later(&self, attempt: Node, handler: &[Token]) -> bool {
        let rest = attempt.span().end..attempt.statement().parent().map_or(0, |block| block.span().end);
        tokens::contains(handler, "=") && self.any_within(rest)
    }
}

/// The condition of the `if` in which a statement stands, as the indices of its tokens.
pub(super) fn leading_condition(statement: Node) -> Option<Range<usize>> {
    let near = statement.upwards().take_while(|node| !node.is_callable() && node.role() != Role::Catch).take(5);
    let branch = near.into_iter().find(|node| node.role() == Role::Branch)?;
    let (_, condition) = condition(branch)?;
    let start = branch.field("initializer").unwrap_or(condition).span().start;
    Some(start..condition.span().end)
}

/// What an `if` around the definition of a case makes of it.
pub(super) fn condition_around(case: Node) -> Option<Mark> {
    let steps = || case.upwards().zip(case.ancestors());
    if steps().any(|(inner, outer)| is_dead_branch(outer, inner)) {
        return Some(Mark::Uncollected);
    }
    case.ancestors().any(|node| node.role() == Role::Branch).then_some(Mark::Conditional)
}

fn holds_statements(node: Node) -> bool {
    node.role() == Role::Block || node.kind() == "lambda_literal"
}

fn is_exit(statement: Node) -> bool {
    let is_variable = statement.first_text() == "next" && statement.kind() != "next";
    let is_conditional = statement.role() == Role::Branch;
    EXITS.contains(&statement.first_text()) && !is_variable && !is_conditional
        || tokens::starts_with(statement.tokens(), "Assert . Pass (")
}

/// The statement with which a branch, or the handler of a `try`, leaves its function.
fn leaves(node: Node<'_>) -> Option<Node<'_>> {
    let holders = node.children().filter(|child| node.role() == Role::Branch || child.role() == Role::Catch);
    holders.into_iter().find_map(|holder| {
        let is_block = |node: &Node| node.role() == Role::Block || node.role() == Role::Catch;
        std::iter::successors(Some(holder), |node| node.children().last().filter(|_| is_block(node)))
            .last()
            .filter(|last| is_exit(*last))
    })
}

/// Whether a branch or loop is entered, if that is always the same, and the node that decides it.
fn condition(branch: Node<'_>) -> Option<(Option<bool>, Node<'_>)> {
    let node =
        branch.field("condition").or_else(|| branch.children().next().filter(|_| branch.role() == Role::Branch))?;
    let is_inverted =
        branch.kind().starts_with("unless") || branch.kind().starts_with("until") || branch.first_text() == "guard";
    // Swift's grammar gives a pattern, or a list of conditions, as several nodes.
    let is_whole = !branch.tokens().iter().take(2).any(|token| token.text == "case")
        && tokens::text_at(&node.syntax.tokens, node.span().end) != ",";
    Some((truth(node.tokens()).filter(|_| is_whole).map(|value| value != is_inverted), node))
}

fn is_dead_branch(outer: Node, inner: Node) -> bool {
    if holds_statements(outer) {
        return is_switched_off(inner);
    }
    if !matches!(outer.role(), Role::Branch | Role::Loop) {
        return false;
    }
    let Some((Some(value), decider)) = condition(outer) else {
        let head = &outer.syntax.tokens[outer.span().start..inner.span().start];
        let is_empty = |pattern| tokens::contains(head, pattern);
        return outer.role() == Role::Loop
            && inner.role() == Role::Block
            && ["in [ ] :", "of [ ] )", "in ( ) :", "range ( 0 )"].into_iter().any(is_empty);
    };
    let is_else = matches!(inner.first_text(), "else" | "elif" | "elsif" | "elseif")
        || tokens::text_at(&outer.syntax.tokens, inner.span().start.wrapping_sub(1)) == "else"
        || inner.previous().is_some_and(|previous| previous.kind() == "else");
    let is_else = is_else && outer.first_text() != "guard";
    inner != decider && inner.field_name() != "initializer" && outer.first_text() != "do" && value == is_else
}

/// Whether a statement is never compiled: it stands after `#if false`, or under `#[cfg(any())]`.
fn is_switched_off(statement: Node) -> bool {
    const REACH: usize = 32;
    let is_gate = |node: Node| {
        ["# [ cfg ( any ( ) )", "# [ cfg ( false )"].iter().any(|off| tokens::starts_with(node.tokens(), off))
    };
    if statement.previous().is_some_and(is_gate) {
        return true;
    }
    let earlier = std::iter::successors(statement.previous(), |node| node.previous()).take(REACH);
    let directive =
        earlier.into_iter().find(|node| matches!(node.kind(), "directive" | "preproc_if" | "preproc_endif"));
    directive.is_some_and(|node| {
        node.tokens().iter().any(|token| token.text == "false") && !tokens::contains(node.tokens(), "!")
    })
}

/// A function that is declared inside another, and that nothing there names.
fn is_never_called(node: Node) -> bool {
    let is_bound_closure = node.role() == Role::Variable && node.children().last().is_some_and(Node::is_callable);
    if node.role() != Role::Function && !is_bound_closure {
        return false;
    }
    let is_statement =
        node.statement().span().end <= node.span().end + 1 && node.statement().span().start + 1 >= node.span().start;
    let is_local =
        node.parent().is_some_and(|parent| !parent.kind().contains("class") && !parent.kind().contains("object"));
    let Some((owner, name)) = node.owner().filter(|owner| owner.is_callable()).zip(node.name()) else { return false };
    is_statement
        && is_local
        && node.attributes().next().is_none()
        && !matches!(node.kind(), "method" | "singleton_method" | "method_declaration")
        && owner.tokens().iter().filter(|token| token.text == name).nth(1).is_none()
}

/// For each handler of a `try`: the tokens that say what it catches, and those of its code.
fn handlers(attempt: Node) -> impl Iterator<Item = (Range<usize>, Range<usize>)> {
    let guarded = attempt.children().find(|child| child.role() == Role::Block).or(attempt.children().next());
    attempt.children().filter_map(move |child| {
        if child.role() == Role::Catch
            && child.next().is_none_or(|next| child.body().is_some() || next.role() != Role::Block)
        {
            let body = child.body().map_or(child.span().end..child.span().end, Node::span);
            return Some((child.span().start..body.start, body));
        }
        // Dart puts the type, the clause and the block side by side, and Ruby's modifier has only a value.
        let is_loose = attempt.role() == Role::Try && Some(child) != guarded && child.role() == Role::Block;
        let before = std::iter::successors(child.previous(), |node| node.previous())
            .take_while(|node| node.role() != Role::Block);
        let start = before.last().map_or(child.span().start, |first| first.span().start);
        (is_loose || child.field_name() == "handler")
            .then(|| (if is_loose { start } else { child.span().start }..child.span().start, child.span()))
    })
}

fn is_broad(clause: &[Token]) -> bool {
    let mut types = clause.iter().filter(|token| token.is_name() && tokens::is_capitalised(token.text)).peekable();
    types.peek().is_none() || types.any(|token| BROAD_TYPES.contains(&token.text) || token.text.contains("Assert"))
}

fn passes_on(handler: &[Token]) -> bool {
    let hands_over = |run: &[Token]| run[0].text == "done" && run[1].text == "(" && run[2].text != ")";
    handler.iter().any(|token| RETHROWS.contains(&token.text)) || handler.windows(3).any(hands_over)
}
