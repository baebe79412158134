//! The paths that a command names.

use std::fmt;
use std::path::{Component, Path, PathBuf};

use super::word::{self, FOUND_ALL, FOUND_SOME, Word};

/// A glob is followed through this many directory entries.
const MAX_ENTRIES: usize = 20_000;

/// An absolute path without `.` and `..`. It may be a glob, or have unknown parts.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Target {
    path: PathBuf,
    glob: bool,
    through_link: bool,
}

/// What a target takes in, seen from its [`Target::base`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Reach {
    /// The base itself.
    Exact,
    /// All that is in it: `base/*`, or `find base` without a filter.
    Everything,
    /// What a narrower glob matches.
    Matching,
    /// What passes a filter of `find`, at any depth.
    Found,
    Unknown,
}

impl Target {
    pub fn new(directory: &Path, word: &Word) -> Self {
        let text = word.as_str();
        let floats = text.starts_with(|first| word::is_marker(first) && first < FOUND_ALL);
        let mut path = if floats { PathBuf::new() } else { directory.to_owned() };
        for component in Path::new(text).components() {
            match component {
                Component::CurDir => {}
                Component::ParentDir
                    if path.file_name().is_some_and(|name| !word::is_known(&name.to_string_lossy())) =>
                {
                    path.push(word::UNKNOWN.to_string());
                }
                Component::ParentDir => drop(path.pop()),
                other => path.push(other),
            }
        }
        Self { path, glob: word.glob, through_link: text.ends_with('/') || text.ends_with("/.") }
    }

    /// The path as named, wildcards and unknown parts included.
    pub fn path(&self) -> &Path {
        &self.path
    }

    /// The path, if it names exactly one file.
    pub fn exact(&self) -> Option<&Path> {
        (self.reach() == Reach::Exact).then_some(&self.path)
    }

    /// The path up to its first component with a wildcard or an unknown part. Empty if even the start is unknown.
    pub fn base(&self) -> PathBuf {
        self.path.components().take_while(|part| !self.is_open(&part.as_os_str().to_string_lossy())).collect()
    }

    pub fn reach(&self) -> Reach {
        let text = self.path.to_string_lossy();
        if !self.is_open(&text) {
            return Reach::Exact;
        }
        let mut open = text.split('/').skip_while(|part| !self.is_open(part));
        if text.contains(|character| word::is_marker(character) && character < FOUND_ALL) {
            Reach::Unknown
        } else if text.contains(FOUND_SOME) {
            Reach::Found
        } else if open.all(|part| part.chars().all(|character| matches!(character, '*' | FOUND_ALL))) {
            Reach::Everything
        } else {
            Reach::Matching
        }
    }

    /// Whether the paths come from `find`, which goes down through every directory.
    pub fn is_found(&self) -> bool {
        self.path.to_string_lossy().contains([FOUND_ALL, FOUND_SOME])
    }

    /// Whether it ends in a slash, so that a link is followed even by a program that would not follow it.
    pub fn through_link(&self) -> bool {
        self.through_link
    }

    /// Whether one component of this target could be `name`. An unknown part matches nothing.
    pub fn part_matches(&self, part: &str, name: &str) -> bool {
        part == name || (self.glob && part.starts_with('.') == name.starts_with('.') && wildcard_matches(part, name))
    }

    /// The files meant: the exact path whether it exists or not, or what the glob matches on disk now.
    pub fn files(&self) -> Vec<PathBuf> {
        if !word::is_known(&self.path.to_string_lossy()) {
            return Vec::new();
        }
        if !self.glob {
            return vec![self.path.clone()];
        }
        let mut entries_left = MAX_ENTRIES;
        let mut paths = vec![PathBuf::new()];
        for part in self.path.iter().map(|part| part.to_string_lossy()) {
            if !self.is_open(&part) {
                paths.iter_mut().for_each(|path| path.push(&*part));
                continue;
            }
            let entries = paths.iter().filter_map(|path| path.read_dir().ok()).flatten().flatten();
            paths = entries
                .take(entries_left)
                .inspect(|_| entries_left -= 1)
                .filter(|entry| self.part_matches(&part, &entry.file_name().to_string_lossy()))
                .map(|entry| entry.path())
                .collect();
        }
        paths.retain(|path| path.symlink_metadata().is_ok());
        paths.sort();
        paths
    }

    /// The target that `other` becomes when it is put into this directory.
    pub(super) fn receive(&self, other: &Target) -> Target {
        let path = self.path.join(other.path.file_name().unwrap_or_default());
        Target { path, glob: self.glob || other.glob, through_link: false }
    }

    fn is_open(&self, text: &str) -> bool {
        (self.glob && text.contains(['*', '?', '['])) || !word::is_known(text)
    }
}

impl From<PathBuf> for Target {
    fn from(path: PathBuf) -> Self {
        Self { path, glob: false, through_link: false }
    }
}

impl fmt::Display for Target {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(&self.path.to_string_lossy().replace(word::is_marker, "…"))
    }
}

/// Matches `*`, `?` and `[…]` as the shell does. Compiling a glob would cost more than the whole analysis.
pub fn wildcard_matches(pattern: &str, text: &str) -> bool {
    let (mut pattern, mut text) = (pattern, text);
    let mut retry: Option<(&str, &str)> = None;
    loop {
        if let Some(rest) = pattern.strip_prefix('*') {
            (pattern, retry) = (rest, Some((rest, text)));
            continue;
        }
        let Some(next) = text.chars().next() else { return pattern.is_empty() };
        if let Some(rest) = match_one(pattern, next) {
            (pattern, text) = (rest, &text[next.len_utf8()..]);
        } else if let Some((after_star, skipped)) = retry {
            let mut characters = skipped.chars();
            characters.next();
            (pattern, text) = (after_star, characters.as_str());
            retry = Some((pattern, text));
        } else {
            return false;
        }
    }
}

/// The rest of the pattern, if its first element matches the character.
fn match_one(pattern: &str, character: char) -> Option<&str> {
    let first = pattern.chars().next()?;
    let rest = &pattern[first.len_utf8()..];
    if first == '['
        && let Some((class, after)) = rest.split_once(']')
    {
        let members: Vec<char> = class.trim_start_matches(['!', '^']).chars().collect();
        let inside = members.contains(&character)
            || members.windows(3).any(|range| range[1] == '-' && (range[0]..=range[2]).contains(&character));
        return (inside != class.starts_with(['!', '^'])).then_some(after);
    }
    (first == '?' || first == character).then_some(rest)
}
