use std::fs;

use super::*;

const FILE: &str = ".qa-baseline.json";

fn baselined() -> Sandbox {
    let sandbox = project();
    assert_eq!(scan(&sandbox, "--write-baseline").code, 0);
    sandbox.commit();
    sandbox
}

fn entries(sandbox: &Sandbox) -> usize {
    serde_json::from_str::<Value>(&sandbox.read(FILE)).unwrap()["entries"].as_array().unwrap().len()
}

#[test]
fn the_file_has_one_entry_a_line_and_neither_line_numbers_nor_source() {
    let sandbox = baselined();
    let written = sandbox.read(FILE);
    assert_eq!(written.lines().filter(|line| line.contains("app.py")).count(), 1);
    assert!(!written.contains("import"));
    scan(sandbox.write("app.py", format!("\n\n{OLD}")), "--write-baseline");
    assert_eq!(sandbox.read(FILE), written);
}

#[test]
fn it_survives_edits_and_moves() {
    let sandbox = baselined();
    assert_clean(&sandbox, "");
    assert_clean(sandbox.write("app.py", OLD.replace("import os", "\r\nimport  os, sys")), "");
    assert_clean(sandbox.write("app.py", "x = 1\n").write("lib/moved.py", OLD), "");
    assert_clean(&sandbox, "lib");
    fs::remove_file(sandbox.root.join("app.py")).unwrap();
    assert_clean(&sandbox, "lib/moved.py");
}

#[test]
fn it_sees_a_swap_and_a_copy() {
    let sandbox = baselined();
    assert_eq!(found(sandbox.write("app.py", format!("import os\n{ANOTHER}")), ""), ["error app.py:2"]);
    sandbox.write("app.py", OLD).write("a.py", OLD);
    assert_eq!(found(&sandbox, ""), ["error a.py:1"]);
    assert_eq!(found(&sandbox, "a.py"), ["error a.py:1"]);
}

#[test]
fn accept_adds_one_entry_and_prune_adds_none() {
    let sandbox = baselined();
    sandbox.write("app.py", "import os\n").write("a.py", format!("{ANOTHER}x: int = name  # type: ignore\n"));
    scan(&sandbox, "--accept a.py:9").assert_failed_with("a.py:9");
    for _ in 0..2 {
        assert_eq!(scan(&sandbox, "--accept a.py:2").code, 0);
        assert_eq!(entries(&sandbox), 2);
    }
    assert_eq!(scan(&sandbox, "--prune-baseline").code, 0);
    assert_eq!(entries(&sandbox), 1);
    assert_eq!(found(&sandbox, ""), ["error a.py:1"]);
}

#[test]
fn writing_or_pruning_one_directory_keeps_the_other_entries() {
    let sandbox = baselined();
    scan(sandbox.write("lib/a.py", ANOTHER), "--write-baseline lib");
    assert_eq!(entries(&sandbox), 2);
    scan(sandbox.write("app.py", "").write("lib/a.py", ""), "--prune-baseline lib");
    assert!(entries(&sandbox) == 1 && sandbox.read(FILE).contains("app.py"));
}

#[test]
fn a_change_cannot_excuse_itself_with_a_baseline() {
    let sandbox = baselined();
    scan(sandbox.write("a.py", ANOTHER), "--accept a.py:1");
    assert_eq!(found(&sandbox, "--diff HEAD"), ["warning .qa-baseline.json:1", "error a.py:1"]);
    assert_clean(&sandbox, "--diff HEAD --accept-policy-changes");
}

#[test]
fn an_entry_that_is_in_use_excuses_no_copy_in_a_change() {
    let sandbox = baselined();
    assert_eq!(found(sandbox.write("app.py", format!("import os  # noqa\n{OLD}")), "--diff HEAD").len(), 1);
}

#[test]
fn a_directive_that_the_baseline_could_not_know_only_warns() {
    let sandbox = baselined();
    sandbox.write(FILE, r#"{"version": 1, "catalogue": 0, "entries": []}"#);
    assert_eq!(found(&sandbox, ""), ["warning app.py:1"]);
}

#[test]
fn a_damaged_or_newer_file_is_an_error_that_names_the_cause() {
    let sandbox = baselined();
    let good = sandbox.read(FILE);
    assert_clean(sandbox.write(FILE, format!("\u{feff}{}", good.replace('\n', "\r\n"))), "");
    scan(sandbox.write(FILE, &good[..good.len() / 2]), "").assert_failed_with("line");
    scan(sandbox.write(FILE, format!("<<<<<<< ours\n{good}")), "").assert_failed_with("merge conflict");
    scan(sandbox.write(FILE, r#"{"version": 2, "entries": 7}"#), "").assert_failed_with("newer");
    scan(&sandbox, "--prune-baseline").assert_failed_with("newer");
}

#[test]
fn a_suppression_of_a_whole_file_follows_it_to_a_new_name() {
    let text = "# ruff: noqa\nimport os\n\n\ndef total(prices, tax):\n    return sum(prices) * tax + os.cpu_count()\n";
    let sandbox = project();
    scan(sandbox.write("cart.py", text), "--write-baseline");
    sandbox.write("lib/basket.py", format!("{text}total([], 1)\n"));
    assert_eq!(found(&sandbox, ""), ["error lib/basket.py:1"], "a copy");
    fs::remove_file(sandbox.root.join("cart.py")).unwrap();
    assert_clean(&sandbox, "");
    sandbox.write("lib/basket.py", "# ruff: noqa\nclass Parser:\n    depth = None\n");
    assert_eq!(found(&sandbox, ""), ["error lib/basket.py:1"], "another file");
}

#[test]
fn a_line_may_be_edited_while_its_file_moves() {
    let sandbox = project();
    let text = |call: &str| format!("def load(path):\n    check(path)\n    return {call}  # noqa: S301\n");
    scan(sandbox.write("store.py", text("pickle.load(open(path), fix_imports=True)")), "--write-baseline");
    fs::remove_file(sandbox.root.join("store.py")).unwrap();
    assert_clean(sandbox.write("lib/store.py", text("pickle.load(open(path, mode), encoding=name)")), "");
}

#[test]
fn a_file_with_many_entries_is_matched_whatever_their_order() {
    let sandbox = project();
    let item = |n: usize| format!("def step_{n}(data):\n    return run_{n}(data, limit, retries)  # noqa\n");
    let text: String = (0..80).map(item).collect();
    scan(sandbox.write("many.py", &text), "--write-baseline");
    assert_clean(sandbox.write("many.py", text.replace("retries)", "retries, wait)")), "");
    assert_eq!(found(sandbox.write("many.py", format!("{ANOTHER}{text}")), ""), ["error many.py:1"]);
}
