//! How Ruby is tested: RSpec, Minitest and Shoulda.

use crate::testing::paths::{self, passes_through, without_extension};
use crate::testing::{
    Checkout, Code, Conventions, Exposure, Grammar, Head, Import, Layout, Mark, Module, Node, Role, Spot, Strength,
    Syntax, Target, Tests, tokens,
};

const CASE_NAMES: &[&str] = &[
    "it",
    "its",
    "specify",
    "example",
    "scenario",
    "test",
    "should",
    "xit",
    "xspecify",
    "xexample",
    "xscenario",
    "fit",
    "fspecify",
    "pending",
];
/// Calls that bring in cases, or are a case and its assertion at once.
const SHORTHANDS: &[&str] = &["it_behaves_like", "it_should_behave_like", "include_examples", "should", "should_not"];

pub(crate) static CONVENTIONS: Conventions = Conventions {
    family: "ruby",
    layout: Layout {
        test_side,
        support: "factories/",
        manifests: &["Gemfile", "*.gemspec"],
        test_names: &["*_spec", "*_test", "test_*", "spec_*"],
        needs_test_name: true,
        also_covers: |directory, stem| {
            let reaches_by_url = passes_through(directory, &["requests", "functional", "controllers", "integration"]);
            reaches_by_url.then(|| format!("{}_controller", stem.trim_end_matches("_request")))
        },
        exempt: "db/migrate/ /db/ /config/ Rakefile Gemfile Guardfile Capfile Vagrantfile Podfile Fastfile Brewfile Dangerfile *.gemspec \
            *.podspec *.rake *.ru *.jbuilder *.builder *_pb.rb extconf.rb",
        default_test,
        resolve,
        exposure: |_, _, _| Exposure::Public,
        ..Layout::USUAL
    },
    grammar: Grammar::new(role),
    tests: Tests {
        case,
        head_marks: &[
            (":pending", Mark::Todo),
            ("pending :", Mark::Todo),
            (", if :", Mark::Conditional),
            (", unless :", Mark::Conditional),
        ],
        body_marks: &[("pending", Mark::Todo)],
        verbs: &["expect", "expects", "should", "refute", "must", "wont", "flunk"],
        assertion: |syntax, at| (syntax.tokens[at].text == "is_expected").then_some(Strength::Firm),
        has_bare_calls: true,
        ..Tests::USUAL
    },
    code: Code {
        is_constructor: |_, name| name == "initialize",
        describe,
        built_ins: "new class name to_s to_h to_a inspect dup clone freeze frozen? nil? is_a? respond_to? send public_send method tap then hash \
            eql? equal? instance_* stub* any_instance present? blank? try Object Class Module Kernel Comparable Enumerable Struct \
            Data String* Symbol Integer Float Rational BigDecimal Array Hash Set Range Regexp Proc Time Date* File* Dir IO Pathname \
            Tempfile Thread Process Random Math JSON YAML URI ENV RSpec Minitest Rails *Error Exception",
        has_free_functions: false,
        may_follow_receiver: tokens::is_capitalised,
        ..Code::USUAL
    },
};

fn test_side(directory: &str, name: &str) -> bool {
    let stem = without_extension(name);
    let is_in_code = passes_through(directory, &["app", "lib"]);
    let mut outside_code = paths::parts(directory).take_while(|part| !matches!(*part, "app" | "lib"));
    outside_code.any(|part| matches!(part, "spec" | "test" | "tests" | "features"))
        || (stem.ends_with("_spec") || stem.ends_with("_test"))
            && (!is_in_code || passes_through(directory, &["spec", "test"]))
}

fn role(kind: &str) -> Role {
    match kind {
        "comment" => Role::Comment,
        "string" | "heredoc_body" | "regex" | "simple_symbol" | "delimited_symbol" | "string_array"
        | "symbol_array" | "subshell" | "uninterpreted" => Role::Text,
        "program" | "body_statement" | "block_body" | "then" | "else" | "do" | "begin" | "ensure" => Role::Block,
        "method" | "singleton_method" => Role::Function,
        "block" | "do_block" => Role::Closure,
        "class" | "module" => Role::Type,
        "call" => Role::Call,
        "if" | "unless" | "elsif" | "if_modifier" | "unless_modifier" => Role::Branch,
        "while" | "until" | "for" => Role::Loop,
        "rescue_modifier" => Role::Try,
        "rescue" => Role::Catch,
        _ => Role::Other,
    }
}

