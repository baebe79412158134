//! Running tree-sitter.

use std::borrow::Cow;
use std::cell::RefCell;
use std::ops::ControlFlow;
use std::time::{Duration, Instant};

use tree_sitter::{ParseOptions, Parser, Tree};

use crate::strategies::{kotlin, ruby};

/// Enough for several megabytes of code. Recovery from some errors takes quadratic time.
pub const MAX_PARSE_TIME: Duration = Duration::from_millis(900);

thread_local! {
    static PARSER: RefCell<Parser> = RefCell::new(Parser::new());
}

/// Parses a file or a window of one. Broken code gives a partial tree, and `None` means that the time ran out.
pub fn parse(grammar: &tree_sitter::Language, text: &str) -> Option<Tree> {
    let (text, start) = (defused(grammar, text), Instant::now());
    let mut watch =
        |_: &_| if start.elapsed() < MAX_PARSE_TIME { ControlFlow::Continue(()) } else { ControlFlow::Break(()) };
    PARSER.with_borrow_mut(|parser| {
        // This also drops what an abandoned parse has left.
        parser.set_language(grammar).ok()?;
        let mut read = |at: usize, _| text.as_bytes().get(at..).unwrap_or_default();
        parser.parse_with_options(&mut read, None, Some(ParseOptions::new().progress_callback(&mut watch)))
    })
}

/// Two grammars have scanners that some input hangs or aborts, which no time limit catches.
fn defused<'t>(grammar: &tree_sitter::Language, text: &'t str) -> Cow<'t, str> {
    if *grammar == (ruby::RUBY.grammar)(false) {
        ruby::defuse(text)
    } else if *grammar == (kotlin::KOTLIN.grammar)(false) {
        kotlin::defuse(text)
    } else {
        text.into()
    }
}
