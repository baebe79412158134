//! The result of a scan, and one printer for each format.

mod github;
mod gitlab;
mod html;
mod human;
mod json;
mod markdown;
mod sarif;
mod tally;
#[cfg(test)]
mod tests;
mod text;

use std::io::{self, Write};
use std::path::{Path, PathBuf};

use rustc_hash::FxHashMap;

use crate::{Finding, Level};

pub use human::write_summary;
pub use text::{count, printable};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Format {
    Human,
    Json,
    Sarif,
    Github,
    Gitlab,
    Markdown,
    Html,
}

/// A file that was not judged.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Skipped {
    pub path: PathBuf,
    pub why: String,
}

#[derive(Debug, Default)]
pub struct Report {
    /// Paths are shown from here.
    pub directory: PathBuf,
    /// Code hosts want paths from here.
    pub checkout: PathBuf,
    pub findings: Vec<Finding>,
    pub skipped: Vec<Skipped>,
    /// How many files were judged.
    pub files: usize,
    /// How many findings the baseline excused.
    pub baselined: usize,
    /// What the reader may want to do next.
    pub hints: Vec<String>,
}

impl Report {
    /// The order does not depend on threads or on the file system.
    pub fn sort(&mut self) {
        self.findings.sort_by(|a, b| (&a.path, a.position, &a.check).cmp(&(&b.path, b.position, &b.check)));
        self.skipped.sort();
        self.skipped.dedup();
    }

    pub fn errors(&self) -> usize {
        self.findings.iter().filter(|finding| finding.level == Level::Deny).count()
    }

    pub fn warnings(&self) -> usize {
        self.findings.len() - self.errors()
    }

    /// The human form has colour codes, which the caller strips where they are not wanted.
    pub fn write(&self, format: Format, out: &mut dyn Write) -> io::Result<()> {
        match format {
            Format::Human => human::write(self, out),
            Format::Json => json::write(self, out),
            Format::Sarif => sarif::write(self, out),
            Format::Github => github::write(self, out),
            Format::Gitlab => gitlab::write(self, out),
            Format::Markdown => markdown::write(self, out),
            Format::Html => html::write(self, out),
        }
    }

    fn shown(&self, path: &Path) -> String {
        relative(&self.directory, path).to_string_lossy().into_owned()
    }

    fn in_checkout(&self, path: &Path) -> PathBuf {
        relative(&self.checkout, path)
    }

    /// Such as "2 errors and 1 warning in 40 files".
    fn totals(&self) -> String {
        let counts = [(self.errors(), "error"), (self.warnings(), "warning")].into_iter().filter(|(n, _)| *n > 0);
        let counts: Vec<_> = counts.map(|(n, noun)| count(n, noun)).collect();
        let found = if counts.is_empty() { "No findings".to_owned() } else { counts.join(" and ") };
        let extras = [(self.baselined, "in the baseline"), (self.skipped.len(), "skipped")];
        let extras: String = extras.iter().filter(|(n, _)| *n > 0).map(|(n, what)| format!(", {n} {what}")).collect();
        format!("{found} ({} checked{extras})", count(self.files, "file"))
    }

    /// An identity for each finding that outlives moved lines and changed spacing.
    fn fingerprints(&self) -> Vec<String> {
        let mut seen = FxHashMap::<u64, usize>::default();
        let fingerprint = |finding: &Finding| {
            let subject = finding.excerpt.as_ref().filter(|_| finding.suppression.is_some());
            let subject = subject.map_or(&finding.message, |excerpt| &excerpt.line);
            let (path, rules) = (self.in_checkout(&finding.path), tally::rules(finding).join(","));
            let parts = [&finding.check, &*path.to_string_lossy(), &rules, subject].join("\0");
            // FNV-1a, because the value must not change with a library's release.
            let hash = parts
                .bytes()
                .filter(|byte| !byte.is_ascii_whitespace())
                .fold(0xcbf2_9ce4_8422_2325, |hash, byte| (hash ^ u64::from(byte)).wrapping_mul(0x100_0000_01b3));
            let occurrence = seen.entry(hash).and_modify(|n| *n += 1).or_default();
            format!("{hash:016x}{occurrence:08x}")
        };
        self.findings.iter().map(fingerprint).collect()
    }
}

fn severity(finding: &Finding) -> &'static str {
    if finding.level == Level::Deny { "error" } else { "warning" }
}

/// The message and its advice. Code hosts know no cells, so a notebook's is named here.
fn full_message(finding: &Finding) -> String {
    let cell = finding.position.cell.map(|cell| format!("Cell {cell}, line {}: ", finding.position.line));
    let help = finding.help.as_ref().map(|help| format!("\n{help}"));
    format!("{}{}{}", cell.unwrap_or_default(), finding.message, help.unwrap_or_default())
}

/// What follows a notebook's path.
pub fn cell_suffix(finding: &Finding) -> String {
    finding.position.cell.map(|cell| format!(":cell {cell}")).unwrap_or_default()
}

/// The line in the file, for code hosts. A notebook's finding is put on its first.
fn file_line(finding: &Finding) -> usize {
    if finding.position.cell.is_some() { 1 } else { finding.position.line }
}

/// The way from one absolute path to another.
pub fn relative(from: &Path, to: &Path) -> PathBuf {
    let mut way = PathBuf::new();
    for ancestor in from.ancestors() {
        if let Ok(rest) = to.strip_prefix(ancestor) {
            way.extend(rest);
            return if way.as_os_str().is_empty() { ".".into() } else { way };
        }
        way.push("..");
    }
    to.to_owned()
}
