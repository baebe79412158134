//! Finds renames. git cannot do it here, because the new name may be an untracked file.

use std::cmp::Reverse;

use rustc_hash::{FxHashMap, FxHashSet};

use crate::{Change, Content};

/// git's own threshold.
const MIN_SHARED_PERCENT: usize = 50;
/// A line that more files have, such as a licence header, is not followed to them. That keeps the cost linear.
const MAX_FILES_PER_LINE: usize = 32;

/// Makes one change of each deletion and creation that have most of their text in common.
pub fn join_renames(changes: Vec<Change<'static>>) -> Vec<Change<'static>> {
    let sources = sources(&changes);
    let mut changes: Vec<_> = changes.into_iter().map(Some).collect();
    for (created, deleted) in sources {
        if let Some((new, old)) = changes[created].take().zip(changes[deleted].take()) {
            let text = old.before().text_or_empty().to_owned();
            let mut renamed = Change::new(new.place, Content::text(&old.place, text), new.after);
            renamed.renamed_from = Some(old.place);
            changes[created] = Some(renamed);
        }
    }
    changes.into_iter().flatten().collect()
}

/// Pairs of a created file and the deleted one that it came from.
fn sources(changes: &[Change]) -> Vec<(usize, usize)> {
    let indexed = || changes.iter().enumerate();
    let deleted = indexed().filter(|(_, change)| change.after.is_absent());
    let deleted: FxHashMap<_, _> =
        deleted.filter_map(|(index, change)| Some((index, lines(change.before())?))).collect();
    if deleted.is_empty() {
        return Vec::new();
    }
    let mut holders = FxHashMap::<&str, Vec<usize>>::default();
    for (&index, (text, lines)) in &deleted {
        lines.iter().chain([text]).for_each(|line| holders.entry(line).or_default().push(index));
    }
    let mut candidates = Vec::new();
    for (created, change) in indexed().filter(|(_, change)| change.before().is_absent()) {
        let Some((text, new)) = lines(&change.after) else { continue };
        let rare = new.iter().filter_map(|line| holders.get(line)).filter(|files| files.len() <= MAX_FILES_PER_LINE);
        let mut votes = FxHashMap::<usize, usize>::default();
        rare.chain(holders.get(text)).flatten().for_each(|file| *votes.entry(*file).or_default() += 1);
        let most_votes = votes.values().copied().max().unwrap_or_default();
        for (source, _) in votes.into_iter().filter(|(_, votes)| votes * 2 >= most_votes) {
            let old = &deleted[&source].1;
            let percent = (100 * size(new.intersection(old))).checked_div(size(&new).max(size(old))).unwrap_or(100);
            let names = changes[source].place.relative.rsplit('/').zip(change.place.relative.rsplit('/'));
            let shared_names = names.take_while(|(old, new)| old == new).count();
            candidates.extend((percent >= MIN_SHARED_PERCENT).then_some((
                Reverse((percent, shared_names)),
                created,
                source,
            )));
        }
    }
    candidates.sort_unstable();
    let mut taken = FxHashSet::default();
    let pairs = candidates.into_iter().map(|(_, created, source)| (created, source));
    pairs.filter(|(new, old)| !taken.contains(new) && taken.insert(*old) && taken.insert(*new)).collect()
}

/// A file's text, and its distinct lines without their indent.
fn lines<'a>(content: &'a Content) -> Option<(&'a str, FxHashSet<&'a str>)> {
    let text = content.source()?.text();
    Some((text, text.lines().map(str::trim).collect()))
}

fn size<'a>(lines: impl IntoIterator<Item = &'a &'a str>) -> usize {
    lines.into_iter().map(|line| line.len()).sum()
}
