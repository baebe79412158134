//! Splits text into the tokens of brush-parser's grammar.
//!
//! Quoted text, expansions and here-documents are lifted out into [`Piece`]s, and the grammar sees a placeholder for
//! each. brush-parser's own word reader backtracks exponentially on nested substitutions, and ends `$(cat <<EOF …)` at
//! a `)` in the document, which would turn the rest of a commit message into commands.

use std::rc::Rc;
use std::sync::Arc;

use brush_parser::{ParserOptions, SourcePosition, SourceSpan, Token, ast};

use super::MAX_NESTING;

/// Stands on both sides of a piece's index. No command can hold it.
pub(super) const PLACEHOLDER: char = '\0';
/// The grammar reads a `case` twice when it fails, so the cost doubles with each one that is nested.
const CASE_LEVELS: usize = 8;
const OPERATORS: [&str; 23] = [
    "<<<", "<<-", "&>>", ";;&", "&&", "||", ";;", ";&", "|&", "&>", "<<", ">>", "<&", ">&", "<>", ">|", "&", "|", ";",
    "<", ">", "(", ")",
];

pub(super) enum Piece {
    Quoted(String),
    /// Unquoted text that is kept from the grammar.
    Bare(String),
    /// A double-quoted string or a here-document.
    Sequence(Vec<Piece>),
    Tilde(String),
    /// `${name[index]<operator><operand>}`.
    Parameter {
        name: String,
        index: Option<String>,
        operator: String,
        operand: Vec<Piece>,
    },
    Substitution(ast::Program),
    /// The shell parses these only when it runs them.
    Backquoted(String),
    Process {
        reads: bool,
        program: ast::Program,
    },
    Arithmetic(Vec<Piece>),
}

#[derive(Debug, PartialEq)]
pub(super) enum Failure {
    Syntax,
    TooDeep,
}

pub(super) struct Lexer<'a> {
    pub rest: &'a str,
    pub pieces: &'a mut Vec<Rc<Piece>>,
    pub depth: usize,
}

struct HereDocument {
    delimiter: String,
    expands: bool,
    strips_tabs: bool,
    slot: usize,
}

#[derive(Clone, Copy, PartialEq)]
enum Block {
    Parentheses,
    Keyword,
    /// Between `case` and `in`.
    CaseSubject,
    CasePattern,
    CaseBody,
    /// Inside `[[ ]]`, where operators are only text.
    Test,
    Array,
}

/// The tokens of one program, and as much of the grammar as it takes to split them.
struct Tokens {
    list: Vec<Token>,
    blocks: Vec<Block>,
    at_command: bool,
    /// Where the last `coproc` was dropped from the list.
    coproc: Option<usize>,
    apart: SourceSpan,
}

