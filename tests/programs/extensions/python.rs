//! Python handlers in the resident worker.

use serde_json::{Value, json};

use super::{bash, daemon};
use crate::sandbox::{Answer, Sandbox};

const HANDLERS: &str = ".claude/project-handlers";
/// The line of a handler on which its body starts.
const BODY_LINE: usize = 10;

/// Writes a handler that matches every event. `file` is `EVENT/NAME`.
pub(super) fn handler(sandbox: &Sandbox, file: &str, priority: i64, body: &str) {
    let (name, body) = (file.rsplit('/').next().unwrap().replace('_', "-"), body.replace('\n', "\n        "));
    let source = format!(
        "import os, signal, sys, time\nfrom claude_code_hooks_daemon.core import *\nclass Mine(Handler):\n    \
         def __init__(self):\n        super().__init__('{name}', priority={priority}, tags=['mine'])\n        \
         self.count = 0\n    def matches(self, event):\n        return True\n    def handle(self, event):\n        {body}\n"
    );
    sandbox.write(&format!("{HANDLERS}/{file}.py"), source);
}

fn started() -> Sandbox {
    let sandbox = Sandbox::new();
    assert_eq!(daemon(&sandbox, &["start"]).0, 0);
    sandbox
}

fn make(sandbox: &Sandbox) -> Answer {
    sandbox.forward(&bash(sandbox, "make"))
}

const COUNT: &str = "self.count += 1\nreturn HookResult(context=f'count {self.count}')";

#[test]
fn a_saved_file_applies_to_the_next_event_and_the_others_keep_their_state() {
    let sandbox = started();
    assert_eq!(make(&sandbox).0, Value::Null);
    handler(&sandbox, "pre_tool_use/counter", 1, COUNT);
    for number in 1..=5 {
        handler(&sandbox, "pre_tool_use/guard", 2, &format!("return HookResult.deny('v{number}')"));
        let answer = make(&sandbox);
        assert_eq!((answer.reason(), answer.context()), (&*format!("[guard] v{number}"), &*format!("count {number}")));
    }
    std::fs::remove_file(sandbox.root.join(HANDLERS).join("pre_tool_use/guard.py")).unwrap();
    sandbox.configure("daemon: {idle_timeout_seconds: 60}");
    let answer = make(&sandbox);
    assert_eq!((answer.decision(), answer.context()), ("pass", "count 6"));
}

#[test]
fn a_saved_helper_module_applies_too() {
    let sandbox = started();
    handler(&sandbox, "pre_tool_use/guard", 1, "import _shared\nreturn HookResult.deny(_shared.WHY)");
    for why in ["one", "two"] {
        sandbox.write(&format!("{HANDLERS}/_shared.py"), format!("WHY = '{why}'"));
        assert_eq!(make(&sandbox).reason(), format!("[guard] {why}"));
    }
}

#[test]
fn handlers_keep_their_priority_and_no_allow_hides_a_deny() {
    let sandbox = Sandbox::new();
    sandbox.configure("rules: [{name: rule, message: second, command: make, priority: 20}]");
    handler(&sandbox, "pre_tool_use/a", 1, "event['tool_input'].clear()\nreturn HookResult.allow()");
    handler(&sandbox, "pre_tool_use/b", 30, "return HookResult.deny(event['tool_input']['command'])");
    handler(&sandbox, "pre_tool_use/c", 10, "return HookResult.ask('first')");
    let answer = sandbox.handle(&bash(&sandbox, "make"));
    assert_eq!((answer.decision(), answer.reason()), ("deny", "[c] first\n[rule] second\n[b] make"));
}

