//! Skips, which the suppression catalogue finds, as marks on cases.

use std::ops::Range;

use super::{Mark, Node, Role, Syntax};
use crate::{Category, Scope};

/// Every skip and conditional skip, with the tokens that it covers.
pub(super) fn find(syntax: &Syntax) -> Vec<(Mark, Range<usize>)> {
    let source = syntax.source;
    let token_at = |offset| syntax.tokens.partition_point(|token| token.offset < offset);
    if source.candidates().iter().all(|candidate| !candidate.category.is_about_tests()) {
        return Vec::new();
    }
    let marks = source.suppressions().into_iter().filter_map(|skip| {
        let mark = match skip.category {
            Category::TestSkip => Mark::Skipped,
            Category::TestConditional => Mark::Conditional,
            _ => return None,
        };
        let (covered, at) = (source.covered(skip), token_at(skip.directive.start));
        let covered = token_at(covered.start)..token_at(covered.end);
        if skip.scope == Scope::File {
            return Some((mark, 0..syntax.tokens.len()));
        }
        // A tag in a comment has no token of its own.
        if syntax.tokens.get(at).is_none_or(|token| token.offset >= skip.directive.end) {
            return Some((mark, covered));
        }
        Some((mark, reach(syntax.node_at(at))?))
    });
    marks.collect()
}

/// What a skip covers: the item that its attribute is on, the group or case that it heads, or the code that it ends.
fn reach(node: Node) -> Option<Range<usize>> {
    let statement = node.statement();
    let within = || node.upwards().take_while(|above| Some(*above) != statement.parent());
    // A skipped row of a table leaves the other rows live.
    let is_row = |above: Node| match above.role() {
        Role::Call => super::tokens::starts_with(above.tokens(), "pytest . param") || above.first_text() == "param",
        Role::Attribute => matches!(above.first_text(), "InlineData" | "MemberData" | "TestCase" | "DataRow"),
        _ => false,
    };
    if within().any(is_row) {
        let siblings =
            within().find(|above| above.role() == Role::Attribute).and_then(Node::owner).map(Node::attribute_names);
        return siblings
            .is_some_and(|mut names| names.nth(1).is_none())
            .then(|| super::cases::marked_by_head(node))
            .flatten();
    }
    let holds_code = |statement: Node| {
        statement
            .descendants()
            .any(|inner| inner.is_callable() && inner.body().is_some() || inner.kind() == "lambda_literal")
    };
    let is_case = |above: Node| above.role() == Role::Call && (node.syntax.conventions.tests.case)(above).is_some();
    let is_head = within().any(|above| above.role() == Role::Attribute)
        || statement.first_text() == "pytestmark"
        || statement.descendants().take(4).chain([statement]).any(is_case)
        || holds_code(statement) && statement.role() != Role::Branch;
    if is_head {
        return super::cases::marked_by_head(node);
    }
    let Some(function) = statement.ancestors().find(|above| above.is_callable()) else {
        return Some(0..node.syntax.tokens.len());
    };
    let whole = if function.role() == Role::Function { function } else { function.statement() };
    let name = whole.name().filter(|_| whole.role() == Role::Function).unwrap_or(whole.first_text());
    // A skip in a set-up hook covers the cases beside it.
    let is_hook = super::tokens::words(name)
        .next()
        .is_some_and(|word| super::tokens::is_among(word, &["before", "set", "setup"]))
        || super::tokens::starts_with(whole.tokens(), "test . beforeEach");
    Some(if is_hook { whole.statement().parent().unwrap_or(whole) } else { whole }.span())
}
