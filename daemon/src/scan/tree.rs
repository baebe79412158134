//! A run over files as they are.

use std::io::{self, Read};

use anyhow::ensure;
use hooks_analyzer::report::Report;
use hooks_analyzer::scan::{Selection, judge_bytes, judge_files};
use hooks_analyzer::{ChangeSet, Check, Disk, Finding, MAX_FILE_BYTES, Place, Route, Tree};
use hooks_languages::LANGUAGES;

use super::policy::{self, SUPPRESSION_CHECK};
use super::{Run, output};

pub(super) fn judge(run: &Run) -> anyhow::Result<Report> {
    let mut report = run.empty_report();
    let checks = if run.arguments.all { Vec::new() } else { checks(run)? };
    let is_source_only = checks.iter().all(|check| check.name == SUPPRESSION_CHECK);
    let found = |set: &ChangeSet| -> Vec<Finding> {
        let listed = set.changes.iter().filter(|_| run.arguments.all).flat_map(hooks_analyzer::suppressions::all);
        let listed = listed.map(|finding| Finding { check: SUPPRESSION_CHECK.to_owned(), ..finding });
        listed.chain(checks.iter().flat_map(|check| check.run(set))).collect()
    };
    report.findings = each_file(run, is_source_only, &mut report, found)?;
    report.findings.retain(|finding| run.is_in_category(finding));
    Ok(report)
}

pub(super) fn checks(run: &Run) -> anyhow::Result<Vec<Check>> {
    let path = run.config_path()?;
    let layer = policy::parse(&path, policy::optional(&path, Disk.read(&path))?.as_deref())?;
    policy::checks(run, layer, Route::Tree)
}

/// Hands each selected file, or standard input, to `judge`.
pub(super) fn each_file<T: Send>(
    run: &Run,
    is_source_only: bool,
    report: &mut Report,
    judge: impl Fn(&ChangeSet) -> Vec<T> + Sync,
) -> anyhow::Result<Vec<T>> {
    let languages = run.selection.languages.clone().or(is_source_only.then(|| LANGUAGES.to_vec()));
    let selection = Selection { languages, ..run.selection.clone() };
    if run.arguments.stdin_filename.is_none() {
        let progress = output::progress(&run.arguments);
        let files = selection.files(&mut report.skipped);
        return Ok(judge_files(&run.root, &files, report, &progress, judge));
    }
    let mut bytes = Vec::new();
    io::stdin().take(MAX_FILE_BYTES + 1).read_to_end(&mut bytes)?;
    ensure!(bytes.len() as u64 <= MAX_FILE_BYTES, "standard input is larger than {} MiB", MAX_FILE_BYTES >> 20);
    let Some(path) = selection.paths.iter().find(|path| selection.holds(path)) else { return Ok(Vec::new()) };
    report.files = 1;
    Ok(judge_bytes(Place::under(&run.root, path.clone()), &bytes, judge)?)
}
