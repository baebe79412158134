//! A run over files as they are.

use std::io::{self, Read};

use anyhow::ensure;
use hooks_analyzer::baseline::{Baseline, Settled};
use hooks_analyzer::report::Report;
use hooks_analyzer::scan::{Selection, judge_bytes, judge_files};
use hooks_analyzer::{ChangeSet, Check, Disk, Finding, MAX_FILE_BYTES, Place, Route, Tree, suppressions};
use hooks_languages::LANGUAGES;

use super::policy::{self, SUPPRESSION_CHECK};
use super::{Run, baseline, output};

const BASELINE_HINT: &str =
    "To accept the suppressions that are here now, and fail only on new ones: qa-scan --write-baseline";

pub(super) fn judge(run: &Run) -> anyhow::Result<Report> {
    let mut report = run.empty_report();
    if run.arguments.all {
        let named = |finding| Finding { check: SUPPRESSION_CHECK.to_owned(), ..finding };
        let list = |set: &ChangeSet| set.changes.iter().flat_map(suppressions::all).map(named).collect();
        report.findings = each_file(run, &run.selection, &[], &mut report, list)?;
    } else if let Some(baseline) = baseline::load(run)? {
        let settled = sift(run, &run.selection, &baseline, &mut report)?;
        report.baselined = settled.excused;
        report.findings = settled.open.into_iter().map(|open| open.finding).collect();
    } else {
        let checks = checks(run)?;
        report.findings = each_file(run, &run.selection, &checks, &mut report, |set| findings(&checks, set))?;
        let has_old =
            report.findings.iter().any(|finding| finding.suppression.is_some() && run.is_in_category(finding));
        report.hints.extend((has_old && run.arguments.stdin_filename.is_none()).then(|| BASELINE_HINT.to_owned()));
    }
    report.findings.retain(|finding| run.is_in_category(finding));
    Ok(report)
}

/// Scans, and holds the findings against `baseline`.
pub(super) fn sift(
    run: &Run,
    selection: &Selection,
    baseline: &Baseline,
    report: &mut Report,
) -> anyhow::Result<Settled> {
    let checks = checks(run)?;
    let sift = |set: &ChangeSet| baseline.sift(&set.changes[0], findings(&checks, set));
    Ok(baseline.settle(&run.root, each_file(run, selection, &checks, report, sift)?))
}

fn findings(checks: &[Check], set: &ChangeSet) -> Vec<Finding> {
    checks.iter().flat_map(|check| check.run(set)).collect()
}

fn checks(run: &Run) -> anyhow::Result<Vec<Check>> {
    let path = run.config_path()?;
    let layer = policy::parse(&path, policy::optional(&path, Disk.read(&path))?.as_deref())?;
    policy::checks(run, layer, Route::Tree)
}

/// Hands each selected file that `checks` could care about, or standard input, to `judge`.
fn each_file<T: Send>(
    run: &Run,
    selection: &Selection,
    checks: &[Check],
    report: &mut Report,
    judge: impl Fn(&ChangeSet) -> Vec<T> + Sync,
) -> anyhow::Result<Vec<T>> {
    let is_source_only = checks.iter().all(|check| check.name == SUPPRESSION_CHECK);
    let languages = selection.languages.clone().or(is_source_only.then(|| LANGUAGES.to_vec()));
    let selection = Selection { languages, ..selection.clone() };
    if run.arguments.stdin_filename.is_none() {
        let progress = output::progress(&run.arguments);
        return Ok(judge_files(&run.root, &selection, report, &progress, judge));
    }
    let mut bytes = Vec::new();
    io::stdin().take(MAX_FILE_BYTES + 1).read_to_end(&mut bytes)?;
    ensure!(bytes.len() as u64 <= MAX_FILE_BYTES, "standard input is larger than {} MiB", MAX_FILE_BYTES >> 20);
    let Some(path) = selection.paths.iter().find(|path| selection.holds(path)) else { return Ok(Vec::new()) };
    report.files = 1;
    Ok(judge_bytes(Place::under(&run.root, path.clone()), &bytes, judge)?)
}
