//! One program with its arguments.

use std::fmt;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::git::Git;
use super::options::Options;
use super::syntaxes;
use super::target::Target;
use super::word::{self, Word};

#[derive(Clone, Debug)]
pub struct Command {
    /// The program as written, then its arguments. Never empty.
    pub words: Vec<Word>,
    /// Run through `sudo`, `doas` or `su`.
    pub elevated: bool,
    /// Run through `ssh`, `docker exec` or `kubectl exec`.
    pub remote: bool,
    /// Picked out of text that does not parse.
    pub guessed: bool,
    /// The commands that print straight into this one's input, as indices into [`super::Script::commands`].
    pub fed_by: Arc<[usize]>,
    /// Set on a shell or interpreter that runs code which the command does not show.
    pub unseen_code: Option<UnseenCode>,
    pub(super) program: Arc<str>,
    pub(super) directory: Arc<PathBuf>,
    pub(super) environment: Arc<Vec<(String, Word)>>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum UnseenCode {
    Download,
    /// An unknown variable, decoded text, or a program's output piped into a shell.
    Unknown,
}

impl Command {
    /// The program's name without its directory: `git` for `/usr/bin/git`.
    pub fn program(&self) -> &str {
        &self.program
    }

    pub fn arguments(&self) -> &[Word] {
        &self.words[1..]
    }

    /// The directory it runs in, unless a `cd` went somewhere unknown.
    pub fn directory(&self) -> Option<&Path> {
        word::is_known(&self.directory.to_string_lossy()).then_some(&self.directory)
    }

    /// An argument taken as a path.
    pub fn target(&self, word: &Word) -> Target {
        Target::new(&self.directory, word)
    }

    /// The variables that the command text puts into this program's environment.
    pub fn environment(&self) -> impl Iterator<Item = (&str, &Word)> {
        self.environment.iter().map(|(name, value)| (name.as_str(), value))
    }

    pub fn variable(&self, name: &str) -> Option<&Word> {
        self.environment().find(|(candidate, _)| *candidate == name).map(|(_, value)| value)
    }

    /// The first operand after the program's own options: `push` in `git -C app push -f`.
    pub fn subcommand(&self) -> Option<&str> {
        self.after_global_options().first().map(Word::as_str)
    }

    /// The subcommand and all that follows it.
    pub fn after_global_options(&self) -> &[Word] {
        if !self.arguments().first().is_some_and(|first| first.as_str().starts_with('-')) {
            return self.arguments();
        }
        let operands = syntaxes::global(self.program()).read(self.arguments()).operands.len();
        &self.words[self.words.len() - operands..]
    }

    /// The options and operands, read as this program reads them where it is known here, else as plain flags.
    /// For git they are those of the subcommand.
    pub fn options(&self) -> Options<'_> {
        match self.git() {
            Some(git) => git.options,
            None => syntaxes::of(self.program()).read(self.arguments()),
        }
    }

    pub fn git(&self) -> Option<Git<'_>> {
        Git::read(self)
    }
}

impl fmt::Display for Command {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        Word::join(&self.words).fmt(formatter)
    }
}

pub(super) fn program_name(word: &Word) -> &str {
    let name = word.as_str().rsplit('/').next().unwrap_or_default();
    let name = name.strip_suffix(".exe").unwrap_or(name);
    // Homebrew's names for the GNU programs.
    match name {
        "gsed" | "grm" | "gcp" | "gmv" | "gfind" | "gxargs" | "gchmod" | "ghead" | "gtail" | "gtimeout" | "gdd"
        | "gcat" | "gtee" | "genv" | "gshred" | "gmktemp" | "ggrep" | "gtar" => &name[1..],
        // On macOS and Windows the case of a file name does not matter.
        _ if name.starts_with(|first: char| first.is_ascii_uppercase()) => {
            let mut guarded = "git rm find xargs sed dd chmod curl wget sudo sh bash cat".split(' ');
            guarded.find(|known| known.eq_ignore_ascii_case(name)).unwrap_or(name)
        }
        _ => name,
    }
}
