//! The hook and `--diff` give the same verdict on every file change in the corpus.

use std::fs;
use std::path::Path;

use hooks_analyzer::{Content, Route};
use hooks_daemon::action::Action;
use hooks_daemon::event::Event;
use hooks_daemon::registry::{self, Build};
use hooks_daemon::wire::Caller;
use rayon::prelude::*;
use serde_json::json;

use super::*;

const FILE_TOOLS: &[&str] = &["Write", "Edit", "MultiEdit", "NotebookEdit"];

fn cases(directory: &Path) -> Vec<Value> {
    let in_file = |path: std::path::PathBuf| match path.extension() {
        _ if path.is_dir() => cases(&path),
        Some(extension) if extension == "jsonl" => fs::read_to_string(path)
            .unwrap()
            .lines()
            .filter_map(|line| as_change(serde_json::from_str(line).ok()?))
            .collect(),
        _ => Vec::new(),
    };
    fs::read_dir(directory).unwrap().flat_map(|entry| in_file(entry.unwrap().path())).collect()
}

/// A config pair becomes a Write over its old text, and a snippet a Write of a new file.
fn as_change(mut case: Value) -> Option<Value> {
    if let (Some(path), Some(content)) = (case["path"].as_str(), case.get("after").or(case.get("content"))) {
        let input = json!({"file_path": format!("/project/{path}"), "content": content});
        let before = case["before"].as_str().filter(|text| !text.is_empty());
        let files: Value = before.map(|text| (path, text)).into_iter().collect();
        case["event"] = json!({"hook_event_name": "PreToolUse", "tool_name": "Write", "tool_input": input});
        case["files"] = files;
    }
    let is_file_tool = FILE_TOOLS.iter().any(|tool| case["event"]["tool_name"] == *tool);
    (is_file_tool && case["event"]["hook_event_name"] == "PreToolUse").then_some(case)
}

/// Only the rules that hold on both routes are on.
fn config(case: &Value) -> String {
    let settings = registry::all().filter_map(|meta| {
        let holds_on = |route| matches!(meta.build, Build::FileRule(routes, _) if routes.contains(&route));
        let is_named = case["enable"].as_array().is_some_and(|names| names.contains(&meta.name.into()));
        let is_wanted =
            if meta.name == "tdd_enforcement" { case["area"] == "tdd" } else { meta.is_on_by_default || is_named };
        let is_before_tools = meta.events.first()?.event.section() == "pre_tool_use";
        is_before_tools.then_some((meta.name, is_wanted && holds_on(Route::Hook) && holds_on(Route::Diff)))
    });
    json!({"handlers": {"pre_tool_use": settings.collect::<Value>()}}).to_string()
}

fn disagreement(case: &Value) -> Option<String> {
    let sandbox = Sandbox::new();
    for (path, text) in ["files", "uncommitted"].iter().filter_map(|key| case[key].as_object()).flatten() {
        sandbox.write(path, text.as_str()?);
    }
    sandbox.configure(&config(case)).git(&["add", "-Af"]);
    sandbox.git(&["commit", "-qm", "base"]);
    let input = &case["event"]["tool_input"];
    let mut event = sandbox.tool_call(case["event"]["tool_name"].as_str()?, input.clone());
    let key = ["file_path", "notebook_path"].into_iter().find(|key| input.get(key).is_some())?;
    let path =
        input[key].as_str()?.strip_prefix("/project/").filter(|path| !path.starts_with(".claude/hooks-daemon"))?;
    event["tool_input"][key] = json!(sandbox.root.join(path));
    let answer = sandbox.handle(&event);

    let (event, caller) = (Event::parse(event).unwrap()?, Caller::default());
    let action = Action::new(&event, &caller, &sandbox.root);
    let change = action.changes().changes.first()?;
    let Content::Text(after) = &change.after else { return None };
    sandbox.write(&change.place.relative, after.text());
    let report = scan(&sandbox, "--diff HEAD --format json").json();
    let has = |severity: &str| report["findings"].as_array().unwrap().iter().any(|it| it["severity"] == severity);
    let agrees = match answer.decision() {
        "deny" => has("error"),
        "ask" => has("warning") && !has("error"),
        _ => !has("error") && has("warning") != answer.context().is_empty(),
    };
    (!agrees).then(|| format!("{} {}: {} but {report}", case["id"], case["name"], answer.0))
}

#[test]
fn the_hook_and_a_diff_agree_on_the_corpus() {
    let cases = cases(&Path::new(env!("CARGO_MANIFEST_DIR")).join("corpus"));
    assert!(cases.len() > 200);
    let disagreements: Vec<_> = cases.par_iter().filter_map(disagreement).collect();
    assert!(disagreements.is_empty(), "{} of {}:\n{}", disagreements.len(), cases.len(), disagreements.join("\n"));
}
