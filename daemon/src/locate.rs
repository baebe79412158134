//! Finding the project, and its daemon's socket.

use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};
use std::{env, io};

/// The config file, relative to a project or a home directory.
pub const CONFIG_FILE: &str = ".claude/hooks-daemon.yaml";
pub const RUNTIME_VARIABLE: &str = "HOOKS_DAEMON_RUNTIME_DIR";
/// With the socket's name, this makes the 103 bytes that macOS allows for its path.
const MAX_DIRECTORY_BYTES: usize = 81;

/// The project of this process.
pub fn current_project() -> io::Result<PathBuf> {
    let start = env::var_os("CLAUDE_PROJECT_DIR").and_then(|directory| Path::new(&directory).canonicalize().ok());
    Ok(project_above(&start.map_or_else(env::current_dir, Ok)?))
}

/// As [`current_project`], but an event is judged even when its project has been deleted.
pub fn project_of_event() -> PathBuf {
    let named = || ["CLAUDE_PROJECT_DIR", "PWD"].into_iter().find_map(env::var_os);
    current_project().unwrap_or_else(|_| named().unwrap_or_else(|| "/nonexistent".into()).into())
}

/// The nearest directory with a config or a `.git`, else `start` itself.
pub fn project_above(start: &Path) -> PathBuf {
    // The user-level config has the same name, and marks no project.
    let is_home = |directory: &Path| {
        env::var_os("HOME").is_some_and(|home| Path::new(&home).canonicalize().is_ok_and(|home| home == directory))
    };
    let is_project = |directory: &&Path| {
        directory.join(".git").exists() || directory.join(CONFIG_FILE).exists() && !is_home(directory)
    };
    start.ancestors().find(is_project).unwrap_or(start).to_owned()
}

/// A short name for a project, fit for a file name.
pub fn project_key(project: &Path) -> String {
    format!("{:016x}", stable_hash(project.as_os_str().as_bytes()))
}

/// FNV-1a. File names depend on it, so it must not change with a library's release.
pub fn stable_hash(bytes: &[u8]) -> u64 {
    bytes.iter().fold(0xcbf2_9ce4_8422_2325, |hash, byte| (hash ^ u64::from(*byte)).wrapping_mul(0x100_0000_01b3))
}

/// Where one project's daemon is reached.
pub struct Runtime {
    pub directory: PathBuf,
    pub socket: PathBuf,
    /// Locked for as long as the daemon lives.
    pub lock: PathBuf,
}

impl Runtime {
    pub fn of(project: &Path) -> Self {
        // Not `TMPDIR` or `XDG_RUNTIME_DIR`: an editor and a terminal often disagree on those, and must find one daemon.
        let usual = || PathBuf::from(format!("/tmp/hooks-daemon-{}", rustix::process::geteuid().as_raw()));
        let chosen = env::var_os(RUNTIME_VARIABLE).map(PathBuf::from).filter(|path| path.is_absolute());
        let (directory, key) = match chosen {
            Some(chosen) if chosen.as_os_str().len() <= MAX_DIRECTORY_BYTES => (chosen, project_key(project)),
            Some(chosen) => (usual(), project_key(&chosen.join(project_key(project)))),
            None => (usual(), project_key(project)),
        };
        let stem = directory.join(key);
        Self { directory, socket: stem.with_extension("sock"), lock: stem.with_extension("lock") }
    }

    /// Makes the directory if need be, and checks it.
    pub fn prepare(&self) -> io::Result<()> {
        self.check_private().or_else(|_| {
            crate::files::create_private_directory(&self.directory)?;
            self.check_private()
        })
    }

    /// Requests carry the caller's environment, so nobody else may be able to put a socket here.
    pub fn check_private(&self) -> io::Result<()> {
        let metadata = self.directory.symlink_metadata()?;
        if metadata.is_dir() && metadata.uid() == rustix::process::geteuid().as_raw() && metadata.mode() & 0o077 == 0 {
            return Ok(());
        }
        Err(io::Error::other(format!("{} must be a directory of yours with mode 700", self.directory.display())))
    }
}
