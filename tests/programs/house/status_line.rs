//! The status line, whose input names no event.

use std::io::Write;
use std::process::Stdio;

use super::*;

fn line(sandbox: &Sandbox, directory: &Path, window: u64, used: Value) -> String {
    let input = json!({
        "session_id": "s1",
        "cwd": directory,
        "model": {"id": "claude-opus-5-6", "display_name": "Opus"},
        "workspace": {"current_dir": directory, "project_dir": sandbox.root},
        "context_window": {"context_window_size": window, "used_percentage": used},
    });
    let mut child = sandbox.command("hooks-forward").stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
    child.stdin.take().unwrap().write_all(input.to_string().as_bytes()).unwrap();
    String::from_utf8(child.wait_with_output().unwrap().stdout).unwrap()
}

#[test]
fn every_part_shows() {
    let sandbox = Sandbox::new();
    sandbox.write(".claude/settings.json", r#"{"alwaysThinkingEnabled": true, "effortLevel": "low"}"#).commit();
    sandbox.git(&["remote", "add", "origin", "git@example.com:team/shop.git"]);
    assert!(
        cli(&sandbox, &["install"]).0 && cli(&sandbox, &["enable", "status_line"]).0 && cli(&sandbox, &["restart"]).0
    );
    assert_has(&sandbox.read(".claude/settings.json"), &["\"statusLine\""]);

    sandbox.forward(&sandbox.tool_call("Bash", json!({"command": "git reset --hard && sudo pip install x"})));
    assert_has(&cli(&sandbox, &["health"]).1, &["Requests: 1\n", "Errors: 0"]);

    let shown = line(&sandbox, &sandbox.root.join("src/web"), 200_000, json!(35));
    assert!(shown.starts_with("📁 shop | 🤖 "), "{shown}");
    assert_has(
        &shown,
        &[
            "Opus",
            "▌\x1b[0m\x1b[90m▌▌",
            "◑ 35.0%",
            "| 💭 On | 🕐 ",
            "\x1b[90mwork",
            "| 📁 src/web | 🪝 ",
            "INFO : 🛡️ 1",
        ],
    );
    assert_has(&line(&sandbox, &sandbox.root, 1_000_000, json!(35)), &["◕ 35.0%"]);
    assert_has(&line(&sandbox, &sandbox.root, 200_000, Value::Null), &["◔ 0.0%"]);
}

#[test]
fn the_branch_is_that_of_the_worktree() {
    let sandbox = project("status_line", "git_branch");
    sandbox.commit();
    sandbox.git(&["worktree", "add", "-qb", "main", "tree"]);
    let branch = |directory: &str| line(&sandbox, &sandbox.root.join(directory), 0, Value::Null);
    assert_eq!([branch("tree"), branch("")], ["⎇ \x1b[32mmain\x1b[0m", "⎇ \x1b[38;5;208mwork\x1b[0m"]);
    sandbox.git(&["checkout", "-q", "--detach"]);
    assert_eq!(branch(""), "");
}
