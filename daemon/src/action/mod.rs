//! What a tool call would do, in terms that no longer depend on the tool or the client.

mod edit;
mod notebook;

use std::path::{Component, Path, PathBuf};
use std::sync::OnceLock;

use hooks_analyzer::{Change, ChangeSet, Content, Disk, Place, Route, Scope};

use crate::event::{Event, EventKind};
use crate::handler::Subscription;
use crate::wire::Caller;

/// The events that announce a file change, which every file rule subscribes to.
pub const FILE_CHANGES: &[Subscription] = &[Subscription::tools(EventKind::PreToolUse, FILE_TOOLS)];
pub const FILE_TOOLS: &str = "Write|Edit|MultiEdit|NotebookEdit";

/// Whatever costs time is worked out on first use, and shared by all handlers.
pub struct Action<'a> {
    event: &'a Event,
    caller: &'a Caller,
    project: &'a Path,
    changes: OnceLock<ChangeSet<'a>>,
}

impl<'a> Action<'a> {
    pub fn new(event: &'a Event, caller: &'a Caller, project: &'a Path) -> Self {
        Self { event, caller, project, changes: OnceLock::new() }
    }

    /// The directory that the session is in.
    pub fn directory(&self) -> &'a Path {
        self.event.text("cwd").map(Path::new).or(self.caller.directory.as_deref()).unwrap_or(self.project)
    }

    /// The file that a file tool names.
    pub fn target(&self) -> Option<Place> {
        let input = self.event.tool_input();
        let path = input["file_path"].as_str().or_else(|| input["notebook_path"].as_str())?;
        Some(Place::locate(normalise(&self.directory().join(path)), self.project))
    }

    /// The files that the call would read.
    pub fn reads(&self) -> Vec<Place> {
        self.target().filter(|_| self.event.tool_name() == Some("Read")).into_iter().collect()
    }

    /// The files that the call would change, as they are before it runs.
    pub fn changes(&self) -> &ChangeSet<'a> {
        self.changes.get_or_init(|| ChangeSet {
            route: Route::Hook,
            changes: self.file_tool_change().into_iter().collect(),
            base: &Disk,
        })
    }

    /// Whether the call is about a file that `scope` leaves out.
    pub fn is_outside(&self, scope: &Scope) -> bool {
        let is_narrowed = !scope.exclude.is_empty() || !scope.without_languages.is_empty();
        is_narrowed && self.target().is_some_and(|place| !scope.holds(&Change::on_disk(place, Content::Unknown)))
    }

    fn file_tool_change(&self) -> Option<Change<'a>> {
        let (input, place) = (self.event.tool_input(), self.target()?);
        match self.event.tool_name()? {
            "Write" => {
                let after = input["content"].as_str().map_or(Content::Unknown, |text| Content::text(&place, text));
                Some(Change::on_disk(place, after))
            }
            "Edit" => Some(edit::change(place, std::slice::from_ref(input))),
            "MultiEdit" => Some(edit::change(place, input["edits"].as_array()?)),
            "NotebookEdit" => Some(notebook::change(place, input)),
            _ => None,
        }
    }
}

/// Resolves `.` and `..` by spelling alone, as the client does.
fn normalise(path: &Path) -> PathBuf {
    let mut normal = PathBuf::new();
    for component in path.components() {
        match component {
            Component::ParentDir => _ = normal.pop(),
            other => normal.push(other),
        }
    }
    normal
}
