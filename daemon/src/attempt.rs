//! One go at answering an event: which handler is running, and what a second go must not repeat.

use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

use crate::task::Outlet;

/// What earlier attempts at the same event have left behind.
#[derive(Clone, Default)]
pub(crate) struct Earlier {
    /// The side effects that were begun.
    pub begun: Vec<String>,
    /// The handler that ran out of time.
    pub overran: Option<String>,
}

#[derive(Default)]
pub(crate) struct Attempt {
    /// A trial has no side effects.
    pub is_trial: bool,
    pub earlier: Earlier,
    /// Hears of each side effect before it begins.
    outlet: Option<Arc<Outlet>>,
    progress: Mutex<Progress>,
}

#[derive(Default)]
pub(crate) struct Progress {
    running: String,
    deadline: Option<Instant>,
    begun: Vec<String>,
    is_abandoned: bool,
    /// The handlers that failed.
    pub failed: Vec<String>,
    /// For the log.
    pub note: String,
    /// In a trial: the handlers that said something, and those that were left out.
    pub spoke: Vec<String>,
    pub left_out: Vec<String>,
}

impl Attempt {
    pub fn new(outlet: Arc<Outlet>, earlier: Earlier) -> Self {
        Self { earlier, outlet: Some(outlet), ..Self::default() }
    }

    pub fn trial() -> Self {
        Self { is_trial: true, ..Self::default() }
    }

    /// Starts the clock for one step. False if another attempt has taken over.
    pub fn enter(&self, name: &str, limit: Duration) -> bool {
        let mut progress = self.progress();
        name.clone_into(&mut progress.running);
        progress.deadline = Instant::now().checked_add(limit);
        !progress.is_abandoned
    }

    /// Whether a side effect may begin: no earlier attempt has begun it, and any later one will know that this one has.
    pub fn begin(&self, effect: &str) -> bool {
        if self.is_trial || self.has_begun_earlier(effect) {
            return false;
        }
        let mut progress = self.progress();
        progress.begun.push(effect.to_owned());
        !progress.is_abandoned && self.outlet.as_ref().is_none_or(|outlet| outlet.announce(effect))
    }

    pub fn has_begun_earlier(&self, effect: &str) -> bool {
        self.earlier.begun.iter().any(|begun| begun == effect)
    }

    /// Gives up on an attempt whose step is overdue, and says what the next one must know.
    pub fn abandon_if_overdue(&self) -> Option<Earlier> {
        let mut progress = self.progress();
        if progress.is_abandoned || progress.deadline.is_none_or(|deadline| Instant::now() < deadline) {
            return None;
        }
        progress.is_abandoned = true;
        let begun = [&*self.earlier.begun, &progress.begun].concat();
        Some(Earlier { begun, overran: Some(progress.running.clone()) })
    }

    pub fn is_abandoned(&self) -> bool {
        self.progress().is_abandoned
    }

    pub fn progress(&self) -> MutexGuard<'_, Progress> {
        self.progress.lock().unwrap_or_else(PoisonError::into_inner)
    }
}
