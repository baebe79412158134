//! The entries of a list, and when one entry makes another needless.

use std::cell::OnceCell;

use globset::{GlobBuilder, GlobMatcher};
use rustc_hash::FxHashSet;
use serde_json::Value;

use super::formats::{is_code, scalar};
use super::keys::{fold, matches_name};

/// Alternatives multiply, so a pattern with more of them is compared as it is written.
const MAX_ALTERNATIVES: usize = 512;

/// Words that rank the presets of one family, from the weakest.
const PRESET_STRENGTHS: &[&str] = &["base|core|essential", "recommended|flutter", "strongly|strict", "strictest|all"];
const PRESET_FILLERS: &str = "|plugin|config|configs|flat|package|rules|default|yaml|yml|json|js|neon";

/// What a list holds.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Items {
    /// Rule names. `all` covers every other.
    Names,
    /// Rule codes, where `E` covers `E501`.
    Codes,
    /// Paths and globs. One that starts with `!` counts the other way.
    Paths,
    Regexes,
    /// Shared configs, where `strict` covers the same family's `recommended`.
    Presets,
    /// Whole lines, compared as they are.
    Texts,
}

impl Items {
    /// The entries of a list, or of a text that spells one.
    pub fn of(self, value: &Value) -> Vec<String> {
        let entries: Vec<String> = match (value, self) {
            (Value::Array(values), _) => values.iter().filter_map(scalar).collect(),
            (Value::String(text), Self::Regexes) if text.trim_start().starts_with("(?x)") => vec![text.clone()],
            (Value::String(text), Self::Regexes | Self::Texts | Self::Presets) => {
                text.lines().map(Into::into).collect()
            }
            (Value::String(text), _) if is_code(text) => Vec::new(),
            (Value::String(text), _) => {
                let words = text.split_whitespace().flat_map(|word| expand(word, ['{', ',', '}']));
                words.flat_map(|word| word.split(';').map(String::from).collect::<Vec<_>>()).collect()
            }
            _ => scalar(value).into_iter().collect(),
        };
        let entries = entries.iter().map(|entry| entry.trim()).filter(|entry| self == Self::Presets || !is_code(entry));
        let spelt_out = entries.flat_map(|entry| match self {
            Self::Paths if entry.contains('{') => expand(entry, ['{', ',', '}']),
            Self::Regexes => expand(&compact_regex(entry), ['(', '|', ')']),
            _ => vec![entry.to_owned()],
        });
        spelt_out.filter(|entry| !entry.is_empty()).collect()
    }

    /// Those of `entries` that `others` do not cover.
    pub fn uncovered(self, entries: &[String], others: &[String]) -> Vec<String> {
        let spelt = |entry: &String| match self {
            Self::Names | Self::Codes => fold(entry),
            Self::Paths => tidy_path(entry).to_owned(),
            _ => entry.clone(),
        };
        let known: FxHashSet<String> = others.iter().map(spelt).collect();
        let globs = OnceCell::new();
        let is_covered = |entry: &str| match self {
            _ if known.contains(entry) => true,
            Self::Names => known.contains("all"),
            Self::Codes => {
                known.contains("all") || prefixes(entry).any(|id| known.contains(id) && is_family(id, entry))
            }
            Self::Paths => {
                let all = || known.iter().filter(|path| path.contains(['*', '?'])).map(|path| Pattern::new(path));
                entry.match_indices('/').any(|(end, _)| known.contains(&entry[..end]))
                    || globs.get_or_init(|| all().collect::<Vec<_>>()).iter().any(|glob| glob.covers(entry))
            }
            Self::Regexes => {
                let is_extended = |text| prefixes(text).any(|prefix| known.contains(prefix));
                is_extended(entry) || entry.strip_prefix('^').is_some_and(is_extended) || known.contains(".*")
            }
            Self::Presets => known.iter().any(|preset| preset_covers(preset, entry)),
            Self::Texts => false,
        };
        entries.iter().filter(|entry| !is_covered(&spelt(entry))).cloned().collect()
    }
}

/// A path or glob that can tell whether another lies wholly inside it.
pub(super) struct Pattern {
    pub text: String,
    matcher: OnceCell<Option<GlobMatcher>>,
}

impl Pattern {
    pub fn new(text: &str) -> Self {
        Self { text: text.to_owned(), matcher: OnceCell::new() }
    }

