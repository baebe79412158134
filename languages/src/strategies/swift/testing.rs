//! How Swift is tested: XCTest, Swift Testing and Quick.

use crate::testing::paths::{self, without_extension};
use crate::testing::{
    Checkout, Code, Conventions, Grammar, Head, Import, Layout, Mark, Module, Node, Role, Spot, Strength, Syntax,
    Tests, Visibility, tokens,
};

pub(crate) static CONVENTIONS: Conventions = Conventions {
    family: "swift",
    layout: Layout {
        test_side: |directory, name| {
            without_extension(name).ends_with("Tests")
                || paths::parts(directory).any(|part| part.ends_with("Tests") || part == "tests")
        },
        manifests: &["Package.swift", "*.xcodeproj/project.pbxproj"],
        test_roots,
        test_names: &["*Tests", "*Test", "*TestCase", "*Spec"],
        exempt: "Package.swift Package@* *.generated.swift *.pb.swift *.playground/ *.docc/ /Examples/ /Scripts/ /Benchmarks/ /Documentation/ /Project.swift",
        default_test,
        ..Layout::USUAL
    },
    grammar: Grammar::new(role),
    tests: Tests {
        case,
        body_marks: &[
            ("XCTExpectFailure", Mark::ExpectedFailure),
            ("try XCTExpectFailure", Mark::ExpectedFailure),
            ("withKnownIssue", Mark::ExpectedFailure),
            ("try withKnownIssue", Mark::ExpectedFailure),
            ("await withKnownIssue", Mark::ExpectedFailure),
            ("try await withKnownIssue", Mark::ExpectedFailure),
        ],
        verbs: &["expect"],
        assertion,
        ..Tests::USUAL
    },
    code: Code {
        visibility,
        extended_type,
        is_constructor: |node, _| node.kind() == "init_declaration",
        describe,
        built_ins: "init self description debugDescription hashValue hash rawValue allCases id encode localizedDescription success failure min max abs zip \
            stride print type swap with* String Character Int* UInt* Double Float* Bool Array Set Dictionary Optional Result Range Data \
            Date* URL* UUID Decimal Calendar Locale TimeZone File* Bundle JSON* Task Dispatch* NS* UI* CG* XC* Issue Equatable Hashable \
            Comparable Identifiable Codable Decodable Encodable Sendable CaseIterable Error CustomStringConvertible",
        case_markers: &["XCTestCase", "@Test"],
        may_follow_receiver: tokens::is_capitalised,
        ..Code::USUAL
    },
};

fn role(kind: &str) -> Role {
    match kind {
        "comment" | "multiline_comment" => Role::Comment,
        "line_string_literal" | "multi_line_string_literal" | "raw_string_literal" | "regex_literal" => Role::Text,
        "source_file" | "statements" | "class_body" | "enum_class_body" => Role::Block,
        "function_declaration" | "init_declaration" => Role::Function,
        "lambda_literal" | "computed_property" | "deinit_declaration" | "willset_clause" | "didset_clause" => {
            Role::Closure
        }
        "class_declaration" | "protocol_declaration" | "typealias_declaration" => Role::Type,
        "property_declaration" => Role::Variable,
        "attribute" => Role::Attribute,
        "import_declaration" => Role::Import,
        "call_expression" => Role::Call,
        "if_statement" | "guard_statement" => Role::Branch,
        "while_statement" | "for_statement" => Role::Loop,
        _ => Role::Other,
    }
}

fn case(node: Node) -> Option<Head> {
    if node.role() == Role::Call {
        let is_example = matches!(node.first_text(), "it" | "xit" | "fit" | "pending")
            && node.tokens().get(2).is_some_and(|title| title.is_string());
        return is_example.then(|| Head::titled(node).marked_if(node.first_text() == "pending", Mark::Todo));
    }
    let name = node.name()?;
    if node.attribute_names().any(|name| name == "Test") {
        return Some(Head::new(name));
    }
    // XCTest runs the instance methods of a class that take no argument.
    let class = node
        .owner()
        .filter(|owner| owner.role() == Role::Type && !owner.has_modifier("struct") && name.starts_with("test"))?;
    let has_base = class.has_modifier("extension") || class.child("inheritance_specifier").is_some();
    let is_hidden = ["private", "fileprivate", "static"].iter().any(|modifier| node.has_modifier(modifier));
    node.child("parameter")
        .is_none()
        .then(|| Head::new(name).marked_if(is_hidden, Mark::Uncollected).marked_if(!has_base, Mark::Unconventional))
}

fn assertion(syntax: &Syntax, at: usize) -> Option<Strength> {
    let previous = tokens::text_at(&syntax.tokens, at.wrapping_sub(1));
    match syntax.tokens[at].text {
        "XCTFail" => Some(Strength::Firm),
        "record" if tokens::text_at(&syntax.tokens, at.wrapping_sub(2)) == "Issue" => Some(Strength::Firm),
        "require" if previous == "#" => Some(Strength::Named),
        "waitForExpectations" | "fulfillment" | "confirmation" => Some(Strength::Named),
        "XCTUnwrap" | "XCTExpectFailure" => Some(Strength::Incidental),
        _ => None,
    }
}

fn visibility(node: Node, _name: &str) -> Visibility {
    let says = |modifiers: [&str; 2]| {
        let holders = [Some(node), node.owner().filter(|owner| owner.has_modifier("extension"))];
        holders.into_iter().flatten().any(|holder| {
            modifiers.iter().any(|word| {
                holder.has_modifier(word) && !tokens::contains(holder.modifiers(), "( set )")
                    || *word == "public" && holder.has_modifier(word)
            })
        })
    };
    match () {
        () if says(["private", "fileprivate"]) => Visibility::Private,
        () if says(["public", "open"]) => Visibility::Public,
        () => Visibility::Package,
    }
}

fn extended_type(node: Node<'_>) -> Option<&str> {
    let extension = if node.role() == Role::Type { node } else { node.owner()? };
    extension.name().filter(|_| extension.role() == Role::Type && extension.has_modifier("extension"))
}

fn describe(syntax: &Syntax, module: &mut Module) {
    let names = syntax.with_role(Role::Import).filter_map(|statement| statement.tokens().last());
    module.imports.extend(names.map(|name| Import::glob(name.text)));
    // A type that an extension declares is used by its own name.
    for node in
        syntax.with_role(Role::Type).filter(|node| node.owner().is_some_and(|owner| owner.has_modifier("extension")))
    {
        if let Some(name) = node
            .name()
            .filter(|name| visibility(node, name) > Visibility::Private && node.kind() != "typealias_declaration")
        {
            module.add_declaration(name);
            module.declarations.last_mut().into_iter().for_each(|added| added.visibility = visibility(node, name));
        }
    }
}

/// The `path:` of each test target.
fn test_roots(manifest: &str) -> Vec<String> {
    let targets = manifest.split(".testTarget(").skip(1).filter_map(|target| target.split(".target(").next());
    let roots = targets.filter_map(|target| target.split_once("path:")?.1.split('"').nth(1));
    roots.filter(|root| !root.trim_matches(['.', '/']).is_empty()).map(str::to_owned).collect()
}

fn default_test(spot: &Spot, _checkout: &dyn Checkout) -> String {
    let mut parts = paths::parts(spot.inner);
    let directory = match (parts.next(), parts.next()) {
        (Some("Sources"), Some(target)) => format!("Tests/{target}Tests"),
        (Some("Sources") | None, _) => "Tests".to_owned(),
        (Some(app), _) => format!("{app}Tests"),
    };
    paths::join(&[spot.project, &directory, &format!("{}Tests.swift", spot.stem)])
}
