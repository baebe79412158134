//! How JavaScript and TypeScript are tested: Jest, Vitest, Mocha, Jasmine, AVA, tap, Playwright, Node and Deno.

use crate::testing::paths::{passes_through, without_extension};
use crate::testing::{
    Code, Conventions, Grammar, Head, Layout, Mark, Node, Reach, Role, Strength, Syntax, Tests, Visibility, ecmascript,
    tokens,
};

const CASE_NAMES: &[&str] = &["it", "test", "specify", "xit", "xtest", "xspecify", "fit"];
/// Objects that have a `test` function.
const RUNNERS: &[&str] = &["Deno", "QUnit", "tap", "t"];
const MODIFIERS: &[&str] = &[
    "only",
    "skip",
    "each",
    "for",
    "concurrent",
    "sequential",
    "serial",
    "todo",
    "failing",
    "fails",
    "fail",
    "fixme",
    "skipIf",
    "runIf",
    "if",
    "ignore",
    "prop",
    "effect",
    "live",
    "scoped",
];
/// What `node:assert` exports, and the assertions on a case's parameter in AVA and tap.
const PLAIN_ASSERTIONS: &[&str] = &[
    "ok",
    "equal",
    "notEqual",
    "strictEqual",
    "notStrictEqual",
    "deepEqual",
    "notDeepEqual",
    "deepStrictEqual",
    "notDeepStrictEqual",
    "partialDeepStrictEqual",
    "match",
    "doesNotMatch",
    "throws",
    "doesNotThrow",
    "rejects",
    "doesNotReject",
    "ifError",
    "fail",
];
const PARAMETER_ASSERTIONS: &[&str] = &[
    "is",
    "not",
    "true",
    "false",
    "truthy",
    "falsy",
    "like",
    "regex",
    "notRegex",
    "snapshot",
    "throwsAsync",
    "notThrows",
    "notThrowsAsync",
    "pass",
    "notOk",
    "same",
    "notSame",
    "strictSame",
    "has",
    "hasStrict",
    "type",
    "error",
    "resolves",
    "resolveMatch",
    "matchSnapshot",
    "equals",
    "deepEquals",
];

pub(crate) static CONVENTIONS: Conventions = SHARED;

/// TypeScript's conventions are the same.
pub(crate) const SHARED: Conventions = Conventions {
    family: "javascript",
    layout: Layout {
        test_side,
        support: "__mocks__/ __fixtures__/",
        manifests: &["package.json", "deno.json", "deno.jsonc"],
        test_names: &[
            "*.integration.test",
            "*.unit.test",
            "*.integration.spec",
            "*.unit.spec",
            "*.test",
            "*.spec",
            "*.e2e-spec",
            "*.e2e",
            "*.cy",
            "*.test-d",
            "*-test",
            "*_test",
            "*-spec",
            "*_spec",
            "*Spec",
            "test-*",
            "test",
        ],
        index_stems: &["index", "mod"],
        exempt: "*.d.ts *.d.mts *.d.cts *.min.js *.stories.* *.generated.* *.gen.ts *_pb.js *_pb.ts __generated__/ /*.config.* \
            /*.conf.js /gulpfile.* /Gruntfile.* /*.setup.* /migrations/ /*/migrations/ /seeds/ /prisma/seed.*",
        default_test: ecmascript::default_test,
        resolve: ecmascript::resolve,
        exposure: ecmascript::exposure,
        ..Layout::USUAL
    },
    grammar: Grammar::new(role),
    tests: Tests {
        case,
        head_marks: &[
            (". todo", Mark::Todo),
            ("todo : true", Mark::Todo),
            (". failing", Mark::ExpectedFailure),
            (". fails", Mark::ExpectedFailure),
            ("fails : true", Mark::ExpectedFailure),
            ("expectFailure :", Mark::ExpectedFailure),
        ],
        body_marks: &[("test . fail", Mark::ExpectedFailure), ("t . todo", Mark::Todo), ("pending", Mark::Todo)],
        verbs: &["expect", "should"],
        assertion,
        ..Tests::USUAL
    },
    code: Code {
        visibility: |node, _| {
            let is_exported = node.ancestors().take(2).any(|above| above.kind() == "export_statement");
            if is_exported { Visibility::Public } else { Visibility::Private }
        },
        is_constructor: |_, name| name == "constructor",
        describe: ecmascript::describe,
        reach: Reach::Import,
        built_ins: "call apply bind name length prototype constructor toString valueOf hasOwnProperty then catch default mock*",
        ..Code::USUAL
    },
};

fn test_side(directory: &str, name: &str) -> bool {
    let is_marker = |part| matches!(part, "test" | "spec" | "e2e-spec" | "e2e" | "cy" | "test-d");
    let stem = without_extension(name);
    stem.split('.').skip(1).any(is_marker)
        || matches!(stem, "test" | "setupTests")
        || stem.ends_with("_test")
        || passes_through(directory, &["test", "tests", "__tests__", "__mocks__", "__fixtures__", "e2e", "cypress"])
        || directory.split('/').take_while(|part| !matches!(*part, "src" | "lib" | "app")).any(|part| part == "spec")
}

