//! The client's settings in every scope, read as the client reads them.

use std::io;
use std::path::{Path, PathBuf};

use hooks_analyzer::{Disk, Tree, decode};
use serde_json::Value;

use super::validity::{items, load};
use super::{Fault, Outcome, unless};
use crate::event::EventKind;
use crate::install::{plugin_state, user_settings_file};
use crate::pipeline::Pipeline;
use crate::wire::Caller;

const MANAGED: &str = if cfg!(target_os = "macos") {
    "/Library/Application Support/ClaudeCode/managed-settings.json"
} else {
    "/etc/claude-code/managed-settings.json"
};
const REINSTALL: &str = "run `hooks-daemon install`.";

/// From the weakest scope to the strongest.
pub(super) struct Scopes {
    loaded: Vec<(PathBuf, Value)>,
    voided: Vec<(PathBuf, String)>,
}

/// How a hook entry starts the guard.
#[derive(Clone, PartialEq)]
pub(super) struct Invocation {
    pub command: String,
    /// Without these, the command is a shell line.
    pub arguments: Option<Vec<String>>,
}

struct Registration<'a> {
    file: &'a Path,
    event: &'a str,
    matcher: &'a str,
    invocation: Invocation,
}

impl Scopes {
    pub fn read(root: &Path, caller: &Caller) -> Self {
        let mut paths = Vec::from_iter(user_settings_file(caller));
        paths.extend([root.join(".claude/settings.json"), root.join(".claude/settings.local.json"), MANAGED.into()]);
        paths.dedup();
        let mut scopes = Self { loaded: Vec::new(), voided: Vec::new() };
        for path in paths {
            match Disk.read(&path).map(|bytes| load(&decode(&bytes))) {
                Ok(Ok(document)) => scopes.loaded.push((path, document)),
                Ok(Err(cause)) => scopes.voided.push((path, cause)),
                Err(error) if error.kind() == io::ErrorKind::NotFound => {}
                Err(error) => scopes.voided.push((path, error.to_string())),
            }
        }
        scopes
    }

    pub fn check(&self, pipeline: &Pipeline) -> Outcome {
        let mut faults = Vec::new();
        for (path, cause) in &self.voided {
            let what = format!("the client ignores all of {}: {cause}", path.display());
            faults.push(Fault::new(what, "correct the file. It takes neither comments nor trailing commas."));
        }
        for key in ["disableAllHooks", "allowManagedHooksOnly"] {
            let counts = |path: &Path| key == "disableAllHooks" || path == MANAGED;
            let strongest = self.loaded.iter().rfind(|(path, document)| document[key].is_boolean() && counts(path));
            if let Some((path, _)) = strongest.filter(|(_, document)| document[key] == true)
                && (key == "disableAllHooks" || self.registrations().iter().all(|entry| entry.file != MANAGED))
            {
                let what = format!("`{key}` in {} switches the hooks off", path.display());
                faults.push(Fault::new(what, format!("remove `{key}` from that file.")));
            }
        }
        let registrations = self.registrations();
        if registrations.is_empty() {
            return match self.plugin() {
                Some(path) => unless(faults, format!("the plugin is enabled in {}", path.display())),
                None => {
                    Err(faults.into_iter().chain([Fault::new("hooks-daemon is not registered", REINSTALL)]).collect())
                }
            };
        }
        faults.extend(doubles(&registrations));
        let missing = missing(&registrations, pipeline);
        if !missing.is_empty() && self.plugin().is_none() {
            faults
                .push(Fault::new(format!("handlers need {}, which is not registered", missing.join(", ")), REINSTALL));
        }
        let mut files: Vec<_> = registrations.iter().map(|entry| entry.file.display().to_string()).collect();
        files.dedup();
        unless(faults, format!("registered in {}", files.join(" and ")))
    }

    /// Each way in which the guard is started, once.
    pub fn commands(&self) -> Vec<Invocation> {
        let by_plugin =
            self.plugin().map(|_| Invocation { command: "hooks-forward".into(), arguments: Some(Vec::new()) });
        let mut commands = Vec::new();
        for invocation in self.registrations().into_iter().map(|entry| entry.invocation).chain(by_plugin) {
            if !commands.contains(&invocation) {
                commands.push(invocation);
            }
        }
        commands
    }

