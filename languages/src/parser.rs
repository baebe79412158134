//! Running tree-sitter.

use std::cell::RefCell;

use tree_sitter::{Parser, Tree};

thread_local! {
    static PARSER: RefCell<Parser> = RefCell::new(Parser::new());
}

/// Parses a file or a window of one. Broken code gives a partial tree.
pub fn parse(grammar: &tree_sitter::Language, text: &str) -> Option<Tree> {
    PARSER.with_borrow_mut(|parser| {
        parser.set_language(grammar).ok()?;
        parser.parse(crate::strategies::ruby::defuse(grammar, text).as_bytes(), None)
    })
}
