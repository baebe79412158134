//! The grammar of directives in comments, as data, and the reader for it.

use std::ops::Range;

use super::{Category, Comment, Style, Tool, as_reason};
use crate::Outline;
use crate::syntax::is_word_byte;

/// How far a directive's own text is followed. It keeps a comment full of markers linear.
const MAX_DIRECTIVE_BYTES: usize = 8 << 10;

#[derive(Clone, Copy)]
pub(crate) struct Directive {
    pub tool: &'static Tool,
    pub category: Category,
    /// Literal text, in which a space stands for some white space and `~` for any or none.
    pattern: &'static str,
    reach: Reach,
    place: Place,
    /// Empty means any comment.
    styles: &'static [Style],
    ids: Ids,
    needs_ids: bool,
    ignores_case: bool,
    is_prefix: bool,
    /// Has the last word on the reading. `false` means that this is no directive.
    quirk: fn(&mut Reading) -> bool,
    pub since: u32,
    pub in_place_of: &'static [&'static str],
}

/// What a directive applies to. The `LineOr` forms apply to their line when code precedes them on it.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Reach {
    Line,
    Next,
    /// So many lines after it.
    Following(usize),
    Previous,
    Item,
    Region,
    File,
    LineOrNext,
    LineOrItem,
    LineOrRegion,
    /// The rest of the indented block, unless it is closed sooner.
    LineOrBlock,
    /// Closes the same tool's regions.
    Close,
    /// Opens a region, or closes the one that is open.
    Toggle,
}

/// Where in its comment a directive must stand.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Place {
    Start,
    /// At the start, with nothing after it.
    Whole,
    /// At the start of any line of the comment.
    LineStart,
    /// After any `#`.
    Segment,
    Any,
}

/// How rule ids follow the pattern. The text holds the characters that may introduce them; if empty, none does.
#[derive(Clone, Copy)]
pub(crate) enum Ids {
    None,
    Commas(&'static str),
    /// Split by spaces or commas.
    Spaces(&'static str),
    /// As `Spaces`, but only words such as `F401`, so that free text can follow.
    Codes(&'static str),
    /// In the brackets that this character opens.
    Within(char),
}

/// One directive as it was read.
pub(crate) struct Reading<'s> {
    pub outline: Outline<'s>,
    pub directive: &'static Directive,
    pub comment: Comment,
    /// From the pattern to the end of what belongs to the directive.
    pub range: Range<usize>,
    pub rules: Vec<&'s str>,
    /// What follows the ids.
    pub rest: &'s str,
    pub reach: Reach,
    pub category: Category,
}

impl Directive {
    pub const fn new(tool: &'static Tool, category: Category, pattern: &'static str, reach: Reach) -> Self {
        Self {
            tool,
            category,
            pattern,
            reach,
            place: Place::Start,
            styles: &[],
            ids: Ids::None,
            needs_ids: false,
            ignores_case: false,
            is_prefix: false,
            quirk: |_| true,
            since: 1,
            in_place_of: &[],
        }
    }

    /// Another directive of the same tool, written the same way.
    pub const fn like(self, pattern: &'static str, reach: Reach) -> Self {
        Self { pattern, reach, needs_ids: self.needs_ids && !matches!(reach, Reach::Close), ..self }
    }

    pub const fn at(self, place: Place) -> Self {
        Self { place, ..self }
    }

    pub const fn only_in(self, styles: &'static [Style]) -> Self {
        Self { styles, ..self }
    }

    pub const fn ids(self, ids: Ids) -> Self {
        Self { ids, needs_ids: false, ..self }
    }

    pub const fn needs(self, ids: Ids) -> Self {
        Self { ids, needs_ids: true, ..self }
    }

    pub const fn any_case(self) -> Self {
        Self { ignores_case: true, ..self }
    }

    /// The tool does not look at what follows the pattern.
    pub const fn as_prefix(self) -> Self {
        Self { is_prefix: true, ..self }
    }

    /// See [`super::Suppression::in_place_of`].
    pub const fn in_place_of(self, stricter: &'static [&'static str]) -> Self {
        Self { in_place_of: stricter, ..self }
    }

    pub const fn quirk(self, quirk: fn(&mut Reading) -> bool) -> Self {
        Self { quirk, ..self }
    }

    /// As people write it. `None` if it only closes a region.
    pub(super) fn spelling(&self) -> Option<String> {
        let spaced = self.pattern.replace('~', " ").replace(" :", ":").replace(" =", "=").replace("= ", "=");
        (self.reach != Reach::Close).then(|| spaced.trim().to_owned())
    }

    /// The literal text that it begins with.
    pub(super) fn stem(&self) -> &'static str {
        // One space after a short word is taken literally, because the word alone would match everywhere.
        let end =
            self.pattern.char_indices().find(|(at, character)| *character == '~' || *character == ' ' && *at >= 4);
        &self.pattern[..end.map_or(self.pattern.len(), |(at, _)| at)]
    }

