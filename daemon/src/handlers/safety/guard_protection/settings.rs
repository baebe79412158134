//! What a change to one of the client's settings files does to its hooks.

use serde_json::Value;

use crate::install::plugin_state;

/// One hook, with the event and tools that it is registered for.
struct Entry<'a> {
    event: &'a str,
    matcher: &'a str,
    hook: &'a Value,
}

pub(super) fn weakening(before: &str, after: &str) -> Option<String> {
    let parse = |text: &str| serde_json::from_str::<Value>(text).unwrap_or_default();
    let (old, new) = (parse(before), parse(after));
    let (old_entries, new_entries) = (entries(&old), entries(&new));
    let is_new = |entry: &&Entry| !old_entries.iter().any(|old| entry.is_kept_in(old));
    let variables = new["env"].as_object().into_iter().flatten();
    let mut changed_variables = variables.filter(|(name, value)| old["env"][name] != **value).map(|(name, _)| name);
    // An edit that does not apply leaves only its own text to judge.
    let disables = |text: &str| text.split_whitespace().collect::<String>().contains(r#""disableAllHooks":true"#);
    if (new["disableAllHooks"] == true || (new.is_null() && disables(after))) && old["disableAllHooks"] != true {
        Some("switches every hook off".into())
    } else if matches!((plugin_state(&old), plugin_state(&new)), (Some(true), None) | (None | Some(true), Some(false)))
    {
        Some("switches the hooks-daemon plugin off".into())
    } else if !old_entries.is_empty() && !after.is_empty() && !loads(&new) {
        Some("becomes invalid, so the client would drop its hooks".into())
    } else if let Some(lost) = old_entries.iter().find(|old| !new_entries.iter().any(|new| old.is_kept_in(new))) {
        Some(format!("loses or changes a hook on {}", lost.event.escape_debug()))
    } else if new_entries.iter().filter(is_new).any(|entry| entry.event == "PermissionRequest") {
        Some("gains a hook that can approve permission prompts".into())
    } else {
        let name = changed_variables
            .find(|name| name.starts_with("HOOKS_DAEMON_") || matches!(name.as_str(), "PATH" | "HOME"))?;
        Some(format!("changes `{}` for the hooks", name.escape_debug()))
    }
}

/// Whether a hook entry names this script.
pub(super) fn runs(settings: &str, script: &str) -> bool {
    settings.contains(script)
        && serde_json::from_str(settings).is_ok_and(|settings| {
            entries(&settings).iter().any(|entry| {
                entry
                    .hook
                    .to_string()
                    .split([' ', '"', '\\', '\''])
                    .any(|word| std::path::Path::new(word).ends_with(script))
            })
        })
}

fn entries(settings: &Value) -> Vec<Entry<'_>> {
    let mut entries = Vec::new();
    for (event, groups) in settings["hooks"].as_object().into_iter().flatten() {
        for group in groups.as_array().into_iter().flatten() {
            let matcher = group["matcher"].as_str().filter(|matcher| *matcher != "*").unwrap_or_default();
            entries.extend(group["hooks"].as_array().into_iter().flatten().map(|hook| Entry { event, matcher, hook }));
        }
    }
    entries
}

/// The client drops the whole file for one malformed entry under these events.
fn loads(settings: &Value) -> bool {
    let is_hook = |hook: &Value| hook["type"].is_string() && (hook["type"] != "command" || hook["command"].is_string());
    let is_group = |group: &Value| group["hooks"].as_array().is_some_and(|hooks| hooks.iter().all(is_hook));
    settings.is_object()
        && ["PreToolUse", "PermissionRequest"]
            .iter()
            .map(|event| &settings["hooks"][event])
            .all(|groups| groups.is_null() || groups.as_array().is_some_and(|groups| groups.iter().all(is_group)))
}

impl Entry<'_> {
    /// Whether `other` runs the same hook, at least as often and as long.
    fn is_kept_in(&self, other: &Entry) -> bool {
        let is_covered = |tool| other.matcher.split(['|', ',']).any(|name| name == tool);
        let timeout = |entry: &Entry| entry.hook["timeout"].as_f64().unwrap_or(f64::MAX);
        self.event == other.event
            && (other.matcher.is_empty() || self.matcher.split(['|', ',']).all(is_covered))
            && ["type", "command", "args", "url", "prompt", "if", "async", "shell", "once"]
                .iter()
                .all(|key| self.hook[key] == other.hook[key])
            && (self.hook["onFailure"] != "block" || other.hook["onFailure"] == "block")
            && timeout(other) >= timeout(self).min(30.0)
    }
}
