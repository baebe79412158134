//! The fast path: most edits are seen to be harmless from a window around the change.
//!
//! The same comparison runs on the window as on a whole file. Whatever it finds, or cannot be sure of, goes to the
//! whole file for the verdict.

use std::ops::Range;

use hooks_languages::testing::{Syntax, Token, cut, stands_alone, surrounding, window};
use hooks_languages::{Category, Source, Suppression};
use imara_diff::{Algorithm, Diff, InternedInput};
use rustc_hash::FxHashMap;

use super::compare::compare;
use super::units::{Unit, Version};
use crate::ends::{common_end, common_start};
use crate::testing::words::may_declare;

/// A smaller change is one hunk, without a search for the lines that stay.
const MAX_UNDIVIDED_BYTES: usize = 256;
const MAX_HUNKS: usize = 64;
/// What the outline takes for a comment, and yet can switch a case off.
const ACTIVE_COMMENTS: &[&str] = &["@requires", "@test", "@expected", "#if", "# if", "#e", "go:build", "utput:"];

/// Changed lines, as bytes of the old text and of the new.
type Hunk = [Range<usize>; 2];
/// The parts of each version that are parsed.
type Kept = [Vec<Range<usize>>; 2];

pub(super) fn is_harmless(old: &Source, new: &Source) -> bool {
    screen([old, new]).unwrap_or_default()
}

fn screen(sources: [&Source; 2]) -> Option<bool> {
    let texts = sources.map(Source::code);
    let hunks = hunks(texts);
    let Some(last) = hunks.last() else { return Some(true) };
    let conventions = sources[0].language()?.testing;
    let opens_comment = |hunk: &Hunk| texts[1][hunk[1].clone()].contains("/*");
    if !sources[0].is_test_side()
        && conventions.has_inline_tests()
        && last[0].end <= conventions.first_case_marker(texts[0])?
        && !hunks.iter().any(opens_comment)
    {
        return Some(true);
    }
    let outlines = [sources[0].outline()?, sources[1].outline()?];
    // A new comment or string may have swallowed the lines that follow.
    let resumes_in_code = |side: usize, at: usize| at == 0 || outlines[side].is_code(at - 1);
    let resumes_alike = |hunk: &Hunk| resumes_in_code(0, hunk[0].end) == resumes_in_code(1, hunk[1].end);
    if hunks.len() > MAX_HUNKS || !hunks.iter().all(resumes_alike) {
        return None;
    }
    if hunks.iter().all(|hunk| [0, 1].iter().all(|side| is_inert(sources[*side], &hunk[*side], *side == 0))) {
        return Some(true);
    }
    let switches_of = |hunk: &Hunk| [0, 1].map(|side| switches(&texts[side][hunk[side].clone()]).collect::<Vec<_>>());
    if hunks.iter().map(switches_of).any(|[was, is]| was != is) {
        return None;
    }
    let conditions = hunks.iter().map(|hunk| new_conditions(sources, hunk)).sum();
    let (mut kept, mut only_adds) = ([Vec::new(), Vec::new()], conditions == 0);
    for hunk in &hunks {
        let windows = [window(sources[0], hunk[0].clone())?, window(sources[1], hunk[1].clone())?];
        only_adds &=
            texts[0][hunk[0].clone()].trim().is_empty() && stands_alone(sources[1], hunk[1].clone(), &windows[1]);
        for (side, ranges) in windows.into_iter().enumerate() {
            ranges.into_iter().for_each(|range| keep(&mut kept, &hunks, side, range));
            kept[side].push(hunk[side].clone());
        }
    }
    if only_adds {
        return Some(true);
    }
    judge(sources, &mut kept, conditions, false).or_else(|| {
        for (hunk, side) in hunks.iter().flat_map(|hunk| [(hunk, 0), (hunk, 1)]) {
            keep(&mut kept, &hunks, side, surrounding(sources[side], hunk[side].start)?);
        }
        judge(sources, &mut kept, conditions, true)
    })
}

