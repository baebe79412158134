//! The branches, functions and types around a place.

use std::ops::Range;

use super::blocks::{CONDITIONS, FUNCTIONS, MAX_LEVELS, PLAIN_BLOCKS, STATEMENT_REACH};
use super::{Outline, Token, Truth};

const SHORT_CIRCUITS: &[&str] = &["&&", "||", "??", "?", "and", "or"];

/// Something that stands between a place and the top of the file.
#[derive(Debug, PartialEq)]
pub enum Enclosure {
    /// A branch that may not be taken.
    Condition,
    /// A function, closure or type, by its header.
    Body(Range<usize>),
}

impl<'s> Outline<'s> {
    /// Whether a branch lies between `range` and the function around it.
    pub fn is_conditional(&self, range: Range<usize>) -> bool {
        let is_modifier =
            |token: Token| matches!(token.text, "if" | "unless" | "rescue") && !self.is_always_taken(&token);
        self.is_indented() && self.rest(range.start).any(is_modifier)
            || match self.enclosures(range.start).next() {
                Some(Enclosure::Condition) => true,
                Some(Enclosure::Body(header)) => self.is_compiled_conditionally(header.end..range.start),
                None => false,
            }
    }

    /// Whether an `#if` is open at the end of `range`. Where `#` opens a comment, it opens no such thing.
    fn is_compiled_conditionally(&self, range: Range<usize>) -> bool {
        let lines = self.text.get(range).unwrap_or_default().lines().rev().take(STATEMENT_REACH).map(str::trim_start);
        let mut depths = lines.scan(0, |depth, line| {
            *depth += i32::from(line.starts_with("#if ")) - i32::from(line.starts_with("#endif"));
            Some(*depth)
        });
        self.syntax.line_comment != "#" && depths.any(|depth| depth > 0)
    }

    /// The headers of the functions and types around `at`, innermost first.
    pub fn headers(&self, at: usize) -> impl Iterator<Item = Range<usize>> + use<'s> {
        self.enclosures(at).filter_map(|enclosure| match enclosure {
            Enclosure::Body(header) => Some(header),
            Enclosure::Condition => None,
        })
    }

    /// What lies around `at`, innermost first.
    pub fn enclosures(&self, at: usize) -> impl Iterator<Item = Enclosure> + use<'s> {
        let outline = *self;
        let levels =
            std::iter::successors(Some(Level::Expression(at)), move |level| outline.level_around(level.start()));
        levels.take(MAX_LEVELS).filter_map(move |level| match level {
            Level::Expression(at) => outline.expression_enclosure(at),
            Level::Braces(open) => outline.brace_enclosure(open),
            Level::Indented(header) => outline.indented_enclosure(header),
        })
    }

    fn level_around(&self, at: usize) -> Option<Level> {
        let group = self.group_around(at);
        if self.is_indented() {
            let start = self.lead(at).last().map_or(at, |token| token.start);
            // Deeper than a wrapped list's own elements, a line can only head a block.
            let is_header = |header: &usize| group.is_none_or(|group| *header > group.start);
            if let Some(header) = self.outer_lines(start).next().filter(is_header) {
                return Some(Level::Indented(header));
            }
        }
        group
            .map(|group| if self.is_list(&group) { Level::Expression(group.start) } else { Level::Braces(group.start) })
    }

    fn expression_enclosure(&self, at: usize) -> Option<Enclosure> {
        let lead = self.lead(at);
        for token in lead.iter().take_while(|token| token.text != "{") {
            let is_do_block = token.text == "do" && self.is_indented();
            if self.is_arrow(token) && self.is_arm(at) {
                return Some(Enclosure::Condition);
            } else if self.is_arrow(token) || is_do_block || matches!(token.text, "def" | "lambda") {
                return Some(Enclosure::Body(lead.last()?.start..at));
            } else if self.is_branch(token) || SHORT_CIRCUITS.contains(&token.text) {
                return Some(Enclosure::Condition);
            }
        }
        None
    }

    fn brace_enclosure(&self, open: usize) -> Option<Enclosure> {
        let lead = self.lead(open);
        // Go puts statements in its headers: `if x := f(); x {`.
        let first_on_line = self.tokens(self.line(open).start..open).find(Token::is_word);
        let is_cut_short = lead.last().is_some_and(|first| self.text_before(first.start) == ";");
        let keywords =
            lead.iter().copied().take_while(|token| token.text != "{").chain(first_on_line.filter(|_| is_cut_short));
        for token in keywords {
            if self.is_arrow(&token) && self.is_arm(open) || self.is_branch(&token) {
                return Some(Enclosure::Condition);
            } else if self.is_arrow(&token) || FUNCTIONS.contains(&token.text) {
                break;
            } else if PLAIN_BLOCKS.contains(&token.text) || CONDITIONS.contains(&token.text) && self.is_keyword(&token)
            {
                return None;
            }
        }
        Some(Enclosure::Body(lead.last()?.start..open))
    }

    fn indented_enclosure(&self, line: usize) -> Option<Enclosure> {
        let start = self.lead(line).last().map_or(line, |token| token.start);
        let tokens: Vec<Token> = self.rest(start).collect();
        let opens_body = |token: &Token| matches!(token.text, "def" | "class" | "module" | "do");
        if tokens.iter().any(opens_body) && !PLAIN_BLOCKS.contains(&tokens[0].text) {
            return Some(Enclosure::Body(start..tokens.last()?.end));
        }
        (tokens.first()?.text == "in" || tokens.iter().any(|token| self.is_branch(token)))
            .then_some(Enclosure::Condition)
    }

    fn is_branch(&self, token: &Token) -> bool {
        CONDITIONS.contains(&token.text) && self.is_keyword(token) && !self.is_always_taken(token)
    }

    /// Not a method or a variable of the same name.
    fn is_keyword(&self, token: &Token) -> bool {
        !matches!(self.text_before(token.start), "." | "->" | "::" | "?.")
            && !matches!(self.text_after(token.end), "=" | ":=" | "," | ".")
    }

    /// `if true` and `unless false`.
    fn is_always_taken(&self, keyword: &Token) -> bool {
        let condition = self.rest(keyword.start).skip(1).take_while(|token| !matches!(token.text, "{" | ":" | "then"));
        let condition: Vec<Token> = condition.take(3).collect();
        let range = match (condition.first(), condition.last()) {
            (Some(first), _) if first.text == "(" && !self.is_indented() => first.inside(),
            (Some(first), Some(last)) => first.start..last.end,
            _ => return false,
        };
        matches!((keyword.text, self.truth(range)), ("if", Truth::Always) | ("unless", Truth::Never))
    }

    fn is_arrow(&self, token: &Token) -> bool {
        let has_member_arrow = self.syntax.separators.contains(&"->");
        !self.is_indented() && (token.text == "=>" || token.text == "->" && !has_member_arrow)
    }

    /// Whether `at` stands directly in a `switch`, where an arrow is a branch.
    fn is_arm(&self, at: usize) -> bool {
        let is_switch = |token: &Token| matches!(token.text, "switch" | "when" | "match");
        self.group_around(at)
            .is_some_and(|group| group.text == "{" && self.lead(group.start).iter().take(2).any(is_switch))
    }
}

/// One step outwards from a place.
#[derive(Clone, Copy)]
enum Level {
    /// What precedes this offset in its statement or list element.
    Expression(usize),
    Braces(usize),
    /// The line that heads an indented block.
    Indented(usize),
}

impl Level {
    fn start(&self) -> usize {
        let (Self::Expression(at) | Self::Braces(at) | Self::Indented(at)) = *self;
        at
    }
}
