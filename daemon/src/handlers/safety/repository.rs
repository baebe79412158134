//! Questions to git.

use std::ffi::OsStr;
use std::io::{Seek, Write};
use std::path::Path;

use hooks_analyzer::{git, normal_text};

/// What `git status` says.
#[derive(Default)]
pub(super) struct Status {
    /// `None` before the first commit.
    pub head: Option<String>,
    /// Relative to the top of the checkout.
    pub files: Vec<(State, String)>,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum State {
    Changed,
    Conflicted,
    Untracked,
}

pub(super) fn status(directory: &Path, pathspecs: &[&str]) -> Option<Status> {
    let options = ["status", "--porcelain=v2", "-z", "--branch", "--no-ahead-behind", "--no-renames", "-uall"];
    let output =
        git::output(directory, options.iter().chain(&["--ignore-submodules=all", "--"]).chain(pathspecs)).ok()?;
    let mut status = Status::default();
    for record in String::from_utf8_lossy(&output).split('\0') {
        let (state, fields) = match record.bytes().next() {
            Some(b'1') => (State::Changed, 8),
            Some(b'u') => (State::Conflicted, 10),
            Some(b'?') => (State::Untracked, 1),
            _ => {
                let head = record.strip_prefix("# branch.oid ").filter(|head| !head.starts_with('('));
                status.head = status.head.or(head.map(str::to_owned));
                continue;
            }
        };
        status.files.extend(record.splitn(fields + 1, ' ').nth(fields).map(|path| (state, path.to_owned())));
    }
    Some(status)
}

pub(super) fn is_tracked(path: &Path) -> bool {
    let Some((directory, name)) = path.parent().zip(path.file_name()) else { return false };
    let options = ["--literal-pathspecs", "ls-files", "--"].map(OsStr::new);
    git::output(directory, options.into_iter().chain([name])).is_ok_and(|listing| !listing.is_empty())
}

/// The text of each object, such as `HEAD:path`, with `\n` line ends. `None` for one that does not exist.
pub(super) fn read_objects(directory: &Path, names: &[String]) -> Vec<Option<String>> {
    let output = ask(directory, &["cat-file", "--batch"], names, '\n').unwrap_or_default();
    let mut rest = &output[..];
    let mut next = || {
        let (header, after) = rest.split_at(memchr::memchr(b'\n', rest)? + 1);
        rest = after;
        let header = String::from_utf8_lossy(header);
        let (content, after) = rest.split_at_checked(header.trim_end().rsplit(' ').next()?.parse().ok()?)?;
        rest = after.get(1..)?;
        header.contains(" blob ").then(|| normal_text(content))
    };
    names.iter().map(|_| next()).collect()
}

/// Runs git with a list of names on its standard input. A file takes the place of a pipe, which could fill up.
pub(super) fn ask(directory: &Path, arguments: &[&str], names: &[String], end: char) -> Option<Vec<u8>> {
    if names.is_empty() {
        return None;
    }
    let mut input = tempfile::tempfile().ok()?;
    input
        .write_all(names.iter().map(|name| format!("{}{end}", name.replace(end, "?"))).collect::<String>().as_bytes())
        .ok()?;
    input.rewind().ok()?;
    Some(git::command(directory).args(arguments).stdin(input).output().ok()?.stdout)
}