#[test]
fn a_failing_handler_is_named_with_its_line_and_hides_no_deny() {
    let sandbox = started();
    sandbox.configure("project_handlers: {timeout_seconds: 1}");
    handler(&sandbox, "pre_tool_use/before", 1, "return HookResult.deny('first')");
    handler(&sandbox, "pre_tool_use/after", 9, "return HookResult.deny('last')");
    for (body, line, cause) in [
        ("raise KeyError('x')", BODY_LINE, "KeyError: 'x'"),
        ("sys.exit(3)", BODY_LINE, "it called exit(3)"),
        ("input()", BODY_LINE, "EOFError"),
        ("time.sleep(60)", BODY_LINE, "it was still running after 1 s"),
        ("return (", BODY_LINE, "SyntaxError"),
        ("return None", BODY_LINE - 1, "handle() returned NoneType"),
        ("return HookResult(updated_input={'a': object()})", BODY_LINE - 1, "its updated_input"),
        ("os._exit(7)", BODY_LINE - 1, "Python ended with exit status: 7"),
        ("signal.alarm(0)\ntime.sleep(60)", BODY_LINE - 1, "it did not finish in time"),
        ("pass\nif True: pass\nclass A(int('x')): pass", BODY_LINE + 2, "ValueError"),
    ] {
        handler(&sandbox, "pre_tool_use/bad", 5, body);
        let answer = make(&sandbox);
        assert!(answer.reason().starts_with("[before] first\n[after] last\n[bad]"), "{body}: {answer:?}");
        assert!(answer.reason().contains(&format!("pre_tool_use/bad.py:{line}: {cause}")), "{body}: {answer:?}");
    }
}

#[test]
fn a_file_that_kills_the_worker_as_it_loads_takes_no_other_with_it() {
    let sandbox = started();
    handler(&sandbox, "pre_tool_use/a", 1, COUNT);
    sandbox.write(&format!("{HANDLERS}/pre_tool_use/b.py"), "import os\nos._exit(1)\n");
    for count in ["count 1", "count 2"] {
        let answer = make(&sandbox);
        assert!(answer.decision() == "ask" && answer.context().starts_with(count), "{answer:?}");
    }
    handler(&sandbox, "pre_tool_use/b", 2, "return HookResult.allow()");
    assert_eq!(make(&sandbox).decision(), "pass");
}

#[test]
fn printing_corrupts_no_answer() {
    let sandbox = started();
    let body = "print('{}')\nos.write(1, b'x' * 200000)\nos.system('echo hi')\nreturn HookResult.deny('no \\ud800')";
    handler(&sandbox, "pre_tool_use/noisy", 1, body);
    assert_eq!(make(&sandbox).reason(), "[noisy] no ?");
    assert_eq!(sandbox.handle(&bash(&sandbox, "make")).reason(), "[noisy] no ?");
}

#[test]
fn a_broken_handler_asks_except_for_its_repair_and_when_nobody_is_there() {
    let sandbox = Sandbox::new();
    let path = format!("{HANDLERS}/pre_tool_use/bad.py");
    let unused = format!("{HANDLERS}/stop/bad.py");
    sandbox.write(&path, "import nowhere\n").write(&unused, "(").commit();
    let mut event = bash(&sandbox, "make");
    assert_eq!(sandbox.handle(&event).decision(), "ask");
    event["permission_mode"] = "dontAsk".into();
    let answer = sandbox.handle(&event);
    assert!(answer.decision() == "pass" && answer.message().contains("bad.py:1: ModuleNotFoundError"), "{answer:?}");
    for repair in [
        sandbox.write_call(&path, "import os\n"),
        sandbox.write_call(&unused, "()"),
        bash(&sandbox, &format!("cat {path}")),
        sandbox.tool_call("Read", json!({"file_path": sandbox.root.join(&path)})),
        bash(&sandbox, "hooks-daemon validate-project-handlers"),
    ] {
        assert_eq!(sandbox.handle(&repair).decision(), "pass", "{repair}");
    }
    sandbox.configure("handlers: {pre_tool_use: {bad: {enabled: false}}}");
    assert_eq!(sandbox.handle(&bash(&sandbox, "make")).0, Value::Null);
}

