//! How Kotlin is tested: as Java is, and with Kotest.

use crate::strategies::java::testing as java;
use crate::testing::{Code, Conventions, Grammar, Head, Mark, Node, Role, Tests, Visibility, tokens};

const CASE_NAMES: &[&str] = &[
    "test",
    "it",
    "should",
    "then",
    "Then",
    "expect",
    "scenario",
    "xtest",
    "xit",
    "xshould",
    "xthen",
    "xexpect",
    "xscenario",
];

pub(crate) static CONVENTIONS: Conventions = Conventions {
    family: "java",
    layout: java::LAYOUT,
    grammar: Grammar { role, repair: end_lines_before_braces },
    tests: Tests {
        case,
        head_marks: java::MARKS,
        verbs: &["verify", "fail", "expect", "should"],
        assertion: java::assertion,
        has_bare_calls: true,
        ..Tests::USUAL
    },
    code: Code {
        visibility: |node, name| match () {
            () if node.has_modifier("private") || name == "main" => Visibility::Private,
            () if node.has_modifier("internal") => Visibility::Package,
            () => Visibility::Public,
        },
        describe: java::describe,
        built_ins: "toString equals hashCode copy component* values valueOf entries name ordinal class serializer let run also apply with \
            use to take* lazy repeat require* check* error print* TODO *Of *OfNotNull *OfNulls empty* build* generateSequence \
            sequence suspend synchronized runCatching Any Unit String* Int* Long* Short* Byte* Double* Float* Boolean* Char* \
            Array* List Set Map Mutable* Hash* Linked* Pair Triple Regex Result Math System Thread Comparable Throwable *Exception *Error",
        sees_only_imports: true,
        has_namespaces: true,
        may_follow_receiver: |_| true,
        ..Code::USUAL
    },
};

fn role(kind: &str) -> Role {
    match kind {
        "line_comment" | "block_comment" => Role::Comment,
        "string_literal" | "multiline_string_literal" => Role::Text,
        "source_file" | "block" | "class_body" | "enum_class_body" | "when_entry" => Role::Block,
        "function_declaration" | "secondary_constructor" => Role::Function,
        "lambda_literal" | "anonymous_function" | "anonymous_initializer" | "getter" | "setter" => Role::Closure,
        "variable_declaration" => Role::Signature,
        "class_declaration" | "object_declaration" | "object_literal" => Role::Type,
        "property_declaration" => Role::Variable,
        "annotation" => Role::Attribute,
        "import" | "package_header" => Role::Import,
        "call_expression" => Role::Call,
        "if_expression" => Role::Branch,
        "while_statement" | "for_statement" => Role::Loop,
        "try_expression" => Role::Try,
        "catch_block" => Role::Catch,
        _ => Role::Other,
    }
}

/// The grammar wants a line end after the last member of a class, and loses the rest of the file without one.
fn end_lines_before_braces(text: &str, tree: &tree_sitter::Tree) -> Option<String> {
    (tree.root_node().has_error() && text.contains(" }")).then(|| text.replace(" }", "\n}"))
}

fn case(node: Node) -> Option<Head> {
    if node.role() == Role::Function {
        return java::case(node);
    }
    let [first, second, third, ..] = node.tokens() else { return None };
    let is_titled = first.is_string() && (second.text == "{" || third.text == "config")
        || CASE_NAMES.contains(&first.text) && second.text == "(" && third.is_string();
    let is_in_function = || node.ancestors().any(|above| above.role() == Role::Function && java::case(above).is_some());
    let has_code = tokens::text_at(node.tokens(), node.tokens().len() - 1) == "}";
    (is_titled && has_code && !is_in_function()).then(|| {
        let head = &node.tokens()[..node.tokens().iter().position(|token| token.text == "{").unwrap_or(0)];
        let titled = Head::titled(node).marked_if(first.text.starts_with('x'), Mark::Skipped);
        titled.marked_if(tokens::contains(head, "enabledIf ="), Mark::Conditional)
    })
}
