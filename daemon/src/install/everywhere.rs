//! Guarding every project: through the user's own settings, or through the plugin.

use std::io::Write;
use std::path::{Path, PathBuf};

use anyhow::Context;
use serde_json::Value;

use super::programs::Forwarder;
use super::settings::{self, Settings};
use crate::handler::Subscription;
use crate::project::Project;
use crate::registry;
use crate::wire::Caller;

/// No project's config is known in advance, so there must be time for a slow quality gate. The daemon has its own limits.
const SECONDS: u64 = 3600;

pub(crate) fn install_for_user(project: &Project, out: &mut dyn Write) -> anyhow::Result<()> {
    let caller = Caller::this_process();
    let mut settings = user_settings(&caller)?;
    let forwarder = Forwarder::provide(&caller, out)?;
    settings.register(&subscriptions(), true);
    super::save(&settings, out)?;
    if super::prove(&forwarder, project, &[settings], out)? {
        writeln!(out, "\nEvery project is now guarded. `hooks-daemon handlers` lists what is in force in one.")?;
    }
    Ok(())
}

pub(crate) fn uninstall_for_user(out: &mut dyn Write) -> anyhow::Result<()> {
    super::unregister(user_settings(&Caller::this_process())?, out)
}

/// The plugin's `hooks/hooks.json`.
pub fn plugin_hooks() -> Value {
    let mut settings = Settings::empty();
    settings.register(&subscriptions(), true);
    settings.document
}

/// What reaches the forwarder without an entry in the project's own settings, which may enable the plugin.
pub(super) fn registered(project: &[Settings], caller: &Caller) -> Vec<Subscription> {
    let user = user_settings(caller).ok();
    let has_plugin = user.iter().chain(project).rev().find_map(|settings| plugin_state(&settings.document));
    let by_plugin = if has_plugin == Some(true) { subscriptions() } else { Vec::new() };
    user.iter().flat_map(Settings::registered).chain(by_plugin).collect()
}

/// Whether a settings file switches the plugin on or off.
pub(crate) fn plugin_state(settings: &Value) -> Option<bool> {
    settings["enabledPlugins"].as_object()?.iter().find(|(name, _)| name.starts_with("hooks-daemon@"))?.1.as_bool()
}

pub(crate) fn user_settings_file(caller: &Caller) -> Option<PathBuf> {
    let in_home = || caller.variable("HOME").map(|home| Path::new(home).join(".claude"));
    Some(caller.variable("CLAUDE_CONFIG_DIR").map(PathBuf::from).or_else(in_home)?.join("settings.json"))
}

fn user_settings(caller: &Caller) -> anyhow::Result<Settings> {
    Settings::read(&user_settings_file(caller).context("HOME is not set")?)
}

/// Each event that a built-in handler is made for, with every tool. `run_command` may stand under any at all.
fn subscriptions() -> Vec<Subscription> {
    let events = registry::all().filter(|meta| meta.name != "run_command").flat_map(|meta| meta.events);
    let wide: Vec<_> = events.map(|on| Subscription { seconds: SECONDS, ..Subscription::to(on.event) }).collect();
    settings::combine(wide.iter())
}