#[test]
fn only_an_explicit_allow_on_a_permission_request_approves() {
    let sandbox = Sandbox::new();
    for (event, section, result, decision) in [
        ("PreToolUse", "pre_tool_use", "HookResult.allow()", "pass"),
        ("PermissionRequest", "permission_request", "HookResult(context='hi')", "pass"),
        ("PermissionRequest", "permission_request", "HookResult.error('a', 'b')", "pass"),
        ("PermissionRequest", "permission_request", "HookResult(decision='ALLOW')", "allow"),
        ("UserPromptSubmit", "user_prompt_submit", "HookResult.deny('no')", "deny"),
        ("TaskCompleted", "task_completed", "HookResult.deny('no')", "deny"),
    ] {
        handler(&sandbox, &format!("{section}/one"), 1, &format!("return {result}"));
        let mut call = bash(&sandbox, "make");
        call["hook_event_name"] = event.into();
        assert_eq!(sandbox.handle(&call).decision(), decision, "{result} on {event}");
    }
}

#[test]
fn advice_at_a_stop_does_not_send_the_agent_back() {
    let sandbox = Sandbox::new();
    handler(&sandbox, "stop/note", 1, "return HookResult.allow(context='done')");
    let answer = sandbox.handle(&json!({"hook_event_name": "Stop"}));
    assert_eq!((answer.decision(), answer.context(), answer.message()), ("pass", "", "done"));
}

#[test]
fn a_handler_sees_commands_changes_history_and_the_environment() {
    let sandbox = started();
    sandbox.configure("rules: [{name: rule, message: x, command: make}]").write("a.txt", "old\n");
    let body = "facts = [(c.program, c.subcommand, c.has_option('-f')) for c in get_commands(event)]\n\
         facts += [(c.relative_path, c.before, c.after) for c in get_file_changes(event)]\n\
         facts += [get_data_layer().history.count_blocks_by_handler('rule'), os.environ.get('FLAVOUR')]\n\
         return HookResult(context=str(facts), updated_input=event['tool_input'] | {'timeout': 5})";
    handler(&sandbox, "pre_tool_use/look", 1, body);
    make(&sandbox);
    let answer = sandbox.forward(&bash(&sandbox, "nice git -C a fetch --force"));
    assert!(answer.context().contains("('git', 'fetch', "), "{answer:?}");
    assert_eq!(answer.0["hookSpecificOutput"]["updatedInput"]["timeout"], 5);
    let input = json!({"file_path": sandbox.root.join("a.txt"), "old_string": "old", "new_string": "new"});
    let edit = sandbox.tool_call("Edit", input).to_string();
    let answer = Answer::from(sandbox.command("hooks-forward").env("FLAVOUR", "mint"), edit.as_bytes());
    assert_eq!(answer.context(), r"[('a.txt', 'old\n', 'new\n'), 1, 'mint']");
}

#[test]
fn the_config_reaches_handlers_and_plugins() {
    let sandbox = started();
    handler(&sandbox, "pre_tool_use/my_guard", 1, "return HookResult.deny(str(dict(self.options)))");
    for (config, decision, reason) in [
        ("{pre_tool_use: {my_guard: {options: {limit: 3}}}}", "deny", "[my-guard] {'limit': 3}"),
        ("{pre_tool_use: {my_guard: {mode: ask}}}", "ask", "[my-guard] {'mode': 'ask'}"),
        ("{pre_tool_use: {my_guard: false}}", "pass", ""),
        ("{pre_tool_use: {disable_tags: [mine]}}", "pass", ""),
        ("{enable_tags: [safety]}", "pass", ""),
        ("{enable_tags: [safety], pre_tool_use: {my_guard: true}}", "deny", "[my-guard] {}"),
    ] {
        sandbox.configure(&format!("handlers: {config}"));
        let answer = make(&sandbox);
        assert_eq!((answer.decision(), answer.reason(), answer.message()), (decision, reason, ""), "{config}");
    }
    sandbox.configure(&format!(
        "project_handlers: {{enabled: false}}\n\
         plugins: {{paths: [{HANDLERS}/pre_tool_use], plugins: [{{path: my_guard, event_type: stop}}]}}"
    ));
    assert_eq!(make(&sandbox).decision(), "pass");
    assert_eq!(sandbox.forward(&json!({"hook_event_name": "Stop"})).decision(), "deny");
}

