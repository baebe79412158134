//! How Go is tested: `testing`, testify and Ginkgo.

use crate::testing::paths::{self, passes_through, without_extension};
use crate::testing::{
    Checkout, Code, Conventions, Exposure, Grammar, Head, Import, Layout, Mark, Module, Node, Reach, Role, Strength,
    Syntax, Target, Tests, Visibility, tokens,
};

/// The suffixes by which the toolchain picks a file for a platform, and a few that are habit.
const PLATFORMS: &[&str] = &[
    "aix",
    "android",
    "darwin",
    "dragonfly",
    "freebsd",
    "illumos",
    "ios",
    "js",
    "linux",
    "netbsd",
    "openbsd",
    "plan9",
    "solaris",
    "wasip1",
    "windows",
    "386",
    "amd64",
    "arm",
    "arm64",
    "loong64",
    "mips",
    "mips64",
    "ppc64",
    "ppc64le",
    "riscv64",
    "s390x",
    "wasm",
    "unix",
    "posix",
    "bsd",
    "other",
    "nonwindows",
    "internal",
];
const REPORTS: &[&str] = &["Error", "Errorf", "Fatal", "Fatalf", "Fail", "FailNow"];
/// How the assertions of a testify suite begin.
const SUITE_VERBS: &[&str] = &[
    "Equal", "Not", "No", "True", "False", "Nil", "Len", "Contains", "Empty", "Error", "Require", "Elements",
    "Greater", "Less", "Panics",
];

pub(crate) static CONVENTIONS: Conventions = Conventions {
    family: "go",
    layout: Layout {
        test_side: |directory, name| {
            without_extension(name).ends_with("_test") || passes_through(directory, &["testdata"])
        },
        support: "testdata/",
        manifests: &["go.mod"],
        test_names: &["*_test"],
        needs_test_name: true,
        plain_stem: |stem| without_platform(without_platform(stem)),
        exempt: "*.pb.go *.pb.gw.go *_gen.go zz_generated* /magefile.go /magefiles/ /migrations/ /_examples/",
        default_test: |spot, _| paths::join(&[paths::directory(spot.path), &format!("{}_test.go", spot.stem)]),
        resolve,
        exposure: |spot, module, _| {
            let exports = module.declarations.iter().any(|name| name.visibility == Visibility::Public);
            Exposure::internal_if(passes_through(spot.inner, &["internal"]) || !exports)
        },
        ..Layout::USUAL
    },
    grammar: Grammar::new(role),
    tests: Tests { case, verbs: &["expect", "eventually", "consistently"], assertion, ..Tests::USUAL },
    code: Code {
        visibility: |_, name| match name {
            "main" | "init" | "_" => Visibility::Private,
            _ if tokens::is_capitalised(name) => Visibility::Public,
            _ => Visibility::Package,
        },
        extended_type: |node| {
            node.field("receiver")?.descendants().find(|part| part.kind() == "type_identifier").map(Node::first_text)
        },
        is_constructor: |_, name| name.starts_with("New") || name.starts_with("new"),
        describe,
        reach: Reach::Directory,
        built_ins: "append cap clear close complex copy delete imag len make max min new panic print println real recover any bool \
            byte error float* int* rune string uint* String Error",
        sees_only_imports: true,
        may_follow_receiver: tokens::is_capitalised,
        ..Code::USUAL
    },
};

fn without_platform(stem: &str) -> &str {
    stem.rsplit_once('_').filter(|(_, last)| PLATFORMS.contains(last)).map_or(stem, |(rest, _)| rest)
}

fn role(kind: &str) -> Role {
    match kind {
        "comment" => Role::Comment,
        "interpreted_string_literal" | "raw_string_literal" => Role::Text,
        "source_file" | "block" | "statement_list" => Role::Block,
        "function_declaration" | "method_declaration" => Role::Function,
        "func_literal" => Role::Closure,
        "type_spec" | "type_alias" => Role::Type,
        "var_spec" | "const_spec" => Role::Variable,
        "import_declaration" | "package_clause" => Role::Import,
        "call_expression" => Role::Call,
        "if_statement" => Role::Branch,
        "for_statement" => Role::Loop,
        _ => Role::Other,
    }
}

