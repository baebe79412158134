//! Rules in YAML, and the built-in rows.

use serde_json::{Value, json};

use super::{bash, daemon};
use crate::sandbox::Sandbox;

fn with_rules(rules: &str) -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.configure(&format!("handlers: {{pre_tool_use: {{tdd_enforcement: false}}}}\nrules:\n{rules}"));
    sandbox
}

#[test]
fn a_command_rule_sees_through_wrappers() {
    let sandbox = with_rules(
        "- {name: no-apply, message: Use CI., command: {program: tofu, subcommand: apply, without: --help}}",
    );
    let answer = sandbox.handle(&bash(&sandbox, "cd infra && timeout 9 bash -c 'tofu -chdir=a apply'"));
    assert_eq!((answer.decision(), answer.reason()), ("deny", "[no-apply] Use CI."));
    for harmless in ["echo tofu apply", "tofu plan", "tofu apply --help"] {
        assert_eq!(sandbox.handle(&bash(&sandbox, harmless)).decision(), "pass", "{harmless}");
    }
}

#[test]
fn an_approval_covers_the_whole_call_or_nothing() {
    let sandbox = with_rules(
        "- {name: tests, mode: approve, command: [npm test, git status, git reset]}\n- {name: notes, mode: approve, write: '*.md'}",
    );
    for (command, decision) in [
        ("npm test -- -t login && git status 2>&1", "allow"),
        ("npm test && make deploy", "pass"),
        ("npm test > notes.md", "pass"),
        ("npm test $(make deploy)", "pass"),
        ("NODE_OPTIONS=-r./x npm test", "pass"),
        ("./npm test", "pass"),
        ("git reset --hard", "deny"),
        ("git -c core.pager=x status", "pass"),
    ] {
        assert_eq!(sandbox.handle(&bash(&sandbox, command)).decision(), decision, "{command}");
    }
    std::os::unix::fs::symlink(&sandbox.home, sandbox.root.join("link")).unwrap();
    for (path, decision) in [("docs/a.md", "allow"), ("a.txt", "pass"), ("../a.md", "pass"), ("link/a.md", "pass")] {
        assert_eq!(sandbox.handle(&sandbox.write_call(path, "x")).decision(), decision, "{path}");
    }
}

#[test]
fn path_rules_judge_writes_and_reads() {
    let sandbox = with_rules(
        "- {name: made, message: Generated., write: gen/, exclude: '*.md'}\n- {name: private, mode: ask, message: Private., read: [data/*.csv, ~/notes]}",
    );
    let read = |path: std::path::PathBuf| sandbox.tool_call("Read", json!({"file_path": path}));
    assert_eq!(sandbox.handle(&sandbox.write_call("gen/a.txt", "x")).decision(), "deny");
    assert_eq!(sandbox.handle(&sandbox.write_call("gen/a.md", "x")).decision(), "pass");
    assert_eq!(sandbox.handle(&bash(&sandbox, "cd gen && date | tee a.txt")).decision(), "deny");
    assert_eq!(sandbox.handle(&bash(&sandbox, "head data/a.csv")).decision(), "ask");
    assert_eq!(sandbox.handle(&read(sandbox.root.join("gen/a.txt"))).decision(), "pass");
    assert_eq!(sandbox.handle(&read(sandbox.root.join("data/a.csv"))).decision(), "ask");
    assert_eq!(sandbox.handle(&read(sandbox.home.join("notes/a.txt"))).decision(), "ask");
}

#[test]
fn a_code_rule_judges_what_is_added_in_the_hook_and_in_qa_scan() {
    let sandbox = with_rules("- {name: no-log, message: Use the logger., code: 'console.log($$$)'}");
    sandbox.write("a.js", "console.log(1);\r\nrun();\r\n").commit();
    let edit = |new: &str| {
        let input = json!({"file_path": sandbox.root.join("a.js"), "old_string": "run();", "new_string": new});
        sandbox.handle(&sandbox.tool_call("Edit", input))
    };
    assert_eq!(edit("run('console.log(2)');").decision(), "pass");
    assert_eq!(edit("console.log(2);").reason(), "[no-log] a.js:2: Use the logger.");

    sandbox.write("a.js", "console.log(1);\nconsole.log(2);\n");
    let output = sandbox.run("qa-scan", &["--diff", "HEAD", "--format", "json"]);
    let report: Value = serde_json::from_slice(&output.stdout).unwrap();
    let found: Vec<_> = report["findings"].as_array().unwrap().iter().map(|at| (&at["check"], &at["line"])).collect();
    assert_eq!((output.status.code(), found), (Some(1), vec![(&json!("no-log"), &json!(2))]));
}