    fn plugin(&self) -> Option<&Path> {
        let (path, is_on) =
            self.loaded.iter().rev().find_map(|(path, document)| Some((path, plugin_state(document)?)))?;
        is_on.then_some(path)
    }

    fn registrations(&self) -> Vec<Registration<'_>> {
        let mut found = Vec::new();
        for (file, document) in &self.loaded {
            for (event, groups) in document["hooks"].as_object().into_iter().flatten() {
                for group in items(groups) {
                    let matcher = group["matcher"].as_str().unwrap_or_default();
                    let invocations = items(&group["hooks"]).iter().filter_map(Invocation::of_ours);
                    found.extend(invocations.map(|invocation| Registration { file, event, matcher, invocation }));
                }
            }
        }
        found
    }
}

impl Invocation {
    fn of_ours(hook: &Value) -> Option<Self> {
        let words = |list: &Vec<Value>| list.iter().filter_map(Value::as_str).map(str::to_owned).collect();
        let invocation =
            Self { command: hook["command"].as_str()?.to_owned(), arguments: hook["args"].as_array().map(words) };
        let line = invocation.to_string().replace(['"', '\''], "");
        // The entry that only looks for the programs.
        let is_check = line.starts_with("command -v hooks-forward") && line.contains("systemMessage");
        ((line.contains("hooks-forward") || line.contains("hooks-daemon handle")) && !is_check).then_some(invocation)
    }
}

impl std::fmt::Display for Invocation {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        formatter.write_str(&self.command)?;
        self.arguments.iter().flatten().try_for_each(|argument| write!(formatter, " {argument}"))
    }
}

impl Registration<'_> {
    /// `None` for every tool, or for a regular expression, which is given the benefit of the doubt.
    fn tools(&self) -> Option<Vec<&str>> {
        let is_plain = |letter: char| letter.is_ascii_alphanumeric() || "_|, ".contains(letter);
        let is_list = !self.matcher.is_empty() && self.matcher.chars().all(is_plain);
        is_list.then(|| self.matcher.split(['|', ',']).map(str::trim).collect())
    }

    fn overlaps(&self, other: &Self) -> bool {
        let lists = self.tools().zip(other.tools());
        self.event == other.event && lists.is_none_or(|(ours, theirs)| ours.iter().any(|tool| theirs.contains(tool)))
    }
}

/// The client runs an entry once if it is the same in several files.
fn doubles(registrations: &[Registration]) -> Vec<Fault> {
    let mut doubles: Vec<([&Path; 2], Vec<&str>)> = Vec::new();
    for (index, first) in registrations.iter().enumerate() {
        let is_double = |second: &&Registration| {
            first.overlaps(second) && (first.file == second.file || first.invocation != second.invocation)
        };
        for files in registrations[index + 1..].iter().filter(is_double).map(|second| [first.file, second.file]) {
            match doubles.iter_mut().find(|(known, _)| *known == files) {
                Some((_, events)) if events.contains(&first.event) => {}
                Some((_, events)) => events.push(first.event),
                None => doubles.push((files, vec![first.event])),
            }
        }
    }
    let fault = |([first, second], events): ([&Path; 2], Vec<&str>)| {
        let also = if first == second { String::new() } else { format!(" and {}", second.display()) };
        let what = format!("hooks-daemon is registered twice for {}, in {}{also}", events.join(", "), first.display());
        Fault::new(what, "delete one of the two entries. `hooks-daemon install` does that within the project's files.")
    };
    doubles.into_iter().map(fault).collect()
}

/// The events, or an event's tools, that a handler listens to and that no entry sends.
fn missing(registrations: &[Registration], pipeline: &Pipeline) -> Vec<String> {
    let mut missing = Vec::new();
    for on in
        pipeline.subscriptions().filter(|on| !matches!(on.event, EventKind::StatusLine | EventKind::WorktreeCreate))
    {
        let event = on.event.to_string();
        let entries: Vec<_> = registrations.iter().filter(|entry| entry.event == event).collect();
        let is_sent = |tool: &str| entries.iter().any(|entry| entry.tools().is_none_or(|tools| tools.contains(&tool)));
        let name = |tool: &str| {
            if entries.is_empty() || tool.is_empty() { event.clone() } else { format!("{event} of {tool}") }
        };
        missing.extend(on.tools.split('|').filter(|tool| !is_sent(tool)).map(name));
    }
    missing.sort();
    missing.dedup();
    missing
}