#[test]
fn python_starts_only_for_an_event_that_has_a_handler() {
    use std::os::unix::fs::PermissionsExt;
    let sandbox = Sandbox::new();
    sandbox.write(".venv/bin/python", "#!/bin/sh\necho > started\nexec python3 \"$@\"\n");
    std::fs::set_permissions(sandbox.root.join(".venv/bin/python"), PermissionsExt::from_mode(0o755)).unwrap();
    handler(&sandbox, "stop/note", 1, "return HookResult.deny('no')");
    sandbox.handle(&bash(&sandbox, "make"));
    sandbox.run("qa-scan", &[]);
    assert!(!sandbox.root.join("started").exists());
    assert_eq!(sandbox.handle(&json!({"hook_event_name": "Stop"})).decision(), "deny");
    assert!(sandbox.root.join("started").exists());
}

#[test]
fn a_missing_interpreter_is_reported() {
    let sandbox = Sandbox::new();
    sandbox.configure("project_handlers: {python: bin/nowhere}");
    handler(&sandbox, "pre_tool_use/guard", 1, "return HookResult.allow()");
    let answer = sandbox.handle(&bash(&sandbox, "make"));
    assert!(answer.decision() == "ask" && answer.reason().contains("nowhere does not start"), "{answer:?}");
}

#[test]
fn an_interpreter_that_fails_is_quoted() {
    use std::os::unix::fs::PermissionsExt;
    let sandbox = Sandbox::new();
    sandbox.configure("project_handlers: {python: bin/old}").write("bin/old", "#!/bin/sh\necho too old >&2\n");
    std::fs::set_permissions(sandbox.root.join("bin/old"), PermissionsExt::from_mode(0o755)).unwrap();
    handler(&sandbox, "pre_tool_use/guard", 1, "return HookResult.allow()");
    let answer = sandbox.handle(&bash(&sandbox, "make"));
    assert!(answer.reason().contains("does not start: too old"), "{answer:?}");
}

#[test]
fn a_failure_on_other_events_approves_and_blocks_nothing() {
    let sandbox = Sandbox::new();
    sandbox.configure("rules: [{name: all, mode: approve, event: permission_request}]");
    for (section, name) in [("permission_request", "PermissionRequest"), ("stop", "Stop")] {
        handler(&sandbox, &format!("{section}/broken"), 1, "raise ValueError('oops')");
        let mut event = bash(&sandbox, "make");
        event["hook_event_name"] = name.into();
        let answer = sandbox.handle(&event);
        assert!(answer.decision() == "pass" && answer.message().contains("oops"), "{answer:?}");
    }
}

#[test]
fn after_a_write_a_handler_sees_both_versions_unless_the_file_is_excluded() {
    let sandbox = Sandbox::new();
    sandbox.configure("handlers: {post_tool_use: {look: {exclude: [b.txt]}}}");
    let body = "return HookResult(context=[f'{c.before}>{c.after}' for c in get_file_changes(event)])";
    handler(&sandbox, "post_tool_use/look", 1, body);
    let seen = |name: &str| {
        let mut event = sandbox.write(name, "formatted").write_call(name, "new");
        (event["hook_event_name"], event["tool_response"]) = ("PostToolUse".into(), json!({"originalFile": "old"}));
        sandbox.handle(&event).context().to_owned()
    };
    assert_eq!([seen("a.txt"), seen("b.txt")], ["old>formatted", ""]);
}
