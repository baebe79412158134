//! The rule that a new source needs a test first.

use std::collections::BTreeMap;
use std::path::Path;

use hooks_languages::testing::{Exposure, paths};
use hooks_languages::{Position, Source};

use super::excuses::{self, read_module};
use super::history::History;
use super::index::File;
use super::links::{Link, Search};
use super::options::Options;
use super::suggest;
use super::workspace::Workspace;
use crate::{Change, ChangeSet, Content, Disk, FileRule, Finding, Level, Place, Route, Scope};

/// A directory shows a habit once it has this many guarded sources.
const MIN_SOURCES: usize = 10;
/// In a larger directory, this many sources stand for the rest.
const MAX_SAMPLE: usize = 48;
const MAX_NEAR_MISSES: usize = 3;
/// Up to this size, reading a file's old text is cheaper than asking git about it.
const SMALL_FILE_BYTES: usize = 64 << 10;

pub struct TestFirst {
    pub options: Options,
    /// The files that the rule is for.
    pub scope: Scope,
    /// Whether it only advises where most of the code around has no tests either.
    pub follows_habit: bool,
}

/// How a file stands to the tests.
#[derive(Debug, PartialEq, Eq)]
pub enum Standing {
    Linked(Vec<Link>),
    /// It needs no test. The text completes a sentence that begins with its path.
    Exempt(&'static str),
    Untested {
        /// Relative to the checkout. It is the source's own path where tests stand inline.
        test_to_write: String,
        /// A sentence for each test that nearly counts.
        near_misses: Vec<String>,
    },
}

impl FileRule for TestFirst {
    fn check(&self, changes: &[&Change], set: &ChangeSet) -> Vec<Finding> {
        let mut by_checkout: BTreeMap<&Path, Vec<&Change>> = BTreeMap::new();
        for change in changes.iter().filter(|change| self.creates_source(change, set)) {
            by_checkout.entry(&change.place.root).or_default().push(change);
        }
        let mut findings = Vec::new();
        for (root, changes) in by_checkout {
            let workspace = Workspace::new(root, set);
            let has_new_case = std::cell::LazyCell::new(|| excuses::has_new_case(&workspace));
            findings.extend(changes.into_iter().filter_map(|change| self.judge(&workspace, change, || *has_new_case)));
        }
        findings
    }
}

impl TestFirst {
    /// The tests of a file as things are on disk, or the one to write. The file need not exist.
    pub fn standing(&self, place: &Place) -> Standing {
        let is_absent = !place.path.is_file();
        let planned = is_absent.then(|| Change::new(place.clone(), Content::Absent, Content::text(place, "")));
        let set = ChangeSet { route: Route::Hook, changes: planned.into_iter().collect(), base: &Disk };
        let workspace = Workspace::new(&place.root, &set);
        let Some(source) = workspace.file(&place.relative) else {
            return Standing::Exempt(if hooks_languages::Language::for_path(&place.relative).is_some() {
                "is ignored"
            } else {
                "is in no known language"
            });
        };
        if self.is_test(&workspace, source) {
            return Standing::Exempt("is test code");
        }
        let search = Search::run(&workspace, &self.options, source, true);
        if !search.links.is_empty() {
            return Standing::Linked(search.links);
        }
        match workspace.module_of(source) {
            _ if !self.is_guarded(&workspace, source) => Standing::Exempt("is of a kind that needs no test"),
            Some(module) if module.is_generated => Standing::Exempt("is generated"),
            Some(module) if !module.has_behaviour && !is_absent => Standing::Exempt("holds no behaviour"),
            _ => self.untested(&workspace, source, &search),
        }
    }

    /// The part of the rule that needs no index. Nearly every change ends here.
    fn creates_source(&self, change: &Change, set: &ChangeSet) -> bool {
        let (place, Some(after)) = (&change.place, change.after.source()) else { return false };
        let Some(conventions) = after.language().map(|language| language.testing) else { return false };
        // A file outside every checkout has the root of the file system for its root.
        if conventions.is_test_side(&place.relative)
            || place.root.parent().is_none()
            || !self.is_selected(&place.relative, "", conventions)
        {
            return false;
        }
        let history = History::new(&place.root, set);
        if let Some(old) = &change.renamed_from {
            // Writing a file where no test is asked for and then moving it in is a way to create it.
            let was_guarded = old.root == place.root
                && self.is_selected(&old.relative, "", conventions)
                && !conventions.is_test_side(&old.relative)
                && paths::extension(&old.relative) == paths::extension(&place.relative);
            return !was_guarded && !History::new(&old.root, set).is_tracked(&old.relative);
        }
        let is_tracked = || set.route != Route::Tree && history.is_tracked(&place.relative);
        if after.code().len() > SMALL_FILE_BYTES && is_tracked() {
            return false;
        }
        match change.before() {
            Content::Absent => true,
            Content::Unknown => false,
            Content::Text(before) => {
                !plainly_has_behaviour(before)
                    && !is_tracked()
                    && read_module(before).is_some_and(|module| !module.has_behaviour)
            }
        }
    }

