use serde_json::json;

use crate::sandbox::Sandbox;

#[track_caller]
fn check(path: &str, rows: &[(&str, &str, &str)]) {
    let sandbox = Sandbox::new();
    for (before, after, expected) in rows {
        let answer = sandbox.write(path, before).handle(&sandbox.write_call(path, after));
        assert_eq!(answer.decision(), *expected, "{before} to {after}: {answer:?}");
    }
}

#[test]
fn the_config_is_judged_by_direction() {
    let config = |settings: &str| format!("handlers: {{pre_tool_use: {{{settings}}}}}");
    let plain = config("");
    for loose in [
        config("sed_blocker: false"),
        config("destructive_git: {mode: ask}"),
        config("sed_blocker: {options: {exclude: [src]}}"),
        config("pipe_blocker: {extra_whitelist: [pytest]}"),
        config("disable_tags: [git]"),
        config("own_handler: {enabled: false}"),
        "daemon: {default_mode: unattended}".to_owned(),
        "project_handlers: {enabled: false}".to_owned(),
    ] {
        check(".claude/hooks-daemon.yaml", &[(&plain, &loose, "ask"), (&loose, &plain, "pass")]);
    }
    for strict in [
        config("sed_blocker: {blocking_mode: strict}"),
        config("protected_files: {patterns: [a]}"),
        config("protected_files: {writable: [.claude]}"),
        "rules: [{name: a, message: b, command: {program: c}}]".to_owned(),
    ] {
        check(".claude/hooks-daemon.yaml", &[(&plain, &strict, "pass"), (&strict, &plain, "ask")]);
    }
    check(
        ".claude/hooks-daemon.yaml",
        &[
            (&plain, "daemon: {log_level: DEBUG}", "pass"),
            (&plain, "rules: [{name: a, mode: approve, command: {program: c}}]", "ask"),
            (&plain, "", "ask"),
            (&plain, "handlers: [", "ask"),
            ("handlers: [", &plain, "pass"),
            ("handlers: [", &config("sed_blocker: false"), "ask"),
        ],
    );
}

#[test]
fn settings_may_change_but_for_their_hooks() {
    let settings = |matcher: &str, command: &str| {
        json!({"hooks": {"PreToolUse": [{"matcher": matcher, "hooks": [{"type": "command", "command": command}]}]}})
            .to_string()
    };
    let guarded = settings("Bash|Edit", "hooks-forward");
    let with = |field: &str| guarded.replacen('{', &format!("{{{field},"), 1);
    check(
        ".claude/settings.json",
        &[
            (&guarded, &with(r#""model": "opus""#), "pass"),
            (&guarded, &settings("*", "hooks-forward"), "pass"),
            ("{}", &guarded, "pass"),
            ("{}", &guarded.replace("PreToolUse", "PermissionRequest"), "ask"),
            (&guarded, &settings("Bash", "hooks-forward"), "ask"),
            (&guarded, &settings("Bash|Edit", "true"), "ask"),
            (&guarded, &with(r#""disableAllHooks": true"#), "ask"),
            (&guarded, &with(r#""env": {"PATH": "/bin"}"#), "ask"),
            (&guarded, &with("/* comment */"), "ask"),
            (&guarded, &with(r#""enabledPlugins": {"hooks-daemon@x": false}"#), "ask"),
            (&with(r#""enabledPlugins": {"hooks-daemon@x": true}"#), &guarded, "ask"),
            (&guarded, &with(r#""enabledPlugins": {"hooks-daemon@x": true, "other@x": false}"#), "pass"),
        ],
    );
}

#[test]
fn the_baseline_may_only_shrink() {
    let (one, two) = (r#"{"files": {"a": ["x"]}}"#, r#"{"files": {"a": ["x", "y"]}}"#);
    check(".qa-baseline.json", &[(one, two, "ask"), (two, one, "pass")]);
}

#[test]
fn a_handler_is_guarded_once_git_holds_it() {
    let sandbox = Sandbox::new();
    sandbox.configure("project_handlers: {enabled: false}");
    let [handler, test, approver] = ["pre_tool_use/a.py", "pre_tool_use/test_a.py", "permission_request/b.py"]
        .map(|file| format!(".claude/project-handlers/{file}"));
    let decision = |path: &str| sandbox.handle(&sandbox.write_call(path, "x = 2\n")).decision().to_owned();
    sandbox.write(&handler, "x = 1\n").write(&test, "x = 1\n");
    assert_eq!([decision(&handler), decision(&approver)], ["pass", "ask"]);
    sandbox.commit();
    assert_eq!([decision(&handler), decision(&test)], ["ask", "pass"]);
}
