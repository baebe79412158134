//! How Python is tested: pytest and unittest.

use crate::testing::paths::{self, passes_through, without_extension};
use crate::testing::{
    Checkout, Code, Conventions, Exposure, Grammar, Head, Import, Layout, Mark, Module, Node, Reach, Role, Spot,
    Syntax, Target, Tests, Visibility, tokens,
};

pub(crate) static CONVENTIONS: Conventions = Conventions {
    family: "python",
    layout: Layout {
        test_side,
        support: "conftest.py",
        manifests: &["pyproject.toml", "setup.py", "setup.cfg", "manage.py"],
        test_names: &["test_*", "*_test", "*_tests", "tests_*", "tests", "test"],
        needs_test_name: true,
        index_stems: &["__init__"],
        plain_stem: |stem| stem.trim_matches('_'),
        exempt: "migrations/ alembic/versions/ alembic/env.py *_pb2.py *_pb2_grpc.py *.pyi *.ipynb /settings.py \
            /*/settings.py /*/settings/ /src/*/settings/ wsgi.py asgi.py /setup.py /noxfile.py /manage.py /gunicorn.conf.py",
        default_test,
        resolve,
        exposure,
        ..Layout::USUAL
    },
    grammar: Grammar::new(role),
    tests: Tests {
        case,
        head_marks: &[
            ("xfail", Mark::ExpectedFailure),
            ("expectedFailure", Mark::ExpectedFailure),
            ("__test__ = False", Mark::Uncollected),
        ],
        body_marks: &[("pytest . xfail", Mark::ExpectedFailure), ("xfail", Mark::ExpectedFailure)],
        verbs: &["raises", "warns", "fail", "deprecated", "expect"],
        ..Tests::USUAL
    },
    code: Code {
        visibility: |_, name| if name.starts_with('_') { Visibility::Private } else { Visibility::Public },
        is_constructor: |_, name| name == "__init__",
        describe,
        reach: Reach::Import,
        built_ins: "__*__ _replace _asdict ABC Protocol Generic NamedTuple",
        ..Code::USUAL
    },
};

fn test_side(directory: &str, name: &str) -> bool {
    let stem = without_extension(name);
    stem.starts_with("test_")
        || stem.ends_with("_test")
        || matches!(stem, "tests" | "conftest")
        || passes_through(directory, &["tests", "test"])
}

fn role(kind: &str) -> Role {
    match kind {
        "comment" | "line_continuation" => Role::Comment,
        "string" => Role::Text,
        "module" | "block" => Role::Block,
        "function_definition" => Role::Function,
        "lambda" => Role::Closure,
        "class_definition" => Role::Type,
        "decorator" => Role::Attribute,
        "import_statement" | "import_from_statement" => Role::Import,
        "call" => Role::Call,
        "if_statement" | "elif_clause" => Role::Branch,
        "while_statement" | "for_statement" => Role::Loop,
        "try_statement" => Role::Try,
        "except_clause" => Role::Catch,
        _ => Role::Other,
    }
}

fn case(node: Node) -> Option<Head> {
    let name = node.name().filter(|name| node.role() == Role::Function && name.starts_with("test"))?;
    if node.ancestors().any(Node::is_callable) || node.attribute_names().any(|name| name == "fixture") {
        return None;
    }
    // pytest collects a class by its name, and unittest by its base.
    let is_plain = |class: Node| {
        let has_base =
            class.field("superclasses").is_some_and(|bases| bases.children().any(|base| base.first_text() != "object"));
        !has_base && !class.name().is_some_and(|name| name.starts_with("Test"))
    };
    Some(Head::new(name).marked_if(node.owner().is_some_and(is_plain), Mark::Unconventional))
}

