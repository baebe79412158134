//! The code that a suppression sits on, as hashes: enough to know it again after an edit, and no source text.

use std::ops::Range;

use super::{Scope, Suppression};
use crate::{Outline, Source};

/// How much of an item or region is read, and how many of its words are kept.
const MAX_BODY_BYTES: usize = 2048;
const MAX_WORDS: usize = 48;
/// How many lines without a word are passed over in search of a neighbour.
const MAX_BLANK_LINES: usize = 16;

/// Hashes of distinct words, sorted. Of many words it keeps the lowest hashes, which is a fair sample.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Words(pub Vec<u16>);

/// Layout, punctuation and comments leave no trace in it.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Anchor {
    /// The words of the first covered line, in their order.
    pub exact: u32,
    /// The same words, as a set.
    pub head: Words,
    /// The whole statement, item or region.
    pub body: Words,
    /// The name of the covered item, or 0.
    pub name: u32,
    pub surroundings: Surroundings,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Surroundings {
    /// The name of the function or type around it, or 0.
    pub item: u32,
    /// The nearest lines of code on either side.
    pub before: Words,
    pub after: Words,
}

impl Words {
    pub fn of(outline: Outline, range: Range<usize>) -> Self {
        let end = outline.text.floor_char_boundary(range.end.min(range.start + MAX_BODY_BYTES));
        let mut hashes: Vec<u16> = outline.words(range.start..end).map(|word| (hash(0, word) >> 16) as u16).collect();
        hashes.sort_unstable();
        hashes.dedup();
        hashes.truncate(MAX_WORDS);
        Self(hashes)
    }

    /// From 0 for nothing in common to 1 for the same words.
    pub fn likeness(&self, other: &Self) -> f32 {
        let (shared, own, others) = self.overlap(other);
        if own + others == 0 { 1.0 } else { 2.0 * shared as f32 / (own + others) as f32 }
    }

    /// The share of these words that `other` has too.
    pub fn share_in(&self, other: &Self) -> f32 {
        let (shared, own, _) = self.overlap(other);
        if own == 0 { 1.0 } else { shared as f32 / own as f32 }
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// Counts only the hashes that both samples could hold.
    fn overlap(&self, other: &Self) -> (usize, usize, usize) {
        let ceiling = |words: &Self| words.0.get(MAX_WORDS - 1).copied().unwrap_or(u16::MAX);
        let limit = ceiling(self).min(ceiling(other));
        let [own, others] = [self, other].map(|words| &words.0[..words.0.partition_point(|hash| *hash <= limit)]);
        (own.iter().filter(|hash| others.binary_search(hash).is_ok()).count(), own.len(), others.len())
    }
}

impl Source<'_> {
    pub fn anchor(&self, suppression: &Suppression) -> Anchor {
        let Some(outline) = self.outline().filter(|_| suppression.scope != Scope::File) else {
            return Anchor::default();
        };
        let (head, covered) = (suppression.head.clone(), self.covered(suppression));
        let mut body = covered.clone();
        if suppression.scope == Scope::Line && !head.is_empty() {
            body = statement(outline, head.clone());
        }
        let name = match (suppression.scope, &suppression.span) {
            (Scope::Item, Some(_)) => Some(outline.text[head.clone()].trim_matches(['"', '\'', '`'])),
            (Scope::Item, None) => outline.declared_name(head.clone()),
            _ => None,
        };
        let from = if suppression.carrier.start < covered.start { suppression.carrier.start } else { covered.start };
        let first = if suppression.scope == Scope::Line { unwrapped(outline, head.clone()) } else { head.clone() };
        Anchor {
            exact: Anchor::exact(outline, first.clone()),
            head: Words::of(outline, first),
            body: Words::of(outline, body),
            name: name.map_or(0, |name| hash(0, name)),
            surroundings: Surroundings {
                item: item_around(outline, head.start),
                ..Surroundings::of(outline, from..covered.end)
            },
        }
    }
}

impl Anchor {
    pub fn exact(outline: Outline, line: Range<usize>) -> u32 {
        outline.words(line).fold(0, hash)
    }
}

impl Surroundings {
    pub fn of(outline: Outline, code: Range<usize>) -> Self {
        let above =
            |line: &Range<usize>| Some(outline.line(outline.text.floor_char_boundary(line.start.checked_sub(1)?)));
        let below = |line: &Range<usize>| {
            (line.end < outline.text.len()).then(|| outline.line(outline.text.ceil_char_boundary(line.end + 1)))
        };
        let nearest = |from: usize, step: &dyn Fn(&Range<usize>) -> Option<Range<usize>>| {
            let lines = std::iter::successors(step(&outline.line(from)), step).take(MAX_BLANK_LINES);
            lines.map(|line| Words::of(outline, line)).find(|words| !words.is_empty()).unwrap_or_default()
        };
        Self {
            item: item_around(outline, code.start),
            before: nearest(code.start, &above),
            after: nearest(code.end, &below),
        }
    }
}

fn item_around(outline: Outline, at: usize) -> u32 {
    let name = outline.outer_lines(at).find_map(|start| {
        // A wrapped call heads its arguments, but is no item.
        let line = outline.line_from(start);
        let is_list = outline.group_around(at).is_some_and(|group| group.text != "{" && line.contains(&group.start));
        outline.declared_name(line).filter(|_| !is_list)
    });
    name.map_or(0, |name| hash(0, name))
}

/// A formatter that wraps a line leaves its comment on the closing bracket, which then stands for all that it closes.
fn unwrapped(outline: Outline, line: Range<usize>) -> Range<usize> {
    let is_closer =
        outline.text[line.clone()].starts_with([')', ']', '}']) && outline.words(line.clone()).next().is_none();
    let group = is_closer.then(|| outline.group_around(line.start)).flatten();
    let start = group.map(|group| outline.line(group.start).start).filter(|start| line.end - start < MAX_BODY_BYTES);
    start.unwrap_or(line.start)..line.end
}

/// The statement that holds a line, however it is wrapped.
fn statement(outline: Outline, line: Range<usize>) -> Range<usize> {
    let first = match outline.literal_at(line.start) {
        Some(literal) if literal.len() > MAX_BODY_BYTES || !literal.contains(&line.start) => return line,
        Some(literal) => literal.start,
        None => line.start,
    };
    // The entries of an object or an import list are wrapped as arguments are.
    let is_entry = outline.text[line.clone()].ends_with(',') || outline.text[line.clone()].starts_with('}');
    let braces = outline
        .group_around(first)
        .filter(|group| is_entry && group.text == "{" && group.range().len() < MAX_BODY_BYTES);
    let start = outline.statement_start(braces.map_or(first, |group| group.start));
    if first - start > MAX_BODY_BYTES { line } else { start..outline.statement_end(start).max(line.end) }
}

/// FNV-1a, continued from `seed`. Baselines store these, so it must never change.
fn hash(seed: u32, word: &str) -> u32 {
    word.bytes().chain([0]).fold(seed ^ 0x811c_9dc5, |hash, byte| (hash ^ u32::from(byte)).wrapping_mul(0x0100_0193))
}
