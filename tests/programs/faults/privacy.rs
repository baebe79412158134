//! Only its owner gets in, and no caller's secret reaches a log or another session.

use std::fs::{self, Permissions};
use std::os::unix::net::UnixListener;

use super::*;

#[test]
fn the_socket_and_the_records_are_private() {
    let sandbox = Sandbox::new();
    start(&sandbox);
    assert_guarded(&sandbox);
    for directory in [sandbox.runtime_directory(), sandbox.home.join(".local/state/hooks-daemon")] {
        assert_eq!(directory.metadata().unwrap().permissions().mode() & 0o777, 0o700);
    }
}

#[test]
fn nothing_is_sent_to_a_socket_in_a_directory_that_others_can_use() {
    let sandbox = Sandbox::new();
    let path = socket(&sandbox);
    fs::create_dir(sandbox.runtime_directory()).unwrap();
    fs::set_permissions(sandbox.runtime_directory(), Permissions::from_mode(0o777)).unwrap();
    let mock = UnixListener::bind(path).unwrap();
    mock.set_nonblocking(true).unwrap();
    assert_guarded(&sandbox);
    assert!(printed(&sandbox, &["start"]).contains("mode 700"));
    assert_eq!(mock.accept().unwrap_err().kind(), std::io::ErrorKind::WouldBlock);
}

#[test]
fn the_first_callers_secret_goes_nowhere() {
    let sandbox = Sandbox::new();
    sandbox.configure("handlers: {pre_tool_use: {run_command: [{command: env, tools: [Bash], action: context}]}}");
    python_handler(&sandbox, "shows", "return HookResult(decision=Decision.ALLOW, context=[str(dict(os.environ))])");
    let mut event = sandbox.shell_call("ls");
    for _ in ["starts the daemon", "starts its Python worker"] {
        let mut first = sandbox.command("hooks-forward");
        let answer = Answer::from(first.env("API_KEY", "first-secret"), event.to_string().as_bytes());
        assert_eq!(answer.context().matches("first-secret").count(), 2, "{answer:?}");
        wait_until(|| pid(&sandbox).is_some());
    }
    event["session_id"] = "s2".into();
    let request = serde_json::json!({"hook_input": event}).to_string();
    let plain = String::from_utf8(exchange(&socket(&sandbox), request.as_bytes())).unwrap();
    for seen in [sandbox.forward(&event).context(), &plain] {
        assert!(seen.contains("HOME=") && seen.contains("'HOME'") && !seen.contains("first-secret"), "{seen}");
    }
    let files = [contents(&sandbox.home), contents(&sandbox.root), contents(&sandbox.runtime_directory())].concat();
    assert_eq!(files.iter().find(|(_, text)| text.contains("first-secret")), None);
}

#[test]
fn two_projects_share_neither_daemon_nor_config_nor_log() {
    let mut sandbox = Sandbox::new();
    sandbox.configure("handlers: {pre_tool_use: {git_stash: true}}");
    let (first, first_root) = (start(&sandbox), sandbox.root.clone());
    assert_eq!(sandbox.forward(&sandbox.shell_call("git stash")).decision(), "deny");
    sandbox.root.set_file_name("other");
    sandbox.configure("");
    assert_ne!(start(&sandbox), first);
    assert_eq!(sandbox.forward(&sandbox.shell_call("git stash")).decision(), "pass");
    assert!(!printed(&sandbox, &["logs"]).contains("deny"));
    sandbox.run("hooks-daemon", &["stop", "--project-root", first_root.to_str().unwrap()]);
}
