//! Paths that exist on one machine only.

use std::ops::Range;
use std::path::Path;

use hooks_languages::syntax::is_word_byte;
use hooks_languages::{Outline, Source};

use super::{Hit, added, scripts};
use crate::shell::listed;
use crate::{Change, ChangeSet, FileRule, Finding};

const REMEDY: &str = "It will not exist on another machine. Build it from the home directory or from the project's own \
                      location at run time, or read it from a setting.";
const HOMES: [&str; 5] = ["/home/", "/Users/", ":\\Users\\", ":\\\\Users\\\\", "/root/"];
const NOBODYS: &str = "linuxbrew Shared Public Default";
/// Names after which a string that begins with a slash is an address on a site.
const ROUTING: &str = "get post put patch delete route Route redirect navigate fetch href to url url_prefix GetMapping \
                       PostMapping RequestMapping HandleFunc GET POST";

pub struct HomePaths;

impl FileRule for HomePaths {
    fn check(&self, changes: &[&Change], _: &ChangeSet) -> Vec<Finding> {
        let is_covered = |change: &&&Change| {
            let name = change.place.file_name();
            let is_setting =
                name.rsplit_once('.').is_some_and(|(_, extension)| listed("json yaml yml toml", extension));
            // A CI runner's home is the same on every run.
            change.place.root != Path::new("/")
                && !change.place.relative.starts_with(".github/workflows/")
                && (change.language().is_some() || scripts::is_shell(name) || is_setting && !name.contains(".local."))
        };
        let judge =
            |change: &&Change| added(change, |source, bytes| find(source, bytes, &change.place.root.to_string_lossy()));
        changes.iter().filter(is_covered).flat_map(judge).collect()
    }
}

fn find(source: &Source, bytes: Range<usize>, checkout: &str) -> Vec<Hit> {
    let text = source.code();
    let mut hits: Vec<Hit> = Vec::new();
    let mut taken = rustc_hash::FxHashSet::default();
    for prefix in [checkout].into_iter().chain(HOMES) {
        for at in memchr::memmem::find_iter(&text.as_bytes()[bytes.clone()], prefix).map(|at| bytes.start + at) {
            let rest = &text[at + prefix.len()..];
            let is_in_name = |byte: &u8| byte.is_ascii_alphanumeric() || b"._-".contains(byte);
            let name = &rest[..rest.bytes().take(64).take_while(is_in_name).count()];
            let is_someones = name.starts_with(char::is_alphabetic) && !listed(NOBODYS, name);
            let what = match prefix {
                _ if prefix == checkout && name.is_empty() => "This path names this checkout.".to_owned(),
                "/root/" => "This path names the home directory of root.".to_owned(),
                _ if prefix != checkout && is_someones => format!("This path names the home directory of {name}."),
                _ => continue,
            };
            let is_string =
                || source.outline().map_or_else(|| !is_after_hash(text, at), |outline| is_in_string(outline, at));
            if begins_path(text, at) && is_string() && taken.insert(at) {
                hits.push(Hit { at, what, remedy: REMEDY });
            }
        }
    }
    hits
}

/// Not so in `https://example.com/home/news`, `app/home/page` or `${base}/home/x`.
fn begins_path(text: &str, at: usize) -> bool {
    let before = &text[..at];
    text[at..].starts_with(':')
        || before.ends_with("://")
        || before.ends_with("/mnt/c")
        || before.bytes().next_back().is_none_or(|byte| !is_word_byte(byte) && !b"./-})]*~@#".contains(&byte))
}

fn is_in_string(outline: Outline, at: usize) -> bool {
    let Some(literal) = outline.literal_at(at).filter(|_| outline.comment_at(at).is_none()) else { return false };
    let before = outline.token_before(literal.start);
    let is_docstring = outline.text[literal.clone()].trim_start_matches('r').starts_with("\"\"\"")
        && before.is_none_or(|token| token.text == ":");
    let mut words =
        outline.text[outline.line(at).start..at].rsplit(|letter: char| !letter.is_alphanumeric() && letter != '_');
    let opens_string = outline.text[..at].ends_with(['"', '\'', '`']);
    let is_route = opens_string && words.find(|word| !word.is_empty()).is_some_and(|word| listed(ROUTING, word));
    let is_appended = opens_string && before.is_some_and(|token| matches!(token.text, "+" | "."));
    !is_docstring && !is_route && !is_appended
}

fn is_after_hash(text: &str, at: usize) -> bool {
    let line = text[text.ceil_char_boundary(at.saturating_sub(1024))..at].rsplit('\n').next().unwrap_or_default();
    line.trim_start().starts_with('#') || line.contains(" # ")
}
