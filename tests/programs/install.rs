//! `install` and `uninstall`, for a project or a user, and living beside the plugin.

use std::fs;
use std::os::unix::fs::{PermissionsExt, symlink};
use std::path::Path;

use serde_json::{Value, json};

use crate::sandbox::{Answer, Sandbox};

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

/// Installs with these directories as all of `PATH` but the system's.
fn install_with_path(sandbox: &Sandbox, directories: &[&Path]) -> String {
    let path = std::env::join_paths(directories.iter().copied().chain(["/usr/bin", "/bin"].map(Path::new))).unwrap();
    let output = sandbox.command(env!("CARGO_BIN_EXE_hooks-daemon")).arg("install").env("PATH", path).output().unwrap();
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    String::from_utf8(output.stdout).unwrap()
}

#[test]
fn a_shim_is_named_until_path_leads_to_the_native_copy() {
    let sandbox = Sandbox::new();
    let (shims, own) = (sandbox.root.join("shims"), sandbox.home.join(".local/bin"));
    sandbox.write("shims/hooks-forward", format!("#!/bin/sh\nexec '{}' \"$@\"\n", env!("CARGO_BIN_EXE_hooks-forward")));
    fs::set_permissions(shims.join("hooks-forward"), fs::Permissions::from_mode(0o755)).unwrap();

    let report = install_with_path(&sandbox, &[&shims, &own]);
    assert!(report.contains("shims/hooks-forward, which is a shim") && !report.contains("Now guarded"), "{report}");
    assert!(sandbox.run(own.join("qa-scan").to_str().unwrap(), &[]).status.success());

    let report = install_with_path(&sandbox, &[&own, &shims]);
    assert!(report.contains("Now guarded") && !report.contains("Copied"), "{report}");
}

#[test]
fn only_a_forwarder_that_will_stay_on_path_is_relied_on() {
    let sandbox = Sandbox::new();
    sandbox.write("env/pyvenv.cfg", "");
    let own = sandbox.home.join(".local/bin");
    let places = [("tools", true), ("env/bin", false), ("node_modules/.bin", false), ("../../home/.cache/x", false)];
    for (name, lasts) in places {
        fs::create_dir_all(sandbox.root.join(name)).unwrap();
        let directory = sandbox.root.join(name).canonicalize().unwrap();
        symlink(env!("CARGO_BIN_EXE_hooks-forward"), directory.join("hooks-forward")).unwrap();
        _ = fs::remove_dir_all(&own);
        let report = install_with_path(&sandbox, &[&directory, &own]);
        assert!(report.contains("Now guarded"), "{name}: {report}");
        assert_eq!(own.join("hooks-forward").exists(), !lasts, "{name}");
    }
}

