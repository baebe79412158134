//! Reads one word: its quotes and expansions.

use super::{Failure, Lexer, Piece};
use crate::shell::{MAX_NESTING, escapes, word};

/// How far `((` is followed to see whether it ends in `))`.
const MAX_ARITHMETIC: usize = 1024;

impl<'a> Lexer<'a> {
    /// The word's unquoted text, with a placeholder for everything else.
    pub fn word(&mut self) -> Result<String, Failure> {
        let mut word = String::new();
        let mut has_bracket = false;
        loop {
            word.push_str(self.take_until(b" \t\r\n<>&|;()'\"\\$`~["));
            let piece = match self.rest.as_bytes().first() {
                Some(b'<' | b'>') if self.at_process_substitution() => {
                    let reads = self.take(2) == "<(";
                    Piece::Process { reads, program: self.program(true)? }
                }
                Some(b'(') if word.ends_with(['@', '!', '?', '+', '*']) && word != "!" => {
                    // An extended glob is taken for the widest one.
                    self.take_until(b")");
                    self.expect(")")?;
                    word.pop();
                    Piece::Bare("*".to_owned())
                }
                Some(b'~') if word.is_empty() || word.strip_suffix('=').is_some_and(word::is_name) => self.tilde(),
                // The grammar recurses at each bracket of what might be an assignment.
                Some(b'[') if has_bracket && word != "[" => Piece::Bare(self.take(1).to_owned()),
                Some(b'~' | b'[') => {
                    has_bracket |= self.rest.starts_with('[');
                    word.push_str(self.take(1));
                    continue;
                }
                Some(b'\\') if self.eat("\\\n") || self.eat("\\\r\n") => continue,
                Some(b'\'' | b'"' | b'\\' | b'$' | b'`') => self.special(false)?,
                _ => return Ok(word),
            };
            word.push_str(&self.lift(piece));
        }
    }

    /// The inside of double quotes or, with no closing quote, of a here-document.
    pub fn expanding_text(&mut self, closing: Option<&str>) -> Result<Vec<Piece>, Failure> {
        let mut pieces = Vec::new();
        let mut text = String::new();
        loop {
            let end = match closing {
                Some(_) => self.rest.bytes().position(|byte| b"\"\\$`".contains(&byte)),
                None => memchr::memchr3(b'\\', b'$', b'`', self.rest.as_bytes()),
            };
            text.push_str(self.take(end.unwrap_or(self.rest.len())));
            match self.rest.as_bytes() {
                [] | [b'"', ..] => break,
                [b'\\', b'\n', ..] => drop(self.take(2)),
                [b'\\', b'$' | b'`' | b'\\', ..] => text.push_str(&self.take(2)[1..]),
                [b'\\', b'"', ..] if closing.is_some() => text.push_str(&self.take(2)[1..]),
                [b'\\', ..] => text.push_str(self.take(1)),
                _ => {
                    pieces.push(Piece::Quoted(std::mem::take(&mut text)));
                    pieces.push(self.special(true)?);
                }
            }
        }
        closing.map(|quote| self.expect(quote)).transpose()?;
        pieces.retain(|piece| !matches!(piece, Piece::Quoted(text) if text.is_empty()));
        if !text.is_empty() || pieces.is_empty() {
            pieces.push(Piece::Quoted(text));
        }
        Ok(pieces)
    }

    pub fn at_process_substitution(&self) -> bool {
        self.rest.starts_with("<(") || self.rest.starts_with(">(")
    }

    /// Whether `((` opens arithmetic rather than two subshells.
    pub fn at_arithmetic(&self) -> bool {
        let Some(inside) = self.rest.strip_prefix("((") else { return false };
        let mut open = 0;
        let close = inside.bytes().take(MAX_ARITHMETIC).position(|byte| {
            open += i32::from(byte == b'(') - i32::from(byte == b')');
            open < 0
        });
        close.is_some_and(|at| inside[at..].starts_with("))"))
    }

    pub fn arithmetic(&mut self) -> Result<Piece, Failure> {
        let mut pieces = Vec::new();
        let mut open = 0;
        loop {
            self.take_until(b"()$`");
            if self.eat("(") {
                open += 1;
            } else if self.eat(")") {
                open -= 1;
                if open == 0 {
                    return Ok(Piece::Arithmetic(pieces));
                }
            } else {
                pieces.push(self.special(true)?);
            }
        }
    }

