//! The list of tokens, which keeps track of the blocks that are open.

use std::sync::Arc;

use brush_parser::{SourcePosition, SourceSpan, Token};

/// The grammar reads a `case` twice when it fails, so the cost doubles with each one that is nested.
const CASE_LEVELS: usize = 8;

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
pub(super) struct Tokens {
    pub list: Vec<Token>,
    blocks: Vec<Block>,
    pub at_command: bool,
    /// Where the last `coproc` was dropped from the list.
    coproc: Option<usize>,
    apart: SourceSpan,
}

impl Tokens {
    pub fn new() -> Self {
        let position = |index| Arc::new(SourcePosition { index, line: 1, column: 1 });
        let apart = SourceSpan { start: position(0), end: position(1) };
        Self { list: Vec::new(), blocks: Vec::new(), at_command: true, coproc: None, apart }
    }

    pub fn depth(&self) -> usize {
        self.blocks.iter().map(|block| if *block == Block::CaseBody { CASE_LEVELS } else { 1 }).sum()
    }

    pub fn is_in_block(&self) -> bool {
        !self.blocks.is_empty()
    }

    pub fn last(&self) -> &str {
        self.list.last().map_or("", Token::to_str)
    }

    /// The grammar knows a descriptor by its ending where the next token starts.
    pub fn descriptor(&mut self, number: String) {
        let touching = SourceSpan { start: self.apart.start.clone(), end: self.apart.start.clone() };
        self.list.push(Token::Word(number, touching));
    }

    pub fn open_array(&mut self) {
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

    pub fn operator(&mut self, operator: &str) {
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

    pub fn word(&mut self, mut word: String) {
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
            (_, "--") if at_command && matches!(self.last(), "time" | "-p") => {
                self.at_command = true;
                return;
            }
            (_, "-p") if self.last() == "time" => self.at_command = true,
            _ if !at_command => {}
            (_, "coproc") => {
                (self.coproc, self.at_command) = (Some(self.list.len()), true);
                return;
            }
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
