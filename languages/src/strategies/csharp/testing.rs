//! How C# is tested: xUnit, NUnit and MSTest.

use crate::testing::paths::{self, without_extension};
use crate::testing::{
    Checkout, Code, Conventions, Grammar, Head, Import, Layout, Mark, Module, Node, Role, Spot, Syntax, Tests,
    Visibility, tokens,
};

pub(crate) static CONVENTIONS: Conventions = Conventions {
    family: "csharp",
    layout: Layout {
        test_side,
        manifests: &["*.csproj"],
        test_roots: |project| {
            let is_for_tests = ["Microsoft.NET.Test.Sdk", "MSTest.Sdk", "<IsTestProject>true"]
                .iter()
                .any(|mark| project.contains(mark));
            is_for_tests.then(String::new).into_iter().collect()
        },
        is_paired,
        test_names: &[
            "*UnitTests",
            "*IntegrationTests",
            "*Tests",
            "*Test",
            "*Specs",
            "*Spec",
            "*Facts",
            "*Fixture",
            "*Should",
        ],
        plain_stem: |stem| stem.split('.').next().unwrap_or(stem),
        exempt: "Migrations/ *.g.cs *.g.i.cs *.Designer.cs *.designer.cs *.generated.cs *.csx *.razor *.cshtml /Samples/ /Benchmarks/",
        default_test,
        ..Layout::USUAL
    },
    grammar: Grammar::new(role),
    tests: Tests { case, verbs: &["should", "verify", "received"], ..Tests::USUAL },
    code: Code {
        visibility: |node, _| match () {
            () if node.has_modifier("file") || node.has_modifier("private") => Visibility::Private,
            () if node.has_modifier("public") && node.owner().is_none_or(|class| class.has_modifier("public")) => {
                Visibility::Public
            }
            () => Visibility::Package,
        },
        extended_type: |node| {
            let first = node
                .field("parameters")
                .and_then(|list| list.children().next())
                .filter(|first| first.first_text() == "this")?;
            first.field("type").map(Node::first_text)
        },
        describe,
        built_ins: "ToString Equals GetHashCode GetType CompareTo Deconstruct ConfigureAwait HasFlag Invoking Awaiting Object Setup* Returns* \
            Math* String* Int* Double Decimal Convert Enum* Array* List Dictionary HashSet Queue Stack Tuple Date* Time* Guid Uri Random \
            Regex Encoding CultureInfo Console Environment Path File* Directory* Memory* Task* ValueTask Thread* Cancellation* Json* \
            Is Has Does It Mock Substitute Record Func Action IDisposable IEquatable IComparable *Exception",
        case_markers: &["[Fact", "[Theory", "[Test"],
        has_free_functions: false,
        has_namespaces: true,
        may_follow_receiver: tokens::is_capitalised,
        ..Code::USUAL
    },
};

fn test_side(directory: &str, name: &str) -> bool {
    let is_test_project = |part: &str| {
        part.ends_with("Tests")
            || part.split('.').any(|word| matches!(word, "Test" | "Tests" | "Specs" | "test" | "tests"))
    };
    without_extension(name).ends_with("Tests") || paths::parts(directory).any(is_test_project)
}

fn role(kind: &str) -> Role {
    match kind {
        "comment" | "preproc_region" | "preproc_endregion" | "preproc_pragma" => Role::Comment,
        "string_literal"
        | "verbatim_string_literal"
        | "raw_string_literal"
        | "interpolated_string_expression"
        | "character_literal" => Role::Text,
        "compilation_unit" | "block" | "declaration_list" | "switch_section" | "file_scoped_namespace_declaration" => {
            Role::Block
        }
        "method_declaration" | "constructor_declaration" | "local_function_statement" => Role::Function,
        "lambda_expression"
        | "anonymous_method_expression"
        | "accessor_declaration"
        | "arrow_expression_clause"
        | "operator_declaration"
        | "conversion_operator_declaration"
        | "destructor_declaration" => Role::Closure,
        "class_declaration"
        | "struct_declaration"
        | "record_declaration"
        | "interface_declaration"
        | "enum_declaration"
        | "delegate_declaration" => Role::Type,
        "attribute" => Role::Attribute,
        "using_directive" => Role::Import,
        "invocation_expression" => Role::Call,
        "if_statement" => Role::Branch,
        "while_statement" | "for_statement" | "foreach_statement" => Role::Loop,
        "try_statement" => Role::Try,
        "catch_clause" => Role::Catch,
        _ => Role::Other,
    }
}

