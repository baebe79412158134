//! Sparing the user the prompts for reads inside the project.

use std::path::{Component, Path, PathBuf};

use hooks_analyzer::Globs;
use hooks_analyzer::safety::SecretFile;
use serde::Deserialize;

use super::support::{HOUSE_RULE, plain};
use crate::event::EventKind;
use crate::handler::{Call, Subscription};
use crate::registry::{Build, Meta};
use crate::verdict::Verdict;

pub static AUTO_APPROVE_READS: Meta = Meta {
    name: "auto_approve_reads",
    summary: "Answers the permission prompt for Read, Glob and Grep inside the project, except for protected files.",
    events: &[Subscription::tools(EventKind::PermissionRequest, "Read|Glob|Grep")],
    priority: 10,
    tags: &["workflow", "automation", "recipe"],
    build: Build::Handler(|_| plain(approve)),
    ..HOUSE_RULE
};

/// Past this many files, a search is left for the user to approve.
const MAX_SEARCHED_FILES: usize = 50_000;

fn approve(call: &Call) -> Option<Verdict> {
    let (tool, input) = (call.event.tool_name()?, call.event.tool_input());
    let named = if tool == "Read" { input["file_path"].as_str()? } else { input["path"].as_str().unwrap_or(".") };
    let glob = input[if tool == "Glob" { "pattern" } else { "glob" }].as_str().unwrap_or_default();
    let root = &call.project.root;
    let is_elsewhere = |part: &str| part.starts_with('/') && !Path::new(part).starts_with(root);
    let glob_leaves = glob.starts_with('~') || glob.contains("..") || glob.split(['{', ',', ' ']).any(is_elsewhere);
    if named.starts_with('~') || glob_leaves || call.action.home().is_some_and(|home| home == *root) {
        return None;
    }
    let path = call.action.directory().join(named);
    let real = real_path(&path).filter(|real| real.starts_with(root))?;
    let protected = Protected::in_force(call);
    let [shortest_match, longer_match] = ["", "x"].map(|filler| real.join(glob.replace('*', filler)));
    let is_protected = [&path, &real, &shortest_match, &longer_match].iter().any(|path| protected.holds(path))
        || tool == "Grep" && protected.lies_under(&real, glob);
    (!is_protected).then(|| Verdict { approves: true, ..Verdict::default() })
}

/// A file that does not exist is judged by the nearest directory that does. `None` if it may lead anywhere from there.
fn real_path(path: &Path) -> Option<PathBuf> {
    let (existing, real) = path.ancestors().find_map(|part| Some((part, part.canonicalize().ok()?)))?;
    let rest = path.strip_prefix(existing).ok()?;
    let is_plain = rest.components().all(|part| matches!(part, Component::Normal(_)));
    let is_dangling = rest.iter().next().is_some_and(|first| existing.join(first).is_symlink());
    (is_plain && !is_dangling).then(|| real.iter().chain(rest).collect())
}

/// The files that `protected_files` guards, whether or not it is on.
pub struct Protected<'a> {
    root: &'a Path,
    patterns: Globs,
}

impl<'a> Protected<'a> {
    pub fn in_force(call: &Call<'a>) -> Self {
        let patterns = &call.pipeline.config.document["handlers"]["pre_tool_use"]["protected_files"]["patterns"];
        Self { root: &call.project.root, patterns: Globs::deserialize(patterns).unwrap_or_default() }
    }

    pub fn holds(&self, path: &Path) -> bool {
        let relative = path.strip_prefix(self.root).unwrap_or(path);
        SecretFile::of(path, true).is_some() || self.patterns.matches(&relative.to_string_lossy())
    }

    /// Whether a search of the directory would open one. Like the client's, it skips what git ignores unless `glob` asks.
    fn lies_under(&self, directory: &Path, glob: &str) -> bool {
        let mut globs = ignore::overrides::OverrideBuilder::new(directory);
        let are_valid = glob.split_whitespace().all(|glob| globs.add(glob).is_ok());
        let Some(globs) = globs.build().ok().filter(|_| are_valid) else { return true };
        let mut walk = ignore::WalkBuilder::new(directory);
        let files =
            walk.hidden(false).overrides(globs).filter_entry(|entry| entry.file_name() != ".git").build().flatten();
        files.enumerate().any(|(index, file)| index >= MAX_SEARCHED_FILES || self.holds(file.path()))
    }
}
