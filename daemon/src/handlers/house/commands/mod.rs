//! `run_command`, and the presets that are built on it.

pub mod custom;
pub mod gate;
pub mod lint;
pub mod presets;
pub mod tables;
mod template;
mod toolbox;
mod written;

use std::io;
use std::path::{Path, PathBuf};
use std::time::Duration;

use hooks_analyzer::Place;
use hooks_analyzer::testing::Standing;
use hooks_languages::Language;

use super::support::process::{self, Outcome};
use super::support::text;
use crate::handler::{Call, Subscription};
use crate::handlers::testing::standing;

/// Of a command's output, the agent gets this much.
const MAX_OUTPUT_CHARACTERS: usize = 4000;
/// Where projects install their own tools.
const LOCAL_PROGRAMS: [&str; 4] = ["node_modules/.bin", ".venv/bin", "venv/bin", "vendor/bin"];
/// The shell's code for a program that it cannot find.
const NOT_FOUND: i32 = 127;

/// One run of one shell line.
struct Job<'a> {
    line: &'a str,
    directory: &'a Path,
    seconds: u64,
    file: Option<&'a Place>,
    /// Replaces the caller's `PATH`.
    path: Option<&'a str>,
}

impl Job<'_> {
    /// `None` if the line has a placeholder for which this event has no value.
    fn run(&self, call: &Call) -> Option<io::Result<Outcome>> {
        let script = template::Script::from(self.line);
        let mut shell = process::command(call.caller, self.directory, "/bin/sh");
        shell.args(["-c", &script.text, "sh"]).env("CLAUDE_PROJECT_DIR", &call.project.root);
        shell.envs(self.path.map(|path| ("PATH", path)));
        if script.needs_file {
            shell.env(template::FILE, &self.file?.path);
        }
        if script.needs_command {
            shell.env(template::COMMAND, call.event.tool_input()["command"].as_str()?);
        }
        if script.needs_tests {
            shell.args(Some(linked_tests(call, self.file?)).filter(|tests| !tests.is_empty())?);
        }
        let mut event = serde_json::to_vec(&call.event.fields).unwrap_or_default();
        event.push(b'\n');
        Some(process::run(&mut shell, event, Duration::from_secs(self.seconds)))
    }

    /// The line as a message shows it.
    fn title(&self) -> String {
        let file = self.file.map_or("{file}", |file| &file.relative);
        format!("`{}`", text::clip(&self.line.replace("{{file}}", file).replace("{file}", file), 200))
    }

    fn failure(&self, outcome: &Outcome) -> String {
        match outcome.code {
            Some(code) => format!("{} failed with exit code {code}.\n{}", self.title(), excerpt(&outcome.output())),
            None => format!("{} was stopped after {} seconds.", self.title(), self.seconds),
        }
        .trim_end()
        .to_owned()
    }
}

/// A test is its own linked test, but a helper beside the tests has none.
fn linked_tests(call: &Call, file: &Place) -> Vec<PathBuf> {
    if let Standing::Linked(links) = standing(&call.pipeline.config, file) {
        return links.iter().map(|link| file.root.join(&link.test)).collect();
    }
    let name = file.file_name().to_lowercase();
    let is_named_as_one = ["test", "spec"].iter().any(|word| name.contains(word))
        && !["conftest", "helper", "util"].iter().any(|word| name.contains(word));
    let is_test_side =
        Language::for_path(&file.relative).is_some_and(|language| language.testing.is_test_side(&file.relative));
    Vec::from_iter((is_named_as_one && is_test_side).then(|| file.path.clone()))
}

fn excerpt(output: &str) -> String {
    text::without_controls(&text::clip(output.trim(), MAX_OUTPUT_CHARACTERS))
}

/// The caller's `PATH`, after the tool directories of the project between `directory` and `root`.
fn search_path(call: &Call, directory: &Path, root: &Path) -> String {
    let directories = directory.ancestors().take_while(|directory| directory.starts_with(root));
    let local = directories.flat_map(|directory| LOCAL_PROGRAMS.map(|name| directory.join(name)));
    let local = local.filter(|path| path.is_dir()).filter_map(|path| path.into_os_string().into_string().ok());
    let inherited = call.caller.variable("PATH").unwrap_or("/usr/bin:/bin").to_owned();
    local.filter(|path| !path.contains(':')).chain([inherited]).collect::<Vec<_>>().join(":")
}

/// The subscriptions, with time for commands that may take `seconds` in all.
fn with_time(events: &[Subscription], seconds: u64) -> Vec<Subscription> {
    events.iter().map(|on| Subscription { seconds: on.seconds.saturating_add(seconds), ..on.clone() }).collect()
}
