//! Where a source's test should go.

use std::cmp::Reverse;

use hooks_languages::testing::{Checkout, Reach, paths};

use super::index::File;
use super::links::Search;
use super::names::{self, shared_depth};
use super::options::{Options, TestLocation};
use super::selection::Selection;
use super::workspace::Workspace;

/// How many of the nearest sources are asked for their habit.
const MAX_NEIGHBOURS: usize = 2000;
const MAX_HABITS: usize = 6;

/// The path of the test to write. It is the source's own path where tests stand inline.
pub(super) fn test_path(workspace: &Workspace, options: &Options, source: &File, search: &Search) -> String {
    let conventions = source.conventions;
    let spot = conventions.spot(&source.path, workspace.project(&source.path, conventions));
    let is_allowed = |test: &String| {
        conventions.code.reach == Reach::Directory || options.allows_place(&source.path, test, spot.project)
    };
    let mapped = options.mappings.tests_of(&source.path).into_iter().next();
    let started = || search.near_misses.iter().find(|miss| miss.is_its_place).map(|miss| miss.test.clone());
    let declared = || workspace.module_of(source)?.test_files.first().cloned();
    if let Some(path) = mapped.or_else(started).or_else(declared) {
        return path;
    }
    let usual = conventions.default_test(&spot, workspace);
    let name = paths::file_name(&usual);
    let elsewhere = [
        (TestLocation::Collocated, ""),
        (TestLocation::TestSubdir, if conventions.family == "javascript" { "__tests__" } else { "tests" }),
    ];
    let moved = elsewhere
        .iter()
        .filter(|(location, _)| options.allows(*location))
        .map(|(_, below)| paths::join(&[paths::directory(&source.path), below, name]));
    let inner = ["src", "lib"].iter().find_map(|root| paths::below(spot.inner, root)).unwrap_or(spot.inner);
    let candidates = habits(workspace, source, spot.project)
        .chain([usual.clone()])
        .chain(moved)
        .chain([paths::join(&[spot.project, "tests", inner, name])]);
    let path = candidates.into_iter().find(is_allowed).unwrap_or_else(|| usual.clone());
    // A flat tree may have that name already, for another source. The parent's name tells the two apart.
    let is_taken = search.near_misses.iter().any(|miss| miss.test == path);
    match conventions.split_test_name(&path).filter(|_| is_taken) {
        Some((prefix, stem, suffix)) => {
            let parent = paths::file_name(paths::directory(conventions.module_path(&source.path)));
            let name = if stem.starts_with(char::is_uppercase) {
                format!("{}{stem}", capitalised(parent))
            } else {
                format!("{parent}_{stem}")
            };
            paths::join(&[paths::directory(&path), &format!("{prefix}{name}{suffix}.{}", paths::extension(&path))])
        }
        None => path,
    }
}

