//! A run over a change: `--diff` and `--staged`.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use hooks_analyzer::diff::{Diff, Repository, Side};
use hooks_analyzer::report::Report;
use hooks_analyzer::{ChangeSet, Check, Disk, Finding, Level, Route, Tree};
use hooks_languages::Position;
use rayon::prelude::*;

use super::{Run, baseline, output, policy};

/// The name under which a change to the policy or the baseline is reported.
const POLICY_CHECK: &str = "policy_change";

pub(super) fn judge(run: &Run, base: &str) -> anyhow::Result<Report> {
    let repository = Repository::around(&run.root)?;
    let side = if run.arguments.staged { Side::Index } else { Side::WorkingTree };
    let mut report = run.empty_report();
    let mut checks = None;
    for commit in repository.starting_points(base)? {
        let Diff { base, changes, skipped } = Diff::new(&repository, &run.root, &commit, side)?;
        let set = ChangeSet { route: Route::Diff, changes, base: &base };
        if let Some(checks) = &checks {
            // During a merge, what one parent has is not new.
            let identity = |finding: &Finding| (finding.check.clone(), finding.path.clone(), finding.position);
            let also_new: BTreeSet<_> = findings(run, &set, Vec::as_slice(checks))?.iter().map(identity).collect();
            report.findings.retain(|finding| also_new.contains(&identity(finding)));
        } else {
            report.findings = findings(run, &set, checks.insert(checks_in_force(run, &set)?))?;
            apply_baseline(run, &set, &mut report)?;
            report.files = set.changes.iter().filter(|change| run.selection.holds(&change.place.path)).count();
            report.skipped = skipped;
        }
    }
    let is_selected = |finding: &Finding| run.selection.holds(&finding.path) && run.is_in_category(finding);
    report.findings.retain(|finding| finding.check == POLICY_CHECK || is_selected(finding));
    report.skipped.retain(|file| run.selection.holds(&file.path));
    Ok(report)
}

fn findings(run: &Run, set: &ChangeSet, checks: &[Check]) -> anyhow::Result<Vec<Finding>> {
    let mut findings: Vec<_> = checks.par_iter().flat_map_iter(|check| check.run(set)).collect();
    let files = [(run.config_path()?, "policy"), (baseline::path(run), "baseline")];
    for (path, what) in
        files.into_iter().filter(|(path, _)| !run.arguments.accept_policy_changes && is_changed(set, path))
    {
        let message = format!("This change alters the {what}, so it is judged by the {what} that it started from.");
        let help = "A maintainer who agrees with it can run qa-scan with --accept-policy-changes.";
        let finding = Finding::new(Level::Warn, path, Position::START, message).help(help);
        findings.push(Finding { check: POLICY_CHECK.to_owned(), ..finding });
    }
    Ok(findings)
}

fn apply_baseline(run: &Run, set: &ChangeSet, report: &mut Report) -> anyhow::Result<()> {
    let Some(baseline) = baseline::parse(run, text_in_force(run, set, &baseline::path(run))?)? else { return Ok(()) };
    let (count, mut by_file) = (report.findings.len(), BTreeMap::<_, Vec<_>>::new());
    for finding in report.findings.extract_if(.., |finding| finding.suppression.is_some()) {
        by_file.entry(finding.path.clone()).or_default().push(finding);
    }
    for change in &set.changes {
        if let Some(findings) = by_file.remove(&change.place.path) {
            report.findings.extend(baseline.sift_change(change, findings));
        }
    }
    report.findings.extend(by_file.into_values().flatten());
    report.baselined = count - report.findings.len();
    Ok(())
}

fn checks_in_force(run: &Run, set: &ChangeSet) -> anyhow::Result<Vec<Check>> {
    let path = run.config_path()?;
    let mut text = text_in_force(run, set, &path)?;
    if text.is_none() && run.arguments.config.is_some() {
        // A config that was named but is not in the base comes from outside the change.
        text = policy::optional(&path, Disk.read(&path))?;
    }
    let layer = match policy::parse(&path, text.as_deref()) {
        // Otherwise the change that repairs the config could never pass.
        Err(cause) if is_changed(set, &path) && !run.arguments.accept_policy_changes => {
            output::warn(&run.arguments, &format!("the base's config cannot be read, so the defaults apply: {cause}"));
            None
        }
        other => other?,
    };
    policy::checks(run, layer, Route::Diff)
}

/// A change cannot excuse itself: its policy and baseline count only on a maintainer's say.
fn text_in_force(run: &Run, set: &ChangeSet, path: &Path) -> anyhow::Result<Option<String>> {
    let text = if run.arguments.accept_policy_changes { set.read_after(path) } else { set.read_before(path) };
    policy::optional(path, text.map(String::into_bytes))
}

fn is_changed(set: &ChangeSet, path: &Path) -> bool {
    let mut places = set.changes.iter().flat_map(|change| change.renamed_from.iter().chain([&change.place]));
    places.any(|place| place.path == path)
}