    fn judge(&self, workspace: &Workspace, change: &Change, has_new_case: impl Fn() -> bool) -> Option<Finding> {
        let source = workspace.file(&change.place.relative).filter(|source| self.is_guarded(workspace, source))?;
        let needs_test = || workspace.module_of(source).filter(|module| module.has_behaviour && !module.is_generated);
        // Without a sign of behaviour, a parse will probably spare the search.
        if !plainly_has_behaviour(change.after.source()?) {
            needs_test()?;
        }
        let search = Search::run(workspace, &self.options, source, false);
        let module = search.links.is_empty().then(needs_test).flatten()?;
        let spot = source.conventions.spot(&source.path, workspace.project(&source.path, source.conventions));
        let is_excused = match source.conventions.exposure(&spot, module, workspace) {
            Exposure::TestsOnly => true,
            exposure => {
                exposure == Exposure::Internal && has_new_case() || excuses::is_refactoring(workspace, source, module)
            }
        };
        let Standing::Untested { test_to_write, near_misses } =
            (!is_excused).then(|| self.untested(workspace, source, &search))?
        else {
            return None;
        };
        let place = if test_to_write == *source.path { "a `#[cfg(test)]` module in this file" } else { &test_to_write };
        let message = std::iter::once("This new source has no test.")
            .chain(near_misses.iter().map(String::as_str))
            .collect::<Vec<_>>()
            .join(" ");
        let finding = |level, help| Finding::new(level, &change.place.path, Position::START, message).help(help);
        Some(match self.follows_habit && self.is_mostly_untested(workspace, source) {
            true => finding(
                Level::Warn,
                format!("Most of the code around it has none either. If it holds logic, test it in {place}."),
            ),
            false => finding(
                Level::Deny,
                format!(
                    "Write the test first, in {place}: a case that runs and asserts what the code should do. Then write this file again."
                ),
            ),
        })
    }

    fn untested(&self, workspace: &Workspace, source: &File, search: &Search) -> Standing {
        let near_misses =
            search.near_misses.iter().take(MAX_NEAR_MISSES).map(|miss| format!("{} {}.", miss.test, miss.lack));
        Standing::Untested {
            test_to_write: suggest::test_path(workspace, &self.options, source, search),
            near_misses: near_misses.collect(),
        }
    }

    fn is_test(&self, workspace: &Workspace, file: &File) -> bool {
        workspace.is_test_side(file) || self.options.mappings.is_test(&file.path)
    }

    fn is_guarded(&self, workspace: &Workspace, file: &File) -> bool {
        // An example may be a project of its own, inside the one that it belongs to.
        let project_above = |path| Some(workspace.project(path, file.conventions));
        let mut projects = std::iter::successors(project_above(&*file.path), |inner| {
            project_above(inner).filter(|_| !inner.is_empty())
        });
        !self.is_test(workspace, file)
            && projects.all(|project| self.is_selected(&file.path, project, file.conventions))
    }

    fn is_selected(&self, path: &str, project: &str, conventions: &hooks_languages::testing::Conventions) -> bool {
        !self.scope.exclude.matches(path)
            && (self.options.include.matches(path) || !conventions.is_exempt(path, project))
    }

    /// Whether under a third of the guarded sources are linked, in the nearest directory that has enough of them.
    fn is_mostly_untested(&self, workspace: &Workspace, source: &File) -> bool {
        let is_in_scope = |file: &File| {
            hooks_languages::Language::for_path(&file.path)
                .is_some_and(|language| !self.scope.without_languages.contains(&language))
        };
        let counts = |file: &&File| {
            is_in_scope(file)
                && self.is_guarded(workspace, file)
                && workspace.module_of(file).is_some_and(|module| module.has_behaviour && !module.is_generated)
        };
        let verdict = paths::ancestors(&source.path).find_map(|directory| {
            let mut files: Vec<&File> = workspace
                .files_under(directory)
                .filter(|file| !file.is_test_side && file.path != source.path)
                .collect();
            // An order that is fixed, and unrelated to the layout.
            files.sort_by_cached_key(|file| super::index::key(&file.path));
            let sample: Vec<&File> = files.into_iter().filter(counts).take(MAX_SAMPLE).collect();
            let needed = (sample.len() >= MIN_SOURCES).then(|| sample.len().div_ceil(3))?;
            let linked =
                sample.iter().filter(|file| !Search::run(workspace, &self.options, file, false).links.is_empty());
            Some(linked.take(needed).count() < needed)
        });
        verdict.unwrap_or_default()
    }
}

/// Whether an indented line is clearly a statement. That settles most files without parsing them.
fn plainly_has_behaviour(source: &Source) -> bool {
    source.code().lines().any(|line| {
        let code = line.trim();
        let is_statement = match code.split_once(' ') {
            Some(("return", value)) => {
                !value.ends_with('.')
                    && (!value.contains(' ') || value.contains(['(', '=', '+', '*', '[', ';']))
                    && !value.starts_with('&')
            }
            Some(("if" | "for" | "while" | "match" | "switch" | "guard", _)) => {
                code.ends_with(['{', ':']) && !code.contains("TYPE_CHECKING")
            }
            _ => false,
        };
        is_statement && line.starts_with([' ', '\t'])
    })
}
