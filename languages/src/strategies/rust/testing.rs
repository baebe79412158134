//! How Rust is tested: libtest, and the attributes and macros that build on it.

use crate::testing::paths::{self, passes_through, without_extension};
use crate::testing::{
    Checkout, Code, Conventions, Exposure, Grammar, Head, Import, Layout, Mark, Module, Node, Role, Spot, Strength,
    Syntax, Target, Tests, Token, Visibility, tokens,
};

pub(crate) static CONVENTIONS: Conventions = Conventions {
    family: "rust",
    layout: Layout {
        test_side: |directory, name| {
            let stem = without_extension(name);
            stem == "tests" || stem.ends_with("_tests") || passes_through(directory, &["tests"])
        },
        manifests: &["Cargo.toml"],
        test_names: &["*_tests", "*_test", "test_*", "tests"],
        index_stems: &["mod", "lib"],
        exempt: "/build.rs /xtask/ /migrations/",
        resolve,
        exposure,
        ..Layout::USUAL
    },
    grammar: Grammar { role, repair: unwrap_item_macros },
    tests: Tests { case, assertion, may_be_inline: true, ..Tests::USUAL },
    code: Code {
        visibility,
        extended_type,
        is_constructor: |_, name| name == "new",
        is_test_only,
        describe,
        built_ins: "drop Some None Ok Err Self String Vec Box Option Result Default From Into Iterator size_of* clone to_string \
            to_owned into try_into from try_from default eq ne cmp partial_cmp fmt hash unwrap* expect* is_ok is_err is_some \
            is_none ok err map* and_then as_ref as_mut borrow* await parse from_str",
        case_markers: &["test]", "test(", "test_case", "test)"],
        sees_only_imports: true,
        ..Code::USUAL
    },
};

fn role(kind: &str) -> Role {
    match kind {
        "line_comment" | "block_comment" => Role::Comment,
        "string_literal" | "raw_string_literal" => Role::Text,
        "source_file" | "block" | "declaration_list" | "match_arm" => Role::Block,
        "function_item" | "macro_definition" => Role::Function,
        "closure_expression" => Role::Closure,
        "struct_item" | "enum_item" | "union_item" | "trait_item" | "type_item" | "impl_item" => Role::Type,
        "const_item" | "static_item" => Role::Variable,
        "attribute_item" => Role::Attribute,
        "use_declaration" => Role::Import,
        "call_expression" => Role::Call,
        "if_expression" => Role::Branch,
        "while_expression" | "for_expression" => Role::Loop,
        _ => Role::Other,
    }
}

/// A macro's arguments are flat tokens. Blanking the `name! {` and `}` around items lets the grammar read them.
fn unwrap_item_macros(text: &str, tree: &tree_sitter::Tree) -> Option<String> {
    let mut repaired: Option<Vec<u8>> = None;
    let mut lists = vec![tree.root_node()];
    while let Some(list) = lists.pop() {
        for item in list.named_children(&mut list.walk()) {
            lists.extend(item.child_by_field_name("body").filter(|body| body.kind() == "declaration_list"));
            let item = if item.kind() == "expression_statement" { item.named_child(0)? } else { item };
            let arguments = item.named_children(&mut item.walk()).last().filter(|_| item.kind() == "macro_invocation");
            let Some(arguments) =
                arguments.filter(|arguments| text[arguments.byte_range()].starts_with('{') && !arguments.has_error())
            else {
                continue;
            };
            if arguments
                .children(&mut arguments.walk())
                .any(|token| matches!(token.kind(), "fn" | "struct" | "enum" | "impl" | "mod" | "use" | "trait"))
            {
                let bytes = repaired.get_or_insert_with(|| text.as_bytes().to_vec());
                bytes[item.start_byte()..=arguments.start_byte()].fill(b' ');
                bytes[arguments.end_byte() - 1] = b' ';
            }
        }
    }
    String::from_utf8(repaired?).ok()
}

fn is_test_attribute(name: &str) -> bool {
    matches!(name, "test" | "rstest" | "test_case" | "test_matrix" | "quickcheck" | "proptest")
        || name.ends_with("_test")
}

