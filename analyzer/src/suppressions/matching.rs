//! Telling which new suppression is which old one. One measure of likeness tells an edit from a swap.

use hooks_languages::suppression::Words;
use hooks_languages::{Category, Scope};
use rustc_hash::FxHashMap;

use super::Record;

/// Each new record is compared with so many old ones of the same code, and so many near its place in the list.
const MAX_RIVALS: usize = 64;
/// When thousands change at once, each gets fewer rivals.
const MAX_PAIRS: usize = 1 << 16;

/// What the records alone cannot show. Arguments are indices into the old and the new list.
pub(super) trait Evidence {
    /// The new one sits on code that was there before, with no suppression.
    fn takes_bare_code(&self, old: usize, new: usize) -> bool;
    /// The old one's code is still there, with no suppression now.
    fn was_left_behind(&self, old: usize) -> bool;
    /// The new one's code lay within what the old one covered.
    fn was_covered(&self, old: usize, new: usize) -> bool;
}

#[derive(Clone, Debug, PartialEq)]
pub(super) enum Outcome {
    /// It silences nothing that this old one, or others on the same code, did not.
    Kept(usize),
    /// It is this old one, and now silences these rules too. Empty means all.
    Widened(usize, Vec<String>),
    New,
}

/// How surely two records are the same suppression. Higher is surer.
#[derive(Clone, Copy, PartialEq, PartialOrd)]
enum Kinship {
    Edited(f32),
    Rewrapped,
    SameCode(f32),
}

/// Whether silencing `wide` silences `narrow`: the same rule, or its department or group.
pub(super) fn rule_covers(wide: &str, narrow: &str) -> bool {
    let is_prefix = narrow.get(..wide.len()).is_some_and(|start| start.eq_ignore_ascii_case(wide));
    is_prefix
        && (narrow.len() == wide.len() || narrow[wide.len()..].starts_with(['/', '.', '(']) || has_three_digits(narrow))
}

/// flake8 takes any start of such a code for all the codes that begin so: `E5` silences `E501`.
fn has_three_digits(rule: &str) -> bool {
    let digits = rule.trim_start_matches(|letter: char| letter.is_ascii_uppercase());
    rule.len() == 4 && digits.len() == 3 && digits.bytes().all(|byte| byte.is_ascii_digit())
}

/// Whether one list of rules silences all that another does. An empty list is every rule.
pub(super) fn rules_cover(wide: &[String], narrow: &[String]) -> bool {
    wide.is_empty() || !narrow.is_empty() && narrow.iter().all(|rule| wide.iter().any(|own| rule_covers(own, rule)))
}

/// An outcome for each of `new`. An old record excuses one new one only, so a copy is new.
pub(super) fn pair(old: &[Record], new: &[Record], evidence: &dyn Evidence) -> Vec<Outcome> {
    let mut ledger = Ledger::new(old, new);
    let mut identical = FxHashMap::<&Record, Vec<usize>>::default();
    for (index, record) in old.iter().enumerate().rev() {
        identical.entry(record).or_default().push(index);
    }
    for (index, record) in new.iter().enumerate() {
        if let Some(twin) = identical.get_mut(record).and_then(Vec::pop) {
            ledger.claim(twin, index);
        }
    }
    let old_left: Vec<usize> = (0..old.len()).filter(|index| ledger.partners[*index].is_none()).collect();
    let new_left: Vec<usize> = (0..new.len()).filter(|index| ledger.outcomes[*index] == Outcome::New).collect();

    let mut pairs = rivals(old, &old_left, new, &new_left);
    pairs.sort_by(|a, b| b.2.partial_cmp(&a.2).unwrap_or(std::cmp::Ordering::Equal));
    for (from, to, kinship) in pairs {
        if ledger.can_claim(from, to, kinship) && !is_swap(&old[from], from, to, kinship, evidence) {
            ledger.claim(from, to);
        }
    }
    let wide: Vec<usize> =
        old_left.into_iter().filter(|index| old[*index].scope > Scope::Line).take(MAX_RIVALS).collect();
    for to in new_left {
        if let Some(from) =
            wide.iter().find(|from| ledger.is_narrowed_to(**from, to) && evidence.was_covered(**from, to))
        {
            ledger.outcomes[to] = Outcome::Kept(*from);
        }
    }
    ledger.outcomes
}

