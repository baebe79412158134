//! Which case or helper of the old version became which of the new.

use std::collections::VecDeque;
use std::hash::Hash;

use hooks_languages::testing::tokens;
use rustc_hash::{FxHashMap, FxHashSet};

use super::units::{Unit, Version, likeness};

/// Bounds the pairs that are compared by likeness, so that a rewrite of a huge file costs no more than this.
const MAX_COMPARISONS: usize = 20_000;

/// For each old unit, the index of the new one that it became.
pub(super) fn pair(before: &Version, after: &Version) -> Vec<Option<usize>> {
    let mut pairs =
        Pairs { before, after, partners: vec![None; before.units.len()], is_taken: vec![false; after.units.len()] };
    pairs.by(|unit| Some((unit.name(), unit.group(), unit.fingerprint, unit.is_live())));
    pairs.by(|unit| unit.is_live().then_some((unit.name(), unit.fingerprint)));
    pairs.by(|unit| unit.is_live().then_some(unit.fingerprint));
    pairs.by(|unit| {
        Some((unit.name(), unit.group(), unit.is_case())).filter(|_| !unit.name().is_empty() || !unit.is_case())
    });
    pairs.by(|unit| Some((unit.name(), unit.is_case())).filter(|_| !unit.name().is_empty()));
    pairs.by(|unit| Some(unit.fingerprint));
    pairs.by_likeness();
    pairs.by(|unit| Some(unit.name().trim_start_matches('_')).filter(|name| !name.is_empty()));
    pairs.partners
}

struct Pairs<'v, 'b, 'a> {
    before: &'v Version<'b>,
    after: &'v Version<'a>,
    partners: Vec<Option<usize>>,
    is_taken: Vec<bool>,
}

impl<'v> Pairs<'v, '_, '_> {
    /// Pairs the free units whose keys are equal, in order.
    fn by<K: Hash + Eq>(&mut self, key: impl Fn(&'v Unit<'v>) -> Option<K>) {
        let mut free: FxHashMap<K, VecDeque<usize>> = FxHashMap::default();
        for (index, unit) in self.after.units.iter().enumerate().filter(|(index, _)| !self.is_taken[*index]) {
            key(unit).into_iter().for_each(|key| free.entry(key).or_default().push_back(index));
        }
        for (unit, partner) in self.before.units.iter().zip(&mut self.partners).filter(|(_, partner)| partner.is_none())
        {
            *partner = key(unit).and_then(|key| free.get_mut(&key)?.pop_front());
            partner.iter().for_each(|index| self.is_taken[*index] = true);
        }
    }

    /// A new live case takes the place of an old one if the two are about the same thing.
    fn by_likeness(&mut self) {
        let old = self
            .before
            .units
            .iter()
            .enumerate()
            .filter(|(index, unit)| self.partners[*index].is_none() && unit.is_live());
        let new = self.after.units.iter().enumerate().filter(|(index, unit)| !self.is_taken[*index] && unit.is_live());
        let old: Vec<_> = old.map(|(index, unit)| (index, unit, subjects(self.before, unit))).collect();
        let new: Vec<_> = new.map(|(index, unit)| (index, unit, subjects(self.after, unit))).collect();
        let reach = (MAX_COMPARISONS / old.len().max(1)).max(1);
        let mut candidates = Vec::new();
        for (rank, (from, was, old_subjects)) in old.iter().enumerate() {
            let start = (rank * new.len() / old.len()).saturating_sub(reach / 2).min(new.len().saturating_sub(reach));
            for (to, is, new_subjects) in new.iter().skip(start).take(reach) {
                let score = likeness(was.tokens, is.tokens);
                let is_related = old_subjects.is_empty() || !old_subjects.is_disjoint(new_subjects);
                candidates.extend((is_related || score >= 0.8).then_some((score, *from, *to)));
            }
        }
        candidates.sort_by(|left, right| right.0.total_cmp(&left.0));
        for (_, from, to) in candidates {
            if self.partners[from].is_none() && !self.is_taken[to] {
                (self.partners[from], self.is_taken[to]) = (Some(to), true);
            }
        }
    }
}

/// What a case is about: what it and its helpers call, and the longer words of its name.
fn subjects(version: &Version, unit: &Unit) -> FxHashSet<String> {
    let calls = version.with_helpers(unit).into_iter().flat_map(|unit| version.calls(unit));
    let words = tokens::words(unit.name())
        .filter(|word| word.len() > 3 && !tokens::is_among(word, &["test", "should", "when", "with", "returns"]));
    calls.chain(words).map(str::to_lowercase).collect()
}
