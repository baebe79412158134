//! The suppressions that a project has accepted, kept as the records that the hook compares.
//!
//! A scan first matches each file's findings with that file's entries ([`Baseline::sift`]). What is left on both
//! sides may have moved between files ([`Baseline::settle`]).

mod file;
mod moves;

use std::ops::Range;
use std::path::Path;

use hooks_languages::suppression::Words;
use hooks_languages::{Scope, Source, Suppression};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::suppressions::{CATALOGUE_VERSION, Record, recognise};
use crate::{Change, Finding, Level};

pub const BASELINE_FILE: &str = ".qa-baseline.json";

/// The matching compares an edited record with about so many that are near it in the list.
const MATCHING_REACH: usize = 32;

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Entry {
    /// From the project's root.
    pub path: String,
    pub record: Record,
}

pub struct Baseline {
    /// The version of the directive catalogue that wrote it.
    catalogue: u32,
    /// The entries, sorted, as two lists of one length.
    paths: Vec<String>,
    records: Vec<Record>,
}

/// What became of one finding.
pub enum Sifted {
    /// By the entry with this index.
    Excused(usize),
    Open(Box<Open>),
}

pub struct Open {
    pub finding: Finding,
    /// The entry that would excuse it. Only a suppression has one.
    pub entry: Option<Entry>,
}

/// What became of all findings.
pub struct Settled {
    pub open: Vec<Open>,
    pub excused: usize,
    is_used: Vec<bool>,
}

impl Baseline {
    pub fn new(entries: Vec<Entry>) -> Self {
        Self::with_catalogue(CATALOGUE_VERSION, entries)
    }

    pub fn len(&self) -> usize {
        self.paths.len()
    }

    pub fn is_empty(&self) -> bool {
        self.paths.is_empty()
    }

    /// The entries that `keep` chooses, by their index and path, together with `added`.
    pub fn revised(self, keep: impl Fn(usize, &str) -> bool, mut added: Vec<Entry>) -> Self {
        let entries = self.paths.into_iter().zip(self.records).enumerate();
        added.extend(
            entries.filter(|(index, (path, _))| keep(*index, path)).map(|(_, (path, record))| Entry { path, record }),
        );
        Self::with_catalogue(self.catalogue, added)
    }

    /// Matches the findings of one whole file with its entries.
    pub fn sift(&self, change: &Change, findings: Vec<Finding>) -> Vec<Sifted> {
        let Some(source) = change.after.source().filter(|_| !findings.is_empty()) else { return Vec::new() };
        let (suppressions, own) = (suppressions_of(source, &findings), self.entries_of(&change.place.relative));
        let reported: Vec<_> = suppressions.iter().flatten().copied().collect();
        let mut matches = recognised(&self.records[own.clone()], source, &reported).into_iter();
        let sift =
            |(finding, suppression): (Finding, Option<&Suppression>)| match suppression.and_then(|_| matches.next()?) {
                Some(index) => Sifted::Excused(own.start + index),
                None => {
                    let entry =
                        suppression.map(|it| Entry { path: change.place.relative.clone(), record: record(source, it) });
                    Sifted::Open(Box::new(Open { finding: self.graded(finding, suppression), entry }))
                }
            };
        findings.into_iter().zip(suppressions).map(sift).collect()
    }

    /// Excuses what moved between files. `root` is where the entries' files are read, scanned or not.
    pub fn settle(&self, root: &Path, sifted: Vec<Sifted>) -> Settled {
        let mut settled = Settled { open: Vec::new(), excused: 0, is_used: vec![false; self.len()] };
        for outcome in sifted {
            match outcome {
                Sifted::Excused(index) => settled.excuse(index),
                Sifted::Open(open) => settled.open.push(*open),
            }
        }
        moves::follow(self, root, &mut settled);
        settled
    }

