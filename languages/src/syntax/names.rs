//! What a name means where it is used: an import, a parameter, or something of the file's own.

use std::cell::{OnceCell, RefCell};
use std::ops::Range;

use memchr::memmem;
use rustc_hash::FxHashMap;

use super::{Outline, Statements, Token, is_word_byte};

const DECLARERS: &[&str] =
    &["def", "function", "func", "fun", "class", "const", "let", "var", "val", "interface", "struct"];
/// Words in a value that show it to be made from a test function.
const DERIVERS: &[&str] = &["require", "import", "extend", "mergeTests", "it", "test", "describe", "suite", "base"];
/// Words that may stand before a call, and so are not the return type of a definition.
const NOT_TYPES: &[&str] = &["return", "await", "new", "else", "throw", "yield", "in", "is", "case"];
/// Real files have far fewer, and each is looked at for every name.
const MAX_IMPORTS: usize = 512;
const MAX_DEFINITIONS: usize = 64;

pub(crate) struct Names<'s> {
    outline: Outline<'s>,
    import_keywords: &'static [&'static str],
    imports: OnceCell<Imports<'s>>,
    /// For each name, the ranges in which the file's own definitions hold.
    definitions: RefCell<FxHashMap<&'s str, Vec<Range<usize>>>>,
    declared: RefCell<FxHashMap<&'s str, bool>>,
}

#[derive(Default)]
struct Imports<'s> {
    statements: Vec<&'s str>,
    /// Each local name, with the name that it was imported by and the statement.
    bindings: FxHashMap<&'s str, (&'s str, &'s str)>,
}

impl<'s> Names<'s> {
    pub fn new(outline: Outline<'s>, import_keywords: &'static [&'static str]) -> Self {
        Self {
            outline,
            import_keywords,
            imports: OnceCell::new(),
            definitions: RefCell::default(),
            declared: RefCell::default(),
        }
    }

    /// The import statement that binds `name`.
    pub fn import_of(&self, name: &str) -> Option<&'s str> {
        self.imports().bindings.get(name).map(|(_, statement)| *statement)
    }

    /// The name behind an import alias.
    pub fn original(&self, name: &'s str) -> &'s str {
        self.imports().bindings.get(name).map_or(name, |(original, _)| original)
    }

    /// Each import alias, and the name behind it.
    pub fn aliases(&self) -> impl Iterator<Item = (&'s str, &'s str)> {
        self.imports()
            .bindings
            .iter()
            .map(|(alias, (original, _))| (*alias, *original))
            .filter(|(alias, original)| alias != original)
    }

    pub fn import_statements(&self) -> impl Iterator<Item = &'s str> {
        self.imports().statements.iter().copied()
    }

    pub fn imports_mention(&self, words: &[&str]) -> bool {
        self.import_statements().any(|statement| words.iter().any(|word| statement.contains(word)))
    }

    /// Whether the name, at that place, is a parameter or a definition of the file's own.
    pub fn is_own(&self, name: &Token<'s>) -> bool {
        let mut definitions = self.definitions.borrow_mut();
        let scopes = definitions.entry(name.text).or_insert_with(|| {
            self.occurrences(name.text).filter_map(|other| self.defined_scope(other)).take(MAX_DEFINITIONS).collect()
        });
        scopes.iter().any(|scope| scope.contains(&name.start)) || self.parameter(name).is_some()
    }

    /// Whether the file defines a function or a type of this name anywhere.
    pub fn defines(&self, name: &'s str) -> bool {
        let is_declared = |other: Token| DECLARERS.contains(&self.outline.text_before(other.start));
        *self.declared.borrow_mut().entry(name).or_insert_with(|| self.occurrences(name).any(is_declared))
    }

    /// The parameter that the name refers to, and its function's header.
    pub fn parameter(&self, name: &Token) -> Option<(Token<'s>, Range<usize>)> {
        let outline = self.outline;
        outline.headers(name.start).find_map(|header| {
            let is_parameter = |token: &Token| {
                let (before, after) = (outline.text_before(token.start), outline.text_after(token.end));
                let is_listed = outline.group_around(token.start).is_some_and(|group| group.start >= header.start);
                let is_declared = is_listed || after == "=>" || matches!(before, "|" | "lambda") || after == "|";
                is_declared && !matches!(before, "." | "=" | ":" | "@") && !matches!(after, "." | "(")
            };
            let unadorned = outline.item_start(header.start).min(header.end)..header.end;
            outline.text[unadorned.clone()].contains(name.text).then_some(())?;
            let parameter = outline.tokens(unadorned).filter(|token| token.text == name.text).find(is_parameter)?;
            Some((parameter, header))
        })
    }