    pub fn covers(&self, other: &str) -> bool {
        let (own, other) = (tidy_path(&self.text), tidy_path(other));
        if own == "**" || other.strip_prefix(own).is_some_and(|rest| rest.is_empty() || rest.starts_with('/')) {
            return true;
        }
        if !own.contains(['*', '?']) {
            return false;
        }
        let matcher = self.matcher.get_or_init(|| {
            let anywhere = if own.contains('/') { "" } else { "**/" };
            let glob = GlobBuilder::new(&format!("{anywhere}{own}")).literal_separator(true).build();
            glob.ok().map(|glob| glob.compile_matcher())
        });
        // The other's wildcards become names that only a wildcard of ours can match.
        let sample = other.replace("**", "\u{1}/\u{1}").replace('*', "\u{1}\u{1}");
        let folders = sample.match_indices('/').map(|(end, _)| &sample[..end]);
        matcher.as_ref().is_some_and(|matcher| folders.chain([sample.as_str()]).any(|path| matcher.is_match(path)))
    }
}

fn tidy_path(path: &str) -> &str {
    let path = path.strip_prefix("./").unwrap_or(path);
    let path = ["/**/*", "/**", "/"].iter().find_map(|all_below| path.strip_suffix(all_below)).unwrap_or(path);
    if matches!(path, "" | "." | "*") { "**" } else { path }
}

fn prefixes(text: &str) -> impl Iterator<Item = &str> {
    text.char_indices().map(|(start, last)| &text[..start + last.len_utf8()])
}

/// `E` covers `E501` but not `ERA001`. Pylint's `PL` is the one prefix that covers further letters.
fn is_family(prefix: &str, code: &str) -> bool {
    prefix == "pl" || code[prefix.len()..].starts_with(|next: char| next.is_ascii_digit())
}

fn preset_covers(new: &str, old: &str) -> bool {
    let describe = |preset: &str| {
        let mut spaced = String::new();
        for letter in preset.chars() {
            spaced.extend(letter.is_uppercase().then_some(' '));
            spaced.push(letter.to_ascii_lowercase());
        }
        let (mut family, mut strength) = (FxHashSet::default(), None);
        // Digits part words too, which makes `node18` and `node20` one family.
        for word in spaced.split(|c: char| !c.is_alphabetic()).filter(|word| !matches_name(PRESET_FILLERS, word)) {
            match PRESET_STRENGTHS.iter().position(|words| matches_name(words, word)) {
                Some(rank) => strength = strength.max(Some(rank)),
                None => family.extend([word.to_owned()]),
            }
        }
        (family, strength.unwrap_or(1))
    };
    let ((new_family, new_strength), (old_family, old_strength)) = (describe(new), describe(old));
    // `@eslint/js` is not replaced by `typescript-eslint`, though its one word is part of that name.
    let is_too_vague = old_family.len() < 2 && new_family.len() > old_family.len();
    new_strength >= old_strength && new_family.is_superset(&old_family) && !is_too_vague
}

/// Drops the layout and comments of a verbose regex, and marks that change nothing.
fn compact_regex(regex: &str) -> String {
    let compact = match regex.strip_prefix("(?x)") {
        Some(verbose) => {
            verbose.lines().flat_map(|line| line.split('#').take(1)).flat_map(str::split_whitespace).collect()
        }
        None => regex.to_owned(),
    };
    compact.replace("(?:", "(")
}

/// Spells out the alternatives of `a{b,c}` or `a(b|c)`.
pub(super) fn expand(pattern: &str, [open, or, close]: [char; 3]) -> Vec<String> {
    // For each open group: the texts that lead up to it, and its finished alternatives.
    let mut groups: Vec<(Vec<String>, Vec<String>)> = vec![(vec![String::new()], Vec::new())];
    let mut current = vec![String::new()];
    let mut is_escaped = false;
    for letter in pattern.chars() {
        let depth = groups.len();
        let (lead, finished) = &mut groups[depth - 1];
        if is_escaped || ![open, or, close].contains(&letter) || (letter == close && depth == 1) {
            current.iter_mut().for_each(|text| text.push(letter));
        } else if letter == or {
            finished.append(&mut current);
            current.clone_from(lead);
        } else if letter == close {
            current.append(finished);
            groups.pop();
        } else {
            groups.push((current.clone(), Vec::new()));
        }
        is_escaped = letter == '\\' && !is_escaped;
        if current.len() > MAX_ALTERNATIVES || groups.len() > MAX_ALTERNATIVES {
            return vec![pattern.to_owned()];
        }
    }
    groups.into_iter().flat_map(|(_, finished)| finished).chain(current).collect()
}