    /// Those of a change's findings that no entry excuses. An entry in use by an old suppression excuses no new one.
    pub fn sift_change(&self, change: &Change, findings: Vec<Finding>) -> Vec<Finding> {
        let Some(source) = change.after.source() else { return findings };
        let suppressions = suppressions_of(source, &findings);
        let reported: Vec<_> = suppressions.iter().flatten().copied().collect();
        let starts: FxHashSet<_> = reported.iter().map(|it| it.directive.start).collect();
        let old: Vec<_> = source.candidates().iter().filter(|it| !starts.contains(&it.directive.start)).collect();
        let places = change.renamed_from.iter().chain([&change.place]);
        let own = places.flat_map(|place| &self.records[self.entries_of(&place.relative)]).cloned();
        let wanted: FxHashSet<_> = reported.iter().map(|it| record(source, it)).collect();
        let (mut free, others): (Vec<_>, Vec<_>) = own.partition(|record| wanted.contains(record));
        let in_use: FxHashSet<_> = recognised(&others, source, &old).into_iter().flatten().collect();
        free.extend(others.into_iter().enumerate().filter(|(index, _)| !in_use.contains(index)).map(|(_, it)| it));
        let mut matches = recognised(&free, source, &reported).into_iter();
        let open = findings.into_iter().zip(suppressions).filter(|(_, it)| it.and_then(|_| matches.next()?).is_none());
        open.map(|(finding, _)| finding).collect()
    }

    fn with_catalogue(catalogue: u32, mut entries: Vec<Entry>) -> Self {
        entries.sort_unstable();
        let (paths, records) = entries.into_iter().map(|entry| (entry.path, entry.record)).unzip();
        Self { catalogue, paths, records }
    }

    fn entries_of(&self, path: &str) -> Range<usize> {
        let start = self.paths.partition_point(|other| other.as_str() < path);
        start..start + self.paths[start..].partition_point(|other| other == path)
    }

    /// A release that learns a directive must not turn an untouched build red.
    fn graded(&self, mut finding: Finding, suppression: Option<&Suppression>) -> Finding {
        if suppression.is_some_and(|suppression| suppression.since > self.catalogue) {
            finding.level = Level::Warn;
            finding.help =
                Some("This kind of directive was not known when the baseline was written. Write it again.".into());
        }
        finding
    }
}

impl Settled {
    pub fn uses(&self, entry: usize) -> bool {
        self.is_used[entry]
    }

    fn excuse(&mut self, entry: usize) {
        self.is_used[entry] = true;
        self.excused += 1;
    }
}

/// One that covers a whole file also keeps a sample of its words, by which the file is known under a new name.
fn record(source: &Source, suppression: &Suppression) -> Record {
    let mut record = Record::of(source, suppression);
    if let Some(outline) = source.outline().filter(|_| record.scope == Scope::File) {
        record.anchor.body = Words::of(outline, 0..outline.text.len());
    }
    record
}

/// The suppression that each finding is about.
fn suppressions_of<'a>(source: &'a Source, findings: &[Finding]) -> Vec<Option<&'a Suppression>> {
    let mut by_position = FxHashMap::<_, Vec<_>>::default();
    for candidate in source.candidates() {
        let position = source.position(candidate.carrier.start);
        by_position.entry((position.cell, position.line, position.column)).or_default().push(candidate);
    }
    let find = |finding: &Finding| {
        let (facts, position) = (finding.suppression.as_ref()?, finding.position);
        let there = by_position.get_mut(&(position.cell, position.line, position.column))?;
        let is_it = |it: &&Suppression| {
            (it.tool.name, it.category.name(), &it.rules) == (facts.tool, facts.category, &facts.rules)
        };
        Some(there.remove(there.iter().position(is_it)?))
    };
    findings.iter().map(find).collect()
}

/// [`recognise`] expects records in the order of their file, which a baseline does not keep. For a long list that
/// order is rebuilt from the statements and items that they lie in.
fn recognised(stored: &[Record], source: &Source, suppressions: &[&Suppression]) -> Vec<Option<usize>> {
    if stored.is_empty() {
        return vec![None; suppressions.len()];
    }
    if stored.len() <= MATCHING_REACH {
        return recognise(stored, source, suppressions);
    }
    let (mut by_body, mut by_item) = (FxHashMap::default(), FxHashMap::default());
    for (rank, Record { anchor, .. }) in Record::of_all(source, suppressions).into_iter().enumerate() {
        by_item.entry(anchor.surroundings.item).or_insert(rank);
        by_body.entry((anchor.surroundings.item, anchor.body)).or_insert(rank);
    }
    let mut order: Vec<usize> = (0..stored.len()).collect();
    order.sort_by_cached_key(|index| {
        let anchor = &stored[*index].anchor;
        by_body.get(&(anchor.surroundings.item, anchor.body.clone())).or(by_item.get(&anchor.surroundings.item))
    });
    let ordered: Vec<_> = order.iter().map(|index| stored[*index].clone()).collect();
    recognise(&ordered, source, suppressions).into_iter().map(|found| Some(order[found?])).collect()
}
