//! Links by import and by symbol: the tests whose code refers to a source.

use std::cell::OnceCell;
use std::cmp::Reverse;
use std::sync::Arc;

use hooks_languages::testing::{Checkout, Declaration, Import, Module, Reach, Target, Visibility, paths, tokens};

use super::evidence::Evidence;
use super::index::File;
use super::links::Reason;
use super::names::shared_depth;
use super::selection::Selection;
use super::words::{Probe, Words};
use super::workspace::Workspace;

pub(super) struct References<'a> {
    workspace: &'a Workspace<'a>,
    source: &'a File,
    module: &'a Module,
    project: &'a str,
    /// The declarations that a test can use, each with the other sources that seem to declare its name.
    usable: Vec<(&'a Declaration, OnceCell<Vec<&'a File>>)>,
    names: Words,
    /// The sources that hold one of those names.
    holders: OnceCell<Vec<&'a File>>,
}

impl<'a> References<'a> {
    pub fn new(workspace: &'a Workspace<'a>, source: &'a File, module: &'a Module) -> Self {
        let is_usable = |name: &&Declaration| {
            name.visibility > Visibility::Private
                && !(name.is_member && source.conventions.code.is_built_in(&name.name))
        };
        let usable = || module.declarations.iter().filter(is_usable);
        Self {
            workspace,
            source,
            module,
            project: workspace.project(&source.path, source.conventions),
            usable: usable().map(|declaration| (declaration, OnceCell::new())).collect(),
            names: usable().map(|declaration| declaration.name.as_str()).collect(),
            holders: OnceCell::new(),
        }
    }

