//! Works out the constant values in a program, and hands each call on.

use rustc_hash::{FxHashMap, FxHashSet};

use super::Dialect;
use super::tokens::Token;
use crate::shell::content::Content;
use crate::shell::walk::{Input, STEP, Walker};
use crate::shell::word::{UNKNOWN, listed};

/// Brackets nested deeper than this are read flat.
const MAX_DEPTH: usize = 24;

#[derive(Clone, Debug)]
pub(super) enum Value {
    /// A string or a path.
    Text(String),
    List(Vec<Value>),
    /// A module or other name with no known value.
    Name(String),
    /// `name=value` or `name: value` among arguments.
    Keyword(String, Box<Value>),
    /// A file open for reading.
    Reader(Content),
    /// Text that comes from a file.
    Read(Content),
    /// A file open for writing.
    Writer(String),
    Unknown,
}

impl Value {
    pub fn text(&self) -> String {
        match self {
            Self::Text(text) => text.clone(),
            Self::Keyword(name, value) if listed("path file filename src dst", name) => value.text(),
            _ => UNKNOWN.to_string(),
        }
    }

    fn size(&self) -> usize {
        match self {
            Self::Text(text) | Self::Name(text) | Self::Writer(text) => STEP + text.len(),
            Self::List(items) => STEP + items.iter().map(Self::size).sum::<usize>(),
            Self::Keyword(_, value) => STEP + value.size(),
            Self::Reader(content) | Self::Read(content) => content.size(),
            Self::Unknown => 0,
        }
    }
}

pub(super) struct Evaluator<'a> {
    pub walker: &'a mut Walker,
    pub dialect: Dialect,
    /// For each file opened and not yet written: the place of its access in the script.
    pub opened: FxHashMap<String, usize>,
    /// The file that Perl last opened for writing: `print HANDLE` is taken to mean it.
    pub perl_output: Option<String>,
    awk_outputs: FxHashSet<String>,
    tokens: &'a [Token<'a>],
    variables: FxHashMap<&'a str, Value>,
    depth: usize,
}

pub(super) fn run(walker: &mut Walker, dialect: Dialect, tokens: &[Token]) {
    let mut evaluator = Evaluator {
        walker,
        dialect,
        tokens,
        opened: FxHashMap::default(),
        perl_output: None,
        awk_outputs: FxHashSet::default(),
        variables: FxHashMap::default(),
        depth: 0,
    };
    while !evaluator.tokens.is_empty() && evaluator.walker.script.limit.is_none() {
        evaluator.statement();
    }
}

