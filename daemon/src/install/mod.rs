//! `install` and `uninstall`: registering the forwarder with the client.

mod settings;

use std::io::Write;
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use anyhow::{Context, bail, ensure};
use hooks_analyzer::git;
use serde_json::json;

use crate::control;
use crate::handler::Subscription;
use crate::pipeline::Pipeline;
use crate::project::Project;
use crate::registry;
use crate::wire::Caller;
use settings::{FORWARDER, Settings};

/// Teammates and worktrees get this one.
const SHARED_SETTINGS: &str = ".claude/settings.json";
/// A client that starts in a subdirectory reads only this one. It runs an entry that stands in both files once.
const LOCAL_SETTINGS: &str = ".claude/settings.local.json";

pub(crate) fn install(project: &Project, out: &mut dyn Write) -> anyhow::Result<()> {
    let pipeline = project.pipeline(&Caller::this_process());
    let subscriptions = settings::combine(pipeline.subscriptions());
    let [mut shared, mut local] = read_settings(&project.root)?;
    shared.register(&subscriptions, true);
    local.register(&subscriptions, false);
    for settings in [&shared, &local] {
        let state = if settings.save()? { "Registered in" } else { "Already registered in" };
        writeln!(out, "{state} {}", settings.path.display())?;
    }
    if keep_out_of_git(&project.root).is_some() {
        writeln!(out, "Added {LOCAL_SETTINGS} to git's local exclude list.")?;
    }
    for problem in &pipeline.problems {
        writeln!(out, "Config: {problem}")?;
    }
    let on_path = forwarder_on_path();
    let beside_us = std::env::current_exe()?.with_file_name(FORWARDER);
    let outcome = send_test_event(on_path.as_ref().unwrap_or(&beside_us), project)?;
    writeln!(out, "{outcome}")?;
    if on_path.is_none() {
        let directory = beside_us.parent().unwrap_or(&beside_us).to_string_lossy();
        let directory = shlex::try_quote(&directory)?;
        writeln!(out, "\nNothing is guarded yet: the client cannot find {FORWARDER}, because it is not on PATH.")?;
        writeln!(out, "Add this line to your shell's profile, and start the client from a new terminal:")?;
        return Ok(writeln!(out, "  export PATH={directory}:\"$PATH\"")?);
    }
    if let Some(settings) = [&shared, &local].into_iter().find(|settings| settings.disables_hooks()) {
        let path = settings.path.display();
        return Ok(writeln!(out, "\nNothing is guarded yet: remove `disableAllHooks` from {path}.")?);
    }
    writeln!(out, "\nNow guarded:")?;
    for entry in &pipeline.entries {
        writeln!(out, "  {:<24} {}", entry.name, registry::find(&entry.name).map_or("", |meta| meta.summary))?;
    }
    Ok(())
}

pub(crate) fn uninstall(project: &Project, out: &mut dyn Write) -> anyhow::Result<()> {
    for mut settings in read_settings(&project.root)? {
        settings.register(&[], false);
        let state = if settings.save()? { "Removed from" } else { "Not registered in" };
        writeln!(out, "{state} {}", settings.path.display())?;
    }
    control::stop(&project.root)?;
    Ok(())
}

/// Tells the user to install again if the config now needs more than the settings send.
pub(crate) fn missing_registration(root: &Path, pipeline: &Pipeline) -> Option<String> {
    let registered: Vec<Subscription> = read_settings(root).ok()?.iter().flat_map(Settings::registered).collect();
    let sent = settings::combine(registered.iter());
    let widened = settings::combine(registered.iter().chain(pipeline.subscriptions()));
    let missing: Vec<String> = widened.iter().filter(|on| !sent.contains(on)).map(|on| on.event.to_string()).collect();
    (!registered.is_empty() && !missing.is_empty()).then(|| {
        format!("it needs more of {} than is registered, so run `hooks-daemon install` again", missing.join(", "))
    })
}

/// Both are read before either is written, so that a broken one leaves no half-done install.
fn read_settings(root: &Path) -> anyhow::Result<[Settings; 2]> {
    Ok([Settings::read(&root.join(SHARED_SETTINGS))?, Settings::read(&root.join(LOCAL_SETTINGS))?])
}

/// The client keeps personal permissions in the local file, and has git ignore it only when it creates it itself.
fn keep_out_of_git(root: &Path) -> Option<()> {
    let exclude = git::output(root, ["rev-parse", "--git-path", "info/exclude"]).ok()?;
    if git::output(root, ["check-ignore", "--no-index", LOCAL_SETTINGS]).is_ok() {
        return None;
    }
    let path = root.join(String::from_utf8(exclude).ok()?.trim_end());
    std::fs::create_dir_all(path.parent()?).ok()?;
    let mut file = std::fs::File::options().create(true).append(true).open(path).ok()?;
    write!(file, "\n**/{LOCAL_SETTINGS}\n").ok()
}

fn forwarder_on_path() -> Option<PathBuf> {
    let is_program =
        |path: &PathBuf| path.metadata().is_ok_and(|file| file.is_file() && file.permissions().mode() & 0o111 != 0);
    std::env::split_paths(&std::env::var_os("PATH")?).map(|directory| directory.join(FORWARDER)).find(is_program)
}

/// Offers a suppression through the real forwarder, which must answer as this process does. Nothing is written.
fn send_test_event(forwarder: &Path, project: &Project) -> anyhow::Result<&'static str> {
    let event = json!({
        "hook_event_name": "PreToolUse",
        "session_id": "install",
        "cwd": project.root.to_string_lossy(),
        "tool_name": "Write",
        "tool_input": {"file_path": project.root.join("example.py").to_string_lossy(), "content": "import os  # noqa\n"},
    });
    let mut command = Command::new(forwarder);
    command.env("CLAUDE_PROJECT_DIR", &project.root).stdin(Stdio::piped()).stdout(Stdio::piped());
    let mut child = command.spawn().with_context(|| format!("cannot run {}", forwarder.display()))?;
    child.stdin.take().context("the forwarder takes no input")?.write_all(event.to_string().as_bytes())?;
    let output = child.wait_with_output()?;
    ensure!(output.status.success(), "{} ended with {}", forwarder.display(), output.status);

    let decision = |answer: &[u8]| {
        let answer = serde_json::from_slice::<serde_json::Value>(answer).unwrap_or_default();
        answer["hookSpecificOutput"]["permissionDecision"].as_str().map(str::to_owned)
    };
    let expected = decision(&project.answer(event, &Caller::this_process()));
    if decision(&output.stdout) != expected {
        bail!(
            "{} gave a wrong answer to a test event: {}",
            forwarder.display(),
            String::from_utf8_lossy(&output.stdout)
        );
    }
    Ok(match expected {
        Some(_) => "Test event: a write that adds `# noqa` was stopped.",
        None => "Test event: answered. Your config lets a write that adds `# noqa` through.",
    })
}
