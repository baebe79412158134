//! Refuses new suppressions.

use hooks_analyzer::suppressions::Policy;
use hooks_analyzer::{Level, Route};

use crate::action::FILE_CHANGES;
use crate::registry::{Build, Meta, options};

pub(crate) static HANDLERS: &[&Meta] = &[&Meta {
    name: "qa_suppression",
    summary: "Refuses new lint, type, security and coverage suppressions, and skipped or focused tests.",
    events: FILE_CHANGES,
    priority: 30,
    tags: &["safety", "multi-language", "qa-enforcement", "blocking"],
    is_on_by_default: true,
    level: Level::Deny,
    options: options::<Policy>,
    build: Build::FileRule(&[Route::Hook, Route::Audit, Route::Diff, Route::Tree], |setup| {
        Box::new(setup.options::<Policy>())
    }),
}];
