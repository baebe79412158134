//! Modules in JavaScript and TypeScript: what a file imports and exports, and where a specifier leads.

use rustc_hash::FxHashSet;
use serde_json::Value;

use super::{Checkout, Exposure, Import, Module, Node, Role, Spot, Syntax, Target, Visibility, layout, paths, tokens};

const EXTENSIONS: &[&str] = &["js", "jsx", "mjs", "cjs", "ts", "tsx", "mts", "cts"];
/// Where built files go, which a manifest names in place of their sources.
const OUTPUT: &[&str] = &["dist", "build", "out", "lib", "esm", "cjs", "es", "types"];
const CONFIG_NAMES: &[&str] = &["tsconfig.json", "tsconfig.app.json", "tsconfig.base.json", "jsconfig.json"];
/// Bounds a chain of `extends`, which may be a circle.
const MAX_CONFIG_DEPTH: usize = 8;

pub(crate) fn describe(syntax: &Syntax, module: &mut Module) {
    let (mut exported, mut mocked) = (FxHashSet::default(), Vec::new());
    for node in syntax.nodes() {
        match node.kind() {
            "import_statement" => module.imports.extend(clause_imports(node)),
            "export_statement" if node.field("source").is_some() => {
                module
                    .imports
                    .extend(clause_imports(node).into_iter().map(|import| Import { is_exported: true, ..import }));
            }
            "export_statement" if node.field("declaration").is_none() => exported.extend(outer_names(node)),
            "assignment_expression" if is_commonjs_export(node) => {
                exported.extend(outer_names(node));
                declare_commonjs(node, module);
            }
            "call_expression" => {
                let Some(specifier) = node
                    .field("arguments")
                    .and_then(|list| list.children().next())
                    .filter(|first| first.role() == Role::Text)
                else {
                    continue;
                };
                let specifier = specifier.tokens()[0].unquoted();
                match tokens::joined(
                    node.field("function").map_or(&[], |callee| &callee.tokens()[..callee.tokens().len().min(4)]),
                )
                .as_str()
                {
                    "require" | "import" | "jest.requireActual" | "vi.importActual" => {
                        module.imports.extend(call_imports(node, specifier))
                    }
                    "jest.mock"
                    | "vi.mock"
                    | "jest.doMock"
                    | "vi.doMock"
                    | "mock.module"
                    | "jest.unstable_mockModule" => {
                        let keeps_original = node.tokens().iter().any(|token| {
                            matches!(token.text, "requireActual" | "importActual" | "importOriginal" | "spy")
                        });
                        mocked.extend((!keeps_original).then_some(specifier));
                    }
                    _ => {}
                }
            }
            _ => {}
        }
    }
    for import in &mut module.imports {
        import.is_inert |= mocked.contains(&import.module.as_str());
        import.is_exported |= import.local.as_deref().is_some_and(|local| exported.contains(local));
        module.is_open |= import.is_glob && import.is_exported;
    }
    let imported: FxHashSet<&str> = module.imports.iter().filter_map(|import| import.local.as_deref()).collect();
    module.declarations.retain(|declaration| !imported.contains(declaration.name.as_str()));
    for declaration in module.declarations.iter_mut().filter(|declaration| exported.contains(declaration.name.as_str()))
    {
        declaration.visibility = Visibility::Public;
    }
}

/// The imports of an `import` or `export … from` statement.
fn clause_imports(statement: Node) -> Vec<Import> {
    let Some(source) = statement.descendants().find(|node| node.field_name() == "source") else { return Vec::new() };
    let module = source.tokens()[0].unquoted();
    let only_types =
        tokens::text_at(statement.tokens(), 1) == "type" && tokens::text_at(statement.tokens(), 2) != "from";
    let import = |node: Node| {
        let last = node.tokens().last()?.text;
        let import = match (node.kind(), node.parent()?.kind()) {
            ("import_specifier" | "export_specifier", _) => {
                Import::named(module, node.field("name")?.first_text(), Some(last))
            }
            ("identifier", "import_clause") => Import::named(module, "default", Some(last)),
            ("identifier", "namespace_import" | "import_require_clause") => {
                Import { local: Some(last.to_owned()), ..Import::of(module) }
            }
            _ => return None,
        };
        Some(Import { is_inert: only_types || node.first_text() == "type" && node.tokens().len() > 1, ..import })
    };
    let imports: Vec<_> = statement.descendants().filter_map(import).collect();
    if imports.is_empty() { vec![Import::glob(module)] } else { imports }
}

