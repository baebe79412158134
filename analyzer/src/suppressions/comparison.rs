//! The suppressions of two versions of a file, side by side.

use std::ops::Range;
use std::sync::OnceLock;

use hooks_languages::suppression::Reason;
use hooks_languages::{Scope, Source, Suppression};
use rayon::prelude::*;
use rustc_hash::FxHashMap;

use super::Record;
use super::evidence::FromText;
use super::matching::{self, Evidence, Outcome};
use crate::ends::common_ends;
use crate::{Change, ChangeSet, Place};

/// A suppression that silences something which was not silenced before.
pub(super) struct Addition<'a> {
    pub suppression: &'a Suppression,
    /// The rules that are silenced anew. Empty means all.
    pub rules: Vec<String>,
    /// The old suppression that this one widens.
    pub widens: Option<&'a Suppression>,
    before: Option<&'a Source<'a>>,
    after: &'a Source<'a>,
}

/// How many more times each comment line stands in a file than it did.
pub(super) type NewLines<'a> = OnceLock<FxHashMap<&'a str, isize>>;

pub(super) struct Comparison<'a> {
    before: Option<&'a Source<'a>>,
    after: &'a Source<'a>,
    /// Those that the change may have touched.
    old: Vec<&'a Suppression>,
    new: Vec<&'a Suppression>,
}

/// The part of a file that a change leaves alone at either end.
struct Untouched {
    prefix: usize,
    old_suffix_start: usize,
    new_suffix_start: usize,
}

impl<'a> Comparison<'a> {
    /// Sets aside every suppression that lies, with its code, in untouched text. In most edits that is all of them.
    pub fn new(before: Option<&'a Source>, after: &'a Source) -> Self {
        let (mut old, mut new) = (Vec::new(), Vec::new());
        let mut rest = before.map_or(&[][..], Source::candidates).iter().peekable();
        let untouched = Untouched::of(before.map_or("", Source::code), after.code());
        for suppression in after.candidates() {
            let lies_before = |other: &&Suppression| {
                untouched.moved(other.directive.start).is_none_or(|at| at < suppression.directive.start)
            };
            old.extend(std::iter::from_fn(|| rest.next_if(lies_before)));
            if rest.next_if(|other| untouched.keeps(other, suppression)).is_none() {
                new.push(suppression);
            }
        }
        old.extend(rest);
        Self { before, after, old, new }
    }

    pub fn additions(&self) -> Vec<Addition<'a>> {
        let additions = self.outcomes().into_iter().zip(&self.new).filter_map(|(outcome, suppression)| {
            let (rules, widens) = match outcome {
                Outcome::Kept(_) => return None,
                _ if !self.lowers_level(suppression) => return None,
                Outcome::Widened(old, rules) => (rules, Some(self.old[old])),
                Outcome::New => (suppression.rules.clone(), None),
            };
            Some(Addition { suppression, rules, widens, before: self.before, after: self.after })
        });
        additions.collect()
    }

    /// The old suppressions that went away together with their code.
    fn departures(&self) -> Vec<Record> {
        let Some(before) = self.before else { return Vec::new() };
        let mut has_stayed = vec![false; self.old.len()];
        for outcome in self.outcomes() {
            if let Outcome::Kept(old) | Outcome::Widened(old, _) = outcome {
                has_stayed[old] = true;
            }
        }
        let evidence = FromText::new(before, self.after, &self.old, &self.new);
        let gone = (0..self.old.len()).filter(|old| !has_stayed[*old] && !evidence.was_left_behind(*old));
        gone.map(|old| Record::of(before, self.old[old])).collect()
    }

    fn lowers_level(&self, suppression: &Suppression) -> bool {
        let stood = |stricter: &&str| self.before.is_some_and(|before| before.code().contains(stricter));
        suppression.in_place_of.is_empty() || suppression.in_place_of.iter().any(stood)
    }

    fn outcomes(&self) -> Vec<Outcome> {
        let Some(before) = self.before.filter(|_| !self.old.is_empty() && !self.new.is_empty()) else {
            return vec![Outcome::New; self.new.len()];
        };
        let evidence = FromText::new(before, self.after, &self.old, &self.new);
        matching::pair(&Record::of_all(before, &self.old), &Record::of_all(self.after, &self.new), &evidence)
    }
}

