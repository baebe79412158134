//! Whether the code that a case tested is gone.

use hooks_languages::testing::{Checkout, Import, Module, Reach, Target, Token, paths, tokens};
use hooks_languages::{Language, Source};
use rustc_hash::{FxHashMap, FxHashSet};

use super::units::{Unit, Version};
use super::uses::{Use, bindings, uses};
use crate::testing::behaviour::read_module;
use crate::testing::history::lost_names;
use crate::testing::index::{File, key};
use crate::testing::selection::Selection;
use crate::testing::words::{Probe, Words};
use crate::testing::workspace::Workspace;

/// How many base types are followed from a type.
const MAX_TYPES: usize = 32;
/// A name that more sources than this hold, though none seems to declare it, is taken to be there.
const MAX_MENTIONS: usize = 4;
/// Words in the names of the packages that test tools come in. Their names are among a language's built-ins.
const TOOL_WORDS: &[&str] =
    &["test", "testing", "xct", "xunit", "unit", "junit", "kotest", "assertions", "assert", "matcher"];

/// The code around one old test file, as it is now.
pub(super) struct Code<'a> {
    workspace: &'a Workspace<'a>,
    test: &'a File,
    version: &'a Version<'a>,
    module: Module,
    /// The names that the file declares or binds anywhere.
    locals: FxHashSet<&'a str>,
    /// The type of each variable that is bound to a new object.
    variables: FxHashMap<&'a str, &'a str>,
}

impl<'a> Code<'a> {
    pub fn new(workspace: &'a Workspace<'a>, test: &'a File, version: &'a Version<'a>) -> Self {
        let (locals, variables) = bindings(&version.syntax.tokens);
        let module = Module::read(version.syntax);
        Self { workspace, test, version, module, locals, variables }
    }

    /// Whether a case, or one assertion of it, uses code that is no longer there.
    pub fn is_gone(&self, case: &Unit, part: &[Token<'a>], is_whole: bool) -> bool {
        let uses = uses(part);
        // What a case binds itself is among its uses already.
        let is_bound =
            |name: &str| part.windows(2).any(|pair| pair[0].text == name && matches!(pair[1].text, "=" | ":="));
        let shared = uses
            .iter()
            .filter(|chain| is_whole && self.variables.contains_key(chain.names[0]) && !is_bound(chain.names[0]));
        let types = shared.map(|chain| self.variables[chain.names[0]]).filter(|name| !name.is_empty());
        let fixtures: Vec<Use> = types.map(|name| Use { names: vec![name], is_called: vec![true] }).collect();
        uses.iter().chain(&fixtures).any(|chain| self.is_dangling(chain))
            || self.uses_unknown_name(&uses, &fixtures)
            || self.uses_removed_name(case, part, is_whole)
    }

    /// Whether a chain leads through an import, a module or a type to something that is not there.
    fn is_dangling(&self, chain: &Use) -> bool {
        let binds = |import: &&Import| {
            import
                .local
                .as_deref()
                .is_some_and(|local| local.split('.').eq(chain.names.iter().take(local.split('.').count()).copied()))
        };
        if let Some(import) = self.module.imports.iter().find(binds) {
            let rest = import.local.as_deref().map_or(1, |local| local.split('.').count());
            return self.resolve(import).is_some_and(|files| self.lacks_imported(import, &files, chain, rest));
        }
        // A path may begin with a crate's name, which needs no import.
        if self.test.conventions.has_inline_tests() && chain.names.len() > 1 && !self.locals.contains(chain.names[0]) {
            let import = Import { module: chain.names[0].to_owned(), ..Import::default() };
            if self.resolve(&import).is_some() {
                return self.lacks_imported(&import, &[], chain, 1);
            }
        }
        self.lacks_member_at(chain, 0)
    }

    /// `rest` is the index of the first name after the imported one.
    fn lacks_imported(&self, import: &Import, files: &[&str], chain: &Use, rest: usize) -> bool {
        let conventions = self.test.conventions;
        let next = chain.names.get(rest).copied().filter(|name| !conventions.code.is_built_in(name));
        if conventions.code.reach != Reach::Import {
            let is_type = import.name.as_deref().is_some_and(tokens::is_capitalised);
            return import
                .name
                .as_deref()
                .is_some_and(|name| !self.is_declared(name) && !conventions.code.is_built_in(name))
                || if is_type {
                    self.lacks_member_at(chain, rest - 1)
                } else {
                    !chain.is_called[rest - 1] && next.is_some_and(|name| !self.is_declared(name))
                        || self.lacks_member_at(chain, rest)
                };
        }
        let offers = |file: &&str, name: &str| {
            self.workspace.module(file).is_none_or(|module| module.is_open || module.defined.contains(name))
        };
        let is_submodule = |file: &&&str| {
            import.name.as_deref() == Some(paths::file_name(conventions.module_path(file)))
                && !import.module.ends_with(import.name.as_deref().unwrap_or_default())
        };
        let submodule = files.iter().find(is_submodule);
        match import.name.as_deref() {
            _ if files.is_empty() => !self.names_a_directory(import),
            Some("default") => self.lacks_member_at(chain, rest - 1),
            Some(name) if submodule.is_none() => {
                !files.iter().any(|file| offers(file, name)) && !self.names_a_directory(import)
                    || self.lacks_member_at(chain, rest - 1)
            }
            _ => {
                let holders = submodule.map_or(files, std::slice::from_ref);
                let is_package = |name| {
                    holders.iter().any(|file| {
                        !self
                            .workspace
                            .find(&Target::Path(paths::join(&[conventions.module_path(file), name])), file)
                            .is_empty()
                    })
                };
                !chain.is_called[rest - 1]
                    && next.is_some_and(|name| !holders.iter().any(|file| offers(file, name)) && !is_package(name))
                    || self.lacks_member_at(chain, rest - 1)
                    || self.lacks_member_at(chain, rest)
            }
        }
    }

    /// A package without an index file is still a package.
    fn names_a_directory(&self, import: &Import) -> bool {
        let targets = self.test.conventions.resolve(import, &self.test.path, self.workspace).unwrap_or_default();
        targets.last().is_some_and(|target| {
            self.workspace.has_directory(target.path()) && self.workspace.find(target, &self.test.path).is_empty()
        })
    }

    /// The files that an import leads to. `None` if it is not of this checkout.
    fn resolve(&self, import: &Import) -> Option<Vec<&'a str>> {
        let targets = self.test.conventions.resolve(import, &self.test.path, self.workspace)?;
        Some(targets.iter().flat_map(|target| self.workspace.find(target, &self.test.path)).collect())
    }

