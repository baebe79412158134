use std::os::unix::fs::symlink;

use serde_json::json;

use super::bash;
use crate::sandbox::Sandbox;

fn project() -> Sandbox {
    let sandbox = Sandbox::new();
    let hook = json!({"type": "command", "command": "$CLAUDE_PROJECT_DIR/.claude/hooks/guard.sh"});
    sandbox.write(".claude/settings.json", json!({"hooks": {"PreToolUse": [{"hooks": [hook]}]}}).to_string());
    for file in [
        "src/app.py",
        "notes.txt",
        "docs/a.md",
        "Cargo.lock",
        ".env.example",
        ".env.test",
        ".githooks/pre-commit",
        ".claude/hooks/guard.sh",
    ] {
        sandbox.write(file, "# text\n");
    }
    sandbox.write(".npmrc", "save-exact=true\n").configure("version: '2.0'\n").commit();
    sandbox.git(&["branch", "docs"]);
    sandbox.write(".env", "A=1\n").write("src/app.py", "# the user's change\n");
    symlink(".env", sandbox.root.join("link-to-env")).unwrap();
    symlink(&sandbox.home, sandbox.root.join("outside")).unwrap();
    sandbox
}

#[test]
fn labelled_commands_get_their_verdicts() {
    let sandbox = project();
    let (mut verdict, mut handler) = ("", "");
    let mut wrong = Vec::new();
    for line in include_str!("../../../corpus/safety-commands.txt")
        .lines()
        .filter(|line| !line.is_empty() && !line.starts_with('#'))
    {
        if let Some(heading) = line.strip_prefix('[').and_then(|line| line.strip_suffix(']')) {
            (verdict, handler) = heading.split_once(' ').unwrap_or((heading, ""));
            continue;
        }
        let answer = sandbox.forward(&bash(&sandbox, &line.replace('⏎', "\n")));
        if answer.decision() != verdict || !answer.reason().contains(handler) {
            wrong.push(format!(
                "{line}\n    wanted {verdict} {handler}, got {} {}",
                answer.decision(),
                answer.reason()
            ));
        }
    }
    assert!(wrong.is_empty(), "{}", wrong.join("\n"));
}

#[test]
fn every_shell_event_is_judged() {
    let sandbox = project();
    let mut skill = bash(&sandbox, "git stash clear");
    skill["hook_event_name"] = "PreSkillShellCommand".into();
    for event in [skill, sandbox.tool_call("Monitor", json!({"command": "git stash clear"}))] {
        assert_eq!(sandbox.handle(&event).decision(), "deny");
    }
}

#[test]
fn nesting_past_the_limit_asks() {
    let sandbox = project();
    let answer = sandbox.handle(&bash(&sandbox, &format!("{}true{}", "echo $(".repeat(70), ")".repeat(70))));
    assert_eq!(answer.decision(), "ask");
    assert!(answer.reason().contains("64 levels"), "{answer:?}");
}

#[test]
fn a_file_that_only_the_session_changed_may_be_restored() {
    let sandbox = project();
    for (file, expected) in [("notes.txt", "pass"), ("src/app.py", "deny")] {
        sandbox.handle(&sandbox.write_call(file, "# the session's change\n"));
        sandbox.write(file, "# the session's change\n");
        assert_eq!(sandbox.handle(&bash(&sandbox, &format!("git restore {file}"))).decision(), expected);
    }
    assert_eq!(sandbox.handle(&bash(&sandbox, "git checkout .")).decision(), "deny");
    sandbox.write("notes.txt", "# the session's change\n# and the user's\n");
    assert_eq!(sandbox.handle(&bash(&sandbox, "git restore notes.txt")).decision(), "deny");
}

#[test]
fn a_side_of_a_conflict_may_be_taken() {
    let sandbox = project();
    sandbox.write("notes.txt", "ours\n").commit();
    sandbox.git(&["checkout", "-q", "docs"]);
    sandbox.write("notes.txt", "theirs\n").commit();
    assert!(
        !sandbox.run("git", &["-c", "user.name=t", "-c", "user.email=t@example.com", "merge", "work"]).status.success()
    );
    assert_eq!(sandbox.handle(&bash(&sandbox, "git checkout --theirs notes.txt")).decision(), "pass");
    assert_eq!(sandbox.handle(&bash(&sandbox, "git checkout HEAD notes.txt")).decision(), "deny");
}

