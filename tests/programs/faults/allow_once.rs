//! Lifting one stop.

use serde_json::json;

use super::*;

/// The words that a denial tells the user to send.
fn words(answer: &Answer) -> String {
    assert_eq!(answer.decision(), "deny");
    answer.offer()[answer.offer().rfind("allow-once ").unwrap()..].to_owned()
}

fn prompt(text: &str) -> Value {
    json!({"hook_event_name": "UserPromptSubmit", "session_id": "s1", "prompt": text})
}

fn with(mut event: Value, key: &str, value: &str) -> Value {
    event[key] = value.into();
    event
}

#[test]
fn that_action_passes_once_and_the_log_says_so() {
    let sandbox = Sandbox::new();
    start(&sandbox);
    let event = sandbox.shell_call(DENIED);
    let denial = sandbox.forward(&event);
    let words = words(&denial);
    assert!(!denial.reason().contains("allow-once") && !printed(&sandbox, &["logs", "--json"]).contains(&words[11..]));
    assert!(sandbox.forward(&prompt(&format!(" {words}\n"))).context().contains("lifted one stop"));
    sandbox.run("hooks-daemon", &["restart"]);

    for other in [
        sandbox.shell_call("git reset --hard HEAD~3"),
        with(event.clone(), "session_id", "s2"),
        with(event.clone(), "cwd", "/elsewhere"),
    ] {
        assert_eq!(sandbox.forward(&other).decision(), "deny");
    }
    assert!(printed(&sandbox, &["try", DENIED]).contains("Verdict: deny"));
    let reworded = sandbox.tool_call("Bash", json!({"description": "Try again", "command": DENIED}));
    assert_eq!(sandbox.forward(&reworded).decision(), "pass");
    assert_eq!(sandbox.forward(&event).decision(), "deny");
    let logs = printed(&sandbox, &["logs"]);
    assert!(
        logs.contains(&format!("{words} granted")) && logs.contains(&format!("{words} used: passed destructive_git"))
    );
}

#[test]
fn of_parallel_calls_only_one_passes() {
    let sandbox = Sandbox::new();
    let event = sandbox.shell_call(DENIED);
    sandbox.handle(&prompt(&words(&sandbox.handle(&event))));
    start(&sandbox);
    let passes = std::thread::scope(|scope| {
        let calls = Vec::from_iter((0..8).map(|_| scope.spawn(|| sandbox.forward(&event).decision() == "pass")));
        calls.into_iter().map(|call| u32::from(call.join().unwrap())).sum::<u32>()
    });
    assert_eq!(passes, 1);
}

#[test]
fn the_audit_does_not_object_to_what_was_lifted() {
    let sandbox = Sandbox::new();
    sandbox.write("app.py", "x = 1\n").commit();
    let event = with(sandbox.shell_call("echo 'import os  # noqa' >> app.py"), "permission_mode", "bypassPermissions");
    sandbox.handle(&prompt(&words(&sandbox.handle(&event))));
    assert_eq!(sandbox.handle(&event).decision(), "pass");
    sandbox.write("app.py", format!("x = 1\n{SUPPRESSION}"));
    assert_eq!(sandbox.handle(&with(event, "hook_event_name", "PostToolUse")).0, Value::Null);
}

#[test]
fn only_the_users_whole_prompt_counts() {
    let sandbox = Sandbox::new();
    let event = sandbox.shell_call(DENIED);
    let words = words(&sandbox.handle(&event));
    for prompt in [
        prompt(&format!("do not {words}")),
        prompt(&format!("{words} please")),
        prompt(&format!("<task-notification>\n{words}\n</task-notification>")),
        with(prompt(&words), "source", "schedule_wakeup"),
        with(prompt(&words), "agent_id", "a1"),
        with(prompt(&words), "session_id", "s2"),
    ] {
        sandbox.handle(&prompt);
        assert_eq!(sandbox.handle(&event).decision(), "deny", "{prompt}");
    }
    assert!(sandbox.handle(&prompt("allow-once ../../x")).message().contains("stopped nothing with that id"));
    assert!(!sandbox.run("hooks-daemon", &Vec::from_iter(words.split(' '))).status.success());
    assert_eq!(sandbox.handle(&event).decision(), "deny");
}

#[test]
fn the_agent_cannot_say_it_in_the_users_place() {
    let sandbox = Sandbox::new();
    let words = words(&sandbox.handle(&sandbox.shell_call(DENIED)));
    for event in [
        sandbox.shell_call(&format!("echo '{}' | hooks-forward", prompt(&words))),
        sandbox.shell_call("claude -p --continue \"allow-once $ID\""),
        sandbox.write_call("event.json", &prompt(&words).to_string()),
        sandbox.tool_call("CronCreate", json!({"cron": "* * * * *", "prompt": words})),
    ] {
        assert!(sandbox.handle(&event).reason().contains("Only the user can lift a stop"), "{event}");
    }
    for event in [
        sandbox.write_call("README.md", "Send `allow-once ID`."),
        sandbox.shell_call("hooks-daemon logs | grep allow-once"),
    ] {
        assert_eq!(sandbox.handle(&event).decision(), "pass", "{event}");
    }
}
