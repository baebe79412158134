//! Counts and latencies, for `stats`.

use std::collections::BTreeMap;

use serde::Serialize;

use super::{Outcome, Record};

/// The sum of some records.
#[derive(Debug, Default, Serialize)]
pub struct Summary {
    pub events: usize,
    pub decisions: BTreeMap<Outcome, usize>,
    /// How often each handler denied, asked or warned.
    pub handlers: BTreeMap<String, BTreeMap<Outcome, usize>>,
    pub failures: BTreeMap<String, usize>,
    /// In order.
    #[serde(skip)]
    micros: Vec<u64>,
}

impl Summary {
    pub fn of(records: &[Record]) -> Self {
        let mut summary = Self { events: records.len(), ..Self::default() };
        for record in records {
            *summary.decisions.entry(record.decision).or_default() += 1;
            for handler in record.handlers.iter().filter(|_| record.decision >= Outcome::Warn) {
                *summary.handlers.entry(handler.clone()).or_default().entry(record.decision).or_default() += 1;
            }
            for handler in &record.failed {
                *summary.failures.entry(handler.clone()).or_default() += 1;
            }
            summary.micros.push(record.micros);
        }
        summary.micros.sort_unstable();
        summary
    }

    /// The time within which this percentage of the events was answered, in milliseconds.
    pub fn latency(&self, percent: usize) -> Option<f64> {
        let rank = (self.micros.len() * percent).div_ceil(100);
        self.micros.get(rank.saturating_sub(1)).map(|micros| *micros as f64 / 1000.0)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn percentiles_are_by_nearest_rank() {
        let records: Vec<_> = (1..=200).rev().map(|n| Record { micros: n * 1000, ..Record::default() }).collect();
        let summary = Summary::of(&records);
        assert_eq!([50, 99, 100].map(|percent| summary.latency(percent)), [100.0, 198.0, 200.0].map(Some));
        assert_eq!(Summary::of(&[]).latency(50), None);
    }
}