/// What each of the nearest sources with a test of its name would make of this one.
fn habits<'w>(workspace: &'w Workspace, source: &'w File, project: &'w str) -> impl Iterator<Item = String> + 'w {
    let conventions = source.conventions;
    // The sources that share just this much of the source's directory, shallow ones first.
    let ring = move |directory: &'w str| {
        let depth = |other: &File| shared_depth(paths::directory(&other.path), paths::directory(&source.path));
        let files = workspace.files(Selection::sources(conventions).under(directory));
        let mut ring: Vec<&File> = files
            .filter(|other| other.path != source.path && depth(other) == paths::parts(directory).count())
            .collect();
        ring.sort_by_cached_key(|other| {
            (paths::parts(&other.path).count(), paths::extension(&other.path) != paths::extension(&source.path))
        });
        ring
    };
    let neighbours = paths::ancestors(&source.path)
        .take_while(move |directory| directory.len() >= project.len())
        .flat_map(ring)
        .take(MAX_NEIGHBOURS)
        .filter(move |other| workspace.project(&other.path, conventions) == project);
    let habit = move |neighbour: &'w File| {
        let has_cases = |file: &File| workspace.evidence(file).is_some_and(|evidence| evidence.has_cases);
        let depth = shared_depth(paths::directory(&neighbour.path), paths::directory(&source.path));
        if workspace.has_inline_cases(neighbour) {
            return Some((Reverse(depth), false, source.path.to_string()));
        }
        let is_its_test = |test: &&File| names::closer_source(workspace, neighbour, test).is_none() && has_cases(test);
        let test = names::namesakes(workspace, neighbour)
            .into_iter()
            .find(is_its_test)
            .filter(|_| !conventions.is_exempt(&neighbour.path, project))?;
        let directory = directory_like(
            paths::directory(&neighbour.path),
            paths::directory(&test.path),
            paths::directory(&source.path),
        )?;
        let path = paths::join(&[&directory, &name_like(neighbour, test, source)?]);
        // Cargo builds only the files that lie straight in `tests`.
        let is_built = !conventions.has_inline_tests() || directory == paths::join(&[project, "tests"]);
        let is_test_side = conventions.is_test_side(&path) || workspace.has_directory(&directory) && !test.is_test_side;
        // A test among other topics may share the neighbour's name by chance.
        let topics = conventions.topics(&neighbour.path);
        let is_astray = conventions.topics(&test.path).iter().any(|topic| !topics.contains(topic));
        (is_built && is_test_side).then_some((Reverse(depth), is_astray, path))
    };
    let mut habits: Vec<_> = neighbours.filter_map(habit).take(MAX_HABITS).collect();
    habits.sort_by_key(|(depth, is_astray, _)| (*depth, *is_astray));
    habits.into_iter().map(|(.., path)| path)
}

fn name_like(neighbour: &File, test: &File, source: &File) -> Option<String> {
    let conventions = source.conventions;
    let bare = |path| paths::file_name(paths::without_extension(path));
    let (prefix, core, suffix) = conventions.split_test_name(&test.path).unwrap_or(("", bare(&test.path), ""));
    let (stem, own) = (conventions.source_stem(&neighbour.path), conventions.source_stem(&source.path));
    let is_beside =
        paths::directory(&test.path) == paths::directory(&neighbour.path) || test.path.contains("__tests__");
    let core = match stem.strip_prefix(core) {
        _ if core.is_empty() => return None,
        _ if is_beside
            && conventions.code.reach == Reach::Import
            && conventions.module_path(&source.path) == paths::directory(&source.path)
            && !bare(&source.path).starts_with('_') =>
        {
            bare(&source.path)
        }
        Some("") => own,
        // The neighbour's test drops an ending, as a request spec drops `_controller`.
        Some(ending) => own.strip_suffix(ending)?,
        None if super::index::key(core) == super::index::key(stem) || core == bare(&neighbour.path) => own,
        None => return None,
    };
    let keeps_extension = paths::extension(&test.path) == paths::extension(&neighbour.path)
        || paths::extension(&source.path) != paths::extension(&neighbour.path);
    let extension = paths::extension(if keeps_extension { &source.path } else { &test.path });
    Some(format!("{prefix}{core}{suffix}.{extension}"))
}

/// The directory that stands to `directory` as `tests` stands to `sources`.
fn directory_like(sources: &str, tests: &str, directory: &str) -> Option<String> {
    let [sources, tests, own] = [sources, tests, directory].map(|path| paths::parts(path).collect::<Vec<_>>());
    if let Some(below) =
        tests.strip_prefix(&sources[..]).filter(|below| !sources.is_empty() || below.is_empty() || own.is_empty())
    {
        return Some([&own[..], below].concat().join("/"));
    }
    let mirrored = sources.iter().rev().zip(tests.iter().rev()).take_while(|(source, test)| source == test).count();
    let (from, to) = (&sources[..sources.len() - mirrored], &tests[..tests.len() - mirrored]);
    if let Some(rest) = own.strip_prefix(from) {
        return Some([to, rest].concat().join("/"));
    }
    // The neighbour lies elsewhere. Only a flat tree that is named after nothing serves this source too.
    let shared = from.iter().zip(&own).take_while(|(theirs, own)| theirs == own).count();
    let is_specific = from[shared..].iter().any(|part| to.iter().any(|name| name.contains(part)));
    (mirrored == 0 && !is_specific).then(|| to.join("/"))
}

fn capitalised(word: &str) -> String {
    word.chars().take(1).flat_map(char::to_uppercase).chain(word.chars().skip(1)).collect()
}
