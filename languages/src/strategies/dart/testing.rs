//! How Dart is tested: `package:test`, `flutter_test` and `bloc_test`.

use crate::testing::paths::{self, passes_through, without_extension};
use crate::testing::{
    Checkout, Code, Conventions, Exposure, Grammar, Head, Import, Layout, Module, Node, Role, Spot, Strength, Syntax,
    Target, Tests, Visibility, exposure_through, tokens,
};

pub(crate) static CONVENTIONS: Conventions = Conventions {
    family: "dart",
    layout: Layout {
        test_side: |directory, name| {
            without_extension(name).ends_with("_test") && !passes_through(directory, &["lib"])
                || passes_through(directory, &["test", "integration_test", "test_driver"])
        },
        manifests: &["pubspec.yaml"],
        test_names: &["*_test"],
        needs_test_name: true,
        exempt: "*.g.dart *.freezed.dart *.gr.dart *.gen.dart *.mocks.dart *.pb*.dart /benchmark/ /hook/",
        default_test: |spot, _| {
            let inner = paths::below(spot.inner, "lib").unwrap_or(spot.inner);
            paths::join(&[spot.project, "test", inner, &format!("{}_test.dart", spot.stem)])
        },
        resolve,
        exposure,
        ..Layout::USUAL
    },
    grammar: Grammar::new(role),
    tests: Tests { case, verbs: &["expect", "verify", "fail"], assertion, ..Tests::USUAL },
    code: Code {
        visibility: |_, name| {
            if name.starts_with('_') || name == "main" { Visibility::Private } else { Visibility::Public }
        },
        extended_type: |node| {
            node.owner().filter(|owner| owner.kind() == "extension_declaration")?.field("class").map(Node::first_text)
        },
        is_constructor: |node, _| {
            node.descendants()
                .take_while(|part| part.kind() != "function_body")
                .any(|part| part.kind() == "constructor_signature")
        },
        describe,
        built_ins: "toString hashCode runtimeType new values name index print identical addTearDown setUp* tearDown* group when any* \
            equals is* has* contains* throws* emits* finds* matches closeTo greaterThan* lessThan* startsWith endsWith completion allOf \
            everyElement *Equals same predicate Object String* List Map Set Iterable Future Stream Duration DateTime Uri RegExp \
            BigInt Timeout *Exception *Error",
        sees_only_imports: true,
        ..Code::USUAL
    },
};

fn role(kind: &str) -> Role {
    match kind {
        "comment" | "documentation_comment" | "block_comment" | "documentation_block_comment" => Role::Comment,
        "string_literal" => Role::Text,
        "source_file"
        | "block"
        | "class_body"
        | "extension_body"
        | "switch_statement_case"
        | "switch_statement_default" => Role::Block,
        "function_declaration"
        | "method_declaration"
        | "getter_declaration"
        | "setter_declaration"
        | "local_function_declaration" => Role::Function,
        "function_expression" => Role::Closure,
        "class_declaration"
        | "mixin_declaration"
        | "enum_declaration"
        | "extension_declaration"
        | "extension_type_declaration" => Role::Type,
        "static_final_declaration" => Role::Variable,
        "annotation" => Role::Attribute,
        "import_or_export" | "part_directive" => Role::Import,
        "call_expression" => Role::Call,
        "if_statement" => Role::Branch,
        "while_statement" | "for_statement" => Role::Loop,
        "try_statement" => Role::Try,
        "catch_clause" => Role::Catch,
        _ if kind.ends_with("_signature") => Role::Signature,
        _ => Role::Other,
    }
}

fn case(call: Node) -> Option<Head> {
    let (name, callee) = (call.first_text(), call.field("function")?);
    let is_case_name =
        matches!(name, "test" | "testWidgets" | "testGoldens" | "testWithoutContext") || name.ends_with("Test");
    let is_direct = callee.tokens().len() == 1 || callee.kind() == "instantiation_expression";
    let arguments = call.field("arguments")?;
    let has_title = name == "test" || arguments.children().next().is_some_and(|title| title.role() == Role::Text);
    (is_case_name && is_direct && has_title && arguments.children().nth(1).is_some()).then(|| Head::titled(call))
}

/// The named arguments with which `blocTest` asserts.
fn assertion(syntax: &Syntax, at: usize) -> Option<Strength> {
    let is_label =
        matches!(syntax.tokens[at].text, "expect" | "errors") && tokens::text_at(&syntax.tokens, at + 1) == ":";
    let is_of_case = || syntax.node_at(at).ancestors().find(|node| node.role() == Role::Call).and_then(case).is_some();
    (is_label && is_of_case()).then_some(Strength::Firm)
}

fn describe(syntax: &Syntax, module: &mut Module) {
    // A named constructor is used like a static method.
    for signature in syntax.nodes().filter(|node| node.kind().ends_with("constructor_signature")) {
        let head = signature.tokens().iter().take_while(|token| token.text != "(");
        module.defined.extend(head.last().map(|name| name.text.into()));
    }
    for directive in syntax.with_role(Role::Import) {
        let is_exported = directive.first_text() != "import";
        let local = directive
            .descendants()
            .find(|node| node.field_name() == "alias")
            .map(|alias| alias.first_text().to_owned());
        // A conditional import names several files.
        for uri in directive.descendants().filter(|node| node.kind() == "uri") {
            let import = Import::of(uri.tokens().first().map_or("", |token| token.unquoted()));
            module.imports.push(Import { is_exported, is_glob: local.is_none(), local: local.clone(), ..import });
        }
    }
}

fn resolve(import: &Import, from: &str, checkout: &dyn Checkout) -> Option<Vec<Target>> {
    let module = without_extension(&import.module);
    let Some(rest) = module.strip_prefix("package:") else {
        return (!module.contains(':')).then(|| vec![Target::Path(paths::join(&[paths::directory(from), module]))]);
    };
    let (package, inner) = rest.split_once('/')?;
    let packages = checkout.packages(package, "pubspec.yaml", package_name);
    let directory = packages.iter().find(|directory| *directory == checkout.project_of(from)).or(packages.first())?;
    Some(vec![Target::Path(paths::join(&[directory, "lib", inner]))])
}

fn package_name(manifest: &str) -> Vec<String> {
    let values = manifest.lines().filter_map(|line| line.strip_prefix("name:")?.split('#').next());
    values.map(|name| name.trim().trim_matches(['"', '\'']).to_owned()).collect()
}

/// Whatever lies in `lib` outside `src` is an entry point.
fn exposure(spot: &Spot, _module: &Module, checkout: &dyn Checkout) -> Exposure {
    let (library, hidden) = (paths::join(&[spot.project, "lib"]), paths::join(&[spot.project, "lib/src"]));
    if paths::below(spot.path, &hidden).is_none() {
        return Exposure::Public;
    }
    let entries = checkout.paths_under(&library).filter(|path| paths::below(path, &hidden).is_none());
    exposure_through(entries.collect(), spot.path, checkout, resolve)
}
