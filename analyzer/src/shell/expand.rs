//! Turns a parsed word into arguments: braces, tildes, variables, substitutions and field splitting.

use std::path::PathBuf;

use super::content::Content;
use super::lex::{PLACEHOLDER, Piece};
use super::target::wildcard_matches;
use super::walk::{Input, Walker};
use super::word::{OUTPUT, Word};

/// More alternatives than this, in one word's braces, count as going over the limit.
const MAX_ALTERNATIVES: usize = 1024;
/// A longer `{1..n}` is judged by its first members.
const MAX_SEQUENCE: usize = 4;
/// Trimming by a pattern is cubic at worst, so it is followed only in short values.
const MAX_TRIMMED: usize = 256;

#[derive(Default)]
struct Fields {
    done: Vec<Word>,
    current: Option<Word>,
    /// Whether `${name:-default}` is its default when the command does not set the name.
    takes_defaults: bool,
}

impl Fields {
    fn push(&mut self, text: &str, glob: bool) {
        let current = self.current.get_or_insert_default();
        current.text.push_str(text);
        current.glob |= glob;
    }

    fn push_unquoted(&mut self, text: &str) {
        if !text.is_empty() {
            self.push(text, text.contains(['*', '?']) || (text.contains('[') && text != "["));
        }
    }

    fn push_value(&mut self, value: &Word, quoted: bool) {
        if quoted {
            return self.push(&value.text, value.glob);
        }
        for (index, field) in value.text.split([' ', '\t', '\n']).enumerate() {
            if index > 0 {
                self.end();
            }
            self.push_unquoted(field);
        }
    }

    fn end(&mut self) {
        self.done.extend(self.current.take());
    }

    fn joined(mut self) -> Word {
        self.end();
        if self.done.len() == 1 { self.done.remove(0) } else { Word::join(&self.done) }
    }
}

impl Walker {
    /// Expands a word into any number of arguments.
    pub(super) fn expand(&mut self, raw: &str, input: &Input) -> Vec<Word> {
        self.expand_with(raw, Fields::default(), input)
    }

    /// Expands the word that names the program. `${GIT:-git}` is some git, whatever the variable holds.
    pub(super) fn expand_program(&mut self, raw: &str, input: &Input) -> Vec<Word> {
        self.expand_with(raw, Fields { takes_defaults: true, ..Fields::default() }, input)
    }

    fn expand_with(&mut self, raw: &str, mut fields: Fields, input: &Input) -> Vec<Word> {
        let mut pending = vec![raw.to_owned()];
        while let Some(text) = pending.pop() {
            if !self.spend(text.len()) {
                break;
            }
            match braces(&text) {
                Some((before, members, after)) => {
                    let cost = members.len().saturating_mul(text.len());
                    if self.spend(if pending.len() > MAX_ALTERNATIVES { usize::MAX } else { cost }) {
                        pending.extend(members.iter().rev().map(|member| format!("{before}{member}{after}")));
                    }
                }
                None => {
                    self.expand_into(&text, false, &mut fields, input);
                    fields.end();
                }
            }
        }
        fields.done
    }

    /// Expands a word that stays whole, such as the value of an assignment.
    pub(super) fn expand_whole(&mut self, raw: &str, input: &Input) -> Word {
        let mut fields = Fields::default();
        self.expand_into(raw, true, &mut fields, input);
        fields.joined()
    }

    fn expand_into(&mut self, raw: &str, whole: bool, fields: &mut Fields, input: &Input) {
        for (position, part) in raw.split(PLACEHOLDER).enumerate() {
            if position % 2 == 1 {
                if let Some(piece) = part.parse().ok().and_then(|index: usize| self.pieces.get(index).cloned()) {
                    self.piece(&piece, whole, fields, input);
                }
            } else if whole {
                fields.push(part, false);
            } else if let Some(rest) = part.strip_prefix("~/").or((part == "~").then_some("")).filter(|_| position == 0)
            {
                // A tilde that braces brought to the start of the word.
                self.piece(&Piece::Tilde(String::new()), false, fields, input);
                fields.push_unquoted(&format!("/{rest}"));
            } else {
                fields.push_unquoted(part);
            }
        }
    }

