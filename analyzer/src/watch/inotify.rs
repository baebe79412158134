//! One inotify watch for each directory of a checkout.

use std::ffi::OsStr;
use std::mem::MaybeUninit;
use std::os::fd::OwnedFd;
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};

use ignore::WalkBuilder;
use rustc_hash::FxHashMap;
use rustix::fs::inotify::{self, CreateFlags, ReadFlags, WatchFlags};
use rustix::io::Errno;

const EVENTS: WatchFlags = WatchFlags::MODIFY
    .union(WatchFlags::CREATE)
    .union(WatchFlags::DELETE)
    .union(WatchFlags::MOVE)
    .union(WatchFlags::MOVE_SELF)
    .union(WatchFlags::EXCL_UNLINK)
    .union(WatchFlags::ONLYDIR);

pub(super) struct Source {
    queue: OwnedFd,
    root: PathBuf,
    /// By watch descriptor, relative to the root.
    directories: FxHashMap<i32, PathBuf>,
}

impl Source {
    pub fn start(root: &Path) -> Option<Self> {
        let queue = inotify::init(CreateFlags::CLOEXEC | CreateFlags::NONBLOCK).ok()?;
        let mut source = Self { queue, root: root.to_owned(), directories: FxHashMap::default() };
        source.watch(WalkBuilder::new(root), None, &mut |_| {})?;
        (!source.directories.is_empty()).then_some(source)
    }

    /// Adds the queued events to the log. `None` means that the watch has to start afresh.
    pub fn drain(&mut self, log: &mut Vec<PathBuf>) -> Option<()> {
        let mut buffer = [MaybeUninit::uninit(); 8192];
        let mut reader = inotify::Reader::new(&self.queue, &mut buffer);
        let mut appeared: FxHashMap<PathBuf, Vec<PathBuf>> = FxHashMap::default();
        loop {
            let event = match reader.next() {
                Ok(event) if event.events().contains(ReadFlags::QUEUE_OVERFLOW) => return None,
                Ok(event) => event,
                Err(Errno::WOULDBLOCK) => break,
                Err(Errno::INTR) => continue,
                Err(_) => return None,
            };
            let Some(directory) = self.directories.get(&event.wd()) else { continue };
            let Some(name) = event.file_name().map(|name| OsStr::from_bytes(name.to_bytes())) else {
                // The directory itself is gone.
                if directory.as_os_str().is_empty() {
                    return None;
                }
                self.directories.remove(&event.wd());
                continue;
            };
            let path = directory.join(name);
            if name == ".gitignore" {
                return None;
            } else if !event.events().contains(ReadFlags::ISDIR) {
                log.push(path);
            } else if event.events().intersects(ReadFlags::CREATE | ReadFlags::MOVED_TO) {
                appeared.entry(self.root.join(directory)).or_default().push(self.root.join(path));
            } else if event.events().contains(ReadFlags::MOVED_FROM) {
                for (watch, _) in self.directories.extract_if(|_, watched| watched.starts_with(&path)) {
                    // It fails only if the directory has been deleted since.
                    inotify::remove_watch(&self.queue, watch).ok();
                }
                log.push(path.join(""));
            }
        }
        // A walk from the parent is what tells whether git ignores the new directory.
        for (parent, children) in appeared {
            self.watch(WalkBuilder::new(parent), Some(children), &mut |file| log.push(file.to_owned()))?;
        }
        Some(())
    }

    /// Watches each directory of a walk, or only those under `children`, and reports the files in them.
    fn watch(
        &mut self,
        mut walk: WalkBuilder,
        children: Option<Vec<PathBuf>>,
        found: &mut dyn FnMut(&Path),
    ) -> Option<()> {
        walk.hidden(false).ignore(false).require_git(false).filter_entry(move |entry| {
            let is_wanted = entry.depth() > 1
                || children.as_ref().is_none_or(|children| children.iter().any(|child| child == entry.path()));
            let is_checkout =
                entry.file_type().is_some_and(|kind| kind.is_dir()) && is_wanted && entry.path().join(".git").exists();
            is_wanted && !is_checkout && entry.file_name() != ".git"
        });
        // The walk reads a directory only after it has been yielded, so a file is either listed or announced.
        for entry in walk.build().flatten() {
            let relative = entry.path().strip_prefix(&self.root).ok()?;
            if !entry.file_type().is_some_and(|kind| kind.is_dir()) {
                found(relative);
                continue;
            }
            match inotify::add_watch(&self.queue, entry.path(), EVENTS) {
                Ok(watch) => drop(self.directories.insert(watch, relative.to_owned())),
                Err(Errno::NOENT | Errno::NOTDIR | Errno::ACCESS) => {}
                Err(_) => return None,
            }
        }
        Some(())
    }
}
