//! How Java is tested: JUnit 3 to 5 and TestNG, in Maven's and Gradle's layouts.

use crate::testing::{
    Checkout, Code, Conventions, Grammar, Head, Import, Layout, Mark, Module, Node, Role, Spot, Strength, Syntax,
    Target, Tests, Visibility, paths, tokens,
};

const CASE_ANNOTATIONS: &[&str] =
    &["Test", "ParameterizedTest", "RepeatedTest", "TestFactory", "TestTemplate", "Theory", "Property", "ArchTest"];

pub(crate) static CONVENTIONS: Conventions = Conventions {
    family: "java",
    layout: LAYOUT,
    grammar: Grammar::new(role),
    tests: Tests { case, head_marks: MARKS, verbs: VERBS, assertion, ..Tests::USUAL },
    code: Code {
        visibility: |node, _| if node.has_modifier("public") { Visibility::Public } else { Visibility::Package },
        describe,
        built_ins: "toString equals hashCode getClass compareTo clone class values valueOf name ordinal Object String* Math Integer \
            Long Short Byte Double Float Boolean Character Number System Thread* Runtime Process* Class* Enum Record Runnable \
            Iterable Comparable Cloneable Serializable AutoCloseable Throwable *Exception *Error",
        has_free_functions: false,
        sees_only_imports: true,
        has_namespaces: true,
        ..Code::USUAL
    },
};

/// Kotlin shares the layout, the annotations and the verbs.
pub(crate) const LAYOUT: Layout = Layout {
    test_side,
    manifests: &["pom.xml", "build.gradle", "build.gradle.kts"],
    test_names: &[
        "*IntegrationTest",
        "*IntegrationTests",
        "*UnitTest",
        "*Test",
        "*Tests",
        "*TestCase",
        "*IT",
        "*Spec",
        "Test*",
    ],
    plain_stem: |stem| stem.split('.').next().unwrap_or(stem),
    exempt: "*.kts buildSrc/ build-logic/ src/jmh/ db/migration/",
    default_test,
    resolve,
    ..Layout::USUAL
};
pub(crate) const MARKS: &[(&str, Mark)] = &[
    ("ExpectedToFail", Mark::ExpectedFailure),
    ("expected = AssertionError", Mark::ExpectedFailure),
    ("expectedExceptions = AssertionError", Mark::ExpectedFailure),
];
pub(crate) const VERBS: &[&str] = &["verify", "fail", "expect", "should"];

/// The source set decides, so a package that is called `test` under `src/main` is production code.
fn test_side(directory: &str, name: &str) -> bool {
    let mut previous = "";
    for part in paths::parts(directory) {
        if matches!(part, "test" | "tests") || previous == "src" && is_test_set(part) {
            return true;
        }
        if previous == "src" && (part == "main" || part.ends_with("Main")) {
            return false;
        }
        previous = part;
    }
    let stem = paths::without_extension(name);
    !paths::passes_through(directory, &["src"]) && (stem.ends_with("Test") || stem.ends_with("Tests"))
}

fn is_test_set(name: &str) -> bool {
    name == "it" || tokens::words(name).any(|word| tokens::is_among(word, &["test", "tests"]))
}

fn role(kind: &str) -> Role {
    match kind {
        "line_comment" | "block_comment" => Role::Comment,
        "string_literal" => Role::Text,
        "program"
        | "block"
        | "constructor_body"
        | "class_body"
        | "interface_body"
        | "enum_body_declarations"
        | "switch_block_statement_group"
        | "switch_rule" => Role::Block,
        "method_declaration" | "constructor_declaration" | "compact_constructor_declaration" => Role::Function,
        "lambda_expression" | "static_initializer" => Role::Closure,
        "class_declaration"
        | "interface_declaration"
        | "enum_declaration"
        | "record_declaration"
        | "annotation_type_declaration" => Role::Type,
        "annotation" | "marker_annotation" => Role::Attribute,
        "import_declaration" | "package_declaration" => Role::Import,
        "method_invocation" => Role::Call,
        "if_statement" => Role::Branch,
        "while_statement" | "for_statement" | "enhanced_for_statement" => Role::Loop,
        "try_statement" | "try_with_resources_statement" => Role::Try,
        "catch_clause" => Role::Catch,
        _ => Role::Other,
    }
}