impl Lexer<'_> {
    /// Parses up to the end of the text or, for a substitution, its closing parenthesis.
    pub fn program(&mut self, is_substitution: bool) -> Result<ast::Program, Failure> {
        let outer_depth = self.depth;
        let mut tokens = Tokens::new();
        let mut documents = Vec::new();
        loop {
            self.depth = outer_depth + 1 + tokens.depth();
            if self.depth > MAX_NESTING {
                return Err(Failure::TooDeep);
            }
            self.rest = self.rest.trim_start_matches([' ', '\t', '\r']);
            if self.rest.is_empty() {
                if is_substitution {
                    return Err(Failure::Syntax);
                }
                break;
            } else if self.eat("\\\n") || self.eat("\\\r\n") {
            } else if self.rest.starts_with('#') {
                self.rest = &self.rest[self.rest.find('\n').unwrap_or(self.rest.len())..];
            } else if self.eat("\n") {
                tokens.operator("\n");
                for document in documents.drain(..) {
                    self.here_document(document, is_substitution)?;
                }
            } else if is_substitution && tokens.blocks.is_empty() && self.eat(")") {
                break;
            } else if let Some(arithmetic) = self.arithmetic_command(&tokens)? {
                let words: &[&str] = if tokens.last() == "for" { &["_", "in"] } else { &[":"] };
                words.iter().for_each(|word| tokens.word((*word).to_owned()));
                tokens.word(arithmetic);
                if self.rest.trim_start_matches(' ').starts_with("do") {
                    tokens.operator(";");
                }
            } else if let Some(operator) = self.operator() {
                tokens.operator(operator);
                if matches!(operator, "<<" | "<<-") {
                    let document = self.here_document_head(operator == "<<-")?;
                    for word in ["END".to_owned(), placeholder(document.slot), "END".to_owned()] {
                        tokens.word(word);
                    }
                    documents.push(document);
                }
            } else {
                let word = self.word()?;
                let is_descriptor = word.len() < 5 && word.bytes().all(|byte| byte.is_ascii_digit());
                if is_descriptor && self.rest.starts_with(['<', '>']) {
                    tokens.descriptor(word);
                } else if word.ends_with('=') && self.eat("(") {
                    tokens.word(word);
                    tokens.open_array();
                } else {
                    tokens.word(word);
                }
            }
        }
        self.depth = outer_depth;
        brush_parser::parse_tokens(&tokens.list, &ParserOptions::default()).map_err(|_| Failure::Syntax)
    }

    pub fn eat(&mut self, prefix: &str) -> bool {
        self.rest.strip_prefix(prefix).map(|rest| self.rest = rest).is_some()
    }

    pub fn lift(&mut self, piece: Piece) -> String {
        self.pieces.push(Rc::new(piece));
        placeholder(self.pieces.len() - 1)
    }

    fn operator(&mut self) -> Option<&'static str> {
        if !self.rest.starts_with(['<', '>', '&', '|', ';', '(', ')']) || self.at_process_substitution() {
            return None;
        }
        OPERATORS.into_iter().find(|operator| self.eat(operator))
    }

    fn arithmetic_command(&mut self, tokens: &Tokens) -> Result<Option<String>, Failure> {
        if !(tokens.at_command || tokens.last() == "for") || !self.at_arithmetic() {
            return Ok(None);
        }
        let piece = self.arithmetic()?;
        Ok(Some(self.lift(piece)))
    }

    fn here_document_head(&mut self, strips_tabs: bool) -> Result<HereDocument, Failure> {
        self.rest = self.rest.trim_start_matches([' ', '\t']);
        let mut quote = None;
        let end = self.rest.find(|character: char| {
            match quote {
                Some(open) if open == character => quote = None,
                None if matches!(character, '\'' | '"') => quote = Some(character),
                _ => {}
            }
            quote.is_none() && (character.is_ascii_whitespace() || "<>&|;()".contains(character))
        });
        let (written, rest) = self.rest.split_at(end.unwrap_or(self.rest.len()));
        if written.is_empty() || quote.is_some() {
            return Err(Failure::Syntax);
        }
        self.rest = rest;
        self.lift(Piece::Quoted(String::new()));
        let delimiter = brush_parser::unquote_str(written);
        Ok(HereDocument { expands: delimiter == written, delimiter, strips_tabs, slot: self.pieces.len() - 1 })
    }

    /// As in bash, the end of the text also ends the document.
    fn here_document(&mut self, document: HereDocument, in_substitution: bool) -> Result<(), Failure> {
        let mut body = String::new();
        while !self.rest.is_empty() {
            let text = if document.strips_tabs { self.rest.trim_start_matches('\t') } else { self.rest };
            let (line, rest) = text.split_at(memchr::memchr(b'\n', text.as_bytes()).map_or(text.len(), |at| at + 1));
            self.rest = rest;
            match line.strip_prefix(&document.delimiter) {
                Some("" | "\n" | "\r\n") => break,
                Some(after) if in_substitution && after.starts_with(')') => {
                    self.rest = &text[document.delimiter.len()..];
                    break;
                }
                _ => body.push_str(line),
            }
        }
        let piece = if document.expands {
            Piece::Sequence(Lexer { rest: &body, pieces: self.pieces, depth: self.depth }.expanding_text(None)?)
        } else {
            Piece::Quoted(body)
        };
        self.pieces[document.slot] = Rc::new(piece);
        Ok(())
    }
}