fn describe(syntax: &Syntax, module: &mut Module) {
    for statement in syntax.with_role(Role::Import) {
        let from = statement.field("module_name").map(|name| tokens::joined(name.tokens()));
        let is_inert = statement.ancestors().any(|above| {
            above.role() == Role::Branch
                && tokens::contains(&above.tokens()[..4.min(above.tokens().len())], "TYPE_CHECKING")
        });
        for item in statement.children().filter(|child| child.field_name() != "module_name") {
            let name = tokens::joined(item.field("name").unwrap_or(item).tokens());
            let alias = item.field("alias").map(Node::first_text);
            let import = match &from {
                Some(from) if name == "*" => Import::glob(from),
                Some(from) => Import::named(from, &name, alias),
                None => Import { local: Some(alias.unwrap_or(&name).to_owned()), ..Import::of(&name) },
            };
            module.is_open |= import.is_glob;
            module.imports.push(Import { is_inert, ..import });
        }
    }
    let is_top_level = |node: &Node| {
        node.kind() == "assignment" && node.statement().parent().is_some_and(|block| block.kind() == "module")
    };
    for name in syntax.nodes().filter(is_top_level).filter_map(|assignment| assignment.field("left")) {
        if name.kind() == "identifier" && !name.first_text().starts_with('_') {
            module.add_declaration(name.first_text());
        }
    }
}

fn default_test(spot: &Spot, checkout: &dyn Checkout) -> String {
    let name = format!("test_{}.py", spot.stem);
    let mut packages = paths::ancestors(spot.path).take_while(|directory| directory.len() > spot.project.len());
    // A Django app keeps its tests to itself.
    let own = packages.find_map(|package| {
        let (module, directory) = (paths::join(&[package, "tests.py"]), paths::join(&[package, "tests"]));
        if checkout.has_directory(&directory) {
            return Some(paths::join(&[&directory, &name]));
        }
        checkout.has_file(&module).then_some(module)
    });
    own.unwrap_or_else(|| paths::join(&[spot.project, "tests", &name]))
}

fn resolve(import: &Import, from: &str, checkout: &dyn Checkout) -> Option<Vec<Target>> {
    let dotted = import.module.trim_start_matches('.');
    let module = dotted.replace('.', "/");
    let levels = import.module.len() - dotted.len();
    let both = |base: String| {
        let submodule = import.name.as_ref().map(|name| paths::join(&[&base, name]));
        std::iter::once(base).chain(submodule)
    };
    if levels > 0 {
        return Some(both(paths::join(&[from, &"../".repeat(levels), &module])).map(Target::Path).collect());
    }
    let top = paths::parts(&module).next()?;
    let is_package = |directory: &str| checkout.has_file(&paths::join(&[directory, "__init__.py"]));
    let holds_top = |root: &String| {
        let path = paths::join(&[root, top]);
        (checkout.has_directory(&path) || checkout.has_file(&format!("{path}.py")))
            && (root.is_empty() || !is_package(root))
    };
    let roots_in = |directories: &mut dyn Iterator<Item = &str>| -> Vec<String> {
        let roots = directories.flat_map(|directory| ["", "src", "lib"].map(|below| paths::join(&[directory, below])));
        roots.filter(holds_top).collect()
    };
    let mut roots = roots_in(&mut paths::ancestors(from));
    if roots.is_empty() {
        let projects = checkout.manifests().filter_map(|manifest| CONVENTIONS.marked_project(manifest));
        let packages = checkout
            .find(&Target::Ending(top.to_owned()), from)
            .into_iter()
            .filter(|path| path.ends_with("__init__.py"));
        roots = roots_in(&mut projects.chain(packages.map(|path| paths::directory(paths::directory(path)))));
    }
    let targets: Vec<_> = roots.iter().flat_map(|root| both(paths::join(&[root, &module]))).map(Target::Path).collect();
    (!targets.is_empty()).then_some(targets)
}

/// An underscored module that no `__init__` above it imports.
fn exposure(spot: &Spot, _module: &Module, checkout: &dyn Checkout) -> Exposure {
    let module_path = CONVENTIONS.module_path(spot.path);
    let is_underscored = |part: &str| part.starts_with('_') && !part.ends_with("__");
    let is_hidden = |path: &str| paths::parts(paths::below(path, spot.project).unwrap_or_default()).any(is_underscored);
    let reexports = |package: &str| {
        let init = paths::join(&[package, "__init__.py"]);
        let imports_it = |import: &Import| {
            resolve(import, &init, checkout)
                .is_some_and(|targets| targets.iter().any(|target| target.means(module_path)))
        };
        checkout.module(&init).is_some_and(|package| package.imports.iter().any(imports_it))
    };
    Exposure::internal_if(is_hidden(module_path) && !paths::ancestors(spot.path).any(reexports))
}
