//! Sending the agent back to work without looping for ever.

use serde::{Deserialize, Serialize};

use crate::event::EventKind;
use crate::handler::Call;
use crate::locate::stable_hash;
use crate::verdict::Verdict;

/// Whether this stop follows one that a hook refused. Speaking again would risk a loop.
pub fn is_repeated_stop(call: &Call) -> bool {
    call.event.fields.get("stop_hook_active").is_some_and(|active| *active == true)
}

/// Whether this answer to a Stop sends the agent back to work. Context does that too.
pub fn turn_goes_on(verdict: &Verdict) -> bool {
    !verdict.objections.is_empty() || !verdict.findings.is_empty() || !verdict.context.is_empty()
}

/// Lets a Stop through after `limit` refusals in a row, and tells the user. The client's own limit is reset by any tool
/// call.
pub fn limit_stop_loop(call: &Call, name: &str, limit: u32, verdict: Verdict) -> Verdict {
    #[derive(Default, PartialEq, Deserialize, Serialize)]
    struct Streak {
        refusals: u32,
        has_given_up: bool,
    }

    if !matches!(call.event.kind, EventKind::Stop | EventKind::SubagentStop) {
        return verdict;
    }
    let key = format!("{name} {}", call.event.text("agent_id").unwrap_or_default());
    let (session, file) = (call.session(), format!("streak-{:016x}", stable_hash(key.as_bytes())));
    let saved: Streak = session.load(&file).unwrap_or_default();
    if !turn_goes_on(&verdict) {
        if saved != Streak::default() {
            _ = session.save(&file, &Streak::default());
        }
        return verdict;
    }
    let refusals = if saved.has_given_up && !is_repeated_stop(call) { 0 } else { saved.refusals };
    let streak = Streak { refusals: refusals.saturating_add(1), has_given_up: refusals >= limit };
    let is_uncounted = session.save(&file, &streak).is_err() && is_repeated_stop(call);
    if !streak.has_given_up && !is_uncounted {
        return verdict;
    }
    let reasons = verdict.objections.iter().map(|objection| objection.reason.as_str()).collect::<Vec<_>>().join("\n");
    if reasons.is_empty() {
        return Verdict::default();
    }
    Verdict::message(format!("{name} let the agent stop after {limit} refusals, but it still objects: {reasons}"))
}
