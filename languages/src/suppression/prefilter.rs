//! One search for all of a language's markers, with a glance at the neighbours of each hit.

use aho_corasick::packed::{Config, Searcher};

use super::{Catalogue, Directive, neutral};
use crate::syntax::is_word_byte;

/// Text is folded to lower case in pieces that stay in the first-level cache.
const PIECE_BYTES: usize = 8 << 10;
const STEM_BYTES: usize = 8;
/// The vector search compares this many bytes, or as many as its shortest stem has. With fewer it stops at many times
/// as many false leads, so the short stems get a search of their own.
const FINGERPRINT_BYTES: usize = 4;

/// A word in code that may be part of a suppression.
#[derive(Clone, Copy)]
pub(crate) struct Marker {
    /// With `*` at an end, more of the word may stand there.
    pub word: &'static str,
    /// What may precede and follow it on its line, spaces aside. Empty allows anything.
    after: &'static str,
    before: &'static str,
}

#[derive(Clone, Copy)]
pub(super) enum Sign {
    Directive(&'static Directive),
    Marker(&'static Marker),
}

pub(crate) struct Prefilter {
    searches: Vec<Search>,
}

struct Search {
    searcher: Searcher,
    patterns: Vec<Pattern>,
}

/// The signs that begin with one stem.
struct Pattern {
    stem: Vec<u8>,
    signs: Vec<Sign>,
}

impl Marker {
    pub const fn word(word: &'static str) -> Self {
        Self { word, after: "", before: "" }
    }

    pub const fn after(self, after: &'static str) -> Self {
        Self { after, ..self }
    }

    pub const fn before(self, before: &'static str) -> Self {
        Self { before, ..self }
    }

    fn stem(&self) -> &'static str {
        self.word.trim_matches('*')
    }

    fn is_spelt_at(&self, text: &[u8], at: usize) -> bool {
        let is_in_word = |at: usize| text.get(at).is_some_and(|byte| is_word_byte(*byte));
        text[at..].starts_with(self.stem().as_bytes())
            && (self.word.starts_with('*') || !is_in_word(at.wrapping_sub(1)))
            && (self.word.ends_with('*') || !is_in_word(at + self.stem().len()))
    }

    fn stands_at(&self, text: &[u8], at: usize) -> bool {
        if !self.is_spelt_at(text, at) {
            return false;
        }
        let rest = &text[at + self.stem().len()..];
        let rest = &rest[rest.iter().take(64).take_while(|byte| is_word_byte(**byte)).count()..];
        // Beyond a line break or a comment anything may stand, and the outline will tell.
        let allows = |set: &str, neighbour: Option<&u8>| {
            set.is_empty() || neighbour.is_none_or(|byte| matches!(byte, b'\n' | b'/') || set.as_bytes().contains(byte))
        };
        let is_visible = |byte: &&u8| !matches!(byte, b' ' | b'\t');
        allows(self.after, text[..at].iter().rfind(is_visible)) && allows(self.before, rest.iter().find(is_visible))
            || rest.starts_with(b" as ")
    }
}

impl Prefilter {
    pub(super) fn new(catalogue: &Catalogue) -> Self {
        let directives = catalogue.directives.iter().chain([&neutral::DIRECTIVES]).flat_map(|list| list.iter());
        let directives = directives.map(|directive| (directive.stem(), Sign::Directive(directive)));
        let markers =
            catalogue.markers.iter().flat_map(|list| list.iter()).map(|marker| (marker.stem(), Sign::Marker(marker)));
        let mut stems: Vec<(Vec<u8>, Sign)> = directives
            .chain(markers)
            .map(|(stem, sign)| (stem.bytes().take(STEM_BYTES).map(fold).collect(), sign))
            .collect();
        stems.sort_by(|a, b| a.0.cmp(&b.0));
        // A stem that begins with another joins it, so that one place matches one pattern.
        let mut patterns = Vec::<Pattern>::new();
        for (stem, sign) in stems {
            match patterns.last_mut().filter(|last| stem.starts_with(&last.stem)) {
                Some(last) => last.signs.push(sign),
                None => patterns.push(Pattern { stem, signs: vec![sign] }),
            }
        }
        let (long, short) = patterns.into_iter().partition(|pattern| pattern.stem.len() >= FINGERPRINT_BYTES);
        Self { searches: [long, short].into_iter().filter_map(Search::new).collect() }
    }

    /// Each place where a directive or marker stands, in order.
    pub(super) fn hits(&self, text: &str) -> Vec<(usize, Sign)> {
        let (bytes, mut hits) = (text.as_bytes(), Vec::new());
        let mut folded = [0; PIECE_BYTES + STEM_BYTES];
        for base in (0..bytes.len()).step_by(PIECE_BYTES) {
            let piece = &bytes[base..bytes.len().min(base + folded.len())];
            let folded = &mut folded[..piece.len()];
            folded.iter_mut().zip(piece).for_each(|(folded, byte)| *folded = fold(*byte));
            for (start, pattern) in self.searches.iter().flat_map(|search| search.matches(folded)) {
                let at = base + start;
                let stands = |sign: &&Sign| match sign {
                    Sign::Directive(directive) => directive.end_at(bytes, at).is_some(),
                    Sign::Marker(marker) => marker.stands_at(bytes, at),
                };
                hits.extend(pattern.signs.iter().filter(stands).map(|sign| (at, *sign)));
            }
        }
        hits.sort_by_key(|(at, _)| *at);
        hits
    }

    pub(super) fn is_marker(&self, name: &str) -> bool {
        let mut signs = self.searches.iter().flat_map(|search| &search.patterns).flat_map(|pattern| &pattern.signs);
        signs.any(|sign| matches!(sign, Sign::Marker(marker) if marker.is_spelt_at(name.as_bytes(), 0)))
    }
}

impl Search {
    fn new(patterns: Vec<Pattern>) -> Option<Self> {
        let stems = || patterns.iter().map(|pattern| &pattern.stem);
        let build = |config: &mut Config| config.heuristic_pattern_limits(false).builder().extend(stems()).build();
        // The vector search is not there on every processor.
        let searcher = build(&mut Config::new()).or_else(|| build(Config::new().only_rabin_karp(true)))?;
        Some(Self { searcher, patterns })
    }

    /// Those that begin in the piece proper, and not in its overlap with the next.
    fn matches(&self, piece: &[u8]) -> impl Iterator<Item = (usize, &Pattern)> {
        let find = move |from| self.searcher.find_in(piece, (from..piece.len()).into());
        let found = std::iter::successors(find(0), move |found| find(found.start() + 1));
        found.map(|found| (found.start(), &self.patterns[found.pattern()])).take_while(|(at, _)| *at < PIECE_BYTES)
    }
}

/// Lower-cases letters in one instruction. What it does to other bytes only adds hits, which are then checked.
fn fold(byte: u8) -> u8 {
    byte | 0x20
}