    /// Where the pattern ends, if it stands at `start`.
    pub(super) fn end_at(&self, text: &[u8], start: usize) -> Option<usize> {
        let byte = |at: usize| text.get(at).copied().unwrap_or(0);
        let mut at = start;
        for wanted in self.pattern.bytes() {
            let spaces = || {
                text[at..]
                    .iter()
                    .take_while(|byte| byte.is_ascii_whitespace() && (wanted == b' ' || **byte != b'\n'))
                    .count()
            };
            at += match wanted {
                b'~' => spaces(),
                b' ' => Some(spaces()).filter(|count| *count > 0)?,
                _ if byte(at) == wanted || self.ignores_case && byte(at).eq_ignore_ascii_case(&wanted) => 1,
                _ => return None,
            };
        }
        let is_glued = |a: u8, b: u8| is_word_byte(a) && is_word_byte(b);
        let runs_on = is_glued(byte(at - 1), byte(at)) || byte(at) == b'-' && is_glued(byte(at - 1), byte(at + 1));
        (!is_glued(byte(start.wrapping_sub(1)), byte(start)) && (self.is_prefix || !runs_on)).then_some(at)
    }

    fn is_placed(&self, text: &str, comment: &Comment, at: usize) -> bool {
        let before = text[comment.body.start..at].trim_end_matches([' ', '\t']);
        let is_styled =
            if self.styles.is_empty() { comment.style != Style::Pragma } else { self.styles.contains(&comment.style) };
        is_styled
            && match self.place {
                Place::Start | Place::Whole => before.trim_end().is_empty(),
                Place::LineStart => {
                    before.trim_end_matches([' ', '\t', '*']).bytes().last().is_none_or(|byte| byte == b'\n')
                }
                Place::Segment => before.is_empty() || before.ends_with('#'),
                Place::Any => true,
            }
    }

    /// `limit` is where the comment's next directive begins.
    fn read<'s>(
        &'static self,
        outline: Outline<'s>,
        comment: &Comment,
        at: usize,
        limit: usize,
    ) -> Option<Reading<'s>> {
        let text = outline.text;
        let after = self.end_at(text.as_bytes(), at).filter(|after| *after <= limit)?;
        let mut own = &text[after..text.floor_char_boundary(limit.min(after + MAX_DIRECTIVE_BYTES))];
        if self.place != Place::Start && self.place != Place::Whole {
            own = own.split('\n').next().unwrap_or_default();
        }
        let (rules, rest) = self.ids.read(own);
        if self.needs_ids && rules.is_empty() || self.place == Place::Whole && !own.trim().is_empty() {
            return None;
        }
        let range = at..after + own.trim_end_matches([' ', '\t', '\n', '#']).len();
        let (reach, category) = (self.reach, self.category);
        let mut reading =
            Reading { outline, directive: self, comment: comment.clone(), range, rules, rest, reach, category };
        (self.quirk)(&mut reading).then_some(reading)
    }
}

