use std::fs::File;
use std::os::unix::fs::symlink;

use super::*;

#[test]
fn a_scan_shows_the_source_and_says_how_to_baseline() {
    let outcome = scan(&project(), "");
    assert_eq!(outcome.code, 1);
    for wanted in ["error[qa_suppression]", "app.py:1:12", "import os  # noqa", "1 error"] {
        assert!(outcome.stdout.contains(wanted), "{wanted} is not in {}", outcome.stdout);
    }
    assert!(outcome.stdout.lines().last().unwrap().contains("qa-scan --write-baseline"));
}

#[test]
fn ignore_files_hold_unless_a_path_is_named_and_links_are_not_followed() {
    let sandbox = project();
    sandbox.write(".gitignore", "out/\n").write("out/made.py", ANOTHER).write(".tools/hidden.py", ANOTHER);
    symlink("out", sandbox.root.join("linked")).unwrap();
    symlink("app.py", sandbox.root.join("alias.py")).unwrap();
    assert_eq!(found(&sandbox, ""), ["error .tools/hidden.py:1", "error app.py:1"]);
    assert_eq!(found(&sandbox, "out/made.py app.py ./app.py"), ["error app.py:1", "error out/made.py:1"]);
}

#[test]
fn what_cannot_be_read_is_listed() {
    let sandbox = Sandbox::new();
    sandbox.write("clip.ts", b"G\0\xff\xfe");
    File::create(sandbox.root.join("huge.py")).unwrap().set_len(65 << 20).unwrap();
    assert!(sandbox.run("mkfifo", &["pipe.py"]).status.success());
    let skipped = scan(&sandbox, "--format json").json()["skipped"].clone();
    let paths: Vec<_> = skipped.as_array().unwrap().iter().map(|file| &file["path"]).collect();
    assert_eq!(paths, ["clip.ts", "huge.py", "pipe.py"]);
    assert_eq!([scan(&sandbox, "").code, scan(&sandbox, "--strict").code], [0, 1]);
}

#[test]
fn all_lists_what_the_policy_lets_through() {
    let sandbox = Sandbox::new();
    sandbox.write("vendor/lib.py", ANOTHER).write("a.py", "# fmt: off\nx = 1\n");
    assert_clean(&sandbox, "");
    sandbox.configure("handlers: [");
    assert_eq!(found(&sandbox, "--all").len(), 2);
    assert_eq!(found(&sandbox, "--all --category format").len(), 1);
}

#[test]
fn flags_select_files_and_a_policy() {
    let sandbox = project();
    sandbox.write("web/old/a.ts", "// @ts-ignore\nrun();\n");
    assert_eq!(found(&sandbox, "--language TypeScript"), ["error web/old/a.ts:1"]);
    assert_eq!(found(&sandbox, "--category type"), ["error web/old/a.ts:1"]);
    assert_eq!(found(&sandbox, "--exclude old"), ["error app.py:1"]);
    assert_eq!(scan_in(&sandbox, "web", "--format json").places(), ["error old/a.ts:1"]);
    sandbox.write("lax.yaml", "handlers: {pre_tool_use: {qa_suppression: {mode: warn}}}");
    assert_eq!([scan(&sandbox, "--config lax.yaml").code, scan(&sandbox, "--config lax.yaml --strict").code], [0, 1]);
}

#[test]
fn a_mistake_on_the_command_line_or_in_the_config_is_exit_2() {
    let sandbox = project();
    scan(&sandbox, "missing.py").assert_failed_with("missing.py");
    scan(&sandbox, "--config missing.yaml").assert_failed_with("missing.yaml");
    scan(&sandbox, "--check nothing").assert_failed_with("qa_suppression");
    scan(&sandbox, "--language cobol").assert_failed_with("python");
    scan(&sandbox, "--output no/such/report.json").assert_failed_with("no/such");
    scan(sandbox.configure("handlers: ["), "").assert_failed_with("hooks-daemon.yaml");
}

#[test]
fn standard_input_is_judged_under_the_given_name() {
    let sandbox = project();
    let mut command = sandbox.command("qa-scan");
    command.args(["--format", "json", "--stdin-filename", "new/b.py"]);
    command.stdin(File::open(sandbox.root.join("app.py")).unwrap());
    assert_eq!(Outcome::of(&mut command).places(), ["error new/b.py:1"]);
}

#[test]
fn the_report_goes_to_a_file_while_the_terminal_gets_the_human_form() {
    let sandbox = project();
    let outcome = scan(&sandbox, "--output report.sarif --summary");
    assert!(outcome.stdout.contains("By language") && outcome.stdout.contains("python"), "{}", outcome.stdout);
    assert_eq!(serde_json::from_str::<Value>(&sandbox.read("report.sarif")).unwrap()["version"], "2.1.0");
    let quiet = scan(&sandbox, "--quiet");
    assert_eq!((quiet.code, &*quiet.stdout), (1, ""));
}

#[test]
fn colour_is_for_those_who_ask() {
    let sandbox = project();
    let is_colored = |arguments: &[&str], variables: &[&str]| {
        let variables = variables.iter().map(|name| (name, "1"));
        Outcome::of(sandbox.command("qa-scan").args(arguments).envs(variables)).stdout.contains('\u{1b}')
    };
    assert!(!is_colored(&[], &[]));
    assert!(is_colored(&[], &["CLICOLOR_FORCE"]));
    assert!(!is_colored(&[], &["CLICOLOR_FORCE", "NO_COLOR"]));
    assert!(is_colored(&["--color", "always"], &["NO_COLOR"]));
}

#[test]
fn a_closed_pipe_is_silent() {
    let (reader, writer) = std::io::pipe().unwrap();
    drop(reader);
    let sandbox = Sandbox::new();
    sandbox.write("app.py", OLD);
    let outcome = Outcome::of(sandbox.command("qa-scan").stdout(writer));
    assert_eq!((outcome.code, &*outcome.stderr), (1, ""));
}
