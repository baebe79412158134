//! Which words a text holds and which it may declare, so that only the files that can matter are parsed.

use std::hash::BuildHasher;
use std::sync::Arc;

use rayon::prelude::*;
use rustc_hash::FxBuildHasher;

/// The hashes of a set of words, in order.
pub(super) struct Words(Box<[Probe]>);

/// A word, ready to be looked up in many files.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(super) struct Probe(u32);

/// For each word, the files that hold it.
pub(super) struct Holders {
    paths: Vec<Arc<str>>,
    /// Each word with the index of a path, in order.
    entries: Vec<(Probe, u32)>,
}

/// How far from a word its line is read. This keeps the cost linear in a file that is one huge line.
const REACH: usize = 200;

impl Words {
    pub fn of(text: &str) -> Self {
        probes(text).collect()
    }

    pub fn holds(&self, probe: Probe) -> bool {
        self.0.binary_search(&probe).is_ok()
    }

    pub fn shared<'w>(&'w self, other: &'w Self) -> impl Iterator<Item = Probe> + 'w {
        let (few, many) = if self.0.len() < other.0.len() { (self, other) } else { (other, self) };
        few.0.iter().copied().filter(|probe| many.holds(*probe))
    }

    pub fn meets(&self, other: &Self) -> bool {
        self.shared(other).next().is_some()
    }
}

impl FromIterator<Probe> for Words {
    fn from_iter<I: IntoIterator<Item = Probe>>(probes: I) -> Self {
        // Most words repeat, and dropping them early spares sorting them.
        let mut recent = [Probe::default(); 512];
        let is_fresh = |probe: &Probe| std::mem::replace(&mut recent[probe.0 as usize % 512], *probe) != *probe;
        let mut probes: Vec<Probe> = probes.into_iter().filter(is_fresh).collect();
        probes.sort_unstable();
        probes.dedup();
        Self(probes.into())
    }
}

impl<'n> FromIterator<&'n str> for Words {
    fn from_iter<I: IntoIterator<Item = &'n str>>(names: I) -> Self {
        names.into_iter().map(Probe::new).collect()
    }
}

impl Holders {
    pub fn new<'w>(files: impl Iterator<Item = (Arc<str>, &'w Words)>) -> Self {
        let (mut paths, mut entries) = (Vec::new(), Vec::new());
        for (path, words) in files {
            entries.extend(words.0.iter().map(|word| (*word, paths.len() as u32)));
            paths.push(path);
        }
        entries.par_sort_unstable();
        Self { paths, entries }
    }

    /// The paths of the files that hold one of `names`.
    pub fn of(&self, names: &Words) -> impl Iterator<Item = &str> + use<'_> {
        let holders = |name: &Probe| {
            let [start, end] = [0, u32::MAX].map(|file| self.entries.partition_point(|entry| *entry < (*name, file)));
            self.entries[start..end].iter().map(|(_, file)| *file)
        };
        let mut files: Vec<u32> = names.0.iter().flat_map(holders).collect();
        files.sort_unstable();
        files.dedup();
        files.into_iter().map(|file| &*self.paths[file as usize])
    }
}

impl Probe {
    /// Looks for the longest word of a name such as `users.service`.
    pub fn new(name: &str) -> Self {
        let words = name.as_bytes().split(|byte| !is_word_byte(*byte));
        Self::of_word(words.max_by_key(|word| word.len()).unwrap_or_default())
    }

    fn of_word(word: &[u8]) -> Self {
        Self(FxBuildHasher.hash_one(word) as u32)
    }
}

/// Whether `word` stands in `text` as a whole word.
pub(super) fn mentions(text: &str, word: &str) -> bool {
    occurrences(text, word).next().is_some()
}

/// Whether `name` stands somewhere as it would in a declaration.
pub(super) fn may_declare(text: &str, name: &str) -> bool {
    occurrences(text, name).any(|at| {
        let start = text.ceil_char_boundary(at.saturating_sub(REACH));
        let lead = text[start..at].rsplit('\n').next().unwrap_or_default();
        let rest = &text[at + name.len()..text.floor_char_boundary(at + name.len() + REACH)];
        is_declaring(lead, rest.lines().next().unwrap_or_default())
    })
}

/// The words of a line that stand as they would in a declaration.
pub(super) fn declared_on(line: &str) -> impl Iterator<Item = &str> {
    let mut next = 0;
    line.as_bytes().split(|byte| !is_word_byte(*byte)).filter_map(move |word| {
        let (start, end) = (next, next + word.len());
        next = end + 1;
        (start < end && is_declaring(&line[..start], &line[end..])).then(|| &line[start..end])
    })
}

/// The words on the lines that may be part of an import.
pub(super) fn imported(text: &str) -> Words {
    let is_listed = |byte: u8| is_word_byte(byte) || b" \t,.:{}()/@'\"-;".contains(&byte);
    let is_import = |line: &&str| {
        let continues = line.bytes().all(is_listed) && !line.trim_end_matches([' ', '(']).contains('(');
        continues || ["import", "require", "from ", "use ", "include"].iter().any(|word| line.contains(word))
    };
    text.lines().filter(is_import).flat_map(probes).collect()
}

fn probes(text: &str) -> impl Iterator<Item = Probe> {
    text.as_bytes().split(|byte| !is_word_byte(*byte)).filter(|word| !word.is_empty()).map(Probe::of_word)
}

/// Takes what stands before a word on its line, and what stands after it.
fn is_declaring(lead: &str, rest: &str) -> bool {
    let bytes = lead.as_bytes();
    if !matches!(bytes.first(), Some(b' ' | b'\t' | b'/' | b'#' | b'*')) {
        return !["import ", "from ", "use ", "using "].iter().any(|word| lead.starts_with(word));
    }
    let code = lead.trim_ascii_start();
    if code.is_empty() {
        // A method of a JavaScript class opens its line.
        return rest.starts_with(['(', '<']) && rest.ends_with(['{', '}', '(']) && !rest.contains("=>");
    }
    if code.starts_with(['/', '*']) || code.starts_with("# ") {
        return false;
    }
    if !lead.ends_with([' ', '*', '&']) {
        return lead.ends_with("def self.")
            || lead.ends_with("::") && (code.starts_with("class ") || code.starts_with("module "))
            || lead.ends_with('.') && rest.starts_with('(') && code.contains("fun ");
    }
    // A keyword, a modifier or a type stands before the name.
    let previous = code.trim_end_matches([' ', '!', '*', '&']).rsplit([' ', '\t']).next().unwrap_or_default();
    previous.ends_with(|letter: char| letter.is_alphanumeric() || ">]?)".contains(letter))
        && !matches!(previous, "return" | "await" | "new" | "assert" | "in" | "if" | "try" | "throw" | "raise" | "=>")
}

fn occurrences<'a>(text: &'a str, word: &'a str) -> impl Iterator<Item = usize> + 'a {
    let is_edge = |at: usize| text.as_bytes().get(at).is_none_or(|byte| !is_word_byte(*byte));
    memchr::memmem::find_iter(text.as_bytes(), word)
        .filter(move |at| !word.is_empty() && is_edge(at.wrapping_sub(1)) && is_edge(at + word.len()))
}

fn is_word_byte(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || byte == b'_' || !byte.is_ascii()
}
