//! The rule against the changes in the corpus.

use std::path::Path;

use hooks_languages::Source;

use super::{Policy, Record, recognise};
use crate::{Change, ChangeSet, Content, Disk, FileRule, Finding, Level, Place, Route};

struct Case {
    verdict: &'static str,
    path: &'static str,
    what: &'static str,
    before: String,
    after: String,
}

fn cases() -> impl Iterator<Item = Case> {
    include_str!("../../../corpus/suppression-changes.txt").split("\n== ").skip(1).map(|case| {
        let (heading, diff) = case.split_once('\n').unwrap();
        let ((verdict, path), what) =
            heading.split_once(": ").map(|(start, what)| (start.split_once(' ').unwrap(), what)).unwrap();
        let side = |other| {
            diff.lines().filter(|line| !line.starts_with(other)).map(|line| format!("{}\n", &line[1..])).collect()
        };
        Case { verdict, path, what, before: side('+'), after: side('-') }
    })
}

fn change<'a>(path: &str, before: &str, after: &'a str) -> Change<'a> {
    let root = Path::new("/absent");
    let place = Place::under(root, root.join(path));
    Change::new(place.clone(), Content::text(&place, before.to_owned()), Content::text(&place, after))
}

fn judge(policy: &Policy, changes: Vec<Change>) -> Vec<Finding> {
    let set = ChangeSet { route: Route::Hook, changes, base: &Disk };
    policy.check(&set.changes.iter().collect::<Vec<_>>(), &set)
}

fn verdict(findings: &[Finding]) -> &'static str {
    match findings.iter().map(|finding| finding.level).max() {
        None => "pass",
        Some(Level::Deny) => "deny",
        Some(_) => "ask",
    }
}

#[test]
fn changes_get_their_verdicts_wherever_they_lie_in_a_file() {
    let mut wrong = Vec::new();
    // A second change far away leaves nothing to be settled by position alone.
    for (old_end, new_end) in [("", ""), ("\n\nlast\n", "\n\nlast\n\n")] {
        for case in cases() {
            let after = case.after + new_end;
            let found = verdict(&judge(&Policy::default(), vec![change(case.path, &(case.before + old_end), &after)]));
            wrong.extend(
                (found != case.verdict).then(|| format!("{}: wanted {}, got {found}", case.what, case.verdict)),
            );
        }
    }
    assert!(wrong.is_empty(), "{}", wrong.join("\n"));
}

#[test]
fn stored_records_see_the_same_edits_and_swaps() {
    let wrong = cases().filter_map(|case| {
        let (before, after) = (Source::new(case.path, case.before), Source::new(case.path, case.after));
        let stored = serde_json::to_string(&Record::of_all(&before, &before.suppressions())).unwrap();
        let stored: Vec<Record> = serde_json::from_str(&stored).unwrap();
        let is_known = recognise(&stored, &after, &after.suppressions()).iter().all(Option::is_some);
        (!stored.is_empty() && is_known != (case.verdict == "pass")).then_some(case.what)
    });
    assert_eq!(wrong.collect::<Vec<_>>(), [""; 0]);
}

#[test]
fn a_copy_is_reported_and_not_its_original() {
    let original = "def g():\n    print(1)  # noqa: T201\n";
    let after = format!("def f():\n    print(1)  # noqa: T201\n{original}");
    let findings = judge(&Policy::default(), vec![change("a.py", original, &after)]);
    assert_eq!(findings.iter().map(|finding| finding.position.line).collect::<Vec<_>>(), [2]);
}

#[test]
fn moving_to_another_file_passes_and_copying_does_not() {
    let code = "def f():\n    print(1)  # noqa: T201\n";
    for (left, expected) in [("", "pass"), (code, "deny"), ("def f():\n    print(1)\n", "deny")] {
        assert_eq!(
            verdict(&judge(&Policy::default(), vec![change("a.py", code, left), change("b.py", "", code)])),
            expected
        );
    }
}

#[test]
fn options_change_the_verdict() {
    let justified = "import os  # noqa: F401 - for plugins\n";
    for (options, path, after, expected) in [
        ("{justified: deny}", "a.py", justified, "deny"),
        ("{justified: pass}", "a.py", justified, "pass"),
        ("{justified: pass}", "a.py", "import os  # noqa: F401\n", "deny"),
        ("{categories: [type]}", "a.py", "import os  # noqa\n", "pass"),
        ("{categories: [format]}", "a.py", "# fmt: off\n", "deny"),
        ("{allow: [{rules: [F401], paths: ['**/__init__.py']}]}", "p/__init__.py", "import os  # noqa: F401\n", "pass"),
        ("{allow: [{rules: [F401], paths: ['**/__init__.py']}]}", "p/a.py", "import os  # noqa: F401\n", "deny"),
        ("{allow: [{rules: [F401]}]}", "a.py", "import os  # noqa: F401, E402\n", "deny"),
        ("{allow: [{rules: [F401]}]}", "a.py", "import os  # noqa\n", "deny"),
        ("{allow: [{tool: rustc, rules: [dead_code]}]}", "a.rs", "#[allow(dead_code)]\nfn f() {}\n", "pass"),
        ("{allow: [{tool: flake8}]}", "a.py", "import os  # noqa\n", "pass"),
        ("{allow: [{tool: mypy}]}", "a.py", "import os  # noqa\n", "deny"),
    ] {
        let policy: Policy = serde_saphyr::from_str(options).unwrap();
        assert_eq!(verdict(&judge(&policy, vec![change(path, "", after)])), expected, "{options} on {after}");
    }
}

#[test]
fn a_line_that_excuses_a_secret_is_masked() {
    let secret = ["hunter2", "abc123def456ghi"];
    let after = format!("key = \"{}\"  # noqa: E501  # gitleaks:allow was {}\n", secret[0], secret[1]);
    let findings = judge(&Policy::default(), vec![change("a.py", "", &after)]);
    let shown = format!("{findings:?}");
    assert!(
        findings.len() == 2 && shown.contains("key = ") && !secret.iter().any(|secret| shown.contains(secret)),
        "{shown}"
    );
}
