use hooks_languages::Position;
use serde_json::Value;

use super::*;
use crate::{Excerpt, SuppressionFacts};

const AWKWARD: &str = "</script><img src=x> @team #12 [a](https://b) `|` \u{1b}[2J\u{9b}\u{202e} ##[error]\n::error::x";

fn finding(path: &str, line: usize, text: &str) -> Finding {
    let rules = vec![text.to_owned()];
    Finding {
        check: "qa_suppression".to_owned(),
        excerpt: Some(Excerpt { line: format!("x = 1  # {text}"), highlight: 7..9 + text.len() }),
        suppression: Some(SuppressionFacts {
            language: "python",
            tool: "ruff",
            rules,
            scope: "line",
            reason: None,
            category: "lint",
        }),
        ..Finding::new(Level::Deny, format!("/app/{path}"), Position::line(line), format!("`{text}` silences ruff"))
    }
}

fn report(findings: Vec<Finding>) -> Report {
    Report { directory: "/app/src".into(), checkout: "/app".into(), findings, files: 1, ..Report::default() }
}

fn printed(report: &Report, format: Format) -> String {
    let mut out = Vec::new();
    report.write(format, &mut out).unwrap();
    String::from_utf8(out).unwrap()
}

fn parsed(report: &Report, format: Format) -> Value {
    serde_json::from_str(&printed(report, format)).unwrap()
}

#[test]
fn source_text_and_file_names_stay_text_in_every_format() {
    let mut report = report(vec![finding(AWKWARD, 3, AWKWARD); 10]);
    report.skipped.push(Skipped { path: format!("/app/{AWKWARD}").into(), why: AWKWARD.to_owned() });
    use Format::*;
    for format in [Human, Json, Sarif, Github, Gitlab, Markdown, Html] {
        let text = printed(&report, format);
        for active in ["\u{1b}[2J", "\u{9b}", "\u{202e}", "##[", "\n::error::"] {
            assert!(!text.contains(active), "{format:?} has {active:?}");
        }
    }
    for active in ["<img", "@team", "#12 ", "](", "https://", "`"] {
        assert!(!printed(&report, Markdown).contains(active), "{active}");
    }
    assert!(!printed(&report, Html).contains("<img"));
    assert_eq!(printed(&report, Github).lines().count(), 11);
    assert_eq!(parsed(&report, Json)["findings"][0]["rules"][0], AWKWARD);
}

#[test]
fn code_hosts_get_paths_from_the_checkout_and_people_from_where_they_are() {
    let report = report(vec![finding("lib/a b,c.py", 3, "noqa")]);
    assert_eq!(parsed(&report, Format::Json)["findings"][0]["path"], "../lib/a b,c.py");
    assert_eq!(parsed(&report, Format::Gitlab)[0]["location"]["path"], "lib/a b,c.py");
    let location = &parsed(&report, Format::Sarif)["runs"][0]["results"][0]["locations"][0]["physicalLocation"];
    assert_eq!(location["artifactLocation"]["uri"], "lib/a%20b%2Cc.py");
    let annotation = "::error file=lib/a b%2Cc.py,line=3,col=1,title=qa_suppression::`noqa` silences ruff\n";
    assert_eq!(printed(&report, Format::Github), annotation);
}

#[test]
fn fingerprints_outlive_moved_lines_and_tell_twins_apart() {
    let before = report(vec![finding("a.py", 1, "noqa"), finding("a.py", 2, "noqa")]).fingerprints();
    let after = report(vec![finding("a.py", 1, "nosec"), finding("a.py", 8, "noqa"), finding("a.py", 9, "noqa")]);
    assert_ne!(before[0], before[1]);
    assert_eq!(after.fingerprints()[1..], before);
}

#[test]
fn a_long_markdown_report_fits_in_a_comment() {
    let findings = (1..5000).map(|line| finding(&format!("{line}/a.py"), line, &AWKWARD.repeat(9)));
    let text = printed(&report(findings.collect()), Format::Markdown);
    assert!(text.len() < 65_536 && text.ends_with("more rows did not fit here.\n"), "{}", text.len());
}
