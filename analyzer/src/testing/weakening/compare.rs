//! What one version of a test file has lost against another. This looks at no other file.

use std::cell::LazyCell;

use hooks_languages::testing::{Effect, Kind, Mark, Strength, Token};
use rustc_hash::{FxHashMap, FxHashSet};

use super::pairs::pair;
use super::units::{Check, Unit, Version, atoms, is_value, likeness};

/// Two assertions that are this much alike are one assertion, edited.
const EDITED: f64 = 0.7;
/// Bounds the assertions of one case that are compared by likeness.
const MAX_EDITED: usize = 64;

pub(super) struct Weakening<'v> {
    /// The index of the old unit.
    pub unit: usize,
    pub successor: Option<&'v Unit<'v>>,
    pub fault: Fault<'v>,
}

pub(super) enum Fault<'v> {
    Removed,
    Marked(Mark),
    /// An assertion that is gone.
    Dropped(&'v Check<'v>),
    /// An assertion as it was, and the one in its place that no longer fails the case.
    Disarmed(&'v Check<'v>, &'v Check<'v>),
}

pub(super) fn compare<'v>(before: &'v Version<'v>, after: &'v Version<'v>) -> Vec<Weakening<'v>> {
    let partners = pair(before, after);
    let gains = LazyCell::new(|| Gains::new(before, after, &partners));
    let mut found = Vec::new();
    for (index, (old, partner)) in before.units.iter().zip(&partners).enumerate() {
        let successor = partner.map(|partner| &after.units[partner]);
        let mut report = |fault| found.push(Weakening { unit: index, successor, fault });
        match successor {
            _ if old.is_case() && !old.is_live() => {}
            Some(new) if new.is_case() == old.is_case() => match new_mark(old, new) {
                // A plain skip is for `qa_suppression` to refuse.
                Some(Mark::Skipped) => {}
                Some(mark) => report(Fault::Marked(mark)),
                None if old.checks.iter().map(identity).eq(new.checks.iter().map(identity)) => {}
                None => losses(before, old, after, new, &gains).into_iter().for_each(report),
            },
            _ if !old.is_case() => {}
            Some(helper) if gains.reached.contains(helper.name()) => {}
            _ if gains.absorbs_case(before, old) => {}
            Some(_) => report(Fault::Marked(Mark::Uncollected)),
            None => report(Fault::Removed),
        }
    }
    found
}

fn identity(check: &Check) -> (u64, Effect) {
    (check.fingerprint, check.effect)
}

fn new_mark(old: &Unit, new: &Unit) -> Option<Mark> {
    let keeps_assertions = || {
        new.checks.iter().any(|check| {
            check.tokens.len() > 1
                && check.is_deliberate()
                && old.checks.iter().any(|kept| kept.fingerprint == check.fingerprint)
        }) && old.fingerprint == new.fingerprint
    };
    let count = |unit: &Unit, mark| unit.marks().iter().filter(|other| **other == mark).count();
    new.marks()
        .iter()
        .copied()
        .find(|mark| count(old, *mark) < count(new, *mark) && (*mark != Mark::ExpectedPanic || keeps_assertions()))
}

