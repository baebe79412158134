//! SARIF 2.1.0, for code scanning.

use std::collections::BTreeSet;
use std::io::{self, Write};
use std::os::unix::ffi::OsStrExt;
use std::path::Path;

use serde_json::{Value, json};

use super::text::{write_json, write_json_list};
use super::{Report, file_line, full_message, severity};
use crate::Finding;

const SCHEMA: &str = "https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/sarif-schema-2.1.0.json";

pub(super) fn write(report: &Report, out: &mut dyn Write) -> io::Result<()> {
    let rules = report.findings.iter().map(|finding| &finding.check).collect::<BTreeSet<_>>().into_iter();
    let rules: Vec<_> = rules.map(|id| json!({"id": id, "shortDescription": {"text": id.replace('_', " ")}})).collect();
    let skipped = report.skipped.iter().map(|file| {
        let location = json!({"physicalLocation": {"artifactLocation": artifact(report, &file.path)}});
        json!({"level": "warning", "message": message(&format!("Skipped: {}", file.why)), "locations": [location]})
    });
    let invocation = json!({"executionSuccessful": true, "toolExecutionNotifications": skipped.collect::<Value>()});
    write!(out, r#"{{"$schema":"{SCHEMA}","version":"2.1.0","runs":[{{"columnKind":"unicodeCodePoints","tool":"#)?;
    write_json(out, &json!({"driver": {"name": "qa-scan", "version": env!("CARGO_PKG_VERSION"), "rules": rules}}))?;
    write!(out, r#","invocations":"#)?;
    write_json(out, &[invocation])?;
    write!(out, r#","results":"#)?;
    let findings = report.findings.iter().zip(report.fingerprints());
    write_json_list(out, findings.map(|(finding, fingerprint)| result(report, finding, &fingerprint)))?;
    writeln!(out, "}}]}}")
}

fn result(report: &Report, finding: &Finding, fingerprint: &str) -> Value {
    let region = json!({"startLine": file_line(finding), "startColumn": finding.position.column});
    let mut result = json!({
        "ruleId": finding.check,
        "level": severity(finding),
        "message": message(&full_message(finding)),
        "locations": [{"physicalLocation": {"artifactLocation": artifact(report, &finding.path), "region": region}}],
        "partialFingerprints": {"qaScan/v1": fingerprint},
    });
    if let Some(facts) = &finding.suppression {
        result["properties"] = json!(facts);
    }
    result
}

/// In a SARIF message, brackets make a link and braces a placeholder.
fn message(text: &str) -> Value {
    json!({"text": text.replace("](", "\\](").replace('{', "{{").replace('}', "}}")})
}

fn artifact(report: &Report, path: &Path) -> Value {
    let encode = |&byte: &u8| match byte {
        b'/' | b'-' | b'.' | b'_' | b'~' | b'0'..=b'9' | b'A'..=b'Z' | b'a'..=b'z' => char::from(byte).to_string(),
        _ => format!("%{byte:02X}"),
    };
    let uri: String = report.in_checkout(path).as_os_str().as_bytes().iter().map(encode).collect();
    json!({"uri": uri, "uriBaseId": "%SRCROOT%"})
}
