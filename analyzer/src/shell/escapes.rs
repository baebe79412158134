//! Backslash escapes, and what `echo` and `printf` print.

use super::word::Word;

/// Decodes C-style escapes, as in `$'…'`, `printf` and most languages' strings.
pub(super) fn decode(text: &str) -> String {
    let mut decoded = Vec::with_capacity(text.len());
    let mut rest = text;
    while let Some((before, after)) = rest.split_once('\\') {
        decoded.extend(before.as_bytes());
        let number = |skip: usize, radix: u32, most: usize| {
            let digits = after[skip..].chars().take(most).take_while(|digit| digit.is_digit(radix)).count();
            let code = u32::from_str_radix(&after[skip..skip + digits], radix).ok()?;
            Some((char::from_u32(code)?, skip + digits))
        };
        let escape = match after.chars().next() {
            Some('n') => Some(('\n', 1)),
            Some('t') => Some(('\t', 1)),
            Some('r') => Some(('\r', 1)),
            Some('e') => Some(('\x1b', 1)),
            Some(same @ ('\\' | '\'' | '"' | '`')) => Some((same, 1)),
            Some('x') => number(1, 16, 2),
            Some('u') => number(1, 16, 4),
            Some('U') => number(1, 16, 8),
            Some('0'..='7') => number(0, 8, 3),
            _ => None,
        };
        let (character, length) = escape.unwrap_or(('\\', 0));
        match u8::try_from(character) {
            // A hexadecimal or octal escape gives one byte, which may be part of a character.
            Ok(byte) if !after.starts_with(['u', 'U']) => decoded.push(byte),
            _ => decoded.extend(character.encode_utf8(&mut [0; 4]).as_bytes()),
        }
        rest = &after[length..];
    }
    String::from_utf8_lossy(&decoded).into_owned() + rest
}

/// Drops each backslash that stands before one of these characters.
pub(super) fn remove(text: &str, escaped: &str) -> String {
    let mut characters = text.chars().peekable();
    let mut plain = String::with_capacity(text.len());
    while let Some(character) = characters.next() {
        plain.push(characters.next_if(|next| character == '\\' && escaped.contains(*next)).unwrap_or(character));
    }
    plain
}

pub(super) fn echo(arguments: &[Word]) -> String {
    let is_option = |word: &&Word| {
        word.as_str()
            .strip_prefix('-')
            .is_some_and(|flags| !flags.is_empty() && flags.chars().all(|flag| "neE".contains(flag)))
    };
    let (options, words) = arguments.split_at(arguments.iter().take_while(is_option).count());
    let has = |flag| options.iter().any(|option| option.as_str().contains(flag));
    let text = Word::join(words).text;
    (if has('e') { decode(&text) } else { text }) + if has('n') { "" } else { "\n" }
}

/// Widths and precisions are ignored. Gives up past `limit` bytes.
pub(super) fn printf(format: &str, arguments: &[&Word], limit: usize) -> Option<String> {
    let format = decode(format);
    let mut arguments = arguments.iter().map(|word| word.as_str());
    let mut printed = String::new();
    for round in 1.. {
        let unused = arguments.len();
        let mut rest = format.as_str();
        while let Some((before, after)) = rest.split_once('%') {
            printed.push_str(before);
            let mut conversion =
                after.trim_start_matches(|flag: char| flag.is_ascii_digit() || "-+ #.".contains(flag)).chars();
            match conversion.next() {
                Some('%') | None => printed.push('%'),
                Some('b') => printed.push_str(&decode(arguments.next().unwrap_or_default())),
                Some(_) => printed.push_str(arguments.next().unwrap_or_default()),
            }
            rest = conversion.as_str();
        }
        printed.push_str(rest);
        if round * format.len() > limit {
            return None;
        }
        if arguments.len() == 0 || arguments.len() == unused {
            break;
        }
    }
    Some(printed)
}
