//! Judges files, changes and shell commands. This crate knows no hook JSON.

pub mod antipatterns;
pub mod baseline;
mod change;
mod check;
pub mod config_weakening;
pub mod diff;
mod ends;
mod finding;
pub mod git;
mod globs;
pub mod patterns;
pub mod report;
pub mod safety;
pub mod scan;
pub mod shell;
pub mod suppressions;
pub mod testing;
mod tree;
pub mod watch;

pub use change::{Change, ChangeSet, Content, Place, Route};
pub use check::{Check, FileRule, Mode, Scope};
pub use finding::{Excerpt, Finding, Level, SuppressionFacts};
pub use globs::Globs;
pub use tree::{Disk, MAX_FILE_BYTES, Tree, decode, normal_text};
