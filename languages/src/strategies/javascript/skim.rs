//! The two things in JavaScript that only their context tells from an operator: regular expressions and JSX.

use crate::syntax::{Lost, Quote, Skim, Step, is_word_byte};

const WORDS_BEFORE_VALUES: &[&str] = &[
    "return",
    "typeof",
    "case",
    "in",
    "of",
    "do",
    "else",
    "void",
    "delete",
    "throw",
    "yield",
    "await",
    "default",
    "instanceof",
];

pub(super) fn regex_or_jsx(skim: &mut Skim, at: usize) -> Step {
    match (skim.byte(at), skim.byte(at + 1)) {
        (b'/', b'/' | b'*') => Ok(None),
        (b'/', _) if expects_value(skim, at) => skim.guess(|skim| regex(skim, at)),
        (b'<', next) if skim.has_jsx && (is_word_byte(next) || next == b'>') && expects_value(skim, at) => {
            skim.guess(|skim| skim.nested(at, |skim| element(skim, at)).map(Some))
        }
        _ => Ok(None),
    }
}

fn expects_value(skim: &Skim, at: usize) -> bool {
    let (end, is_literal) = skim.code_before(at);
    let is_value_end = |byte: u8| is_word_byte(byte) || matches!(byte, b')' | b']' | b'"' | b'\'' | b'`');
    match (skim.byte_before(end), skim.byte_before(end.saturating_sub(1))) {
        _ if is_literal => false,
        // A postfix operator: TypeScript's `!`, `++` or `--`. And the second half of `<<`.
        (b'!', before) => !is_value_end(before),
        (b'+', b'+') | (b'-', b'-') | (b'<', _) => false,
        (byte, _) if is_word_byte(byte) => {
            let word = skim.word_before(end);
            WORDS_BEFORE_VALUES.contains(&word) && skim.byte_before(end - word.len()) != b'.'
        }
        (b')', _) => closes_condition(skim, end),
        (byte, _) => !is_value_end(byte),
    }
}

/// `if (ready) /x/.test(text)`.
fn closes_condition(skim: &Skim, end: usize) -> bool {
    let mut depth = 0;
    let opens = |byte: &u8| {
        depth += i32::from(*byte == b')') - i32::from(*byte == b'(');
        depth == 0
    };
    let Some(length) = skim.bytes[..end].iter().rev().take(128).position(opens) else { return false };
    matches!(skim.word_before(skim.bytes[..end - length - 1].trim_ascii_end().len()), "if" | "while" | "for")
}

fn regex(skim: &mut Skim, start: usize) -> Step {
    let (mut at, mut is_in_class) = (start + 1, false);
    loop {
        match *skim.bytes.get(at).ok_or(Lost)? {
            b'\n' => return Err(Lost),
            b'\\' => at += 1,
            b'[' => is_in_class = true,
            b']' => is_in_class = false,
            b'/' if !is_in_class => return Ok(Some(skim.literal(start..at + 1 + skim.word_at(at + 1).len()))),
            _ => {}
        }
        at += 1;
    }
}

/// Passes over an element and all in it. Anything that JSX forbids shows that this was a type parameter.
fn element(skim: &mut Skim, mut at: usize) -> Result<usize, Lost> {
    let mut depth = 0;
    loop {
        let is_closing = skim.byte(at + 1) == b'/';
        at = tag(skim, at + 1 + usize::from(is_closing))?;
        depth += if is_closing { -1 } else { i32::from(skim.byte(at - 2) != b'/') };
        if depth <= 0 {
            return Ok(at);
        }
        loop {
            at += skim.bytes[at..].iter().position(|byte| b"<>{}".contains(byte)).ok_or(Lost)?;
            match skim.byte(at) {
                b'{' => at = skim.embedded_code(at + 1, false)?,
                b'<' => break,
                b'>' if skim.byte_before(at) != b'=' => at += 1,
                _ => return Err(Lost),
            }
        }
    }
}

fn tag(skim: &mut Skim, mut at: usize) -> Result<usize, Lost> {
    let mut type_arguments = 0;
    loop {
        at = match *skim.bytes.get(at).ok_or(Lost)? {
            b'>' if type_arguments == 0 => return Ok(at + 1),
            b'{' => skim.embedded_code(at + 1, false)?,
            b'"' => skim.string(at, at + 1, &Quote::new("\"").raw().multiline())?.ok_or(Lost)?,
            b'\'' => skim.string(at, at + 1, &Quote::new("'").raw().multiline())?.ok_or(Lost)?,
            b'/' if matches!(skim.byte(at + 1), b'/' | b'*') => skim.step(at)?.ok_or(Lost)?,
            b',' | b'(' | b';' if type_arguments == 0 => return Err(Lost),
            byte => {
                type_arguments += i32::from(byte == b'<') - i32::from(byte == b'>' && skim.byte_before(at) != b'=');
                at + 1
            }
        };
    }
}
