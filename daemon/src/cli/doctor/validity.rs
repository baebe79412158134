//! Whether the client would load a settings file.

use hooks_analyzer::shell::listed;
use serde_json::{Map, Value};

type IsRight = fn(&Value) -> bool;

/// Common settings, by the type that they must have. One of another type voids the file.
const TYPES: [(&str, IsRight, &str); 5] = [
    ("an object", Value::is_object, "hooks env permissions statusLine enabledPlugins sandbox attribution"),
    ("a string", Value::is_string, "model apiKeyHelper outputStyle language plansDirectory"),
    ("a number", Value::is_number, "cleanupPeriodDays"),
    (
        "a list",
        Value::is_array,
        "enabledMcpjsonServers disabledMcpjsonServers permissions/allow permissions/deny permissions/ask",
    ),
    (
        "true or false",
        Value::is_boolean,
        "disableAllHooks includeCoAuthoredBy alwaysThinkingEnabled enableAllProjectMcpServers respectGitignore",
    ),
];

/// The document, or why the client drops it.
pub(super) fn load(text: &str) -> Result<Value, String> {
    let text = if text.trim().is_empty() { "{}" } else { text };
    let document: Map<String, Value> =
        serde_json::from_str(text).map_err(|error| format!("it is not valid JSON: {error}"))?;
    let document = Value::Object(document);
    for (kind, is_right, keys) in TYPES {
        let is_wrong = |key: &&str| document.pointer(&format!("/{key}")).is_some_and(|value| !is_right(value));
        if let Some(key) = keys.split(' ').find(is_wrong) {
            return Err(format!("`{}` must be {kind}", key.replace('/', ".")));
        }
    }
    // Under other events, a malformed entry is skipped by itself.
    for event in ["PreToolUse", "PermissionRequest"] {
        if !document["hooks"].get(event).is_none_or(|groups| is_list_of(groups, is_group)) {
            return Err(format!("an entry under `hooks.{event}` is malformed"));
        }
    }
    Ok(document)
}

fn is_group(group: &Value) -> bool {
    group.get("matcher").is_none_or(Value::is_string) && is_list_of(&group["hooks"], is_hook)
}

fn is_hook(hook: &Value) -> bool {
    let kind = hook["type"].as_str().unwrap_or_default();
    listed("command http mcp_tool prompt agent", kind)
        && (kind != "command" || hook["command"].is_string())
        && hook.get("args").is_none_or(|arguments| is_list_of(arguments, Value::is_string))
        && hook.get("timeout").is_none_or(|seconds| seconds.as_f64().is_some_and(|seconds| seconds > 0.0))
}

fn is_list_of(list: &Value, is_right: IsRight) -> bool {
    list.is_array() && items(list).iter().all(is_right)
}

pub(super) fn items(list: &Value) -> &[Value] {
    list.as_array().map_or(&[], Vec::as_slice)
}
