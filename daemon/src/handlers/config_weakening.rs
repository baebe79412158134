//! Asks before the config of a checker is loosened.

use std::cell::OnceCell;
use std::path::{Path, PathBuf};

use hooks_analyzer::config_weakening::{ConfigChange, is_config, is_same_kind, loosenings};
use hooks_analyzer::{Change, ChangeSet, Content, FileRule, Finding, Level, Route};
use hooks_languages::Position;

use crate::action::FILE_CHANGES;
use crate::registry::{Build, Meta, NoOptions, options};

const HELP: &str = "Fix what the check reports, and leave its config as strict as it is.";
/// A regenerated baseline can hold thousands.
const MAX_PER_FILE: usize = 100;
/// Configs in these directories belong to other people's code, or are test data.
const FOREIGN_DIRECTORIES: &[&str] = &["node_modules", "vendor", "Pods", "testdata", "fixtures", "__fixtures__"];

pub(crate) static HANDLERS: &[&Meta] = &[&Meta {
    name: "config_weakening",
    summary: "Asks before the config of a linter, type checker, test runner or CI job is loosened.",
    events: FILE_CHANGES,
    priority: 31,
    tags: &["safety", "qa-enforcement"],
    is_on_by_default: true,
    level: Level::Ask,
    options: options::<NoOptions>,
    build: Build::FileRule(&[Route::Hook, Route::Audit, Route::Diff], |_| Box::new(ConfigWeakening)),
}];

struct ConfigWeakening;

impl FileRule for ConfigWeakening {
    fn check(&self, changes: &[&Change], set: &ChangeSet) -> Vec<Finding> {
        let old_files = OnceCell::new();
        let mut findings = Vec::new();
        for change in changes {
            let (place, old_place) = (&change.place, change.renamed_from.as_ref().unwrap_or(&change.place));
            let (path, old_path) = (Path::new(&place.relative), Path::new(&old_place.relative));
            if !is_judged(path) && !is_judged(old_path) || matches!(change.after, Content::Unknown) {
                continue;
            }
            if change.after.is_absent() && goes_with_its_directory(change, set, &old_files) {
                continue;
            }
            let also_changed: Vec<_> = set.changes.iter().map(|other| Path::new(&other.place.relative)).collect();
            let [before, after] = [change.before(), &change.after].map(|content| Some(content.source()?.text()));
            // A config under another name is another config, which its tool may not read at all.
            let steps = if is_same_kind(path, old_path) {
                vec![(path, before, after)]
            } else {
                vec![(old_path, before, None), (path, None, after)]
            };
            for (path, before, after) in steps {
                let read_before = &|path: &Path| set.read_before(&place.root.join(path)).ok();
                let read_after = &|path: &Path| set.read_after(&place.root.join(path)).ok();
                let found = loosenings(ConfigChange {
                    path,
                    before,
                    after,
                    read_before,
                    read_after,
                    also_changed: &also_changed,
                });
                if found.len() > MAX_PER_FILE {
                    let message =
                        format!("{} settings are loosened here, of which {MAX_PER_FILE} are listed.", found.len());
                    findings.push(Finding::new(Level::Ask, place.root.join(path), Position::START, message));
                }
                findings.extend(found.iter().take(MAX_PER_FILE).map(|loosening| {
                    let position = Position::line(loosening.line_in(after.unwrap_or_default()));
                    Finding::new(Level::Ask, place.root.join(path), position, format!("{loosening}.")).help(HELP)
                }));
            }
        }
        findings
    }
}

fn is_judged(path: &Path) -> bool {
    is_config(path) && !path.iter().any(|name| FOREIGN_DIRECTORIES.iter().any(|foreign| name == *foreign))
}

/// Whether the change deletes a whole package, so that nothing is left to check.
fn goes_with_its_directory(config: &Change, set: &ChangeSet, old_files: &OnceCell<Vec<PathBuf>>) -> bool {
    let directory = config.place.path.parent().unwrap_or(&config.place.root);
    let gone = set.changes.iter().filter_map(|change| {
        change.renamed_from.as_ref().or(change.after.is_absent().then_some(&change.place)).map(|place| &place.path)
    });
    let gone: Vec<_> = gone.filter(|path| path.starts_with(directory)).collect();
    let is_package = gone.iter().any(|path| !is_config(path));
    let old_files = || old_files.get_or_init(|| set.base.files(&config.place.root));
    is_package && old_files().iter().filter(|path| path.starts_with(directory)).count() <= gone.len()
}
