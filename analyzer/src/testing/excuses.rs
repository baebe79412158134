//! Why a new source may stand without a test of its own.

use hooks_languages::Source;
use hooks_languages::testing::{Exposure, Function, Module, Syntax, TestFile, tokens};
use rayon::prelude::*;
use rustc_hash::FxHashSet;

use super::behaviour::read_module;
use super::index::File;
use super::selection::Selection;
use super::weakening::units::{Unit, Version};
use super::words::Probe;
use super::workspace::Workspace;
use super::{real, words};

/// A live case that `HEAD` does not hold under this name in this file.
pub(super) struct NewCase<'a> {
    pub file: &'a File,
    pub version: &'a Version<'a>,
    pub case: &'a Unit<'a>,
    /// Whether `HEAD` holds its code, under another name or in another file.
    pub has_moved: bool,
}

/// Whether a source is only for tests, is internal and came after a new case, or is a refactoring.
pub(super) fn is_excused(
    workspace: &Workspace,
    source: &File,
    module: &Module,
    has_new_case: impl Fn() -> bool,
) -> bool {
    let spot = source.conventions.spot(&source.path, workspace.project(&source.path, source.conventions));
    match source.conventions.exposure(&spot, module, workspace) {
        Exposure::TestsOnly => true,
        Exposure::Internal if has_new_case() => true,
        Exposure::Internal | Exposure::Public => is_refactoring(workspace, source, module),
    }
}

/// Whether more than half of a file's functions stand, token for token, in tracked sources of its project.
fn is_refactoring(workspace: &Workspace, source: &File, module: &Module) -> bool {
    let (conventions, project) = (source.conventions, workspace.project(&source.path, source.conventions));
    let mut missing: Vec<_> = module.functions.iter().collect();
    let is_enough = |missing: &[_]| missing.len() * 2 < module.functions.len();
    let is_own_code = |path: &str| {
        path != &*source.path
            && workspace.project(path, conventions) == project
            && !conventions.is_vendored(path, project)
            && !conventions.is_test_side(path)
    };
    let probes = |function: &Function| function.names.iter().map(|name| Probe::new(name)).collect::<Vec<_>>();
    let wanted: Vec<Vec<Probe>> = missing.iter().map(|function| probes(function)).collect();
    let leading: Vec<&str> = missing.iter().filter_map(|function| function.names.first()).map(|name| &**name).collect();
    for file in workspace.mentioning(Selection::sources(conventions).under(project), &leading) {
        let may_hold_one = wanted.iter().any(|probes| probes.iter().all(|probe| workspace.words(file).holds(*probe)));
        if may_hold_one
            && is_own_code(&file.path)
            && workspace.history.is_tracked(&file.path)
            && let Some(other) = workspace.module_of(file)
        {
            missing.retain(|function| other.functions.iter().all(|known| known.fingerprint != function.fingerprint));
        }
        if is_enough(&missing) {
            return true;
        }
    }
    // The functions may have been taken out of their old place first.
    for old in workspace
        .history
        .uncommitted()
        .into_iter()
        .filter(|_| !leading.is_empty())
        .filter_map(|change| change.before().source())
    {
        let is_candidate = old.language().is_some_and(|language| language.testing.family == conventions.family)
            && is_own_code(old.path())
            && leading.iter().any(|name| words::mentions(old.code(), name));
        if let Some(other) = is_candidate.then(|| read_module(old)).flatten() {
            missing.retain(|function| other.functions.iter().all(|known| known.fingerprint != function.fingerprint));
        }
    }
    is_enough(&missing)
}

/// Whether `accept` takes one of the live cases that the working tree holds and `HEAD` does not.
pub(super) fn any_new_case(workspace: &Workspace, mut accept: impl FnMut(&NewCase) -> bool) -> bool {
    let changes = workspace.history.uncommitted();
    let may_hold_cases = |source: &Source| {
        source.language().is_some_and(|language| {
            language.testing.is_test_side(source.path()) || language.testing.has_case_marker(source.code())
        })
    };
    // A source keeps its tree, so this lets the files of a large change be parsed side by side.
    let versions =
        changes.par_iter().flat_map_iter(|change| change.before().source().into_iter().chain(change.after.source()));
    versions.filter(|source| may_hold_cases(source)).for_each(|source| _ = source.tree());
    let mut held = FxHashSet::default();
    let mut names = FxHashSet::default();
    for (change, old) in
        changes.iter().filter_map(|change| Some((change, change.before().source().filter(|old| may_hold_cases(old))?)))
    {
        let Some(syntax) = Syntax::new(old) else { continue };
        let file = TestFile::read(&syntax);
        for case in file.cases().filter(|case| case.is_live()) {
            held.insert(tokens::fingerprint(file.tokens(&case.content)));
            names.insert((change.place.relative.as_str(), case.name.clone(), case.group().to_owned()));
        }
    }
    changes.iter().filter_map(|change| workspace.file(&change.place.relative)).any(|file| {
        let is_test = (workspace.is_test_side(file) || file.conventions.has_inline_tests())
            && !workspace.is_vendored(file)
            && file.is_run();
        let is_new = |case: &&Unit| {
            case.is_live() && !names.contains(&(&*file.path, case.name().to_owned(), case.group().to_owned()))
        };
        let offer = |source: &Source| {
            let syntax = may_hold_cases(source).then(|| Syntax::new(source))??;
            let version = &Version::new(&syntax);
            let mut cases = version.units.iter().filter(is_new);
            Some(
                cases.any(|case| accept(&NewCase { file, version, case, has_moved: held.contains(&case.fingerprint) })),
            )
        };
        is_test && workspace.read(file, offer).unwrap_or_default()
    })
}

/// Whether a test came first, though it reaches the new code only through the public interface.
pub(super) fn has_new_case(workspace: &Workspace) -> bool {
    any_new_case(workspace, |new| {
        !new.has_moved && (new.version.checks_of(new.case).next().is_some() || calls_helper(workspace, new))
    })
}

fn calls_helper(workspace: &Workspace, new: &NewCase) -> bool {
    real::calls_asserting_helper(workspace, new.file, &new.version.calls(new.case).collect::<Vec<_>>())
}
