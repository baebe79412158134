//! Where the findings lie: by directory, rule and language.

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use hooks_languages::Language;

use super::Report;
use crate::Finding;

/// How many levels of directories are told apart, below the one that holds every finding.
const DIRECTORY_DEPTH: usize = 2;

/// Names with their counts, the largest first.
pub(super) type Counts = Vec<(String, usize)>;

pub(super) fn tables(report: &Report) -> [(&'static str, Counts); 3] {
    let findings = report.findings.iter();
    [
        ("Directory", counted(directories(report))),
        ("Rule", counted(findings.clone().flat_map(rules))),
        ("Language", counted(findings.map(|finding| language(finding).to_owned()))),
    ]
}

/// The directory under which each finding is counted.
pub(super) fn directories(report: &Report) -> Vec<String> {
    let parents = report.findings.iter().map(|finding| finding.path.parent().unwrap_or(Path::new("/")));
    let shared =
        parents.clone().reduce(|shared, next| shared.ancestors().find(|it| next.starts_with(it)).unwrap_or(shared));
    let depth = shared.map_or(0, |shared| shared.components().count()) + DIRECTORY_DEPTH;
    parents.map(|parent| report.shown(&parent.components().take(depth).collect::<PathBuf>())).collect()
}

/// A suppression counts once for each rule that it names.
pub(super) fn rules(finding: &Finding) -> Vec<String> {
    match &finding.suppression {
        None => vec![finding.check.clone()],
        Some(facts) if facts.rules.is_empty() => vec![format!("{} ({})", facts.tool, facts.category)],
        Some(facts) => facts.rules.iter().map(|rule| format!("{} {rule}", facts.tool)).collect(),
    }
}

pub(super) fn language(finding: &Finding) -> &'static str {
    let by_name = || Language::for_path(&finding.path.to_string_lossy()).map_or("other", |language| language.name);
    finding.suppression.as_ref().map_or_else(by_name, |facts| facts.language)
}

fn counted(names: impl IntoIterator<Item = String>) -> Counts {
    let mut counts = BTreeMap::new();
    names.into_iter().for_each(|name| *counts.entry(name).or_default() += 1);
    let mut counts: Counts = counts.into_iter().collect();
    counts.sort_by_key(|(_, count)| Reverse(*count));
    counts
}
