//! Links by name: the tests that are named after a source, and the sources that have a better claim to them.

use std::cmp::Reverse;

use hooks_languages::testing::{Reach, paths};

use super::index::{self, File};
use super::workspace::Workspace;

/// The tests in a source's project, or in a paired one, that are named after it.
pub(super) fn namesakes<'w>(workspace: &'w Workspace, source: &File) -> Vec<&'w File> {
    let conventions = source.conventions;
    let (project, stem) = (workspace.project(&source.path, conventions), conventions.source_stem(&source.path));
    let with_parent = format!("{}_{stem}", paths::file_name(paths::directory(conventions.module_path(&source.path))));
    let mut tests = Vec::new();
    for stem in [stem, &with_parent] {
        let is_in_reach = |test: &File| match conventions.code.reach {
            Reach::Directory => paths::directory(&test.path) == paths::directory(&source.path),
            _ => conventions.is_paired(workspace.project(&test.path, conventions), project, workspace),
        };
        let is_named = |test: &File| {
            conventions.tested_stems(&test.path).iter().any(|tested| index::key(tested) == index::key(stem))
        };
        let named = workspace.named(stem, conventions).into_iter();
        tests.extend(named.filter(|test| {
            workspace.is_test_side(test) && is_in_reach(test) && is_named(test) && !workspace.is_vendored(test)
        }));
    }
    let topics = conventions.topics(&source.path);
    tests.sort_by_cached_key(|test| Reverse(closeness(&topics, &conventions.topics(&test.path))));
    tests
}

/// The source that a test belongs to rather than to `source`, because it has the test's stem and lies closer.
pub(super) fn closer_source<'w>(workspace: &'w Workspace, source: &File, test: &File) -> Option<&'w File> {
    let conventions = source.conventions;
    let (topics, home) = (conventions.topics(&test.path), workspace.project(&test.path, conventions));
    let distance = |file: &File| closeness(&conventions.topics(&file.path), &topics);
    let own = distance(source);
    let stems = conventions.tested_stems(&test.path);
    let stem = stems
        .iter()
        .find(|stem| index::key(stem) == index::key(conventions.source_stem(&source.path)))
        .or(stems.first())?;
    workspace.named(stem, conventions).into_iter().find(|rival| {
        let project = workspace.project(&rival.path, conventions);
        !workspace.is_test_side(rival)
            && index::key(conventions.source_stem(&rival.path)) == index::key(stem)
            && distance(rival) > own
            && conventions.is_paired(home, project, workspace)
            && !conventions.is_exempt(&rival.path, project)
    })
}

/// More directory names in common, then fewer that differ.
fn closeness(left: &[String], right: &[String]) -> (usize, Reverse<usize>) {
    let shared = left.iter().filter(|topic| right.contains(topic)).count();
    (shared, Reverse(left.len() - shared + right.iter().filter(|topic| !left.contains(topic)).count()))
}

pub(super) fn shared_depth(left: &str, right: &str) -> usize {
    paths::parts(left).zip(paths::parts(right)).take_while(|(left, right)| left == right).count()
}
