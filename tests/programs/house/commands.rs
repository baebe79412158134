//! `run_command` and its presets.

use std::time::{Duration, Instant};

use super::*;

fn running(section: &str, entry: Value) -> Sandbox {
    project(section, &format!("run_command: [{entry}]"))
}

fn until(condition: impl Fn() -> bool) {
    let deadline = Instant::now() + Duration::from_secs(20);
    while !condition() {
        assert!(Instant::now() < deadline);
        std::thread::sleep(Duration::from_millis(10));
    }
}

#[test]
fn an_existing_hook_script_runs_as_it_is() {
    let sandbox = running(
        "pre_tool_use",
        json!({"command": "sh \"$CLAUDE_PROJECT_DIR\"/hook.sh", "tools": "Bash", "name": "mine"}),
    );
    let answer = |script: &str| bash(sandbox.write("hook.sh", script), "make deploy");
    assert_eq!(answer("grep -q deploy && echo 'not here' >&2 && exit 2").reason(), "[mine] not here");
    assert_eq!(answer("echo chatter").0, Value::Null);
    assert_has(answer("echo broken; exit 1").message(), &["exit code 1", "broken"]);
    let asks = answer(r#"echo '{"hookSpecificOutput": {"permissionDecision": "ask", "additionalContext": "hi"}}'"#);
    assert_eq!((asks.decision(), asks.context()), ("ask", "hi"));
    sandbox.write("hook.sh", "exit 2");
    assert_eq!(send(&sandbox, "PreToolUse.Read", json!({})).decision(), "pass");
}

#[test]
fn each_action_has_its_effect() {
    let answer = |action: &str, code: u8| {
        let entry = json!({"command": format!("cat said; exit {code}"), "action": action});
        after_write(running("post_tool_use", entry).write("said", "verdict"), "a.txt", "")
    };
    assert_has(answer("block", 1).reason(), &["verdict"]);
    assert_eq!([answer("block", 0).0, answer("warn", 0).0, answer("silent", 2).0], [(); 3].map(|()| Value::Null));
    let warning = answer("warn", 2);
    assert!(warning.decision() == "pass" && warning.context().contains("verdict"));
    assert_eq!(answer("context", 0).context(), "verdict");
}

#[test]
fn placeholders_arrive_as_single_arguments() {
    let entry = json!({"command": "printf '<%s>' {file} '{{file}}'", "files": ["*.txt"], "exclude": ["skip/"], "action": "context"});
    let sandbox = running("post_tool_use", entry);
    let name = "a b'\"$(echo no);.txt";
    assert_eq!(after_write(&sandbox, name, "").context(), format!("<{}>", sandbox.root.join(name).display()).repeat(2));
    assert_eq!(
        [after_write(&sandbox, "a.md", "").0, after_write(&sandbox, "skip/a.txt", "").0],
        [Value::Null, Value::Null]
    );

    let sandbox = running("pre_tool_use", json!({"command": "printf '<%s>' {command}", "action": "context"}));
    assert_eq!(bash(&sandbox, "echo `echo 'no'` *").context(), "<echo `echo 'no'` *>");
}

#[test]
fn each_section_has_its_own_commands() {
    let sandbox = Sandbox::new();
    sandbox.configure(
        "handlers:
          user_prompt_submit: {git_context_injector: false, run_command: [echo one]}
          subagent_start: {run_command: {commands: [{command: echo two, action: context}]}}
          stop: {run_command: {enabled: false, commands: [exit 2]}}
          task_completed: {run_command: [exit 2, {command: exit 2, tool: Bash}]}",
    );
    let answer = send(&sandbox, "UserPromptSubmit", json!({}));
    assert_eq!(answer.context(), "one");
    assert_has(answer.message(), &["commands[1].tool` (did you mean `tools`?)"]);
    assert_eq!(send(&sandbox, "SubagentStart", json!({})).context(), "two");
    assert_eq!(send(&sandbox, "Stop", json!({})).decision(), "pass");
    assert_eq!(send(&sandbox, "TaskCompleted", json!({})).decision(), "deny");
}

#[test]
fn a_command_at_stop_cannot_loop_for_ever() {
    let stops = |entry: Value| {
        let sandbox = running("stop", entry);
        [false, true, true].map(|is_again| send(&sandbox, "Stop", json!({"stop_hook_active": is_again})))
    };
    let blocked = stops(json!({"command": "exit 2", "max_blocks": 2}));
    assert_eq!(blocked.each_ref().map(Answer::decision), ["deny", "deny", "pass"]);
    let told = stops(json!({"command": "echo hi", "action": "context"}));
    assert_eq!(told.each_ref().map(Answer::context), ["hi", "", ""]);
}

#[test]
fn a_timeout_ends_the_whole_group_and_does_not_pass_the_step() {
    let line = "trap '' TERM; sleep 60 & echo $! > child; yes";
    let sandbox = running("pre_tool_use", json!({"command": line, "timeout": 1, "action": "block"}));
    let answer = bash(&sandbox, &format!("echo {}", "x".repeat(1 << 20)));
    assert!(answer.decision() == "ask" && answer.reason().contains("stopped after 1 seconds"), "{answer:?}");
    let child = sandbox.read("child").trim().parse().ok().and_then(rustix::process::Pid::from_raw).unwrap();
    let is_zombie = || std::fs::read_to_string(format!("/proc/{child}/stat")).is_ok_and(|stat| stat.contains(") Z"));
    until(|| rustix::process::test_kill_process(child).is_err() || is_zombie());
}

#[test]
fn a_slow_command_delays_no_other_event() {
    let line = "touch began; until [ -e released ]; do sleep 0.01; done; echo late";
    let sandbox = running("subagent_start", json!({"command": line, "action": "context", "timeout": 20}));
    assert!(cli(&sandbox, &["start"]).0);
    std::thread::scope(|scope| {
        let slow = scope.spawn(|| sandbox.forward(&real(&sandbox, "SubagentStart", json!({}))));
        until(|| sandbox.root.join("began").exists());
        assert_eq!(
            sandbox.forward(&sandbox.tool_call("Bash", json!({"command": "git reset --hard"}))).decision(),
            "deny"
        );
        sandbox.write("released", "");
        assert_eq!(slow.join().unwrap().context(), "late");
    });
}

#[test]
fn the_projects_own_formatter_runs() {
    let sandbox = project("post_tool_use", "format_on_edit: {commands: {'*.sql': 'echo own > {file}'}}");
    for name in ["black", "ruff", "prettier"] {
        program(&sandbox, name, &format!("for last; do :; done; echo {name} > \"$last\""));
    }
    let formatted =
        |path: &str| (after_write(&sandbox, path, "raw").context().contains("reformatted"), sandbox.read(path));
    assert_eq!(formatted("a b.py"), (true, "ruff\n".into()));
    sandbox.write("api/pyproject.toml", "[tool.black]\n[tool.ruff]\n");
    assert_eq!(formatted("api/app/a.py"), (true, "black\n".into()));
    assert_eq!([formatted("a.ts"), formatted("vendor/a.py")], [(); 2].map(|()| (false, "raw".into())));
    sandbox.write(".prettierrc.json", "{}");
    assert_eq!([formatted("a.ts").1, formatted("a.sql").1], ["prettier\n", "own\n"]);
}

#[test]
fn lint_checks_syntax_first_and_takes_overrides() {
    let sandbox = project("post_tool_use", "lint_on_edit");
    program(&sandbox, "shellcheck", "echo \"SC2086 in $PWD\"; exit 1");
    assert_has(after_write(&sandbox, "my script.sh", "if then\n").reason(), &["bash -n my script.sh", "syntax error"]);
    assert_has(after_write(&sandbox, "a.sh", "ls\n").reason(), &[&format!("SC2086 in {}", sandbox.root.display())]);

    let options =
        "{languages: [Python], command_overrides: {Python: {default: 'absent-linter {file}', extended: null}}}";
    sandbox.configure(&format!("handlers: {{post_tool_use: {{lint_on_edit: {{options: {options}}}}}}}"));
    assert_eq!(after_write(&sandbox, "a.sh", "if then\n").0, Value::Null);
    let answer = after_write(&sandbox, "a.py", "def");
    assert!(answer.decision() == "pass" && answer.context().contains("not installed"), "{answer:?}");
}

#[test]
fn eslint_runs_without_a_private_wrapper() {
    let sandbox = project("post_tool_use", "validate_eslint_on_write");
    sandbox.write("package.json", r#"{"scripts": {"llm:lint": "eslint ."}}"#);
    program(&sandbox, "eslint", "echo \"eslint got $1 $2\"; exit 1");
    program(&sandbox, "tsx", "echo \"tsx got $1\"; exit 1");
    assert_has(after_write(&sandbox, "a.tsx", "").reason(), &["eslint got --max-warnings 0"]);
    sandbox.write("scripts/eslint-wrapper.ts", "");
    assert_has(after_write(&sandbox, "a.ts", "").reason(), &["tsx got scripts/eslint-wrapper.ts"]);
    assert_eq!(after_write(&sandbox, "dist/a.ts", "").0, Value::Null);
}

#[test]
fn type_checks_and_installs_run_where_the_project_is() {
    let sandbox = project("post_tool_use", "type_check_on_edit, install_dependencies");
    sandbox.write("web/tsconfig.json", "{}").write("web/pnpm-lock.yaml", "");
    program(&sandbox, "tsc", "echo \"TS2322 in ${PWD##*/}\"; exit 2");
    program(&sandbox, "pnpm", "echo \"$1\" > ran");
    assert_has(after_write(&sandbox, "web/src/a.ts", "").reason(), &["TS2322 in web"]);
    assert!(!sandbox.root.join("web/ran").exists());
    after_write(&sandbox, "web/package.json", "{}");
    assert_eq!(sandbox.read("web/ran"), "install\n");
}

#[test]
fn only_the_linked_tests_run() {
    let sandbox = project("post_tool_use", "test_on_edit");
    program(&sandbox, "pytest", "printf '<%s>' \"$@\"; exit 1");
    let test = |name: &str| format!("from {name} import total\n\ndef test_total():\n    assert total() == 1\n");
    sandbox.write("tests/test_tax.py", test("tax")).write("src/tax.py", "def total():\n    return 1\n");
    let arguments = format!("<-q><{}/tests/test_cart.py>", sandbox.root.display());
    assert!(after_write(&sandbox, "tests/test_cart.py", &test("cart")).reason().ends_with(&arguments));
    assert!(after_write(&sandbox, "src/cart.py", "def total():\n    return 2\n").reason().ends_with(&arguments));
    for path in ["src/alone.py", "tests/conftest.py"] {
        assert_eq!(after_write(&sandbox, path, "def other():\n    return 2\n").0, Value::Null);
    }
}

#[test]
fn tables_are_lined_up() {
    let sandbox = project("post_tool_use", "markdown_table_formatter");
    assert_has(after_write(&sandbox, "a.md", "* x\n\n|a|b|\n|-|-|\n|long|c|\n").context(), &["a.md was reformatted"]);
    assert_eq!(sandbox.read("a.md"), "* x\n\n| a    | b   |\n| ---- | --- |\n| long | c   |\n");
}

#[test]
fn a_script_may_approve() {
    let sandbox = running("permission_request", json!("cat answer.json"));
    sandbox.write("answer.json", json!({"hookSpecificOutput": {"decision": {"behavior": "allow"}}}).to_string());
    assert_eq!(send(&sandbox, "PermissionRequest.Bash", json!({})).decision(), "allow");
}

#[test]
fn a_slow_linter_is_reported_and_stops_nothing() {
    let sandbox = project(
        "post_tool_use",
        "lint_on_edit: {timeout: 0, command_overrides: {Shell: {default: sleep 60, extended: null}}}",
    );
    let answer = after_write(&sandbox, "a.sh", "ls\n");
    assert!(answer.decision() == "pass" && answer.message().contains("`sleep 60` was stopped"), "{answer:?}");
}

#[test]
fn a_missing_program_is_mentioned_once() {
    for (section, name, event, notice) in [
        ("post_tool_use", "validate_eslint_on_write", "PostToolUse.Write.create", "ESLint is not installed"),
        ("session_start", "direnv", "SessionStart.startup", "Cannot run direnv"),
        ("notification", "desktop_notifications", "Stop", "`notify-send` is missing"),
        ("stop", "quality_gate", "Stop", "Set its `command` option"),
    ] {
        let sandbox = project(section, name);
        let written = json!({"tool_input": {"file_path": sandbox.write("a.ts", "").root.join("a.ts"), "content": ""}});
        let variables = [("PATH", "/nowhere"), ("CLAUDE_ENV_FILE", "env")];
        let is_mentioned = || send_with(&sandbox, &variables, event, written.clone()).0.to_string().contains(notice);
        assert_eq!([is_mentioned(), is_mentioned()], [true, false], "{name}");
    }
}

#[test]
fn tables_may_be_left_to_a_command() {
    let sandbox = project("post_tool_use", "markdown_table_formatter: {command: 'echo neat > {file}'}");
    assert_has(after_write(&sandbox, "a.md", "|a|\n").context(), &["reformatted"]);
    assert_eq!(sandbox.read("a.md"), "neat\n");
}