fn case(node: Node) -> Option<Head> {
    if node.role() == Role::Call {
        let is_spec = matches!(node.first_text(), "It" | "FIt" | "XIt" | "PIt" | "Specify" | "DescribeTable")
            && tokens::text_at(node.tokens(), 1) == "(";
        return is_spec.then(|| Head::titled(node));
    }
    let name = node.name()?;
    // `Testify` is no test: a lower-case letter may not follow the prefix.
    let has_prefix = |prefix| name.strip_prefix(prefix).is_some_and(|rest: &str| !rest.starts_with(char::is_lowercase));
    let has_output = || {
        let says_output = |comment: &str| {
            ["output:", "unordered output:"]
                .iter()
                .any(|label| comment.trim_start_matches(['/', ' ']).to_lowercase().starts_with(label))
        };
        node.syntax.comments_in(node.bytes()).any(says_output)
    };
    let asserts = has_prefix("Example") && has_output();
    let is_case = has_prefix("Test") && name != "TestMain" || has_prefix("Fuzz") || asserts;
    let header = || node.syntax.comments_in(0..node.syntax.tokens[0].offset);
    let constraint = || header().find_map(|comment| comment.strip_prefix("//go:build")).map(str::trim);
    is_case.then(|| {
        let head = Head { asserts, ..Head::new(name) }.marked_if(constraint() == Some("ignore"), Mark::Uncollected);
        head.marked_if(constraint().is_some(), Mark::Conditional)
    })
}

fn assertion(syntax: &Syntax, at: usize) -> Option<Strength> {
    let text = |index| tokens::text_at(&syntax.tokens, index);
    if matches!(text(at), "require" | "is") && text(at + 1) == "." && text(at + 3) == "(" && text(at + 2) != "New" {
        return Some(Strength::Firm);
    }
    if text(at + 1) != "(" || !syntax.tokens[at].is_name() {
        return None;
    }
    let receiver = if tokens::is_member(&syntax.tokens, at) { text(at.wrapping_sub(2)) } else { "" };
    let callables = || syntax.node_at(at).ancestors().filter(|node| node.is_callable());
    let is_test_value = |name: &str| {
        let is_typed =
            |parameter: Node| parameter.first_text() == name && tokens::contains(parameter.tokens(), "testing .");
        name == "t"
            || callables().filter_map(|function| function.field("parameters")).flat_map(Node::children).any(is_typed)
    };
    if REPORTS.contains(&text(at))
        && (is_test_value(receiver)
            || receiver == ")" && text(at.wrapping_sub(4)) == "T"
            || text(at) == "Fail" && receiver.is_empty())
    {
        return Some(Strength::Firm);
    }
    let is_suite = |function: Node| {
        function.field("receiver").is_some_and(|own| {
            tokens::text_at(own.tokens(), 1) == receiver
                && own.tokens().iter().any(|token| token.text.ends_with("Suite"))
        })
    };
    if tokens::words(text(at)).next().is_some_and(|verb| SUITE_VERBS.contains(&verb)) && callables().any(is_suite) {
        return Some(Strength::Firm);
    }
    // A function that is handed the test value can fail the test.
    let is_handed = text(at + 2) == "t" && matches!(text(at + 3), "," | ")");
    let is_statement = || {
        !syntax.tokens[syntax.node_at(at).statement().span().start..at]
            .iter()
            .any(|token| matches!(token.text, ":=" | "=" | "("))
    };
    is_handed.then(|| if text(at + 3) == "," && is_statement() { Strength::Named } else { Strength::Incidental })
}

fn describe(syntax: &Syntax, module: &mut Module) {
    for node in syntax.nodes() {
        if let Some(path) = node.field("path").filter(|_| node.kind() == "import_spec") {
            let path = path.tokens()[0].unquoted();
            module.imports.push(match node.field("name").map_or(paths::file_name(path), Node::first_text) {
                "." => Import::glob(path),
                local => Import { local: Some(local.to_owned()), ..Import::of(path) },
            });
        } else if node.kind() == "field_declaration" && node.field("name").is_none() {
            module.add_bases(node.owner(), node.tokens());
        }
    }
}

fn resolve(import: &Import, from: &str, checkout: &dyn Checkout) -> Option<Vec<Target>> {
    let manifest = checkout.settings(&paths::join(&[checkout.project_of(from), "go.mod"]))?;
    let name = manifest.lines().find_map(|line| line.strip_prefix("module "))?;
    paths::below(&import.module, name.trim()).map(|_| Vec::new())
}