impl<'a> Evaluator<'a> {
    /// Always takes at least one token.
    fn statement(&mut self) -> Value {
        match self.tokens {
            [Token::Name(name), Token::Mark('='), next, ..] if !matches!(next, Token::Mark('=' | '>' | '~')) => {
                self.skip(2);
                let is_object = self.dialect == Dialect::JavaScript && *next == Token::Mark('{');
                let value = if is_object { Value::List(self.bracketed()) } else { self.expression() };
                let is_whole =
                    self.tokens.first().is_none_or(|next| matches!(next, Token::Mark('\n' | ';' | ',' | ')' | '}')));
                let value = if is_whole { value } else { Value::Unknown };
                if self.depth == 0 || self.dialect != Dialect::Python {
                    self.variables.insert(name, value.clone());
                }
                Value::Keyword((*name).to_owned(), Box::new(value))
            }
            [Token::Name(name), Token::Mark(':'), ..] if self.depth > 0 => {
                self.skip(2);
                Value::Keyword((*name).to_owned(), Box::new(self.expression()))
            }
            // `const { execSync: run } = …`
            [Token::Name(original), Token::Mark(':'), Token::Name(alias), Token::Mark(',' | '}'), ..]
                if original.ends_with("Sync") || listed("exec execFile spawn readFile writeFile", original) =>
            {
                self.skip(3);
                self.variables.insert(alias, Value::Name((*original).to_owned()));
                Value::Unknown
            }
            [
                Token::Name("print"),
                Token::Text(line),
                Token::Mark('>'),
                Token::Text(file),
                Token::Mark('}' | ';' | '\n'),
                ..,
            ]
            | [
                Token::Name("print"),
                Token::Text(line),
                Token::Mark('>'),
                Token::Mark('>'),
                Token::Text(file),
                Token::Mark('}' | ';' | '\n'),
                ..,
            ] if self.dialect == Dialect::Awk => {
                // awk empties a file only at the first `>`.
                let append = self.tokens[3] == Token::Mark('>') || !self.awk_outputs.insert(file.clone());
                self.skip(4);
                self.walker.write(self.target(file), Content::text(format!("{line}\n")), append);
                Value::Unknown
            }
            [Token::Name("print"), Token::Name(_), Token::Text(text), ..] if self.perl_output.is_some() => {
                self.skip(3);
                let path = self.perl_output.clone().unwrap_or_default();
                self.writer_method(&path, "print", &Value::Text(text.clone()))
            }
            [Token::Name(name), Token::Mark('+'), Token::Mark('='), Token::Text(more), Token::Mark('\n' | ';'), ..] => {
                self.skip(4);
                match self.variables.get_mut(name) {
                    Some(Value::Text(text)) => text.push_str(more),
                    Some(Value::Read(content)) => content.append(Content::text(more.as_str())),
                    _ => _ = self.variables.remove(name),
                }
                Value::Unknown
            }
            [Token::Text(code), Token::Mark('|'), Token::Name("getline"), ..] => {
                self.skip(3);
                self.walker.child_shell(code, &[], &Input::default());
                Value::Unknown
            }
            [Token::Name("getline"), Token::Name(_), Token::Mark('<'), Token::Text(file), ..]
            | [Token::Name("getline"), Token::Mark('<'), Token::Text(file), ..] => {
                self.skip(3);
                Value::Read(self.walker.read(&file.as_str().into()))
            }
            [Token::Name("for"), Token::Name(name), ..]
            | [Token::Name(name), Token::Mark('+'), Token::Mark('='), ..] => {
                self.variables.remove(name);
                self.skip(2);
                Value::Unknown
            }
            _ => {
                let before = self.tokens.len();
                let value = self.expression();
                if let [Token::Name("as"), Token::Name(name), ..] = self.tokens {
                    self.variables.insert(name, value.clone());
                }
                self.skip(usize::from(self.tokens.len() == before));
                value
            }
        }
    }

    fn expression(&mut self) -> Value {
        let mut value = self.operand();
        loop {
            let separator = match self.tokens {
                [Token::Mark('+'), ..] => "",
                [Token::Mark('/'), ..] => "/",
                [Token::Mark('%'), ..] => "%",
                [Token::Text(_), ..] if matches!(value, Value::Text(_)) => "",
                _ => return value,
            };
            self.skip(usize::from(matches!(self.tokens[0], Token::Mark(_))));
            value = match (value, self.operand()) {
                (Value::Text(left), _) if separator == "%" => Value::Text(left.replace("%s", &UNKNOWN.to_string())),
                (left @ Value::Read(_), right) | (left, right @ Value::Read(_)) if separator.is_empty() => {
                    let mut joined = super::calls::content(&left);
                    joined.append(super::calls::content(&right));
                    if self.walker.spend(joined.size()) { Value::Read(joined) } else { Value::Unknown }
                }
                (Value::Text(left), right) => Value::Text(left + separator + &right.text()),
                (_, Value::Text(right)) => Value::Text(format!("{UNKNOWN}{separator}{right}")),
                _ => Value::Unknown,
            };
            if separator == "%" && !self.walker.spend(value.size()) {
                return Value::Unknown;
            }
        }
    }

