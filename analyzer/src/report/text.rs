//! Keeps users' text from being taken for anything else.

use std::borrow::Cow;
use std::io::{self, Write};

use serde::Serialize;
use serde_json::ser::{Formatter, Serializer};

/// GitHub's runner obeys this older form of workflow command anywhere in a line of the log.
const LOG_COMMAND: &str = "##[";

/// One line that a terminal or a CI log shows and does not obey.
pub fn printable(text: &str) -> Cow<'_, str> {
    if !text.contains(is_unprintable) && !text.contains(LOG_COMMAND) {
        return text.into();
    }
    let mut line = String::new();
    for letter in text.replace(LOG_COMMAND, "##\u{200b}[").replace('\t', "    ").chars() {
        if is_unprintable(letter) {
            line.extend(letter.escape_default());
        } else {
            line.push(letter);
        }
    }
    line.into()
}

/// Such as "1 file" or "2 files".
pub fn count(number: usize, noun: &str) -> String {
    format!("{number} {noun}{}", if number == 1 { "" } else { "s" })
}

/// JSON that is also safe in a terminal, a CI log and an HTML `<script>`.
pub(super) fn write_json(out: &mut dyn Write, value: &impl Serialize) -> io::Result<()> {
    value.serialize(&mut Serializer::with_formatter(&mut *out, Inert))?;
    writeln!(out)
}

/// A JSON list, one member at a time, so that a large report is never held twice.
pub(super) fn write_json_list(out: &mut dyn Write, members: impl Iterator<Item = impl Serialize>) -> io::Result<()> {
    write!(out, "[")?;
    for (index, member) in members.enumerate() {
        if index > 0 {
            write!(out, ",")?;
        }
        write_json(out, &member)?;
    }
    write!(out, "]")
}

/// Control characters, and those that reorder or break a line.
fn is_unprintable(letter: char) -> bool {
    letter.is_control() || matches!(letter, '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}')
}

struct Inert;

impl Formatter for Inert {
    fn write_string_fragment<W: ?Sized + Write>(&mut self, out: &mut W, text: &str) -> io::Result<()> {
        let mut written = 0;
        for (at, letter) in text.char_indices() {
            if letter == '<' || is_unprintable(letter) || letter == '#' && text[at..].starts_with(LOG_COMMAND) {
                write!(out, "{}\\u{:04x}", &text[written..at], u32::from(letter))?;
                written = at + letter.len_utf8();
            }
        }
        out.write_all(&text.as_bytes()[written..])
    }
}