fn case(node: Node) -> Option<Head> {
    let name = node.name().filter(|_| node.role() == Role::Function)?;
    let is_template = node.kind() == "macro_definition" && tokens::contains(node.tokens(), "test ]");
    let is_conditional_test = |attribute: Node| {
        tokens::contains(attribute.tokens(), "cfg_attr") && tokens::contains(attribute.tokens(), "test ) ]")
    };
    if !is_template && !node.attribute_names().any(is_test_attribute) && !node.attributes().any(is_conditional_test) {
        return None;
    }
    let conditions = || {
        let inner = node
            .ancestors()
            .flat_map(|holder| holder.children().take_while(|child| child.kind() == "inner_attribute_item"));
        let all = node.upwards().flat_map(Node::attributes).chain(inner).map(Node::tokens);
        all.filter(|text| tokens::starts_with(text, "# [ cfg (") || tokens::starts_with(text, "# ! [ cfg ("))
    };
    let is_never = conditions()
        .any(|text| ["( any ( ) )", "( false )", "( FALSE )"].iter().any(|never| tokens::contains(text, never)));
    let is_conditional = conditions().any(|text| !tokens::contains(text, "cfg ( test )"));
    let asserts = node.attribute_names().any(|name| name == "should_panic");
    let head = Head { asserts, ..Head::new(name) }.marked_if(is_never, Mark::Uncollected);
    Some(head.marked_if(asserts, Mark::ExpectedPanic).marked_if(is_conditional, Mark::Conditional))
}

fn assertion(syntax: &Syntax, at: usize) -> Option<Strength> {
    match (syntax.tokens[at].text, tokens::text_at(&syntax.tokens, at + 1)) {
        ("panic" | "unreachable", "!") => Some(Strength::Firm),
        ("unwrap_err" | "expect_err", "(") => Some(Strength::Named),
        ("unwrap" | "expect", "(") => Some(Strength::Incidental),
        ("?", _) => (syntax.node_at(at).kind() == "try_expression").then_some(Strength::Incidental),
        _ => None,
    }
}

fn visibility(node: Node, _name: &str) -> Visibility {
    match node.child("visibility_modifier").map(|modifier| modifier.tokens().len()) {
        Some(1) => Visibility::Public,
        Some(_) => Visibility::Package,
        None if node.attribute_names().any(|name| name == "macro_export") => Visibility::Public,
        None => Visibility::Private,
    }
}

fn extended_type(node: Node<'_>) -> Option<&str> {
    let target = node.owner().filter(|owner| owner.kind() == "impl_item")?.field("type")?;
    target
        .tokens()
        .iter()
        .take_while(|token| token.text != "<")
        .filter(|token| token.is_name())
        .last()
        .map(|token| token.text)
}

fn is_test_only(node: Node) -> bool {
    let is_gate = |attribute: Node| {
        ["cfg ( test )", "cfg ( all ( test"].iter().any(|gate| tokens::contains(attribute.tokens(), gate))
    };
    let is_item =
        node.role() != Role::Attribute && node.previous().is_some_and(|previous| previous.role() == Role::Attribute);
    is_item && (node.attributes().any(is_gate) || node.attribute_names().any(is_test_attribute))
        || node.parent().is_none()
            && node.children().take_while(|child| child.kind() == "inner_attribute_item").any(is_gate)
}

fn describe(syntax: &Syntax, module: &mut Module) {
    let path = syntax.source.path();
    let children =
        if paths::file_name(path) == "main.rs" { paths::directory(path) } else { CONVENTIONS.module_path(path) };
    for node in syntax.nodes() {
        if let Some(tree) = node.field("argument").filter(|_| node.role() == Role::Import) {
            let is_exported = visibility(node, "") == Visibility::Public;
            module.imports.extend(flatten(tree.tokens()).into_iter().map(|import| Import { is_exported, ..import }));
        } else if let Some(name) = node.name().filter(|_| node.kind() == "mod_item" && node.body().is_none()) {
            let is_for_tests = is_test_only(node) || name == "tests";
            let exposure = if is_for_tests {
                Exposure::TestsOnly
            } else {
                Exposure::internal_if(visibility(node, name) != Visibility::Public)
            };
            module.submodules.push((name.to_owned(), exposure));
            let chosen = node
                .attributes()
                .find(|attribute| tokens::starts_with(attribute.tokens(), "# [ path ="))
                .and_then(|attribute| attribute.tokens().get(4));
            module.test_files.extend(match chosen {
                _ if !is_for_tests => Vec::new(),
                Some(file) => vec![paths::join(&[paths::directory(path), file.unquoted()])],
                None => vec![paths::join(&[children, &format!("{name}.rs")]), paths::join(&[children, name, "mod.rs"])],
            });
        } else if let Some(implemented) = node.field("trait").filter(|_| node.kind() == "impl_item") {
            // A trait may bring methods that the `impl` does not spell out.
            let target = node.field("type").map_or("", Node::first_text);
            let bases = module.types.iter_mut().find(|own| own.name == target).map(|own| &mut own.bases);
            let name = implemented
                .tokens()
                .iter()
                .take_while(|token| token.text != "<")
                .last()
                .map(|token| token.text.to_owned());
            bases.into_iter().for_each(|bases| {
                bases.extend(name.clone().filter(|name| !matches!(name.as_str(), "Display" | "Debug" | "Drop")))
            });
        }
    }
}