    fn operand(&mut self) -> Value {
        let Some(first) = self.tokens.first() else { return Value::Unknown };
        let mut value = match first {
            Token::Mark(open @ ('(' | '[' | '{')) if *open != '{' || self.depth > 0 => {
                let mut items = self.bracketed();
                if *open == '(' && items.len() == 1 { items.remove(0) } else { Value::List(items) }
            }
            Token::Mark(_) => return Value::Unknown,
            Token::Text(text) => {
                self.skip(1);
                Value::Text(text.clone())
            }
            Token::Shell(code) => {
                self.skip(1);
                self.walker.child_shell(code, &[], &Input::default());
                Value::Unknown
            }
            Token::Name(name) => {
                self.skip(1);
                self.member(None, name)
            }
        };
        loop {
            value = match self.tokens {
                [Token::Mark('.'), Token::Name(name), ..] => {
                    self.skip(2);
                    self.member(Some(value), name)
                }
                [Token::Mark('['), Token::Text(key), Token::Mark(']'), ..] => {
                    self.skip(3);
                    self.property(&value, key)
                }
                _ => return value,
            };
        }
    }

    /// A name, with its arguments if it is called.
    fn member(&mut self, receiver: Option<Value>, name: &'a str) -> Value {
        let takes_bare_arguments = matches!(self.dialect, Dialect::Ruby | Dialect::Perl);
        let arguments = match self.tokens.first() {
            Some(Token::Mark('(')) => self.bracketed(),
            Some(Token::Text(_)) if takes_bare_arguments => self.bare_arguments(),
            Some(Token::Name("my")) if name == "open" => self.bare_arguments(),
            _ => {
                return match receiver {
                    Some(receiver) => self.property(&receiver, name),
                    None => match self.variables.get(name) {
                        Some(value) if self.walker.spend(value.size()) => value.clone(),
                        _ => Value::Name(name.to_owned()),
                    },
                };
            }
        };
        let value = match (&receiver, self.variables.get(name)) {
            // A function that was imported under another name.
            (None, Some(Value::Name(original))) => {
                let original = original.clone();
                self.call(None, &original, &arguments)
            }
            _ => self.call(receiver.as_ref(), name, &arguments),
        };
        // Ruby hands the open file to a block.
        if let [Token::Mark('{') | Token::Name("do"), Token::Mark('|'), Token::Name(variable), ..] = self.tokens {
            self.variables.insert(variable, value.clone());
        }
        if self.walker.spend(value.size()) { value } else { Value::Unknown }
    }

    /// The items between a bracket and its partner. An item that is more than one expression is unknown.
    fn bracketed(&mut self) -> Vec<Value> {
        self.skip(1);
        let mut items = Vec::new();
        if self.depth >= MAX_DEPTH {
            return items;
        }
        self.depth += 1;
        let mut item = None;
        while let Some(token) = self.tokens.first() {
            match token {
                Token::Mark(')' | ']' | '}') => break,
                Token::Mark(',') => items.extend(item.take()),
                Token::Mark('\n') => {}
                _ => {
                    let value = self.statement();
                    item = Some(if item.is_none() { value } else { Value::Unknown });
                    continue;
                }
            }
            self.skip(1);
        }
        self.skip(1);
        self.depth -= 1;
        items.extend(item);
        // Lists inside lists are cut off, so that assignments cannot pile them up without bound.
        items.into_iter().map(|item| shallow(item, 3)).collect()
    }

    fn bare_arguments(&mut self) -> Vec<Value> {
        let mut items = Vec::new();
        self.depth += 1;
        while self.depth < MAX_DEPTH {
            self.skip(usize::from(self.tokens.first() == Some(&Token::Name("my"))));
            items.push(self.expression());
            if self.tokens.first() != Some(&Token::Mark(',')) {
                break;
            }
            self.skip(1);
        }
        self.depth -= 1;
        items
    }

    fn skip(&mut self, count: usize) {
        self.tokens = self.tokens.get(count..).unwrap_or_default();
    }
}

fn shallow(value: Value, levels: usize) -> Value {
    match value {
        Value::List(_) | Value::Keyword(..) if levels == 0 => Value::Unknown,
        Value::List(items) => Value::List(items.into_iter().map(|item| shallow(item, levels - 1)).collect()),
        Value::Keyword(name, value) => Value::Keyword(name, Box::new(shallow(*value, levels - 1))),
        other => other,
    }
}
