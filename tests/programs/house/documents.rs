//! Plans and other Markdown.

use super::*;

fn with_plans(entries: &str) -> Sandbox {
    let sandbox = project("pre_tool_use", entries);
    for folder in ["00001-cart", "Completed/00007-login", "2026-01-02"] {
        sandbox.write(&format!("CLAUDE/Plan/{folder}/PLAN.md"), "**Status**: Open\n");
    }
    sandbox
}

#[test]
fn plan_advice_fits_the_write() {
    let sandbox = with_plans("plan_workflow, validate_plan_number, plan_completion_advisor");
    let context = |folder: &str, text: &str| {
        before_write(&sandbox, &format!("CLAUDE/Plan/{folder}/PLAN.md"), text).context().to_owned()
    };
    assert_has(&context("00003-pay", ""), &["success criteria", "which is 00008"]);
    assert!(!context("00008-pay", "").contains("number") && !context("00001-cart", "").contains("number"));
    assert_has(bash(&sandbox, "cd CLAUDE && mkdir -p Plan/00012-pay").context(), &["which is 00008"]);
    assert_has(
        &context("00001-cart", "**Status**: Complete\n"),
        &["git mv CLAUDE/Plan/00001-cart CLAUDE/Plan/Completed/"],
    );
    assert!(!context("Completed/00007-login", "**Status**: Complete\n").contains("git mv"));
}

#[test]
fn a_hunt_for_the_number_is_answered() {
    let sandbox = with_plans("plan_number_helper");
    assert_has(bash(&sandbox, "ls -d CLAUDE/Plan/0* | sort -V | tail -1").reason(), &["00008"]);
}

#[test]
fn a_loose_plan_is_filed_unless_its_text_is_refused() {
    let sandbox = with_plans("markdown_organization, plan_time_estimates");
    let filed = "CLAUDE/Plan/00008-happy-otter/PLAN.md";
    assert_has(before_write(&sandbox, "CLAUDE/Plan/happy-otter.md", "ETA: 3 days").reason(), &["estimates time"]);
    assert!(!sandbox.root.join(filed).exists());
    for path in ["CLAUDE/Plan/happy-otter.md", sandbox.home.join(".claude/plans/happy-otter.md").to_str().unwrap()] {
        assert_has(before_write(&sandbox, path, "# Pay\n").reason(), &[filed]);
    }
    assert_eq!(sandbox.read(filed), "# Pay\n");

    let flat = sandbox.write("CLAUDE/Plan/happy-otter.md", "# Pay\n").root.join("CLAUDE/Plan/happy-otter.md");
    let edit = json!({"tool_input": {"file_path": flat, "old_string": "Pay", "new_string": "Refund"}});
    assert_eq!(send(&sandbox, "PreToolUse.Edit", edit).decision(), "pass");
    assert_eq!(sandbox.read(filed), "# Refund\n");
}

#[test]
fn the_plan_section_and_the_options_move_the_rules() {
    let sandbox = Sandbox::new();
    let options = r"{allowed_markdown_paths: ['^guides/.*\.md$'], monorepo_subproject_patterns: ['packages/[^/]+']}";
    let plans = "{directory: ./plans/, enforce_claude_code_sync: true}";
    sandbox.configure(&format!(
        "{{plan_workflow: {plans}, handlers: {{pre_tool_use: {{markdown_organization: {options}}}}}}}"
    ));
    let decisions = ["Guides/a.md", "packages/ui/guides/a.md", "plans/001-a/b.md", "docs/a.md", "plans/a/b.md"]
        .map(|path| before_write(&sandbox, path, "").decision().to_owned());
    assert_eq!(decisions, ["pass", "pass", "pass", "deny", "deny"]);
    assert_has(before_write(&sandbox, "plans/a.md", "").reason(), &["plansDirectory"]);
    sandbox.write(".claude/settings.json", r#"{"plansDirectory": "./plans"}"#);
    assert_has(before_write(&sandbox, "plans/b.md", "").reason(), &["plans/00001-b/PLAN.md"]);
}

#[test]
fn only_added_prose_is_checked_for_spelling() {
    let sandbox = project("pre_tool_use", "british_english: {mode: warn}");
    sandbox.write("docs/a.md", "An old favor.\n");
    let answer =
        before_write(&sandbox, "docs/a.md", "An old favor.\n```\ncenter\n```\nColors, a `meter` and a parameter.\n");
    assert_eq!(answer.context(), "[british_english] docs/a.md:5: \"Colors\" is \"colours\" in British English.");
    assert_eq!(before_write(&sandbox, "mydocs/a.md", "color").0, Value::Null);
}

#[test]
fn missing_front_matter_is_named() {
    let sandbox = project("post_tool_use", "front_matter_check: {files: ['posts/*.md'], required: [title, date]}");
    assert!(after_write(&sandbox, "posts/a.md", "---\ntitle: A\n---\ndate: x\n").reason().ends_with("with: date."));
    for page in ["\u{feff}---\r\ntitle: A\r\ndate: 2026-01-02\r\n---\r\n", "+++\ntitle = 'A'\ndate = 2026-01-02\n+++\n"]
    {
        assert_eq!(after_write(&sandbox, "posts/a.md", page).0, Value::Null);
    }
    assert_eq!(after_write(&sandbox, "a.md", "").0, Value::Null);
}

#[test]
fn front_matter_may_be_toml_and_must_parse() {
    let sandbox = project("post_tool_use", "front_matter_check");
    assert_eq!(after_write(&sandbox, "docs/a.md", "+++\ntitle = 'A'\n+++\n").decision(), "pass");
    assert_has(after_write(&sandbox, "docs/a.md", "---\ntitle: [\n---\n").reason(), &["does not parse"]);
    assert_has(after_write(&sandbox, "docs/a.md", "# A\n").reason(), &["with: title"]);
}
