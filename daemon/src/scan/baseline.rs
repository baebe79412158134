//! Reading and changing `.qa-baseline.json`.

use std::io::{self, Write};
use std::path::PathBuf;

use anyhow::{Context, bail, ensure};
use hooks_analyzer::baseline::{BASELINE_FILE, Baseline, Entry, Open};
use hooks_analyzer::report::{Report, Skipped, printable, relative};
use hooks_analyzer::scan::Selection;
use hooks_analyzer::{Disk, Tree};

use super::{Run, output, policy, resolved, tree};
use crate::files;

pub(super) fn path(run: &Run) -> PathBuf {
    run.root.join(BASELINE_FILE)
}

pub(super) fn parse(run: &Run, text: Option<String>) -> anyhow::Result<Option<Baseline>> {
    text.map(|text| Baseline::parse(&text)).transpose().with_context(|| format!("cannot use {}", shown(run)))
}

pub(super) fn load(run: &Run) -> anyhow::Result<Option<Baseline>> {
    parse(run, policy::optional(&path(run), Disk.read(&path(run)))?)
}

/// Carries out `--write-baseline`, `--accept` or `--prune-baseline`.
pub(super) fn update(run: &Run) -> anyhow::Result<()> {
    let mut report = run.empty_report();
    let (baseline, what_changed) = if run.arguments.write_baseline {
        write(run, &mut report)?
    } else if run.arguments.prune_baseline {
        prune(run, &mut report)?
    } else {
        accept(run, &mut report)?
    };
    files::replace(&path(run), baseline.render()?.as_bytes())
        .with_context(|| format!("cannot write {}", shown(run)))?;
    for Skipped { path, why } in &report.skipped {
        output::warn(&run.arguments, &format!("skipped {}: {why}", relative(&run.directory, path).display()));
    }
    if !run.arguments.quiet {
        _ = writeln!(io::stdout(), "{}: {what_changed}, {} in all.", printable(&shown(run)), baseline.len());
    }
    Ok(())
}

fn write(run: &Run, report: &mut Report) -> anyhow::Result<(Baseline, String)> {
    let fresh = Baseline::new(Vec::new());
    let entries = entries(tree::sift(run, &run.selection, &fresh, report)?.open);
    let what_changed = format!("{} recorded", entries.len());
    // Writing the whole file anew is the way out of a damaged one.
    let is_whole = run.selection.holds(&run.root) && report.skipped.is_empty();
    let old = if is_whole { None } else { load(run)? };
    Ok((old.unwrap_or(fresh).revised(|_, path| !was_scanned(run, report, path), entries), what_changed))
}

fn prune(run: &Run, report: &mut Report) -> anyhow::Result<(Baseline, String)> {
    let Some(old) = load(run)? else { bail!("there is no {} to prune", shown(run)) };
    // An entry's code may have moved anywhere in the project.
    let whole = Selection { paths: vec![run.root.clone()], ..run.selection.clone() };
    let (settled, old_length) = (tree::sift(run, &whole, &old, report)?, old.len());
    let new = old.revised(|index, path| settled.uses(index) || !was_scanned(run, report, path), Vec::new());
    let what_changed = format!("{} dropped", old_length - new.len());
    Ok((new, what_changed))
}

fn accept(run: &Run, report: &mut Report) -> anyhow::Result<(Baseline, String)> {
    let fresh = Baseline::new(Vec::new());
    let reported = tree::sift(run, &run.selection, &fresh, report)?.open;
    let old = load(run)?.unwrap_or(fresh);
    let mut open = tree::sift(run, &run.selection, &old, report)?.open;
    let mut accepted = Vec::new();
    for spot in &run.arguments.accept {
        let place = (resolved(&spot.path)?, spot.cell, spot.line);
        let is_there = |Open { finding, entry }: &Open| {
            entry.is_some()
                && (&finding.path, finding.position.cell, finding.position.line) == (&place.0, place.1, place.2)
        };
        ensure!(reported.iter().any(is_there), "no suppression is reported at {}:{}", spot.path.display(), spot.line);
        accepted.extend(open.extract_if(.., |open| is_there(open)));
    }
    let what_changed = format!("{} added", accepted.len());
    Ok((old.revised(|_, _| true, entries(accepted)), what_changed))
}

fn entries(open: Vec<Open>) -> Vec<Entry> {
    open.into_iter().filter_map(|open| open.entry).collect()
}

fn was_scanned(run: &Run, report: &Report, path: &str) -> bool {
    let path = run.root.join(path);
    run.selection.holds(&path) && !report.skipped.iter().any(|skipped| path.starts_with(&skipped.path))
}

fn shown(run: &Run) -> String {
    relative(&run.directory, &path(run)).display().to_string()
}
