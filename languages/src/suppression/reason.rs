//! Why a suppression is there, in its author's words.

use std::ops::Range;

use super::prefilter::Sign;
use super::{Comment, Style, Suppression, as_reason};
use crate::{Outline, Source};

/// How many lines of one comment block are followed upwards.
const MAX_BLOCK_LINES: usize = 64;
const MAX_REASON_BYTES: usize = 1024;

#[derive(Clone, Debug, PartialEq)]
pub struct Reason {
    pub text: String,
    /// The comment on the line above, if the reason is that. It may have been written for something else.
    pub comment_above: Option<Range<usize>>,
}

impl Source<'_> {
    /// The directive's own reason, else an ordinary comment beside it, else one on the line above.
    pub fn reason(&self, suppression: &Suppression) -> Option<Reason> {
        let outline = self.outline()?;
        let own = suppression.reason.clone().or_else(|| self.beside(outline, suppression));
        own.map(|text| Reason { text, comment_above: None }).or_else(|| self.above(outline, suppression))
    }

    fn beside(&self, outline: Outline, suppression: &Suppression) -> Option<String> {
        let in_same_comment =
            Comment::at(outline, suppression.carrier.start).and_then(|comment| self.prose(outline, &comment));
        in_same_comment.or_else(|| {
            let ends = [outline.line(suppression.directive.start).end, outline.line(suppression.carrier.end).end];
            let mut trailing = ends.into_iter().filter_map(|end| Comment::at(outline, end.checked_sub(1)?));
            trailing.find_map(|comment| {
                self.prose(outline, &comment).filter(|_| comment.range.start > suppression.carrier.start)
            })
        })
    }

    fn above(&self, outline: Outline, suppression: &Suppression) -> Option<Reason> {
        let comment_above = |at: usize| {
            let line = outline.line(outline.line(at).start.checked_sub(1)?);
            let end = line.start + outline.text[line.clone()].trim_end().trim_end_matches('}').len();
            Comment::at(outline, end.checked_sub(1).filter(|last| *last >= line.start)?)
                .filter(|comment| comment.is_alone(outline))
        };
        let comment = comment_above(suppression.carrier.start)
            .filter(|comment| self.first_directive(outline, comment).is_none())?;
        // Go has no syntax for a doc comment, but begins one with the name that it describes.
        let block = std::iter::successors(Some(comment.clone()), |comment| comment_above(comment.range.start));
        let first_word = outline.text[block.take(MAX_BLOCK_LINES).last()?.body].split_whitespace().next();
        let mut declared = outline.tokens(suppression.head.clone()).take(8).filter(|token| token.is_word());
        let is_doc = matches!(outline.text_after(suppression.head.start), "func" | "type" | "var" | "const")
            && outline.line(suppression.head.start).start == suppression.head.start
            && declared.any(|token| Some(token.text) == first_word);
        let text = self
            .prose(outline, &comment)
            .filter(|_| !is_doc && !outline.text[comment.range.clone()].starts_with("#!"))?;
        Some(Reason { text, comment_above: Some(comment.range) })
    }

    /// What an ordinary comment says before any directive.
    fn prose(&self, outline: Outline, comment: &Comment) -> Option<String> {
        matches!(comment.style, Style::Line | Style::Block | Style::Markup).then_some(())?;
        let prose =
            &outline.text[comment.body.start..self.first_directive(outline, comment).unwrap_or(comment.body.end)];
        as_reason(&prose[..prose.floor_char_boundary(MAX_REASON_BYTES)])
    }

    fn first_directive(&self, outline: Outline, comment: &Comment) -> Option<usize> {
        let body = &outline.text[comment.body.clone()];
        let body = &body[..body.floor_char_boundary(MAX_REASON_BYTES)];
        let hits = self.language()?.suppressions.prefilter().hits(body);
        hits.iter().find(|(_, sign)| matches!(sign, Sign::Directive(_))).map(|(at, _)| comment.body.start + at)
    }
}
