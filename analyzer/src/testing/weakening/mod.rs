//! The rule against changes that weaken committed tests.

mod compare;
mod deleted;
mod moved;
mod pairs;
mod screen;
pub(super) mod units;
mod uses;

use std::cell::LazyCell;

use hooks_languages::testing::{Effect, Mark, Syntax, Token};
use hooks_languages::{Language, Position, Source};
use rayon::prelude::*;
use rustc_hash::FxHashSet;

use self::compare::{Fault, Weakening, compare};
use self::deleted::Code;
use self::units::{Unit, Version, likeness};
use super::history::History;
use super::index::File;
use super::workspace::Workspace;
use crate::{Change, ChangeSet, Content, FileRule, Finding, Level, Place, Route};

const HELP: &str = "Keep the test as strong as it is, and fix the code that fails it.";
const HELP_TO_MOVE: &str =
    "To move a case, write it in its new file first. To retire one, delete the code that it tests first.";
/// Nobody reads more in one prompt.
const MAX_PER_FILE: usize = 50;
const MAX_NAME_CHARACTERS: usize = 80;

pub struct TestWeakening;

impl FileRule for TestWeakening {
    fn check(&self, changes: &[&Change], set: &ChangeSet) -> Vec<Finding> {
        let suspects: Vec<Suspect> = match changes {
            [only] => suspect(only).into_iter().collect(),
            _ => changes.par_iter().filter_map(|change| suspect(change)).collect(),
        };
        // A source keeps its tree, so this lets all versions be parsed side by side.
        if !suspects.is_empty() {
            suspects.par_iter().flat_map(Suspect::sources).for_each(|source| _ = source.tree());
        }
        suspects.chunk_by(|a, b| a.place.root == b.place.root).flat_map(|suspects| judge(suspects, set)).collect()
    }
}

/// A change to a test that is not plainly harmless.
struct Suspect<'a> {
    change: &'a Change<'a>,
    /// Where the old text lies.
    place: &'a Place,
    old: &'a Source<'a>,
    /// `None` if the runner would find no such file.
    new: Option<&'a Source<'a>>,
    /// Stands in for it then.
    blank: Source<'a>,
}

/// A suspect's two versions, and what the new one lacks.
struct Weakened<'a> {
    suspect: &'a Suspect<'a>,
    test: File,
    before: &'a Version<'a>,
    after: &'a Version<'a>,
    found: Vec<Weakening<'a>>,
}

impl Suspect<'_> {
    fn sources(&self) -> [&Source<'_>; 2] {
        [self.old, self.new.unwrap_or(&self.blank)]
    }
}

fn suspect<'a>(change: &'a Change<'a>) -> Option<Suspect<'a>> {
    let place = change.renamed_from.as_ref().unwrap_or(&change.place);
    let conventions = Language::for_path(&place.relative)?.testing;
    let is_test_side = conventions.is_test_side(&place.relative);
    if !is_test_side && conventions.code.case_markers.is_empty()
        || matches!(change.after, Content::Unknown)
        || conventions.is_vendored(&place.relative, "")
    {
        return None;
    }
    let old = change.before().source().filter(|old| is_test_side || conventions.has_case_marker(old.code()))?;
    let is_renamed_away = conventions.is_collected(&place.relative)
        && !conventions.is_collected(&change.place.relative)
        && !conventions.has_inline_tests()
        || Language::for_path(&change.place.relative).is_none();
    let new = change.after.source().filter(|_| !is_renamed_away);
    let is_suspect = new.is_none_or(|new| !screen::is_harmless(old, new));
    is_suspect.then(|| Suspect { change, place, old, new, blank: Source::new(&place.relative, "") })
}

/// The suspects lie in one checkout, and are judged together so that its other tests are read once.
fn judge(suspects: &[Suspect], set: &ChangeSet) -> Vec<Finding> {
    let syntaxes: Vec<_> = suspects.iter().map(|suspect| suspect.sources().map(Syntax::new)).collect();
    let versions: Vec<_> =
        syntaxes.iter().map(|pair| pair.each_ref().map(|it| it.as_ref().map(Version::new))).collect();
    let weakened = suspects.iter().zip(&versions).filter_map(|(suspect, versions)| {
        let ([Some(before), Some(after)], place) = (versions, suspect.place) else { return None };
        let mut found = compare(before, after);
        if set.route != Route::Diff && !found.is_empty() {
            keep_held(&mut found, before, suspect.old, &History::new(&place.root, set, None), place);
        }
        let test = File::new(place.relative.as_str().into(), before.syntax.conventions);
        (!found.is_empty()).then_some(Weakened { suspect, test, before, after, found })
    });
    let mut files: Vec<Weakened> = weakened.collect();
    let Some(workspace) = files.first().map(|file| Workspace::new(&file.suspect.place.root, set)) else {
        return Vec::new();
    };
    files.retain(|Weakened { test, .. }| {
        !workspace.is_vendored(test) && (workspace.is_test_side(test) || test.conventions.has_inline_tests())
    });
    moved::drop_moved(&mut files, &workspace);
    files.iter().flat_map(|file| findings(file, &workspace)).collect()
}