/// How many conditional skips the new side of a hunk holds. Rewording one brings none.
fn new_conditions(sources: [&Source; 2], hunk: &Hunk) -> usize {
    let [old, new] = [0, 1].map(|side| suppressions_on(sources[side], &hunk[side]).filter(is_condition).count());
    let is_one_line = |side: usize| sources[side].code()[hunk[side].clone()].trim().lines().count() == 1;
    if old == new && is_one_line(0) && is_one_line(1) { 0 } else { new }
}

/// The lines that tell the compiler to leave out code, which may lie far from them.
fn switches(text: &str) -> impl Iterator<Item = &str> {
    let is_switch =
        |line: &&str| ["//go:build", "#![cfg(", "#if false", "#if FALSE"].iter().any(|start| line.starts_with(start));
    text.lines().map(str::trim).filter(is_switch)
}

/// Keeps a range of one version, and what stands for it in the other.
fn keep(kept: &mut Kept, hunks: &[Hunk], side: usize, range: Range<usize>) {
    kept[1 - side].push(across(hunks, side, range.start, false)..across(hunks, side, range.end, true));
    kept[side].push(range);
}

/// Whether the kept parts show no harm, given how many conditional skips the new lines hold. `None` if they do not parse.
fn judge(sources: [&Source; 2], kept: &mut Kept, conditions: usize, are_whole_items: bool) -> Option<bool> {
    let parts = [0, 1].map(|side| Source::fragment(sources[side].path(), cut(sources[side].code(), &mut kept[side])));
    let syntaxes = [Syntax::new(&parts[0])?, Syntax::new(&parts[1])?];
    let (before, after) = (Version::new(&syntaxes[0]), Version::new(&syntaxes[1]));
    // Where the grammar could not read a whole case before the change, the whole file would tell no more.
    let is_beyond_grammar = are_whole_items && syntaxes[0].is_broken() && before.units.iter().any(Unit::is_live);
    if syntaxes.iter().any(Syntax::is_broken) && !is_beyond_grammar {
        return None;
    }
    let sees_conditions = || {
        parts[1].candidates().iter().filter(is_condition).count() >= conditions
            && conditions_outside_cases(&parts[0], &before).eq(conditions_outside_cases(&parts[1], &after))
    };
    Some(
        (conditions == 0 || sees_conditions())
            && compare(&before, &after).is_empty()
            && !changes_a_helper_call(&syntaxes, &after, sources[0].code()),
    )
}

/// Whether some lines hold nothing but prose, or an attribute that silences a linter.
fn is_inert(source: &Source, lines: &Range<usize>, is_removed: bool) -> bool {
    let (text, Some(outline)) = (&source.code()[lines.clone()], source.outline()) else { return false };
    // In PHP, the way a comment opens decides whether the tags in it count.
    if ACTIVE_COMMENTS.iter().any(|sign| text.contains(sign)) || is_removed && text.contains("/**") {
        return false;
    }
    let code = outline.trim(lines.clone());
    let covers = |found: &Suppression| found.carrier.start <= code.start && code.end <= found.carrier.end;
    code.is_empty()
        || suppressions_on(source, lines).any(covers)
            && !suppressions_on(source, lines)
                .any(|found| found.category.is_about_tests() && lines.contains(&found.directive.start))
}

/// The conditional skips that can reach cases far from them, as from a class or a set-up hook.
fn conditions_outside_cases<'s>(source: &'s Source, version: &'s Version) -> impl Iterator<Item = &'s str> {
    let is_in_case = |at: usize| {
        let mut ends = version
            .units
            .iter()
            .filter(|unit| unit.is_case())
            .filter_map(|case| case.tokens.first().zip(case.tokens.last()));
        ends.any(|(first, last)| (first.offset..=last.offset).contains(&at))
    };
    let outside =
        source.candidates().iter().filter(is_condition).filter(move |found| !is_in_case(found.directive.start));
    outside.map(|found| &source.code()[found.carrier.clone()])
}

fn is_condition(found: &&Suppression) -> bool {
    found.category == Category::TestConditional
}

