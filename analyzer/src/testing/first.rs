//! The rule that a new source needs a test first.

use std::cell::LazyCell;
use std::collections::BTreeMap;
use std::path::Path;

use hooks_languages::testing::{Conventions, Module, paths};
use hooks_languages::{Language, Position};
use rayon::prelude::*;

use super::behaviour::{MAX_WHOLE_BYTES, plain_statement, read_abridged, read_module};
use super::excuses;
use super::habit::Habit;
use super::history::History;
use super::index::File;
use super::links::{Extent, Link, Search};
use super::options::Options;
use super::suggest;
use super::workspace::Workspace;
use crate::{Change, ChangeSet, Content, Disk, FileRule, Finding, Level, Place, Route, Scope};

const MAX_NEAR_MISSES: usize = 3;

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

/// A new source that holds behaviour, and to which no test is linked.
struct Unlinked<'w> {
    change: &'w Change<'w>,
    source: &'w File,
    module: &'w Module,
    /// Whether `module` was read from a part of the source.
    is_abridged: bool,
    search: Search<'w>,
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
            findings.extend(self.judge(&workspace, &changes, set.route));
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
            return Standing::Exempt(if Language::for_path(&place.relative).is_some() {
                "is ignored"
            } else {
                "is in no known language"
            });
        };
        if self.is_test(&workspace, source) {
            return Standing::Exempt("is test code");
        }
        let search = Search::run(&workspace, &self.options, source, Extent::All);
        if !search.links.is_empty() {
            return Standing::Linked(search.links);
        }
        match workspace.module_of(source) {
            _ if !self.is_guarded(&workspace, source) => Standing::Exempt("is of a kind that needs no test"),
            Some(module) if module.is_generated => Standing::Exempt("is generated"),
            Some(module) if !module.has_behaviour && !is_absent => Standing::Exempt("holds no behaviour"),
            _ => Standing::Untested {
                test_to_write: suggest::test_path(&workspace, &self.options, source, &search),
                near_misses: near_misses(&search),
            },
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
        let history = History::new(&place.root, set, None);
        if let Some(old) = &change.renamed_from {
            // Writing a file where no test is asked for and then moving it in is a way to create it.
            let was_guarded = old.root == place.root
                && self.is_selected(&old.relative, "", conventions)
                && !conventions.is_test_side(&old.relative)
                && paths::extension(&old.relative) == paths::extension(&place.relative);
            return !was_guarded && !History::new(&old.root, set, None).is_tracked(&old.relative);
        }
        let is_tracked = || set.route != Route::Tree && history.is_tracked(&place.relative);
        // Reading the old text of a small file is cheaper than asking git about it.
        if after.code().len() > MAX_WHOLE_BYTES && is_tracked() {
            return false;
        }
        match change.before() {
            Content::Absent => true,
            Content::Unknown => false,
            Content::Text(before) => {
                plain_statement(before.code()).is_none()
                    && !is_tracked()
                    && read_module(before).is_some_and(|module| !module.has_behaviour)
            }
        }
    }

    fn judge(&self, workspace: &Workspace, changes: &[&Change], route: Route) -> Vec<Finding> {
        let unlinked: Vec<Unlinked> = match changes {
            [only] => self.search(workspace, only).into_iter().collect(),
            _ => changes.par_iter().filter_map(|change| self.search(workspace, change)).collect(),
        };
        let has_new_case = LazyCell::new(|| excuses::has_new_case(workspace));
        // New sources say nothing of a project's habit, unless every file counts as new.
        let new = changes.iter().filter(|_| route != Route::Tree).map(|change| change.place.relative.as_str());
        let habit = Habit::new(self, workspace, new.collect());
        let is_excused = |unlinked: &Unlinked| {
            let is_excused =
                |module: &Module| excuses::is_excused(workspace, unlinked.source, module, || *has_new_case);
            // What holds for a part of a source must hold for the whole.
            let whole = || read_module(unlinked.change.after.source()?);
            is_excused(unlinked.module) && (!unlinked.is_abridged || whole().is_none_or(|whole| is_excused(&whole)))
        };
        let untested = unlinked.into_iter().filter(|unlinked| !is_excused(unlinked));
        let is_advice = |source| self.follows_habit && habit.is_mostly_untested(source);
        untested.map(|unlinked| self.finding(workspace, &unlinked, is_advice(unlinked.source))).collect()
    }

    /// `None` for a source that needs no test, or has one.
    fn search<'w>(&'w self, workspace: &'w Workspace, change: &'w Change) -> Option<Unlinked<'w>> {
        let source = workspace.file(&change.place.relative).filter(|source| self.is_guarded(workspace, source))?;
        let text = change.after.source()?;
        // A link by name needs no parse of the source. Without a sign of behaviour, a parse probably spares the search.
        let is_worth_trying = plain_statement(text.code()).is_some() || text.code().len() > MAX_WHOLE_BYTES;
        if is_worth_trying && self.is_linked(workspace, source, Extent::Names) {
            return None;
        }
        let is_abridged =
            read_abridged(workspace, source, text).is_some_and(|part| source.module.set(Some(part)).is_ok());
        let module = workspace.module_of(source).filter(|module| module.has_behaviour && !module.is_generated)?;
        let search = Search::run(workspace, &self.options, source, Extent::First);
        search.links.is_empty().then_some(Unlinked { change, source, module, is_abridged, search })
    }

    fn finding(&self, workspace: &Workspace, unlinked: &Unlinked, is_advice: bool) -> Finding {
        let Unlinked { change, source, search, .. } = unlinked;
        let test = suggest::test_path(workspace, &self.options, source, search);
        let place = if test == *source.path { "a `#[cfg(test)]` module in this file" } else { &test };
        let message = [vec!["This new source has no test.".to_owned()], near_misses(search)].concat().join(" ");
        let finding = |level| Finding::new(level, &change.place.path, Position::START, message);
        match is_advice {
            true => finding(Level::Warn)
                .help(format!("Most of the code around it has none either. If it holds logic, test it in {place}.")),
            false => finding(Level::Deny).help(format!(
                "Write the test first, in {place}: a case that runs and asserts what the code should do. Then write this file again."
            )),
        }
    }

    pub(super) fn is_linked(&self, workspace: &Workspace, source: &File, extent: Extent) -> bool {
        !Search::run(workspace, &self.options, source, extent).links.is_empty()
    }

    fn is_test(&self, workspace: &Workspace, file: &File) -> bool {
        workspace.is_test_side(file) || self.options.mappings.is_test(&file.path)
    }

    pub(super) fn is_guarded(&self, workspace: &Workspace, file: &File) -> bool {
        // An example may be a project of its own, inside the one that it belongs to.
        let project_above = |path| Some(workspace.project(path, file.conventions));
        let mut projects = std::iter::successors(project_above(&*file.path), |inner| {
            project_above(inner).filter(|_| !inner.is_empty())
        });
        !self.is_test(workspace, file)
            && projects.all(|project| self.is_selected(&file.path, project, file.conventions))
    }

    fn is_selected(&self, path: &str, project: &str, conventions: &Conventions) -> bool {
        !self.scope.exclude.matches(path)
            && (self.options.include.matches(path) || !conventions.is_exempt(path, project))
    }
}

fn near_misses(search: &Search) -> Vec<String> {
    search.near_misses.iter().take(MAX_NEAR_MISSES).map(|miss| format!("{} {}.", miss.test, miss.lack)).collect()
}
