//! Where two versions of a file differ, and which matches there are new.

use std::ops::Range;
use std::sync::OnceLock;
use std::sync::atomic::{AtomicUsize, Ordering};

use imara_diff::{Algorithm, Diff, InternedInput};
use memchr::memmem::{self, Finder};
use memchr::{memchr, memchr_iter, memrchr};
use rustc_hash::FxHashMap;

use super::Search;
use crate::ends::common_ends;

/// How far from a change the literal of a match may lie, in bytes: some fifty lines.
const REACH: usize = 2048;
/// Indexing the text costs about as much as this many searches of it.
const SEARCHES_BEFORE_INDEX: usize = 24;

/// One is shared by all the rules that judge a change.
#[derive(Default)]
pub struct Difference {
    /// What lies between the common start and the common end of the two versions.
    pub(super) old: Range<usize>,
    pub(super) new: Range<usize>,
    /// The new text within reach of the change.
    near: Range<usize>,
    /// That text, with ASCII in lower case.
    folded: OnceLock<Vec<u8>>,
    searches: AtomicUsize,
    index: OnceLock<Quadgrams>,
}

/// A text and the matches in it.
type Matches<'a> = (&'a str, Vec<Range<usize>>);

impl Difference {
    pub fn between(old: &str, new: &str) -> Self {
        if old == new {
            return Self::default();
        }
        let (start, tail) = common_ends(old, new);
        let start = new.floor_char_boundary(start);
        let tail = new.len() - new.ceil_char_boundary(new.len() - tail);
        let changed = start..new.len() - tail;
        Self { old: start..old.len() - tail, near: within_reach(new, &changed), new: changed, ..Self::default() }
    }

    /// The changed bytes of the old version, and of the new.
    pub fn bytes(&self) -> (Range<usize>, Range<usize>) {
        (self.old.clone(), self.new.clone())
    }

    /// Whether a lower-case literal is in or near the change in the `new` text, in any case.
    pub(super) fn is_near(&self, new: &str, literal: &Finder) -> bool {
        let folded = self.folded.get_or_init(|| new.as_bytes()[self.near.clone()].to_ascii_lowercase());
        let is_indexed = self.searches.fetch_add(1, Ordering::Relaxed) >= SEARCHES_BEFORE_INDEX;
        (!is_indexed || self.index.get_or_init(|| Quadgrams::of(folded)).may_hold(literal.needle()))
            && literal.find(folded).is_some()
    }

    pub(super) fn is_empty(&self) -> bool {
        self.near.is_empty()
    }

    /// The new matches that are no old one, whether kept, moved or edited in place.
    pub(super) fn without_known(&self, old: Matches, new: Matches, search: &impl Search) -> Vec<Range<usize>> {
        let ((old_text, mut known), (new_text, mut found)) = (old, new);
        let shifted = |offset: usize| match offset {
            _ if offset <= self.old.start => offset,
            _ if offset >= self.old.end => offset - self.old.end + self.new.end,
            _ => usize::MAX,
        };
        let is_apart = |range: &Range<usize>| range.end <= self.old.start || range.start >= self.old.end;
        let kept =
            |range: &Range<usize>| is_apart(range).then(|| shifted(range.end) - range.len().min(shifted(range.end)));
        cancel(&mut known, &mut found, kept, |range| Some(range.start));
        cancel(&mut known, &mut found, |range| tokens(old_text, range), |range| tokens(new_text, range));
        if known.is_empty() || found.is_empty() {
            return found;
        }
        let (old_hunks, new_hunks) = self.hunks(old_text, new_text);
        let edited = |hunks: &[Range<usize>], text: &str, range: &Range<usize>| {
            let index = hunks.partition_point(|hunk| hunk.end <= range.start);
            let touches = hunks.get(index).is_some_and(|hunk| hunk.start <= range.end);
            touches.then(|| (index, search.essence(&text[range.clone()]).to_owned()))
        };
        cancel(&mut known, &mut found, |at| edited(&old_hunks, old_text, at), |at| edited(&new_hunks, new_text, at));
        found
    }

