//! The commands for Python handlers.

use super::python::handler;
use super::{daemon, has_pytest};
use crate::sandbox::Sandbox;

const EXAMPLE: &str = ".claude/project-handlers/pre_tool_use/example_handler.py";

#[test]
fn the_scaffold_passes_as_it_stands() {
    let sandbox = Sandbox::new();
    assert_eq!(daemon(&sandbox, &["validate-project-handlers"]).0, 1);
    assert_eq!(daemon(&sandbox, &["init-project-handlers"]).0, 0);
    assert_eq!(daemon(&sandbox, &["init-project-handlers"]).0, 1);
    let (code, output) = daemon(&sandbox, &["validate-project-handlers"]);
    assert!(code == 0 && output.contains("example-handler") && output.contains("2 acceptance tests"), "{output}");
    let (code, output) = daemon(&sandbox, &["test-project-handlers"]);
    let expected = if has_pytest(&sandbox) { (0, "3 passed in") } else { (1, "need pytest") };
    assert!(code == expected.0 && output.contains(expected.1) && output.contains("2 passed, 0 failed"), "{output}");
    let untracked = String::from_utf8(sandbox.run("git", &["status", "--short", "-uall"]).stdout).unwrap();
    assert_eq!(untracked.lines().count(), 4, "{untracked}");
    assert!(daemon(&sandbox, &["status"]).1.contains("NOT RUNNING"));
}

#[test]
fn acceptance_tests_and_validation_can_fail() {
    let sandbox = Sandbox::new();
    daemon(&sandbox, &["init-project-handlers"]);
    std::fs::remove_file(sandbox.root.join(EXAMPLE.replace("example_", "test_example_"))).unwrap();
    let source = sandbox.read(EXAMPLE);
    sandbox.write(EXAMPLE, source.replace("HookResult.deny", "HookResult.ask"));
    let (code, output) = daemon(&sandbox, &["test-project-handlers"]);
    assert!(code == 1 && output.contains("FAILED example-handler: production: expected deny, and got ask"), "{output}");
    sandbox.write(EXAMPLE, source.replace("[\"deployed by CI\"]", "[\"deployed(?! by)\"]"));
    let (code, output) = daemon(&sandbox, &["test-project-handlers"]);
    assert!(code == 1 && output.contains("does not match"), "{output}");
    sandbox.write(EXAMPLE, source.replace("def handle(", "def handel("));
    let (code, output) = daemon(&sandbox, &["validate-project-handlers"]);
    assert!(code == 1 && output.contains("ExampleHandler does not define handle"), "{output}");
}

#[test]
fn acceptance_tests_on_other_events_are_run_or_skipped() {
    let sandbox = Sandbox::new();
    let declaring = |file: &str, body: &str, tests: &str| {
        handler(&sandbox, file, 1, body);
        let path = format!(".claude/project-handlers/{file}.py");
        sandbox.write(
            &path,
            format!("{}    def get_acceptance_tests(self):\n        return [{tests}]\n", sandbox.read(&path)),
        );
    };
    let test =
        |command: &str, more: &str| format!("AcceptanceTest('t', '{command}', 'd', Decision.DENY, ['ship'], {more})");
    declaring("user_prompt_submit/echo", "return HookResult.deny(event['prompt'])", &test("ship it", ""));
    declaring("stop/staged", "return HookResult()", &test("x", "requires_event='Stop'"));
    declaring("stop/raises", "raise ValueError", &test("x", ""));
    declaring("stop/undeclared", "return HookResult()", "1 / 0");
    declaring("pre_tool_use/idle", "return HookResult()", &test("git reset --hard", ""));
    let (code, output) = daemon(&sandbox, &["test-project-handlers", "-v"]);
    for line in [
        "PASSED echo: t",
        "SKIPPED staged: t",
        "FAILED raises: t: the handler failed",
        "ZeroDivisionError",
        "FAILED idle: t: only another handler objects",
    ] {
        assert!(code == 1 && output.contains(line), "no {line} in {output}");
    }
}

#[test]
fn validation_names_what_would_not_run() {
    let sandbox = Sandbox::new();
    for file in ["stop/off", "stop/odd", "stopp/lost"] {
        handler(&sandbox, file, 1, "return HookResult()");
    }
    sandbox.configure("handlers: {stop: {'off': false, odd: {priority: high}}}");
    let (code, output) = daemon(&sandbox, &["validate-project-handlers"]);
    for line in
        ["OFF .claude/project-handlers/stop/off.py", "ERROR `handlers.stop.odd.priority`", "`stopp` is no event"]
    {
        assert!(code == 1 && output.contains(line), "no {line} in {output}");
    }
}

#[test]
fn the_package_parses_commands_without_a_worker() {
    let sandbox = Sandbox::new();
    let package = daemon(&sandbox, &["python-path"]).1;
    let script = "from claude_code_hooks_daemon.core import get_commands\n\
                  [command] = get_commands({'tool_name': 'Bash', 'tool_input': {'command': 'tofu -chdir=prod apply'}})\n\
                  print(command.program, command.options['chdir'])";
    let output = sandbox.command("python3").args(["-c", script]).env("PYTHONPATH", package.trim()).output().unwrap();
    assert_eq!(output.stdout, b"tofu prod\n", "{output:?}");
}