impl Reading<'_> {
    pub fn is_alone(&self) -> bool {
        self.comment.is_alone(self.outline)
    }

    /// The comment's text before the directive.
    pub fn before(&self) -> &str {
        &self.outline.text[self.comment.body.start..self.range.start]
    }

    pub fn reason(&self) -> Option<String> {
        as_reason(self.rest)
    }
}

impl Ids {
    fn read(self, text: &str) -> (Vec<&str>, &str) {
        let introducers = match self {
            Self::None => return (Vec::new(), text),
            Self::Within(open) => {
                let list = text.trim_start().strip_prefix(open).and_then(|list| list.split_once([']', ')']));
                let Some((list, rest)) = list else { return (Vec::new(), text) };
                return (list.split([',', ' ', '"', '\'']).filter(|id| !id.is_empty()).collect(), rest);
            }
            Self::Commas(introducers) | Self::Spaces(introducers) | Self::Codes(introducers) => introducers,
        };
        let introduced =
            text.trim_start().strip_prefix(|character| character != ' ' && introducers.contains(character));
        let Some(mut rest) = introduced.or((introducers.is_empty() || introducers.contains(' ')).then_some(text))
        else {
            return (Vec::new(), text);
        };
        let mut ids = Vec::new();
        loop {
            let next = rest.trim_start_matches([' ', '\t', '\n', ',']);
            let is_separated =
                ids.is_empty() || !matches!(self, Self::Commas(_)) || rest[..rest.len() - next.len()].contains(',');
            let is_id_part = |character: char| character.is_ascii_alphanumeric() || "_-./@:=*\\$".contains(character);
            let id = next[..next.find(|character| !is_id_part(character)).unwrap_or(next.len())]
                .trim_end_matches(['.', ':', '-']);
            let is_code = id.ends_with(|character: char| character.is_ascii_digit()) || id.contains('_');
            let is_id =
                id.starts_with(|character: char| character.is_ascii_alphanumeric() || "@_*".contains(character));
            if !is_separated || !is_id || matches!(self, Self::Codes(_)) && !is_code {
                return (ids, rest);
            }
            ids.push(id);
            rest = &next[id.len()..];
        }
    }
}

/// Reads the hits that lie in comments. They come in the order of the file.
pub(super) fn read_all<'s>(outline: Outline<'s>, hits: &[(usize, &'static Directive)]) -> Vec<Reading<'s>> {
    let (mut readings, mut hits) = (Vec::new(), hits);
    while let Some((first, _)) = hits.first() {
        let Some(comment) = Comment::at(outline, *first).filter(|comment| comment.body.contains(first)) else {
            hits = &hits[1..];
            continue;
        };
        let own;
        (own, hits) = hits.split_at(hits.partition_point(|(at, _)| *at < comment.body.end));
        let mut placed: Vec<_> =
            own.iter().filter(|(at, directive)| directive.is_placed(outline.text, &comment, *at)).collect();
        // Backwards, so that each knows where the next begins. Of two at one place, the longer is tried first.
        placed.sort_by_key(|(at, directive)| (*at, directive.pattern.len()));
        let (mut limit, count) = (comment.body.end, readings.len());
        for (at, directive) in placed.into_iter().rev() {
            if let Some(reading) = directive.read(outline, &comment, *at, limit) {
                readings.push(reading);
                limit = *at;
            }
        }
        readings[count..].reverse();
    }
    readings
}

/// Splits a list of settings at the commas that lie in no brackets or quotes.
pub(crate) fn split_outside_brackets(text: &str) -> impl Iterator<Item = &str> {
    let (mut depth, mut is_quoted) = (0, false);
    text.split(move |character| {
        is_quoted ^= character == '"';
        depth += i32::from("[{".contains(character)) - i32::from("]}".contains(character));
        character == ',' && depth == 0 && !is_quoted
    })
}