fn rivals(old: &[Record], old_left: &[usize], new: &[Record], new_left: &[usize]) -> Vec<(usize, usize, Kinship)> {
    let mut by_code = FxHashMap::<u32, Vec<usize>>::default();
    for index in old_left {
        by_code.entry(old[*index].anchor.exact).or_default().push(*index);
    }
    let width = (MAX_PAIRS / new_left.len().max(1)).clamp(4, MAX_RIVALS);
    let near = |list: &[usize], rank: usize| {
        let start =
            (rank * list.len() / new_left.len()).saturating_sub(width / 2).min(list.len().saturating_sub(width));
        list[start..].iter().take(width).copied().collect::<Vec<_>>()
    };
    let mut pairs = Vec::new();
    for (rank, to) in new_left.iter().enumerate() {
        let mut candidates = near(old_left, rank);
        candidates.extend(by_code.get(&new[*to].anchor.exact).map(|same| near(same, rank)).unwrap_or_default());
        candidates.sort_unstable();
        candidates.dedup();
        pairs.extend(candidates.into_iter().filter_map(|from| Some((from, *to, kinship(&old[from], &new[*to])?))));
    }
    pairs
}

fn is_same_kind(old: &Record, new: &Record) -> bool {
    old.tool == new.tool
        && (old.category == new.category
            || (old.category, new.category) == (Category::TestSkip, Category::TestConditional))
}

fn kinship(old: &Record, new: &Record) -> Option<Kinship> {
    is_same_kind(old, new).then_some(())?;
    let (was, is) = (&old.anchor, &new.anchor);
    let (was_around, is_around) = (&was.surroundings, &is.surroundings);
    if old.scope == Scope::File || new.scope == Scope::File {
        // A region that is opened above all code and never closed is the file.
        let is_file = |record: &Record| {
            let around = &record.anchor.surroundings;
            record.scope == Scope::File
                || record.scope == Scope::Region && around.before.is_empty() && around.after.is_empty()
        };
        return (is_file(old) && is_file(new)).then_some(Kinship::SameCode(0.0));
    }
    let (head, body) = (was.head.likeness(&is.head), was.body.likeness(&is.body));
    if new.scope > old.scope && is.body.share_in(&was.body) < 0.8 {
        return None;
    }
    let same_neighbours =
        u8::from(was_around.before == is_around.before) + u8::from(was_around.after == is_around.after);
    let is_same_item = was_around.item == is_around.item;
    let context = f32::from(same_neighbours) + f32::from(u8::from(is_same_item)) * 1.5;
    if was.exact == is.exact {
        return Some(Kinship::SameCode(context + body));
    }
    let contains = |a: &Words, b: &Words| a.share_in(b).max(b.share_in(a));
    let is_part = contains(&was.head, &is.head) == 1.0;
    if is_part && was.body == is.body {
        return Some(Kinship::Rewrapped);
    }
    let is_tiny = was.head.0.len().max(is.head.0.len()) <= 2;
    let is_edit = match old.scope.max(new.scope) {
        Scope::Line => {
            // If a new line next to it is more like the old code, that line is the old code.
            let is_heir = |now: &Words, then: &Words| now != then && was.head.likeness(now) > head && !is_part;
            let needed = match (same_neighbours, is_same_item) {
                (2, _) if is_tiny => 0.0,
                (2, _) => 0.1,
                (1, true) => 0.3,
                (1, false) | (_, true) => 0.6,
                _ => 0.8,
            };
            let likeness = if contains(&was.head, &is.head) >= 0.6 { head.max(body) } else { head };
            likeness >= needed
                && !is_heir(&is_around.before, &was_around.before)
                && !is_heir(&is_around.after, &was_around.after)
        }
        Scope::Item => {
            was.name != 0 && was.name == is.name
                || body >= 0.7
                || same_neighbours > 0 && head.max(body) >= 0.5
                || same_neighbours == 2 && (head >= 0.4 || is_tiny && was.body == was.head)
        }
        _ => {
            body >= 0.5
                || contains(&was.body, &is.body) >= 0.8
                || same_neighbours == 2 && body > 0.0
                || same_neighbours > 0 && head >= 0.5
        }
    };
    is_edit.then_some(Kinship::Edited(context + 2.0 * (head + body) + f32::from(u8::from(was.name == is.name))))
}

