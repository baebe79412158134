//! One search for all of a language's markers, with a glance at the neighbours of each hit.

use aho_corasick::packed::{Config, Searcher};

use super::{Catalogue, Directive, neutral};
use crate::syntax::is_word_byte;

/// Text is folded to lower case in pieces that stay in the first-level cache.
const PIECE_BYTES: usize = 8 << 10;
const STEM_BYTES: usize = 8;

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
    searcher: Option<Searcher>,
    /// For each of the searcher's patterns, the signs that begin with it.
    signs: Vec<Vec<Sign>>,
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
        let (mut patterns, mut signs) = (Vec::<Vec<u8>>::new(), Vec::<Vec<Sign>>::new());
        for (stem, sign) in stems {
            match signs.last_mut().filter(|_| patterns.last().is_some_and(|last| stem.starts_with(last))) {
                Some(group) => group.push(sign),
                None => {
                    patterns.push(stem);
                    signs.push(vec![sign]);
                }
            }
        }
        let build = |config: &mut Config| config.heuristic_pattern_limits(false).builder().extend(&patterns).build();
        // The vector search is not there on every processor.
        Self { searcher: build(&mut Config::new()).or_else(|| build(Config::new().only_rabin_karp(true))), signs }
    }

    /// Each place where a directive or marker stands, in order.
    pub(super) fn hits(&self, text: &str) -> Vec<(usize, Sign)> {
        let (bytes, mut hits) = (text.as_bytes(), Vec::new());
        let mut folded = [0; PIECE_BYTES + STEM_BYTES];
        for (searcher, base) in self.searcher.iter().cycle().zip((0..bytes.len()).step_by(PIECE_BYTES)) {
            let piece = &bytes[base..bytes.len().min(base + folded.len())];
            let folded = &mut folded[..piece.len()];
            folded.iter_mut().zip(piece).for_each(|(folded, byte)| *folded = fold(*byte));
            let mut from = 0;
            while let Some(found) =
                searcher.find_in(&*folded, (from..piece.len()).into()).filter(|found| found.start() < PIECE_BYTES)
            {
                from = found.start() + 1;
                let at = base + found.start();
                let stands = |sign: &&Sign| match sign {
                    Sign::Directive(directive) => directive.end_at(bytes, at).is_some(),
                    Sign::Marker(marker) => marker.stands_at(bytes, at),
                };
                hits.extend(self.signs[found.pattern()].iter().filter(stands).map(|sign| (at, *sign)));
            }
        }
        hits
    }

    pub(super) fn is_marker(&self, name: &str) -> bool {
        self.signs
            .iter()
            .flatten()
            .any(|sign| matches!(sign, Sign::Marker(marker) if marker.is_spelt_at(name.as_bytes(), 0)))
    }
}

/// Lower-cases letters in one instruction. What it does to other bytes only adds hits, which are then checked.
fn fold(byte: u8) -> u8 {
    byte | 0x20
}
