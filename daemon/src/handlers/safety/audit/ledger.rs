//! The findings that stand, and those that the hook has let through.
//!
//! A standing finding is kept as the text that its file had before. Judging that text against the present one finds
//! it again wherever it has moved, and finds nothing once it is fixed.

use std::io;
use std::path::{Path, PathBuf};

use hooks_analyzer::{Change, ChangeSet, Content, Disk, Finding, Level, Place, Tree, normal_text};
use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};

use super::super::moves::{self, Moved};
use super::rules::{Before, run_rules};
use super::snapshot::{State, content};
use crate::event::EventKind;
use crate::handler::Call;
use crate::session::{Session, version};

const LEDGER: &str = "findings";
const EXPECTED: &str = "expected";
/// Calls that were let through with findings are remembered only until they have run.
const MAX_EXPECTED_CALLS: usize = 16;

#[derive(Default, Deserialize, Serialize)]
pub(super) struct Ledger {
    records: Vec<Record>,
    pub stop_blocks: u8,
    #[serde(skip)]
    is_on_disk: bool,
}

#[derive(Deserialize, Serialize)]
struct Record {
    path: PathBuf,
    renamed_from: Option<PathBuf>,
    origin: State,
    marks: Vec<Mark>,
}

/// Tells one finding from others in its file, and holds no text of it.
#[derive(Clone, PartialEq, Deserialize, Serialize)]
struct Mark {
    path: PathBuf,
    check: String,
    /// The tool that a suppression silences, or the message. `None` matches any: the content was not known.
    kind: Option<u64>,
    line: u64,
    level: Level,
    /// The file that its item came from. It counts only while that file holds the item too.
    moved_from: Option<PathBuf>,
}

/// Notes the findings of a call that the hook does not deny: if it runs, the user has approved them.
pub(in super::super) fn expect(call: &Call, findings: &[Finding], moved: &[Moved]) {
    if findings.is_empty() && moved.is_empty() {
        return;
    }
    let (session, set) = (call.session(), call.action.changes());
    let mut calls: Vec<(u64, Vec<Mark>)> = session.load(EXPECTED).unwrap_or_default();
    calls.retain(|(id, _)| *id != call_id(call));
    calls.truncate(MAX_EXPECTED_CALLS - 1);
    calls.insert(0, (call_id(call), marks(set, findings.iter().chain(moved.iter().map(|moved| &moved.finding)))));
    _ = session.save(EXPECTED, &calls);
    let mut ledger = Ledger::load(&session);
    ledger.enter(&session, set, &[], moved);
    ledger.save(&session);
}

/// Takes out the findings that the hook has let through for this call.
pub(super) fn drop_expected(call: &Call, set: &ChangeSet, findings: &mut Vec<Finding>) {
    if !findings.is_empty() {
        let expected = expected(call);
        let mut partners = pair_up(&marks(set, findings.iter()), &expected).into_iter();
        let is_unseen = |finding: &Finding| {
            expected.iter().any(|mark| mark.kind.is_none() && mark.path == finding.path && mark.check == finding.check)
        };
        findings.retain(|finding| partners.next().flatten().is_none() && !is_unseen(finding));
    }
}

pub(in super::super) fn flagged_files(session: &Session) -> Vec<PathBuf> {
    let records = Ledger::load(session).records.into_iter();
    records
        .filter(|record| record.marks.iter().any(|mark| mark.moved_from.is_none()))
        .map(|record| record.path)
        .collect()
}

fn expected(call: &Call) -> Vec<Mark> {
    let calls: Vec<(u64, Vec<Mark>)> = call.session().load(EXPECTED).unwrap_or_default();
    calls.into_iter().find(|(id, _)| *id == call_id(call)).map(|(_, marks)| marks).unwrap_or_default()
}

fn call_id(call: &Call) -> u64 {
    version(Some(&call.action.command().map_or_else(|| call.event.tool_input().to_string(), str::to_owned)))
}

