//! Newly added code that hides errors, invites injection or names one machine.
//!
//! Each rule looks for its words near the change, and reads the tokens around those that are code.

mod aliases;
mod embedded;
mod error_hiding;
mod home_paths;
mod insecure;
mod scripts;
#[cfg(test)]
mod tests;

use std::ops::Range;

use hooks_languages::syntax::is_word_byte;
use hooks_languages::{Outline, Source};
use rustc_hash::FxHashMap;

use embedded::Host;
pub use error_hiding::ErrorHiding;
pub use home_paths::HomePaths;
pub use insecure::InsecureCalls;

use crate::{Change, Finding, Level};

/// How far from the changed bytes a word may be, and still have been made a fault by them.
const REACH: usize = 256;
/// How much of a hit's line tells it from others.
const KEY_BYTES: usize = 120;
/// How deep JSX and interpolated strings are followed into the code that they hold.
const MAX_EMBEDDING: usize = 8;

struct Hit {
    at: usize,
    /// What was found, as a finding names it.
    what: String,
    remedy: &'static str,
}

/// The hits that `change` adds. `find` gets one version of the file, and the bytes in which a hit may begin.
fn added(change: &Change, find: impl Fn(&Source, Range<usize>) -> Vec<Hit>) -> Vec<Finding> {
    let Some(new) = change.after.source() else { return Vec::new() };
    let (old_bytes, new_bytes) = change.difference().bytes();
    let near = |source: &Source, bytes: Range<usize>| {
        let code = source.code();
        find(
            source,
            code.floor_char_boundary(bytes.start.saturating_sub(REACH))..code.ceil_char_boundary(bytes.end + REACH),
        )
    };
    let mut hits = near(new, new_bytes);
    if let Some(old) = change.before().source().filter(|_| !hits.is_empty()) {
        let mut known = near(old, old_bytes);
        // First those that are kept or moved, then those that are edited in place.
        for with_line in [true, false] {
            let key =
                |source: &Source, hit: &Hit| (hit.what.clone(), with_line.then(|| line_key(source.code(), hit.at)));
            let mut unpaired = FxHashMap::<_, Vec<Hit>>::default();
            known.into_iter().for_each(|hit| unpaired.entry(key(old, &hit)).or_default().push(hit));
            hits.retain(|hit| unpaired.get_mut(&key(new, hit)).and_then(Vec::pop).is_none());
            known = unpaired.into_values().flatten().collect();
        }
    }
    hits.sort_by_key(|hit| hit.at);
    let finding =
        |hit: Hit| Finding::new(Level::Deny, &change.place.path, new.position(hit.at), hit.what).help(hit.remedy);
    hits.into_iter().map(finding).collect()
}

fn line_key(text: &str, at: usize) -> String {
    let rest = &text[at..text.floor_char_boundary(at + KEY_BYTES)];
    rest.lines().next().unwrap_or_default().split_whitespace().collect()
}

/// Asks `judge` about each whole `word` that is code, by the word's index and offset.
fn at_words(
    source: &Source,
    bytes: Range<usize>,
    words: &[&str],
    judge: &dyn Fn(Outline, usize, usize) -> Option<Hit>,
) -> Vec<Hit> {
    search(source, bytes, words, judge, 0)
}

fn search(
    source: &Source,
    bytes: Range<usize>,
    words: &[&str],
    judge: &dyn Fn(Outline, usize, usize) -> Option<Hit>,
    depth: usize,
) -> Vec<Hit> {
    let code = source.code().as_bytes();
    let is_word_at = |at: usize| code.get(at).copied().is_some_and(is_word_byte);
    let is_edge = |at: usize| !is_word_at(at.wrapping_sub(1)) || !is_word_at(at);
    let (mut hits, mut literals) = (Vec::new(), Vec::new());
    for (index, word) in words.iter().enumerate() {
        let offsets = memchr::memmem::find_iter(&code[bytes.clone()], word).map(|at| bytes.start + at);
        for at in offsets.filter(|at| is_edge(*at) && is_edge(at + word.len())) {
            let Some(outline) = source.outline() else { return hits };
            match outline.literal_at(at) {
                None if outline.is_code(at) => hits.extend(judge(outline, index, at)),
                Some(literal) if depth < MAX_EMBEDDING => literals.push(literal),
                _ => {}
            }
        }
    }
    literals.sort_by_key(|literal| literal.start);
    literals.dedup();
    let Some(host) = Host::of(source) else { return hits };
    for inner in literals.into_iter().flat_map(|literal| host.code_in(source.code(), literal)) {
        let wanted = bytes.start.clamp(inner.start, inner.end) - inner.start
            ..bytes.end.clamp(inner.start, inner.end) - inner.start;
        let fragment = Source::new(host.file_name(), &source.code()[inner.clone()]);
        let found = search(&fragment, wanted, words, judge, depth + 1);
        hits.extend(found.into_iter().map(|hit| Hit { at: inner.start + hit.at, ..hit }));
    }
    hits
}
