//! `doctor` finds each way of being off, and says how to mend it.

use serde_json::json;

use super::*;

const USER_SETTINGS: &str = "../../home/.claude/settings.json";
const LOCAL_SETTINGS: &str = ".claude/settings.local.json";

fn installed() -> Sandbox {
    let sandbox = Sandbox::new();
    assert!(sandbox.run("hooks-daemon", &["install"]).status.success());
    sandbox
}

#[track_caller]
fn assert_finds(sandbox: &Sandbox, fault: &str) {
    let output = sandbox.run("hooks-daemon", &["doctor"]);
    let report = String::from_utf8(output.stdout).unwrap();
    assert!(output.status.code() == Some(1) && report.contains(fault), "{fault:?} in:\n{report}");
    assert_eq!(report.matches("FAULT").count(), report.matches("Fix: ").count());
}

#[test]
fn a_fresh_install_is_well_and_none_is_not() {
    let sandbox = installed();
    let output = sandbox.run("hooks-daemon", &["doctor"]);
    let report = String::from_utf8(output.stdout).unwrap();
    assert!(output.status.success() && report.contains("answered `deny`"), "{report}");
    assert_finds(&Sandbox::new(), "not registered");
}

#[test]
fn faults_of_the_settings_in_any_scope() {
    let entry = |hook: Value| json!({"hooks": {"PreToolUse": [{"hooks": [hook]}]}}).to_string();
    let sandbox = installed();
    for (text, fault) in [
        ("{\"model\": \"opus\",}".to_owned(), "not valid JSON"),
        ("// mine\n{}".to_owned(), "not valid JSON"),
        (json!({"permissions": {"allow": "Bash"}}).to_string(), "`permissions.allow` must be a list"),
        (entry(json!({"type": "command"})), "`hooks.PreToolUse` is malformed"),
        (json!({"disableAllHooks": true}).to_string(), "`disableAllHooks` in"),
        (entry(json!({"type": "command", "command": "exec hooks-forward"})), "registered twice for PreToolUse"),
    ] {
        for file in [USER_SETTINGS, LOCAL_SETTINGS] {
            assert_finds(sandbox.write(file, &text), fault);
            sandbox.write(file, "{}");
        }
    }
    sandbox.write(USER_SETTINGS, r#"{"disableAllHooks": true}"#).write(LOCAL_SETTINGS, r#"{"disableAllHooks": false}"#);
    assert!(sandbox.run("hooks-daemon", &["doctor"]).status.success());
    assert_finds(sandbox.configure("handlers: {notification: {notification_logger: true}}"), "need Notification");
}

#[test]
fn a_program_that_is_missing_mismatched_or_mute() {
    let sandbox = installed();
    let command = "\"${CLAUDE_PROJECT_DIR}/bin/hooks-forward\"";
    let settings = sandbox.read(".claude/settings.json").replace("\"hooks-forward\"", command);
    sandbox.write(".claude/settings.json", settings).write(LOCAL_SETTINGS, "{}");
    assert_finds(&sandbox, "is missing or not on PATH");
    let program = sandbox.root.join("bin/hooks-forward");
    script(&program, "echo hooks-forward 0.0.1");
    assert_finds(&sandbox, "its version is 0.0.1");
    script(&program, "test -z \"$1\" || exec hooks-forward --version");
    assert_finds(&sandbox, "answered `pass` where `deny` is right");
    sandbox.configure("handlers: {pre_tool_use: {qa_suppression: false, tdd_enforcement: false}}");
    assert_finds(&sandbox, "did not bring the event");
}

#[test]
fn faults_of_the_config_the_handlers_and_the_socket() {
    let sandbox = installed();
    assert_finds(sandbox.configure("handlers: [oops"), "line 1");
    assert_finds(sandbox.configure("deamon: {}"), "did you mean `daemon`");
    assert_finds(sandbox.configure("").write(".claude/project-handlers/stop/broken.py", "def ("), "broken.py");
    start(&sandbox);
    let set_mode = |mode| std::fs::set_permissions(sandbox.runtime_directory(), std::fs::Permissions::from_mode(mode));
    set_mode(0o755).unwrap();
    assert_finds(&sandbox, "mode 700");
    set_mode(0o700).unwrap();
}