#[test]
fn a_text_rule_leaves_its_own_definition_alone() {
    let sandbox = with_rules("- {name: a, message: x, text: TODO}\n");
    let grown = sandbox.read(".claude/hooks-daemon.yaml") + "- {name: b, message: x, text: TODO later}\n";
    assert_eq!(sandbox.handle(&sandbox.write_call(".claude/hooks-daemon.yaml", &grown)).decision(), "pass");
    assert_eq!(sandbox.handle(&bash(&sandbox, "echo TODO >> notes.txt")).decision(), "deny");
}

#[test]
fn field_rules_judge_prompts_tools_and_stops() {
    let sandbox = with_rules(
        "- {name: hint, mode: context, message: See RELEASING., fields: {prompt: '(?i)release'}}\n\
         - {name: sql, message: Read only., tool: ^mcp__db__, fields: {tool_input.queries.sql: '(?i)^drop'}}\n\
         - {name: unsure, message: Check it., event: stop, fields: {last_assistant_message: probably}}",
    );
    let prompt = |text: &str| sandbox.handle(&json!({"hook_event_name": "UserPromptSubmit", "prompt": text}));
    assert!(prompt("Release it").context().contains("See RELEASING."));
    assert!(!prompt("Fix it").context().contains("See RELEASING."));
    let query = |tool: &str, sql: &str| sandbox.handle(&sandbox.tool_call(tool, json!({"queries": [{"sql": sql}]})));
    assert_eq!(query("mcp__db__run", "DROP TABLE a").decision(), "deny");
    assert_eq!(query("mcp__db__run", "SELECT 'drop'").decision(), "pass");
    assert_eq!(query("mcp__other__run", "DROP TABLE a").decision(), "pass");
    for (is_again, decision) in [(false, "deny"), (true, "pass")] {
        let stop =
            json!({"hook_event_name": "Stop", "last_assistant_message": "probably", "stop_hook_active": is_again});
        assert_eq!(sandbox.handle(&stop).decision(), decision);
    }
}

#[test]
fn a_faulty_rule_is_reported_and_the_others_apply() {
    let sandbox = with_rules(
        "- {name: a, message: x, text: '(a'}\n- {name: b, message: x, command: make, prioriti: 1}\n\
         - {name: c, message: x, code: 'f(', languages: go}\n- {name: d, message: x}",
    );
    let answer = sandbox.handle(&bash(&sandbox, "make"));
    assert_eq!(answer.reason(), "[b] x");
    for part in ["`a` is not in force", "unclosed group", "did you mean `priority`", "`c` is not", "exactly one of"] {
        assert!(answer.message().contains(part), "{part} in {answer:?}");
    }
}

#[test]
fn rules_of_the_user_and_the_project_add_up_and_take_settings() {
    let sandbox = Sandbox::new();
    sandbox.write("../../home/.claude/hooks-daemon.yaml", "rules: [{name: mine, message: One., command: make}]");
    sandbox.configure(
        "handlers: {disable_tags: [slow], pre_tool_use: {soft: {mode: warn}}}\nrules:\n\
         - {name: ours, message: Two., command: make, priority: 1}\n\
         - {name: tagged, message: Three., command: make, tags: slow}\n\
         - {name: soft, message: Four., command: make}",
    );
    let answer = sandbox.handle(&bash(&sandbox, "make"));
    assert_eq!((answer.reason(), answer.context(), answer.message()), ("[ours] Two.\n[mine] One.", "[soft] Four.", ""));
}

#[test]
fn test_rules_fails_on_a_wrong_example() {
    let sandbox =
        with_rules("- {name: a, message: x, text: TODO, examples: {match: [TODO, todo], no_match: [a TODO]}}");
    let (code, output) = daemon(&sandbox, &["test-rules"]);
    assert_eq!(code, 1);
    assert!(output.contains("must match, but does not: \"todo\"") && output.contains("1 passed, 2 failed"), "{output}");
}

