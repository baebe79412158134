use std::fs;

use super::*;

const ALLOW_ALL: &str = "handlers: {pre_tool_use: {tdd_enforcement: false, qa_suppression: false}}\n";

#[test]
fn a_diff_runs_from_the_merge_base_and_takes_in_untracked_files() {
    let sandbox = project();
    sandbox.git(&["branch", "feature"]);
    sandbox.write("app.py", "import os\n").commit();
    sandbox.git(&["checkout", "-q", "feature"]);
    sandbox.write("a.py", ANOTHER).commit();
    sandbox.write("lib/b\u{e9} c.py", ANOTHER).write("app.py", OLD.replace("import os", "import os, sys"));
    assert_eq!(found(&sandbox, "--diff work"), ["error a.py:1", "error lib/b\u{e9} c.py:1"]);
    assert_eq!(found(&sandbox, "--diff work a.py"), ["error a.py:1"]);
    let from_below = scan_in(&sandbox, "lib", "--diff work --format json");
    assert_eq!(from_below.places(), ["error ../a.py:1", "error b\u{e9} c.py:1"]);
}

#[test]
fn staged_reads_the_index_and_not_the_working_tree() {
    let sandbox = project();
    sandbox.write("a.py", ANOTHER).git(&["add", "a.py"]);
    sandbox.write("a.py", "result = 1\n").write("b.py", ANOTHER);
    assert_eq!(found(&sandbox, "--staged"), ["error a.py:1"]);
    assert_eq!(found(&sandbox, "--diff HEAD"), ["error b.py:1"]);
}

#[test]
fn a_suppression_that_moves_is_not_new_but_a_copy_is() {
    let sandbox = project();
    let function = "def run(user_text):\n    return eval(user_text)  # noqa\n";
    sandbox.write("a.py", format!("LIMIT = 1\n\n\n{function}")).commit();
    fs::rename(sandbox.root.join("app.py"), sandbox.root.join("main.py")).unwrap();
    sandbox.write("a.py", "LIMIT = 1\n").write("b.py", function);
    assert_clean(&sandbox, "--diff HEAD");
    sandbox.write("c.py", function);
    assert_eq!(found(&sandbox, "--diff HEAD").len(), 1);
}

#[test]
fn a_directory_may_move_and_leave_a_link_behind() {
    let sandbox = project();
    sandbox.write("old/a.py", ANOTHER).commit();
    sandbox.git(&["mv", "old", "new"]);
    std::os::unix::fs::symlink("new", sandbox.root.join("old")).unwrap();
    assert_clean(&sandbox, "--diff HEAD");
}

#[test]
fn a_change_cannot_excuse_itself_with_a_policy() {
    let sandbox = project();
    sandbox.configure(ALLOW_ALL).write("a.py", ANOTHER).git(&["add", "-A"]);
    for change in ["--diff HEAD", "--staged"] {
        assert_eq!(found(&sandbox, change), ["warning .claude/hooks-daemon.yaml:1", "error a.py:1"]);
        assert_clean(&sandbox, &format!("{change} --accept-policy-changes"));
    }
}

#[test]
fn the_repair_of_a_broken_config_can_pass() {
    let sandbox = project();
    sandbox.configure("handlers: [").commit();
    scan(&sandbox, "--diff HEAD").assert_failed_with("hooks-daemon.yaml");
    assert_eq!(scan(sandbox.configure(WITHOUT_TEST_FIRST), "--diff HEAD").code, 0);
}

#[test]
fn during_a_merge_new_means_absent_from_both_parents() {
    let sandbox = project();
    sandbox.git(&["checkout", "-qb", "other"]);
    sandbox.write("theirs.py", ANOTHER).write("app.py", format!("{OLD}a = 1\n")).commit();
    sandbox.git(&["checkout", "-q", "work"]);
    sandbox.write("ours.py", "from os import *  # noqa\n").write("app.py", format!("{OLD}a = 2\n")).commit();
    let merge = ["-c", "user.name=test", "-c", "user.email=test@example.com", "merge", "other"];
    assert!(!sandbox.run("git", &merge).status.success());
    assert_eq!(scan(&sandbox, "--staged --format json").json()["skipped"][0]["path"], "app.py");
    assert_clean(&sandbox, "--diff HEAD");
    sandbox.write("app.py", format!("{OLD}a = 3  # type: ignore\n")).git(&["add", "-A"]);
    assert_eq!(found(&sandbox, "--staged"), ["error app.py:6"]);
    assert_eq!(found(&sandbox, "--diff HEAD"), ["error app.py:6"]);
}

