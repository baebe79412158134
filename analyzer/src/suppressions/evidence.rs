//! What a file's text shows about code that has no suppression: whether one was put on it, or taken off it.

use std::cell::{Cell, OnceCell, RefCell};
use std::ops::Range;

use hooks_languages::suppression::{Anchor, Surroundings, Words};
use hooks_languages::syntax::{TokenKind, is_word_byte};
use hooks_languages::{Outline, Scope, Source, Suppression};
use memchr::memmem;
use rustc_hash::FxHashMap;

use super::Record;
use super::matching::{Evidence, rules_cover};

/// Searching stops after so many bytes, which only a rewrite of thousands of suppressed lines reaches.
const SEARCH_BUDGET: usize = 256 << 20;
/// Looking at one occurrence takes as long as searching so many bytes.
const BYTES_PER_OCCURRENCE: usize = 64;
const MAX_OCCURRENCES: usize = 64;

type LineCounts<'a> = FxHashMap<&'a str, isize>;

/// The evidence of both versions of a file.
pub(super) struct FromText<'a> {
    pub before: &'a Source<'a>,
    pub after: &'a Source<'a>,
    pub old: &'a [&'a Suppression],
    pub new: &'a [&'a Suppression],
    searched: Cell<usize>,
    /// For a tool and rules, the lines that were outside its regions and no longer are.
    lost_lines: RefCell<FxHashMap<(&'a str, &'a [String]), LineCounts<'a>>>,
}

impl<'a> FromText<'a> {
    pub fn new(before: &'a Source, after: &'a Source, old: &'a [&'a Suppression], new: &'a [&'a Suppression]) -> Self {
        Self { before, after, old, new, searched: Cell::default(), lost_lines: RefCell::default() }
    }

    /// Whether the code under `suppression`, which lies in `own`, stands bare less often there than in `other`.
    pub fn is_barer_in(&self, other: &Source, own: &Source, suppression: &Suppression) -> bool {
        let code = own.code()[suppression.head.clone()].trim_end_matches([',', ';', '{', ' ']);
        let Some(outline) = own.outline().filter(|_| code.bytes().any(is_word_byte) && self.can_search()) else {
            return false;
        };
        let (there, here) = (self.bare_places(other, code, suppression), self.bare_places(own, code, suppression));
        if there.is_empty() || there.len() > here.len() {
            return !there.is_empty();
        }
        // With twins, the count stays the same when a suppression goes from one to the other.
        let place = Surroundings::of(outline, suppression.head.clone());
        let count = |source: &Source, places: &[Range<usize>]| {
            let around = places.iter().filter_map(|place| Some(Surroundings::of(source.outline()?, place.clone())));
            around.fold([0, 0], |[in_item, in_place], other| {
                [in_item + usize::from(other.item == place.item), in_place + usize::from(other == place)]
            })
        };
        count(other, &there).iter().zip(count(own, &here)).any(|(there, here)| *there > here)
    }

    /// Where `code` stands in `source` with no suppression like `kind` on it.
    fn bare_places(&self, source: &Source, code: &str, kind: &Suppression) -> Vec<Range<usize>> {
        let (bytes, candidates) = (source.code().as_bytes(), source.candidates());
        let is_glued = |at: usize| at > 0 && at < bytes.len() && is_word_byte(bytes[at - 1]) && is_word_byte(bytes[at]);
        let is_suppressed = |at: usize| {
            // A carrier lies close to its head, so its neighbours in the list are the ones to ask.
            let index = candidates.partition_point(|other| other.carrier.start < at);
            let mut near = candidates[index.saturating_sub(8)..].iter().take(16);
            near.any(|other| {
                other.tool == kind.tool
                    && other.category == kind.category
                    && other.scope != Scope::Region
                    && other.head.contains(&at)
            })
        };
        let is_commented = |at: usize| source.outline().is_some_and(|outline| outline.comment_at(at).is_some());
        let places = memmem::find_iter(bytes, code)
            .inspect(|_| self.searched.update(|bytes| bytes + BYTES_PER_OCCURRENCE))
            .map(|at| at..at + code.len())
            .filter(|place| !is_glued(place.start) && !is_glued(place.end));
        places.filter(|place| !is_suppressed(place.start) && !is_commented(place.start)).take(MAX_OCCURRENCES).collect()
    }

    fn can_search(&self) -> bool {
        self.searched.set(self.searched.get() + self.before.code().len() + self.after.code().len());
        self.searched.get() < SEARCH_BUDGET
    }

    fn is_stretched(&self, region: &'a Suppression) -> bool {
        let mut cache = self.lost_lines.borrow_mut();
        let lost = cache.entry((region.tool.name, &region.rules)).or_insert_with(|| {
            let mut lost = FxHashMap::default();
            for (source, sign) in [(self.before, 1), (self.after, -1)] {
                lines_outside_regions(source, region).for_each(|line| *lost.entry(line).or_insert(0) += sign);
            }
            lost.retain(|_, count| *count > 0);
            lost
        });
        let Some(outline) = self.after.outline().filter(|_| !lost.is_empty()) else { return false };
        code_lines(outline, self.after.covered(region)).any(|line| lost.contains_key(&outline.text[line]))
    }
}

