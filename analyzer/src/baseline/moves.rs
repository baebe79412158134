//! Follows entries to other files: with their code, or with a file that was renamed.

use std::collections::BTreeMap;
use std::path::Path;

use hooks_languages::{Scope, Source};
use rustc_hash::{FxHashMap, FxHashSet};

use super::{Baseline, Entry, Open, Settled, recognised, suppressions_of};
use crate::suppressions::{Record, left_behind};
use crate::{Disk, Tree, decode};

/// How alike the words of a vanished file and a new one must be for it to be the same file.
const SAME_FILE: f32 = 0.7;

pub(super) fn follow(baseline: &Baseline, root: &Path, settled: &mut Settled) {
    if settled.open.is_empty() || settled.is_used.iter().all(|is_used| *is_used) {
        return;
    }
    let mut files = Files { baseline, root, departed: FxHashMap::default() };
    follow_code(&mut files, settled);
    follow_files(&files, settled);
}

struct Files<'a> {
    baseline: &'a Baseline,
    root: &'a Path,
    /// For each file that has been looked at, the entries whose code is gone from it.
    departed: FxHashMap<&'a str, FxHashSet<usize>>,
}

impl Files<'_> {
    fn read(&self, path: &str) -> std::io::Result<Source<'static>> {
        Ok(Source::new(path, decode(&Disk.read(&self.root.join(path))?).into_owned()))
    }

    fn has_vanished(&self, path: &str) -> bool {
        !self.root.join(path).exists()
    }

    fn has_departed(&mut self, entry: usize) -> bool {
        let path = self.baseline.paths[entry].as_str();
        if !self.departed.contains_key(path) {
            let own = self.baseline.entries_of(path);
            let mut departed: FxHashSet<_> = own.clone().collect();
            if let Ok(source) = self.read(path) {
                let stored = &self.baseline.records[own.clone()];
                let in_use = recognised(stored, &source, &source.suppressions()).into_iter().flatten();
                let fixed = left_behind(stored, &source).into_iter().enumerate().filter(|(_, is_there)| *is_there);
                in_use.chain(fixed.map(|(index, _)| index)).for_each(|index| _ = departed.remove(&(own.start + index)));
            } else if !self.has_vanished(path) {
                departed.clear();
            }
            self.departed.insert(path, departed);
        }
        self.departed[path].contains(&entry)
    }
}

fn follow_code(files: &mut Files, settled: &mut Settled) {
    let baseline = files.baseline;
    let (mut by_head, mut by_body) = (FxHashMap::<_, Vec<_>>::default(), FxHashMap::<_, Vec<_>>::default());
    for (index, record) in baseline.records.iter().enumerate().filter(|(index, _)| !settled.uses(*index)) {
        by_head.entry(record.anchor.exact).or_default().push(index);
        by_body.entry(&record.anchor.body).or_default().push(index);
    }
    for open in std::mem::take(&mut settled.open) {
        let origin = open.entry.as_ref().and_then(|Entry { path, record }| {
            let candidates = by_body.get(&record.anchor.body).into_iter().chain(by_head.get(&record.anchor.exact));
            candidates.flatten().copied().find(|&index| {
                !settled.uses(index)
                    && baseline.paths[index] != *path
                    && baseline.records[index].could_move_to(record)
                    && files.has_departed(index)
            })
        });
        match origin {
            Some(index) => settled.excuse(index),
            None => settled.open.push(open),
        }
    }
}

/// A file with no entries may be one that has vanished, so it is matched as an edit of that.
fn follow_files(files: &Files, settled: &mut Settled) {
    let baseline = files.baseline;
    let is_orphan = |index: &usize| !settled.uses(*index) && files.has_vanished(&baseline.paths[*index]);
    let mut orphans: Vec<usize> = (0..baseline.len()).filter(is_orphan).collect();
    let mut by_file = BTreeMap::<_, Vec<_>>::new();
    for open in std::mem::take(&mut settled.open) {
        match open.entry.as_ref().filter(|entry| !orphans.is_empty() && baseline.entries_of(&entry.path).is_empty()) {
            Some(entry) => by_file.entry(entry.path.clone()).or_default().push(open),
            None => settled.open.push(open),
        }
    }
    for (path, opens) in by_file {
        let is_plausible = |index: &usize| {
            let (old_path, old) = (&baseline.paths[*index], &baseline.records[*index]);
            opens.iter().filter_map(|open| open.entry.as_ref()).any(|new| could_be_renamed(old_path, old, new))
        };
        let candidates: Vec<usize> = orphans.iter().copied().filter(is_plausible).collect();
        let source = (!candidates.is_empty()).then(|| files.read(&path).ok()).flatten();
        let mut origins =
            source.map(|source| origins(baseline, &candidates, &source, &opens)).unwrap_or_default().into_iter();
        for open in opens {
            match origins.next().flatten() {
                Some(index) => settled.excuse(index),
                None => settled.open.push(open),
            }
        }
        orphans.retain(|index| !settled.uses(*index));
    }
}

fn could_be_renamed(old_path: &str, old: &Record, new: &Entry) -> bool {
    let (was, is) = (&old.anchor, &new.record.anchor);
    let is_alike = match old.scope {
        Scope::File => new.record.scope == Scope::File && was.body.likeness(&is.body) >= SAME_FILE,
        _ => was.surroundings == is.surroundings && was.body.likeness(&is.body) >= 0.5,
    };
    old.tool == new.record.tool && (is_alike || Path::new(old_path).file_name() == Path::new(&new.path).file_name())
}

/// For each open finding of one file, the candidate that excuses it.
fn origins(baseline: &Baseline, candidates: &[usize], source: &Source, opens: &[Open]) -> Vec<Option<usize>> {
    let findings: Vec<_> = opens.iter().map(|open| open.finding.clone()).collect();
    let suppressions = suppressions_of(source, &findings);
    let stored: Vec<_> = candidates.iter().map(|index| baseline.records[*index].clone()).collect();
    let mut matches =
        recognised(&stored, source, &suppressions.iter().flatten().copied().collect::<Vec<_>>()).into_iter();
    suppressions.iter().map(|it| it.and_then(|_| Some(candidates[matches.next()??]))).collect()
}
