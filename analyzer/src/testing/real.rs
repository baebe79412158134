//! Whether a test-side file is a real test, by itself or through the base classes and helpers of other files.

use std::cmp::Reverse;

use super::evidence::Evidence;
use super::index::File;
use super::links::shared_depth;
use super::words;
use super::workspace::Workspace;

/// Words that stand before the name in a declaration.
const DECLARING_WORDS: &[&str] = &[
    "class",
    "struct",
    "enum",
    "interface",
    "trait",
    "record",
    "object",
    "module",
    "protocol",
    "actor",
    "mixin",
    "union",
    "type",
    "typealias",
    "extension",
    "def",
    "fn",
    "fun",
    "func",
    "function",
    "const",
    "let",
    "var",
    "val",
    "static",
    "final",
    "macro_rules",
];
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
pub(super) fn declaring_tests<'w>(workspace: &'w Workspace, test: &File, names: &[&str]) -> Vec<&'w File> {
    let others =
        workspace.tests("", test.conventions).filter(|other| other.path != test.path && workspace.is_test_side(other));
    let mut files = workspace.mentioning(others, names);
    // Shared helpers seldom have the name of a test.
    files.sort_by_cached_key(|file| {
        (file.conventions.split_test_name(&file.path).is_some(), Reverse(shared_depth(&file.path, &test.path)))
    });
    let declares = |file: &&File| {
        workspace.text(&file.path).is_some_and(|text| names.iter().any(|name| may_declare(&text, name, true)))
    };
    files.into_iter().take(MAX_HELPER_FILES * MAX_HELPER_FILES).filter(declares).take(MAX_HELPER_FILES).collect()
}

/// A quick look at the text before each use of a name, which spares parsing the files that only mention it.
pub(super) fn may_declare(text: &str, name: &str, is_member: bool) -> bool {
    words::occurrences(text, name).any(|at| {
        let line = text[..at].rsplit('\n').next().unwrap_or_default();
        let previous = line.trim_end_matches([' ', '!', '*']).rsplit([' ', '\t']).next().unwrap_or_default();
        let is_import = ["import ", "from ", "use ", "using "].iter().any(|word| line.starts_with(word));
        // A method follows its result type or a modifier, or opens its line.
        let follows_type = line.ends_with(' ')
            && previous.ends_with(|letter: char| letter.is_alphanumeric() || ">]?)".contains(letter))
            && !matches!(previous, "return" | "await" | "new" | "assert" | "in");
        DECLARING_WORDS.contains(&previous)
            || previous.ends_with("::") && line.trim_start().starts_with("class")
            || !is_import && !line.starts_with([' ', '\t', '/', '#'])
            || is_member && (follows_type || previous == "self.")
    })
}
