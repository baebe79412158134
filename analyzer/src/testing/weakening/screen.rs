//! The fast path: most edits are seen to be harmless from a window around the change.
//!
//! The same comparison runs on the window as on a whole file. Whatever it finds, or cannot be sure of, goes to the
//! whole file for the verdict.

use std::ops::Range;

use hooks_languages::Source;
use hooks_languages::testing::{Syntax, Token, stands_alone, window};
use imara_diff::{Algorithm, Diff, InternedInput};
use rustc_hash::FxHashMap;

use super::compare::compare;
use super::units::Version;
use crate::ends::{common_end, common_start};
use crate::testing::real::may_declare;

/// A smaller change is one hunk, without a search for the lines that stay.
const MAX_UNDIVIDED_BYTES: usize = 256;
const MAX_HUNKS: usize = 64;
/// What the outline takes for a comment, and yet can switch a case off.
const ACTIVE_COMMENTS: &[&str] = &["@requires", "if ", "#e", "build", "Output"];

/// Changed lines, as bytes of the old text and of the new.
type Hunk = [Range<usize>; 2];

pub(super) fn is_harmless(old: &Source, new: &Source) -> bool {
    screen([old, new]).unwrap_or_default()
}

fn screen(sources: [&Source; 2]) -> Option<bool> {
    let texts = sources.map(Source::code);
    let hunks = hunks(texts);
    let Some(last) = hunks.last() else { return Some(true) };
    let markers = sources[0].language()?.testing.code.case_markers;
    let first_case =
        || markers.iter().filter_map(|marker| memchr::memmem::find(texts[0].as_bytes(), marker.as_bytes())).min();
    let opens_comment = |hunk: &Hunk| texts[1][hunk[1].clone()].contains("/*");
    if !sources[0].is_test_side()
        && sources[0].language()?.testing.has_inline_tests()
        && last[0].end <= first_case()?
        && !hunks.iter().any(opens_comment)
    {
        return Some(true);
    }
    let outlines = [sources[0].outline()?, sources[1].outline()?];
    // A new comment or string may have swallowed the lines that follow.
    let resumes_alike = |hunk: &Hunk| {
        outlines[0].is_code(hunk[0].end.saturating_sub(1)) == outlines[1].is_code(hunk[1].end.saturating_sub(1))
    };
    if hunks.len() > MAX_HUNKS || !hunks.iter().all(resumes_alike) {
        return None;
    }
    let only_adds_prose = |hunk: &Hunk| {
        let added = &texts[1][hunk[1].clone()];
        hunk[0].is_empty()
            && outlines[1].trim(hunk[1].clone()).is_empty()
            && !ACTIVE_COMMENTS.iter().any(|sign| added.contains(sign))
    };
    if hunks.iter().all(only_adds_prose) {
        return Some(true);
    }
    let (mut kept, mut only_adds) = ([Vec::new(), Vec::new()], true);
    for hunk in &hunks {
        for side in [0, 1] {
            let ranges = window(sources[side], hunk[side].clone())?;
            only_adds &= if side == 0 {
                texts[0][hunk[0].clone()].trim().is_empty()
            } else {
                stands_alone(sources[1], hunk[1].clone(), &ranges)
            };
            kept[1 - side].extend(
                ranges
                    .iter()
                    .map(|range| across(&hunks, side, range.start, false)..across(&hunks, side, range.end, true)),
            );
            kept[side].extend(ranges.into_iter().chain([hunk[side].clone()]));
        }
    }
    if only_adds {
        return Some(true);
    }
    let [old, new] = [0, 1].map(|side| Source::fragment(sources[side].path(), cut(texts[side], &mut kept[side])));
    let syntaxes = [Syntax::new(&old)?, Syntax::new(&new)?];
    if syntaxes.iter().any(Syntax::is_broken) {
        return None;
    }
    let (before, after) = (Version::new(&syntaxes[0]), Version::new(&syntaxes[1]));
    Some(compare(&before, &after).is_empty() && !changes_a_helper_call(&syntaxes, &after, texts[0]))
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
    let is_in_window = |name: &str| syntaxes.iter().any(|syntax| may_declare(syntax.code(), name, true));
    // A new call matters only if its name passes for an assertion, which the function may belie.
    let is_assertion =
        |name: &str| after.units.iter().flat_map(|unit| &unit.checks).any(|check| check.name.text == name);
    let matters = |name: &str, count: isize| count > 0 || count < 0 && is_assertion(name);
    is_any_lost
        && counts
            .iter()
            .any(|(name, count)| matters(name, *count) && !is_in_window(name) && may_declare(text, name, true))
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

fn cut(text: &str, ranges: &mut [Range<usize>]) -> String {
    ranges.sort_by_key(|range| range.start);
    let (mut piece, mut end) = (String::new(), 0);
    for range in ranges.iter().filter(|range| !range.is_empty()) {
        piece.push_str(&text[range.start.max(end)..range.end.max(end)]);
        end = end.max(range.end);
    }
    piece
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
