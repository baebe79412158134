//! The Python sources that ship inside the program.

use std::io;
use std::path::{Path, PathBuf};

use crate::files;
use crate::locate::stable_hash;
use crate::project::Project;
use crate::wire::Caller;

pub const NAME: &str = "claude_code_hooks_daemon";
pub const WORKER: &str = "hooks_daemon_worker.py";
/// The scaffold's `conftest.py` under another name, as a pytest plugin for projects that have none.
pub const FIXTURES: &str = "hooks_daemon_fixtures";

/// Each file's path below a directory of `daemon/python`, and its text.
macro_rules! embedded {
    ($directory:literal: $($path:literal)*) => {
        &[$(($path, include_str!(concat!("../../../python/", $directory, "/", $path)))),*]
    };
}

pub const SCAFFOLD: &[(&str, &str)] = embedded! { "scaffold":
    "conftest.py"
    "pre_tool_use/__init__.py"
    "pre_tool_use/example_handler.py"
    "pre_tool_use/test_example_handler.py"
};

const PACKAGE: &[(&str, &str)] = embedded! { "claude_code_hooks_daemon":
    "__init__.py"
    "_worker/__init__.py"
    "_worker/channel.py"
    "_worker/guard.py"
    "_worker/loader.py"
    "_worker/server.py"
    "constants/__init__.py"
    "constants/config.py"
    "constants/events.py"
    "constants/handlers.py"
    "constants/paths.py"
    "constants/priority.py"
    "constants/protocol.py"
    "constants/tags.py"
    "constants/timeout.py"
    "constants/tools.py"
    "core/__init__.py"
    "core/acceptance_test.py"
    "core/action.py"
    "core/chain.py"
    "core/data_layer.py"
    "core/event.py"
    "core/handler.py"
    "core/hook_result.py"
    "core/project_context.py"
    "core/transcript_reader.py"
    "core/utils.py"
    "py.typed"
    "utils/__init__.py"
    "utils/stop_hook_helpers.py"
};

/// The directory to put on Python's import path. It is written on first use, and named for its content.
pub fn unpack(project: &Project, caller: &Caller) -> io::Result<PathBuf> {
    let (worker, fixtures) = (include_str!("../../../python/hooks_daemon_worker.py"), SCAFFOLD[0].1);
    let texts = PACKAGE.iter().map(|(_, text)| *text).chain([worker, fixtures]);
    let hash = texts.fold(0_u64, |hash, text| hash.rotate_left(1) ^ stable_hash(text.as_bytes()));
    let directory = project.state_directory(caller).with_file_name(format!("python-{hash:016x}"));
    if !directory.join(WORKER).exists() {
        files::create_private_directory(&directory)?;
        copy_into(&directory)?;
        files::replace(&directory.join(FIXTURES).with_extension("py"), fixtures.as_bytes())?;
        // Last, because it marks the directory as whole.
        files::replace(&directory.join(WORKER), worker.as_bytes())?;
    }
    Ok(directory)
}

/// Makes the package in `directory` the same as ours.
pub fn copy_into(directory: &Path) -> io::Result<()> {
    for (path, text) in PACKAGE.iter().chain(&[(".gitignore", "*\n")]) {
        let path = directory.join(NAME).join(path);
        if std::fs::read(&path).ok().as_deref() != Some(text.as_bytes()) {
            files::replace(&path, text.as_bytes())?;
        }
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use hooks_analyzer::{Disk, Tree};

    use super::*;

    #[test]
    fn every_file_of_the_package_is_embedded() {
        let directory = Path::new(env!("CARGO_MANIFEST_DIR")).join("daemon/python").join(NAME);
        let mut on_disk = Disk.files(&directory);
        on_disk.retain(|path| path.extension().is_some_and(|extension| extension != "pyc"));
        on_disk.retain(|path| PACKAGE.iter().all(|(embedded, _)| directory.join(embedded) != *path));
        assert_eq!(on_disk, Vec::<PathBuf>::new());
    }
}