    /// The bytes of each run of changed lines, in the old text and in the new.
    fn hunks(&self, old: &str, new: &str) -> (Vec<Range<usize>>, Vec<Range<usize>>) {
        let lines = [whole_lines(old, self.old.clone()), whole_lines(new, self.new.clone())];
        let input = InternedInput::new(&old[lines[0].clone()], &new[lines[1].clone()]);
        let [old_starts, new_starts] = [(old, &lines[0]), (new, &lines[1])].map(|(text, lines)| {
            let after_breaks = memchr_iter(b'\n', &text.as_bytes()[lines.clone()]).map(|at| lines.start + at + 1);
            [lines.start].into_iter().chain(after_breaks).chain([lines.end]).collect::<Vec<_>>()
        });
        let bytes = |starts: &[usize], lines: Range<u32>| starts[lines.start as usize]..starts[lines.end as usize];
        let diff = Diff::compute(Algorithm::Histogram, &input);
        diff.hunks().map(|hunk| (bytes(&old_starts, hunk.before), bytes(&new_starts, hunk.after))).unzip()
    }
}

/// The whole lines in and near `changed`.
pub(super) fn within_reach(text: &str, changed: &Range<usize>) -> Range<usize> {
    whole_lines(text, changed.start.saturating_sub(REACH)..text.len().min(changed.end + REACH))
}

pub(super) fn whole_lines(text: &str, range: Range<usize>) -> Range<usize> {
    let start = memrchr(b'\n', &text.as_bytes()[..range.start]).map_or(0, |at| at + 1);
    start..memchr(b'\n', &text.as_bytes()[range.end..]).map_or(text.len(), |at| range.end + at + 1)
}

/// The lines of a match, without their spacing.
fn tokens(text: &str, range: &Range<usize>) -> Option<String> {
    // A minified file is one line, which must not be copied for each match.
    const MARGIN: usize = 120;
    let start = text.floor_char_boundary(range.start.saturating_sub(MARGIN));
    let near = &text[start..text.ceil_char_boundary(range.end + MARGIN)];
    Some(near[whole_lines(near, range.start - start..range.end - start)].split_whitespace().collect())
}

/// Takes out each pair of an old and a new match that have one key.
fn cancel<Key: std::hash::Hash + Eq>(
    old: &mut Vec<Range<usize>>,
    new: &mut Vec<Range<usize>>,
    old_key: impl Fn(&Range<usize>) -> Option<Key>,
    new_key: impl Fn(&Range<usize>) -> Option<Key>,
) {
    let mut unpaired = FxHashMap::<Option<Key>, Vec<Range<usize>>>::default();
    for range in old.drain(..) {
        unpaired.entry(old_key(&range)).or_default().push(range);
    }
    new.retain(|range| new_key(range).and_then(|key| unpaired.get_mut(&Some(key))?.pop()).is_none());
    old.extend(unpaired.into_values().flatten());
}

/// Which runs of four bytes a text may hold. With it, the cost of a miss does not depend on the size of the text.
struct Quadgrams {
    seen: Vec<bool>,
    shift: u32,
}

impl Quadgrams {
    fn of(text: &[u8]) -> Self {
        let bits = (text.len() * 4).next_power_of_two().ilog2().clamp(8, 18);
        let (mut seen, shift) = (vec![false; 1 << bits], u32::BITS - bits);
        text.array_windows().for_each(|run| seen[slot(run, shift)] = true);
        Self { seen, shift }
    }

    fn may_hold(&self, literal: &[u8]) -> bool {
        literal.array_windows().all(|run| self.seen[slot(run, self.shift)])
    }
}

fn slot(run: &[u8; 4], shift: u32) -> usize {
    (u32::from_le_bytes(*run).wrapping_mul(0x9e37_79b1) >> shift) as usize
}

/// A searcher for [`Difference::is_near`].
pub(super) fn folded(literal: &[u8]) -> Finder<'static> {
    memmem::Finder::new(&literal.to_ascii_lowercase()).into_owned()
}