impl Ledger {
    pub fn load(session: &Session) -> Self {
        session
            .load(LEDGER)
            .map_or_else(Self::default, |ledger: Self| Self { is_on_disk: !ledger.records.is_empty(), ..ledger })
    }

    pub fn save(mut self, session: &Session) {
        self.records.retain(|record| !record.marks.is_empty());
        if self.records.is_empty() {
            self.stop_blocks = 0;
        }
        if self.is_on_disk || !self.records.is_empty() {
            _ = session.save(LEDGER, &self);
        }
    }

    pub fn origins(self) -> impl Iterator<Item = State> {
        self.records.into_iter().map(|record| record.origin)
    }

    pub fn enter(&mut self, session: &Session, set: &ChangeSet, findings: &[Finding], moved: &[Moved]) {
        let mut new = marks(set, moved.iter().map(|moved| &moved.finding).chain(findings));
        new.iter_mut().zip(moved).for_each(|(mark, moved)| mark.moved_from = Some(moved.from.clone()));
        for mark in new.into_iter().filter(|mark| mark.level > Level::Warn) {
            if let Some(record) = self.records.iter_mut().find(|record| record.path == mark.path) {
                record.marks.push(mark);
            } else if let Some(change) = set.changes.iter().find(|change| change.place.path == mark.path) {
                let kept = change.before().source().map(|source| session.keep_text(source.text()));
                let origin = kept.map_or(State::Absent, |id| id.map_or(State::Opaque, State::Text));
                let renamed_from = change.renamed_from.as_ref().map(|place| place.path.clone());
                self.records.push(Record { path: mark.path.clone(), renamed_from, origin, marks: vec![mark] });
            }
        }
    }

    pub fn follow_renames(&mut self, changes: &[Change]) {
        for record in &mut self.records {
            let is_renamed = |change: &&Change| change.renamed_from.as_ref().is_some_and(|old| old.path == record.path);
            if let Some(change) = changes.iter().find(is_renamed) {
                record.path.clone_from(&change.place.path);
                record.marks.iter_mut().for_each(|mark| mark.path.clone_from(&change.place.path));
            }
        }
    }

    pub fn accept_asked(&mut self, call: &Call) {
        if !self.records.is_empty() {
            let asked = expected(call);
            let is_asked = |mark: &Mark| asked.iter().any(|other| other.path == mark.path && other.check == mark.check);
            self.records
                .iter_mut()
                .for_each(|record| record.marks.retain(|mark| mark.level > Level::Ask || !is_asked(mark)));
        }
    }

    /// Judges the files again. What is fixed is forgotten, and the rest is returned.
    pub fn standing(&mut self, call: &Call) -> Vec<Finding> {
        if self.records.is_empty() {
            return Vec::new();
        }
        let changes: Vec<Change> = self.records.iter().filter_map(|record| record.change(call)).collect();
        let base = Before::of(&changes);
        let set = base.with(changes);
        let mut findings = run_rules(call, &set);
        findings.retain(|finding| finding.level > Level::Warn);
        // What the user approved in this call is not mistaken for the finding that it replaces.
        if !matches!(call.event.kind, EventKind::PreToolUse | EventKind::Stop) {
            let approved = expected(call);
            let mut now = marks(&set, findings.iter()).into_iter();
            let is_old =
                |mark: &Mark| self.records.iter().flat_map(|record| &record.marks).any(|old| old.line == mark.line);
            findings.retain(|_| now.next().is_some_and(|mark| !approved.contains(&mark) || is_old(&mark)));
        }
        let old: Vec<Mark> = self.records.iter_mut().flat_map(|record| std::mem::take(&mut record.marks)).collect();
        let now = marks(&set, findings.iter());
        let partners = pair_up(&now, &old);
        let mut standing = Vec::new();
        for ((mut finding, mark), partner) in findings.into_iter().zip(now).zip(partners) {
            let Some(moved_from) = partner.map(|index| old[index].moved_from.clone()) else { continue };
            if let Some(from) = &moved_from {
                if !moves::remains(&set, &finding, from) {
                    continue;
                }
                let from = from.strip_prefix(&call.project.root).unwrap_or(from).display();
                finding.message =
                    format!("This code is still in {from} too, so it is a copy, not a move. {}", finding.message);
            }
            if let Some(record) = self.records.iter_mut().find(|record| record.path == mark.path) {
                record.marks.push(Mark { moved_from, ..mark });
            }
            standing.push(finding);
        }
        standing
    }
}

