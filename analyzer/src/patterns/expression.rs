//! A regular expression that is checked at once, and compiled only when it may match.

use std::ops::Range;
use std::sync::OnceLock;

use hooks_languages::Source;
use memchr::memmem::Finder;
use regex::{Regex, RegexBuilder};
use regex_syntax::hir::literal::Extractor;
use regex_syntax::hir::{Hir, HirKind};

use super::difference::{folded, within_reach};
use super::{Difference, Search};

const MAX_COMPILED_BYTES: usize = 64 << 20;
/// More alternatives than this take longer to search for than the expression itself.
const MAX_LITERALS: usize = 32;

pub struct Expression {
    pattern: String,
    /// Every match holds one of these, in some case. Empty if nothing is known.
    literals: Vec<Finder<'static>>,
    is_multi_line: bool,
    regex: OnceLock<Result<Regex, regex::Error>>,
}

impl Expression {
    /// For a file, where `^` and `$` mark the ends of any line.
    pub fn for_lines(pattern: &str) -> Result<Self, String> {
        Self::new(pattern, true)
    }

    /// For one value, where `^` and `$` mark its two ends.
    pub fn for_value(pattern: &str) -> Result<Self, String> {
        Self::new(pattern, false)
    }

    fn new(pattern: &str, is_multi_line: bool) -> Result<Self, String> {
        let parsed = regex_syntax::parse(pattern).map_err(|error| {
            let text = error.to_string();
            let cause = text.rsplit("error: ").next().unwrap_or_default();
            format!("`{pattern}` is not a regular expression: {cause}")
        })?;
        let literals = required_literals(&parsed).iter().map(|literal| folded(literal)).collect();
        Ok(Self { pattern: pattern.to_owned(), literals, is_multi_line, regex: OnceLock::new() })
    }

    pub fn is_match(&self, value: &str) -> bool {
        let is_likely = || {
            let value = value.to_ascii_lowercase();
            self.literals.iter().any(|literal| literal.find(value.as_bytes()).is_some())
        };
        (self.regex.get().is_some() || self.literals.is_empty() || is_likely()) && self.regex().is_match(value)
    }

    /// Panics if the expression is too large to compile, which the caller's pipeline reports as the rule's failure.
    fn regex(&self) -> &Regex {
        let compile =
            || RegexBuilder::new(&self.pattern).multi_line(self.is_multi_line).size_limit(MAX_COMPILED_BYTES).build();
        self.regex.get_or_init(compile).as_ref().unwrap_or_else(|error| panic!("`{}`: {error}", self.pattern))
    }
}

impl Search for Expression {
    fn is_likely(&self, source: &Source, difference: &Difference) -> bool {
        !difference.is_empty()
            && (self.literals.is_empty()
                || self.literals.iter().any(|literal| difference.is_near(source.code(), literal)))
    }

    fn find(&self, source: &Source, changed: &Range<usize>, enough: usize) -> Vec<Range<usize>> {
        let (text, near) = (source.code(), within_reach(source.code(), changed));
        // Anchors such as `\A` must see what stands before the searched lines, and `\z` what follows.
        let haystack = &text[..text.ceil_char_boundary(near.end + 1)];
        let (mut found, mut at) = (Vec::new(), near.start);
        while found.len() < enough
            && at <= haystack.len()
            && let Some(hit) = self.regex().find_at(haystack, at)
            && hit.start() <= changed.end + 1
        {
            at = if hit.is_empty() { text.ceil_char_boundary(hit.end() + 1).max(hit.end() + 1) } else { hit.end() };
            if hit.end() + 1 >= changed.start {
                found.push(hit.range());
            }
        }
        found
    }

    fn essence<'a>(&self, matched: &'a str) -> &'a str {
        matched.trim()
    }
}

/// The most telling set of literals of which every match holds one.
fn required_literals(expression: &Hir) -> Vec<Vec<u8>> {
    let parts = match expression.kind() {
        HirKind::Concat(parts) => parts.as_slice(),
        _ => &[],
    };
    let mut extractor = Extractor::new();
    extractor.limit_class(3).limit_total(128);
    let sets = [expression].into_iter().chain(parts).filter_map(|part| {
        let prefixes = extractor.extract(part);
        let mut set: Vec<_> =
            prefixes.literals()?.iter().map(|prefix| prefix.as_bytes().to_ascii_lowercase()).collect();
        set.sort_unstable();
        set.dedup();
        let shortest = set.iter().map(Vec::len).min().filter(|length| *length > 0 && set.len() <= MAX_LITERALS)?;
        Some((shortest, set))
    });
    sets.max_by_key(|(shortest, _)| *shortest).map(|(_, set)| set).unwrap_or_default()
}
