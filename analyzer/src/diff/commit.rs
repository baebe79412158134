//! The files of a commit, read through one `git cat-file`.

use std::ffi::OsStr;
use std::io::{self, BufRead, BufReader, Read, Write};
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};
use std::process::{Child, ChildStdout, Stdio};
use std::sync::{Mutex, OnceLock, PoisonError};

use rustc_hash::FxHashSet;

use super::Repository;
use crate::{Disk, MAX_FILE_BYTES, Tree, git};

pub struct Commit {
    repository: Repository,
    id: String,
    reader: Mutex<(Child, BufReader<ChildStdout>)>,
    listing: OnceLock<FxHashSet<PathBuf>>,
    /// If known, the only paths at which the working tree differs.
    differing: Option<FxHashSet<PathBuf>>,
}

impl Commit {
    pub(crate) fn open(repository: &Repository, id: &str) -> io::Result<Self> {
        let mut git = git::command(&repository.top);
        let mut child = git.args(["cat-file", "--batch"]).stdin(Stdio::piped()).stdout(Stdio::piped()).spawn()?;
        let answers = BufReader::new(child.stdout.take().ok_or(io::ErrorKind::BrokenPipe)?);
        let (repository, id) = (repository.clone(), id.to_owned());
        Ok(Self { repository, id, reader: Mutex::new((child, answers)), listing: OnceLock::new(), differing: None })
    }

    pub(super) fn is_on_disk_except(&mut self, differing: FxHashSet<PathBuf>) {
        self.differing = Some(differing);
    }

    /// A blob, by any name that git knows for it.
    pub(super) fn object(&self, name: &[u8]) -> io::Result<Vec<u8>> {
        let (child, answers) = &mut *self.reader.lock().unwrap_or_else(PoisonError::into_inner);
        child.stdin.as_mut().ok_or(io::ErrorKind::BrokenPipe)?.write_all(&[name, b"\n"].concat())?;
        let mut header = Vec::new();
        if answers.read_until(b'\n', &mut header)? == 0 {
            return Err(io::Error::other("git stopped answering"));
        }
        let header = String::from_utf8_lossy(&header);
        let size: u64 =
            header.split_whitespace().last().and_then(|size| size.parse().ok()).ok_or(io::ErrorKind::NotFound)?;
        let mut content = answers.take(size + 1);
        if size > MAX_FILE_BYTES {
            io::copy(&mut content, &mut io::sink())?;
            return Err(io::Error::other(format!("larger than {} MiB", MAX_FILE_BYTES >> 20)));
        }
        let mut bytes = vec![0; size as usize + 1];
        content.read_exact(&mut bytes)?;
        bytes.pop();
        if header.contains(" blob ") { Ok(bytes) } else { Err(io::Error::other("not a regular file")) }
    }

    fn listing(&self) -> &FxHashSet<PathBuf> {
        self.listing.get_or_init(|| {
            let output = self.repository.output(&["ls-tree", "-r", "-z", &self.id]).unwrap_or_default();
            let regular = git::records(&output).filter(|record| record.starts_with(b"100"));
            let names = regular.filter_map(|record| Some(&record[memchr::memchr(b'\t', record)? + 1..]));
            names.map(|name| self.repository.top.join(OsStr::from_bytes(name))).collect()
        })
    }
}

impl Tree for Commit {
    fn read(&self, path: &Path) -> io::Result<Vec<u8>> {
        // A rule that has listed the files goes on to read many, and the disk is much faster than git.
        let is_listed = self.listing.get().is_some_and(|listing| listing.contains(path));
        if is_listed
            && self.differing.as_ref().is_some_and(|differing| !differing.contains(path))
            && let Ok(bytes) = Disk.read(path)
        {
            return Ok(bytes);
        }
        let name = path.strip_prefix(&self.repository.top).map(|name| name.as_os_str().as_bytes());
        // Requests are lines, and git gives up on a name that starts as a relative path does.
        let name = name.ok().filter(|name| !name.contains(&b'\n') && !name.starts_with(b"../"));
        self.object(&[self.id.as_bytes(), b":", name.ok_or(io::ErrorKind::NotFound)?].concat())
    }

    fn files(&self, root: &Path) -> Vec<PathBuf> {
        self.listing().iter().filter(|path| path.starts_with(root)).cloned().collect()
    }
}

impl Drop for Commit {
    fn drop(&mut self) {
        // Waiting closes git's input, which ends it.
        _ = self.reader.get_mut().unwrap_or_else(PoisonError::into_inner).0.wait();
    }
}
