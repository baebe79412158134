//! Statements, items and the blocks around a place.

use std::ops::Range;

use super::{Attributes, Outline, Statements, Token, TokenKind, Truth};

/// How many tokens of one statement are followed, each bracket group counting as one.
const STATEMENT_REACH: usize = 128;
const MAX_LEVELS: usize = 64;

const CONDITIONS: &[&str] = &[
    "if", "else", "elif", "elsif", "elseif", "unless", "guard", "switch", "select", "case", "when", "match", "catch",
    "except", "rescue",
];
const SHORT_CIRCUITS: &[&str] = &["&&", "||", "??", "?", "and", "or"];
const PLAIN_BLOCKS: &[&str] = &[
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
const FUNCTIONS: &[&str] = &["function", "func", "fun", "fn", "def", "lambda"];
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

/// Something that stands between a place and the top of the file.
#[derive(Debug, PartialEq)]
pub enum Enclosure {
    /// A branch that may not be taken.
    Condition,
    /// A function, closure or type, by its header.
    Body(Range<usize>),
}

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
        if self.syntax.statements != Statements::IndentedLines {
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

    /// Whether a branch lies between `range` and the function around it.
    pub fn is_conditional(&self, range: Range<usize>) -> bool {
        let is_modifier =
            |token: Token| matches!(token.text, "if" | "unless" | "rescue") && !self.is_always_taken(&token);
        self.syntax.statements == Statements::IndentedLines && self.rest(range.start).any(is_modifier)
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
        if self.syntax.statements == Statements::IndentedLines {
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
            let is_do_block = token.text == "do" && self.syntax.statements == Statements::IndentedLines;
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
            (Some(first), _) if first.text == "(" && self.syntax.statements != Statements::IndentedLines => {
                first.inside()
            }
            (Some(first), Some(last)) => first.start..last.end,
            _ => return false,
        };
        matches!((keyword.text, self.truth(range)), ("if", Truth::Always) | ("unless", Truth::Never))
    }

    fn is_arrow(&self, token: &Token) -> bool {
        let has_member_arrow = self.syntax.separators.contains(&"->");
        self.syntax.statements != Statements::IndentedLines
            && (token.text == "=>" || token.text == "->" && !has_member_arrow)
    }

    /// Whether `at` stands directly in a `switch`, where an arrow is a branch.
    fn is_arm(&self, at: usize) -> bool {
        let is_switch = |token: &Token| matches!(token.text, "switch" | "when" | "match");
        self.group_around(at)
            .is_some_and(|group| group.text == "{" && self.lead(group.start).iter().take(2).any(is_switch))
    }

    fn is_in_list(&self, at: usize) -> bool {
        self.group_around(at).is_some_and(|group| self.is_list(&group))
    }

    /// Whether a group holds elements, not statements.
    fn is_list(&self, group: &Token) -> bool {
        group.text != "{" || !self.syntax.has_brace_blocks
    }

    /// Whether one statement, or list element, ends between two neighbours.
    fn breaks(&self, last: &Token, next: &Token, is_listed: bool) -> bool {
        let has_newline = !self.is_on_one_line(last.end..next.start);
        let is_indented = self.syntax.statements == Statements::IndentedLines;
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