#[test]
fn the_user_settings_guard_a_project_that_has_none() {
    let sandbox = Sandbox::new();
    let user = "../../home/.claude/settings.json";
    sandbox.write(user, r#"{"model": "m"}"#);
    let run = |arguments: &[&str]| {
        let output = sandbox.run("hooks-daemon", arguments);
        assert!(output.status.success(), "{output:?}");
        String::from_utf8(output.stdout).unwrap()
    };
    assert!(run(&["install", "--user"]).contains("Every project is now guarded"));
    assert!(!sandbox.root.join(".claude").exists());
    assert!(run(&["doctor"]).contains("The guard is on"));
    assert!(!run(&["enable", "transcript_archiver"]).contains("hooks-daemon install"));

    // The client runs an entry once if its command and arguments are the same.
    install(&sandbox);
    assert!(run(&["doctor"]).contains("The guard is on"));
    assert!(run(&["uninstall"]).contains("It still runs here"));
    run(&["uninstall", "--user"]);
    assert_eq!(settings(&sandbox, user), json!({"model": "m"}));
}

#[test]
fn an_event_from_both_the_plugin_and_the_settings_is_acted_on_once() {
    let sandbox = Sandbox::new();
    let line = "{run_command: [{command: 'echo >> runs', action: silent}]}";
    sandbox.configure(&format!("handlers: {{session_start: {line}, pre_tool_use: {line}}}"));
    let send = |event: &Value, by_plugin: bool, program: &[&str]| {
        let mut command = sandbox.command(program[0]);
        command.args(&program[1..]).envs(by_plugin.then_some(("CLAUDE_PLUGIN_ROOT", "/plugin")));
        Answer::from(&mut command, event.to_string().as_bytes())
    };
    let (forwarder, alone) = (&["hooks-forward"][..], &["hooks-daemon", "handle"][..]);
    let start = json!({"hook_event_name": "SessionStart", "session_id": "s1", "source": "startup"});
    send(&start, false, alone);
    send(&start, true, alone);
    assert_eq!(sandbox.read("runs").len(), 1);

    assert!(sandbox.run("hooks-daemon", &["start"]).status.success());
    let event = sandbox.write_call("app.py", "import os  # noqa\n");
    for (first, second) in [(forwarder, forwarder), (forwarder, alone), (alone, forwarder)] {
        let mut decisions = std::thread::scope(|scope| {
            let by_plugin = scope.spawn(|| send(&event, true, first));
            [send(&event, false, second), by_plugin.join().unwrap()].map(|answer| answer.decision().to_owned())
        });
        decisions.sort();
        assert_eq!(decisions, ["deny", "pass"]);
    }
    assert_eq!(sandbox.read("runs").len(), 4);

    // A retry comes by the same way, and is no copy.
    assert_eq!([true, true].map(|by_plugin| send(&event, by_plugin, forwarder).decision() == "deny"), [true, true]);
}

#[test]
fn another_release_than_the_required_one_still_guards_but_fails_a_scan() {
    let sandbox = Sandbox::new();
    sandbox.configure("required_version: '<0.0.1'").commit();
    let answer = sandbox.handle(&sandbox.write_call("app.py", "import os  # noqa\n"));
    assert!(answer.decision() == "deny" && answer.message().contains("`required_version` is"), "{answer:?}");
    assert_eq!(sandbox.run("qa-scan", &[]).status.code(), Some(2));
    assert_eq!(sandbox.run("hooks-daemon", &["config-validate"]).status.code(), Some(1));

    sandbox.configure(concat!("required_version: '", env!("CARGO_PKG_VERSION"), "'"));
    assert_eq!(sandbox.run("qa-scan", &["--diff", "HEAD"]).status.code(), Some(0));
}

#[test]
fn settings_that_git_ignores_are_pointed_out() {
    let sandbox = Sandbox::new();
    assert!(!install(&sandbox).contains("git ignores"));
    assert!(install(sandbox.write(".gitignore", ".claude/\n")).contains("git ignores .claude/settings.json"));
}

#[test]
fn a_lenient_or_faulty_config_is_mentioned() {
    let sandbox = Sandbox::new();
    sandbox.configure("handlers: {pre_tool_use: {qa_suppression: false, tdd_enforcement: false, typo: true}}");
    let report = install(&sandbox);
    assert!(report.contains("Config: unknown key") && report.contains("Your config lets a write"), "{report}");
}

#[test]
fn programs_that_cannot_be_copied_are_used_where_they_are() {
    let sandbox = Sandbox::new();
    fs::create_dir(sandbox.home.join(".local")).unwrap();
    fs::write(sandbox.home.join(".local/bin"), "").unwrap();
    let program = env!("CARGO_BIN_EXE_hooks-daemon");
    let output = sandbox.command(program).arg("install").env("PATH", "/usr/bin:/bin").output().unwrap();
    let report = String::from_utf8(output.stdout).unwrap();
    assert!(report.contains("Cannot copy the programs") && report.contains("export PATH="), "{report}");
}

#[test]
fn doctor_accepts_the_plugin_and_names_a_command_that_fails() {
    let sandbox = Sandbox::new();
    let doctor = |settings: Value| {
        String::from_utf8(sandbox.write(SHARED, settings.to_string()).run("hooks-daemon", &["doctor"]).stdout).unwrap()
    };
    let report = doctor(json!({"enabledPlugins": {"hooks-daemon@market": true}}));
    assert!(report.contains("the plugin is enabled") && report.contains("The guard is on."), "{report}");
    let hooks = ["absent/hooks-forward", "false hooks-forward"].map(|line| json!({"type": "command", "command": line}));
    let report = doctor(json!({"hooks": {"PreToolUse": [{"hooks": hooks}], "Stop": [{"hooks": hooks}]}}));
    for fault in ["twice for PreToolUse, Stop", "is missing or not on PATH", "failed: exit status: 1"] {
        assert!(report.contains(fault), "no {fault} in {report}");
    }
}
