//! What each directive in a comment covers, and the pairing of openers with closers.

use std::ops::Range;

use super::confirm::Window;
use super::{Reach, Reading, Scope, Style, Suppression, rule_list};
use crate::Outline;

/// A closer looks at so many open regions. More are only ever left open by mistake, and they stay open.
const MAX_OPEN_REGIONS: usize = 64;

struct OpenRegion {
    index: usize,
    /// The rules that no closer has named yet.
    rules: Vec<String>,
}

pub(super) fn resolve(outline: Outline, readings: Vec<Reading>) -> Vec<Suppression> {
    let (mut found, mut open) = (Vec::<Suppression>::with_capacity(readings.len()), Vec::<OpenRegion>::new());
    for reading in readings {
        let is_own = |region: &OpenRegion| found[region.index].tool.name == reading.directive.tool.name;
        if reading.reach == Reach::Close || reading.reach == Reach::Toggle && open.iter().any(is_own) {
            close(&reading, &mut open, &mut found);
            continue;
        }
        let suppression = cover(outline, &reading);
        if suppression.scope == Scope::Region && !matches!(reading.reach, Reach::Following(_)) {
            if open.len() == MAX_OPEN_REGIONS {
                open.remove(0);
            }
            open.push(OpenRegion { index: found.len(), rules: suppression.rules.clone() });
        }
        found.push(suppression);
    }
    for region in found.iter_mut().filter(|suppression| suppression.scope == Scope::Region) {
        let end = region.span.as_ref().map_or(region.head.end, |span| span.end);
        region.head = region.head.start.min(end)..region.head.end.min(end);
    }
    found
}

fn close(closer: &Reading, open: &mut Vec<OpenRegion>, found: &mut [Suppression]) {
    let closed = rule_list(closer.rules.iter().copied());
    open.retain_mut(|region| {
        let suppression = &mut found[region.index];
        if suppression.tool.name != closer.directive.tool.name {
            return true;
        }
        region.rules.retain(|rule| !closed.iter().any(|name| name.eq_ignore_ascii_case(rule)));
        let is_closed = closed.is_empty() || region.rules.is_empty() && !suppression.rules.is_empty();
        if let Some(span) = suppression.span.as_mut().filter(|_| is_closed) {
            span.end = span.end.min(closer.comment.range.start).max(span.start);
        }
        !is_closed
    });
}

fn cover(outline: Outline, reading: &Reading) -> Suppression {
    let comment = &reading.comment.range;
    let own_line = || outline.trim(outline.line(comment.start).start..outline.line(comment.end).end);
    let next_line = || outline.line_from(outline.code_after(outline.line(comment.end).end));
    let region = |end: usize| {
        (Scope::Region, outline.line_from(outline.code_after(comment.end)), Some(comment.end..end.max(comment.end)))
    };
    let reach = match reading.reach {
        Reach::LineOrNext | Reach::LineOrItem | Reach::LineOrRegion | Reach::LineOrBlock if !reading.is_alone() => {
            Reach::Line
        }
        other => other,
    };
    let (scope, head, span) = match reach {
        Reach::Line | Reach::Close => (Scope::Line, own_line(), None),
        Reach::Next | Reach::LineOrNext => (Scope::Line, next_line(), None),
        Reach::Previous => {
            (Scope::Line, outline.trim(outline.line(outline.line(comment.start).start.saturating_sub(1))), None)
        }
        Reach::Item | Reach::LineOrItem => (Scope::Item, outline.line_from(outline.item_start(comment.end)), None),
        Reach::Region | Reach::LineOrRegion | Reach::Toggle => region(outline.text.len()),
        Reach::LineOrBlock => region(block_end(outline, comment)),
        Reach::Following(lines) => {
            let mut ends = memchr::memchr_iter(b'\n', &outline.text.as_bytes()[comment.end..]);
            region(ends.nth(lines).map_or(outline.text.len(), |offset| comment.end + offset))
        }
        Reach::File => (Scope::File, 0..0, None),
    };
    // A directive is quoted with its comment's opener, and a later `#` opens a comment of its own.
    let before = reading.before().trim_end();
    let quoted_from = match before.strip_suffix('#') {
        Some(earlier) => reading.comment.body.start + earlier.len(),
        None if before.is_empty() && !reading.before().contains('\n') => comment.start,
        None => reading.range.start,
    };
    let is_whole =
        quoted_from == comment.start && outline.text[reading.range.end..reading.comment.body.end].trim().is_empty();
    let is_one_line = matches!(reading.comment.style, Style::Line | Style::DocLine);
    Suppression {
        tool: reading.directive.tool,
        category: reading.category,
        rules: rule_list(reading.rules.iter().copied()),
        scope,
        reason: reading.reason(),
        carrier: if is_one_line && before.ends_with('#') { quoted_from..comment.end } else { comment.clone() },
        directive: quoted_from..if is_whole { comment.end } else { reading.range.end },
        head,
        span,
        since: reading.directive.since,
        in_place_of: reading.directive.in_place_of,
        window: if reading.comment.style == Style::Markup { Window::None } else { Window::Comment },
    }
}

fn block_end(outline: Outline, comment: &Range<usize>) -> usize {
    let is_indented = outline.line(comment.start).start < comment.start;
    let header = outline.outer_lines(outline.code_after(comment.end)).next().filter(|_| is_indented);
    header.map_or(outline.text.len(), |header| outline.item_end(header))
}
