//! How PHP is tested: PHPUnit and Pest.

use crate::testing::paths::{self, passes_through, without_extension};
use crate::testing::{
    Checkout, Code, Conventions, Grammar, Head, Import, Layout, Mark, Module, Node, Role, Spot, Strength, Syntax,
    Target, Tests, tokens,
};

pub(crate) static CONVENTIONS: Conventions = Conventions {
    family: "php",
    layout: Layout {
        test_side: |directory, name| {
            without_extension(name).ends_with("Test") || passes_through(directory, &["tests", "Tests", "test"])
        },
        manifests: &["composer.json"],
        test_roots,
        test_names: &["*Test", "*Spec", "*Cest"],
        needs_test_name: true,
        exempt: "*.blade.php /database/ /migrations/ /config/ /routes/ /bootstrap/ /lang/ /resources/lang/ /storage/ /rector.php /ecs.php",
        default_test,
        resolve,
        ..Layout::USUAL
    },
    grammar: Grammar::new(role),
    tests: Tests {
        case,
        head_marks: &[("-> todo (", Mark::Todo), ("-> fails (", Mark::ExpectedFailure)],
        verbs: &["expect", "expects", "should", "fail"],
        assertion: |syntax, at| tokens::starts_with(&syntax.tokens[at..], "throws (").then_some(Strength::Firm),
        ..Tests::USUAL
    },
    code: Code {
        is_constructor: |_, name| name == "__construct",
        describe,
        built_ins: "class from tryFrom cases __* Exception *Exception Error *Error Throwable Closure Generator stdClass DateTime* \
            DateInterval Array* Spl* Reflection* DOM* PDO* Stringable JsonSerializable Countable IteratorAggregate Mockery",
        case_markers: &["function test", "#[Test]", "@test"],
        has_free_functions: false,
        has_namespaces: true,
        ..Code::USUAL
    },
};

fn role(kind: &str) -> Role {
    match kind {
        "comment" => Role::Comment,
        "string" | "encapsed_string" | "heredoc" | "nowdoc" | "text" => Role::Text,
        "program"
        | "compound_statement"
        | "colon_block"
        | "declaration_list"
        | "enum_declaration_list"
        | "case_statement"
        | "default_statement" => Role::Block,
        "function_definition" | "method_declaration" => Role::Function,
        "anonymous_function" | "arrow_function" | "property_hook" => Role::Closure,
        "class_declaration"
        | "interface_declaration"
        | "trait_declaration"
        | "enum_declaration"
        | "anonymous_class" => Role::Type,
        "attribute" => Role::Attribute,
        "namespace_use_declaration" => Role::Import,
        "function_call_expression" | "member_call_expression" | "scoped_call_expression" => Role::Call,
        "if_statement" | "else_if_clause" => Role::Branch,
        "while_statement" | "for_statement" | "foreach_statement" => Role::Loop,
        "try_statement" => Role::Try,
        "catch_clause" => Role::Catch,
        _ => Role::Other,
    }
}

fn case(node: Node) -> Option<Head> {
    if node.role() == Role::Call {
        let arguments = node.field("arguments").filter(|_| node.kind() == "function_call_expression")?;
        let name = node.first_text();
        // A chain such as `it('…')->expect(…)` is a case without a closure.
        let has_code = arguments.children().nth(1).is_some() || node.statement().span().end > node.span().end + 1;
        let is_case = matches!(name, "it" | "test" | "todo" | "arch") && arguments.children().next().is_some();
        return is_case.then(|| Head::titled(node).marked_if(!has_code || name == "todo", Mark::Todo));
    }
    let name = node.name().filter(|_| node.kind() == "method_declaration")?;
    let gap = node.previous().map_or(0, |previous| previous.bytes().end)..node.body()?.bytes().start;
    let has_tag = |tag: &str| {
        node.syntax
            .comments_in(gap.clone())
            .any(|comment| comment.starts_with("/**") && comment.split([' ', '\n', '*']).any(|word| word == tag))
    };
    let is_case = name.starts_with("test") || node.attribute_names().any(|name| name == "Test") || has_tag("@test");
    let is_hidden = node.has_modifier("private") || node.has_modifier("protected");
    is_case.then(|| {
        Head { asserts: has_tag("@expectedException"), ..Head::new(name) }.marked_if(is_hidden, Mark::Uncollected)
    })
}

fn describe(syntax: &Syntax, module: &mut Module) {
    for node in syntax.nodes() {
        match node.kind() {
            "namespace_definition" => {
                module.namespace = node.field("name").map(|name| tokens::joined(name.tokens())).unwrap_or_default()
            }
            "namespace_use_clause" => {
                let group =
                    node.parent().filter(|parent| parent.kind() == "namespace_use_group").and_then(Node::previous);
                let path = node
                    .tokens()
                    .iter()
                    .skip_while(|token| matches!(token.text, "function" | "const"))
                    .copied()
                    .collect::<Vec<_>>();
                let import = Import::qualified(&path, "\\");
                let parts =
                    [group.map(|prefix| tokens::joined(prefix.tokens())).unwrap_or_default(), import.module.clone()];
                module.imports.push(Import { module: parts.join("\\").trim_matches('\\').to_owned(), ..import });
            }
            "require_expression" | "require_once_expression" | "include_expression" | "include_once_expression" => {
                let file = node.tokens().iter().rfind(|token| token.is_string());
                module.imports.extend(file.map(|file| Import::glob(format!("./{}", file.unquoted()))));
            }
            // A trait's members are the class's own.
            "use_declaration" => module.add_bases(node.owner(), node.tokens()),
            _ => {}
        }
    }
}

fn test_roots(manifest: &str) -> Vec<String> {
    let manifest: serde_json::Value = serde_json::from_str(manifest).unwrap_or_default();
    let section = &manifest["autoload-dev"];
    let mapped = ["psr-4", "psr-0"].iter().filter_map(|key| section[key].as_object()).flat_map(|table| table.values());
    let lists = mapped
        .chain([&section["classmap"]])
        .flat_map(|value| value.as_array().map_or(std::slice::from_ref(value), Vec::as_slice));
    let shipped = manifest["autoload"].to_string();
    let is_apart = |root: &&str| !root.trim_matches(['.', '/']).is_empty() && !shipped.contains(&format!("\"{root}\""));
    lists.filter_map(serde_json::Value::as_str).filter(is_apart).map(str::to_owned).collect()
}

fn default_test(spot: &Spot, _checkout: &dyn Checkout) -> String {
    let (root, inner) = match spot.inner.split_once('/').unwrap_or((spot.inner, "")) {
        ("app", inner) => ("tests/Unit", inner),
        ("src" | "lib", inner) => ("tests", inner),
        _ => ("tests", spot.inner),
    };
    paths::join(&[spot.project, root, inner, &format!("{}Test.php", spot.stem)])
}

fn resolve(import: &Import, from: &str, checkout: &dyn Checkout) -> Option<Vec<Target>> {
    if import.is_glob {
        let path = paths::join(&[paths::directory(from), paths::without_extension(&import.module)]);
        return (!path.contains("vendor/")).then(|| vec![Target::Path(path)]);
    }
    let manifest = checkout.json(&paths::join(&[checkout.project_of(from), "composer.json"]))?;
    let mut prefixes = ["psr-4", "psr-0"]
        .iter()
        .filter_map(|key| manifest["autoload"][key].as_object())
        .flat_map(|table| table.keys());
    let namespace = format!("{}\\", import.module);
    prefixes.any(|prefix| !prefix.is_empty() && namespace.starts_with(prefix)).then(Vec::new)
}