    /// Whether the name at `index` is a type, or an object of one, that lacks the member which follows.
    fn lacks_member_at(&self, chain: &Use, index: usize) -> bool {
        let Some(&name) = chain.names.get(index) else { return false };
        let mut owner = self.variables.get(name).copied().unwrap_or(name.strip_prefix("New").unwrap_or(name));
        owner = self.variables.get(owner).copied().filter(|_| owner == "described_class").unwrap_or(owner);
        let at = index
            + 1
            + usize::from(chain.names.get(index + 1).is_some_and(|next| matches!(*next, "new" | "init" | "default")));
        let Some(&member) = chain.names.get(at) else { return false };
        if tokens::is_capitalised(member)
            && !chain.is_called[at]
            && chain.names.len() > at + 1
            && self.lacks_member_at(chain, at)
        {
            return true;
        }
        let is_tool = tokens::words(member)
            .next()
            .is_some_and(|word| tokens::is_among(word, &["should", "must", "wont", "assert", "expects", "received"]));
        // `Cart(…).total` is a member of `Cart`, and `make(…).total` of something unknown.
        let is_object = tokens::is_capitalised(owner) || !chain.is_called[index];
        is_object
            && !owner.is_empty()
            && !is_tool
            && !self.test.conventions.code.is_built_in(member)
            && !self.may_come_from_elsewhere(owner, member)
            && self.type_lacks(owner, member)
    }

    /// Whether `owner` may be another type than the project's of that name, or get `member` from outside it.
    fn may_come_from_elsewhere(&self, owner: &str, member: &str) -> bool {
        let (workspace, conventions) = (self.workspace, self.test.conventions);
        let is_own_type = self.module.types.iter().any(|facts| facts.name == owner && !facts.is_extension);
        let gives_it = |file: &&File| {
            file.path != self.test.path && workspace.is_test_side(file)
                || conventions.has_inline_tests() && workspace.words(file).holds(Probe::new("trait"))
        };
        // A variable that is only named like a type tells little.
        let is_doubtful = || {
            let is_that_type =
                |name: &str| tokens::is_capitalised(name) && name.eq_ignore_ascii_case(&owner.replace(['_', '@'], ""));
            let is_in_test = self.version.syntax.tokens.iter().any(|token| is_that_type(token.text));
            !is_in_test && !self.is_subject(&format!("{owner}.{}", paths::extension(&self.test.path)))
                || !workspace
                    .mentioning(Selection::sources(conventions), &[member])
                    .iter()
                    .all(|file| file.path == self.test.path)
        };
        is_own_type && self.test.is_test_side
            || !tokens::is_capitalised(owner) && is_doubtful()
            || workspace.declaring(Selection::all(conventions), member).iter().any(gives_it)
    }

