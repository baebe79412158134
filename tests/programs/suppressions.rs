//! The suppression guard, through the forwarder and the daemon.

use serde_json::{Value, json};

use crate::sandbox::Sandbox;

const NO_TEST_FIRST: &str = "handlers: {pre_tool_use: {tdd_enforcement: {enabled: false}}}\n";

fn edit(sandbox: &Sandbox, path: &str, old: &str, new: &str) -> Value {
    sandbox.tool_call("Edit", json!({"file_path": sandbox.root.join(path), "old_string": old, "new_string": new}))
}

#[test]
fn every_edit_in_the_corpus_gets_its_verdict() {
    let sandbox = Sandbox::new();
    sandbox.configure(NO_TEST_FIRST).commit();
    assert!(sandbox.run("hooks-daemon", &["start"]).status.success());
    let mut wrong = Vec::new();
    for (index, line) in include_str!("../../corpus/suppression-edits.jsonl").lines().enumerate() {
        let directory = sandbox.root.join(format!("case{index}"));
        let case: Value =
            serde_json::from_str(&line.replace("\"/project", &format!("\"{}", directory.display()))).unwrap();
        for (path, content) in case["files"].as_object().into_iter().flatten() {
            sandbox.write(&format!("case{index}/{path}"), content.as_str().unwrap());
        }
        let answer = sandbox.forward(&case["event"]);
        let is_stopped = |decision: &str| matches!(decision, "deny" | "ask");
        if answer.decision() != case["right"] && !(case["either"] == true && is_stopped(answer.decision())) {
            wrong.push(format!("{}: {answer:?}", case["name"]));
        }
    }
    assert!(wrong.is_empty(), "{}", wrong.join("\n"));
}

#[test]
fn one_answer_says_where_what_and_how_to_fix() {
    let sandbox = Sandbox::new();
    sandbox.write("src/app.py", "import os\nimport re\n");
    let answer =
        sandbox.forward(&sandbox.write_call("src/app.py", "import os  # noqa: F401\nimport re  # type: ignore\n"));
    assert_eq!(answer.decision(), "deny");
    insta::assert_snapshot!(answer.reason(), @r"
    [qa_suppression] src/app.py:1: `# noqa: F401` silences F401 (ruff) on one line.
      Change the code to meet the rule: `ruff rule CODE` explains it, and `ruff check --fix` mends many.
      If it cannot be avoided, give the reason in a comment beside it, and the user will be asked.
    [qa_suppression] src/app.py:2: `# type: ignore` silences everything that mypy reports on one line.
      Correct the annotation or the value, or narrow the type with `isinstance` or a `None` check.
    ");
}

#[test]
fn a_justified_one_asks_unless_nobody_is_there() {
    let sandbox = Sandbox::new();
    sandbox.write("app.py", "import os\n");
    let mut event = edit(&sandbox, "app.py", "os", "os  # noqa: F401 - for plugins");
    assert_eq!(sandbox.handle(&event).decision(), "ask");
    let mut unattended = sandbox.command("hooks-forward");
    unattended.env("HOOKS_DAEMON_UNATTENDED", "1");
    assert_eq!(crate::sandbox::Answer::from(&mut unattended, event.to_string().as_bytes()).decision(), "deny");
    event["permission_mode"] = "dontAsk".into();
    assert_eq!(sandbox.handle(&event).decision(), "deny");
}

#[test]
fn a_changed_config_applies_to_the_next_event() {
    let sandbox = Sandbox::new();
    sandbox.write("app.py", "import os\n").write("app.go", "package app\n");
    assert!(sandbox.run("hooks-daemon", &["start"]).status.success());
    let events = [edit(&sandbox, "app.py", "os", "os  # noqa"), edit(&sandbox, "app.go", "app", "app //nolint")];
    for (handlers, expected) in [
        ("{}", ["deny", "deny"]),
        ("{qa_suppression: {mode: ask}}", ["ask", "ask"]),
        ("{qa_suppression: {options: {mode: warn}}}", ["pass", "pass"]),
        ("{qa_suppression: {exclude: ['*.go']}}", ["deny", "pass"]),
        ("{qa_suppression: {languages: [GO]}}", ["pass", "deny"]),
        ("{qa_suppression: {enabled: false}}", ["pass", "pass"]),
        ("{qa_suppression: {categories: 7}}", ["deny", "deny"]),
        ("{enable_tags: [python, safety]}", ["deny", "pass"]),
        ("{disable_tags: [python]}", ["pass", "deny"]),
        ("{disable_tags: [safety], qa_suppression: {enabled: true}}", ["deny", "deny"]),
    ] {
        sandbox.configure(&format!("handlers: {{pre_tool_use: {handlers}}}"));
        assert_eq!(events.each_ref().map(|event| sandbox.forward(event).decision().to_owned()), expected, "{handlers}");
    }
}

#[test]
fn every_file_tool_is_judged_by_the_file_it_leaves() {
    let sandbox = Sandbox::new();
    let notebook = json!({"cells": [{"id": "a", "cell_type": "code", "source": ["import os  # noqa\n", "x = 1"]}]});
    sandbox.configure(NO_TEST_FIRST).write("app.py", "x = 1  # no\n").write("n.ipynb", notebook.to_string());
    let steps =
        |last: &str| json!([{"old_string": "# no", "new_string": "# noq"}, {"old_string": "noq", "new_string": last}]);
    let multi =
        |last| sandbox.tool_call("MultiEdit", json!({"file_path": sandbox.root.join("app.py"), "edits": steps(last)}));
    let cell = |mode, kind, source| {
        let input = json!({"notebook_path": sandbox.root.join("n.ipynb"), "cell_id": "a", "edit_mode": mode, "cell_type": kind, "new_source": source});
        sandbox.tool_call("NotebookEdit", input)
    };
    for (event, expected) in [
        (multi("noqa"), "deny"),
        (multi("note"), "pass"),
        (cell("replace", "code", "import os  # noqa\nx = 2"), "pass"),
        (cell("insert", "code", "import os  # noqa"), "deny"),
        (cell("insert", "markdown", "import os  # noqa"), "pass"),
        (cell("delete", "code", ""), "pass"),
        (edit(&sandbox, "app.py", "no longer there", "y = 2  # noqa"), "deny"),
    ] {
        assert_eq!(sandbox.handle(&event).decision(), expected, "{event}");
    }
}

#[test]
fn files_that_the_project_marks_as_generated_are_exempt() {
    let sandbox = Sandbox::new();
    sandbox
        .configure(NO_TEST_FIRST)
        .write(".gitattributes", "api/** linguist-generated\napi/own.py -linguist-generated\n");
    sandbox.write("src/.editorconfig", "[*.Api.cs]\ngenerated_code = true\n");
    let python = "import os  # noqa\n";
    for (path, content, expected) in [
        ("api/client.py", python, "pass"),
        ("api/own.py", python, "deny"),
        ("src/Shop.Api.cs", "#pragma warning disable\n", "pass"),
        ("src/Shop.cs", "#pragma warning disable\n", "deny"),
        ("shop_pb2.py", "# @generated\n", "pass"),
        ("shop.py", "# @generated\n", "ask"),
    ] {
        assert_eq!(sandbox.handle(&sandbox.write_call(path, content)).decision(), expected, "{path}");
    }
}
