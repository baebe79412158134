//! What a test file loses, and another file gains.

use hooks_languages::testing::tokens;
use rustc_hash::FxHashSet;

use super::Weakened;
use super::compare::{Fault, Weakening, case_values, mostly};
use super::units::{Unit, Version, atoms, likeness};
use crate::testing::excuses::{NewCase, any_new_case};
use crate::testing::index::{self, File};
use crate::testing::real;
use crate::testing::selection::Selection;
use crate::testing::words::Probe;
use crate::testing::workspace::Workspace;

/// Drops the cases that are live in another file, and the assertions that have gone to a helper or case there.
pub(super) fn drop_moved(files: &mut [Weakened], workspace: &Workspace) {
    for Weakened { test, before, after, found, .. } in &mut *files {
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
    }
    let is_settled = |files: &[Weakened]| {
        let mut found = files.iter().flat_map(|file| &file.found);
        !found.any(|weakening| matches!(weakening.fault, Fault::Removed | Fault::Dropped(_)))
    };
    if !is_settled(files) {
        any_new_case(workspace, |new| {
            for Weakened { test, before, found, .. } in &mut *files {
                found.retain(|weakening| !takes_over(new, weakening, before, test));
            }
            is_settled(files)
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
            let is_namesake = index::key(new.case.name().trim_start_matches("test"))
                == index::key(unit.name().trim_start_matches("test"));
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