fn role(kind: &str) -> Role {
    match kind {
        "comment" | "html_comment" => Role::Comment,
        "string" | "template_string" | "regex" | "jsx_text" => Role::Text,
        "program" | "statement_block" | "class_body" | "switch_case" | "switch_default" => Role::Block,
        "function_declaration" | "generator_function_declaration" | "method_definition" => Role::Function,
        "arrow_function" | "function_expression" | "generator_function" | "class_static_block" => Role::Closure,
        "class_declaration" | "abstract_class_declaration" | "class" | "enum_declaration" => Role::Type,
        "variable_declarator" => Role::Variable,
        "decorator" => Role::Attribute,
        "import_statement" => Role::Import,
        "call_expression" => Role::Call,
        "if_statement" => Role::Branch,
        "while_statement" | "for_statement" | "for_in_statement" => Role::Loop,
        "try_statement" => Role::Try,
        "catch_clause" => Role::Catch,
        _ => Role::Other,
    }
}

fn case(call: Node) -> Option<Head> {
    let (callee, arguments) = (call.field("function")?, call.field("arguments")?);
    let first = callee.first_text();
    if first != "(" && !CASE_NAMES.contains(&first) && !RUNNERS.contains(&first) {
        return None;
    }
    // As in `(isLinux ? it : it.skip)(…)`.
    let is_chosen = callee
        .child("ternary_expression")
        .and_then(|choice| choice.field("consequence"))
        .is_some_and(|one| CASE_NAMES.contains(&one.first_text()));
    let links = tokens::split(callee.tokens(), &["."]);
    let names: Vec<&str> = links.iter().map(|link| link[0].text).skip(usize::from(RUNNERS.contains(&first))).collect();
    let (root, modifiers) = names.split_first()?;
    if !(is_chosen || CASE_NAMES.contains(root) && modifiers.iter().all(|name| MODIFIERS.contains(name))) {
        return None;
    }
    let has_title = arguments.children().next().is_some_and(|title| title.role() == Role::Text);
    let has_code = arguments.children().skip(usize::from(!modifiers.is_empty())).any(Node::is_callable)
        || has_title && arguments.children().skip(1).any(|argument| argument.kind() != "object")
        || first == "Deno";
    let options = arguments.children().filter(|argument| argument.kind() == "object");
    let is_todo = !has_code
        || options
            .flat_map(Node::children)
            .any(|pair| tokens::starts_with(pair.tokens(), "todo :") && !tokens::contains(pair.tokens(), "false"));
    let head =
        Head::titled(call).marked_if(is_todo, Mark::Todo).marked_if(modifiers.contains(&"fail"), Mark::ExpectedFailure);
    (has_code || has_title).then(|| head.marked_if(is_chosen, Mark::Conditional))
}

fn assertion(syntax: &Syntax, at: usize) -> Option<Strength> {
    let text = |index| tokens::text_at(&syntax.tokens, index);
    let name = text(at);
    if name == "expect" && text(at + 1) == "." {
        return matches!(text(at + 2), "soft" | "poll" | "element" | "unreachable" | "fail").then_some(Strength::Firm);
    }
    if text(at + 1) != "(" {
        return None;
    }
    // Testing Library's queries throw when nothing matches.
    if ["getBy", "getAllBy", "findBy", "findAllBy"].iter().any(|prefix| name.starts_with(prefix)) {
        return Some(Strength::Incidental);
    }
    if !tokens::is_member(&syntax.tokens, at) {
        let is_imported =
            || {
                syntax.tokens.iter().take(400).any(|token| {
                    token.is_string() && token.unquoted().trim_start_matches("node:").starts_with("assert")
                })
            };
        return PLAIN_ASSERTIONS
            .contains(&name)
            .then(|| if name == "fail" || is_imported() { Strength::Firm } else { Strength::Named });
    }
    let receiver = text(at.wrapping_sub(2));
    let is_case_parameter = |closure: Node| {
        let parameters = closure.field("parameters").or(closure.field("parameter"));
        parameters
            .and_then(|list| list.tokens().iter().find(|token| token.is_name()))
            .is_some_and(|first| first.text == receiver)
            && (receiver == "t"
                || closure.ancestors().nth(1).and_then(case).is_some_and(|_| {
                    !tokens::contains(closure.ancestors().nth(1).map_or(&[], |call| &call.tokens()[..3]), "each")
                }))
    };
    let is_listed = PLAIN_ASSERTIONS.contains(&name) || PARAMETER_ASSERTIONS.contains(&name);
    (is_listed && syntax.node_at(at).ancestors().filter(|node| node.is_callable()).any(is_case_parameter))
        .then_some(Strength::Firm)
}
