//! Ruby's literals that only their context tells from an operator, and its here-documents.

use std::ops::Range;

use crate::syntax::{Lost, Quote, Skim, Step, is_word_byte};

const WORDS_BEFORE_VALUES: &[&str] =
    &["if", "elsif", "unless", "when", "while", "until", "and", "or", "not", "return", "then", "in", "do", "else"];

pub(super) fn quirk(skim: &mut Skim, at: usize) -> Step {
    let (previous, next) = (skim.byte_before(at), skim.byte(at + 1));
    match skim.byte(at) {
        b'\n' => new_line(skim, at),
        b'=' if matches!(previous, b'\n' | 0) && skim.starts(at, "=begin") => {
            let closer = at + skim.text[at..].find("\n=end").ok_or(Lost)?;
            Ok(Some(skim.comment(at..skim.line_end(closer + 1))))
        }
        // `$'` and `$/` are variables.
        b'$' if next.is_ascii_punctuation() => Ok(Some(at + 2)),
        b'`' if matches!(previous, b':' | b'.') || follows_def(skim, at) => Ok(Some(at + 1)),
        b'?' if next.is_ascii_punctuation() && !is_word_byte(previous) && expects_value(skim, at) => {
            let end = at + 2 + usize::from(next == b'\\');
            Ok((skim.text.is_char_boundary(end) && !is_word_byte(skim.byte(end))).then(|| skim.literal(at..end)))
        }
        b'/' if expects_value(skim, at) => skim.string(at, at + 1, &Quote::new("/").multiline().interpolating("#{")),
        b'%' if expects_value(skim, at) => percent_literal(skim, at),
        b'<' if next == b'<' => Ok(heredoc_opener(skim, at).or(Some(at + 2))),
        _ => Ok(None),
    }
}

fn follows_def(skim: &Skim, at: usize) -> bool {
    matches!(skim.word_before(skim.bytes[..at].trim_ascii_end().len()), "def" | "alias")
}

fn expects_value(skim: &Skim, at: usize) -> bool {
    if skim.is_first_on_line(at) {
        return true;
    }
    let (end, is_literal) = skim.code_before(at);
    match skim.byte_before(end) {
        _ if is_literal || follows_def(skim, at) => false,
        b')' | b']' | b'}' | b'.' | b'"' | b'\'' => false,
        b':' => end < at || is_word_byte(skim.byte_before(end - 1)),
        byte if is_word_byte(byte) || matches!(byte, b'?' | b'!') && is_word_byte(skim.byte_before(end - 1)) => {
            let word = skim.word_before(end);
            let is_variable =
                word.starts_with(|first: char| first.is_ascii_digit()) || skim.byte_before(end - word.len()) == b'@';
            // `puts /x/` takes an argument, and `a / b` divides.
            WORDS_BEFORE_VALUES.contains(&word) || end < at && !is_variable && !b" =\n".contains(&skim.byte(at + 1))
        }
        _ => true,
    }
}

fn percent_literal(skim: &mut Skim, at: usize) -> Step {
    let kind = Some(skim.byte(at + 1)).filter(|letter| b"qQwWiIrsx".contains(letter));
    let open = at + 1 + usize::from(kind.is_some());
    let close = match skim.byte(open) {
        b'(' => ")",
        b'[' => "]",
        b'{' => "}",
        b'<' => ">",
        byte if byte.is_ascii_punctuation() && (kind.is_some() || !b"=,)]}".contains(&byte)) => &skim.text[open..=open],
        _ => return Ok(None),
    };
    let interpolation = if kind.is_some_and(|letter| b"qwis".contains(&letter)) { "" } else { "#{" };
    skim.string(
        at,
        open + 1,
        &Quote { open: &skim.text[open..=open], ..Quote::new(close).multiline().interpolating(interpolation) },
    )
}

fn heredoc_opener(skim: &mut Skim, at: usize) -> Option<usize> {
    let is_indented = matches!(skim.byte(at + 2), b'~' | b'-');
    let label = at + 2 + usize::from(is_indented);
    let end = match skim.byte(label) {
        quote @ (b'"' | b'\'' | b'`') => {
            label + 2 + skim.bytes[label + 1..].iter().take(128).position(|byte| *byte == quote)?
        }
        first if first.is_ascii_alphabetic() || first == b'_' => label + skim.word_at(label).len(),
        _ => return None,
    };
    // `list <<item` appends, and `class <<self` opens a class.
    let is_label = is_indented || skim.byte(label).is_ascii_uppercase() || !is_word_byte(skim.byte(label));
    (is_label && (is_indented || expects_value(skim, at))).then(|| {
        skim.pending.push(at..end);
        skim.literal(at..end)
    })
}

/// Here-documents begin on the line after their openers, and `__END__` ends the code.
fn new_line(skim: &mut Skim, mut at: usize) -> Step {
    for opener in std::mem::take(&mut skim.pending) {
        at = skim.nested(at + 1, |skim| heredoc_body(skim, at + 1, opener))?;
    }
    if skim.starts(at, "\n__END__") && matches!(skim.byte(at + 8), b'\n' | 0) {
        return Ok(Some(skim.literal(at + 1..skim.bytes.len())));
    }
    Ok(Some(skim.bytes.len().min(at + 1)))
}

fn heredoc_body(skim: &mut Skim, mut at: usize, opener: Range<usize>) -> Result<usize, Lost> {
    let opener = &skim.text[opener];
    let label = opener.trim_start_matches(['<', '~', '-']).trim_matches(['"', '\'', '`']);
    while at < skim.bytes.len() {
        let mut end = skim.line_end(at);
        let line = &skim.text[at..end];
        if label == if opener[2..].starts_with(['~', '-']) { line.trim() } else { line } {
            return Ok(end);
        }
        while let Some(code) =
            skim.text[at..end].find("#{").filter(|_| !opener.ends_with('\'')).map(|offset| at + offset + 2)
        {
            at = if skim.run_before(b'\\', code - 2) % 2 == 1 { code } else { skim.embedded_code(code, false)? };
            if at > end {
                end = skim.line_end(at);
            }
        }
        at = end + 1;
    }
    Err(Lost)
}
