use serde_json::{Value, json};

use crate::sandbox::Sandbox;

#[test]
fn every_case_gets_its_verdict() {
    let mut wrong = Vec::new();
    for line in include_str!("../../../corpus/safety.jsonl").lines() {
        let sandbox = Sandbox::new();
        let line = line.replace("/project", &sandbox.root.to_string_lossy());
        let case: Value = serde_json::from_str(&line).unwrap();
        let write = |files: &Value| {
            for (path, text) in files.as_object().into_iter().flatten() {
                sandbox.write(path, text.as_str().unwrap());
            }
        };
        let config = json!({"handlers": {"pre_tool_use": {"tdd_enforcement": case["enable"][0] == "tdd_enforcement"}}});
        sandbox.configure(&config.to_string()).write(".git/info/exclude", ".env\n.env.local\n");
        if case["files"].is_object() {
            write(&case["files"]);
            sandbox.commit();
        }
        write(&case["uncommitted"]);
        let answer = sandbox.handle(&case["event"]);
        if case["right"] != answer.decision() && !(case["either"] == true && answer.decision() != "pass") {
            wrong.push(format!("{}: {}", case["name"], answer.0));
        }
    }
    assert!(wrong.is_empty(), "{}", wrong.join("\n"));
}