/// The imports of `require(…)` or `import(…)`, by what its value is bound to.
fn call_imports(call: Node, module: &str) -> Vec<Import> {
    let member =
        call.parent().filter(|parent| parent.kind() == "member_expression").and_then(|parent| parent.field("property"));
    let is_wrapper =
        |node: &Node| matches!(node.kind(), "await_expression" | "member_expression" | "parenthesized_expression");
    let binding = call.ancestors().find(|node| !is_wrapper(node)).filter(|node| node.role() == Role::Variable);
    match (binding.and_then(|variable| variable.field("name")), member) {
        (Some(pattern), None) if pattern.kind() == "object_pattern" => {
            let entries =
                pattern.children().filter_map(|entry| Some((entry.first_text(), entry.tokens().last()?.text)));
            entries.map(|(name, local)| Import::named(module, name, Some(local))).collect()
        }
        (Some(local), Some(member)) => vec![Import::named(module, member.first_text(), Some(local.first_text()))],
        (Some(local), None) => vec![Import { local: Some(local.first_text().to_owned()), ..Import::of(module) }],
        (None, _) => {
            let is_exported = call.ancestors().take_while(|node| !node.is_callable()).any(is_commonjs_export);
            vec![Import { is_exported, ..Import::glob(module) }]
        }
    }
}

fn is_commonjs_export(node: Node) -> bool {
    node.kind() == "assignment_expression"
        && (tokens::starts_with(node.tokens(), "module . exports") || node.first_text() == "exports")
}

/// The names in a statement, outside the functions and classes in it.
fn outer_names(statement: Node<'_>) -> impl Iterator<Item = &str> {
    let is_outer = move |node: &Node| {
        node.owner().is_none_or(|owner| {
            owner.name_index() == Some(node.span().start) || owner.span().start < statement.span().start
        })
    };
    statement.descendants().filter(|node| node.kind().ends_with("identifier")).filter(is_outer).map(Node::first_text)
}

fn declare_commonjs(assignment: Node, module: &mut Module) {
    let (Some(left), Some(right)) = (assignment.field("left"), assignment.field("right")) else { return };
    let names: Vec<&str> = match left.tokens().last().map(|last| last.text) {
        Some("exports") if right.kind() == "object" => right.children().map(Node::first_text).collect(),
        Some("exports") => {
            module.is_open = true;
            right.name().into_iter().collect()
        }
        last => last.into_iter().collect(),
    };
    for name in names {
        module.is_open |= name == "...";
        if !matches!(name, "..." | "async" | "]") && !module.declares(name) {
            module.add_declaration(name);
        }
    }
}

pub(crate) fn default_test(spot: &Spot, checkout: &dyn Checkout) -> String {
    let manifest = checkout.settings(&paths::join(&[spot.project, "package.json"])).unwrap_or_default();
    let affix = if manifest.contains("\"@angular/core\"") || manifest.contains("\"@nestjs/") { "spec" } else { "test" };
    format!("{}.{affix}.{}", paths::without_extension(spot.path), spot.extension)
}

pub(crate) fn resolve(import: &Import, from: &str, checkout: &dyn Checkout) -> Option<Vec<Target>> {
    let specifier = import.module.split('?').next()?;
    let project = checkout.project_of(from);
    if specifier.starts_with('.') {
        let path = paths::join(&[paths::directory(from), specifier]);
        let entries = entry_points(&path, checkout);
        return is_code(specifier).then(|| std::iter::once(target(&path)).chain(entries).collect());
    }
    let mut found = aliases(specifier, from, checkout);
    if let Some(rest) = ["@/", "~/", "#/", "$lib/"]
        .iter()
        .find_map(|prefix| specifier.strip_prefix(prefix))
        .filter(|_| found.is_empty())
    {
        found.extend(["src", "", "app", "src/lib"].map(|root| paths::join(&[project, root, rest])));
    }
    let mut targets: Vec<Target> = found.iter().map(|path| target(path)).collect();
    let name = paths::parts(specifier).take(1 + usize::from(specifier.starts_with('@'))).collect::<Vec<_>>().join("/");
    for package in &checkout.packages(&name, "package.json", package_name) {
        match paths::below(specifier, &name)? {
            "" => {
                targets.extend(entry_points(package, checkout));
                targets.extend(["src", "lib", ""].map(|root| target(&paths::join(&[package, root]))));
            }
            rest => {
                let manifest = checkout.json(&paths::join(&[package, "package.json"])).unwrap_or_default();
                let mapped = substitute(&manifest["exports"], &format!("./{rest}"));
                targets
                    .extend(mapped.iter().map(String::as_str).chain([rest]).flat_map(|path| sources_of(package, path)));
            }
        }
    }
    (!targets.is_empty() && is_code(specifier)).then_some(targets)
}

/// A file that the package's declared entry points do not export. A package that declares none has no inside.
pub(crate) fn exposure(spot: &Spot, _module: &Module, checkout: &dyn Checkout) -> Exposure {
    let entries = entry_points(spot.project, checkout);
    let bare = paths::without_extension(spot.path);
    if entries.iter().any(|entry| entry.path().contains('*') && paths::fits(entry.path(), bare)) {
        return Exposure::Public;
    }
    let files = entries.iter().flat_map(|entry| checkout.find(entry, spot.path)).collect();
    layout::exposure_through(files, spot.path, checkout, resolve)
}

