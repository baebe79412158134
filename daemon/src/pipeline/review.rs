//! The last stage, which sees the verdict of all handlers together.

use std::panic::{AssertUnwindSafe, catch_unwind};

use hooks_analyzer::Level;

use super::entry::{HANDLER_LIMIT, failure};
use crate::allow_once::Stop;
use crate::attempt::Attempt;
use crate::handler::Call;
use crate::handlers::safety;
use crate::verdict::{Decision, Verdict};

const NAME: &str = "hooks-daemon";

/// Excuses code that only moves, notes the step in the session's journal, and honours the user's `allow-once`.
pub(super) fn review(call: &Call, attempt: &Attempt, verdict: &mut Verdict) {
    let mut stop = Stop::of(call, verdict, attempt);
    let mut is_lifted = stop.as_ref().is_some_and(|stop| stop.is_lifted(call, attempt));
    if is_lifted {
        // The audit takes what was only asked about as approved.
        verdict.objections.iter_mut().for_each(|objection| objection.level = objection.level.min(Level::Ask));
        verdict.findings.iter_mut().for_each(|finding| finding.level = finding.level.min(Level::Ask));
    }
    let has_run = attempt.earlier.overran.as_deref() != Some(NAME)
        && attempt.enter(NAME, HANDLER_LIMIT)
        && catch_unwind(AssertUnwindSafe(|| safety::review(call, verdict))).is_ok();
    if !has_run {
        verdict.merge(failure(NAME, "failed", call, attempt));
    }
    if !is_lifted && (stop.is_none() || verdict.decision() != Some(Decision::Deny)) {
        stop = Stop::of(call, verdict, attempt);
        is_lifted = stop.as_ref().is_some_and(|stop| stop.is_lifted(call, attempt));
    }
    match stop {
        Some(stop) if is_lifted => stop.lift(verdict, attempt),
        Some(stop) => stop.offer(call, verdict),
        None => {}
    }
}
