//! The matchers behind rules that are only a pattern and a message.
//!
//! A project may have a hundred rules, and nearly all miss on any one edit. So each pattern knows a literal that its
//! matches must hold, and is compiled only once that literal turns up.

mod command;
mod dialect;
mod difference;
mod expression;
mod paths;
mod structure;
#[cfg(test)]
mod tests;
mod window;

use std::ops::Range;

use hooks_languages::{Language, Position, Source};

pub use command::CommandPattern;
pub use difference::Difference;
pub use expression::Expression;
pub use paths::Paths;
pub use structure::Structure;

use crate::{Change, ChangeSet, FileRule, Finding, Level, Route};

/// An answer to the agent shows no more, so a new file need not be searched further.
const MAX_FINDINGS_IN_HOOK: usize = 25;

/// What a change must do to match.
pub enum Sought {
    /// Create, alter, delete or rename a file at one of these paths.
    Write(Paths),
    /// Add text that one of these expressions matches.
    Text(Vec<Expression>),
    /// Add code that has one of these shapes.
    Code(Vec<Structure>),
}

/// The files that a pattern holds in. The default is all.
#[derive(Default)]
pub struct Files {
    pub paths: Option<Paths>,
    pub exclude: Paths,
    pub languages: Vec<&'static Language>,
    pub skips_tests: bool,
}

pub struct FilePattern {
    pub sought: Sought,
    pub files: Files,
    pub level: Level,
    pub message: String,
    pub help: Option<String>,
}

impl Files {
    pub fn hold(&self, change: &Change) -> bool {
        let is_test = |language: &Language| language.testing.is_test_side(&change.place.relative);
        (self.languages.is_empty() || change.language().is_some_and(|language| self.languages.contains(&language)))
            && self.paths.as_ref().is_none_or(|paths| paths.matches(&change.place))
            && !self.exclude.matches(&change.place)
            && !(self.skips_tests && change.language().is_some_and(is_test))
    }
}

impl FilePattern {
    /// Where `change` adds a match. There may be more than `enough`, but the search need not find them.
    pub fn find(&self, change: &Change, enough: usize) -> Vec<Position> {
        match &self.sought {
            Sought::Write(paths) => {
                let is_named = [&change.place].into_iter().chain(&change.renamed_from).any(|at| paths.matches(at));
                if is_named && self.files.hold(change) { vec![Position::START] } else { Vec::new() }
            }
            Sought::Text(expressions) => self.added(expressions, change, enough),
            Sought::Code(structures) => self.added(structures, change, enough),
        }
    }

    fn added(&self, searches: &[impl Search], change: &Change, enough: usize) -> Vec<Position> {
        let Some(new) = change.after.source() else { return Vec::new() };
        let difference = change.difference();
        let likely: Vec<_> = searches.iter().filter(|search| search.is_likely(new, difference)).collect();
        if likely.is_empty() || !self.files.hold(change) {
            return Vec::new();
        }
        let old = change.before().source();
        let enough = if old.is_none() { enough } else { usize::MAX };
        let mut offsets = Vec::new();
        for search in likely {
            let mut found = search.find(new, &difference.new, enough);
            if let Some(old) = old.filter(|_| !found.is_empty()) {
                let known = search.find(old, &difference.old, usize::MAX);
                found = difference.without_known((old.code(), known), (new.code(), found), search);
            }
            offsets.extend(found.into_iter().map(|range| range.start));
        }
        offsets.sort_unstable();
        offsets.dedup();
        offsets.into_iter().map(|offset| new.position(offset)).collect()
    }
}

impl FileRule for FilePattern {
    fn check(&self, changes: &[&Change], set: &ChangeSet) -> Vec<Finding> {
        let enough = if set.route == Route::Hook { MAX_FINDINGS_IN_HOOK } else { usize::MAX };
        let mut findings = Vec::new();
        for change in changes {
            findings.extend(self.find(change, enough).into_iter().map(|position| Finding {
                help: self.help.clone(),
                ..Finding::new(self.level, &change.place.path, position, &self.message)
            }));
        }
        findings
    }
}

/// A search of one version of a file, around what changed in it.
trait Search {
    /// False only if `source` has no match there. It must be very cheap.
    fn is_likely(&self, source: &Source, difference: &Difference) -> bool;

    fn find(&self, source: &Source, changed: &Range<usize>, enough: usize) -> Vec<Range<usize>>;

    /// What must stay the same for a match in rewritten lines to be the old match, edited.
    fn essence<'a>(&self, matched: &'a str) -> &'a str;
}
