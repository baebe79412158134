//! Workflow commands, which GitHub Actions shows as annotations.

use std::io::{self, Write};
use std::path::Path;

use super::{Report, file_line, full_message, printable, severity};

pub(super) fn write(report: &Report, out: &mut dyn Write) -> io::Result<()> {
    let file = |path: &Path| property(&report.in_checkout(path).to_string_lossy());
    for finding in &report.findings {
        let place = format!("file={},line={},col={}", file(&finding.path), file_line(finding), finding.position.column);
        let (title, message) = (property(&finding.check), data(&full_message(finding)));
        writeln!(out, "::{} {place},title={title}::{message}", severity(finding))?;
    }
    for skipped in &report.skipped {
        writeln!(out, "::warning file={},title=skipped::{}", file(&skipped.path), data(&skipped.why))?;
    }
    Ok(())
}

fn data(text: &str) -> String {
    printable(&text.replace('%', "%25").replace('\r', "%0D").replace('\n', "%0A")).into_owned()
}

fn property(text: &str) -> String {
    data(text).replace(':', "%3A").replace(',', "%2C")
}
