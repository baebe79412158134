//! tree-sitter has the last word on each candidate: in its window, or failing that in the whole file.

use std::ops::Range;

use rayon::prelude::*;
use rustc_hash::FxHashMap;
use tree_sitter::Tree;

use super::Suppression;
use crate::{Outline, Source};

/// Fewer windows are parsed sooner than another thread wakes.
const PARALLEL_WINDOWS: usize = 48;
/// Of a longer comment, the window holds the two ends.
const MAX_COMMENT_BYTES: usize = 256;

/// What must be parsed to confirm a candidate.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Window {
    /// A comment in markup, for which there is no grammar.
    None,
    Comment,
    Attribute,
    Call,
}

/// Those of `candidates` at which the syntax tree has a comment, an attribute or a call.
pub fn confirmed<'s>(source: &Source, candidates: Vec<&'s Suppression>) -> Vec<&'s Suppression> {
    let Some((outline, grammar)) = candidates.first().and_then(|_| source.outline().zip(source.grammar())) else {
        return candidates;
    };
    // One comment may hold any number of directives.
    let by_carrier = || candidates.chunk_by(|a, b| (&a.carrier, a.window) == (&b.carrier, b.window));
    let windows: Vec<Option<(String, usize, bool)>> =
        by_carrier().map(|group| window(outline, group[0]).filter(|_| !source.is_parsed_whole())).collect();
    let mut verdicts = FxHashMap::default();
    verdicts.extend(windows.iter().flatten().map(|window| (window, false)));
    let judge = |((text, at, is_comment), verdict): (&&(String, usize, bool), &mut bool)| {
        *verdict = crate::parse(&grammar, text)
            .is_some_and(|tree| carries(&tree, outline, *at..*at + 1, *is_comment) == Some(true));
    };
    if verdicts.len() < PARALLEL_WINDOWS {
        verdicts.iter_mut().for_each(judge);
    } else {
        verdicts.iter_mut().collect::<Vec<_>>().into_par_iter().for_each(judge);
    }
    let real = by_carrier().zip(&windows).filter(|(group, window)| {
        let (candidate, is_confirmed) = (group[0], window.as_ref().is_some_and(|window| verdicts[window]));
        let is_comment = candidate.window == Window::Comment;
        // Where the grammar fails on valid code or leaves a macro unparsed, the outline's reading stands.
        let in_file = |tree| carries(tree, outline, candidate.carrier.clone(), is_comment) != Some(false);
        is_confirmed || candidate.window == Window::None || source.tree().is_none_or(in_file)
    });
    real.flat_map(|(group, _)| group).copied().collect()
}

/// The carrier as a file of its own, without bodies; where it begins in that; and whether it is a comment.
fn window(outline: Outline, candidate: &Suppression) -> Option<(String, usize, bool)> {
    let (frame, text, carrier) = (&outline.syntax.window, outline.text, candidate.carrier.clone());
    let (before, after) = match candidate.window {
        Window::None => return None,
        Window::Comment => ("", "\n"),
        Window::Attribute => ("", frame.after_attribute),
        Window::Call => frame.around_call,
    };
    let mut window = [frame.file_start, before].concat();
    let start = window.len();
    if candidate.window != Window::Comment {
        push_without_bodies(outline, carrier, &mut window);
    } else if carrier.len() > MAX_COMMENT_BYTES && !is_nested(&text[carrier.clone()]) {
        window.extend([
            &text[carrier.start..text.floor_char_boundary(carrier.start + 8)],
            " ",
            &text[text.ceil_char_boundary(carrier.end - 8)..carrier.end],
        ]);
    } else {
        window.push_str(&text[carrier]);
    }
    window.push_str(after);
    Some((window, start, candidate.window == Window::Comment))
}

/// Cutting the middle out of such a comment could leave it unbalanced.
fn is_nested(comment: &str) -> bool {
    comment.strip_prefix("/*").is_some_and(|rest| rest.contains("/*"))
}

fn push_without_bodies(outline: Outline, range: Range<usize>, window: &mut String) {
    let (mut copied, mut from) = (range.start, range.start);
    while let Some(open) = outline.text.get(from..range.end).and_then(|rest| rest.find('{')).map(|offset| from + offset)
    {
        from = open + 1;
        if let Some(body) = outline.is_code(open).then(|| outline.siblings_after(open).next()).flatten() {
            window.push_str(&outline.text[copied..from]);
            copied = body.inside().end.min(range.end);
            from = copied;
        }
    }
    window.push_str(&outline.text[copied..range.end]);
}

/// Whether a node of the right kind begins where the carrier does. `None` if the tree cannot say.
fn carries(tree: &Tree, outline: Outline, carrier: Range<usize>, is_comment: bool) -> Option<bool> {
    let (mut cursor, mut is_opaque) = (tree.walk(), tree.root_node().is_error());
    while cursor.goto_first_child_for_byte(carrier.start).is_some() {
        let node = cursor.node();
        let kind = node.kind();
        let is_carrier = if is_comment {
            kind.ends_with("comment")
                || (kind.starts_with('#') || kind.starts_with("preproc")) && outline.syntax.preprocessor.is_some()
        } else {
            outline.syntax.carrier_kinds.contains(&kind) && node.start_byte() >= carrier.start
        };
        if is_carrier {
            return Some(true);
        }
        is_opaque |= node.is_error() || kind == "token_tree" || node.has_error() && node.start_byte() >= carrier.start;
    }
    (!is_opaque).then_some(false)
}