/// The imports of a `use` tree, one for each leaf.
fn flatten(tree: &[Token]) -> Vec<Import> {
    let (mut imports, mut path, mut starts) = (Vec::new(), Vec::new(), Vec::new());
    for token in tree.iter().map(Some).chain([None]) {
        match token.map_or(",", |token| token.text) {
            "{" => starts.push(path.len()),
            separator @ ("," | "}") => {
                let start = starts.last().copied().unwrap_or_default();
                if path.len() > start {
                    let is_self = tokens::text_at(&path, path.len() - 1) == "self" && path.len() > 2;
                    imports.push(Import::qualified(&path[..path.len() - 2 * usize::from(is_self)], "::"));
                }
                if separator == "}" {
                    starts.pop();
                }
                path.truncate(starts.last().copied().unwrap_or_default());
            }
            _ => path.extend(token.copied()),
        }
    }
    imports
}

fn resolve(import: &Import, from: &str, checkout: &dyn Checkout) -> Option<Vec<Target>> {
    let mut parts = import.module.split("::").chain(import.name.as_deref()).filter(|part| !part.is_empty());
    let own = CONVENTIONS.module_path(from);
    let root = match parts.next()? {
        "crate" => paths::join(&[checkout.project_of(from), "src"]),
        "self" => own.to_owned(),
        "super" => paths::directory(own).to_owned(),
        name => paths::join(&[checkout.packages(name, "Cargo.toml", crate_names).first()?, "src"]),
    };
    let path = paths::join(&[
        &root,
        &parts.map(|part| if part == "super" { ".." } else { part }).collect::<Vec<_>>().join("/"),
    ]);
    // A glob says nothing of what a test uses.
    Some(if import.is_glob {
        Vec::new()
    } else {
        vec![Target::Path(paths::directory(&path).to_owned()), Target::Path(path)]
    })
}

fn crate_names(manifest: &str) -> Vec<String> {
    manifest.lines().filter_map(|line| Some(line.strip_prefix("name")?.split('"').nth(1)?.replace('-', "_"))).collect()
}

/// A private `mod`, or one below a private `mod`, from which no `pub use` takes anything.
fn exposure(spot: &Spot, module: &Module, checkout: &dyn Checkout) -> Exposure {
    let own = CONVENTIONS.module_path(spot.path);
    let takes_from_it = |import: &Import| {
        let names_it = import.module.rsplit("::").next() == Some(spot.stem)
            || import.name.as_deref().is_some_and(|name| name == spot.stem || module.declares(name));
        import.is_exported && names_it
    };
    let (mut child, mut declared) = (own, Vec::new());
    for parent in paths::ancestors(own).take_while(|parent| parent.len() > spot.project.len()) {
        let (index, main) =
            (checkout.find(&Target::Path(parent.to_owned()), spot.path), paths::join(&[parent, "main.rs"]));
        for file in index.into_iter().chain([main.as_str()]).filter_map(|file| checkout.module(file)) {
            if file.imports.iter().any(takes_from_it) {
                return Exposure::Public;
            }
            declared.extend(
                file.submodules
                    .iter()
                    .filter(|(name, _)| name == paths::file_name(child))
                    .map(|(_, exposure)| (*exposure, child == own)),
            );
        }
        child = parent;
    }
    let is_declared = declared.iter().any(|(_, is_own)| *is_own);
    match [Exposure::TestsOnly, Exposure::Internal]
        .into_iter()
        .find(|wanted| declared.iter().any(|(exposure, _)| exposure == wanted))
    {
        Some(exposure) => exposure,
        // Until its `mod` line is written, its own items tell.
        None => Exposure::internal_if(
            !is_declared
                && spot.stem != "main"
                && module.declarations.iter().all(|name| name.visibility != Visibility::Public),
        ),
    }
}
