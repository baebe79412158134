//! What a shell command would do: the programs it runs, and the files it reads, writes and deletes.
//!
//! [`analyze`] runs nothing and opens no file. It asks the disk only whether a copy's destination is a directory.
//! Whatever cannot be known beforehand, such as a program's output, is an unknown part of a [`Word`].

mod builtins;
mod carriers;
mod command;
mod content;
mod escapes;
mod expand;
mod files;
mod find;
mod git;
mod inline;
mod lex;
mod options;
mod redirects;
mod salvage;
mod simple;
mod syntaxes;
mod target;
#[cfg(test)]
mod tests;
mod transfers;
mod variables;
mod walk;
mod word;
mod wrappers;

use std::path::{Path, PathBuf};
use std::sync::Arc;

pub use command::{Command, UnseenCode};
pub use content::{Chunk, Content};
pub use git::Git;
pub use options::{Options, Syntax};
pub use target::{Reach, Target, wildcard_matches};
pub use word::{Word, listed};

/// Substitutions, blocks, wrappers and shells inside shells count alike.
pub const MAX_NESTING: usize = 64;

/// Where the command starts. Variables other than these are unknown until the command sets them.
#[derive(Clone, Copy, Debug)]
pub struct Context<'a> {
    pub directory: &'a Path,
    /// `$HOME` and `~`.
    pub home: Option<&'a Path>,
    /// `$TMPDIR`; `/tmp` when it is not set.
    pub temporary: Option<&'a Path>,
    /// What `git rev-parse --show-toplevel` prints.
    pub checkout: Option<&'a Path>,
}

/// The result of [`analyze`]. Both lists are in the order of execution, and take in every branch.
#[derive(Debug, Default)]
pub struct Script {
    /// A wrapper comes before what it runs: `sudo pip list` gives `sudo pip list`, then `pip list`.
    pub commands: Vec<Command>,
    pub accesses: Vec<Access>,
    /// Set when the analysis gave up, so that the lists are incomplete.
    pub limit: Option<Limit>,
}

/// One use of a file or directory.
#[derive(Clone, Debug)]
pub struct Access {
    pub target: Target,
    pub effect: Effect,
    /// Where the program runs.
    pub directory: Arc<PathBuf>,
    /// On another machine or in a container.
    pub remote: bool,
    /// Picked out of text that does not parse.
    pub guessed: bool,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Effect {
    /// The content is shown, copied or sent.
    Read,
    /// A shell runs the file, or takes it in with `source`.
    Source,
    Write {
        content: Content,
        append: bool,
    },
    /// The target becomes a copy of a file or tree. With `keep_existing`, only if it is absent.
    Copy {
        from: Target,
        keep_existing: bool,
    },
    Move {
        from: Target,
    },
    /// The target becomes a link.
    Link {
        to: Target,
    },
    /// An in-place edit by sed, perl, ruby or awk.
    EditInPlace,
    Delete {
        recursive: bool,
    },
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Limit {
    /// Deeper than [`MAX_NESTING`].
    Nesting,
    /// Loops, functions or variables multiply the text many times over.
    Expansion,
}

impl std::fmt::Display for Limit {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match self {
            Self::Nesting => write!(formatter, "it is nested more than {MAX_NESTING} levels deep"),
            Self::Expansion => formatter.write_str("its loops and variables expand to too much text"),
        }
    }
}

/// Analyses bash text. The cost is linear in its length.
pub fn analyze(text: &str, context: &Context) -> Script {
    walk::Walker::new(context, text.len()).finish(text)
}

impl Context<'_> {
    pub fn temporary_directory(&self) -> PathBuf {
        self.temporary.unwrap_or(Path::new("/tmp")).components().collect()
    }
}