impl Evidence for FromText<'_> {
    fn takes_bare_code(&self, old: usize, new: usize) -> bool {
        match self.new[new].scope {
            Scope::File => false,
            Scope::Region => self.is_stretched(self.new[new]),
            _ if self.old[old].scope == Scope::Region && self.was_covered(old, new) => false,
            _ => self.is_barer_in(self.before, self.after, self.new[new]),
        }
    }

    fn was_left_behind(&self, old: usize) -> bool {
        self.is_barer_in(self.after, self.before, self.old[old])
    }

    fn was_covered(&self, old: usize, new: usize) -> bool {
        let (old, new) = (self.old[old], self.new[new]);
        let covered = &self.before.code()[self.before.covered(old)];
        let code = &self.after.code()[new.head.clone()];
        let is_inside = || self.can_search() && !code.is_empty() && covered.contains(code);
        old.scope == Scope::File
            || is_inside() && (new.scope != Scope::Region || old.scope != Scope::Region || !self.is_stretched(new))
    }
}

fn lines_outside_regions<'s>(source: &'s Source, kind: &Suppression) -> impl Iterator<Item = &'s str> + use<'s> {
    let silences = |other: &Suppression| other.tool == kind.tool && rules_cover(&other.rules, &kind.rules);
    let mut covered: Vec<Range<usize>> =
        source.candidates().iter().filter(|other| silences(other)).map(|other| source.covered(other)).collect();
    covered.sort_by_key(|range| range.start);
    let mut covered = covered.into_iter().peekable();
    let lines = source.outline().into_iter().flat_map(|outline| code_lines(outline, 0..outline.text.len()));
    let outside = lines.filter(move |line| {
        while covered.next_if(|range| range.end <= line.start).is_some() {}
        covered.peek().is_none_or(|range| range.start >= line.end)
    });
    outside.map(|line| &source.code()[line])
}

/// The lines in `range` that hold a word, without their indentation and comments.
fn code_lines<'s>(outline: Outline<'s>, range: Range<usize>) -> impl Iterator<Item = Range<usize>> + use<'s> {
    let mut start = range.start;
    let lines = outline.text[range].split('\n').map(move |line| {
        start += line.len() + 1;
        outline.trim(start - line.len() - 1..start - 1)
    });
    lines.filter(move |line| outline.text[line.clone()].bytes().any(is_word_byte))
}

/// The evidence of stored records and today's text.
pub(super) struct FromRecords<'a> {
    old: &'a [Record],
    new: &'a [Record],
    source: &'a Source<'a>,
    suppressions: &'a [&'a Suppression],
    /// The lines that no suppression heads, by their words.
    bare_lines: OnceCell<FxHashMap<u32, Vec<Range<usize>>>>,
}

