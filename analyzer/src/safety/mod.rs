//! The file rules of the safety handlers, and what they know of file names.

mod lock_files;
pub mod moves;
mod secret_files;
pub mod secrets;

pub use lock_files::LockFiles;
pub use secret_files::{SecretFile, is_template};

use crate::shell::listed;

/// Whether a directory of this name holds only what a build or a package manager can make again.
pub fn is_build_output(name: &str) -> bool {
    const NAMES: &str = "node_modules dist build target out coverage tmp temp obj _build .build .next .nuxt .cache \
        .turbo .venv venv .tox .gradle .dart_tool __pycache__ .pytest_cache .mypy_cache .ruff_cache DerivedData";
    listed(NAMES, name)
}
