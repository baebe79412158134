//! The commands for Python handlers.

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