fn package_name(manifest: &str) -> Vec<String> {
    let manifest: Value = serde_json::from_str(manifest).unwrap_or_default();
    manifest["name"].as_str().map(str::to_owned).into_iter().collect()
}

/// Whether a specifier names code, and not data or styles.
fn is_code(specifier: &str) -> bool {
    !matches!(
        paths::extension(specifier),
        "json" | "css" | "scss" | "svg" | "png" | "vue" | "svelte" | "html" | "node" | "wasm" | "txt" | "md" | "yaml"
    )
}

fn target(path: &str) -> Target {
    let bare = if EXTENSIONS.contains(&paths::extension(path)) { paths::without_extension(path) } else { path };
    let bare = bare.strip_suffix(".d").unwrap_or(bare);
    Target::Path(
        if matches!(paths::file_name(bare), "index" | "mod") { paths::directory(bare) } else { bare }.to_owned(),
    )
}

/// A path in a package, and the sources that it may be built from.
fn sources_of(package: &str, path: &str) -> [Target; 3] {
    let inner: Vec<&str> = paths::parts(path).skip_while(|part| *part == "." || OUTPUT.contains(part)).collect();
    let inner = inner.join("/");
    [["", path], ["src", &inner], ["", &inner]].map(|[root, rest]| target(&paths::join(&[package, root, rest])))
}

fn entry_points(package: &str, checkout: &dyn Checkout) -> Vec<Target> {
    let manifests = ["package.json", "deno.json"].map(|name| paths::join(&[package, name]));
    let mut files = Vec::new();
    for manifest in manifests.iter().filter(|path| checkout.has_file(path)).filter_map(|path| checkout.json(path)) {
        ["main", "module", "source", "types", "exports", "bin"]
            .iter()
            .for_each(|key| strings(&manifest[key], &mut files));
    }
    files.iter().flat_map(|file| sources_of(package, file)).collect()
}

/// Where `paths` and `baseUrl` in the nearest configs, or `imports` in the manifest, send a specifier.
fn aliases(specifier: &str, from: &str, checkout: &dyn Checkout) -> Vec<String> {
    let project = checkout.project_of(from);
    let manifests =
        ["package.json", "deno.json"].iter().filter_map(|name| checkout.json(&paths::join(&[project, name])));
    let mapped = manifests.flat_map(|manifest| substitute(&manifest["imports"], specifier));
    let mut found: Vec<String> =
        mapped.filter(|path| path.starts_with('.')).map(|path| paths::join(&[project, &path])).collect();
    for start in paths::ancestors(from)
        .flat_map(|directory| CONFIG_NAMES.iter().map(move |name| paths::join(&[directory, name])))
    {
        let mut path = start;
        for _ in 0..MAX_CONFIG_DEPTH {
            let Some(config) = checkout.json(&path) else { break };
            let (options, directory) = (&config["compilerOptions"], paths::directory(&path));
            let base = paths::join(&[directory, options["baseUrl"].as_str().unwrap_or_default()]);
            found.extend(substitute(&options["paths"], specifier).iter().map(|rest| paths::join(&[&base, rest])));
            let top = paths::join(&[&base, paths::parts(specifier).next().unwrap_or_default()]);
            if options["baseUrl"].is_string()
                && (checkout.has_directory(&top) || !checkout.find(&target(&top), from).is_empty())
            {
                found.push(paths::join(&[&base, specifier]));
            }
            let Some(parent) = config["extends"].as_str().filter(|parent| parent.starts_with('.')) else { break };
            path = paths::join(&[directory, &format!("{}.json", parent.trim_end_matches(".json"))]);
        }
    }
    found
}

/// The values of a table whose keys may hold one `*`, for the keys that fit. A key of `*` alone would fit any package.
fn substitute(table: &Value, key: &str) -> Vec<String> {
    let mut found = Vec::new();
    for (pattern, value) in table.as_object().into_iter().flatten().filter(|(pattern, _)| *pattern != "*") {
        let middle = match pattern.split_once('*') {
            Some((start, end)) => key.strip_prefix(start).and_then(|rest| rest.strip_suffix(end)),
            None => (pattern == key).then_some(""),
        };
        if let Some(middle) = middle {
            let mut values = Vec::new();
            strings(value, &mut values);
            found.extend(values.iter().map(|value| value.replace('*', middle)));
        }
    }
    found
}

fn strings(value: &Value, found: &mut Vec<String>) {
    match value {
        Value::String(text) => found.push(text.clone()),
        Value::Array(items) => items.iter().for_each(|item| strings(item, found)),
        Value::Object(entries) => entries.values().for_each(|entry| strings(entry, found)),
        _ => {}
    }
}