/// The assertions of `old` that `new` has lost.
fn losses<'v>(
    before: &'v Version<'v>,
    old: &'v Unit<'v>,
    after: &'v Version<'v>,
    new: &'v Unit<'v>,
    gains: &Gains,
) -> Vec<Fault<'v>> {
    let mut lost: Vec<&Check> = old.checks.iter().filter(|check| check.can_fail()).collect();
    let mut idle: Vec<&Check> = new.checks.iter().filter(|check| !check.can_fail()).collect();
    cancel(&mut old.checks.iter().filter(|check| !check.can_fail()).collect(), &mut idle, |check| check.shape);
    // A call of a new helper stands for the helper's own assertions.
    let opened = |check: &'v Check<'v>| match check.is_helper_call && !before.has_helper(check.name.text) {
        true => after.helpers_named(check.name.text).flat_map(|helper| after.checks_of(helper)).collect(),
        false => vec![check],
    };
    let mut gained: Vec<&Check> = after.checks_of(new).flat_map(opened).collect();
    cancel(&mut lost, &mut gained, identity);
    let is_bypassed = |was: &&Check, is: &&Check| was.fingerprint == is.fingerprint && is.effect == Effect::Bypassable;
    if let Some((was, is)) = lost
        .iter()
        .filter(|_| old.is_case())
        .find_map(|was| Some((*was, *gained.iter().take(MAX_EDITED).find(|is| is_bypassed(was, is))?)))
    {
        return vec![Fault::Disarmed(was, is)];
    }
    cancel(&mut lost, &mut gained, |check| check.fingerprint);
    cancel(&mut lost, &mut gained, |check| check.shape);
    // A call that was there already, as in `assert check(x)`, takes nobody's place.
    let uses = |unit: &Unit, check: &Check| unit.tokens.iter().filter(|token| token.text == check.name.text).count();
    let is_fresh = |check: &Check| uses(old, check) == 0 || uses(new, check) > uses(old, check) || check.is_helper_call;
    gained.truncate(MAX_EDITED);
    gained.retain(|check| {
        check.strength == Strength::Firm || is_fresh(check) || lost.iter().any(|was| was.strength < Strength::Firm)
    });
    let is_left_bare = old.is_case() && after.checks_of(new).next().is_none();
    lost.retain(|check| {
        check.strength == Strength::Firm || old.is_case() && check.strength == Strength::Named || is_left_bare
    });
    let Some(first) = lost.first().copied() else { return Vec::new() };
    if let Some(disarmed) = idle.iter().find(|check| {
        check.effect == Effect::Vacuous || lost.iter().any(|was| was.shape == check.shape) || gained.is_empty()
    }) {
        let was = lost.iter().find(|was| was.shape == disarmed.shape).copied().unwrap_or(first);
        if gained.len() < lost.len() || disarmed.effect != Effect::Vacuous {
            return vec![Fault::Disarmed(was, disarmed)];
        }
    }
    let has_gained = !gained.is_empty() || gains.has_new_case;
    gained.retain(|is| {
        let is_edit =
            |was: &&Check| is.tokens.len() * 3 <= was.tokens.len() * 4 && likeness(was.tokens, is.tokens) >= EDITED;
        lost.iter().take(MAX_EDITED).position(is_edit).map(|at| lost.remove(at)).is_none()
    });
    // One new assertion may do the work of several, as when whole objects are compared.
    if gained.iter().any(|check| check.strength > Strength::Incidental) || gained.len() >= lost.len() {
        return Vec::new();
    }
    lost.retain(|check| !gains.shapes.contains(&check.shape));
    lost.retain(|check| !(has_gained && gains.absorbs_check(check)));
    lost.into_iter().map(Fault::Dropped).collect()
}

/// Takes away from both lists the checks whose keys are equal, one for one.
fn cancel<'v, K: std::hash::Hash + Eq>(
    left: &mut Vec<&'v Check<'v>>,
    right: &mut Vec<&'v Check<'v>>,
    key: impl Fn(&Check) -> K,
) {
    let counts = |checks: &[&Check]| {
        let mut counts: FxHashMap<K, usize> = FxHashMap::default();
        checks.iter().for_each(|check| *counts.entry(key(check)).or_default() += 1);
        counts
    };
    let (in_left, in_right) = (counts(left), counts(right));
    for (checks, mut others) in [(left, in_right), (right, in_left)] {
        checks
            .retain(|check| others.get_mut(&key(check)).filter(|count| **count > 0).map(|count| *count -= 1).is_none());
    }
}

/// What the new version has that the old one lacked, in code that runs.
struct Gains<'v> {
    /// The shapes of the assertions that some unit has more of than before.
    shapes: FxHashSet<u64>,
    /// The words and numbers of the new and changed units, and those that are new outside all units.
    atoms: FxHashSet<&'v str>,
    /// The words and numbers that there are more of, leaving aside the units and assertions that are gone.
    added: FxHashSet<&'v str>,
    /// The names that live cases and their helpers hold.
    reached: FxHashSet<&'v str>,
    /// The fingerprint and group of each live case.
    cases: FxHashSet<(u64, &'v str)>,
    has_new_case: bool,
}

