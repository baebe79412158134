//! Splits text into the tokens of brush-parser's grammar.
//!
//! Quoted text, expansions and here-documents are lifted out into [`Piece`]s, and the grammar sees a placeholder for
//! each. brush-parser's own word reader backtracks exponentially on nested substitutions, and ends `$(cat <<EOF …)` at
//! a `)` in the document, which would turn the rest of a commit message into commands.

mod tokens;
mod words;

use std::rc::Rc;

use brush_parser::{ParserOptions, ast};

use self::tokens::Tokens;
use super::MAX_NESTING;

/// Stands on both sides of a piece's index. No command can hold it.
pub(super) const PLACEHOLDER: char = '\0';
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
            } else if is_substitution && !tokens.is_in_block() && self.eat(")") {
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