#[test]
fn type_escapes_are_pointed_out_but_not_in_tests() {
    let sandbox = with_rules("");
    for (path, code, is_escape) in [
        ("a.ts", "const a = b as any;", true),
        ("a.ts", "f(b as any[]);", true),
        ("a.ts", "f(b as Array<any>);", true),
        ("a.tsx", "const a = <p>{b as unknown as C}</p>;", true),
        ("a.ts", "const a = (b as unknown) as C;", true),
        ("a.ts", "f(<any>b);", true),
        ("a.ts", "f(<C><unknown>b);", true),
        ("a.ts", "f(b as never);", true),
        ("a.ts", "const a = b as unknown; // as any\nf('as any', c as Company);", false),
        ("a.test.ts", "const a = b as any;", false),
        ("a.py", "a = cast(Any, b)", true),
        ("a.py", "a = typing.cast(\n    typing.Any,\n    b,\n)", true),
        ("a.py", "a = t.cast(\"Any\", b)", true),
        ("a.py", "a = cast('Any', b)", true),
        ("a.py", "a: Any = cast(int, b)", false),
        ("tests/test_a.py", "a = cast(Any, b)", false),
        ("A.cs", "class A { int F() { return ((dynamic)b).C; } }", true),
        ("A.cs", "var a = b as dynamic;", true),
        ("a.dart", "final a = b as dynamic;", true),
        ("a.kt", "val a = b.asDynamic()", true),
        ("a.kt", "val a = b.unsafeCast<C>()", true),
        ("a.rb", "T.unsafe(b).c", true),
        ("a.rb", "T.cast(b, T.untyped)", true),
        ("a.swift", "let a = unsafeBitCast(b, to: C.self)", true),
    ] {
        let answer = sandbox.handle(&sandbox.write_call(path, &format!("{code}\n")));
        assert_eq!((answer.decision(), answer.context().contains("[type_escapes]")), ("pass", is_escape), "{code}");
    }
}

#[test]
fn each_fault_of_a_rule_is_named() {
    let faults = [
        ("{name: a, command: x}", "`a` is not in force: it needs a `message`"),
        ("{name: b, mode: approve, text: x}", "`code` and `text` cannot approve"),
        ("{name: c, message: m, command: x, paths: src}", "go only with rules about files"),
        ("{name: d, message: m, fields: {}}", "`fields` is empty"),
        ("{name: e, mode: approve, event: stop}", "nothing to approve on Stop"),
        ("{name: f, message: m, command: []}", "needs the name of a program"),
        ("{message: m, command: x}", "needs a `name`"),
        ("{name: a, message: m, command: x}", "two rules are named `a`"),
        ("{name: git_stash, message: m, command: x}", "a built-in handler has that name"),
        ("{name: g, mode: approve, command: x, whithout: y}", "an approval must have no unknown key"),
        ("{name: h, message: m, command: x, priority: high, tags: null}", "`rules.h.priority`"),
        ("{name: i, message: m, command: x, mode: loud}", "`i` is not in force: `mode`"),
        ("{name: j, message: m, fields: {a: x, b: z}, examples: {match: [x]}}", "an example must be a mapping"),
        ("{name: k, message: m, fields: {a.b: '^1$'}, examples: {match: [{a: 1}]}}", "does not: {\"a\":1}"),
    ];
    let sandbox = with_rules(&faults.map(|(rule, _)| format!("- {rule}\n")).concat());
    let (code, output) = daemon(&sandbox, &["test-rules"]);
    assert!(code == 1 && output.contains("h: no examples"), "{output}");
    for (_, fault) in faults {
        assert!(output.contains(fault), "no {fault} in {output}");
    }
    assert!(daemon(&sandbox, &["test-rules", "z"]).1.contains("there is no rule `z`"));
    assert!(daemon(sandbox.configure("rules: 1"), &["test-rules"]).1.contains("`rules` must be a list"));
    assert!(daemon(sandbox.configure(""), &["test-rules"]).1.contains("has no `rules`"));
}

#[test]
fn reads_can_be_approved_and_numbers_matched() {
    let sandbox = with_rules(
        "- {name: docs, mode: approve, read: docs/}\n- {name: slow, message: No., fields: {tool_input.timeout: '^\\d{6}'}}",
    );
    let decision = |tool: &str, input: Value| sandbox.handle(&sandbox.tool_call(tool, input)).decision().to_owned();
    let read = |path: &str| decision("Read", json!({"file_path": sandbox.root.join(path)}));
    assert_eq!([read("docs/a.md"), read("a.md")], ["allow", "pass"]);
    let wait = |timeout: u32| decision("Bash", json!({"command": "make", "timeout": timeout}));
    assert_eq!([wait(600_000), wait(5000)], ["deny", "pass"]);
}