    /// Reads a quote, an escape or an expansion.
    fn special(&mut self, in_quotes: bool) -> Result<Piece, Failure> {
        self.depth += 1;
        if self.depth > 2 * MAX_NESTING {
            return Err(Failure::TooDeep);
        }
        // The count guards the stack here; `program` counts the level that the user sees.
        let piece = if self.eat("$") {
            self.dollar(in_quotes)?
        } else if self.eat("'") {
            let text = self.take_until(b"'");
            self.expect("'")?;
            Piece::Quoted(text.to_owned())
        } else if self.eat("\"") {
            Piece::Sequence(self.expanding_text(Some("\""))?)
        } else if self.eat("`") {
            let code = self.escaped_until(b'`')?;
            let escaped = if in_quotes { "`$\\\"" } else { "`$\\" };
            Piece::Backquoted(escapes::remove(code, escaped))
        } else if self.eat("\\") {
            Piece::Quoted(self.take(self.rest.chars().next().map_or(0, char::len_utf8)).to_owned())
        } else {
            return Err(Failure::Syntax);
        };
        self.depth -= 1;
        Ok(piece)
    }

    fn dollar(&mut self, in_quotes: bool) -> Result<Piece, Failure> {
        if self.at_arithmetic() {
            self.arithmetic()
        } else if self.eat("(") {
            self.depth -= 1;
            let program = self.program(true)?;
            self.depth += 1;
            Ok(Piece::Substitution(program))
        } else if self.eat("{") {
            self.braced_parameter(in_quotes)
        } else if !in_quotes && self.eat("'") {
            Ok(Piece::Quoted(escapes::decode(self.escaped_until(b'\'')?)))
        } else if !in_quotes && self.rest.starts_with('"') {
            self.special(false)
        } else {
            Ok(match self.parameter_name(false) {
                "" => Piece::Quoted("$".to_owned()),
                name => Piece::Parameter {
                    name: name.to_owned(),
                    index: None,
                    operator: String::new(),
                    operand: Vec::new(),
                },
            })
        }
    }

    fn parameter_name(&mut self, braced: bool) -> &'a str {
        let length = match self.rest.as_bytes().first() {
            Some(b'@' | b'*' | b'#' | b'?' | b'-' | b'$' | b'!') => 1,
            Some(b'0'..=b'9') if !braced => 1,
            _ => self.rest.bytes().take_while(|byte| byte.is_ascii_alphanumeric() || *byte == b'_').count(),
        };
        self.take(length)
    }

    fn braced_parameter(&mut self, in_quotes: bool) -> Result<Piece, Failure> {
        let name = self.parameter_name(true).to_owned();
        let index = self.eat("[").then(|| self.take_until(b"]$`}").to_owned());
        let index = index.map(|index| if self.eat("]") { index } else { word::UNKNOWN.to_string() });
        let operators = [":-", ":=", ":?", ":+", "%%", "##", "-", "=", "?", "+", "%", "#"];
        let known = operators.into_iter().find(|operator| self.eat(operator));
        let operator = known.unwrap_or(if self.rest.starts_with('}') { "" } else { "other" }).to_owned();
        let mut operand = Vec::new();
        if self.rest.starts_with('~') {
            operand.push(self.tilde());
        }
        loop {
            let stops: &[u8] = if in_quotes { b"}\"\\$`" } else { b"}'\"\\$`" };
            operand.push(Piece::Bare(self.take_until(stops).to_owned()));
            if self.eat("}") {
                return Ok(Piece::Parameter { name, index, operator, operand });
            }
            operand.push(self.special(in_quotes)?);
        }
    }

    fn tilde(&mut self) -> Piece {
        self.take(1);
        let length =
            self.rest.bytes().take_while(|byte| byte.is_ascii_alphanumeric() || b"+-_.".contains(byte)).count();
        Piece::Tilde(self.take(length).to_owned())
    }

    /// The text up to a closing byte that no backslash precedes.
    fn escaped_until(&mut self, closing: u8) -> Result<&'a str, Failure> {
        let mut escaped = false;
        let end = self.rest.bytes().position(|byte| {
            let closes = byte == closing && !escaped;
            escaped = byte == b'\\' && !escaped;
            closes
        });
        let text = self.take(end.ok_or(Failure::Syntax)?);
        self.take(1);
        Ok(text)
    }

    fn take(&mut self, length: usize) -> &'a str {
        let (taken, rest) = self.rest.split_at(length);
        self.rest = rest;
        taken
    }

    fn take_until(&mut self, stops: &[u8]) -> &'a str {
        let end = match stops {
            [stop] => memchr::memchr(*stop, self.rest.as_bytes()),
            _ => self.rest.bytes().position(|byte| !byte.is_ascii_alphanumeric() && stops.contains(&byte)),
        };
        self.take(end.unwrap_or(self.rest.len()))
    }

    fn expect(&mut self, text: &str) -> Result<(), Failure> {
        if self.eat(text) { Ok(()) } else { Err(Failure::Syntax) }
    }
}
