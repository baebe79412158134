//! The one view through which rules read files.

use std::borrow::Cow;
use std::fs::File;
use std::io;
use std::path::{Path, PathBuf};

use rustix::buffer::spare_capacity;
use rustix::fs::{Mode, OFlags};

/// Larger files are not read.
pub const MAX_FILE_BYTES: u64 = 64 << 20;

/// A set of files: the disk, git's index or a commit. Paths are absolute.
pub trait Tree: Sync {
    /// An absent file is `ErrorKind::NotFound`.
    fn read(&self, path: &Path) -> io::Result<Vec<u8>>;

    /// Every file under `root` that is not ignored, in no order. Links are not followed.
    fn files(&self, root: &Path) -> Vec<PathBuf>;
}

/// The files as they are now.
pub struct Disk;

impl Tree for Disk {
    fn read(&self, path: &Path) -> io::Result<Vec<u8>> {
        // A blocking open would wait for ever on a FIFO.
        let flags = OFlags::RDONLY | OFlags::NONBLOCK | OFlags::CLOEXEC | OFlags::NOCTTY;
        let file = File::from(rustix::fs::open(path, flags, Mode::empty())?);
        let metadata = file.metadata()?;
        if !metadata.is_file() {
            return Err(io::Error::other("not a regular file"));
        }
        if metadata.len() > MAX_FILE_BYTES {
            return Err(io::Error::other(format!("larger than {} MiB", MAX_FILE_BYTES >> 20)));
        }
        let (length, mut bytes) = (metadata.len() as usize, Vec::with_capacity(metadata.len() as usize));
        // Unlike `read_to_end`, this takes a whole file in one call.
        while bytes.len() < length && rustix::io::read(&file, spare_capacity(&mut bytes))? > 0 {}
        Ok(bytes)
    }

    fn files(&self, root: &Path) -> Vec<PathBuf> {
        let walk = ignore::WalkBuilder::new(root)
            .hidden(false)
            .require_git(false)
            .filter_entry(|entry| entry.file_name() != ".git")
            .build();
        let files = walk.flatten().filter(|entry| entry.file_type().is_some_and(|kind| kind.is_file()));
        files.map(ignore::DirEntry::into_path).collect()
    }
}

/// Bytes as text: UTF-8, or what a byte order mark says. Stray bytes become U+FFFD.
pub fn decode(bytes: &[u8]) -> Cow<'_, str> {
    encoding_rs::UTF_8.decode(bytes).0
}

/// Bytes as the rules see them: decoded, with `\n` line ends.
pub fn normal_text(bytes: &[u8]) -> String {
    decode(bytes).replace("\r\n", "\n")
}
