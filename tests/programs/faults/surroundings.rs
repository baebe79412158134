//! Faults of the machine around the daemon.

use std::fs::{self, Permissions};
use std::os::unix::fs::symlink;

use serde_json::json;

use super::*;

#[test]
fn a_deleted_runtime_directory_is_made_again() {
    let sandbox = Sandbox::new();
    let old = start(&sandbox);
    fs::remove_dir_all(sandbox.runtime_directory()).unwrap();
    assert_guarded(&sandbox);
    wait_until(|| !is_running(old) && pid(&sandbox).is_some());
}

#[test]
fn a_runtime_directory_that_cannot_be_written_only_costs_time() {
    let sandbox = Sandbox::new();
    fs::create_dir(sandbox.runtime_directory()).unwrap();
    fs::set_permissions(sandbox.runtime_directory(), Permissions::from_mode(0o500)).unwrap();
    assert_guarded(&sandbox);
    // Root can write there all the same, but not below a file.
    assert_guarded_with(&sandbox, |command| command.env("HOOKS_DAEMON_RUNTIME_DIR", "/dev/null/run"));
}

#[test]
fn on_a_full_disk_the_verdict_stands_and_the_user_is_told() {
    let sandbox = Sandbox::new();
    sandbox.configure("handlers: {pre_tool_use: {git_stash: true}}");
    // With this limit no file can grow, and the daemon inherits it.
    let forward = |event: Value| {
        let mut shell = sandbox.command("sh");
        shell.args(["-c", "trap '' XFSZ; ulimit -f 0; LLVM_PROFILE_FILE=/dev/null exec hooks-forward"]);
        promptly(|| Answer::from(&mut shell, event.to_string().as_bytes()))
    };
    for _ in ["without the daemon", "with it"] {
        let answer = forward(sandbox.shell_call("git stash"));
        assert!(answer.decision() == "deny" && answer.offer().contains("cannot be written"), "{answer:?}");
        assert_eq!(forward(sandbox.write_call("app.py", SUPPRESSION)).decision(), "deny");
        assert_eq!(forward(sandbox.shell_call("make")).0, Value::Null);
        let answer = forward(json!({"hook_event_name": "UserPromptSubmit", "session_id": "s1", "prompt": "go"}));
        assert!(answer.message().contains("cannot write to"), "{answer:?}");
        wait_until(|| pid(&sandbox).is_some());
    }
    // On its way out, a build for coverage would try to write its counts.
    signal(pid(&sandbox).unwrap(), Signal::KILL);
}

#[test]
fn a_moved_project_keeps_its_config() {
    let mut sandbox = Sandbox::new();
    sandbox.configure("handlers: {pre_tool_use: {git_stash: true}}");
    let (old, old_root) = (start(&sandbox), sandbox.root.clone());
    sandbox.root.set_file_name("moved");
    fs::rename(&old_root, &sandbox.root).unwrap();
    let event = sandbox.shell_call("git stash").to_string();
    let answer = Answer::from(sandbox.command("hooks-forward").env("CLAUDE_PROJECT_DIR", old_root), event.as_bytes());
    assert_eq!(answer.decision(), "deny");
    wait_until(|| !is_running(old));
}