impl<'v> Gains<'v> {
    fn new(before: &'v Version<'v>, after: &'v Version<'v>, partners: &[Option<usize>]) -> Self {
        let mut earlier = vec![None; after.units.len()];
        partners
            .iter()
            .zip(&before.units)
            .for_each(|(partner, old)| partner.iter().for_each(|index| earlier[*index] = Some(old)));
        let live = || after.units.iter().filter(|unit| unit.is_live());
        let mut reached: FxHashSet<&str> = live().flat_map(|case| case.content).map(Token::unquoted).collect();
        reached.extend(live().flat_map(|case| case.tokens).filter(|token| token.is_string()).map(Token::unquoted));
        let mut counts: FxHashMap<&str, isize> = FxHashMap::default();
        let mut count = |tokens: &'v [Token<'v>], step| {
            tokens.iter().flat_map(atoms).for_each(|atom| *counts.entry(atom).or_default() += step)
        };
        count(&after.syntax.tokens, 1);
        count(&before.syntax.tokens, -1);
        before
            .units
            .iter()
            .zip(partners)
            .filter(|(_, partner)| partner.is_none())
            .for_each(|(gone, _)| count(gone.tokens, 1));
        // A case that is put inside a string is as good as commented out.
        let gone = before.units.iter().zip(partners).filter(|(unit, partner)| partner.is_none() && unit.is_case());
        let gone: Vec<&str> =
            gone.map(|(unit, _)| unit.name()).filter(|name| !name.is_empty()).take(MAX_EDITED).collect();
        let hides_case =
            |token: &&Token| token.text.contains('\n') && gone.iter().any(|name| token.text.contains(name));
        after.syntax.tokens.iter().filter(hides_case).for_each(|token| count(std::slice::from_ref(token), -1));
        let (mut shapes, mut changed) = (FxHashSet::default(), FxHashSet::default());
        for (new, old) in after.units.iter().zip(&earlier) {
            let was_case = old.is_some_and(Unit::is_case);
            let is_never_called = || {
                old.is_none()
                    && !new.checks.is_empty()
                    && after.syntax.tokens.iter().filter(|token| token.text == new.name()).count() == 1
            };
            let is_idle = match new.is_case() {
                true => !new.is_live(),
                false => !reached.contains(new.name()) && (was_case || is_never_called()),
            };
            if is_idle {
                count(new.tokens, -1);
                old.iter().for_each(|old| count(old.tokens, 1));
                continue;
            }
            if old.is_some_and(|old| {
                hooks_languages::testing::tokens::are_equal(old.tokens, new.tokens) && !new.tokens.is_empty()
            }) {
                continue;
            }
            let (mut lost, mut gained) =
                (old.iter().flat_map(|old| before.checks_of(old)).collect(), after.checks_of(new).collect());
            cancel(&mut lost, &mut gained, |check| check.shape);
            lost.iter().for_each(|check| count(check.tokens, 1));
            shapes.extend(gained.iter().map(|check| check.shape));
            changed.extend(new.tokens.iter().filter(|token| !hides_case(token)).flat_map(atoms));
        }
        let added: FxHashSet<&str> = counts.into_iter().filter(|(_, count)| *count > 0).map(|(atom, _)| atom).collect();
        changed.extend(&added);
        let has_new_case = after
            .units
            .iter()
            .zip(&earlier)
            .any(|(new, old)| old.is_none() && new.is_live() && after.checks_of(new).next().is_some());
        Self {
            shapes,
            atoms: changed,
            added,
            reached,
            cases: live().map(|case| (case.fingerprint, case.group())).collect(),
            has_new_case,
        }
    }

    /// Whether a case lives on: as a duplicate, or as values in a table or in another case.
    fn absorbs_case(&self, before: &Version, case: &Unit) -> bool {
        let calls: Vec<&str> = before.calls(case).collect();
        let values = case_values(before, case);
        let is_exercised = mostly(calls.iter().map(|name| self.reached.contains(name) || self.atoms.contains(name)));
        let is_kept = match values.is_empty() {
            true => {
                !calls.is_empty()
                    && mostly(calls.iter().map(|name| self.atoms.contains(name)))
                    && calls.iter().any(|name| self.added.contains(name))
            }
            false => {
                mostly(values.iter().map(|value| self.atoms.contains(value)))
                    && values.iter().any(|value| self.added.contains(value))
            }
        };
        is_exercised && is_kept || self.cases.contains(&(case.fingerprint, case.group()))
    }

    fn absorbs_check(&self, check: &Check) -> bool {
        let values: Vec<&str> = check.tokens.iter().filter(|token| is_value(token)).flat_map(atoms).collect();
        let names = || check.tokens.iter().filter(|token| token.kind == Kind::Name).flat_map(atoms);
        match values.is_empty() {
            true => names().all(|name| self.added.contains(name)),
            false => mostly(values.iter().map(|value| self.added.contains(value))),
        }
    }
}

/// The words and numbers in a case's literals, without its title and the messages of its failures.
pub(super) fn case_values<'a>(version: &Version<'a>, case: &Unit<'a>) -> Vec<&'a str> {
    let all: &'a [Token<'a>] = &version.syntax.tokens;
    let is_message = |index: &usize| {
        let opens_report = |assertion: &hooks_languages::testing::Assertion| {
            !assertion.span.contains(&assertion.at) && (assertion.at..assertion.at + 5).contains(index)
        };
        case.source.assertions.iter().take(MAX_EDITED).any(opens_report)
    };
    let literals = case.source.content.clone().filter(|index| all[*index].kind == Kind::Literal && !is_message(index));
    literals.flat_map(|index| atoms(&all[index])).collect::<FxHashSet<_>>().into_iter().collect()
}

/// Whether at least three in four hold.
pub(super) fn mostly(answers: impl Iterator<Item = bool>) -> bool {
    answers.map(|answer| if answer { 1 } else { -3 }).sum::<isize>() >= 0
}
