//! What a tool call would do, in terms that no longer depend on the tool or the client.

mod edit;
mod notebook;
mod shell;

use std::path::{Component, Path, PathBuf};
use std::sync::OnceLock;

use hooks_analyzer::shell::{Command, Context, Effect, Script, analyze};
use hooks_analyzer::{Change, ChangeSet, Content, Disk, Place, Route, Scope};

use crate::event::{Event, EventKind};
use crate::handler::Subscription;
use crate::wire::Caller;

/// The events that announce a file change, which every file rule subscribes to.
pub const FILE_CHANGES: &[Subscription] = &[
    Subscription::tools(EventKind::PreToolUse, "Write|Edit|MultiEdit|NotebookEdit|Bash|Monitor"),
    Subscription::to(EventKind::PreSkillShellCommand),
];
/// The events that announce a shell command.
pub const SHELL_COMMANDS: &[Subscription] =
    &[Subscription::tools(EventKind::PreToolUse, SHELL_TOOLS), Subscription::to(EventKind::PreSkillShellCommand)];
pub const SHELL_TOOLS: &str = "Bash|Monitor";
pub const FILE_TOOLS: &str = "Write|Edit|MultiEdit|NotebookEdit";

/// Whatever costs time is worked out on first use, and shared by all handlers.
pub struct Action<'a> {
    event: &'a Event,
    caller: &'a Caller,
    project: &'a Path,
    command: Option<&'a str>,
    target: OnceLock<Option<Place>>,
    changes: OnceLock<ChangeSet<'a>>,
    reads: OnceLock<Vec<Place>>,
    script: OnceLock<Script>,
    checkout: OnceLock<&'a Path>,
}

impl<'a> Action<'a> {
    pub fn new(event: &'a Event, caller: &'a Caller, project: &'a Path) -> Self {
        let (target, changes, reads, script, checkout) = Default::default();
        let is_shell =
            event.kind == EventKind::PreSkillShellCommand || matches!(event.tool_name(), Some("Bash" | "Monitor"));
        let command = is_shell.then(|| event.tool_input()["command"].as_str()).flatten();
        Self { event, caller, project, command, target, changes, reads, script, checkout }
    }

    /// The directory that the session is in.
    pub fn directory(&self) -> &'a Path {
        self.event.text("cwd").map(Path::new).or(self.caller.directory.as_deref()).unwrap_or(self.project)
    }

    /// The checkout that the session is in: the project, or a worktree or other repository that it has entered.
    pub fn checkout(&self) -> &'a Path {
        self.checkout.get_or_init(|| {
            let is_root = |directory: &&Path| {
                *directory == self.project || (Some(*directory) != self.home() && directory.join(".git").exists())
            };
            self.directory().ancestors().find(is_root).unwrap_or(self.project)
        })
    }

    pub fn home(&self) -> Option<&'a Path> {
        self.caller.variable("HOME").map(Path::new)
    }

    /// The text of a shell command.
    pub fn command(&self) -> Option<&'a str> {
        self.command
    }

    /// What a shell command would run, read, write and delete.
    pub fn script(&self) -> Option<&Script> {
        let text = self.command()?;
        Some(self.script.get_or_init(|| {
            let temporary = self.caller.variable("TMPDIR").map(Path::new);
            let checkout = Some(self.checkout());
            analyze(text, &Context { directory: self.directory(), home: self.home(), temporary, checkout })
        }))
    }

    pub fn commands(&self) -> &[Command] {
        self.script().map_or(&[], |script| &script.commands)
    }

    /// The file that a file tool names.
    pub fn target(&self) -> Option<Place> {
        let input = self.event.tool_input();
        let path = || input["file_path"].as_str().or_else(|| input["notebook_path"].as_str());
        self.target
            .get_or_init(|| Some(Place::locate(normalise(&self.directory().join(path()?)), self.project)))
            .clone()
    }

    /// The files that the call would read.
    pub fn reads(&self) -> &[Place] {
        self.reads.get_or_init(|| {
            let accesses = self.script().into_iter().flat_map(|script| &script.accesses);
            let reads =
                accesses.filter(|access| matches!(access.effect, Effect::Read | Effect::Source) && !access.remote);
            let by_shell = reads.flat_map(|access| access.target.files()).map(|path| Place::locate(path, self.project));
            self.target().filter(|_| self.event.tool_name() == Some("Read")).into_iter().chain(by_shell).collect()
        })
    }

    /// The files that the call would change, as they are before it runs.
    pub fn changes(&self) -> &ChangeSet<'a> {
        self.changes.get_or_init(|| ChangeSet {
            route: Route::Hook,
            changes: match self.script() {
                Some(script) => shell::changes(script, self.project),
                None => self.file_tool_change().into_iter().collect(),
            },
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
