//! A pull-request comment or a job summary.

use std::cmp::Reverse;
use std::fmt::Write as _;
use std::io::{self, Write};
use std::path::Path;

use super::{Report, cell_suffix, count, printable, severity, tally};

/// GitHub refuses a comment of more than 65,536 characters.
const MAX_TABLE_BYTES: usize = 45_000;
const MAX_SKIPPED_BYTES: usize = 5_000;
const MAX_CELL_CHARACTERS: usize = 300;
const TALLY_ROWS: usize = 5;
/// A shorter list is its own summary.
const TALLY_FROM: usize = 10;

pub(super) fn write(report: &Report, out: &mut dyn Write) -> io::Result<()> {
    let path = |path: &Path| report.in_checkout(path).to_string_lossy().into_owned();
    writeln!(out, "### qa-scan: {}", report.totals())?;
    for (title, counts) in tally::tables(report).into_iter().filter(|_| report.findings.len() >= TALLY_FROM) {
        let rows = counts.iter().take(TALLY_ROWS).map(|(name, count)| format!("| {} | {count} |\n", code(name)));
        write_rows(out, &format!("| {title} | Findings |\n|---|--:|\n"), rows, MAX_SKIPPED_BYTES)?;
    }
    let mut findings: Vec<_> = report.findings.iter().collect();
    findings.sort_by_key(|finding| Reverse(finding.level));
    let rows = findings.into_iter().map(|finding| {
        let cell = cell_suffix(finding);
        let place = code(&format!("{}{cell}:{}", path(&finding.path), finding.position.line));
        let source = finding.excerpt.as_ref().map(|excerpt| format!("<br>{}", code(excerpt.line.trim())));
        let what = prose(&finding.message) + &source.unwrap_or_default();
        format!("| {} | {place} | {} | {what} |\n", severity(finding), escaped(&finding.check))
    });
    write_rows(out, "| Severity | Where | Check | Finding |\n|---|---|---|---|\n", rows, MAX_TABLE_BYTES)?;
    let rows = report.skipped.iter().map(|file| format!("| {} | {} |\n", code(&path(&file.path)), escaped(&file.why)));
    write_rows(out, "| Skipped | Why |\n|---|---|\n", rows, MAX_SKIPPED_BYTES)
}

fn write_rows(
    out: &mut dyn Write,
    head: &str,
    rows: impl ExactSizeIterator<Item = String>,
    room: usize,
) -> io::Result<()> {
    let (mut left, mut table) = (rows.len(), String::new());
    if left == 0 {
        return Ok(());
    }
    for row in rows {
        if table.len() + row.len() > room {
            break;
        }
        table += &row;
        left -= 1;
    }
    write!(out, "\n{head}{table}")?;
    if left > 0 { writeln!(out, "\n{} did not fit here.", count(left, "more row")) } else { Ok(()) }
}

/// Messages put code between backticks.
fn prose(message: &str) -> String {
    message
        .split('`')
        .enumerate()
        .map(|(index, part)| if index % 2 == 0 { escaped(part) } else { code(part) })
        .collect()
}

fn code(text: &str) -> String {
    format!("<code>{}</code>", escaped(text))
}

fn escaped(text: &str) -> String {
    let letters: Vec<char> = printable(text).chars().take(MAX_CELL_CHARACTERS + 1).collect();
    let is_word = |index: usize| letters.get(index).is_some_and(|letter| letter.is_alphanumeric());
    let mut escaped = String::new();
    for (index, &letter) in letters.iter().enumerate() {
        let next = letters.get(index + 1).copied().unwrap_or_default();
        _ = match letter {
            _ if index == MAX_CELL_CHARACTERS => write!(escaped, "…"),
            '_' if is_word(index.wrapping_sub(1)) && is_word(index + 1) => write!(escaped, "_"),
            // Mentions, issue numbers and addresses are found after entities are decoded, so a zero-width space follows.
            '@' => write!(escaped, "@&#8203;"),
            '#' if next.is_ascii_digit() => write!(escaped, "#&#8203;"),
            ':' if next == '/' => write!(escaped, ":&#8203;"),
            '&' | '<' | '>' | '\\' | '`' | '*' | '_' | '[' | ']' | '|' | '~' | '$' => {
                write!(escaped, "&#{};", u32::from(letter))
            }
            _ => write!(escaped, "{letter}"),
        };
    }
    escaped
}
