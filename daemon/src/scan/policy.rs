//! The checks that a config and the command line put in force.

use std::io;
use std::path::Path;

use anyhow::{Context, anyhow, bail};
use hooks_analyzer::{Check, Disk, Route, Tree, decode, normal_text};
use serde_json::Value;

use super::{Run, output};
use crate::config::{self, Config, Setup};
use crate::pipeline::{Entry, Pipeline, Runner};
use crate::registry::{self, Build};

pub(super) const SUPPRESSION_CHECK: &str = "qa_suppression";

/// `None` for a file that does not exist.
pub(super) fn optional(path: &Path, content: io::Result<Vec<u8>>) -> anyhow::Result<Option<String>> {
    match content {
        Err(error) if matches!(error.kind(), io::ErrorKind::NotFound | io::ErrorKind::NotADirectory) => Ok(None),
        other => Ok(Some(normal_text(&other.with_context(|| path.display().to_string())?))),
    }
}

pub(super) fn parse(path: &Path, text: Option<&str>) -> anyhow::Result<Option<Value>> {
    text.map(config::parse).transpose().map_err(|cause| anyhow!("{}: {cause}", path.display()))
}

/// By the config on disk and not the base's, or else no change could move to another release.
pub(super) fn check_version(run: &Run) -> anyhow::Result<()> {
    let path = run.config_path()?;
    let layer = Disk.read(&path).ok().and_then(|bytes| config::parse(&decode(&bytes)).ok());
    layer
        .and_then(|layer| config::unmet_requirement(&layer))
        .map_or(Ok(()), |fault| bail!("{}: {fault}", path.display()))
}

/// The checks that hold on `route`, or else those that were asked for, even if the config leaves them off.
pub(super) fn checks(run: &Run, layer: Option<Value>, route: Route) -> anyhow::Result<Vec<Check>> {
    let asked = &run.arguments.check;
    let Pipeline { config, mut entries, mut problems, .. } = Pipeline::build(Config::new(&run.root, layer));
    let rules = || registry::all().filter(|meta| matches!(meta.build, Build::FileRule(..)));
    for meta in rules().filter(|meta| asked.iter().any(|name| name == meta.name)) {
        if entries.iter().all(|entry| entry.name != meta.name) {
            entries.push(Entry::built_in(meta, &mut Setup::new(&config, meta, &mut problems)));
        }
    }
    problems.iter().for_each(|problem| output::warn(&run.arguments, &format!("config: {problem}")));
    let mut checks: Vec<_> = entries.into_iter().filter_map(file_rule).collect();
    if let Some(unknown) = asked.iter().find(|name| checks.iter().all(|check| check.name != **name)) {
        let mut known: Vec<_> = rules().map(|meta| meta.name).chain(checks.iter().map(|check| &*check.name)).collect();
        known.sort_unstable();
        known.dedup();
        bail!("there is no check `{unknown}`. The checks are {}", known.join(", "));
    }
    checks.retain(|check| if asked.is_empty() { check.routes.contains(&route) } else { asked.contains(&check.name) });
    Ok(checks)
}

fn file_rule(entry: Entry) -> Option<Check> {
    if let Runner::FileRule(check) = entry.runner { Some(check) } else { None }
}
