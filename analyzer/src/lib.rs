//! Judges files, changes and shell commands.

pub mod config_weakening;
pub mod shell;
pub mod watch;