fn case(node: Node) -> Option<Head> {
    if node.role() == Role::Function {
        let name = node.name().filter(|name| node.kind() == "method" && name.starts_with("test_"))?;
        let earlier = std::iter::successors(node.previous(), |node| node.previous());
        let section = earlier.filter(|node| node.kind() == "identifier").map(Node::first_text).next();
        return Some(Head::new(name).marked_if(matches!(section, Some("private" | "protected")), Mark::Uncollected));
    }
    let name = node.first_text();
    if node.field("receiver").is_some()
        || node.statement() != node && node.parent().is_none_or(|parent| parent.role() != Role::Branch)
    {
        return None;
    }
    let has_block = node.field("block").is_some();
    if SHORTHANDS.contains(&name) && (!has_block || name != "should") {
        let is_placeholder = name == "should" && node.tokens().len() == 2 && node.tokens()[1].is_string();
        let head = node.field("arguments").map_or(String::new(), |arguments| tokens::joined(arguments.tokens()));
        return Some(Head { asserts: true, ..Head::new(head) }.marked_if(is_placeholder, Mark::Todo));
    }
    // Inside a hook, `pending` marks the cases and is not one.
    let is_case = CASE_NAMES.contains(&name)
        && (has_block || name != "pending" && node.tokens().get(1).is_some_and(|title| title.is_string()));
    is_case.then(|| Head::titled(node).marked_if(!has_block || name == "pending", Mark::Todo))
}

/// Only a class or module that holds code itself is declared, so that a namespace links to nothing.
fn describe(syntax: &Syntax, module: &mut Module) {
    module.declarations.retain(|declaration| module.types.iter().all(|facts| facts.name != declaration.name));
    for node in syntax.nodes() {
        let holder = node.owner().filter(|owner| node.is_callable() && owner.role() == Role::Type).and_then(Node::name);
        if let Some(name) =
            holder.filter(|name| !matches!(*name, "ClassMethods" | "InstanceMethods") && !module.declares(name))
        {
            module.add_declaration(name);
        }
        let Some(arguments) = node.field("arguments").filter(|_| node.role() == Role::Call) else { continue };
        let file = arguments.tokens().iter().find(|token| token.is_string()).map(|token| token.unquoted());
        match node.first_text() {
            "require" => module.imports.extend(file.map(Import::glob)),
            "require_relative" => module.imports.extend(file.map(|file| Import::glob(format!("./{file}")))),
            "include" | "extend" | "prepend" => module.add_bases(node.owner(), arguments.tokens()),
            _ => {}
        }
    }
}

fn default_test(spot: &Spot, checkout: &dyn Checkout) -> String {
    let inner = paths::below(spot.inner, "app").or_else(|| paths::below(spot.inner, "lib")).unwrap_or(spot.inner);
    let has = |directory| checkout.has_directory(&paths::join(&[spot.project, directory]));
    let names_rspec =
        || checkout.settings(&paths::join(&[spot.project, "Gemfile"])).is_some_and(|gems| gems.contains("rspec"));
    let root = if has("spec") || !has("test") && names_rspec() { "spec" } else { "test" };
    paths::join(&[spot.project, root, inner, &format!("{}_{root}.rb", spot.stem)])
}

fn resolve(import: &Import, from: &str, checkout: &dyn Checkout) -> Option<Vec<Target>> {
    let module = import.module.trim_end_matches(".rb");
    if module.starts_with('.') {
        return Some(vec![Target::Path(paths::join(&[paths::directory(from), module]))]);
    }
    let top = paths::parts(module).next()?;
    let roots = ["lib", "app", ""].map(|root| paths::join(&[checkout.project_of(from), root]));
    let holds_top = |root: &&String| {
        let path = paths::join(&[root, top]);
        checkout.has_file(&format!("{path}.rb")) || top != module && checkout.has_directory(&path)
    };
    let targets: Vec<_> =
        roots.iter().filter(holds_top).map(|root| Target::Path(paths::join(&[root, module]))).collect();
    (!targets.is_empty()).then_some(targets)
}
