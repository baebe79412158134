//! Which words a file may hold, so that only the files that can matter are parsed.

use std::hash::BuildHasher;

use rustc_hash::FxBuildHasher;

/// A Bloom filter over the words of a text. It says yes to about one absent word in a thousand.
pub(super) struct Words(Box<[u64]>);

/// A word, ready to be looked up in many files.
#[derive(Clone, Copy)]
pub(super) struct Probe(u64);

impl Words {
    pub fn of(text: &[u8]) -> Self {
        // Source code has a new word every 30 bytes or so, so this gives each one some 30 bits.
        let mut slots = vec![0; (text.len() / 64).clamp(16, 1 << 14).next_power_of_two()].into_boxed_slice();
        for word in text.split(|byte| !is_word_byte(*byte)).filter(|word| !word.is_empty()) {
            let (slot, bits) = Probe::of_word(word).place(slots.len());
            slots[slot] |= bits;
        }
        Self(slots)
    }

    pub fn may_hold(&self, probe: Probe) -> bool {
        let (slot, bits) = probe.place(self.0.len());
        self.0[slot] & bits == bits
    }
}

impl Probe {
    /// Looks for the longest word of a name such as `users.service`.
    pub fn new(name: &str) -> Self {
        Self::of_word(
            name.as_bytes().split(|byte| !is_word_byte(*byte)).max_by_key(|word| word.len()).unwrap_or_default(),
        )
    }

    fn of_word(word: &[u8]) -> Self {
        Self(FxBuildHasher.hash_one(word))
    }

    fn place(self, slots: usize) -> (usize, u64) {
        let bit = |shift: u32| 1 << (self.0 >> shift & 63);
        ((self.0 >> 24) as usize & (slots - 1), bit(0) | bit(6) | bit(12) | bit(18))
    }
}

fn is_word_byte(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || byte == b'_' || !byte.is_ascii()
}

/// The offsets at which `word` stands in `text` as a whole word.
pub(super) fn occurrences<'a>(text: &'a str, word: &'a str) -> impl Iterator<Item = usize> + 'a {
    let is_edge = |at: usize| text.as_bytes().get(at).is_none_or(|byte| !is_word_byte(*byte));
    memchr::memmem::find_iter(text.as_bytes(), word)
        .filter(move |at| is_edge(at.wrapping_sub(1)) && is_edge(at + word.len()))
}