impl<'a> FromRecords<'a> {
    pub fn new(old: &'a [Record], new: &'a [Record], source: &'a Source, suppressions: &'a [&'a Suppression]) -> Self {
        Self { old, new, source, suppressions, bare_lines: OnceCell::new() }
    }
}

impl Evidence for FromRecords<'_> {
    fn takes_bare_code(&self, old: usize, new: usize) -> bool {
        let (was, is) = (&self.old[old].anchor.surroundings, &self.new[new].anchor.surroundings);
        let Some(outline) = self.source.outline().filter(|_| self.new[new].scope == Scope::Region) else {
            let (then, now) = (&self.old[old].anchor, &self.new[new].anchor);
            // An item is told from a twin by the rest of its body, whatever became of its neighbours.
            let is_same_item = then.body == now.body && then.body != then.head && was.item == is.item;
            let is_same_item = is_same_item && self.new[new].scope == Scope::Item;
            return then.exact == now.exact && was != is && !is_same_item && self.was_left_behind(old);
        };
        // A region has grown if the line that was next to it is now in it. Wrapping changes a neighbour but keeps its words.
        let is_taken_in = |then: &Words, now: &Words| {
            let is_rewrapped = !now.is_empty() && then.share_in(now).max(now.share_in(then)) == 1.0;
            let mut lines = code_lines(outline, self.source.covered(self.suppressions[new]));
            let was_inside = then.share_in(&self.old[old].anchor.body) == 1.0 && !now.is_empty();
            let is_own_region = |other: &Record| {
                other.scope == Scope::Region
                    && other.rules == self.old[old].rules
                    && then.share_in(&other.anchor.body) == 1.0
            };
            let was_inside =
                was_inside || self.old.iter().enumerate().any(|(index, other)| index != old && is_own_region(other));
            !then.is_empty() && !is_rewrapped && !was_inside && lines.any(|line| Words::of(outline, line) == *then)
        };
        is_taken_in(&was.after, &is.after) || is_taken_in(&was.before, &is.before)
    }

    fn was_left_behind(&self, old: usize) -> bool {
        let (anchor, Some(outline)) = (&self.old[old].anchor, self.source.outline()) else { return false };
        let bare_lines = self.bare_lines.get_or_init(|| {
            let heads: rustc_hash::FxHashSet<usize> =
                self.suppressions.iter().map(|suppression| suppression.head.end).collect();
            let mut lines = FxHashMap::<u32, Vec<_>>::default();
            for line in code_lines(outline, 0..outline.text.len()) {
                // A test is known by its title.
                let title = outline.tokens(line.clone()).take(8).find(|token| token.kind == TokenKind::Literal);
                for code in
                    title.map(|title| title.range()).into_iter().chain([line]).filter(|code| !heads.contains(&code.end))
                {
                    lines.entry(Anchor::exact(outline, code.clone())).or_default().push(code);
                }
            }
            lines
        });
        let is_in_place = |line: &Range<usize>| {
            let (was, is) = (&anchor.surroundings, Surroundings::of(outline, line.clone()));
            was.item == is.item && (anchor.name != 0 || was.before == is.before && was.after == is.after)
        };
        bare_lines.get(&anchor.exact).is_some_and(|lines| lines.iter().take(MAX_OCCURRENCES).any(is_in_place))
    }

    fn was_covered(&self, old: usize, new: usize) -> bool {
        let (old, new) = (&self.old[old], &self.new[new]);
        let is_inside = old.anchor.name != 0 && old.anchor.name == new.anchor.surroundings.item;
        old.scope == Scope::File
            || is_inside
            || new.scope <= old.scope
                && !new.anchor.head.is_empty()
                && new.anchor.body.share_in(&old.anchor.body) == 1.0
    }
}