    /// The tests whose words show that they may refer to the source, nearest first.
    pub fn candidates(&self) -> Vec<&'a File> {
        let (workspace, conventions, path) = (self.workspace, self.source.conventions, &*self.source.path);
        let (among, directory) = (Selection::tests(conventions).under(self.scope()), paths::directory(path));
        let module_name = paths::file_name(conventions.module_path(path));
        let mut importers = workspace.mentioning(among, &[module_name]);
        importers.retain(|test| workspace.imported(test).holds(Probe::new(module_name)));
        // Many types have a member such as `len`, so the tests that use it are not worth parsing.
        let is_common = |declaration: &Declaration, namesakes: &OnceCell<Vec<&'a File>>| {
            let namesakes = namesakes.get_or_init(|| self.namesakes(&declaration.name)).iter();
            namesakes.filter(|other| workspace.project(&other.path, conventions) == self.project).nth(1).is_some()
        };
        let telling = self.usable.iter().filter(|(name, namesakes)| !name.is_member || !is_common(name, namesakes));
        let names = telling.map(|(declaration, _)| declaration.name.as_str()).collect();
        let mut tests = [workspace.holding(among, &names), importers].concat();
        // An index file is imported as `.` or `..`, which names nothing. So is a package's entry point.
        if conventions.code.reach == Reach::Import && conventions.module_path(path) == directory {
            let reach = if paths::directory(directory) == self.project { self.project } else { directory };
            let imports_it = |test: &&File| workspace.text(&test.path).is_some_and(|text| imports_a_directory(&text));
            tests.extend(workspace.files(among.under(reach)).filter(imports_it));
        }
        tests.retain(|test| {
            *test.path != *path
                && (conventions.code.reach != Reach::Directory || paths::directory(&test.path) == directory)
        });
        tests.sort_by_cached_key(|test| (Reverse(shared_depth(&test.path, path)), test.path.clone()));
        tests.dedup_by_key(|test| test.path.clone());
        tests
    }

    /// How a test refers to the source, if it does.
    pub fn reason(&self, test: &File) -> Option<Reason> {
        let is_test_side = self.workspace.is_test_side(test);
        let evidence =
            (is_test_side || self.workspace.has_inline_cases(test)).then(|| self.workspace.evidence(test))??;
        if is_test_side && evidence.module.imports.iter().any(|import| self.is_meant(import, test)) {
            return Some(Reason::Import);
        }
        let (used, _) = self.usable.iter().find(|(declaration, namesakes)| {
            let namesakes = || namesakes.get_or_init(|| self.namesakes(&declaration.name));
            let is_meant = |rival: &&File| {
                self.is_rival(rival, declaration) && self.could_mean(test, evidence, &declaration.name, rival)
            };
            self.uses(test, evidence, declaration) && (declaration.is_shared || !namesakes().iter().any(is_meant))
        })?;
        Some(Reason::Symbol(used.name.clone()))
    }

    /// The directory outside which no file sees the source's names.
    fn scope(&self) -> &'a str {
        if self.source.conventions.code.reach == Reach::Directory { paths::directory(&self.source.path) } else { "" }
    }

    fn resolve(&self, import: &Import, test: &File) -> Option<Arc<[Target]>> {
        self.workspace.resolve(import, test).filter(|_| !import.is_inert)
    }

    /// Whether an import in a test resolves to the source.
    fn is_meant(&self, import: &Import, test: &File) -> bool {
        let module_path = self.source.conventions.module_path(&self.source.path);
        let is_qualified = !self.module.namespace.is_empty()
            && import.module == self.module.namespace
            && import.name.as_ref().is_some_and(|name| self.module.declares(name));
        is_qualified || self.resolve(import, test).is_some_and(|all| all.iter().any(|target| target.means(module_path)))
    }

    fn uses(&self, test: &File, evidence: &Evidence, declaration: &Declaration) -> bool {
        let name = declaration.name.as_str();
        match self.source.conventions.code.reach {
            _ if declaration.is_member => evidence.receivers(name).next().is_some(),
            Reach::Import => self.imports_name(test, evidence, name),
            Reach::Directory | Reach::Anywhere => self.writes_name(test, evidence, name),
        }
    }

    /// Whether a test imports a name from the checkout, and not from another file that declares it.
    fn imports_name(&self, test: &File, evidence: &Evidence, name: &str) -> bool {
        let brings_it = |import: &&Import| {
            let receiver = import.local.as_deref().and_then(|local| local.rsplit('.').next());
            import.name.as_deref() == Some(name)
                || import.is_glob && import.local.is_none() && evidence.names.contains(name)
                || evidence.receivers(name).any(|used| Some(used) == receiver)
        };
        let is_helper = |path: &str| {
            self.workspace.file(path).is_some_and(|file| {
                file.is_test_side && self.workspace.module_of(file).is_some_and(|module| module.declares(name))
            })
        };
        let mut leads =
            evidence.module.imports.iter().filter(brings_it).filter_map(|import| self.resolve(import, test));
        leads.any(|targets| !targets.iter().flat_map(|target| self.workspace.find(target, &test.path)).any(is_helper))
    }

    /// Whether a test's code has a name where it can mean the source's.
    fn writes_name(&self, test: &File, evidence: &Evidence, name: &str) -> bool {
        let (code, imports) = (&self.source.conventions.code, || evidence.module.imports.iter());
        let is_own = |import: &Import| self.resolve(import, test).is_some();
        if imports().any(|import| import.name.as_deref() == Some(name) && import.local != import.name && is_own(import))
        {
            return true;
        }
        let is_qualified = evidence.receivers(name).any(|receiver| self.leads_here(test, evidence, receiver));
        // `Net::HTTP` is another type than an `HTTP` that lies in no `Net`.
        let may_hold_it = |receiver: &str| {
            !(tokens::is_capitalised(receiver) && tokens::is_capitalised(name))
                || self.module.defined.contains(receiver)
                || paths::passes_through(&self.source.path, &[receiver])
        };
        let is_written = evidence.names.contains(name)
            || (code.may_follow_receiver)(name) && evidence.receivers(name).any(may_hold_it);
        // A name that the test imports from another package is that package's.
        let is_foreign = |import: &Import| {
            import.local.as_deref() == Some(name) && (!evidence.module.namespace.is_empty() || !is_own(import))
        };
        let is_in_sight = || match self.module.namespace.as_str() {
            _ if !code.sees_only_imports || code.reach == Reach::Directory => true,
            "" if code.has_namespaces => true,
            "" => imports().any(|import| (import.is_glob || import.local.as_deref() == Some(name)) && is_own(import)),
            namespace => evidence.module.namespace.is_empty() || evidence.sees(namespace),
        };
        is_qualified || is_written && !imports().any(is_foreign) && is_in_sight()
    }

    /// Whether `receiver.name` can be a path to the source's name: the receiver is its directory or an import of it.
    fn leads_here(&self, test: &File, evidence: &Evidence, receiver: &str) -> bool {
        let own = self.source.conventions.module_path(&self.source.path);
        if let Some(import) = evidence.module.imports.iter().find(|import| import.local.as_deref() == Some(receiver)) {
            return !tokens::is_capitalised(receiver) && self.resolve(import, test).is_some();
        }
        let is_crate = || self.resolve(&Import { module: receiver.to_owned(), ..Import::default() }, test).is_some();
        self.source.conventions.has_inline_tests() && (paths::passes_through(own, &[receiver]) || is_crate())
            || self.module.namespace.rsplit('.').next() == Some(receiver)
    }

    /// The other sources that seem to declare a name, without the source's variants for other platforms.
    fn namesakes(&self, name: &str) -> Vec<&'a File> {
        let conventions = self.source.conventions;
        let place = |file: &'a File| (paths::directory(&file.path), conventions.source_stem(&file.path));
        let (workspace, name) = (self.workspace, Probe::new(name));
        let holders = self
            .holders
            .get_or_init(|| workspace.holding(Selection::sources(conventions).under(self.scope()), &self.names));
        let declares = |file: &File| workspace.words(file).holds(name) && workspace.declared(file).holds(name);
        holders.iter().copied().filter(|file| place(file) != place(self.source) && declares(file)).collect()
    }

    fn is_rival(&self, file: &File, declaration: &Declaration) -> bool {
        let is_same = |other: &Declaration| {
            other.name == declaration.name
                && other.visibility > Visibility::Private
                && !other.is_shared
                && !other.is_member
        };
        self.workspace.module_of(file).is_some_and(|module| match declaration.is_member {
            true => module.defined.contains(declaration.name.as_str()),
            false => module.declarations.iter().any(is_same),
        })
    }

    /// Whether a test that uses a name may mean the one that `rival` declares.
    fn could_mean(&self, test: &File, evidence: &Evidence, name: &str, rival: &File) -> bool {
        let (workspace, conventions) = (self.workspace, self.source.conventions);
        if conventions.code.reach == Reach::Directory {
            return paths::directory(&rival.path) == paths::directory(&test.path);
        }
        if conventions.code.reach == Reach::Import && workspace.project(&rival.path, conventions) != self.project {
            // Importing the name from the source's own package settles it.
            let leads_here = |target: &Target| {
                workspace
                    .find(target, &test.path)
                    .iter()
                    .any(|file| workspace.project(file, conventions) == self.project)
            };
            let named = evidence.module.imports.iter().filter(|import| import.name.as_deref() == Some(name));
            if named.filter_map(|import| self.resolve(import, test)).any(|targets| targets.iter().any(leads_here)) {
                return false;
            }
        }
        let is_out_of_sight = !self.module.namespace.is_empty()
            && evidence.sees(&self.module.namespace)
            && workspace.module_of(rival).is_some_and(|other| !evidence.sees(&other.namespace));
        let project = |file: &'_ File| workspace.project(&file.path, conventions).len();
        let is_inside =
            |file: &File| paths::below(&file.path, self.project).is_some() && project(file) == self.project.len();
        !is_out_of_sight && (!is_inside(test) || is_inside(rival))
    }
}

fn imports_a_directory(text: &str) -> bool {
    let is_bare =
        |line: &str| [".'", ".\"", "./'", "./\"", "/index", "from . ", "from .. "].iter().any(|end| line.contains(end));
    text.lines()
        .any(|line| (line.contains("from") || line.contains("require") || line.contains("import")) && is_bare(line))
}
