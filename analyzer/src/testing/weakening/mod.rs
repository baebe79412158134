//! The rule against changes that weaken committed tests.

mod compare;
mod deleted;
mod pairs;
mod screen;
pub(super) mod units;
mod uses;

use std::cell::LazyCell;

use hooks_languages::testing::{Effect, Mark, Syntax, Token, tokens};
use hooks_languages::{Language, Position, Source};
use rayon::prelude::*;
use rustc_hash::FxHashSet;

use self::compare::{Fault, Weakening, case_values, compare, mostly};
use self::deleted::Code;
use self::units::{Unit, Version, atoms, likeness};
use super::excuses::{NewCase, any_new_case};
use super::history::History;
use super::index::File;
use super::real;
use super::selection::Selection;
use super::words::Probe;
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
            _ => changes.par_iter().filter_map(|change| suspect(change).inspect(Suspect::parse)).collect(),
        };
        let mut workspaces = Vec::new();
        suspects.iter().flat_map(|suspect| judge(suspect, set, &mut workspaces).unwrap_or_default()).collect()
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
}

impl Suspect<'_> {
    /// A source keeps its tree, so this lets the files of a large change be parsed side by side.
    fn parse(&self) {
        self.new.into_iter().chain([self.old]).for_each(|source| _ = source.tree());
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
    new.is_none_or(|new| !screen::is_harmless(old, new)).then_some(Suspect { change, place, old, new })
}

fn judge<'a>(
    suspect: &Suspect<'a>,
    set: &'a ChangeSet<'a>,
    workspaces: &mut Vec<Workspace<'a>>,
) -> Option<Vec<Finding>> {
    let Suspect { change, place, old, new } = *suspect;
    let (conventions, is_test_side) = (old.language()?.testing, old.is_test_side());
    let is_renamed_away = new.is_none() && !change.after.is_absent();
    let empty = Source::new(&place.relative, "");
    let new = new.unwrap_or(&empty);
    let (old_syntax, new_syntax) = (Syntax::new(old)?, Syntax::new(new)?);
    let (before, after) = (Version::new(&old_syntax), Version::new(&new_syntax));
    let mut found = compare(&before, &after);
    if set.route != Route::Diff && !found.is_empty() {
        keep_held(&mut found, &before, old, &History::new(&place.root, set, None), place);
    }
    if found.is_empty() {
        return None;
    }
    if workspaces.iter().all(|workspace| workspace.root != place.root) {
        workspaces.push(Workspace::new(&place.root, set));
    }
    let workspace = workspaces.iter().find(|workspace| workspace.root == place.root)?;
    let test = File::new(place.relative.as_str().into(), conventions);
    if workspace.is_vendored(&test) || !workspace.is_test_side(&test) && !conventions.has_inline_tests() {
        return None;
    }
    drop_moved(&mut found, &before, &after, &test, workspace);
    let code = LazyCell::new(|| Code::new(workspace, &test, &before));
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
    Some(findings.collect())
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

/// Drops the cases that are live in another file, and the assertions that have gone to a helper or case there.
fn drop_moved(found: &mut Vec<Weakening>, before: &Version, after: &Version, test: &File, workspace: &Workspace) {
    found.retain(|weakening| {
        let unit = &before.units[weakening.unit];
        match (&weakening.fault, weakening.successor) {
            (Fault::Removed, _) => !has_copy(before, unit, test, workspace),
            (Fault::Dropped(_), Some(new)) => {
                let known: FxHashSet<&str> = before.calls(unit).collect();
                let fresh: Vec<&str> =
                    after.calls(new).filter(|name| !known.contains(name) && !after.has_helper(name)).collect();
                !real::calls_asserting_helper(workspace, test, &fresh)
            }
            _ => true,
        }
    });
    if found.iter().any(|weakening| matches!(weakening.fault, Fault::Removed | Fault::Dropped(_))) {
        any_new_case(workspace, |new| {
            found.retain(|weakening| !takes_over(new, weakening, before, test));
            found.is_empty()
        });
    }
}

/// Whether another file has a live case with the same code.
fn has_copy(before: &Version, case: &Unit, test: &File, workspace: &Workspace) -> bool {
    let names = case.content.iter().filter(|token| token.is_word()).map(|token| token.text);
    // Sibling suites often share a case, each for a subject of its own.
    let subject = test
        .conventions
        .tested_stems(&test.path)
        .into_iter()
        .filter(|stem| before.syntax.tokens.iter().any(|token| token.text == stem));
    let names: Vec<String> = names.map(str::to_owned).chain(subject).collect();
    let probes: Vec<Probe> = names.iter().map(|name| Probe::new(name)).collect();
    let longest = names.iter().max_by_key(|name| name.len()).map(String::as_str);
    workspace.mentioning(Selection::tests(test.conventions), longest.as_slice()).into_iter().any(|other| {
        other.path != test.path
            && other.is_run()
            && probes.iter().all(|probe| workspace.words(other).holds(*probe))
            && workspace.evidence(other).is_some_and(|evidence| evidence.live_cases.contains(&case.fingerprint))
    })
}

/// Whether an uncommitted case does the work of a removed case or assertion.
fn takes_over(new: &NewCase, weakening: &Weakening, before: &Version, test: &File) -> bool {
    let unit = &before.units[weakening.unit];
    let is_elsewhere = new.file.path != test.path;
    match weakening.fault {
        Fault::Dropped(check) => new.version.checks_of(new.case).any(|other| other.fingerprint == check.fingerprint),
        Fault::Removed
            if new.version.checks_of(new.case).next().is_none() && before.checks_of(unit).next().is_some() =>
        {
            false
        }
        Fault::Removed => {
            let held: FxHashSet<&str> =
                new.version.with_helpers(new.case).iter().flat_map(|unit| unit.tokens).flat_map(atoms).collect();
            let values = case_values(before, unit);
            let holds_values = !values.is_empty()
                && values.iter().all(|value| held.contains(value))
                && mostly(before.calls(unit).map(|name| held.contains(name)));
            let is_namesake = super::index::key(new.case.name().trim_start_matches("test"))
                == super::index::key(unit.name().trim_start_matches("test"));
            let needed = match is_namesake {
                // A long name does not turn up twice by chance.
                true if tokens::words(unit.name()).count() > 3 => 0.0,
                true => 0.4,
                false => 0.85,
            };
            holds_values || is_elsewhere && likeness(unit.tokens, new.case.tokens) >= needed
        }
        Fault::Marked(_) | Fault::Disarmed(..) => false,
    }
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
