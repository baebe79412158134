//! Keys that the Python daemon's config files hold. Each is moved to its place here, or dropped with a note.

use serde_json::{Value, json};

const UNREAD: &str = "the Python daemon does not read it either";
const PRIVATE: &str = "it serves only the Python daemon's own repository";
const PYTHON_ONLY: &str = "it is about running the Python daemon";
const MERGED: &str = "`qa_suppression` covers every language";
const RETIRED: &str = "the Python daemon has no such handler any more";

/// Keys that have no effect, and why. `*` stands for any event's section.
pub(super) const INERT: &[(&str, &str)] = &[
    ("daemon.socket_path", "set HOOKS_DAEMON_RUNTIME_DIR to move the socket"),
    ("daemon.pid_file_path", "there is no pid file"),
    ("daemon.strict_mode", "a handler that fails always asks the user"),
    ("daemon.ci_enabled", "events are judged even when no daemon runs"),
    ("daemon.input_validation", "an event that cannot be read is always reported"),
    ("daemon.log_buffer_size", UNREAD),
    ("daemon.request_timeout_seconds", UNREAD),
    ("daemon.enable_hello_world_handlers", UNREAD),
    ("daemon.project_root", UNREAD),
    ("daemon.project_languages", "use `daemon.languages`"),
    ("daemon.enforce_single_daemon_process", "each project always has one daemon"),
    ("daemon.stale_file_days", PYTHON_ONLY),
    ("daemon.self_install_mode", PYTHON_ONLY),
    ("settings.log_file", UNREAD),
    ("yolo_container_detection", "it belongs under `handlers.session_start`"),
    ("handlers.event_type", "it is a placeholder for an event's name"),
    ("handlers.*.enabled", "switch each handler by its own `enabled`"),
    ("handlers.pre_tool_use.absolute_path.blocked_prefixes", "see `hardcoded_paths`"),
    ("handlers.pre_tool_use.british_english.excluded_dirs", "use `exclude`"),
    ("handlers.pre_tool_use.git_stash.escape_hatch", UNREAD),
    ("handlers.pre_tool_use.daemon_docs_guard", PRIVATE),
    ("handlers.pre_tool_use.daemon_location_guard", PRIVATE),
    ("handlers.pre_tool_use.daemon_restart_verifier", PRIVATE),
    ("handlers.pre_tool_use.eslint_disable", MERGED),
    ("handlers.pre_tool_use.go_qa_suppression_blocker", MERGED),
    ("handlers.pre_tool_use.php_qa_suppression_blocker", MERGED),
    ("handlers.pre_tool_use.python_qa_suppression_blocker", MERGED),
    ("handlers.pre_tool_use.npm_audit_blocker", RETIRED),
    ("handlers.post_tool_use.validate_sitemap", RETIRED),
    ("handlers.post_tool_use.notification_logger", "it belongs under `handlers.notification`"),
    ("handlers.session_start.session_initializer", RETIRED),
    ("handlers.subagent_stop.remind_validator", RETIRED),
    ("handlers.subagent_stop.remind_prompt_library", PRIVATE),
    ("handlers.status_line.account_display", PRIVATE),
    ("handlers.status_line.startup_cleanup", PRIVATE),
    ("handlers.status_line.usage_tracking", PRIVATE),
];

/// The options that named the plan directory before there was a `plan_workflow` section.
pub(super) const PLAN_OPTIONS: [(&str, &str); 2] =
    [("track_plans_in_project", "directory"), ("plan_workflow_docs", "workflow_docs")];
pub(super) const PLAN_OPTION_HOLDERS: [&str; 2] = ["markdown_organization", "plan_number_helper"];

/// Returns the notes.
pub(super) fn modernise(document: &mut Value) -> Vec<String> {
    let mut notes = Vec::new();
    let mut note = |path: &str, why: &str| notes.push(format!("`{path}` has no effect: {why}"));
    let sections: Vec<String> = keys(&document["handlers"]).collect();
    for (pattern, why) in INERT {
        let paths = if pattern.contains('*') {
            sections.iter().map(|section| pattern.replace('*', section)).collect()
        } else {
            vec![(*pattern).to_owned()]
        };
        paths.iter().filter(|path| take(document, path).is_some()).for_each(|path| note(path, why));
    }
    for section in &sections {
        let probes = keys(&document["handlers"][section]).filter(|name| name.starts_with("hello_world_"));
        for path in probes.map(|name| format!("handlers.{section}.{name}")).collect::<Vec<_>>() {
            take(document, &path);
            note(&path, PRIVATE);
        }
    }
    if document["plugins"].is_array() {
        take(document, "plugins");
        note("plugins", "as a list it names no event; list the files under `plugins.plugins`");
    }

    let releases = &document["handlers"]["session_start"]["version_check"];
    let has_source = releases["repository"].is_string() || !env!("CARGO_PKG_REPOSITORY").is_empty();
    if releases.is_object() && releases["enabled"] != false && !has_source {
        note("handlers.session_start.version_check", "its `repository` option must name where you install from");
    }

    if let Some(level) = take(document, "settings.logging_level") {
        set_default(document, &["daemon", "log_level"], level);
    }
    if document["settings"] == json!({}) {
        take(document, "settings");
    }
    let has_plan_section = !document["plan_workflow"].is_null();
    for holder in PLAN_OPTION_HOLDERS {
        for (option, key) in PLAN_OPTIONS {
            let path = format!("handlers.pre_tool_use.{holder}.{option}");
            match take(document, &path).filter(Value::is_string) {
                Some(_) if has_plan_section => note(&path, "the `plan_workflow` section overrides it"),
                Some(value) => set_default(document, &["plan_workflow", key], value),
                None => {}
            }
        }
    }
    switch_on_nitpicks(document);
    notes
}

fn switch_on_nitpicks(document: &mut Value) {
    let nitpick = document["pseudo_events"]["nitpick"].clone();
    for name in ["dismissive_language", "hedging_language"] {
        if nitpick.is_object() && nitpick["enabled"] != false && nitpick["handlers"][name]["enabled"] != false {
            set_default(document, &["handlers", "stop", &format!("{name}_detector"), "enabled"], true.into());
        }
    }
}

fn keys(mapping: &Value) -> impl Iterator<Item = String> {
    mapping.as_object().into_iter().flat_map(|mapping| mapping.keys().cloned())
}

fn take(document: &mut Value, path: &str) -> Option<Value> {
    let mut keys = path.split('.');
    let last = keys.next_back()?;
    keys.try_fold(document, |value, key| value.get_mut(key))?.as_object_mut()?.shift_remove(last)
}

/// Leaves alone what the file says itself, and any value of the wrong type on the way.
fn set_default(document: &mut Value, path: &[&str], value: Value) {
    let slot = path.iter().try_fold(document, |at, key| (at.is_null() || at.is_object()).then(|| &mut at[*key]));
    if let Some(slot) = slot.filter(|slot| slot.is_null()) {
        *slot = value;
    }
}