#[test]
fn protected_files_hold_for_every_tool_and_take_options() {
    let sandbox = project();
    sandbox.configure("handlers: {pre_tool_use: {protected_files: {patterns: [vault/, ~/diary], writable: [src], exclude: [fake.key]}}}");
    let read = |path: &str| sandbox.tool_call("Read", json!({"file_path": sandbox.root.join(path)}));
    for (event, expected) in [
        (read("link-to-env"), "deny"),
        (read("vault/a.txt"), "deny"),
        (read("outside/diary"), "deny"),
        (read("tests/fake.key"), "pass"),
        (read("docs/a.md"), "pass"),
        (sandbox.tool_call("Grep", json!({"pattern": "A", "path": ".env"})), "deny"),
        (sandbox.tool_call("mcp__files__read", json!({"paths": ["notes.txt", "~/.netrc"]})), "deny"),
        (sandbox.write_call("src/a.txt", ""), "pass"),
        (sandbox.write_call("docs/a.md", ""), "deny"),
        (bash(&sandbox, "echo x > docs/a.md"), "deny"),
        (bash(&sandbox, "echo x > /tmp/a.md 2>/dev/stderr"), "pass"),
    ] {
        assert_eq!(sandbox.handle(&event).decision(), expected, "{}", event["tool_input"]);
    }
}

#[test]
fn the_streams_of_a_command_are_not_those_of_the_guard() {
    let sandbox = project();
    sandbox.configure("handlers: {pre_tool_use: {protected_files: {writable: [src]}}}").write("src/a.txt", "");
    std::os::unix::fs::symlink("/dev/stderr", sandbox.root.join("src/log")).unwrap();
    for stream in ["/dev/stderr", "/dev/fd/2", "/proc/self/fd/2", "src/log"] {
        let mut handle = sandbox.command("hooks-daemon");
        handle.arg("handle").stderr(std::fs::File::create(sandbox.home.join(".netrc")).unwrap());
        let event = bash(&sandbox, &format!("echo x > {stream}")).to_string();
        assert_eq!(crate::sandbox::Answer::from(&mut handle, event.as_bytes()).decision(), "pass", "{stream}");
    }
}

#[test]
fn sed_and_pipe_options_apply() {
    let sandbox = project();
    sandbox.configure(
        "handlers: {pre_tool_use: {sed_blocker: {blocking_mode: strict}, \
         pipe_blocker: {extra_whitelist: ['^make -n'], extra_blacklist: ['^slow'], languages: [python]}}}",
    );
    for (event, expected) in [
        (sandbox.write_call("run.sh", "cat a | sed s/a/b/\n"), "deny"),
        (sandbox.write_call("run.sh", "# sed is not used\n"), "pass"),
        (bash(&sandbox, "cat a | sed s/a/b/"), "pass"),
        (bash(&sandbox, "make -n | head; cargo test | tail"), "pass"),
        (bash(&sandbox, "slow | head"), "deny"),
        (bash(&sandbox, "pytest | head"), "deny"),
    ] {
        assert_eq!(sandbox.handle(&event).decision(), expected, "{}", event["tool_input"]);
    }
}

#[test]
fn a_new_key_is_refused_and_never_repeated() {
    let sandbox = project();
    let key = format!("ghp_{}", "a1B2c3".repeat(6));
    let events = [
        sandbox.write_call("docs/a.md", &key),
        bash(&sandbox, &format!("k={key}; printf 'token: %s\\n' \"$k\" >> docs/a.md")),
        bash(&sandbox, &format!("echo {key} > /tmp/k && mv /tmp/k docs/b.md")),
    ];
    for event in &events {
        let answer = sandbox.handle(event);
        assert!(
            answer.reason().contains("[hardcoded_secrets] docs/") && !answer.0.to_string().contains(&key),
            "{answer:?}"
        );
    }
    sandbox.write("docs/a.md", &key);
    assert_eq!(sandbox.handle(&sandbox.write_call("docs/a.md", &format!("# Title\n{key}"))).decision(), "pass");
    assert_eq!(sandbox.handle(&bash(&sandbox, "mv docs/a.md docs/b.md; mv docs guide")).decision(), "pass");
}

#[test]
fn a_worktree_is_known_wherever_it_lies() {
    let sandbox = project();
    sandbox.git(&["worktree", "add", "-q", "../side", "docs"]);
    let decision = |command| sandbox.handle(&bash(&sandbox, command)).decision().to_owned();
    assert_eq!([decision("cp ../side/notes.txt ."), decision("cp notes.txt ../side/")], ["deny", "pass"]);
}

#[test]
fn a_file_tool_may_not_change_the_git_hooks() {
    let sandbox = project();
    let decision = |path, text: &str| sandbox.handle(&sandbox.write_call(path, text)).decision().to_owned();
    let config = sandbox.read(".git/config");
    assert_eq!(decision(".git/hooks/pre-commit", "exit 0\n"), "deny");
    assert_eq!(decision(".git/config", &format!("{config}[core]\nhooksPath = /dev/null\n")), "deny");
    assert_eq!(decision(".git/config", &format!("{config}[pull]\nrebase = true\n")), "pass");
}
