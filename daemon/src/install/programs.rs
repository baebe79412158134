//! Seeing to it that the client finds a native forwarder, whichever package brought this program.

use std::ffi::OsStr;
use std::fs::{self, File};
use std::io::{self, Read, Write};
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use super::settings::FORWARDER;
use crate::files;
use crate::wire::{Caller, VERSION};

/// The forwarder comes last, as it runs the daemon that lies beside it.
const PROGRAMS: [&str; 3] = ["qa-scan", "hooks-daemon", FORWARDER];

/// A native forwarder of this version, and how `PATH` stands to it.
pub(super) struct Forwarder {
    pub path: PathBuf,
    /// What the client would run.
    found: Option<PathBuf>,
}

impl Forwarder {
    /// Copies the programs to `~/.local/bin`, unless `PATH` leads to a fit forwarder already.
    pub fn provide(caller: &Caller, out: &mut dyn Write) -> anyhow::Result<Self> {
        let found = on_path(caller);
        if let Some(path) = found.clone().filter(|path| is_fit(path)) {
            return Ok(Self { path, found });
        }
        let beside_us = std::env::current_exe()?.canonicalize()?.with_file_name(FORWARDER);
        let Some(directory) = caller.variable("HOME").map(|home| Path::new(home).join(".local/bin")) else {
            return Ok(Self { path: beside_us, found });
        };
        let path = directory.join(FORWARDER);
        if path.canonicalize().is_ok_and(|path| path == beside_us) {
            return Ok(Self { path, found });
        }
        let place = |name: &&str| copy(&beside_us.with_file_name(name), &directory, name);
        if let Err(error) = PROGRAMS.iter().try_for_each(place) {
            writeln!(out, "Cannot copy the programs to {}: {error}.", directory.display())?;
            return Ok(Self { path: beside_us, found });
        }
        writeln!(out, "Copied the native programs to {}, for the client to run.", directory.display())?;
        Ok(Self { path, found: on_path(caller) })
    }

    /// What the user must do if `PATH` does not lead here first.
    pub fn path_advice(&self) -> Option<String> {
        let fault = match &self.found {
            Some(found) if *found == self.path => return None,
            Some(found) => format!("PATH leads first to {}, which is a shim or another version.", found.display()),
            None => format!("Nothing is guarded yet: the client cannot find {FORWARDER}, because it is not on PATH."),
        };
        let directory = self.path.parent()?.to_string_lossy();
        Some(format!(
            "{fault}\nAdd this line to your shell's profile, and start the client from a new terminal:\n  \
             export PATH={}:\"$PATH\"",
            shlex::try_quote(&directory).ok()?
        ))
    }
}

/// The first forwarder that will still be on `PATH` in tomorrow's terminal.
fn on_path(caller: &Caller) -> Option<PathBuf> {
    let directories = std::env::split_paths(caller.variable("PATH")?).filter(|directory| lasts(directory, caller));
    directories.map(|directory| directory.join(FORWARDER)).find(|path| files::is_program(path))
}

/// `npx`, `uvx` and an activated environment put a directory on `PATH` only for a while, and caches are emptied.
fn lasts(directory: &Path, caller: &Caller) -> bool {
    let in_home = |name| caller.variable("HOME").map(|home| Path::new(home).join(name));
    let caches = [in_home(".cache"), in_home("Library/Caches"), caller.variable("XDG_CACHE_HOME").map(PathBuf::from)];
    directory.is_absolute()
        && !directory.ends_with("node_modules/.bin")
        && !directory.with_file_name("pyvenv.cfg").exists()
        && !caches.iter().flatten().any(|cache| directory.starts_with(cache))
}

/// A shim is a script, or a link to its version manager.
fn is_fit(forwarder: &Path) -> bool {
    let is_native = || {
        let mut magic = [0; 4];
        File::open(forwarder).and_then(|mut file| file.read_exact(&mut magic)).is_ok()
            && matches!(&magic, b"\x7fELF" | b"\xcf\xfa\xed\xfe" | b"\xca\xfe\xba\xbe")
    };
    let is_this_version = || {
        let output = Command::new(forwarder).arg("--version").stdin(Stdio::null()).output();
        output.is_ok_and(|output| output.stdout == format!("{FORWARDER} {VERSION}\n").as_bytes())
    };
    forwarder.canonicalize().is_ok_and(|real| real.file_name() == Some(OsStr::new(FORWARDER)))
        && is_native()
        && is_this_version()
}

/// By a rename, which replaces a link and not its target, and leaves a running program alone.
fn copy(program: &Path, directory: &Path, name: &str) -> io::Result<()> {
    fs::create_dir_all(directory)?;
    let copy = tempfile::NamedTempFile::new_in(directory)?.into_temp_path();
    fs::copy(program, &copy)?;
    Ok(copy.persist(directory.join(name))?)
}
