//! Files that a project marks as generated or vendored.

use std::path::Path;

use globset::GlobBuilder;
use hooks_languages::Source;

use crate::{Change, ChangeSet};

/// The marks are read as they were before the change, so that a change cannot exempt itself.
pub(super) fn is_exempt(change: &Change, source: &Source, set: &ChangeSet) -> bool {
    let is_csharp = source.language().is_some_and(|language| language.name == "csharp");
    source.has_generated_path()
        || nearest(change, set, ".gitattributes", is_generated_by_attributes)
        || is_csharp && nearest(change, set, ".editorconfig", is_generated_by_editorconfig)
}

/// What the nearest file of that name with an opinion says.
fn nearest(change: &Change, set: &ChangeSet, name: &str, opinion: fn(&str, &Path) -> Option<bool>) -> bool {
    let path = &change.place.path;
    let mut directories = path.ancestors().skip(1).take_while(|directory| directory.starts_with(&change.place.root));
    directories.find_map(|directory| {
        opinion(&set.read_before(&directory.join(name)).ok()?, path.strip_prefix(directory).ok()?)
    }) == Some(true)
}

fn is_generated_by_attributes(attributes: &str, path: &Path) -> Option<bool> {
    attributes.lines().rev().filter(|line| line.contains("linguist-") && !line.starts_with('#')).find_map(|line| {
        let mut fields = line.split_whitespace();
        let pattern = fields.next()?;
        let state = fields.find_map(|attribute| match attribute {
            "linguist-generated" | "linguist-generated=true" | "linguist-vendored" | "linguist-vendored=true" => {
                Some(true)
            }
            "-linguist-generated" | "linguist-generated=false" | "-linguist-vendored" | "linguist-vendored=false" => {
                Some(false)
            }
            _ => None,
        })?;
        matches(pattern, path).then_some(state)
    })
}

fn is_generated_by_editorconfig(config: &str, path: &Path) -> Option<bool> {
    let (mut section, mut state) = ("", None);
    for line in config.lines().map(str::trim) {
        if let Some(pattern) = line.strip_prefix('[').and_then(|rest| rest.strip_suffix(']')) {
            section = pattern;
        } else if let Some((_, value)) =
            line.split_once('=').filter(|(key, _)| key.trim().eq_ignore_ascii_case("generated_code"))
            && matches(&section.replace("**.", "**/*."), path)
        {
            state = Some(value.trim().eq_ignore_ascii_case("true"));
        }
    }
    state
}

/// In both formats, a pattern with no `/` matches a file name at any depth.
fn matches(pattern: &str, path: &Path) -> bool {
    let (pattern, path) = match path.file_name().filter(|_| !pattern.contains('/')) {
        Some(name) => (pattern, Path::new(name)),
        None => (pattern.trim_start_matches('/'), path),
    };
    // Compiling a glob costs far more than seeing that its literal start does not fit.
    let literal_start = &pattern[..pattern.find(['*', '?', '[', '{', '\\']).unwrap_or(pattern.len())];
    let literal_end = &pattern[pattern.rfind(['*', '?', ']', '}', '\\', '/']).map_or(0, |at| at + 1)..];
    let text = path.to_string_lossy();
    text.starts_with(literal_start)
        && text.ends_with(literal_end)
        && GlobBuilder::new(pattern)
            .literal_separator(true)
            .build()
            .is_ok_and(|glob| glob.compile_matcher().is_match(path))
}