/// All but the tests of deleted code.
fn findings(Weakened { suspect, test, before, found, .. }: &Weakened, workspace: &Workspace) -> Vec<Finding> {
    let (change, [old, new]) = (suspect.change, suspect.sources());
    let (conventions, is_test_side) = (test.conventions, old.is_test_side());
    let is_renamed_away = suspect.new.is_none() && !change.after.is_absent();
    let code = LazyCell::new(|| Code::new(workspace, test, before));
    let is_of_deleted_code = |weakening: &&Weakening| {
        let unit = &before.units[weakening.unit];
        match weakening.fault {
            Fault::Removed => {
                change.after.is_absent() && !is_test_side && conventions.has_inline_tests()
                    || code.is_gone(unit, unit.content, true)
            }
            Fault::Dropped(check) => {
                code.is_gone(unit, check.tokens, false) || code.is_gone(unit, &removed_lines(old, unit, new), false)
            }
            Fault::Marked(_) | Fault::Disarmed(..) => false,
        }
    };
    let findings =
        found.iter().filter(|weakening| !is_of_deleted_code(weakening)).take(MAX_PER_FILE).map(|weakening| {
            let unit = &before.units[weakening.unit];
            let (at, help) = match (&weakening.fault, weakening.successor) {
                (Fault::Disarmed(_, check), _) => (new.position(check.name.offset), HELP),
                (Fault::Removed, _) => {
                    (unit.tokens.first().map_or(Position::START, |first| old.position(first.offset)), HELP_TO_MOVE)
                }
                (_, successor) => (
                    successor
                        .and_then(|unit| unit.tokens.first())
                        .map_or(Position::START, |first| new.position(first.offset)),
                    HELP,
                ),
            };
            Finding::new(Level::Ask, &change.place.path, at, describe(unit, &weakening.fault, old, is_renamed_away))
                .help(help)
        });
    findings.collect()
}

/// Keeps what git holds: an agent may rework its own draft.
fn keep_held(found: &mut Vec<Weakening>, before: &Version, old: &Source, history: &History, place: &Place) {
    let mut is_held = vec![false; found.len()];
    for text in history.versions(place) {
        let source = Source::new(old.path(), text);
        if source.code() == old.code() {
            return;
        }
        let Some(syntax) = Syntax::new(&source) else { continue };
        let held = Version::new(&syntax);
        let partners = pairs::pair(before, &held);
        for (weakening, is_held) in found.iter().zip(&mut is_held) {
            let unit = &before.units[weakening.unit];
            let is_same =
                |original: &&Unit| original.name() == unit.name() || likeness(original.tokens, unit.tokens) >= 0.6;
            let Some(original) = partners[weakening.unit].map(|index| &held.units[index]).filter(is_same) else {
                continue;
            };
            *is_held |= original.is_live() == unit.is_live()
                && match weakening.fault {
                    Fault::Removed => true,
                    Fault::Marked(mark) => !original.marks().contains(&mark),
                    // An assertion that was added since is a draft too.
                    Fault::Dropped(_) | Fault::Disarmed(..) => {
                        let firm =
                            |unit: &Unit| unit.checks.iter().filter(|check| check.effect == Effect::Fails).count();
                        let (Fault::Dropped(check) | Fault::Disarmed(check, _)) = weakening.fault else { continue };
                        original.checks.iter().any(|kept| kept.fingerprint == check.fingerprint)
                            || weakening.successor.is_none_or(|new| firm(new) < firm(original))
                    }
                };
        }
        if is_held.iter().all(|is_held| *is_held) {
            return;
        }
    }
    let mut is_held = is_held.into_iter();
    found.retain(|_| is_held.next().unwrap_or_default());
}

/// The tokens of a unit that stand on lines which the new version lacks.
fn removed_lines<'a>(old: &Source, unit: &Unit<'a>, new: &Source) -> Vec<Token<'a>> {
    let kept: FxHashSet<&str> = new.code().lines().map(str::trim).collect();
    let line = |token: &Token| {
        let start = old.code()[..token.offset].rfind('\n').map_or(0, |at| at + 1);
        old.code()[start..].lines().next().unwrap_or_default().trim()
    };
    unit.content.iter().filter(|token| !kept.contains(line(token))).copied().collect()
}

fn describe(unit: &Unit, fault: &Fault, old: &Source, is_renamed_away: bool) -> String {
    let name: String = unit
        .name()
        .chars()
        .take(MAX_NAME_CHARACTERS)
        .map(|letter| if letter.is_control() { ' ' } else { letter })
        .collect();
    let subject = match (unit.is_case(), name.is_empty()) {
        (true, true) => {
            format!("The case at line {}", unit.tokens.first().map_or(1, |first| old.position(first.offset).line))
        }
        (true, false) => format!("The case `{name}`"),
        (false, true) => "The set-up code".to_owned(),
        (false, false) => format!("The helper `{name}`"),
    };
    let predicate = match fault {
        Fault::Removed if is_renamed_away => "would no longer be collected, in a file of this name",
        Fault::Removed => "would be removed, with nothing in its place, while the code that it tests is still there",
        Fault::Marked(Mark::Todo) => "would become a to-do",
        Fault::Marked(Mark::ExpectedFailure | Mark::ExpectedPanic) => "would be marked as an expected failure",
        Fault::Marked(Mark::Conditional) => "would be skipped on a condition",
        Fault::Marked(Mark::Skipped | Mark::Uncollected | Mark::Unconventional) => {
            "would no longer be collected by the runner"
        }
        Fault::Dropped(check) => {
            return format!(
                "{subject} would lose its `{}` at line {}, with nothing in its place.",
                check.name.text,
                old.position(check.name.offset).line
            );
        }
        Fault::Disarmed(_, check) => match check.effect {
            Effect::Vacuous => "would get an assertion that cannot fail in place of a real one",
            Effect::Swallowed => "would swallow the failure of an assertion",
            Effect::Unreachable => "would never reach an assertion",
            Effect::Bypassable | Effect::Fails => "could return before its assertions",
        },
    };
    format!("{subject} {predicate}.")
}
