//! One self-contained page. The findings are data in it, which its script only ever shows as text.

use std::io::{self, Write};

use serde_json::{Value, json};

use super::text::{write_json, write_json_list};
use super::{Report, cell_suffix, human, printable, severity, tally};

const PAGE: &str = include_str!("page/index.html");
const STYLE: &str = include_str!("page/style.css");
const SCRIPT: &str = include_str!("page/script.js");

pub(super) fn write(report: &Report, out: &mut dyn Write) -> io::Result<()> {
    let page = PAGE.replace("/* style */", STYLE).replace("/* script */", SCRIPT);
    let (head, tail) = page.split_once("/* report */").unwrap_or((&page, ""));
    write!(out, r#"{head}{{"findings":"#)?;
    let rows = report.findings.iter().zip(tally::directories(report)).map(|(finding, directory)| {
        let cell = cell_suffix(finding);
        json!({
            "severity": [severity(finding)],
            "directory": [printable(&directory)],
            "rule": tally::rules(finding).iter().map(|rule| printable(rule)).collect::<Value>(),
            "language": [tally::language(finding)],
            "place": format!("{}{cell}:{}", printable(&report.shown(&finding.path)), finding.position.line),
            "message": printable(&finding.message),
            "source": finding.excerpt.as_ref().map(human::parts),
        })
    });
    write_json_list(out, rows)?;
    let skipped = report
        .skipped
        .iter()
        .map(|file| printable(&format!("{}: {}", report.shown(&file.path), file.why)).into_owned());
    let project = report.checkout.file_name().unwrap_or_default().to_string_lossy();
    write!(out, r#","about":"#)?;
    write_json(
        out,
        &json!({"project": printable(&project), "totals": report.totals(), "skipped": skipped.collect::<Value>()}),
    )?;
    write!(out, "}}{tail}")
}