fn is_swap(old: &Record, from: usize, to: usize, kinship: Kinship, evidence: &dyn Evidence) -> bool {
    match kinship {
        _ if old.scope == Scope::File => false,
        Kinship::Rewrapped if old.scope == Scope::Line => false,
        Kinship::Edited(_) if old.scope != Scope::Region && evidence.was_left_behind(from) => true,
        _ => evidence.takes_bare_code(from, to),
    }
}

/// Which old rules have been spent on which new record. Lists may be split and merged, as long as the code is the same.
struct Ledger<'a> {
    old: &'a [Record],
    new: &'a [Record],
    /// For each old record, its first partner, and the rules that it has not given away.
    partners: Vec<Option<usize>>,
    unspent: Vec<Vec<&'a str>>,
    outcomes: Vec<Outcome>,
}

impl<'a> Ledger<'a> {
    fn new(old: &'a [Record], new: &'a [Record]) -> Self {
        let unspent = old.iter().map(|record| record.rules.iter().map(String::as_str).collect()).collect();
        Self { old, new, partners: vec![None; old.len()], unspent, outcomes: vec![Outcome::New; new.len()] }
    }

    fn can_claim(&self, from: usize, to: usize, kinship: Kinship) -> bool {
        let is_same_place = |a: &Record, b: &Record| {
            a.anchor.surroundings.item == b.anchor.surroundings.item && a.anchor.body == b.anchor.body
        };
        let is_sure = !matches!(kinship, Kinship::Edited(_));
        let (old, new) = (&self.old[from], &self.new[to]);
        let is_free = self.partners[from].is_none_or(|first| {
            let has_more = if old.rules.is_empty() {
                !new.rules.is_empty() && !self.new[first].rules.is_empty()
            } else {
                !self.unspent[from].is_empty()
            };
            has_more && is_sure && is_same_place(&self.new[first], new)
        });
        // Of several old ones on the same code, the one with the right rules is the partner.
        let shares_rule = old.rules.is_empty()
            || new.rules.iter().any(|rule| self.unspent[from].iter().any(|own| rule_covers(own, rule)));
        is_free
            && match &self.outcomes[to] {
                Outcome::New => true,
                Outcome::Widened(first, rules) => {
                    shares_rule && (rules.len() == new.rules.len() || is_same_place(&self.old[*first], old))
                }
                Outcome::Kept(_) => false,
            }
    }

    fn claim(&mut self, from: usize, to: usize) {
        let mut wanted = match &self.outcomes[to] {
            Outcome::Widened(_, rules) => rules.clone(),
            _ => self.new[to].rules.clone(),
        };
        let (count, unspent) = (wanted.len(), &mut self.unspent[from]);
        wanted.retain(|rule| !unspent.iter().any(|own| rule_covers(own, rule)));
        unspent.retain(|own| !self.new[to].rules.iter().any(|rule| own.eq_ignore_ascii_case(rule)));
        let is_kept = self.old[from].rules.is_empty() || count > 0 && wanted.is_empty();
        if is_kept || wanted.len() < count {
            self.partners[from].get_or_insert(to);
        }
        self.outcomes[to] = if is_kept { Outcome::Kept(from) } else { Outcome::Widened(from, wanted) };
    }

    /// Whether a wide old record, gone or shrunk, may have been replaced by this narrower one.
    fn is_narrowed_to(&self, from: usize, to: usize) -> bool {
        let (old, new) = (&self.old[from], &self.new[to]);
        let has_shrunk = |partner: usize| {
            self.new[partner].scope < old.scope
                || old.scope == Scope::Region && self.new[partner].anchor.body != old.anchor.body
        };
        let is_rule_dropped = !old.rules.is_empty()
            && !new.rules.is_empty()
            && new.rules.iter().all(|rule| self.unspent[from].iter().any(|own| rule_covers(own, rule)));
        !matches!(self.outcomes[to], Outcome::Kept(_))
            && is_same_kind(old, new)
            && rules_cover(&old.rules, &new.rules)
            && new.scope < Scope::File
            && (self.partners[from].is_none_or(has_shrunk) || is_rule_dropped)
    }
}
