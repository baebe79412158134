//! Running the `git` program.

use std::ffi::OsStr;
use std::io;
use std::path::Path;
use std::process::{Command, Stdio};

/// `git` in `directory`, set up to take no lock and to start no file-system monitor that a repository names.
pub fn command(directory: &Path) -> Command {
    let mut git = Command::new("git");
    git.args(["--no-optional-locks", "-c", "core.fsmonitor=false"]).current_dir(directory).stdin(Stdio::null());
    git
}

/// What the command prints. If it fails, the error holds git's own message.
pub fn output(directory: &Path, arguments: impl IntoIterator<Item = impl AsRef<OsStr>>) -> io::Result<Vec<u8>> {
    run(command(directory).args(arguments))
}

/// The same for a [`command`] that needs more than arguments.
pub fn run(git: &mut Command) -> io::Result<Vec<u8>> {
    let output = git.output()?;
    if output.status.success() {
        Ok(output.stdout)
    } else {
        Err(io::Error::other(String::from_utf8_lossy(&output.stderr).trim().to_owned()))
    }
}

/// The records in the output of a command with `-z`.
pub fn records(output: &[u8]) -> impl Iterator<Item = &[u8]> {
    output.split(|byte| *byte == 0).filter(|record| !record.is_empty())
}

/// The top of the checkout around `directory`, found without running git.
pub fn top(directory: &Path) -> Option<&Path> {
    directory.ancestors().find(|directory| directory.join(".git").exists())
}
