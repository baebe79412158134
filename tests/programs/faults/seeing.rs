//! `try`, `explain`, `logs` and `stats`.

use std::io::{BufRead, BufReader};
use std::process::Stdio;

use serde_json::json;

use super::*;

#[track_caller]
fn assert_holds(text: &str, parts: &[&str]) {
    assert!(parts.iter().all(|part| text.contains(part)), "{parts:?} in:\n{text}");
}

#[test]
fn try_shows_the_verdict_the_handlers_and_the_time() {
    let sandbox = Sandbox::new();
    let shown = printed(&sandbox, &["try", "git reset --hard; sudo pip install x"]);
    assert_holds(&shown, &["Verdict: deny", "Handlers: destructive_git, sudo_pip", " ms", "[sudo_pip] "]);
    assert_holds(&printed(&sandbox, &["try", "git", "reset", "--hard"]), &["Verdict: deny"]);
    assert_holds(&printed(&sandbox, &["try", "touch made"]), &["Verdict: pass"]);
    let written = Answer::from(
        sandbox.command("hooks-daemon").args(["try", "--json", "--write", "scripts/a.py"]),
        SUPPRESSION.as_bytes(),
    );
    assert_eq!((&written.0["verdict"], &written.0["handlers"]), (&json!("deny"), &json!(["qa_suppression"])));
    sandbox.write("event.json", format!("{:#}", sandbox.shell_call(DENIED)));
    assert_holds(&printed(&sandbox, &["try", "--event", "event.json"]), &["Verdict: deny"]);
    assert_holds(&printed(&sandbox, &["try", "--event", "absent.json"]), &["error: cannot read absent.json"]);
    assert!(!sandbox.root.join("made").exists() && !sandbox.root.join("scripts").exists());
}

#[test]
fn try_changes_nothing_with_every_handler_on() {
    let sandbox = Sandbox::new();
    let mut config = json!({"handlers": {}});
    for meta in hooks_daemon::registry::all() {
        config["handlers"][meta.events[0].event.section()][meta.name] = json!({"enabled": true});
    }
    config["handlers"]["pre_tool_use"]["run_command"] = json!([{"command": "touch ran", "tools": ["Bash"]}]);
    config["handlers"]["stop"]["quality_gate"] = json!({"commands": ["touch ran"]});
    sandbox.configure(&config.to_string()).commit();
    sandbox.write("table.md", "|a|b|\n|-|-|\n|long|x|\n").write("transcript.jsonl", "{}\n");
    let before = [contents(&sandbox.root), contents(&sandbox.home)];
    let mut events = vec![
        sandbox.shell_call("make"),
        sandbox.write_call("table.md", "text"),
        sandbox.write_call(".claude/plans/idea.md", "text"),
    ];
    for name in
        "PostToolUse Stop SubagentStop SessionStart SessionEnd PreCompact Notification UserPromptSubmit".split(' ')
    {
        let mut event = sandbox.write_call("table.md", "text");
        event["hook_event_name"] = name.into();
        event["transcript_path"] = json!(sandbox.root.join("transcript.jsonl"));
        events.push(event);
    }
    let try_event = |event: &Value| {
        Answer::from(
            sandbox.command("hooks-daemon").args(["try", "--json", "--event", "-"]),
            event.to_string().as_bytes(),
        )
        .0
    };
    assert_eq!(Vec::from_iter(events.iter().map(try_event))[0]["left_out"], json!(["run_command"]));
    assert!(before == [contents(&sandbox.root), contents(&sandbox.home)]);
    assert!(!sandbox.runtime_directory().exists());
}

#[test]
fn explain_says_where_each_setting_comes_from() {
    let sandbox = Sandbox::new();
    sandbox.write(
        "../../home/.claude/hooks-daemon.yaml",
        "handlers: {pre_tool_use: {qa_suppression: {mode: ask, justified: deny}}}",
    );
    sandbox.configure("handlers: {pre_tool_use: {qa_suppression: {mode: warn}}}\nrules: [{name: no-yarn, command: yarn, message: Use npm.}]");
    python_handler(&sandbox, "own", "return HookResult(decision=Decision.ALLOW)");
    let from = |directory: &Path| format!("(from {}/.claude/hooks-daemon.yaml)", directory.display());
    let parts =
        [format!("mode: \"warn\"  {}", from(&sandbox.root)), format!("justified: \"deny\"  {}", from(&sandbox.home))];
    assert_holds(
        &printed(&sandbox, &["explain", "qa_suppression"]),
        &[&parts[0], &parts[1], "State:  on (default)", "Caught:"],
    );
    assert_holds(&printed(&sandbox, &["explain", "git-stash"]), &["State:  off (default)", "{enabled: true}"]);
    assert_holds(&printed(&sandbox, &["explain", "no-yarn"]), &["a rule in", "command: yarn"]);
    assert_holds(&printed(&sandbox, &["explain", "own"]), &["pre_tool_use/own.py"]);
    assert_holds(&printed(&sandbox, &["explain", "sed_bloker"]), &["Did you mean `sed_blocker`?"]);
}

#[test]
fn the_log_outlives_restarts_and_holds_no_content() {
    let sandbox = Sandbox::new();
    assert_eq!(printed(&sandbox, &["stats"]), "No decisions yet.\n");
    start(&sandbox);
    sandbox.forward(&sandbox.shell_call("TOKEN=private git reset --hard private; mysql -pprivate --password=private"));
    sandbox.forward(&sandbox.shell_call("cat > notes.txt <<EOF\nprivate\nEOF"));
    sandbox.forward(&json!({"hook_event_name": "UserPromptSubmit", "prompt": "private"}));
    sandbox.run("hooks-daemon", &["restart"]);
    sandbox.forward(&sandbox.write_call("scripts/\u{1b}[2J.py", "private = 1  # noqa\n"));
    sandbox.run("hooks-daemon", &["stop"]);
    let logs = printed(&sandbox, &["logs"]);
    assert_holds(
        &logs,
        &["git reset --hard …; mysql …  [destructive_git]", "Write  scripts/\\u{1b}[2J.py  [qa_suppression]"],
    );
    assert!(logs.lines().count() == 4 && !printed(&sandbox, &["logs", "--json"]).contains("private"), "{logs}");
    assert_eq!(printed(&sandbox, &["logs", "-n", "1"]).lines().next(), logs.lines().last());
    assert_holds(&printed(&sandbox, &["stats"]), &["(2 pass, 2 deny)", "p99", "destructive_git"]);
    let stats: Value = serde_json::from_str(&printed(&sandbox, &["stats", "--json"])).unwrap();
    assert_eq!(stats["handlers"], json!({"destructive_git": {"deny": 1}, "qa_suppression": {"deny": 1}}));
    assert!(stats["latency_ms"]["p50"].as_f64().unwrap() > 0.0);
}

#[test]
fn follow_shows_decisions_as_they_come() {
    let sandbox = Sandbox::new();
    let mut logs = sandbox.command("hooks-daemon").args(["logs", "--follow"]).stdout(Stdio::piped()).spawn().unwrap();
    let mut lines = BufReader::new(logs.stdout.take().unwrap()).lines();
    let seen = ["ls", DENIED].map(|command| {
        sandbox.handle(&sandbox.shell_call(command));
        lines.next().unwrap().unwrap()
    });
    logs.kill().and_then(|()| logs.wait()).unwrap();
    assert!(seen[0].ends_with("Bash  ls") && seen[1].contains(DENIED), "{seen:?}");
}
