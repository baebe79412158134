//! Whether the code around a new source is mostly untested too.

use hooks_languages::testing::paths;
use hooks_languages::{Language, Source};
use rayon::prelude::*;
use rustc_hash::FxHashSet;

use super::behaviour::plain_statement;
use super::first::TestFirst;
use super::index::{self, File};
use super::links::Extent;
use super::names::{closer_source, namesakes};
use super::workspace::Workspace;

/// A directory shows a habit once it has this many guarded sources.
const MIN_SOURCES: usize = 10;
/// In a larger directory, this many sources stand for the rest.
const MAX_SAMPLE: usize = 48;
/// How many sources of a sample are looked into at once.
const MAX_BATCH: usize = 8;

pub(super) struct Habit<'a> {
    rule: &'a TestFirst,
    workspace: &'a Workspace<'a>,
    /// The paths that do not count.
    new: FxHashSet<&'a str>,
}

impl<'a> Habit<'a> {
    pub fn new(rule: &'a TestFirst, workspace: &'a Workspace<'a>, new: FxHashSet<&'a str>) -> Self {
        Self { rule, workspace, new }
    }

    /// Whether under a third of the guarded sources are linked, in the nearest directory that has enough of them.
    pub fn is_mostly_untested(&self, source: &File) -> bool {
        let verdict = |directory| self.workspace.learnt.habits.get(directory, || self.judge(directory));
        paths::ancestors(&source.path).find_map(verdict).unwrap_or_default()
    }

    fn judge(&self, directory: &str) -> Option<bool> {
        let is_old = |file: &&File| !file.is_test_side && !self.new.contains(&*file.path);
        let mut files: Vec<&File> = self.workspace.files_under(directory).filter(is_old).collect();
        // An order that is fixed, and unrelated to the layout.
        files.sort_by_cached_key(|file| index::key(&file.path));
        let sample: Vec<&File> = files.into_iter().filter(|file| self.needs_test(file)).take(MAX_SAMPLE).collect();
        let needed = (sample.len() >= MIN_SOURCES).then(|| sample.len().div_ceil(3))?;
        // A sample is an estimate anyway, so the look of the tests is enough where it speaks for them.
        let seems_tested = || sample.iter().filter(|file| self.seems_linked(file)).count() >= needed;
        Some(!(sample.len() == MAX_SAMPLE && seems_tested() || self.has_linked(sample, needed)))
    }

    fn seems_linked(&self, file: &File) -> bool {
        let workspace = self.workspace;
        let has_inline_case = |text: &Source| Some(file.conventions.may_hold_inline_tests(text.code()));
        namesakes(workspace, file).into_iter().any(|test| closer_source(workspace, file, test).is_none())
            || file.conventions.has_inline_tests() && workspace.read(file, has_inline_case).unwrap_or_default()
    }

    fn needs_test(&self, file: &File) -> bool {
        let (rule, workspace) = (self.rule, self.workspace);
        let is_plain =
            |text: &Source| Some(plain_statement(text.code()).is_some() && text.generated_header().is_none());
        Language::for_path(&file.path).is_some_and(|language| !rule.scope.without_languages.contains(&language))
            && rule.is_guarded(workspace, file)
            && (workspace.read(file, is_plain).unwrap_or_default()
                || workspace.module_of(file).is_some_and(|module| module.has_behaviour && !module.is_generated))
    }

    /// Whether `needed` of some sources are linked. The cheap kinds of link are tried on all of them first.
    fn has_linked(&self, mut open: Vec<&File>, mut needed: usize) -> bool {
        for extent in [Extent::Names, Extent::First] {
            let mut unlinked = Vec::new();
            // Only as many are looked at as could settle the question.
            while needed > 0 && !open.is_empty() && (extent == Extent::Names || open.len() >= needed) {
                let batch = open.split_off(open.len() - needed.min(open.len()).min(MAX_BATCH));
                let (linked, rest): (Vec<&File>, Vec<&File>) =
                    batch.into_par_iter().partition(|file| self.rule.is_linked(self.workspace, file, extent));
                needed -= linked.len();
                unlinked.extend(rest);
            }
            open = unlinked;
        }
        needed == 0
    }
}
