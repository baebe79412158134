//! Which tests are linked to a source: by name, by import or by symbol.

use std::cmp::Reverse;
use std::fmt;
use std::ops::ControlFlow::{self, Break, Continue};

use hooks_languages::testing::{Checkout, Conventions, Declaration, Import, Module, Reach, Target, Visibility, paths};

use super::evidence::Evidence;
use super::index::{self, File};
use super::options::Options;
use super::real::{lack, may_declare};
use super::words;
use super::workspace::Workspace;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Link {
    /// The test's path, relative to the checkout.
    pub test: String,
    pub reason: Reason,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Reason {
    /// The source holds the test, or declares its file.
    Own,
    Mapping,
    Name,
    Import,
    Symbol(String),
}

/// A file that would be a link, but for what it lacks.
#[derive(Debug)]
pub(super) struct NearMiss {
    pub test: String,
    /// Completes a sentence that begins with the test's path.
    pub lack: String,
    /// Whether this is the file in which the test belongs.
    pub is_its_place: bool,
}

/// The search for the tests of one source.
pub(super) struct Search<'a> {
    workspace: &'a Workspace<'a>,
    options: &'a Options,
    source: &'a File,
    project: &'a str,
    wants_all: bool,
    pub links: Vec<Link>,
    pub near_misses: Vec<NearMiss>,
}

impl fmt::Display for Reason {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Own => formatter.write_str("is its own test module"),
            Self::Mapping => formatter.write_str("is mapped to it"),
            Self::Name => formatter.write_str("is named after it"),
            Self::Import => formatter.write_str("imports it"),
            Self::Symbol(name) => write!(formatter, "uses `{name}`"),
        }
    }
}

impl<'a> Search<'a> {
    /// Stops at the first link, unless it `wants_all`. The cheap kinds come first, and do not parse the source.
    pub fn run(workspace: &'a Workspace<'a>, options: &'a Options, source: &'a File, wants_all: bool) -> Self {
        let project = workspace.project(&source.path, source.conventions);
        let mut search =
            Self { workspace, options, source, project, wants_all, links: Vec::new(), near_misses: Vec::new() };
        _ = search.look();
        search
    }

    fn look(&mut self) -> ControlFlow<()> {
        let workspace = self.workspace;
        for test in self.options.mappings.tests_of(&self.source.path).iter().filter_map(|path| workspace.file(path)) {
            self.offer(test, Reason::Mapping)?;
        }
        for test in namesakes(workspace, self.source) {
            match closer_source(workspace, self.source, test) {
                Some(_) if test.conventions.is_test_support(&test.path) => {}
                Some(owner) => self.miss(test, format!("belongs to {}", owner.path), false),
                None => self.offer(test, Reason::Name)?,
            }
        }
        if self.conventions().has_inline_tests() && workspace.evidence(self.source).is_some_and(|own| own.has_cases) {
            self.offer(self.source, Reason::Own)?;
        }
        let module = workspace.module_of(self.source).cloned().unwrap_or_default();
        for test in module.test_files.iter().filter_map(|path| workspace.file(path)) {
            self.offer(test, Reason::Own)?;
        }
        self.by_reference(&module)
    }

    fn by_reference(&mut self, module: &Module) -> ControlFlow<()> {
        let (workspace, conventions, path) = (self.workspace, self.conventions(), &*self.source.path);
        let is_usable = |name: &&Declaration| {
            name.visibility > Visibility::Private && !(name.is_member && conventions.code.is_built_in(&name.name))
        };
        let declarations: Vec<&Declaration> = module.declarations.iter().filter(is_usable).collect();
        let mut names: Vec<&str> = declarations.iter().map(|declaration| declaration.name.as_str()).collect();
        let module_name = paths::file_name(conventions.module_path(path));
        let is_in_reach = |test: &&File| {
            *test.path != *path
                && (conventions.code.reach != Reach::Directory
                    || paths::directory(&test.path) == paths::directory(path))
        };
        names.push(module_name);
        let mut tests = workspace.mentioning(workspace.tests("", conventions).filter(is_in_reach), &names);
        // An index file is imported as `.` or `..`, which names nothing.
        if conventions.module_path(path) == paths::directory(path) {
            let nearby =
                workspace.tests(self.project, conventions).filter(|test| test.is_test_side && is_in_reach(test));
            tests.extend(
                nearby.filter(|test| workspace.text(&test.path).is_some_and(|text| imports_a_directory(&text))),
            );
        }
        tests.sort_by_key(|test| (Reverse(shared_depth(&test.path, path)), &test.path));
        tests.dedup_by_key(|test| &test.path);
        let mut rivals = vec![None; declarations.len()];
        for test in tests {
            let Some(evidence) = self.may_hold_cases(test).then(|| workspace.evidence(test)).flatten() else {
                continue;
            };
            let is_imported = workspace.is_test_side(test)
                && evidence.module.imports.iter().any(|import| self.is_meant(import, test, module));
            let mut used =
                declarations.iter().zip(&mut rivals).filter(|(declaration, _)| self.uses(test, evidence, declaration));
            let reason = is_imported.then_some(Reason::Import).or_else(|| {
                let declaration = used.find_map(|(declaration, rivals)| {
                    let rivals: &Vec<&File> = rivals.get_or_insert_with(|| self.rivals(declaration));
                    rivals
                        .iter()
                        .all(|rival| !self.could_mean(test, evidence, &declaration.name, rival, module))
                        .then_some(declaration)
                })?;
                Some(Reason::Symbol(declaration.name.clone()))
            });
            if let Some(reason) = reason {
                self.offer(test, reason)?;
            }
        }
        Continue(())
    }

