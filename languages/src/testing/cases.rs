//! The cases of a test file, and the helpers beside them.

use std::ops::Range;

use super::{Assertion, Node, Role, Syntax, assertions, flow, tokens};

/// What a strategy says of a node that is a case.
pub(crate) struct Head {
    pub name: String,
    pub mark: Option<Mark>,
    /// Whether the head itself asserts, as `#[should_panic]` does.
    pub asserts: bool,
}

/// What keeps a case from plainly running and passing.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Mark {
    Skipped,
    Todo,
    /// The runner does not see it.
    Uncollected,
    ExpectedFailure,
    /// The runner sees it only through a subclass, or with settings of the project's own.
    Unconventional,
    /// It passes by failing, which is a weakening only if its body stays as it was.
    ExpectedPanic,
    Conditional,
}

pub struct TestFile<'a> {
    pub syntax: &'a Syntax<'a>,
    /// The cases and the functions beside them, in order, and last of all the rest of the file.
    pub units: Vec<Unit>,
}

/// A case, a helper, or the code outside both.
#[derive(Debug)]
pub struct Unit {
    pub name: String,
    /// The indices of its tokens, attributes included.
    pub span: Range<usize>,
    /// The part of `span` that follows its name or title.
    pub content: Range<usize>,
    pub case: Option<Case>,
    pub assertions: Vec<Assertion>,
}

#[derive(Debug)]
pub struct Case {
    /// The names of the classes or groups around it.
    pub group: String,
    /// The function that defines it, if one does: a suite that other files can run.
    pub suite: Option<String>,
    /// Sorted, so the gravest comes first.
    pub marks: Vec<Mark>,
}

impl Head {
    pub fn new(name: impl Into<String>) -> Self {
        Self { name: name.into(), mark: None, asserts: false }
    }

    pub fn marked_if(self, applies: bool, mark: Mark) -> Self {
        Self { mark: self.mark.or(applies.then_some(mark)), ..self }
    }

    /// A case that is written as a call: its title is the first string before its code.
    pub fn titled(call: Node) -> Self {
        Self::new(title(call).map_or("", |index| call.syntax.tokens[index].unquoted()))
    }
}

impl Unit {
    /// Whether it is a case that the runner runs, at least somewhere.
    pub fn is_live(&self) -> bool {
        self.case.as_ref().is_some_and(|case| case.marks.first().is_none_or(|mark| *mark > Mark::Uncollected))
    }

    pub fn group(&self) -> &str {
        self.case.as_ref().map_or("", |case| &case.group)
    }

    pub fn marks(&self) -> &[Mark] {
        self.case.as_ref().map_or(&[], |case| &case.marks)
    }
}

impl<'a> TestFile<'a> {
    pub fn read(syntax: &'a Syntax<'a>) -> Self {
        let mut cases = Vec::new();
        syntax.walk(|node| {
            let head =
                matches!(node.role(), Role::Function | Role::Call).then(|| (syntax.conventions.tests.case)(node));
            head.flatten().map(|head| cases.push((node, head))).is_none()
        });
        let holds_case = |node: Node| {
            let next = cases.partition_point(|(case, _)| case.span().end <= node.span().start);
            cases.get(next).is_some_and(|(case, _)| case.span().start < node.span().end)
        };
        let is_source_file = !syntax.conventions.is_test_side(syntax.source.path());
        let is_production = |node: Node| {
            is_source_file
                && syntax.conventions.has_inline_tests()
                && !node.upwards().any(syntax.conventions.code.is_test_only)
        };
        let mut units = Vec::new();
        syntax.walk(|node| {
            let Some(name) = helper_name(node).filter(|_| !holds_case(node)) else { return true };
            if !is_production(node) {
                units.push(unit(node, name.to_owned()));
            }
            false
        });
        let marks = marks(syntax);
        for (node, head) in cases {
            let mut case = unit(node, head.name);
            let is_inherited = node.owner().is_some_and(|class| class.has_modifier("abstract"));
            let own = [head.mark, flow::condition_around(node), is_inherited.then_some(Mark::Unconventional)]
                .into_iter()
                .flatten();
            let at = case.content.start.min(case.span.end.saturating_sub(1));
            let covering = marks.iter().filter(|(_, span)| span.contains(&at));
            let mut marks: Vec<Mark> = own.chain(covering.map(|(mark, _)| *mark)).collect();
            marks.sort();
            case.case = Some(Case {
                group: group(node),
                suite: node.ancestors().find_map(helper_name).map(str::to_owned),
                marks,
            });
            if head.asserts {
                case.assertions.push(Assertion::implied(case.span.start));
            }
            units.push(case);
        }
        units.sort_by_key(|unit| unit.span.start);
        let mut rest = Unit { name: String::new(), span: 0..0, content: 0..0, case: None, assertions: Vec::new() };
        for assertion in assertions::find(syntax, &units) {
            let next = units.partition_point(|unit| unit.span.end <= assertion.at);
            match units.get_mut(next).filter(|unit| unit.span.contains(&assertion.at)) {
                Some(unit) => unit.assertions.push(assertion),
                None if is_production(syntax.node_at(assertion.at)) => {}
                None => rest.assertions.push(assertion),
            }
        }
        units.push(rest);
        Self { syntax, units }
    }

