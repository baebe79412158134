//! For programs.

use std::io::{self, Write};

use serde::{Serialize, Serializer};
use serde_json::{Value, json};

use super::text::write_json;
use super::{Report, severity};
use crate::SuppressionFacts;

#[derive(Serialize)]
struct Document<'a> {
    version: u32,
    #[serde(serialize_with = "findings")]
    findings: &'a Report,
    skipped: Vec<Value>,
}

#[derive(Serialize)]
struct Row<'a> {
    check: &'a str,
    severity: &'static str,
    path: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    cell: Option<usize>,
    line: usize,
    column: usize,
    message: &'a str,
    #[serde(skip_serializing_if = "Option::is_none")]
    help: Option<&'a str>,
    #[serde(flatten)]
    suppression: Option<&'a SuppressionFacts>,
}

pub(super) fn write(report: &Report, out: &mut dyn Write) -> io::Result<()> {
    let skipped = report.skipped.iter().map(|file| json!({"path": report.shown(&file.path), "why": file.why}));
    write_json(out, &Document { version: 1, findings: report, skipped: skipped.collect() })
}

fn findings<S: Serializer>(report: &Report, serializer: S) -> Result<S::Ok, S::Error> {
    serializer.collect_seq(report.findings.iter().map(|finding| Row {
        check: &finding.check,
        severity: severity(finding),
        path: report.shown(&finding.path),
        cell: finding.position.cell,
        line: finding.position.line,
        column: finding.position.column,
        message: &finding.message,
        help: finding.help.as_deref(),
        suppression: finding.suppression.as_ref(),
    }))
}