pub(crate) fn case(node: Node) -> Option<Head> {
    let name = node.name().filter(|_| node.role() == Role::Function)?;
    let is_case_annotation = |name: &str| {
        CASE_ANNOTATIONS.contains(&name)
            || name.ends_with("Test") && !name.starts_with("Before") && !name.starts_with("After")
    };
    let class = node.owner().filter(|owner| owner.role() == Role::Type);
    // JUnit 3 goes by the name in a subclass of `TestCase`, and TestNG by an annotation on the class.
    let is_implied = |class: Node| {
        let header = &node.syntax.tokens[class.name_index().unwrap_or(class.span().start) + 1
            ..class.body().map_or(class.span().end, |body| body.span().start)];
        let uses_annotations = || {
            class
                .descendants()
                .any(|inner| inner.role() == Role::Attribute && tokens::text_at(inner.tokens(), 1) == "Test")
        };
        name.starts_with("test")
            && header.iter().any(|token| token.text.contains("Test"))
            && (header.iter().any(|token| token.text == "TestCase")
                || !uses_annotations() && !tokens::contains(&node.syntax.tokens[..class.span().start], "Test"))
            || node.has_modifier("public")
                && node.attributes().next().is_none()
                && class.attribute_names().any(|name| name == "Test")
    };
    if !node.attribute_names().any(is_case_annotation) && !class.is_some_and(is_implied) {
        return None;
    }
    let expects = |attribute: Node| {
        ["expected =", "expectedExceptions ="].iter().any(|key| tokens::contains(attribute.tokens(), key))
    };
    let head = Head { asserts: node.attributes().any(expects), ..Head::new(name) };
    let is_hidden = node.has_modifier("private")
        || node.has_modifier("static") && !node.attribute_names().any(|name| name == "ArchTest");
    // JUnit looks into an inner class only if it is annotated.
    let is_unmarked_inner = |class: Node| {
        let is_inner = if node.kind() == "method_declaration" {
            !class.has_modifier("static")
        } else {
            class.has_modifier("inner")
        };
        is_inner
            && class.kind() == "class_declaration"
            && class.owner().is_some()
            && class.attributes().next().is_none()
    };
    let head = head
        .marked_if(is_hidden, Mark::Uncollected)
        .marked_if(class.is_some_and(is_unmarked_inner), Mark::Unconventional);
    Some(head.marked_if(node.attributes().any(expects), Mark::ExpectedPanic))
}

pub(crate) fn assertion(syntax: &Syntax, at: usize) -> Option<Strength> {
    let is_call = matches!(tokens::text_at(&syntax.tokens, at + 1), "(" | "{");
    match syntax.tokens[at].text {
        name if name.starts_with("andExpect") => is_call.then_some(Strength::Firm),
        // The last step of a test harness, as in Error Prone's and IntelliJ's.
        "doTest" => is_call.then_some(Strength::Named),
        _ => None,
    }
}

pub(crate) fn describe(syntax: &Syntax, module: &mut Module) {
    for statement in syntax.with_role(Role::Import) {
        let keywords =
            statement.tokens().iter().take_while(|token| matches!(token.text, "import" | "static" | "package")).count();
        let path = &statement.tokens()[keywords..];
        match statement.first_text() {
            "package" => module.namespace = tokens::joined(path).trim_end_matches(';').to_owned(),
            _ => module.imports.push(Import::qualified(path, ".")),
        }
    }
}

fn default_test(spot: &Spot, _checkout: &dyn Checkout) -> String {
    let mut parts: Vec<String> = paths::parts(spot.inner).map(str::to_owned).collect();
    match parts.iter().position(|part| part == "src") {
        Some(at) if parts.get(at + 1).is_some_and(|set| set == "main" || set.ends_with("Main")) => {
            parts[at + 1] =
                parts[at + 1].strip_suffix("Main").map_or("test".to_owned(), |platform| format!("{platform}Test"));
        }
        Some(at) => parts[at] = "test".to_owned(),
        None => parts.insert(0, "test".to_owned()),
    }
    paths::join(&[spot.project, &parts.join("/"), &format!("{}Test.{}", spot.stem, spot.extension)])
}

/// An import is the project's own if it lies in or near the importer's package, going by the importer's path.
fn resolve(import: &Import, from: &str, _checkout: &dyn Checkout) -> Option<Vec<Target>> {
    let package = paths::parts(paths::directory(from)).skip_while(|part| !matches!(*part, "java" | "kotlin")).skip(1);
    let shared = package.clone().zip(import.module.split('.')).take_while(|(own, other)| own == other).count();
    (shared >= package.count().saturating_sub(1).clamp(2, 3)).then(Vec::new)
}
