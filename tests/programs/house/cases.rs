//! The labelled cases, and the rules that `qa-scan` shares.

use super::*;

#[test]
fn every_case_gets_its_verdict() {
    let texts = ["house-rules", "house-rules-more"]
        .map(|name| std::fs::read_to_string(in_repository(&format!("corpus/{name}.jsonl"))));
    let mut wrong = Vec::new();
    for line in texts.iter().flat_map(|text| text.as_ref().unwrap().lines()) {
        let sandbox = Sandbox::new();
        let case: Value = serde_json::from_str(&relocate(&sandbox, line)).unwrap();
        let rule = case["enable"][0].as_str().unwrap();
        sandbox.configure(&format!("handlers: {{pre_tool_use: {{{rule}: true, disable_tags: [tdd]}}}}"));
        for (path, text) in case["files"].as_object().into_iter().flatten() {
            sandbox.write(path, text.as_str().unwrap());
        }
        let tool =
            case["event"]["tool_name"].as_str().filter(|tool| ["Write", "Edit"].contains(tool)).unwrap_or("Bash");
        let answer = send(&sandbox, &format!("PreToolUse.{tool}"), case["event"].clone());
        if case["right"] != answer.decision() || answer.decision() == "deny" && !answer.reason().contains(rule) {
            wrong.push(format!("{}: {}", case["event"]["tool_input"], answer.0));
        }
    }
    assert!(wrong.is_empty(), "{}", wrong.join("\n"));
}

#[test]
fn qa_scan_runs_the_code_rules_on_a_change_when_they_are_on() {
    let sandbox = Sandbox::new();
    sandbox.configure("handlers: {pre_tool_use: {error_hiding_blocker, security_antipattern}}");
    sandbox.write("tools/a.py", "eval(old)\n").commit();
    sandbox.write("tools/a.py", "eval(old)\ntry:\n    exec(new)\nexcept: pass\n");
    let checks = |arguments: &[&str]| {
        let report: Value =
            serde_json::from_slice(&sandbox.run("qa-scan", &[arguments, &["--format", "json"]].concat()).stdout)
                .unwrap();
        let findings =
            report["findings"].as_array().unwrap().iter().filter(|finding| finding["check"] != "tdd_enforcement");
        findings
            .map(|finding| format!("{} {}", finding["line"], finding["check"].as_str().unwrap()))
            .collect::<Vec<_>>()
    };
    assert_eq!(checks(&["--diff", "HEAD"]), ["3 security_antipattern", "4 error_hiding_blocker"]);
    assert!(checks(&[]).is_empty());
}
