//! What the log says of an event: no operand of a command, because one may quote a file or a secret.

use std::path::Path;

use hooks_analyzer::shell::{Command, listed};

use crate::handler::Call;

pub(super) const MAX_SUBJECT_BYTES: usize = 200;
const MAX_NAME_BYTES: usize = 24;
const WITH_SUBCOMMANDS: &str = "git gh npm npx pnpm yarn bun cargo go pip uv poetry docker kubectl terraform dotnet \
                                composer bundle gem hooks-daemon";

pub(super) fn subject(call: &Call) -> String {
    let input = call.event.tool_input();
    if let Some(path) = input["file_path"].as_str().or_else(|| input["notebook_path"].as_str()) {
        let path = Path::new(path).strip_prefix(&call.project.root).ok().and_then(Path::to_str).unwrap_or(path);
        return clip(path, MAX_SUBJECT_BYTES).to_owned();
    }
    let mut text = String::new();
    for command in call.action.commands().iter().filter(|command| !command.guessed) {
        if text.len() >= MAX_SUBJECT_BYTES {
            break;
        }
        text.push_str(if text.is_empty() { "" } else { "; " });
        outline(command, &mut text);
    }
    text
}

/// The program, its subcommand and the names of its options. Any other run of words becomes `…`.
fn outline(command: &Command, text: &mut String) {
    let is_name =
        |word: &str| word.len() <= MAX_NAME_BYTES && word.bytes().all(|byte| byte.is_ascii_lowercase() || byte == b'-');
    let program = command.program();
    let is_plain = program.len() <= MAX_NAME_BYTES
        && program.bytes().all(|byte| matches!(byte, b'a'..=b'z' | b'0'..=b'9' | b'-' | b'_' | b'.'));
    text.push_str(if is_plain { program } else { "…" });
    let subcommand = listed(WITH_SUBCOMMANDS, program).then(|| command.subcommand()).flatten();
    for word in command.arguments().iter().map(|word| word.as_str()) {
        // A longer run of letters after one dash may be `-pPASSWORD`.
        let is_short_option =
            word.len() <= 4 && word.starts_with('-') && word[1..].bytes().all(|byte| byte.is_ascii_alphabetic());
        if text.len() >= MAX_SUBJECT_BYTES {
            break;
        } else if is_short_option || (word.starts_with("--") || subcommand == Some(word)) && is_name(word) {
            text.extend([" ", word]);
        } else if !text.ends_with('…') {
            text.push_str(" …");
        }
    }
}

pub(super) fn clip(text: &str, bytes: usize) -> &str {
    &text[..text.floor_char_boundary(bytes)]
}
