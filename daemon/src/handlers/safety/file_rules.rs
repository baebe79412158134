//! The guards on what a file tool is given.

use std::path::Path;

use hooks_analyzer::Route;
use hooks_analyzer::safety::LockFiles;
use hooks_analyzer::safety::secrets::HardcodedSecrets;

use super::shell_guard;
use super::surroundings::Surroundings;
use crate::action::FILE_CHANGES;
use crate::event::EventKind;
use crate::handler::{Call, Handler, Subscription};
use crate::registry::{Build, Meta, options};
use crate::verdict::Verdict;

const BASE: Meta = Meta {
    priority: 12,
    events: FILE_CHANGES,
    tags: &["safety", "file-ops", "blocking"],
    ..shell_guard("absolute_path", "Denies file tools a relative path.", |_| Box::new(AbsolutePath))
};

pub(super) static ABSOLUTE_PATH: Meta =
    Meta { events: &[Subscription::tools(EventKind::PreToolUse, "Read|Write|Edit|MultiEdit|NotebookEdit")], ..BASE };

pub(super) static HARDCODED_SECRETS: Meta = Meta {
    name: "hardcoded_secrets",
    summary: "Denies newly added provider keys and private keys.",
    build: Build::FileRule(&[Route::Hook, Route::Audit, Route::Diff], |_| Box::new(HardcodedSecrets)),
    ..BASE
};

pub(super) static LOCK_FILE_EDIT_BLOCKER: Meta = Meta {
    name: "lock_file_edit_blocker",
    summary: "Denies hand edits to lock files.",
    priority: 10,
    options: options::<LockFiles>,
    build: Build::FileRule(&[Route::Hook], |setup| Box::new(setup.options::<LockFiles>())),
    ..BASE
};

struct AbsolutePath;

impl Handler for AbsolutePath {
    fn handle(&self, call: &Call) -> Verdict {
        let input = call.event.tool_input();
        match input["file_path"].as_str().or(input["notebook_path"].as_str()) {
            Some(path) if !path.is_empty() && !Path::new(path).is_absolute() => Verdict::deny(format!(
                "{} is relative, so a `cd` changes which file it means. Give the absolute path; the session is in {}.",
                Surroundings::of(call).show(Path::new(path)),
                call.action.directory().display()
            )),
            _ => Verdict::default(),
        }
    }
}
