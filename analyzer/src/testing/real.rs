//! Whether a test-side file is a real test, by itself or through the base classes and helpers of other files.

use std::cmp::Reverse;

use super::evidence::Evidence;
use super::index::File;
use super::names::shared_depth;
use super::selection::Selection;
use super::words::Words;
use super::workspace::Workspace;

/// How many test-side functions are looked into for one that asserts.
const MAX_HELPER_FILES: usize = 16;

/// What keeps a test-side file from being a real test.
pub(super) fn lack(workspace: &Workspace, test: &File) -> Option<&'static str> {
    let Some(evidence) = workspace.evidence(test) else { return Some("cannot be read") };
    if test.conventions.is_test_support(&test.path) {
        return Some("only supports tests");
    }
    let bases = || evidence.module.types.iter().flat_map(|facts| &facts.bases);
    let inherits = |wanted: fn(&Evidence) -> bool| {
        let mut files = bases()
            .flat_map(|base| declaring_tests(workspace, test, &[base]).into_iter().map(move |file| (base, file)));
        files.any(|(base, file)| {
            workspace
                .evidence(file)
                .is_some_and(|other| other.module.types.iter().any(|facts| facts.name == *base) && wanted(other))
        })
    };
    let calls: Vec<&str> = evidence.calls.iter().map(|name| &**name).collect();
    let runs_suite = || {
        let others = declaring_tests(workspace, test, &calls).into_iter().filter_map(|file| workspace.evidence(file));
        others.into_iter().any(|other| calls.iter().any(|name| *name != "main" && other.suites.contains(*name)))
    };
    if evidence.live_cases.is_empty() {
        return match evidence.has_cases {
            true => Some("has only skipped cases"),
            false if inherits(|base| !base.live_cases.is_empty() && base.asserts) => None,
            false if test.conventions.split_test_name(&test.path).is_some() && runs_suite() => None,
            false => Some("has no test case"),
        };
    }
    match evidence.asserts || calls_asserting_helper(workspace, test, &calls) {
        true => None,
        false if evidence.has_idle_assertion => Some("has no assertion that can fail"),
        false => Some("has no assertion"),
    }
}

/// Whether one of `calls` is a function that asserts, in another test-side file.
pub(super) fn calls_asserting_helper(workspace: &Workspace, test: &File, calls: &[&str]) -> bool {
    let files = declaring_tests(workspace, test, calls);
    files
        .into_iter()
        .filter_map(|file| workspace.evidence(file))
        .any(|other| calls.iter().any(|name| other.asserting_helpers.contains(*name) || other.suites.contains(*name)))
}

/// The nearest other test-side files that seem to declare one of `names`.
fn declaring_tests<'w>(workspace: &'w Workspace, test: &File, names: &[&str]) -> Vec<&'w File> {
    let mut files = workspace.mentioning(Selection::tests(test.conventions), names);
    files.retain(|other| other.path != test.path && workspace.is_test_side(other));
    // Shared helpers seldom have the name of a test.
    files.sort_by_cached_key(|file| {
        (file.conventions.split_test_name(&file.path).is_some(), Reverse(shared_depth(&file.path, &test.path)))
    });
    let names: Words = names.iter().copied().collect();
    let declares = |file: &&File| workspace.declared(file).meets(&names);
    files.into_iter().take(MAX_HELPER_FILES * MAX_HELPER_FILES).filter(declares).take(MAX_HELPER_FILES).collect()
}
