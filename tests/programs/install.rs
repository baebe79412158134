//! `install` and `uninstall`.

use serde_json::{Value, json};

use crate::sandbox::Sandbox;

const SHARED: &str = ".claude/settings.json";
const LOCAL: &str = ".claude/settings.local.json";

fn settings(sandbox: &Sandbox, path: &str) -> Value {
    serde_json::from_str(&sandbox.read(path)).unwrap()
}

fn install(sandbox: &Sandbox) -> String {
    let output = sandbox.run("hooks-daemon", &["install"]);
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    String::from_utf8(output.stdout).unwrap()
}

#[test]
fn keeps_what_is_there_and_twice_is_once() {
    let sandbox = Sandbox::new();
    let own_hook = json!({"matcher": "Bash", "hooks": [{"type": "command", "command": "./audit.sh"}]});
    let own = json!({"permissions": {"allow": ["Bash(ls)"]}, "hooks": {"PreToolUse": [own_hook]}, "model": "m"});
    sandbox.write(SHARED, own.to_string());
    let report = install(&sandbox);
    assert!(report.contains("was stopped") && report.contains("qa_suppression"), "{report}");

    let (shared, local) = (settings(&sandbox, SHARED), settings(&sandbox, LOCAL));
    assert_eq!((&shared["permissions"], &shared["hooks"]["PreToolUse"][0]), (&own["permissions"], &own_hook));
    assert_eq!(shared["hooks"]["PreToolUse"][1], local["hooks"]["PreToolUse"][0]);
    let entry = &local["hooks"]["PreToolUse"][0]["hooks"][0];
    assert_eq!((&entry["command"], &entry["args"]), (&json!("hooks-forward"), &json!([])));

    let texts = [sandbox.read(SHARED), sandbox.read(LOCAL)];
    install(&sandbox);
    assert_eq!([sandbox.read(SHARED), sandbox.read(LOCAL)], texts);

    assert!(sandbox.run("hooks-daemon", &["uninstall"]).status.success());
    assert_eq!(settings(&sandbox, SHARED), own);
    assert!(!sandbox.root.join(LOCAL).exists());
}

#[test]
fn a_file_that_does_not_parse_is_left_with_its_line_named() {
    let sandbox = Sandbox::new();
    let broken = "{\n  \"model\": \"m\",\n  // note\n}\n";
    sandbox.write(LOCAL, broken);
    let output = sandbox.run("hooks-daemon", &["install"]);
    let error = String::from_utf8_lossy(&output.stderr);
    assert!(!output.status.success() && error.contains("settings.local.json") && error.contains("line 3"), "{error}");
    assert_eq!(sandbox.read(LOCAL), broken);
    assert!(!sandbox.root.join(SHARED).exists());
}

#[test]
fn a_forwarder_that_is_not_on_path_is_reported_now_and_at_session_start() {
    let sandbox = Sandbox::new();
    let output = sandbox
        .command(env!("CARGO_BIN_EXE_hooks-daemon"))
        .arg("install")
        .env("PATH", "/usr/bin:/bin")
        .output()
        .unwrap();
    assert!(String::from_utf8_lossy(&output.stdout).contains("export PATH="));

    let shared = settings(&sandbox, SHARED);
    let mut hooks = shared["hooks"]["SessionStart"].as_array().unwrap().iter().map(|group| &group["hooks"][0]);
    let check = hooks.find(|hook| hook["args"].is_null()).unwrap()["command"].as_str().unwrap();
    assert_eq!(sandbox.run("sh", &["-c", check]).stdout, b"");
    let warning = sandbox.command("/bin/sh").args(["-c", check]).env("PATH", "/usr/bin:/bin").output().unwrap();
    let warning: Value = serde_json::from_slice(&warning.stdout).unwrap();
    assert!(warning["systemMessage"].as_str().unwrap().contains("not on PATH"));
    assert_eq!(warning["systemMessage"], warning["hookSpecificOutput"]["additionalContext"]);
}

#[test]
fn a_config_that_needs_more_events_asks_for_another_install() {
    let sandbox = Sandbox::new();
    install(&sandbox);
    let event = sandbox.write_call("notes.txt", "");
    assert_eq!(sandbox.handle(&event).message(), "");
    sandbox.configure("handlers: {pre_compact: {transcript_archiver: {enabled: true}}}");
    assert!(sandbox.handle(&event).message().contains("run `hooks-daemon install` again"));
    install(&sandbox);
    assert_eq!(sandbox.handle(&event).message(), "");
}