fn suppressions_on<'s>(source: &'s Source, lines: &'s Range<usize>) -> impl Iterator<Item = &'s Suppression> {
    source.candidates().iter().filter(|found| found.carrier.start < lines.end && lines.start < found.carrier.end)
}

/// Whether there are fewer calls of a function of the file, whose assertions the window cannot see.
fn changes_a_helper_call(syntaxes: &[Syntax; 2], after: &Version, text: &str) -> bool {
    let mut counts: FxHashMap<&str, isize> = FxHashMap::default();
    for (syntax, step) in syntaxes.iter().zip([1, -1]) {
        let is_call =
            |pair: &&[Token]| pair[0].is_name() && (pair[1].text == "(" || syntax.conventions.has_bare_calls());
        syntax.tokens.windows(2).filter(is_call).for_each(|pair| *counts.entry(pair[0].text).or_default() += step);
    }
    let is_any_lost = counts.values().any(|count| *count > 0);
    let is_in_window = |name: &str| syntaxes.iter().any(|syntax| may_declare(syntax.code(), name));
    // A new call matters only if its name passes for an assertion, which the function may belie.
    let is_assertion =
        |name: &str| after.units.iter().flat_map(|unit| &unit.checks).any(|check| check.name.text == name);
    let matters = |name: &str, count: isize| count > 0 || count < 0 && is_assertion(name);
    is_any_lost
        && counts.iter().any(|(name, count)| matters(name, *count) && !is_in_window(name) && may_declare(text, name))
}

fn hunks([old, new]: [&str; 2]) -> Vec<Hunk> {
    let (old_bytes, new_bytes) = (old.as_bytes(), new.as_bytes());
    let same = common_start(old_bytes, new_bytes);
    let start = memchr::memrchr(b'\n', &old_bytes[..same]).map_or(0, |newline| newline + 1);
    let (old_rest, new_rest) = (&old_bytes[start..], &new_bytes[start..]);
    let same = common_end(old_rest, new_rest);
    let is_line_start = |bytes: &[u8], tail: usize| bytes.len() == tail || bytes[bytes.len() - tail - 1] == b'\n';
    let tail =
        (0..=same).rev().find(|tail| is_line_start(old_rest, *tail) && is_line_start(new_rest, *tail)).unwrap_or(0);
    let whole = [start..old.len() - tail, start..new.len() - tail];
    if whole.iter().any(|side| side.len() <= MAX_UNDIVIDED_BYTES) {
        return Vec::from_iter(whole.iter().any(|side| !side.is_empty()).then_some(whole));
    }
    let middles = [&old[whole[0].clone()], &new[whole[1].clone()]];
    let offsets = middles.map(|text| {
        let ends =
            text.split_inclusive('\n').scan(start, |end, line| Some(*end + line.len()).inspect(|next| *end = *next));
        std::iter::once(start).chain(ends).collect::<Vec<usize>>()
    });
    let diff = Diff::compute(Algorithm::Histogram, &InternedInput::new(middles[0], middles[1]));
    let bytes = |side: usize, lines: Range<u32>| offsets[side][lines.start as usize]..offsets[side][lines.end as usize];
    diff.hunks().map(|hunk| [bytes(0, hunk.before), bytes(1, hunk.after)]).collect()
}