impl Record {
    /// From the text before the findings to the present one, or to what the announced command would leave.
    fn change(&self, call: &Call) -> Option<Change<'static>> {
        let locate = |path: &PathBuf| Place::locate(path.clone(), &call.project.root);
        let place = locate(&self.path);
        let on_disk = || Disk.read(&self.path).ok().map(|bytes| normal_text(&bytes));
        let planned = (call.event.kind == EventKind::PreToolUse).then(|| call.action.changes().read_after(&self.path));
        let after = match planned {
            Some(Err(error)) if error.kind() == io::ErrorKind::NotFound => None,
            Some(Ok(text)) => Some(text),
            _ => on_disk(),
        };
        let before = match self.origin {
            State::Text(id) => Some(call.session().kept_text(id, after.as_deref().unwrap_or_default())?),
            State::Absent | State::Opaque => None,
        };
        let renamed_from = self.renamed_from.as_ref().map(locate);
        let mut change = Change::new(
            place.clone(),
            content(renamed_from.as_ref().unwrap_or(&place), before),
            content(&place, after),
        );
        change.renamed_from = renamed_from;
        Some(change)
    }
}

fn marks<'a>(set: &ChangeSet, findings: impl Iterator<Item = &'a Finding>) -> Vec<Mark> {
    let changes: FxHashMap<&Path, &Change> = set.changes.iter().map(|change| (&*change.place.path, change)).collect();
    let mut lines = FxHashMap::<&Path, Vec<&str>>::default();
    let mark = |finding: &'a Finding| {
        let after = changes.get(&*finding.path).map(|change| &change.after);
        let split = || {
            after
                .and_then(Content::source)
                .map(|source| source.text().lines().map(str::trim).collect())
                .unwrap_or_default()
        };
        let line =
            lines.entry(&finding.path).or_insert_with(split).get(finding.position.line.saturating_sub(1)).copied();
        let kind = finding.suppression.as_ref().map_or(&*finding.message, |facts| facts.tool);
        Mark {
            path: finding.path.clone(),
            check: finding.check.clone(),
            kind: (!matches!(after, Some(Content::Unknown))).then(|| version(Some(kind))),
            line: version(line),
            level: finding.level,
            moved_from: None,
        }
    };
    findings.map(mark).collect()
}

/// For each of `marks`, the index of its partner among `known`: one on the same line if there is one, else one of its kind.
fn pair_up(marks: &[Mark], known: &[Mark]) -> Vec<Option<usize>> {
    let mut partners = vec![None; marks.len()];
    let mut is_taken = vec![false; known.len()];
    for by_line in [true, false] {
        let key = |mark: &Mark| (mark.path.clone(), mark.check.clone(), mark.kind, by_line.then_some(mark.line));
        let mut free = FxHashMap::<_, Vec<usize>>::default();
        for (index, mark) in known.iter().enumerate().rev().filter(|(index, _)| !is_taken[*index]) {
            free.entry(key(mark)).or_default().push(index);
        }
        for (mark, partner) in marks.iter().zip(&mut partners).filter(|(_, partner)| partner.is_none()) {
            *partner = free.get_mut(&key(mark)).and_then(Vec::pop).inspect(|index| is_taken[*index] = true);
        }
    }
    partners
}