    fn piece(&mut self, piece: &Piece, quoted: bool, fields: &mut Fields, input: &Input) {
        match piece {
            Piece::Quoted(text) | Piece::Bare(text) if !self.spend(text.len() + 1) => {}
            Piece::Bare(text) if !quoted => fields.push_unquoted(text),
            Piece::Quoted(text) | Piece::Bare(text) => fields.push(text, false),
            Piece::Sequence(pieces) => pieces.iter().for_each(|piece| self.piece(piece, true, fields, input)),
            Piece::Tilde(user) => fields.push(&self.tilde(user).text, false),
            Piece::Parameter { name, index, operator, operand } => {
                let values = self.parameter(name, index.as_deref());
                let values = values.or_else(|| (fields.takes_defaults && operator == ":-").then(Vec::new));
                let values =
                    if operator.is_empty() { values } else { Some(self.operate(values, operator, operand, input)) };
                for (position, value) in values.unwrap_or_else(|| vec![Word::unknown()]).iter().enumerate() {
                    if position > 0 {
                        fields.end();
                    }
                    if self.spend(value.text.len() + 1) {
                        fields.push_value(value, quoted);
                    }
                }
            }
            Piece::Substitution(program) => {
                let output = self.captured(|walker| walker.program(program, input));
                self.push_output(&output, quoted, fields);
            }
            Piece::Backquoted(code) => {
                let output = self.captured(|walker| walker.run_text(code, input));
                self.push_output(&output, quoted, fields);
            }
            Piece::Process { reads, program } => {
                let output = self
                    .captured(|walker| walker.program(program, &if *reads { Input::default() } else { input.clone() }));
                let path = format!("/dev/fd/{}", 63 + self.files.len());
                fields.push(&path, false);
                self.files.insert(PathBuf::from(path), output);
            }
            Piece::Arithmetic(pieces) => {
                pieces.iter().for_each(|piece| self.piece(piece, true, &mut Fields::default(), input));
                fields.push(&OUTPUT.to_string(), false);
            }
        }
    }

    fn push_output(&mut self, output: &Content, quoted: bool, fields: &mut Fields) {
        if self.spend(output.size()) {
            fields.push_value(&output.flatten().trim_end_matches('\n').into(), quoted);
        }
    }

    fn tilde(&self, user: &str) -> Word {
        let name = match user {
            "" => "HOME",
            "+" => "PWD",
            "-" => "OLDPWD",
            "root" => return "/root".into(),
            _ => return format!("/home/{user}").into(),
        };
        self.variable(name).unwrap_or_else(Word::unknown)
    }

    fn operate(&mut self, values: Option<Vec<Word>>, operator: &str, operand: &[Piece], input: &Input) -> Vec<Word> {
        let mut fields = Fields::default();
        operand.iter().for_each(|piece| self.piece(piece, true, &mut fields, input));
        let operand = fields.joined();
        let Some(values) = values else { return vec![Word::unknown()] };
        let is_empty = values.iter().all(|value| value.text.is_empty());
        match operator {
            ":-" | ":=" if is_empty => vec![operand],
            ":+" | "+" if !is_empty => vec![operand],
            ":-" | ":=" | ":?" | ":+" | "-" | "=" | "?" | "+" => values,
            "%" | "%%" | "#" | "##" if self.spend(values.len() * MAX_TRIMMED) => {
                values.iter().map(|value| trim(value, operator, operand.as_str())).collect()
            }
            _ => vec![Word::unknown()],
        }
    }
}

fn trim(value: &Word, operator: &str, pattern: &str) -> Word {
    let text = value.as_str();
    if text.len() + pattern.len() > MAX_TRIMMED {
        return Word::unknown();
    }
    let mut cuts: Vec<usize> = (0..=text.len()).filter(|at| text.is_char_boundary(*at)).collect();
    if matches!(operator, "%" | "##") {
        cuts.reverse();
    }
    let parts = cuts.into_iter().map(|at| text.split_at(at));
    let mut parts = parts.map(|(start, end)| if operator.starts_with('%') { (start, end) } else { (end, start) });
    value.with_text(parts.find(|(_, removed)| wildcard_matches(pattern, removed)).map_or(text, |(kept, _)| kept))
}

/// The first brace list to close: the text before it, its members, and the text after it.
fn braces(text: &str) -> Option<(&str, Vec<String>, &str)> {
    let mut open = None;
    for (at, brace) in text.match_indices(['{', '}']) {
        if brace == "{" {
            open = Some(at);
        } else if let Some(start) = open.take() {
            let inside = &text[start + 1..at];
            let members = if inside.contains(',') {
                Some(inside.split(',').map(str::to_owned).collect())
            } else {
                sequence(inside)
            };
            if let Some(members) = members {
                return Some((&text[..start], members, &text[at + 1..]));
            }
        }
    }
    None
}

fn sequence(inside: &str) -> Option<Vec<String>> {
    let mut ends = inside.split("..");
    let (first, last) = (ends.next()?, ends.next()?);
    if let (Ok(first), Ok(last)) = (first.parse::<i64>(), last.parse::<i64>()) {
        return Some((first.min(last)..=first.max(last)).take(MAX_SEQUENCE).map(|number| number.to_string()).collect());
    }
    let (first, last) = (first.parse::<char>().ok()?, last.parse::<char>().ok()?);
    let letters = (first.min(last)..=first.max(last)).take(MAX_SEQUENCE);
    (first.is_ascii_alphabetic() && last.is_ascii_alphabetic()).then(|| letters.map(String::from).collect())
}
