//! Which suppressions a change adds, and what the policy says of them.

mod comparison;
mod describe;
mod evidence;
mod exemptions;
mod matching;
mod policy;
mod record;
#[cfg(test)]
mod tests;

use hooks_languages::suppression::confirmed;
use hooks_languages::{Source, Suppression};
use rayon::prelude::*;

pub use hooks_languages::suppression::CATALOGUE_VERSION;
pub use policy::Policy;
pub use record::Record;

use crate::{Change, ChangeSet, FileRule, Finding, Level, Route};
use comparison::{Addition, Comparison, Departures, NewLines};
use matching::{Evidence, Outcome};

/// From this size, skimming a version takes longer than waking a thread for it.
const PARALLEL_BYTES: usize = 32 << 10;
const PARALLEL_FINDINGS: usize = 128;

/// Every suppression in the file that a change leaves, whatever any policy says.
pub fn all(change: &Change) -> Vec<Finding> {
    let Some(source) = change.after.source() else { return Vec::new() };
    let describe =
        |suppression| describe::finding(Level::Deny, change, source, suppression, source.reason(suppression));
    source.suppressions().into_iter().map(describe).collect()
}

/// For each of a file's `suppressions`, the stored record that it is the same as, by the matching that the hook uses.
pub fn recognise(stored: &[Record], source: &Source, suppressions: &[&Suppression]) -> Vec<Option<usize>> {
    let records = Record::of_all(source, suppressions);
    let evidence = evidence::FromRecords::new(stored, &records, source, suppressions);
    let kept = |outcome| if let Outcome::Kept(index) = outcome { Some(index) } else { None };
    matching::pair(stored, &records, &evidence).into_iter().map(kept).collect()
}

/// For each stored record, whether its code still stands in `source`, with no suppression now.
pub fn left_behind(stored: &[Record], source: &Source) -> Vec<bool> {
    let suppressions: Vec<_> = source.candidates().iter().collect();
    let evidence = evidence::FromRecords::new(stored, &[], source, &suppressions);
    (0..stored.len()).map(|index| evidence.was_left_behind(index)).collect()
}

/// What one change adds, before moves between files and the parser are asked.
struct Suspects<'a> {
    change: &'a Change<'a>,
    source: &'a Source<'a>,
    additions: Vec<Addition<'a>>,
    header: Option<usize>,
}

impl FileRule for Policy {
    fn check(&self, changes: &[&Change], set: &ChangeSet) -> Vec<Finding> {
        // One change, as from a tool call, wakes no other thread.
        if let ([change], [_]) = (changes, &set.changes[..]) {
            return self.suspects(change, set).map(|suspects| self.judge(suspects, set.route)).unwrap_or_default();
        }
        let mut all: Vec<_> = changes.par_iter().filter_map(|change| self.suspects(change, set)).collect();
        if !all.is_empty() {
            let mut departures = Departures::of(set);
            for Suspects { change, additions, .. } in &mut all {
                additions.retain(|addition| !departures.explain(addition, &change.place));
            }
        }
        all.into_par_iter().flat_map_iter(|suspects| self.judge(suspects, set.route)).collect()
    }
}

impl Policy {
    fn suspects<'a>(&self, change: &'a Change, set: &ChangeSet) -> Option<Suspects<'a>> {
        let source = change.after.source().filter(|source| source.language().is_some())?;
        if set.route == Route::Hook && source.code().len() > PARALLEL_BYTES {
            rayon::join(|| source.candidates(), || change.before().source().map(Source::candidates));
        }
        let header = source.generated_header();
        let is_guarded = |suppression: &Suppression| self.categories.contains(&suppression.category);
        if header.is_none() && !source.candidates().iter().any(is_guarded) {
            // `qa-scan` lists such a file as skipped.
            let is_unchecked = source.fault().is_some() && set.route == Route::Hook && !source.has_generated_path();
            return is_unchecked.then(|| Suspects { change, source, additions: Vec::new(), header });
        }
        let before = change.before().source();
        if before.is_some_and(|before| before.generated_header().is_some()) {
            return None;
        }
        // Only a tool call shows that a new file's header was written by hand, and not by a generator.
        let is_generated = header.is_some() && before.is_none() && set.route != Route::Hook;
        let mut additions = if is_generated { Vec::new() } else { Comparison::new(before, source).additions() };
        additions.retain(|addition| is_guarded(addition.suppression) && !self.allows(addition, &change.place.relative));
        let header = header.filter(|_| !is_generated || set.route == Route::Diff);
        if additions.is_empty() && header.is_none() || exemptions::is_exempt(change, source, set) {
            return None;
        }
        Some(Suspects { change, source, additions, header })
    }

    fn judge(&self, Suspects { change, source, mut additions, header }: Suspects, route: Route) -> Vec<Finding> {
        let real = confirmed(source, additions.iter().map(|addition| addition.suppression).collect());
        let mut real = real.into_iter().peekable();
        additions.retain(|addition| real.next_if(|next| std::ptr::eq(*next, addition.suppression)).is_some());
        let new_lines = NewLines::default();
        let verdict = |addition| self.verdict(change, source, addition, &new_lines, route);
        let findings: Vec<Finding> = if additions.len() < PARALLEL_FINDINGS {
            additions.iter().filter_map(verdict).collect()
        } else {
            additions.par_iter().filter_map(verdict).collect()
        };
        let fault = source.fault().map(|fault| describe::fault(change, fault));
        header.map(|at| describe::header(change, source, at)).into_iter().chain(fault).chain(findings).collect()
    }

    fn verdict<'a>(
        &self,
        change: &Change,
        source: &Source,
        addition: &Addition<'a>,
        new_lines: &NewLines<'a>,
        route: Route,
    ) -> Option<Finding> {
        let suppression = addition.suppression;
        let reason = source.reason(suppression).filter(|reason| addition.can_claim(reason, new_lines));
        if reason.is_some() && policy::is_type_assertion(source, suppression) && addition.is_on_new_code() {
            return None;
        }
        let is_narrow = policy::is_narrow(source, suppression);
        let level = if is_narrow && reason.is_some() { self.justified.level()? } else { Level::Deny };
        let lacks_only_reason = is_narrow && reason.is_none();
        let mut finding = describe::finding(level, change, source, suppression, reason);
        if addition.widens.is_some() {
            finding.message.push_str(" That is more than it covered before.");
        }
        if let (Some(help), Some(offer)) =
            (&mut finding.help, self.justified.offer(route).filter(|_| lacks_only_reason))
        {
            help.extend(["\n", offer]);
        }
        Some(finding)
    }
}