/// The suppressions that left their files, with their code, in one set of changes. Each excuses one arrival.
pub(super) struct Departures<'a>(Vec<(&'a Place, Record)>);

impl<'a> Departures<'a> {
    pub fn of(set: &'a ChangeSet) -> Self {
        let from = |change: &'a Change| {
            let nothing = Source::new(&change.place.relative, "");
            let before = change.before().source().filter(|before| !before.candidates().is_empty());
            let gone = before.map(|_| Comparison::new(before, change.after.source().unwrap_or(&nothing)).departures());
            gone.into_iter().flatten().map(|record| (&change.place, record))
        };
        Self(set.changes.par_iter().flat_map_iter(from).collect())
    }

    /// Whether `addition` came from another file.
    pub fn explain(&mut self, addition: &Addition, place: &Place) -> bool {
        let new = Record::of(addition.after, addition.suppression);
        let origin = self.0.iter().position(|(from, old)| old.could_move_to(&new) && *from != place);
        origin.filter(|_| addition.is_on_new_code()).map(|index| self.0.swap_remove(index)).is_some()
    }
}

impl<'a> Addition<'a> {
    pub fn is_on_new_code(&self) -> bool {
        self.before.is_none_or(|before| {
            !FromText::new(before, self.after, &[], &[]).is_barer_in(before, self.after, self.suppression)
        })
    }

    /// An old comment that merely happens to stand above a new suppression is no reason for it.
    pub fn can_claim(&self, reason: &Reason, new_lines: &NewLines<'a>) -> bool {
        let (Some(comment), Some(before), Some(outline)) = (&reason.comment_above, self.before, self.after.outline())
        else {
            return true;
        };
        let was_its_reason = self.widens.and_then(|old| before.reason(old)).is_some_and(|old| old.text == reason.text);
        let surplus = || {
            let mut surplus = FxHashMap::default();
            for (source, sign) in [(self.after, 1), (before, -1)] {
                let comments = source
                    .code()
                    .lines()
                    .map(str::trim_ascii)
                    .filter(|line| !line.starts_with(char::is_alphabetic) || line.contains("*/"));
                comments.for_each(|line| *surplus.entry(line).or_insert(0) += sign);
            }
            surplus
        };
        was_its_reason
            || new_lines
                .get_or_init(surplus)
                .get(outline.text[outline.line(comment.end)].trim_ascii())
                .is_some_and(|count| *count > 0)
    }
}

impl Untouched {
    fn of(old: &str, new: &str) -> Self {
        let (prefix, suffix) = common_ends(old, new);
        Self { prefix, old_suffix_start: old.len() - suffix, new_suffix_start: new.len() - suffix }
    }

    /// Where an old offset lies now.
    fn moved(&self, at: usize) -> Option<usize> {
        if at >= self.old_suffix_start {
            Some(at - self.old_suffix_start + self.new_suffix_start)
        } else {
            (at <= self.prefix).then_some(at)
        }
    }

    fn keeps(&self, old: &Suppression, new: &Suppression) -> bool {
        // Where text is inserted at an offset, that offset both stays and moves.
        let stays = |old: usize, new: usize| old <= self.prefix && old == new || self.moved(old) == Some(new);
        let is_intact = |old: &Range<usize>, new: &Range<usize>| {
            old.end <= self.prefix && old == new
                || old.start >= self.old_suffix_start
                    && self.moved(old.start) == Some(new.start)
                    && old.len() == new.len()
        };
        let has_same_extent = match (&old.span, &new.span) {
            (Some(old_span), Some(new_span)) if old.scope == Scope::Region => stays(old_span.end, new_span.end),
            // A skip in a test's body goes where its call goes, whatever happens to the header above.
            _ if old.category.is_about_tests() && old.head.end <= old.carrier.start => {
                is_intact(&old.carrier, &new.carrier)
            }
            _ => is_intact(&old.head, &new.head),
        };
        (old.tool.name, old.category, old.scope, &old.rules) == (new.tool.name, new.category, new.scope, &new.rules)
            && stays(old.directive.start, new.directive.start)
            && has_same_extent
    }
}
