//! A last resort for text that does not parse.

use super::word::listed;

const GUARDED: &str =
    "git rm cat source find dd wipefs shred chmod sed gsed perl gawk curl wget sh bash zsh sudo pip pip3 hooks-daemon";

/// Ignores all quoting, and keeps what follows the name of a guarded program. The result always parses.
pub(super) fn guarded_commands(text: &str) -> String {
    let mut salvaged = String::new();
    for statement in text.split(['\n', ';', '&', '(', ')', '`', '<', '>']) {
        let stages = statement.split('|').filter_map(|stage| {
            let words = stage.split_whitespace().map(|word| word.replace(['\'', '"', '\\', '{', '}', '#'], ""));
            let words: Vec<String> = words.skip_while(|word| !is_guarded(word)).collect();
            (!words.is_empty()).then(|| words.join(" "))
        });
        salvaged.push_str(&stages.collect::<Vec<_>>().join(" | "));
        salvaged.push('\n');
    }
    salvaged
}

fn is_guarded(word: &str) -> bool {
    let name = word.rsplit('/').next().unwrap_or_default();
    listed(GUARDED, name) || name.starts_with("mkfs")
}
