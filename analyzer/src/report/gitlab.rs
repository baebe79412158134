//! GitLab's code quality report.

use std::io::{self, Write};

use serde_json::json;

use super::text::write_json_list;
use super::{Report, file_line, full_message};
use crate::Level;

pub(super) fn write(report: &Report, out: &mut dyn Write) -> io::Result<()> {
    let issues = report.findings.iter().zip(report.fingerprints()).map(|(finding, fingerprint)| {
        let path = report.in_checkout(&finding.path);
        json!({
            "description": full_message(finding).lines().next(),
            "check_name": finding.check,
            "fingerprint": fingerprint,
            "severity": if finding.level == Level::Deny { "major" } else { "minor" },
            "location": {"path": path.to_string_lossy(), "lines": {"begin": file_line(finding)}},
        })
    });
    write_json_list(out, issues)?;
    writeln!(out)
}