/// The place in the other version of an offset in `side`. Inside a hunk, that is the hunk's start or end.
fn across(hunks: &[Hunk], side: usize, offset: usize, is_end: bool) -> usize {
    let earlier =
        hunks.iter().take_while(|hunk| hunk[side].start < offset || !is_end && hunk[side].end <= offset).last();
    match earlier {
        Some(hunk) if offset >= hunk[side].end => offset - hunk[side].end + hunk[1 - side].end,
        Some(hunk) if is_end => hunk[1 - side].end,
        Some(hunk) => hunk[1 - side].start,
        None => offset,
    }
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeMap;
    use std::path::PathBuf;

    use serde_json::Value;

    use super::*;
    use crate::{Disk, Tree};

    /// What the whole files say, or `None` if one of them does not parse.
    fn is_weakened(old: &Source, new: &Source) -> Option<bool> {
        let [old, new] = [Syntax::new(old)?, Syntax::new(new)?];
        (!old.is_broken() && !new.is_broken()).then(|| !compare(&Version::new(&old), &Version::new(&new)).is_empty())
    }

    fn corpus() -> impl Iterator<Item = (String, String, String)> {
        include_str!("../../../../corpus/test-weakening.jsonl").lines().map(|line| {
            let case: Value = serde_json::from_str(line).unwrap();
            let text = |key: &str| case["event"]["tool_input"][key].as_str();
            let path = text("file_path").unwrap().trim_start_matches("/project/");
            let old = case["uncommitted"][path].as_str().or(case["files"][path].as_str()).unwrap().replace('\r', "");
            let edited = || old.replacen(text("old_string").unwrap(), text("new_string").unwrap(), 1);
            (path.to_owned(), text("content").map_or_else(edited, str::to_owned), old)
        })
    }

    #[test]
    fn the_screen_passes_no_labelled_weakening_and_most_harmless_edits() {
        let (mut harmless, mut screened) = (0, 0);
        for (path, new, old) in corpus() {
            let (old, new) = (Source::new(&path, old), Source::new(&path, new));
            let (is_passed, is_weakened) = (is_harmless(&old, &new), is_weakened(&old, &new));
            assert!(!is_passed || is_weakened != Some(true), "{path}:\n{}", new.text());
            harmless += usize::from(is_weakened == Some(false));
            screened += usize::from(is_passed);
        }
        assert!(screened * 3 > harmless * 2, "{screened} of {harmless}");
    }

    /// `SCREEN_TREE=DIR` runs it on the tests of a real checkout.
    #[test]
    fn the_screen_passes_no_mutation_that_the_whole_file_stops() {
        let files: BTreeMap<String, String> = match std::env::var_os("SCREEN_TREE").map(PathBuf::from) {
            None => corpus().map(|(path, _, old)| (path, old)).collect(),
            Some(root) => {
                let read = |path: PathBuf| {
                    Some((path.strip_prefix(&root).ok()?.to_str()?.to_owned(), std::fs::read_to_string(&path).ok()?))
                };
                Disk.files(&root)
                    .into_iter()
                    .filter_map(read)
                    .filter(|(path, text)| text.len() < 20_000 && Source::new(path, "").is_test_side())
                    .collect()
            }
        };
        let files: Vec<_> = files.iter().filter(|(_, text)| text.lines().count() > 2).collect();
        let (mut random, mut missed) = (fastrand::Rng::with_seed(3), Vec::new());
        for _ in 0..1500 {
            let (path, text) = files[random.usize(..files.len())];
            let mut lines: Vec<String> = text.lines().map(|line| format!("{line}\n")).collect();
            let (at, other) = (random.usize(..lines.len()), random.usize(..lines.len()));
            let indent = lines[at].chars().take_while(|letter| matches!(letter, ' ' | '\t')).collect::<String>();
            match random.u8(..5) {
                0 => drop(lines.drain(at..(at + random.usize(1..6)).min(lines.len()))),
                1 => lines.insert(at, format!("{indent}return;\n")),
                2 => lines.swap(at, other),
                3 => lines[at] = lines[at].replacen(['t', 'T'], "_", 1),
                _ => lines[at] = format!("{indent}{}", lines[other].trim_start()),
            }
            let (old, new) = (Source::new(path, text.as_str()), Source::new(path, lines.concat()));
            if is_harmless(&old, &new) && is_weakened(&old, &new) == Some(true) {
                let changes = hunks([old.code(), new.code()])
                    .into_iter()
                    .map(|[was, is]| format!("{:?} to {:?}", &old.code()[was], &new.code()[is]));
                missed.push(format!("{path}:{}: {}", at + 1, changes.collect::<Vec<_>>().join(", ")));
            }
        }
        assert!(missed.is_empty(), "{}", missed.join("\n"));
    }
}
