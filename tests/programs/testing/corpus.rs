//! The labelled cases, each in a repository of its own.

use rayon::prelude::*;
use serde_json::Value;

use crate::sandbox::Sandbox;

#[test]
fn new_sources_get_their_verdicts() {
    check(include_str!("../../../corpus/test-first.jsonl"));
}

#[test]
fn changed_tests_get_their_verdicts() {
    check(include_str!("../../../corpus/test-weakening.jsonl"));
}

fn check(corpus: &str) {
    let faults: Vec<String> =
        corpus.par_lines().filter_map(|line| fault(&serde_json::from_str(line).unwrap())).collect();
    assert!(faults.is_empty(), "{}", faults.join("\n"));
}

fn fault(case: &Value) -> Option<String> {
    let sandbox = Sandbox::new();
    let write = |key: &str| {
        for (path, text) in case[key].as_object().into_iter().flatten() {
            sandbox.write(path, text.as_str().unwrap());
        }
    };
    sandbox.configure(&format!("handlers: {{pre_tool_use: {{tdd_enforcement: {}}}}}", case["area"] == "tdd"));
    write("files");
    sandbox.commit();
    write("uncommitted");
    let event = case["event"].to_string().replace("\"/project", &format!("\"{}", sandbox.root.display()));
    let answer = sandbox.handle(&serde_json::from_str(&event).unwrap());
    let is_right =
        answer.decision() == case["right"] && answer.reason().contains(case["suggest"].as_str().unwrap_or_default());
    (!is_right)
        .then(|| format!("{}: wanted {}, got {}: {}", case["name"], case["right"], answer.decision(), answer.reason()))
}