    /// A source with tests inside is worth parsing only if it shows a sign of them.
    fn may_hold_cases(&self, test: &File) -> bool {
        test.is_test_side
            || self.workspace.words(test).may_hold(words::Probe::new("test"))
            || !test.conventions.has_inline_tests()
    }

    /// Whether an import in a test resolves to the source.
    fn is_meant(&self, import: &Import, test: &File, module: &Module) -> bool {
        let module_path = self.conventions().module_path(&self.source.path);
        let is_qualified = !module.namespace.is_empty()
            && import.module == module.namespace
            && import.name.as_ref().is_some_and(|name| module.declares(name));
        let targets = || self.conventions().resolve(import, &test.path, self.workspace).unwrap_or_default();
        !import.is_inert && (is_qualified || targets().iter().any(|target| target.means(module_path)))
    }

    fn uses(&self, test: &File, evidence: &Evidence, declaration: &Declaration) -> bool {
        let name = declaration.name.as_str();
        let is_own = |import: &Import| {
            !import.is_inert && self.conventions().resolve(import, &test.path, self.workspace).is_some()
        };
        let imports = || evidence.module.imports.iter();
        if declaration.is_member {
            return evidence.uses_member("", name);
        }
        if self.conventions().code.reach == Reach::Import {
            let brings_it = |import: &&Import| {
                let receiver = import.local.as_deref().and_then(|local| local.rsplit('.').next());
                import.name.as_deref() == Some(name)
                    || import.is_glob && import.local.is_none() && evidence.names.contains(name)
                    || receiver.is_some_and(|receiver| evidence.uses_member(receiver, name))
            };
            return imports().filter(brings_it).any(is_own);
        }
        // A name that the test imports from another package is that package's.
        let is_foreign = |import: &Import| {
            import.local.as_deref() == Some(name) && (!evidence.module.namespace.is_empty() || !is_own(import))
        };
        let is_renamed =
            |import: &Import| import.name.as_deref() == Some(name) && import.local != import.name && is_own(import);
        (evidence.names.contains(name) || evidence.uses_member("", name) || imports().any(is_renamed))
            && !imports().any(is_foreign)
    }

    /// The other sources that declare a name.
    fn rivals(&self, declaration: &Declaration) -> Vec<&'a File> {
        let (workspace, conventions, name) = (self.workspace, self.conventions(), declaration.name.as_str());
        let is_variant = |other: &File| {
            paths::directory(&other.path) == paths::directory(&self.source.path)
                && conventions.source_stem(&other.path) == conventions.source_stem(&self.source.path)
        };
        let scope = if conventions.code.reach == Reach::Directory { paths::directory(&self.source.path) } else { "" };
        let mut files =
            workspace.mentioning(workspace.sources(scope, conventions).filter(|other| !is_variant(other)), &[name]);
        files.retain(|file| {
            let is_rival = |module: &std::sync::Arc<Module>| match declaration.is_member {
                true => module.defined.contains(name),
                false => module.declarations.iter().any(|other| {
                    other.name == name && other.visibility > Visibility::Private && !other.is_shared && !other.is_member
                }),
            };
            let is_worth_parsing = || {
                file.module.get().is_some()
                    || workspace.text(&file.path).is_some_and(|text| may_declare(&text, name, declaration.is_member))
            };
            !declaration.is_shared && is_worth_parsing() && workspace.module_of(file).is_some_and(is_rival)
        });
        files
    }

    /// Whether a test that uses a name may mean the one that `rival` declares.
    fn could_mean(&self, test: &File, evidence: &Evidence, name: &str, rival: &File, module: &Module) -> bool {
        let (workspace, conventions) = (self.workspace, self.conventions());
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
            if named
                .filter_map(|import| conventions.resolve(import, &test.path, workspace))
                .flatten()
                .any(|target| leads_here(&target))
            {
                return false;
            }
        }
        let sees = |namespace: &str| {
            let own = &evidence.module;
            own.namespace.strip_prefix(namespace).is_some_and(|rest| rest.is_empty() || rest.starts_with('.'))
                || own.imports.iter().any(|import| import.is_glob && import.module == namespace)
        };
        let is_out_of_sight = !module.namespace.is_empty()
            && sees(&module.namespace)
            && workspace.module_of(rival).is_some_and(|other| !sees(&other.namespace));
        let project = |file: &'_ File| workspace.project(&file.path, conventions).len();
        let is_inside =
            |file: &File| paths::below(&file.path, self.project).is_some() && project(file) == self.project.len();
        !is_out_of_sight && (!is_inside(test) || is_inside(rival))
    }

    fn offer(&mut self, test: &File, reason: Reason) -> ControlFlow<()> {
        if self.links.iter().any(|link| *link.test == *test.path) {
            return Continue(());
        }
        let is_its_place = matches!(reason, Reason::Own | Reason::Mapping | Reason::Name);
        let is_bound =
            matches!(reason, Reason::Own | Reason::Mapping) || self.conventions().code.reach == Reach::Directory;
        if let Some(lack) = lack(self.workspace, test) {
            // A fixture that mentions a name was never meant as its test.
            if is_its_place || self.workspace.evidence(test).is_some_and(|evidence| evidence.has_cases) {
                self.miss(
                    test,
                    lack.to_owned(),
                    is_its_place
                        && !test.conventions.is_test_support(&test.path)
                        && (reason != Reason::Name || test.conventions.is_collected(&test.path)),
                );
            }
        } else if !is_bound && !self.options.allows_place(&self.source.path, &test.path, self.project) {
            self.miss(test, "does not lie where this project keeps its tests".to_owned(), false);
        } else {
            self.links.push(Link { test: test.path.to_string(), reason });
            return if self.wants_all { Continue(()) } else { Break(()) };
        }
        Continue(())
    }

    fn miss(&mut self, test: &File, lack: String, is_its_place: bool) {
        if self.near_misses.iter().all(|miss| *miss.test != *test.path) {
            self.near_misses.push(NearMiss { test: test.path.to_string(), lack, is_its_place });
        }
    }

    fn conventions(&self) -> &'static Conventions {
        self.source.conventions
    }
}

