//! For a terminal.

use std::io::{self, Write};

use annotate_snippets::renderer::Style;
use annotate_snippets::{AnnotationKind, Group, Origin, Renderer, Snippet};
use rayon::prelude::*;
use rustc_hash::FxHashSet;

use super::{Report, cell_suffix, printable, tally};
use crate::{Excerpt, Finding, Level};

const BOLD: Style = Style::new().bold();
const BATCH: usize = 1024;
const SUMMARY_ROWS: usize = 15;
const BAR_WIDTH: usize = 20;

pub(super) fn write(report: &Report, out: &mut dyn Write) -> io::Result<()> {
    let mut advice_given = FxHashSet::default();
    // Drawing an excerpt costs about as much as finding it, so each batch is drawn on all cores.
    for batch in report.findings.chunks(BATCH) {
        let with_new_advice = batch.iter().map(|finding| {
            let advice = finding.help.iter().flat_map(|help| help.lines()).filter(|line| advice_given.insert(*line));
            (finding, advice.map(|line| annotate_snippets::Level::HELP.message(printable(line))).collect::<Vec<_>>())
        });
        let draw =
            |(finding, advice): (_, Vec<_>)| Renderer::styled().render(&[diagnostic(report, finding).elements(advice)]);
        for text in with_new_advice.collect::<Vec<_>>().into_par_iter().map(draw).collect::<Vec<_>>() {
            writeln!(out, "{text}\n")?;
        }
    }
    write_ending(report, out)
}

/// Counts in place of the findings.
pub fn write_summary(report: &Report, out: &mut dyn Write) -> io::Result<()> {
    for (title, counts) in tally::tables(report) {
        let Some(&(_, most)) = counts.first() else { continue };
        writeln!(out, "{BOLD}By {}{BOLD:#}", title.to_lowercase())?;
        for (name, count) in counts.iter().take(SUMMARY_ROWS) {
            let bar = "█".repeat((count * BAR_WIDTH).div_ceil(most));
            writeln!(out, "{count:>7}  {bar:BAR_WIDTH$}  {}", printable(name))?;
        }
        if let Some(rest) = counts.get(SUMMARY_ROWS..).filter(|rest| !rest.is_empty()) {
            let count: usize = rest.iter().map(|(_, count)| count).sum();
            writeln!(out, "{count:>7}  {:BAR_WIDTH$}  ({} more)", "", rest.len())?;
        }
        writeln!(out)?;
    }
    write_ending(report, out)
}

fn write_ending(report: &Report, out: &mut dyn Write) -> io::Result<()> {
    for skipped in &report.skipped {
        writeln!(out, "skipped {}: {}", printable(&report.shown(&skipped.path)), printable(&skipped.why))?;
    }
    writeln!(out, "{BOLD}{}.{BOLD:#}", report.totals())?;
    report.hints.iter().try_for_each(|hint| writeln!(out, "{hint}"))
}

fn diagnostic<'a>(report: &Report, finding: &'a Finding) -> Group<'a> {
    let level =
        if finding.level == Level::Deny { annotate_snippets::Level::ERROR } else { annotate_snippets::Level::WARNING };
    let title = level.primary_title(printable(&finding.message)).id(printable(&finding.check));
    let cell = cell_suffix(finding);
    let path = format!("{}{cell}", printable(&report.shown(&finding.path)));
    let Some(excerpt) = &finding.excerpt else {
        return title.element(Origin::path(path).line(finding.position.line).char_column(finding.position.column));
    };
    let [before, marked, after] = parts(excerpt);
    let mark = AnnotationKind::Primary.span(before.len()..before.len() + marked.len());
    title.element(
        Snippet::source(before + &marked + &after).path(path).line_start(finding.position.line).annotation(mark),
    )
}

/// The printable text before, in and after the highlight. Tabs stay, so that columns do.
pub(super) fn parts(Excerpt { line, highlight }: &Excerpt) -> [String; 3] {
    let start = line.floor_char_boundary(highlight.start);
    let end = line.floor_char_boundary(highlight.end).max(start);
    let parts = [&line[..start], &line[start..end], &line[end..]];
    parts.map(|part| part.split('\t').map(printable).collect::<Vec<_>>().join("\t"))
}
