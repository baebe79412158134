//! Code that moves between files keeps its old suppressions.

use std::cell::LazyCell;
use std::path::{Path, PathBuf};

use hooks_analyzer::safety::moves::{self, Code};
use hooks_analyzer::{ChangeSet, Finding, Level};
use hooks_languages::Language;

use super::audit;
use crate::handler::Call;

/// Only the files that the session has used most recently are searched.
const MAX_SOURCES: usize = 100;
/// Each one costs a pass over the file. More than this have to be moved in several steps.
const MAX_SUPPRESSIONS: usize = 100;

/// A suppression that came with its item from another file.
pub(super) struct Moved {
    pub finding: Finding,
    pub from: PathBuf,
}

/// Takes out the findings whose item comes from a file that this session has read or changed.
pub(super) fn take_out(call: &Call, set: &ChangeSet, findings: &mut Vec<Finding>) -> Vec<Moved> {
    let mut moved = Vec::new();
    let is_candidate = |finding: &Finding, path: &Path| {
        finding.suppression.is_some() && finding.level > Level::Warn && finding.path == path
    };
    for change in &set.changes {
        let path = &change.place.path;
        let candidates = findings.iter().filter(|finding| is_candidate(finding, path)).count();
        if !(1..=MAX_SUPPRESSIONS).contains(&candidates) || !moves::may_receive_item(change) {
            continue;
        }
        let Some(source) = change.after.source() else { continue };
        let origins = origins(call, set, path);
        let lines = LazyCell::new(|| source.code().lines().collect::<Vec<_>>());
        // One item excuses one copy, and none if the file had it already.
        let (before, after) =
            (LazyCell::new(|| Code::new(change.before().text_or_empty())), LazyCell::new(|| Code::new(source.text())));
        findings.retain(|finding| {
            let origin = || {
                let line = lines.get(finding.position.line.checked_sub(1)?)?.trim();
                let mut origins = origins.iter().filter(|(_, text)| text.contains(line)).peekable();
                let mut items = origins.peek().map(|_| moves::items_around(source, finding))?;
                items.retain(|item| before.count(item) == 0 && after.count(item) == 1);
                origins.find(|(_, text)| {
                    let code = Code::new(text);
                    items.iter().any(|item| code.count(item) > 0)
                })
            };
            let origin = (!origins.is_empty() && is_candidate(finding, path)).then(origin).flatten();
            moved.extend(origin.map(|(from, _)| Moved { finding: finding.clone(), from: from.clone() }));
            origin.is_none()
        });
    }
    moved
}

/// Whether the file that an item came from still holds it.
pub(super) fn remains(set: &ChangeSet, finding: &Finding, from: &Path) -> bool {
    let source =
        set.changes.iter().find(|change| change.place.path == finding.path).and_then(|change| change.after.source());
    let code = Code::new(&set.read_after(from).unwrap_or_default());
    source.is_some_and(|source| moves::items_around(source, finding).iter().any(|item| code.count(item) > 0))
}

/// The code that an item in `destination` may have come from, by file.
fn origins(call: &Call, set: &ChangeSet, destination: &Path) -> Vec<(PathBuf, String)> {
    let language = |path: &Path| {
        Language::for_path(&path.to_string_lossy()).map(|language| language.name.replace("typescript", "javascript"))
    };
    let session = call.session();
    let steps = session.journal().0;
    let in_this_call = set
        .changes
        .iter()
        .map(|change| change.place.path.clone())
        .chain(call.action.reads().iter().map(|place| place.path.clone()));
    let mut paths = Vec::new();
    for path in in_this_call.chain(steps.iter().rev().map(|step| step.path.clone())) {
        if paths.len() < MAX_SOURCES
            && path != destination
            && !paths.contains(&path)
            && language(&path) == language(destination)
        {
            paths.push(path);
        }
    }
    // A suppression is not old if it lies outside the project, or if the audit has found it to be new.
    let tainted = if paths.is_empty() { Vec::new() } else { audit::flagged_files(&session) };
    paths.retain(|path| {
        !tainted.contains(path) && (path.starts_with(&call.project.root) || path.starts_with(call.action.checkout()))
    });
    let present = paths.iter().filter_map(|path| Some((path.clone(), set.read_before(path).ok()?)));
    let removed =
        steps.into_iter().filter(|step| paths.contains(&step.path)).filter_map(|step| Some((step.path, step.removed?)));
    present.chain(removed).collect()
}
