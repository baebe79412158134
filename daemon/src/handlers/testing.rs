//! Test-first, and the guard against weakened tests.

use hooks_analyzer::testing::{Options, Standing, TestFirst, TestWeakening};
use hooks_analyzer::{Level, Place, Route};

use crate::action::FILE_CHANGES;
use crate::config::{Config, Setup};
use crate::registry::{Build, Meta, NoOptions, options};

const ROUTES: &[Route] = &[Route::Hook, Route::Audit, Route::Diff];

pub(crate) static HANDLERS: &[&Meta] = &[&TDD_ENFORCEMENT, &TEST_WEAKENING];

static TDD_ENFORCEMENT: Meta = Meta {
    name: "tdd_enforcement",
    summary: "Denies a new source file that holds behaviour until a real test is linked to it.",
    events: FILE_CHANGES,
    priority: 35,
    tags: &["tdd", "multi-language", "qa-enforcement", "blocking"],
    is_on_by_default: true,
    level: Level::Deny,
    options: options::<Options>,
    build: Build::FileRule(ROUTES, |setup| Box::new(test_first(setup))),
};

static TEST_WEAKENING: Meta = Meta {
    name: "test_weakening",
    summary: "Asks before a committed test loses a case or an assertion, or stops being able to fail.",
    events: FILE_CHANGES,
    priority: 36,
    tags: &["safety", "tdd", "qa-enforcement"],
    is_on_by_default: true,
    level: Level::Ask,
    options: options::<NoOptions>,
    build: Build::FileRule(ROUTES, |_| Box::new(TestWeakening)),
};

/// The tests that are linked to a file under a config, or the test to write. It holds whether or not test-first is on.
pub fn standing(config: &Config, place: &Place) -> Standing {
    test_first(&mut Setup::new(config, &TDD_ENFORCEMENT, &mut Vec::new())).standing(place)
}

fn test_first(setup: &mut Setup) -> TestFirst {
    // The pipeline reads the scope too, and has reported what is wrong with it.
    let scope = Setup::new(setup.config, &TDD_ENFORCEMENT, &mut Vec::new()).scope();
    TestFirst { options: setup.options(), scope, follows_habit: setup.enabled != Some(true) }
}