    /// Whether the project declares a type and all its bases, and none of them has `member`.
    fn type_lacks(&self, name: &str, member: &str) -> bool {
        let (workspace, conventions) = (self.workspace, self.test.conventions);
        let is_same = |declared: &str, name: &str| {
            declared == name
                || !tokens::is_capitalised(name) && declared.eq_ignore_ascii_case(&name.replace(['_', '@'], ""))
        };
        let mut types = vec![name.to_owned()];
        for next in 0..MAX_TYPES {
            let Some(name) = types.get(next).cloned() else { break };
            let mut files = workspace.declaring(Selection::sources(conventions), &name);
            files.extend(workspace.named(&name, conventions).into_iter().filter(|file| !workspace.is_test_side(file)));
            let modules = files.into_iter().filter_map(|file| workspace.module_of(file));
            let modules: Vec<_> =
                modules.filter(|module| module.types.iter().any(|facts| is_same(&facts.name, &name))).collect();
            let is_declared = modules
                .iter()
                .any(|module| module.types.iter().any(|facts| is_same(&facts.name, &name) && !facts.is_extension));
            if !is_declared || modules.iter().any(|module| module.is_open || module.defined.contains(member)) {
                return false;
            }
            for base in modules
                .iter()
                .flat_map(|module| &module.types)
                .filter(|facts| is_same(&facts.name, &name))
                .flat_map(|facts| &facts.bases)
            {
                if !types.contains(base)
                    && (!conventions.code.is_built_in(base) || base.ends_with("Error") || base.ends_with("Exception"))
                {
                    types.push(base.clone());
                }
            }
        }
        // An extension may add it from anywhere.
        let extends = |file: &&File| {
            workspace.module_of(file).is_some_and(|module| {
                module.declarations.iter().any(|own| {
                    own.name == member
                        && (conventions.has_bare_calls()
                            || own.is_member
                                && conventions.code.reach == Reach::Anywhere
                                && !conventions.has_inline_tests())
                })
            })
        };
        !self.version.has_helper(member)
            && !workspace.declaring(Selection::all(self.test.conventions), member).iter().any(extends)
    }

    /// Whether a case calls a function or uses a type that neither the project nor anything that it imports provides.
    fn uses_unknown_name(&self, uses: &[Use], fixtures: &[Use]) -> bool {
        let code = &self.test.conventions.code;
        let is_imported = |name: &str| self.module.imports.iter().any(|import| import.local.as_deref() == Some(name));
        let is_tool = |import: &Import| tokens::words(&import.module).any(|word| tokens::is_among(word, TOOL_WORDS));
        let globs = || self.module.imports.iter().filter(|import| import.is_glob);
        let is_own = |import: &Import| {
            self.resolve(import).is_some()
                || self
                    .workspace
                    .paths_under("")
                    .any(|path| paths::passes_through(path, &[import.module.split('.').next().unwrap_or_default()]))
        };
        if code.reach == Reach::Import && !globs().any(|import| self.resolve(import).is_some()) {
            return false;
        }

        let is_candidate = |chain: &&Use| {
            let name = chain.names[0];
            let is_type = tokens::is_capitalised(name) && (chain.names.len() > 1 || chain.is_called[0]);
            let is_function = chain.is_called[0] && code.has_free_functions;
            let is_assertion =
                self.version.units.iter().flat_map(|unit| &unit.checks).any(|check| check.name.text == name);
            (is_type || is_function)
                && !is_assertion
                && !code.is_built_in(name)
                && !is_imported(name)
                && !self.locals.contains(name)
                && !self.version.has_helper(name)
        };
        let unknown: Vec<&str> = uses
            .iter()
            .chain(fixtures)
            .filter(is_candidate)
            .map(|chain| chain.names[0])
            .filter(|name| !self.is_used_elsewhere(name) && !self.is_declared(name))
            .collect();
        let is_named_after =
            |name: &&str| self.test.conventions.tested_stems(&self.test.path).iter().any(|stem| key(stem) == key(name));
        let tests_nothing_else = || {
            !uses
                .iter()
                .any(|chain| self.is_declared_by_source(self.variables.get(chain.names[0]).unwrap_or(&chain.names[0])))
        };
        let is_closed = || globs().all(|import| is_tool(import) || is_own(import)) && code.sees_only_imports;
        !unknown.is_empty() && (unknown.iter().any(is_named_after) || is_closed() || tests_nothing_else())
    }

