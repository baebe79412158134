//! Input past the limits, or no event at all, under a cap on memory.

use hooks_daemon::wire::MAX_EVENT_BYTES;
use serde_json::json;

use super::*;

/// By `handle`, by the forwarder and on the socket, which must agree.
#[track_caller]
fn answer_by_every_route(sandbox: &Sandbox, input: &[u8]) -> Answer {
    let capped = |line: &str| {
        let mut shell = sandbox.command("sh");
        shell.args(["-c", &format!("ulimit -d 600000 2>/dev/null; exec {line}")]);
        shell
    };
    assert!(capped("hooks-daemon start").output().unwrap().status.success());
    let daemon = pid(sandbox);
    let [handled, forwarded] =
        ["hooks-daemon handle", "hooks-forward"].map(|line| promptly(|| Answer::from(&mut capped(line), input)));
    let reply = promptly(|| exchange(&socket(sandbox), &[br#"{"hook_input":"#, input, b"}"].concat()));
    let on_socket = Answer(serde_json::from_slice(&reply).unwrap_or_default());
    assert_eq!(handled.0, forwarded.0);
    assert_eq!(
        (handled.decision(), handled.message().is_empty()),
        (on_socket.decision(), on_socket.message().is_empty())
    );
    assert_eq!(pid(sandbox), daemon);
    handled
}

#[test]
fn an_event_over_the_limit_is_asked_about() {
    let sandbox = Sandbox::new();
    for (start, decision) in [
        (r#"{"hook_event_name": "PreToolUse", "#, "ask"),
        (r#"{"permission_mode":"dontAsk","hook_event_name":"PreToolUse","#, "deny"),
        (r#"{"hook_event_name":"PostToolUse","#, "pass"),
    ] {
        let event =
            format!(r#"{start}"tool_name":"Write","tool_input":{{"content":"{}"}}}}"#, "x".repeat(MAX_EVENT_BYTES));
        let answer = answer_by_every_route(&sandbox, event.as_bytes());
        assert!(answer.decision() == decision && answer.message().contains("64 MiB"), "{answer:?}");
    }
}

#[test]
fn what_is_no_event_gets_a_message_or_an_ask() {
    let sandbox = Sandbox::new();
    for input in [&b""[..], b"hello", b"[]", b"{}", b"null", b"\xff\x00\xfe", br#"{"hook_event_name": 7}"#] {
        let answer = answer_by_every_route(&sandbox, input);
        assert!(answer.decision() == "pass" && answer.message().contains("cannot read the event"), "{answer:?}");
    }
    let start = r#"{"hook_event_name":"PreToolUse","tool_input":"#;
    for input in [start.to_owned(), format!("{start}{}{}}}", "[".repeat(100_000), "]".repeat(100_000))] {
        assert_eq!(answer_by_every_route(&sandbox, input.as_bytes()).decision(), "ask");
    }
    assert_eq!(answer_by_every_route(&sandbox, br#"{"hook_event_name":"OfALaterRelease"}"#).0, Value::Null);
}

#[test]
fn a_stray_byte_or_half_a_surrogate_hides_nothing() {
    let sandbox = Sandbox::new();
    let event = sandbox.shell_call(&format!("{DENIED} # ?")).to_string();
    let (before, after) = event.split_once('?').unwrap();
    for odd in [&b"\xff"[..], br"\ud83d"] {
        let answer = answer_by_every_route(&sandbox, &[before.as_bytes(), odd, after.as_bytes()].concat());
        assert!(answer.reason().contains("[destructive_git]"), "{answer:?}");
    }
}

#[test]
fn shell_nesting_is_judged_up_to_the_limit_and_asked_about_past_it() {
    let sandbox = Sandbox::new();
    let nested =
        |inner: &str, depth| sandbox.shell_call(&format!("{}{inner}{}", "echo $(".repeat(depth), ")".repeat(depth)));
    assert_eq!(answer_by_every_route(&sandbox, nested(DENIED, 20).to_string().as_bytes()).decision(), "deny");
    for depth in [100, 100_000] {
        let answer = answer_by_every_route(&sandbox, nested("ls", depth).to_string().as_bytes());
        assert!(answer.decision() == "ask" && answer.reason().contains("64"), "{answer:?}");
    }
}

#[test]
fn fields_of_the_wrong_type_break_no_handler() {
    let sandbox = Sandbox::new();
    start(&sandbox);
    for tool in ["Bash", "Write", "Edit", "MultiEdit", "NotebookEdit", "Read"] {
        for value in [json!(null), json!(7), json!(""), json!([[]]), json!({"a": 1})] {
            let keys = ["command", "file_path", "notebook_path", "content", "old_string", "edits", "new_source"];
            sandbox.forward(&sandbox.tool_call(tool, keys.map(|key| (key, value.clone())).into_iter().collect()));
            sandbox.forward(&sandbox.tool_call(tool, value));
        }
    }
    assert_eq!(printed(&sandbox, &["logs", "--level", "error"]), "");
}
