//! `install` and `uninstall`: registering the forwarder with the client.

mod everywhere;
mod faults;
mod programs;
mod proof;
mod python;
mod settings;
mod twins;

use std::io::Write;
use std::path::Path;

use hooks_analyzer::git;

use crate::config::{manual, schema};
use crate::event::EventKind;
use crate::handlers::house;
use crate::locate::CONFIG_FILE;
use crate::pipeline::Pipeline;
use crate::project::Project;
use crate::registry;
use crate::wire::Caller;
use crate::{control, files};
pub use everywhere::plugin_hooks;
pub(crate) use everywhere::{install_for_user, plugin_state, uninstall_for_user, user_settings_file};
pub(crate) use faults::{missing_registration, registration_faults};
use programs::Forwarder;
use proof::prove;
pub(crate) use proof::{decision_in, test_event};
use settings::{FORWARDER, Settings};
pub(crate) use twins::is_second_copy;

/// Teammates and worktrees get this one.
const SHARED_SETTINGS: &str = ".claude/settings.json";
/// A client that starts in a subdirectory reads only this one. It runs an entry that stands in both files once.
const LOCAL_SETTINGS: &str = ".claude/settings.local.json";

pub(crate) fn install(project: &Project, out: &mut dyn Write) -> anyhow::Result<()> {
    let (root, caller) = (&project.root, Caller::this_process());
    let mut settings = read_settings(root)?;
    let forwarder = Forwarder::provide(&caller, out)?;
    if root.join(CONFIG_FILE).symlink_metadata().is_err() {
        files::replace(&root.join(CONFIG_FILE), manual::STARTER.as_bytes())?;
        writeln!(out, "Wrote {CONFIG_FILE}, with its schema beside it.")?;
    }
    let pipeline = project.pipeline(&caller);
    write_schema(&pipeline)?;
    let is_switch = python::is_registered(root, &settings);
    if is_switch {
        let mut record = python::Record::read(root)?;
        settings.iter_mut().for_each(|settings| record.take_from(settings));
        record.save(root)?;
        writeln!(
            out,
            "Found the Python daemon. Its entries in the settings are replaced, and `hooks-daemon uninstall` puts"
        )?;
        writeln!(out, "them back. Your config, your project handlers and its own files stay as they are.")?;
    }
    register(&mut settings, &pipeline, out)?;
    settings.iter().try_for_each(|settings| save(settings, out))?;
    if keep_out_of_git(&project.root).is_some() {
        writeln!(out, "Added {LOCAL_SETTINGS} to git's local exclude list.")?;
    }
    if git::output(root, ["check-ignore", SHARED_SETTINGS]).is_ok() {
        writeln!(
            out,
            "git ignores {SHARED_SETTINGS}. To share the guard, add it and the config with `git add --force`."
        )?;
    }
    for problem in &pipeline.problems {
        writeln!(out, "Config: {problem}")?;
    }
    if is_switch {
        python::report_differences(&pipeline, out)?;
        writeln!(out)?;
    }
    if !prove(&forwarder, project, &settings, out)? {
        return Ok(());
    }
    let entries = pipeline.entries.iter().filter(|entry| !is_dormant(&entry.name));
    if is_switch {
        return Ok(writeln!(out, "{} handlers are in force. `hooks-daemon handlers` lists them.", entries.count())?);
    }
    writeln!(out, "\nNow guarded:")?;
    for entry in entries {
        writeln!(out, "  {:<24} {}", entry.name, registry::find(&entry.name).map_or("", |meta| meta.summary))?;
    }
    Ok(writeln!(out, "\n`hooks-daemon enable` lists the recipes that you can add.")?)
}

pub(crate) fn uninstall(project: &Project, out: &mut dyn Write) -> anyhow::Result<()> {
    let root = &project.root;
    let record = python::Record::read(root)?;
    for mut settings in read_settings(root)? {
        record.restore_to(&mut settings);
        unregister(settings, out)?;
    }
    if !everywhere::registered(&read_settings(root)?, &Caller::this_process()).is_empty() {
        writeln!(out, "It still runs here, through the plugin or `hooks-daemon install --user`.")?;
    }
    if python::Record::discard(root) {
        writeln!(out, "The Python daemon's entries are back in the settings.")?;
    }
    control::stop(root)?;
    match std::fs::read_to_string(root.join(CONFIG_FILE)) {
        Ok(text) if text == manual::STARTER => {
            std::fs::remove_file(root.join(CONFIG_FILE))?;
            _ = std::fs::remove_file(root.join(manual::SCHEMA_FILE));
            // It fails unless the directory is empty.
            _ = std::fs::remove_dir(root.join(".claude"));
        }
        Ok(_) => writeln!(out, "Kept {CONFIG_FILE}.")?,
        Err(_) => {}
    }
    Ok(())
}

/// After a change of config. Returns false if the project needs an `install` before the change can work.
pub(crate) fn refresh(pipeline: &Pipeline, out: &mut dyn Write) -> anyhow::Result<bool> {
    let mut settings = read_settings(&pipeline.config.root)?;
    if settings.iter().all(|settings| settings.registered().is_empty()) {
        let sent = everywhere::registered(&settings, &Caller::this_process());
        return Ok(!has_status_line(pipeline) && faults::unsent(&sent, pipeline).is_empty());
    }
    register(&mut settings, pipeline, out)?;
    for settings in &settings {
        if settings.save()? {
            writeln!(out, "Updated the events in .claude/{}.", settings.name())?;
        }
    }
    Ok(true)
}

fn register([shared, local]: &mut [Settings; 2], pipeline: &Pipeline, out: &mut dyn Write) -> anyhow::Result<()> {
    let subscriptions = settings::needed_by(pipeline);
    shared.register(&subscriptions, true);
    local.register(&subscriptions, false);
    let has_parts = has_status_line(pipeline);
    shared.set_status_line(has_parts);
    if has_parts && !shared.shows_our_status_line() {
        writeln!(out, "Kept your statusLine. To show this one, make `{FORWARDER}` its command.")?;
    }
    Ok(())
}

fn has_status_line(pipeline: &Pipeline) -> bool {
    pipeline.subscriptions().any(|on| on.event == EventKind::StatusLine)
}

/// Writes the schema if the config points editors to it.
pub(crate) fn write_schema(pipeline: &Pipeline) -> anyhow::Result<()> {
    let root = &pipeline.config.root;
    let name = manual::SCHEMA_FILE.trim_start_matches(".claude/");
    if std::fs::read_to_string(root.join(CONFIG_FILE)).is_ok_and(|text| text.contains(&format!("$schema=./{name}"))) {
        files::replace(&root.join(manual::SCHEMA_FILE), format!("{}\n", schema::of_project(pipeline)).as_bytes())?;
    }
    Ok(())
}

/// Whether the handler only carries out a mode, and so is not worth listing as in force.
pub(crate) fn is_dormant(name: &str) -> bool {
    name == house::UNATTENDED_MODE.name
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

fn save(settings: &Settings, out: &mut dyn Write) -> anyhow::Result<()> {
    let state = if settings.save()? { "Registered in" } else { "Already registered in" };
    Ok(writeln!(out, "{state} {}", settings.path.display())?)
}

fn unregister(mut settings: Settings, out: &mut dyn Write) -> anyhow::Result<()> {
    settings.register(&[], false);
    settings.set_status_line(false);
    let state = if settings.save()? { "Removed from" } else { "Not registered in" };
    Ok(writeln!(out, "{state} {}", settings.path.display())?)
}