fn placeholder(index: usize) -> String {
    format!("{PLACEHOLDER}{index}{PLACEHOLDER}")
}

impl Tokens {
    fn new() -> Self {
        let position = |index| Arc::new(SourcePosition { index, line: 1, column: 1 });
        let apart = SourceSpan { start: position(0), end: position(1) };
        Self { list: Vec::new(), blocks: Vec::new(), at_command: true, coproc: None, apart }
    }

    fn depth(&self) -> usize {
        self.blocks.iter().map(|block| if *block == Block::CaseBody { CASE_LEVELS } else { 1 }).sum()
    }

    fn last(&self) -> &str {
        self.list.last().map_or("", Token::to_str)
    }

    /// The grammar knows a descriptor by its ending where the next token starts.
    fn descriptor(&mut self, number: String) {
        let touching = SourceSpan { start: self.apart.start.clone(), end: self.apart.start.clone() };
        self.list.push(Token::Word(number, touching));
    }

    fn open_array(&mut self) {
        self.blocks.push(Block::Array);
        self.push_operator("(");
    }

    fn push_operator(&mut self, operator: &str) {
        self.list.push(Token::Operator(operator.to_owned(), self.apart.clone()));
    }

    fn become_block(&mut self, block: Block) {
        self.blocks.pop();
        self.blocks.push(block);
    }

    fn operator(&mut self, operator: &str) {
        match (self.blocks.last(), operator) {
            (Some(Block::Test), _) | (Some(Block::Array), "\n") => return,
            (Some(Block::CasePattern), ")") => self.become_block(Block::CaseBody),
            (Some(Block::CasePattern), _) => {}
            (Some(Block::CaseBody), ";;" | ";&" | ";;&") => self.become_block(Block::CasePattern),
            (_, "(") => {
                // Two in a row would be taken for arithmetic.
                if self.last() == "(" {
                    self.push_operator("\n");
                }
                self.blocks.push(Block::Parentheses);
            }
            (Some(Block::Parentheses | Block::Array), ")") => drop(self.blocks.pop()),
            _ => {}
        }
        self.at_command = !operator.contains(['<', '>']);
        self.push_operator(operator);
    }

    fn word(&mut self, mut word: String) {
        if word == "{" && self.coproc.take().is_some_and(|at| at + 1 == self.list.len()) {
            // The word before was the coprocess's name.
            self.at_command = self.list.pop().is_some();
        }
        let names_function = self.last() == "function";
        let at_command = std::mem::replace(&mut self.at_command, names_function);
        match (self.blocks.last(), word.as_str()) {
            (Some(Block::Test), "]]") | (Some(Block::CasePattern), "esac") => drop(self.blocks.pop()),
            (Some(Block::CaseSubject), "in") => self.become_block(Block::CasePattern),
            (Some(Block::Test | Block::CaseSubject | Block::CasePattern | Block::Array), _) => {}
            (_, "--") if at_command && matches!(self.last(), "time" | "-p") => return self.at_command = true,
            (_, "-p") if self.last() == "time" => self.at_command = true,
            _ if !at_command => {}
            (_, "coproc") => return (self.coproc, self.at_command) = (Some(self.list.len()), true),
            (_, "[[") => {
                self.blocks.push(Block::Test);
                word = "test".to_owned();
            }
            (_, "case") => self.blocks.push(Block::CaseSubject),
            (_, "for" | "select") => {
                self.blocks.push(Block::Keyword);
                word = "for".to_owned();
            }
            (_, "if" | "while" | "until" | "{") => {
                self.blocks.push(Block::Keyword);
                self.at_command = true;
            }
            (_, "then" | "else" | "elif" | "do" | "!" | "time") => self.at_command = true,
            (Some(Block::Keyword), "fi" | "done" | "}") | (Some(Block::CaseBody), "esac") => {
                self.blocks.pop();
                self.at_command = true;
            }
            _ => {}
        }
        self.list.push(Token::Word(word, self.apart.clone()));
    }
}