/// The tests in a source's project, or in a paired one, that are named after it.
pub(super) fn namesakes<'w>(workspace: &'w Workspace, source: &File) -> Vec<&'w File> {
    let conventions = source.conventions;
    let (project, stem) = (workspace.project(&source.path, conventions), conventions.source_stem(&source.path));
    let with_parent = format!("{}_{stem}", paths::file_name(paths::directory(conventions.module_path(&source.path))));
    let mut tests = Vec::new();
    for stem in [stem, &with_parent] {
        let is_in_reach = |test: &File| match conventions.code.reach {
            Reach::Directory => paths::directory(&test.path) == paths::directory(&source.path),
            _ => conventions.is_paired(workspace.project(&test.path, conventions), project, workspace),
        };
        let is_named = |test: &File| {
            conventions.tested_stems(&test.path).iter().any(|tested| index::key(tested) == index::key(stem))
        };
        let named = workspace.named(stem, conventions).into_iter();
        tests.extend(named.filter(|test| {
            workspace.is_test_side(test) && is_in_reach(test) && is_named(test) && !workspace.is_vendored(test)
        }));
    }
    let topics = conventions.topics(&source.path);
    tests.sort_by_cached_key(|test| Reverse(closeness(&topics, &conventions.topics(&test.path))));
    tests
}

/// The source that a test belongs to rather than to `source`, because it has the test's stem and lies closer.
pub(super) fn closer_source<'w>(workspace: &'w Workspace, source: &File, test: &File) -> Option<&'w File> {
    let conventions = source.conventions;
    let (topics, home) = (conventions.topics(&test.path), workspace.project(&test.path, conventions));
    let distance = |file: &File| closeness(&conventions.topics(&file.path), &topics);
    let own = distance(source);
    let stems = conventions.tested_stems(&test.path);
    let stem = stems
        .iter()
        .find(|stem| index::key(stem) == index::key(conventions.source_stem(&source.path)))
        .or(stems.first())?;
    workspace.named(stem, conventions).into_iter().find(|rival| {
        let project = workspace.project(&rival.path, conventions);
        !workspace.is_test_side(rival)
            && index::key(conventions.source_stem(&rival.path)) == index::key(stem)
            && distance(rival) > own
            && conventions.is_paired(home, project, workspace)
            && !conventions.is_exempt(&rival.path, project)
    })
}

/// More directory names in common, then fewer that differ.
fn closeness(left: &[String], right: &[String]) -> (usize, Reverse<usize>) {
    let shared = left.iter().filter(|topic| right.contains(topic)).count();
    (shared, Reverse(left.len() - shared + right.iter().filter(|topic| !left.contains(topic)).count()))
}

pub(super) fn shared_depth(left: &str, right: &str) -> usize {
    paths::parts(left).zip(paths::parts(right)).take_while(|(left, right)| left == right).count()
}

fn imports_a_directory(text: &str) -> bool {
    [".'", ".\"", "./'", "./\"", "/index", "from . ", "from .. "].iter().any(|ending| text.contains(ending))
}
