//! Failures that a shell script hides.

use std::collections::VecDeque;
use std::ops::Range;
use std::sync::LazyLock;

use regex::bytes::{Regex, RegexBuilder};

use super::Hit;

/// How much of a line is read on either side of a redirection.
const LINE_REACH: usize = 512;

pub(super) fn is_shell(path: &str) -> bool {
    path.rsplit_once('.')
        .is_some_and(|(_, extension)| ["sh", "bash"].iter().any(|known| known.eq_ignore_ascii_case(extension)))
}

fn compile(source: &str) -> Regex {
    RegexBuilder::new(source).unicode(false).multi_line(true).build().expect("a built-in pattern is valid")
}

pub(super) fn hidden_errors(text: &str, bytes: Range<usize>) -> Vec<Hit> {
    static HIDING: LazyLock<Regex> = LazyLock::new(|| {
        compile(concat!(
            r"(\|\|\s*(?:(?:/usr)?(?:/bin/)?true|:) *(?:$|[;)&|}`]|2>|>&))",
            r"|(\bset +(?:[-+][a-z]+ +(?:[a-z]+ +)?)*(?:\+[a-z]*e[a-z]*|\+o +errexit)\b)",
            r"|(&>>? */dev/null|>& */dev/null|>>? */dev/null +2>(?:&1| */dev/null)|2> */dev/null +1?>(?:&2| */dev/null))",
            r#"|(\btrap +(?:-- +)?(?:'x*'|"x*"|:|true) +(?:[A-Z]+ +)*ERR\b)"#
        ))
    });
    const KINDS: [(&str, &str); 4] = [
        (
            "`|| true` turns every failure of this command into success.",
            "Test for the one failure that you expect, with `if`.",
        ),
        (
            "`set +e` lets the script run on after any failure.",
            "Leave `set -e` on, and test the one command with `if`.",
        ),
        (
            "This discards the command's errors, and nothing tests its result.",
            "Keep standard error, or test the result.",
        ),
        ("An empty `trap` on ERR hides every failure.", "Report the failure in the trap, or remove it."),
    ];
    const DISCARDED_OUTPUT: usize = 2;
    const TRAP: usize = 3;
    let code = without_text(text.as_bytes());
    let found = HIDING.captures_iter(&code).filter_map(|hit| {
        let (kind, found) = hit.iter().skip(1).enumerate().find_map(|(kind, found)| Some((kind, found?)))?;
        let is_fault = bytes.contains(&found.start())
            && match kind {
                DISCARDED_OUTPUT => !is_tested(&code, text, found.range()),
                TRAP => does_nothing(&text[found.range()]),
                _ => true,
            };
        is_fault.then(|| Hit { at: found.start(), what: KINDS[kind].0.to_owned(), remedy: KINDS[kind].1 })
    });
    found.collect()
}

fn does_nothing(trap: &str) -> bool {
    let quoted_action =
        trap.find(['\'', '"']).zip(trap.rfind(['\'', '"'])).and_then(|(open, close)| trap.get(open + 1..close));
    quoted_action.is_none_or(|action| matches!(action.trim(), "" | ":" | "true"))
}

fn is_tested(code: &[u8], text: &str, redirection: Range<usize>) -> bool {
    static CONDITION: LazyLock<Regex> = LazyLock::new(|| {
        compile(r"(?:(?:^|[ ;(])(?:if|elif|while|until|!)|\bcommand +-v|(?:^|[;{&|]) *(?:which|type|hash)) [^;\n]*\z")
    });
    static CONSEQUENCE: LazyLock<Regex> = LazyLock::new(|| compile(r"\A[ )]*(?:&&|\|\||[;\n]\s*(?:then|do)\b)"));
    let after = redirection.end..text.floor_char_boundary(redirection.end + LINE_REACH);
    CONDITION.is_match(&code[redirection.start.saturating_sub(LINE_REACH)..redirection.start])
        || CONSEQUENCE.is_match(&code[after.clone()])
        || text[after].lines().take(2).any(|line| line.contains("$?"))
}

/// The script at the same length, with comments and here-documents blanked and quoted text replaced by `x`.
fn without_text(text: &[u8]) -> Vec<u8> {
    let mut code = text.to_vec();
    let mut documents = VecDeque::<Vec<u8>>::new();
    // The open double quotes and parentheses. Within quotes, `$(` opens code again.
    let mut open = Vec::new();
    let line_end = |at: usize| memchr::memchr(b'\n', &text[at..]).map_or(text.len(), |length| at + length);
    let mut at = 0;
    while let Some(byte) = text.get(at) {
        let (is_quoted, mut end) = (open.last() == Some(&b'"'), at + 1);
        match byte {
            b'\\' => {
                end = text.len().min(at + 2);
                code[at..end].fill(if text[end - 1] == b'\n' { b' ' } else { b'x' });
            }
            b'"' if is_quoted => _ = open.pop(),
            b'(' if !is_quoted || text[at - 1] == b'$' => open.push(b'('),
            _ if is_quoted => code[at] = b'x',
            b'"' => open.push(b'"'),
            b')' => _ = open.pop(),
            b'\t' => code[at] = b' ',
            b'\'' => {
                let close = memchr::memchr(b'\'', &text[end..]).map_or(text.len(), |length| end + length);
                code[end..close].fill(b'x');
                end = close + 1;
            }
            b'#' if at == 0 || b" \t\n;".contains(&text[at - 1]) => {
                end = line_end(at);
                code[at..end].fill(b' ');
            }
            b'<' => {
                end = at + text[at..].iter().take_while(|byte| **byte == b'<').count();
                let word = text[end..].iter().skip_while(|byte| b"- \t'\"\\".contains(byte));
                let name: Vec<u8> =
                    word.take_while(|byte| byte.is_ascii_alphanumeric() || b"_-".contains(byte)).copied().collect();
                let is_shift = open.ends_with(b"((");
                documents.extend((end == at + 2 && !is_shift && !name.is_empty()).then_some(name));
            }
            b'\n' => {
                while let Some(name) = documents.front().filter(|_| end < text.len()) {
                    let line = end..line_end(end);
                    if text[line.clone()].trim_ascii() == name {
                        documents.pop_front();
                    }
                    end = line.end + 1;
                    code[line].fill(b' ');
                }
            }
            _ => {}
        }
        at = end;
    }
    code
}