    /// Where `word` stands in code.
    pub fn occurrences<'w>(&self, word: &'w str) -> impl Iterator<Item = Token<'s>> + use<'s, 'w> {
        let (outline, bytes) = (self.outline, self.outline.text.as_bytes());
        let is_boundary = move |at: usize| bytes.get(at).is_none_or(|byte| !is_word_byte(*byte));
        let finder = memmem::Finder::new(word);
        let mut from = 0;
        let hits = std::iter::from_fn(move || {
            from += finder.find(bytes.get(from..)?)? + 1;
            Some(from - 1)
        });
        let whole = hits.filter(move |at| is_boundary(at.wrapping_sub(1)) && is_boundary(at + word.len()));
        whole.filter(move |at| outline.is_code(*at)).filter_map(move |at| outline.token_after(at))
    }

    /// Where a definition holds, if this occurrence is one.
    fn defined_scope(&self, name: Token<'s>) -> Option<Range<usize>> {
        let outline = self.outline;
        let (before, after) = (outline.token_before(name.start), outline.token_after(name.end)?);
        let before_text = before.map_or("", |token| token.text);
        let is_definition = match (outline.syntax.statements, after.text) {
            // `const test = base.extend(...)` is still the test tool's.
            (Statements::Lines, "=") if DECLARERS.contains(&before_text) => {
                let value: Vec<&str> = outline.rest(after.start).skip(1).take(8).map(|token| token.text).collect();
                let is_test_tool = |word: &&str| DERIVERS.contains(word) || word.ends_with("Test");
                value.iter().any(|word| matches!(*word, "function" | "=>" | "new")) || !value.iter().any(is_test_tool)
            }
            _ if DECLARERS.contains(&before_text) => true,
            (Statements::Semicolons, "(") => {
                let has_type = before
                    .is_some_and(|token| token.is_word() && !NOT_TYPES.contains(&token.text) || token.text == ">");
                has_type && matches!(outline.siblings_after(name.end).nth(1)?.text, "{" | "=>" | "async" | "throws")
            }
            (Statements::IndentedLines, "=") => outline.statement_start(name.start) == name.start,
            (_, ":=") => true,
            _ => false,
        };
        if !is_definition {
            return None;
        }
        if outline.syntax.statements != Statements::IndentedLines {
            return Some(outline.group_around(name.start).map_or(0..outline.text.len(), |group| group.range()));
        }
        match outline.headers(outline.statement_start(name.start)).next() {
            // A Python method is reached through `self`, so it hides no bare name.
            Some(header)
                if outline.text[header.clone()].starts_with("class") && outline.text[header.clone()].ends_with(':') =>
            {
                None
            }
            Some(header) => Some(header.start..outline.item_end(header.start)),
            None => Some(0..outline.text.len()),
        }
    }

    fn imports(&self) -> &Imports<'s> {
        self.imports.get_or_init(|| {
            let (outline, mut imports) = (self.outline, Imports::default());
            let keywords = self.import_keywords.iter().flat_map(|keyword| self.occurrences(keyword)).take(MAX_IMPORTS);
            for keyword in keywords {
                let start = outline.statement_start(keyword.start);
                let range = start..outline.statement_end(start).max(keyword.end);
                let statement = &outline.text[range.clone()];
                imports.statements.push(statement);
                imports.bind(&outline.tokens(range).take(MAX_IMPORTS).collect::<Vec<_>>(), statement);
            }
            imports
        })
    }
}

impl<'s> Imports<'s> {
    /// Reads `a.b.Name`, `Name as Alias`, `{ Name: Alias }` and `using Alias = a.b.Name` alike.
    fn bind(&mut self, tokens: &[Token<'s>], statement: &'s str) {
        let text = |index: usize| tokens.get(index).map_or("", |token| token.text);
        for (index, token) in tokens.iter().enumerate().filter(|(_, token)| token.is_word()) {
            let original = match (text(index.wrapping_sub(1)), text(index + 1)) {
                (_, "." | "\\" | "as" | ":" | "(") => continue,
                (_, "import") if text(0) == "from" => continue,
                ("as" | ":", _) if tokens.get(index.wrapping_sub(2)).is_some_and(Token::is_word) => text(index - 2),
                ("using", "=") => tokens.iter().rfind(|token| token.is_word()).map_or(token.text, |token| token.text),
                _ => token.text,
            };
            self.bindings.insert(token.text, (original, statement));
        }
    }
}