fn case(node: Node) -> Option<Head> {
    let name = node.name().filter(|_| node.kind() == "method_declaration")?;
    let attributes = || node.attribute_names().map(|name| name.trim_end_matches("Attribute"));
    let is_xunit = attributes().any(|name| name.ends_with("Fact") || name.ends_with("Theory"));
    let is_mstest = attributes().any(|name| name.ends_with("TestMethod"));
    if !is_xunit
        && !is_mstest
        && !attributes().any(|name| matches!(name, "Test" | "TestCase" | "TestCaseSource" | "Property"))
    {
        return None;
    }
    let is_unmarked_class =
        |class: Node| !class.attribute_names().any(|name| name.contains("TestClass")) && !class.has_modifier("partial");
    let expects = attributes().any(|name| name == "ExpectedException");
    let has_result = node.attributes().any(|attribute| tokens::contains(attribute.tokens(), "ExpectedResult ="));
    // Only xUnit runs a method that is not public.
    let head = Head { asserts: expects || has_result, ..Head::new(name) }
        .marked_if(!is_xunit && !node.has_modifier("public"), Mark::Uncollected);
    let is_passed_over =
        |class: Node| is_mstest && is_unmarked_class(class) || is_xunit && class.has_modifier("internal");
    Some(
        head.marked_if(node.owner().is_some_and(is_passed_over), Mark::Unconventional)
            .marked_if(expects, Mark::ExpectedPanic),
    )
}

fn describe(syntax: &Syntax, module: &mut Module) {
    let namespace =
        syntax.nodes().find(|node| node.kind().ends_with("namespace_declaration")).and_then(|node| node.field("name"));
    module.namespace = namespace.map(|name| tokens::joined(name.tokens())).unwrap_or_default();
    let used = syntax.with_role(Role::Import).filter_map(|directive| directive.children().last());
    module.imports.extend(used.map(|name| Import::glob(tokens::joined(name.tokens()))));
}

fn project_file<'a>(project: &str, checkout: &'a dyn Checkout) -> Option<&'a str> {
    checkout.manifests().find(|path| paths::directory(path) == project && paths::extension(path) == "csproj")
}

/// A test project is paired by a `ProjectReference`, or by its name.
fn is_paired(tests: &str, sources: &str, checkout: &dyn Checkout) -> bool {
    let (Some(test_file), Some(source_file)) = (project_file(tests, checkout), project_file(sources, checkout)) else {
        return true;
    };
    let (text, name) = (checkout.settings(test_file).unwrap_or_default(), paths::file_name(source_file));
    text.split(['/', '\\', '"']).any(|part| part == name) || is_named_after(test_file, source_file)
}

fn is_named_after(test_file: &str, source_file: &str) -> bool {
    let name = |path| paths::file_name(without_extension(path));
    name(test_file).rsplit_once('.').is_some_and(|(subject, _)| subject == name(source_file))
        && test_side(name(test_file), "")
}

fn default_test(spot: &Spot, checkout: &dyn Checkout) -> String {
    let own = project_file(spot.project, checkout);
    let others = || {
        checkout.manifests().filter(|path| paths::extension(path) == "csproj" && own.is_some_and(|own| own != *path))
    };
    let paired = others().find(|path| own.is_some_and(|own| is_named_after(path, own))).or_else(|| {
        others().find(|path| {
            test_side(paths::directory(path), "") && is_paired(paths::directory(path), spot.project, checkout)
        })
    });
    let project = paired.map(|path| paths::directory(path).to_owned()).unwrap_or_else(|| {
        let name = format!("{}.Tests", own.map_or("Project", |own| paths::file_name(without_extension(own))));
        let above = paths::directory(spot.project);
        paths::join(&[
            above,
            if paths::file_name(above) == "src" {
                "../tests"
            } else if spot.project.is_empty() {
                "tests"
            } else {
                ""
            },
            &name,
        ])
    });
    paths::join(&[&project, spot.inner, &format!("{}Tests.cs", spot.stem)])
}