#[test]
fn a_shallow_clone_is_told_the_command_that_gets_its_base() {
    let sandbox = project();
    sandbox.git(&["checkout", "-qb", "feature"]);
    sandbox.write("a.py", ANOTHER).commit();
    for (index, base) in ["origin/work", "work", "HEAD~1"].into_iter().enumerate() {
        let (clone, diff) = (format!("../clone{index}"), format!("--diff {base} --format json"));
        sandbox.git(&["clone", "-q", "--depth=1", &format!("file://{}", sandbox.root.display()), &clone]);
        let refused = scan_in(&sandbox, &clone, &diff);
        refused.assert_failed_with("git fetch --unshallow");
        let fetch = refused.stderr.lines().last().unwrap().split_whitespace().skip(1);
        sandbox.git(&["-C", &clone].into_iter().chain(fetch).collect::<Vec<_>>());
        assert_eq!(scan_in(&sandbox, &clone, &diff).places(), ["error a.py:1"]);
    }
    scan(&sandbox, "--diff nowhere").assert_failed_with("`nowhere` is no commit");
}

#[test]
fn it_works_before_the_first_commit_and_in_a_worktree() {
    let sandbox = Sandbox::new();
    sandbox.write("a.py", ANOTHER).git(&["add", "-A"]);
    for change in ["--staged", "--diff HEAD"] {
        assert_eq!(found(&sandbox, &format!("{change} --check qa_suppression")), ["error a.py:1"]);
    }
    sandbox.configure(WITHOUT_TEST_FIRST).commit();
    sandbox.git(&["worktree", "add", "-q", "../tree"]);
    sandbox.write("../tree/b.py", OLD);
    assert_eq!(scan_in(&sandbox, "../tree", "--diff work --format json").places(), ["error b.py:1"]);
}

#[test]
fn no_filter_of_the_repository_is_run() {
    let sandbox = project();
    sandbox.write(".gitattributes", "*.py filter=mark\n").commit();
    sandbox.git(&["config", "filter.mark.clean", "touch ran; cat"]);
    // With an index older than the files, git has to compare their contents.
    let index = fs::File::open(sandbox.root.join(".git/index")).unwrap();
    index.set_modified(std::time::UNIX_EPOCH + std::time::Duration::from_secs(1)).unwrap();
    assert_clean(&sandbox, "--diff HEAD");
    assert!(!sandbox.root.join("ran").exists());
}

#[test]
fn a_deleted_config_is_a_loosening_unless_its_package_goes_too() {
    let sandbox = project();
    sandbox
        .write("web/tsconfig.json", r#"{"compilerOptions": {"strict": true}}"#)
        .write("web/a.ts", "run();\n")
        .commit();
    sandbox.git(&["mv", "web", "site"]);
    assert_clean(&sandbox, "--staged");
    sandbox.commit();
    sandbox.git(&["mv", "site/tsconfig.json", "site/tsconfig.json.old"]);
    assert_eq!(found(&sandbox, "--staged"), ["warning site/tsconfig.json:1"]);
    sandbox.git(&["rm", "-qrf", "site"]);
    assert_clean(&sandbox, "--staged");
}

#[test]
fn a_long_list_of_loosenings_is_cut_short() {
    let rules = |level: &str| {
        serde_json::json!({"rules": (0..150).map(|n| (format!("rule-{n}"), level)).collect::<Value>()}).to_string()
    };
    let sandbox = project();
    sandbox.write(".eslintrc.json", rules("error")).commit();
    let outcome = scan(sandbox.write(".eslintrc.json", rules("off")), "--diff HEAD --format json");
    assert!(outcome.places().len() == 101 && outcome.stdout.contains("150 settings"), "{}", outcome.stdout);
}