    /// Whether the code uses a name that a source declared a few commits ago, and no longer does.
    fn uses_removed_name(&self, case: &Unit, part: &[Token], is_whole: bool) -> bool {
        let (history, conventions) = (&self.workspace.history, self.test.conventions);
        let helpers = if is_whole { self.version.with_helpers(case) } else { Vec::new() };
        let code = part.iter().chain(helpers.iter().flat_map(|helper| helper.tokens));
        let names = code.filter(|token| token.is_word() || token.text.starts_with(':'));
        let mut names: FxHashSet<&str> = names.map(|token| token.text.trim_start_matches(':')).collect();
        names.retain(|name| !self.locals.contains(name) && !conventions.code.is_built_in(name));
        let used: Words = names.iter().copied().collect();
        let is_source = |path: &str| {
            Language::for_path(path).is_some_and(|language| language.testing.family == conventions.family)
                && !conventions.is_test_side(path)
        };
        let is_in_working_tree = history.uncommitted().into_iter().any(|change| {
            let Some(old) = change.before().source().filter(|old| is_source(old.path())) else { return false };
            let path = &change.place.relative;
            let lost = lost_names(old.code(), &self.workspace.text(path).unwrap_or_default());
            is_whole && self.is_subject_gone(old.path(), path) || lost.meets(&used) && self.has_lost(old, path, &names)
        });
        is_in_working_tree
            || history.recent().iter().filter(|loss| is_source(&loss.path)).any(|loss| {
                let may_be_gone = |name: &&str| {
                    loss.names.holds(Probe::new(name))
                        && (self.is_subject(&loss.path) || !self.is_declared_by_source(name))
                };
                is_whole && self.is_subject_gone(&loss.path, &loss.path)
                    || loss.names.meets(&used)
                        && names.iter().any(may_be_gone)
                        && history.before(loss).is_some_and(|old| self.has_lost(&old, &loss.path, &names))
            })
    }

    /// Whether the test is named after a source.
    fn is_subject(&self, path: &str) -> bool {
        let conventions = self.test.conventions;
        conventions.tested_stems(&self.test.path).iter().any(|tested| key(tested) == key(conventions.source_stem(path)))
    }

    /// Whether the source that the test is named after is deleted, and no other has its name.
    fn is_subject_gone(&self, old_path: &str, path: &str) -> bool {
        let (workspace, conventions) = (self.workspace, self.test.conventions);
        workspace.file(path).is_none()
            && self.is_subject(old_path)
            && workspace
                .named(conventions.source_stem(old_path), conventions)
                .iter()
                .all(|file| workspace.is_test_side(file))
    }

    /// Whether `old` declared one of `names`, which is neither in the file now at `path` nor in another source.
    fn has_lost(&self, old: &Source, path: &str, names: &FxHashSet<&str>) -> bool {
        let (now, Some(was)) = (self.workspace.file(path), read_module(old)) else { return false };
        let is_borrowed = |name: &str| {
            was.imports.iter().any(|import| {
                import.local.as_deref() == Some(name) || tokens::words(&import.module).any(|word| word == name)
            })
        };
        let is_kept = |name: &str| now.is_some_and(|file| self.defines(file, name));
        let mut lost = was.own_names().filter(|name| names.contains(name) && !is_kept(name) && !is_borrowed(name));
        // Other types may have a member of the same name.
        let is_subjects_member = |name: &str| now.is_some() && self.is_subject(old.path()) && !was.declares(name);
        lost.any(|name| is_subjects_member(name) || !self.is_declared_by_source(name))
    }

    fn is_declared_by_source(&self, name: &str) -> bool {
        self.is_defined_among(Selection::sources(self.test.conventions), name)
    }

    fn is_declared(&self, name: &str) -> bool {
        let (workspace, conventions) = (self.workspace, self.test.conventions);
        let is_local = conventions.code.reach == Reach::Directory && self.module.imports.is_empty();
        let directory = if is_local { paths::directory(&self.test.path) } else { "" };
        let is_helper = |file: &&File| {
            file.path != self.test.path
                && workspace.is_test_side(file)
                && workspace.module_of(file).is_some_and(|module| module.own_names().any(|own| own == name))
        };
        self.module.types.iter().any(|facts| facts.name == name) && self.test.is_test_side
            || self.is_defined_among(Selection::sources(conventions).under(directory), name)
            || workspace.declaring(Selection::tests(conventions).under(directory), name).iter().any(is_helper)
    }

    fn is_defined_among(&self, among: Selection, name: &str) -> bool {
        let files = self.workspace.mentioning(among, &[name]);
        let is_likely = |file: &&File| self.workspace.declared(file).holds(Probe::new(name));
        files.iter().copied().filter(is_likely).any(|file| self.defines(file, name))
            || files.len() > MAX_MENTIONS
            || files.iter().any(|file| self.defines(file, name))
    }

    fn defines(&self, file: &File, name: &str) -> bool {
        self.workspace.module_of(file).is_some_and(|module| module.defined.contains(name))
    }

    /// A library's names turn up in other files too.
    fn is_used_elsewhere(&self, name: &str) -> bool {
        self.test.conventions.code.reach != Reach::Directory
            && self
                .workspace
                .mentioning(Selection::all(self.test.conventions), &[name])
                .iter()
                .any(|file| file.path != self.test.path)
    }
}
