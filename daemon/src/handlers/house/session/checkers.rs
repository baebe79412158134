//! Checks of the set-up when a session begins. They report, and change nothing.

use serde_json::Value;

use crate::handler::Call;
use crate::handlers::house::support::{AT_START, HOUSE_RULE, client_setting, is_new_session, plain, process};
use crate::install;
use crate::registry::{Build, Meta};
use crate::verdict::Verdict;

pub static HOOK_REGISTRATION_CHECKER: Meta = Meta {
    name: "hook_registration_checker",
    summary: "Reports events that the config needs and the settings do not send, and entries that would run twice.",
    events: AT_START,
    priority: 51,
    tags: &["advisory", "workflow", "environment"],
    build: Build::Handler(|_| plain(|call| report(call, registration))),
    ..HOUSE_RULE
};

pub static OPTIMAL_CONFIG_CHECKER: Meta = Meta {
    name: "optimal_config_checker",
    summary: "Reports client settings that differ from a high-effort set-up.",
    events: AT_START,
    priority: 52,
    tags: &["advisory", "workflow", "environment"],
    build: Build::Handler(|_| plain(|call| report(call, client_settings))),
    ..HOUSE_RULE
};

pub static GIT_FILEMODE_CHECKER: Meta = Meta {
    name: "git_filemode_checker",
    summary: "Reports a repository in which git ignores the executable bit.",
    events: AT_START,
    priority: 53,
    tags: &["advisory", "git", "environment", "runs-program"],
    build: Build::Handler(|_| plain(|call| report(call, file_mode))),
    ..HOUSE_RULE
};

pub static GITIGNORE_SAFETY_CHECKER: Meta = Meta {
    name: "gitignore_safety_checker",
    summary: "Reports a repository that does not ignore the client's worktrees.",
    events: AT_START,
    priority: 54,
    tags: &["advisory", "git", "environment", "runs-program"],
    build: Build::Handler(|_| plain(|call| report(call, ignore_rules))),
    ..HOUSE_RULE
};

pub static SUGGEST_STATUS_LINE: Meta = Meta {
    name: "suggest_status_line",
    summary: "Says how to get a status line when the settings have none.",
    events: AT_START,
    priority: 55,
    tags: &["advisory", "workflow", "statusline"],
    build: Build::Handler(|_| plain(|call| report(call, status_line))),
    ..HOUSE_RULE
};

/// The user decides on these, and the agent may be asked to see to them, so both are told.
fn report(call: &Call, check: fn(&Call) -> Vec<String>) -> Option<Verdict> {
    let text = is_new_session(call).then(|| check(call).join("\n")).filter(|text| !text.is_empty())?;
    Some(Verdict { messages: vec![text.clone()], ..Verdict::context(text) })
}

fn registration(call: &Call) -> Vec<String> {
    install::registration_faults(&call.project.root, call.pipeline, call.caller)
}

fn client_settings(call: &Call) -> Vec<String> {
    let variable = |name| call.caller.variable(name).unwrap_or_default();
    let effort = call.caller.variable("CLAUDE_CODE_EFFORT_LEVEL").map(Value::from);
    let effort = effort.or_else(|| client_setting(call, "effortLevel")).unwrap_or_default();
    let wishes = [
        (variable("CLAUDE_CODE_EXPERIMENTAL_AGENT_TEAMS") == "1", "export CLAUDE_CODE_EXPERIMENTAL_AGENT_TEAMS=1"),
        (matches!(effort.as_str(), Some("high" | "xhigh" | "max")), r#"set "effortLevel": "high" in the settings"#),
        (
            client_setting(call, "alwaysThinkingEnabled") == Some(true.into()),
            r#"set "alwaysThinkingEnabled": true in the settings"#,
        ),
        (
            variable("CLAUDE_CODE_MAX_OUTPUT_TOKENS").parse().is_ok_and(|tokens: u64| tokens >= 64_000),
            "export CLAUDE_CODE_MAX_OUTPUT_TOKENS=64000",
        ),
        (variable("CLAUDE_CODE_DISABLE_AUTO_MEMORY") != "1", "unset CLAUDE_CODE_DISABLE_AUTO_MEMORY"),
        (
            variable("CLAUDE_BASH_MAINTAIN_PROJECT_WORKING_DIR") == "1",
            "export CLAUDE_BASH_MAINTAIN_PROJECT_WORKING_DIR=1",
        ),
    ];
    let fixes: Vec<&str> = wishes.into_iter().filter(|(is_met, _)| !is_met).map(|(_, fix)| fix).collect();
    let text = format!("For the set-up that this project prefers, the user can:\n- {}", fixes.join("\n- "));
    Vec::from_iter((!fixes.is_empty()).then_some(text))
}

fn file_mode(call: &Call) -> Vec<String> {
    let setting = process::git(call.caller, &call.project.root, &["config", "--type=bool", "core.fileMode"]);
    let text = "core.fileMode is false here, so git does not record `chmod +x`. Use `git update-index --chmod=+x FILE`, \
                or `git config core.fileMode true` if the file system keeps permissions.";
    Vec::from_iter((setting.as_deref() == Some("false\n")).then(|| text.to_owned()))
}

fn ignore_rules(call: &Call) -> Vec<String> {
    const BACKUP: &str = ".CLAUDE.md.pre-inject";
    let root = &call.project.root;
    let is_ignored = |path: &str| process::git(call.caller, root, &["check-ignore", "--no-index", path]).is_some();
    // Only the Python daemon makes that backup.
    let paths = [".claude/worktrees/"].into_iter().chain(root.join(BACKUP).exists().then_some(BACKUP));
    let exposed = paths.filter(|path| root.join(".git").exists() && !is_ignored(path));
    exposed.map(|path| format!("Git does not ignore {path}, so it could be committed. Add it to .gitignore.")).collect()
}

fn status_line(call: &Call) -> Vec<String> {
    let text = "There is no statusLine in the settings. `hooks-daemon enable status_line` adds one that shows the model, \
                the context in use and the branch.";
    Vec::from_iter(client_setting(call, "statusLine").is_none().then(|| text.to_owned()))
}