    pub fn cases(&self) -> impl Iterator<Item = &Unit> {
        self.units.iter().filter(|unit| unit.case.is_some())
    }

    pub fn tokens(&self, span: &Range<usize>) -> &'a [tokens::Token<'a>] {
        &self.syntax.tokens[span.clone()]
    }

    /// The tokens of test code, without imports. In a source with tests inside, those of its cases and their helpers.
    pub fn code(&self) -> Vec<Range<usize>> {
        let conventions = self.syntax.conventions;
        if conventions.has_inline_tests() && !conventions.is_test_side(self.syntax.source.path()) {
            return self.units.iter().map(|unit| unit.span.clone()).collect();
        }
        let (mut spans, mut start) = (Vec::new(), 0);
        for import in self.syntax.with_role(Role::Import) {
            spans.push(start..import.span().start.max(start));
            start = import.span().end.max(start);
        }
        spans.push(start..self.syntax.tokens.len());
        spans
    }
}

fn helper_name(node: Node<'_>) -> Option<&str> {
    let holds_closure = node.role() == Role::Variable && node.children().last().is_some_and(Node::is_callable);
    (node.role() == Role::Function || holds_closure).then(|| node.name()).flatten()
}

fn unit(node: Node, name: String) -> Unit {
    let is_call = node.role() == Role::Call;
    let whole = if is_call { node.statement() } else { node };
    // A chain such as `it(…)->todo()` is part of the case, and a loop around it is not.
    let whole = if whole.span().start == node.span().start { whole } else { node };
    let start = node.attributes().map(|attribute| attribute.span().start).fold(whole.span().start, usize::min);
    let label = if is_call { title(node) } else { node.name_index() };
    let content = label.unwrap_or(node.span().start) + 1..whole.span().end;
    Unit { name, span: start..whole.span().end, content, case: None, assertions: Vec::new() }
}

/// The first string of a call that is not in a table of `.each(…)`, or in its code.
fn title(call: Node) -> Option<usize> {
    let after_table =
        call.field("arguments").filter(|_| call.field("function").is_some_and(|callee| callee.role() == Role::Call));
    let head = after_table.unwrap_or(call).descendants().take_while(|node| !node.is_callable());
    head.filter(|node| node.role() == Role::Text).map(|node| node.span().start).next()
}

fn group(case: Node) -> String {
    let names = case.ancestors().filter_map(|node| match node.role() {
        Role::Type => node.name(),
        Role::Call if node.span().start != case.span().start => {
            title(node).map(|index| node.syntax.tokens[index].unquoted())
        }
        _ => None,
    });
    names.collect::<Vec<_>>().join(" < ")
}

/// Every mark in a file, with the tokens that it covers.
fn marks(syntax: &Syntax) -> Vec<(Mark, Range<usize>)> {
    let tests = &syntax.conventions.tests;
    let mut marks = super::skips::find(syntax);
    for index in 0..syntax.tokens.len() {
        let opens = |(pattern, _): &&(&str, Mark)| tokens::starts_with(&syntax.tokens[index..], pattern);
        if let Some((_, mark)) = tests.head_marks.iter().find(opens) {
            marks.extend(marked_by_head(syntax.node_at(index)).map(|span| (*mark, span)));
        }
        if let Some((pattern, mark)) = tests.body_marks.iter().find(opens) {
            let statement = syntax.node_at(index).statement();
            // A variable may have the same name.
            let follower = tokens::text_at(statement.tokens(), pattern.split(' ').count());
            let is_call = !matches!(follower, "=" | "." | "<<" | "+=" | "[");
            let function = statement.ancestors().find(|node| node.is_callable());
            if let Some(function) = function.filter(|_| is_call && statement.span().start == index) {
                let whole = if function.role() == Role::Function { function } else { function.statement() };
                marks.push((*mark, whole.span()));
            }
        }
    }
    marks
}

/// The item that an attribute is on, or else the statement that holds the mark.
pub(super) fn marked_by_head(node: Node) -> Option<Range<usize>> {
    let statement = node.statement();
    let within = node.upwards().take_while(|above| !above.is_callable() && above.role() != Role::Block);
    if let Some(attribute) = within.filter(|above| above.role() == Role::Attribute).last() {
        let is_item = |node: &Node| matches!(node.role(), Role::Function | Role::Type);
        let after =
            std::iter::successors(attribute.next(), |node| node.next()).find(|node| node.role() != Role::Attribute);
        let is_beside = after.is_some_and(|next| is_item(&next) || next.kind() == "mod_item");
        return if is_beside { after } else { attribute.owner() }.map(Node::span);
    }
    // pytest applies these variables to the whole module or class.
    if matches!(statement.first_text(), "pytestmark" | "__test__") {
        statement.parent().map(Node::span)
    } else {
        Some(statement.span())
    }
}