#[test]
fn in_a_deleted_project_commands_are_still_judged() {
    let sandbox = Sandbox::new();
    let old = start(&sandbox);
    for (command, decision) in [(DENIED, "deny"), ("ls", "pass")] {
        fs::create_dir_all(&sandbox.root).unwrap();
        let mut shell = sandbox.command("sh");
        shell
            .args(["-c", r#"rm -r "$CLAUDE_PROJECT_DIR"; exec hooks-forward"#])
            .env("CLAUDE_PROJECT_DIR", &sandbox.root);
        let answer = promptly(|| Answer::from(&mut shell, sandbox.shell_call(command).to_string().as_bytes()));
        assert_eq!(answer.decision(), decision, "{answer:?}");
        wait_until(|| !is_running(old));
    }
}

#[test]
fn long_paths_still_get_a_daemon() {
    let mut sandbox = Sandbox::new();
    sandbox.root.push("long-name-".repeat(20));
    sandbox.configure("");
    start(&sandbox);
    assert_guarded(&sandbox);
    let long = sandbox.root.join("run");
    let control =
        |command| sandbox.command("hooks-daemon").env("HOOKS_DAEMON_RUNTIME_DIR", &long).arg(command).output();
    assert!(control("start").unwrap().status.success());
    assert_guarded_with(&sandbox, |command| command.env("HOOKS_DAEMON_RUNTIME_DIR", &long));
    assert_eq!(control("stop").unwrap().stdout, b"Daemon: STOPPED\n");
}

#[test]
fn without_a_home_everything_works() {
    let sandbox = Sandbox::new();
    for _ in ["without the daemon", "with it"] {
        assert_guarded_with(&sandbox, |command| command.env_remove("HOME"));
        wait_until(|| pid(&sandbox).is_some());
    }
    let logs = sandbox.command("hooks-daemon").arg("logs").env_remove("HOME").output().unwrap();
    assert_eq!(String::from_utf8(logs.stdout).unwrap().lines().count(), 4);
}

#[test]
fn without_git_or_a_repository_everything_is_judged() {
    let sandbox = Sandbox::new();
    let programs = Path::new(env!("CARGO_BIN_EXE_hooks-daemon")).parent().unwrap();
    let forward = |event: Value| {
        promptly(|| Answer::from(sandbox.command("hooks-forward").env("PATH", programs), event.to_string().as_bytes()))
    };
    sandbox.configure("");
    for _ in ["in a repository", "outside one"] {
        assert_guarded_with(&sandbox, |command| command.env("PATH", programs));
        assert_eq!(forward(sandbox.write_call("app.py", SUPPRESSION)).decision(), "deny");
        for event in ["UserPromptSubmit", "SessionStart", "Stop"] {
            assert_eq!(forward(json!({"hook_event_name": event, "cwd": sandbox.root})).decision(), "pass");
        }
        _ = fs::remove_dir_all(sandbox.root.join(".git"));
    }
}

#[test]
fn a_half_saved_config_leaves_the_last_good_one_in_force() {
    let sandbox = Sandbox::new();
    let stash = sandbox.shell_call("git stash");
    sandbox.configure("handlers: {pre_tool_use: {git_stash: true}}\n");
    start(&sandbox);
    assert_eq!(sandbox.forward(&stash).decision(), "deny");
    // An editor empties the file first.
    sandbox.configure("").forward(&sandbox.shell_call("ls"));
    sandbox.configure("version: '2.0'\nhandlers: {pre_tool_use: {git_st");
    let answer = promptly(|| sandbox.forward(&stash));
    assert_eq!(answer.decision(), "deny");
    assert!(
        ["hooks-daemon.yaml", "line 2", "last good"].iter().all(|part| answer.message().contains(part)),
        "{answer:?}"
    );
    assert_eq!(sandbox.handle(&stash).decision(), "deny");
    let repair = sandbox.write_call(".claude/hooks-daemon.yaml", "handlers: {pre_tool_use: {git_stash: true}}\n");
    assert_eq!(sandbox.forward(&repair).decision(), "pass");
}

#[test]
fn a_target_that_cannot_be_read_is_judged_as_a_new_file() {
    let sandbox = Sandbox::new();
    let path = |name: &str| sandbox.root.join("scripts").join(name);
    sandbox.write("scripts/directory.py/file", "");
    assert!(sandbox.run("mkfifo", &["scripts/fifo.py"]).status.success());
    symlink("/dev/zero", path("device.py")).unwrap();
    symlink("loop.py", path("loop.py")).unwrap();
    fs::File::create(path("huge.py")).unwrap().set_len(5 << 30).unwrap();
    start(&sandbox);
    for name in ["fifo.py", "device.py", "loop.py", "huge.py", "directory.py"] {
        for (text, is_suppression) in [(SUPPRESSION, true), ("import os\n", false)] {
            let events = [
                sandbox.write_call(&format!("scripts/{name}"), text),
                sandbox.tool_call("Edit", json!({"file_path": path(name), "old_string": "x", "new_string": text})),
                sandbox.shell_call(&format!("echo '{text}' > scripts/{name}")),
            ];
            for event in events {
                let answer = promptly(|| sandbox.forward(&event));
                assert_eq!(answer.reason().contains("[qa_suppression]"), is_suppression, "{event}: {answer:?}");
                assert_eq!(answer.decision(), if is_suppression { "deny" } else { "pass" }, "{event}: {answer:?}");
            }
        }
        let read = sandbox.tool_call("Read", json!({"file_path": path(name)}));
        assert_eq!(promptly(|| sandbox.forward(&read)).decision(), "pass");
    }
}

#[test]
fn a_config_that_is_no_file_is_reported() {
    let sandbox = Sandbox::new();
    sandbox.write(".claude/other", "").run("mkfifo", &[".claude/hooks-daemon.yaml", ".claude/settings.json"]);
    let answer = promptly(|| sandbox.forward(&sandbox.shell_call(DENIED)));
    assert!(answer.decision() == "deny" && answer.message().contains("not a regular file"), "{answer:?}");
}
