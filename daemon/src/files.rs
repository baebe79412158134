//! Finding the file that a path means, and writing files so that a crash or a full disk loses nothing.

use std::fs::{self, DirBuilder, File, Permissions};
use std::io::{self, Write};
use std::os::unix::fs::{DirBuilderExt, OpenOptionsExt, PermissionsExt};
use std::path::{Path, PathBuf};

/// As many as Linux follows.
const MAX_LINKS: usize = 40;

/// The path with links followed, as far as it exists.
pub(crate) fn resolve(path: &Path) -> PathBuf {
    let follow = |link: &PathBuf| Some(parent(link).join(link.read_link().ok()?));
    let mut chain = std::iter::successors(Some(path.to_owned()), follow).take(MAX_LINKS);
    // `/dev/stderr` and its like would lead to the streams of this process, and not to those of the command.
    if let Some(device) = chain.find(|path| is_device(path)) {
        return device;
    }
    let real = |start: &Path| Some(start.canonicalize().ok()?.iter().chain(path.strip_prefix(start).ok()?).collect());
    path.ancestors().take(64).find_map(real).unwrap_or_else(|| path.to_owned())
}

/// Whether the path names a device or a stream of the process that opens it.
pub(crate) fn is_device(path: &Path) -> bool {
    let is_plain = !path.iter().any(|part| part == "..");
    is_plain && (path.starts_with("/dev") && !path.starts_with("/dev/shm") || path.starts_with("/proc/self/fd"))
}

/// What a directory holds, in no order. Nothing, if it cannot be read.
pub(crate) fn entries(directory: &Path) -> impl Iterator<Item = PathBuf> + use<> {
    fs::read_dir(directory).into_iter().flatten().flatten().map(|entry| entry.path())
}

pub(crate) fn is_program(path: &Path) -> bool {
    path.metadata().is_ok_and(|file| file.is_file() && file.permissions().mode() & 0o111 != 0)
}

/// Replaces a user's file in one step, through a link and with its permissions.
pub(crate) fn replace(path: &Path, content: &[u8]) -> io::Result<()> {
    let target = path.canonicalize().unwrap_or_else(|_| path.to_owned());
    let permissions = target.metadata().map_or(Permissions::from_mode(0o644), |metadata| metadata.permissions());
    fs::create_dir_all(parent(&target))?;
    swap_in(&target, content, permissions)
}

/// Replaces a file of our own in one step. Only the user can read it.
pub(crate) fn replace_private(path: &Path, content: &[u8]) -> io::Result<()> {
    // Reading costs a fraction of replacing, for which a file system may flush.
    if path.metadata().is_ok_and(|file| file.len() == content.len() as u64)
        && fs::read(path).is_ok_and(|old| old == content)
    {
        return Ok(());
    }
    create_private_directory(parent(path))?;
    swap_in(path, content, Permissions::from_mode(0o600))
}

/// Opens a file of our own to append to, and makes it if need be. Only the user can read it.
pub(crate) fn open_private_log(path: &Path) -> io::Result<File> {
    let open = || File::options().create(true).append(true).mode(0o600).open(path);
    open().or_else(|_| create_private_directory(parent(path)).and_then(|()| open()))
}

pub(crate) fn create_private_directory(path: &Path) -> io::Result<()> {
    DirBuilder::new().recursive(true).mode(0o700).create(path)
}

fn swap_in(path: &Path, content: &[u8], permissions: Permissions) -> io::Result<()> {
    let mut file = tempfile::NamedTempFile::new_in(parent(path))?;
    file.write_all(content)?;
    file.as_file().set_permissions(permissions)?;
    file.persist(path)?;
    Ok(())
}

fn parent(path: &Path) -> &Path {
    path.parent().unwrap_or(Path::new("."))
}
