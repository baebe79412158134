//! Where statements and items begin and end.

use std::ops::Range;

use super::{Attributes, Outline, Statements, Token, TokenKind};

/// How many tokens of one statement are followed, each bracket group counting as one.
pub(super) const STATEMENT_REACH: usize = 128;
pub(super) const MAX_LEVELS: usize = 64;

pub(super) const CONDITIONS: &[&str] = &[
    "if", "else", "elif", "elsif", "elseif", "unless", "guard", "switch", "select", "case", "when", "match", "catch",
    "except", "rescue",
];
pub(super) const PLAIN_BLOCKS: &[&str] = &[
    "for",
    "foreach",
    "while",
    "until",
    "try",
    "do",
    "begin",
    "finally",
    "ensure",
    "with",
    "using",
    "lock",
    "synchronized",
    "repeat",
];
pub(super) const FUNCTIONS: &[&str] = &["function", "func", "fun", "fn", "def", "lambda"];
const TYPES: &[&str] = &[
    "class",
    "struct",
    "enum",
    "interface",
    "trait",
    "object",
    "module",
    "mod",
    "impl",
    "record",
    "extension",
    "protocol",
    "type",
];

impl<'s> Outline<'s> {
    /// The tokens of the statement, or list element, before `at`. Nearest first.
    pub fn lead(&self, at: usize) -> Vec<Token<'s>> {
        let (is_listed, mut next) = (self.is_in_list(at), self.token_after(at));
        let continues =
            |token: &Token<'s>| next.replace(*token).is_none_or(|next| !self.breaks(token, &next, is_listed));
        self.siblings_before(at).take(STATEMENT_REACH).take_while(continues).collect()
    }

    /// The tokens of the statement, or list element, from `at` on.
    pub fn rest(&self, at: usize) -> impl Iterator<Item = Token<'s>> + use<'s> {
        let (outline, is_listed, mut previous) = (*self, self.is_in_list(at), None);
        let continues = move |token: &Token<'s>| {
            previous.replace(*token).is_none_or(|last| !outline.breaks(&last, token, is_listed))
        };
        self.siblings_after(at).take(STATEMENT_REACH).take_while(continues)
    }

    /// Where the statement that holds `at` begins, outside any parentheses.
    pub fn statement_start(&self, at: usize) -> usize {
        let outermost =
            self.groups_around(at).take_while(|group| self.is_list(group)).last().map_or(at, |group| group.start);
        self.lead(outermost).last().map_or(outermost, |token| token.start)
    }

    pub fn statement_end(&self, start: usize) -> usize {
        self.rest(start).last().map_or(start, |token| token.end)
    }

    /// Where the item or statement that begins at `start` ends, its body included.
    pub fn item_end(&self, start: usize) -> usize {
        if !self.is_code(start) && self.literal_at(start).is_none_or(|literal| literal.start < start) {
            return self.line(start).end;
        }
        let end = self.statement_end(start);
        if !self.is_indented() {
            return end;
        }
        let lines = self.layout.lines(self.text);
        let Some(index) = self.line_index(start) else { return end };
        let next =
            lines[index + 1..].iter().find(|line| line.indent <= lines[index].indent && line.start as usize >= end);
        end.max(self.trim(start..next.map_or(self.text.len(), |line| line.start as usize)).end)
    }

    /// Where the first code after `at` begins that is not an attribute.
    pub fn item_start(&self, at: usize) -> usize {
        let mut at = self.code_after(at);
        for _ in 0..MAX_LEVELS {
            match self.attribute_end(at) {
                Some(end) => at = self.code_after(end),
                None => break,
            }
        }
        at
    }

    /// The first byte from `at` on that is no white space or comment, in markup too.
    pub fn code_after(&self, mut at: usize) -> usize {
        let bytes = self.text.as_bytes();
        for _ in 0..STATEMENT_REACH {
            at = bytes.len() - bytes[at..].trim_ascii_start().len();
            // In JSX a comment stands in braces of its own.
            let is_wrapper = match bytes.get(at) {
                Some(b'{') => self.comment_at(at + 1).is_some(),
                Some(b'}') => at > 0 && self.comment_at(at - 1).is_some(),
                _ => false,
            };
            match self.comment_at(at) {
                Some(comment) => at = comment.end,
                None if is_wrapper && !self.is_code(at) => at += 1,
                None => break,
            }
        }
        at
    }

    fn attribute_end(&self, at: usize) -> Option<usize> {
        let first = *self.text.as_bytes().get(at).filter(|_| self.is_code(at))?;
        match (self.syntax.attributes, first) {
            (Attributes::At, b'@') => {
                let mut name = self.siblings_after(at + 1).next()?;
                if self.text[name.end..].starts_with(':') {
                    name = self.siblings_after(name.end + 1).next()?;
                }
                Some(if name.is_word() { self.chain(name.start).range.end } else { name.end })
            }
            (Attributes::HashBracket, b'#') | (Attributes::Bracket, b'[') => {
                self.siblings_after(at).take(3).find(|token| token.text == "[").map(|group| group.end)
            }
            _ => None,
        }
    }

    /// The lines above `at` that are indented less and less, by where their code begins.
    pub fn outer_lines(&self, at: usize) -> impl Iterator<Item = usize> + use<'s> {
        let lines = self.layout.lines(self.text);
        let parent = move |index: &usize| lines[*index].parent.map(|parent| parent as usize);
        let parents = std::iter::successors(self.line_index(at).as_ref().and_then(parent), parent);
        parents.take(MAX_LEVELS).map(move |index| lines[index].start as usize)
    }

    fn line_index(&self, at: usize) -> Option<usize> {
        self.layout.lines(self.text).partition_point(|line| line.start as usize <= at).checked_sub(1)
    }

    /// The name that a line declares: a function's, a type's or a test's title.
    pub fn declared_name(&self, line: Range<usize>) -> Option<&'s str> {
        let tokens: Vec<Token> = self.tokens(line).take(24).collect();
        let first = tokens.iter().find(|token| token.is_word())?.text;
        if CONDITIONS.contains(&first) || PLAIN_BLOCKS.contains(&first) || first == "return" {
            return None;
        }
        let is_keyword = |token: &Token| FUNCTIONS.contains(&token.text) || TYPES.contains(&token.text);
        let called =
            tokens.windows(3).find(|three| three[0].is_word() && !is_keyword(&three[0]) && three[1].text == "(");
        let called = called.map(|three| if three[2].kind == TokenKind::Literal { three[2] } else { three[0] });
        let declared = tokens.windows(2).find(|two| TYPES.contains(&two[0].text) && two[1].is_word()).map(|two| two[1]);
        let is_title = |two: &&[Token]| {
            is_keyword(&two[0]) && two[1].is_word() || two[0].is_word() && two[1].kind == TokenKind::Literal
        };
        let name = declared.or(called).or_else(|| tokens.windows(2).find(is_title).map(|two| two[1]))?;
        Some(name.text.trim_matches(['"', '\'', '`']))
    }

    /// Whether indentation makes the blocks.
    pub(super) fn is_indented(&self) -> bool {
        self.syntax.statements == Statements::IndentedLines
    }

    fn is_in_list(&self, at: usize) -> bool {
        self.group_around(at).is_some_and(|group| self.is_list(&group))
    }

    /// Whether a group holds elements, not statements.
    pub(super) fn is_list(&self, group: &Token) -> bool {
        group.text != "{" || !self.syntax.has_brace_blocks
    }

    /// Whether one statement, or list element, ends between two neighbours.
    fn breaks(&self, last: &Token, next: &Token, is_listed: bool) -> bool {
        let has_newline = !self.is_on_one_line(last.end..next.start);
        let is_indented = self.is_indented();
        match (last.text, next.text) {
            (";", _) => true,
            (",", _) => is_listed || has_newline && !is_indented,
            _ if is_listed => false,
            (_, "." | "?." | "&." | "&&" | "||" | "??" | "?" | ";" | ",") => false,
            (_, "else" | "catch" | "finally" | "{" | ":") if !is_indented => false,
            ("{", _) if !is_indented => has_newline || next.is_word() && !matches!(next.text, "from" | "as" | "in"),
            _ if !has_newline || self.syntax.statements == Statements::Semicolons => false,
            ("=" | "." | "&&" | "||" | "??" | "=>" | "->" | "\\" | "and" | "or" | "==" | "!=", _) => false,
            ("else", _) => is_indented,
            ("(", _) => is_indented || !matches!(self.text_before(last.start), "if" | "for" | "while"),
            _ => true,
        }
    }
}
