//! Session starts, prompts, compaction and logs.

use std::os::unix::fs::PermissionsExt;
use std::time::{Duration, Instant};

use super::*;

fn start(sandbox: &Sandbox) -> Answer {
    send(sandbox, "SessionStart.startup", json!({}))
}

fn prompt(sandbox: &Sandbox, changes: Value) -> String {
    send(sandbox, "UserPromptSubmit", changes).context().to_owned()
}

fn mode(path: &Path) -> u32 {
    path.metadata().unwrap().permissions().mode() & 0o777
}

#[test]
fn git_status_comes_with_each_prompt_and_is_capped() {
    let sandbox = Sandbox::new();
    sandbox.commit();
    assert_has(&prompt(&sandbox, json!({})), &["branch work", "clean"]);
    (0..500).for_each(|number| _ = sandbox.write(&format!("{number:03}.txt"), ""));
    let context = prompt(&sandbox, json!({}));
    assert_has(&context, &["?? 000.txt", "and 470 more"]);
    assert!(context.len() < 1000);
}

#[test]
fn a_container_is_announced_from_its_score() {
    let signs = [("container", "podman"), ("DEVCONTAINER", "true")];
    let context = |options: &str| {
        let sandbox = project("session_start", &format!("yolo_container_detection: {{{options}}}"));
        send_with(&sandbox, &signs, "SessionStart.startup", json!({})).context().to_owned()
    };
    assert_has(&context(""), &["container (confidence score", "DEVCONTAINER", "install"]);
    assert!(context("show_detailed_indicators: false, show_workflow_tips: false").ends_with(")."));
    assert_eq!(context("min_confidence_score: 99"), "");
}

#[test]
fn the_checkers_report_on_a_new_session_and_write_nothing() {
    let names = "hook_registration_checker, optimal_config_checker, git_filemode_checker, gitignore_safety_checker, \
                 suggest_status_line";
    let sandbox = project("session_start", names);
    sandbox.git(&["config", "core.fileMode", "false"]);
    let parts = ["send no event", "effortLevel", "core.fileMode", ".claude/worktrees/", "statusLine"];
    assert_has(start(&sandbox).context(), &parts);
    assert!(!sandbox.home.join(".claude").exists());
    assert_eq!(send(&sandbox, "SessionStart.compact", json!({})).message(), "");

    let own = json!({"Stop": [{"hooks": [{"type": "command", "command": "true"}]}]});
    let settings = json!({"effortLevel": "high", "statusLine": {"type": "command", "command": "date"}, "hooks": own});
    sandbox.write(".claude/settings.json", settings.to_string()).write(".gitignore", "worktrees\n");
    sandbox.git(&["config", "core.fileMode", "true"]);
    assert!(cli(&sandbox, &["install"]).0);
    let answer = start(&sandbox);
    assert!(
        parts.iter().all(|part| !answer.message().contains(part)) && !answer.message().contains("install"),
        "{answer:?}"
    );
}

#[test]
fn a_newer_tag_is_announced_and_the_answer_is_kept() {
    let releases = Sandbox::new();
    releases.commit();
    ["v0.0.1", "v9.0.0", "v10.0.0", "v11.0.0-rc1"].iter().for_each(|tag| releases.git(&["tag", tag]));
    let sandbox = project("session_start", &format!("version_check: {{repository: {}}}", json!(releases.root)));
    // A busy machine may overrun the short time that a session is made to wait.
    assert!((0..20).any(|_| start(&sandbox).message().contains("v10.0.0 is out")));
    releases.git(&["tag", "v12.0.0"]);
    assert_has(start(&sandbox).message(), &["v10.0.0"]);
}

#[test]
fn a_slow_repository_is_asked_in_the_background() {
    let sandbox = project("session_start", "version_check: {repository: 'gated::releases'}");
    // Git runs this in place of a network transport.
    let refs = format!("{} refs/tags/v9.0.0", "1".repeat(40));
    let wait = "for i in $(seq 200); do [ -e open ] && break; sleep 0.05; done";
    program(
        &sandbox,
        "git-remote-gated",
        &format!("read _; printf 'fetch\\n\\n'; read _; {wait}; printf '{refs}\\n\\n'; read _; exit 0"),
    );
    assert!(cli(&sandbox, &["start"]).0);
    let start = || {
        let mut forwarder = sandbox.command(env!("CARGO_BIN_EXE_hooks-forward"));
        forwarder.env("PATH", format!("{}/bin:{}", sandbox.home.display(), std::env::var("PATH").unwrap()));
        Answer::from(&mut forwarder, real(&sandbox, "SessionStart.startup", json!({})).to_string().as_bytes())
    };
    assert_eq!(start().message(), "");
    sandbox.write("open", "");
    let deadline = Instant::now() + Duration::from_secs(20);
    while !start().message().contains("v9.0.0") {
        assert!(Instant::now() < deadline);
        std::thread::sleep(Duration::from_millis(50));
    }
}

#[test]
fn a_workflow_outlasts_a_compaction() {
    let sandbox = Sandbox::new();
    sandbox.configure(
        "handlers: {pre_compact: {workflow_state_pre_compact}, session_start: {workflow_state_restoration}}",
    );
    let compact = || {
        assert_eq!(send(&sandbox, "PreCompact", json!({})).0, Value::Null);
        send(&sandbox, "SessionStart.compact", json!({})).context().to_owned()
    };
    let plan = "CLAUDE/Plan/00007-cart/PLAN.md";
    sandbox.write(plan, "# Plan 00007: New cart\r\n🔄 In Progress\r\nPhase: 2/5 - Prices\r\nSee CLAUDE/Money.md\r\nRemember: round once\r\n");
    assert_has(&compact(), &["\"New cart\"", "phase 2/5 (Prices)", "@CLAUDE/Money.md", plan, "round once"]);
    compact();
    assert_eq!(sandbox.root.join("untracked/workflow-state/new-cart").read_dir().unwrap().count(), 1);
    assert!(!start(&sandbox).context().contains("cart"));
    sandbox.write(plan, "# Plan 00007: New cart\n✅ Complete\n");
    assert!(!compact().contains("cart"));
}

#[test]
fn archives_are_whole_private_bounded_and_ignored() {
    let sandbox = project("pre_compact", "transcript_archiver: {max_archives: 2}");
    sandbox.write("untracked/notes.txt", "mine").commit();
    for number in 0..4 {
        write_transcript(&sandbox, &[json!({"number": number})]);
        send(&sandbox, "PreCompact", json!({}));
    }
    let directory = sandbox.root.join("untracked/transcripts");
    let files =
        directory.read_dir().unwrap().map(|entry| entry.unwrap().path()).filter(|path| !path.ends_with(".gitignore"));
    let mut archives: Vec<_> = files.map(|path| (std::fs::read_to_string(&path).unwrap(), mode(&path))).collect();
    archives.sort();
    assert_eq!(archives, [2, 3].map(|number| (format!("{{\"number\":{number}}}\n"), 0o600)));
    sandbox.write("untracked/more.txt", "mine");
    assert_eq!(
        (git(&sandbox, &["status", "--porcelain"]).as_str(), mode(&directory)),
        ("?? untracked/more.txt\n", 0o700)
    );
}

#[test]
fn logs_are_masked_private_bounded_and_ignored() {
    let sandbox = Sandbox::new();
    let config = "handlers: {pre_tool_use: {audit_log}, notification: {notification_logger}, subagent_stop: {subagent_completion_logger}}";
    sandbox.configure(config).commit();
    let log = |name: &str| sandbox.read(&format!("untracked/logs/hooks/{name}.jsonl"));
    bash(&sandbox, "API_TOKEN=hunter2 make");
    bash(&sandbox, "git reset --hard");
    assert_has(&log("commands"), &[r#""command":"API_TOKEN=*** make","decision":"pass""#, r#""decision":"deny""#]);
    send(&sandbox, "SubagentStop", json!({}));
    assert_has(&log("subagent_completions"), &["Three files.", "timestamp"]);
    sandbox.write("untracked/logs/hooks/notifications.jsonl", " ".repeat(3 << 20));
    send(&sandbox, "SessionEnd", json!({"hook_event_name": "Notification", "message": "Waiting"}));
    assert!(log("notifications").starts_with('{') && log("notifications").contains("Waiting"));
    assert_eq!(mode(&sandbox.root.join("untracked/logs/hooks/commands.jsonl")), 0o600);
    assert_eq!(git(&sandbox, &["status", "--porcelain"]), "");
}

#[test]
fn cleanup_deletes_only_its_own_files() {
    let sandbox = project("session_end", "cleanup");
    sandbox.write("untracked/temp/hooks/a", "").write("untracked/temp/hooks/kept/b", "");
    send(&sandbox, "SessionEnd", json!({}));
    let hooks = sandbox.root.join("untracked/temp/hooks");
    assert!(!hooks.join("a").exists() && hooks.join("kept/b").exists());

    std::fs::rename(hooks.join("kept"), sandbox.root.join("src")).unwrap();
    std::fs::remove_dir(&hooks).unwrap();
    std::os::unix::fs::symlink("../../src", &hooks).unwrap();
    send(&sandbox, "SessionEnd", json!({}));
    assert!(sandbox.root.join("src/b").exists());
}

#[test]
fn chosen_context_arrives_at_its_moment() {
    let sandbox = Sandbox::new();
    sandbox.write("NOTES.md", "Money is in pence.").configure(
        "handlers:
          session_start: {recent_commits, compaction_context: {files: NOTES.md}}
          user_prompt_submit: {prompt_context: {text: Be brief., files: [GONE.md]}}
          pre_tool_use: {first_use_note: {notes: {Bash: Use bin/., 'mcp__*': Ask first.}}}",
    );
    sandbox.commit();
    let context = start(&sandbox).context().to_owned();
    assert!(context.contains("Recent commits:") && context.contains(" work") && !context.contains("pence"));
    assert_has(send(&sandbox, "SessionStart.compact", json!({})).context(), &["Money is in pence."]);
    let answer = send(&sandbox, "UserPromptSubmit", json!({}));
    assert!(answer.context().contains("Be brief.") && answer.message().contains("GONE.md"));
    assert_eq!([bash(&sandbox, "ls").context(), bash(&sandbox, "ls").context()], ["Use bin/.", ""]);
    assert_eq!(send(&sandbox, "PreToolUse.mcp", json!({})).context(), "Ask first.");
}

#[test]
fn direnv_appends_to_the_environment_file() {
    let sandbox = project("session_start", "direnv");
    program(&sandbox, "direnv", "echo \"export ASKED='$*'\"");
    let file = sandbox.write("env", "export FIRST=1").root.join("env");
    send_with(&sandbox, &[("CLAUDE_ENV_FILE", file.to_str().unwrap())], "SessionStart.startup", json!({}));
    assert_has(&sandbox.read("env"), &["export FIRST=1\nexport ASKED='export bash'"]);
}

#[test]
fn nudges_are_for_long_prompts_and_spaced_out() {
    let sandbox =
        project("user_prompt_submit", "git_context_injector: false, critical_thinking_advisory: {probability: 1}");
    assert_eq!(prompt(&sandbox, json!({"prompt": "short"})), "");
    let nudged = [(); 4].map(|()| !prompt(&sandbox, json!({"prompt": "long ".repeat(20)})).is_empty());
    assert_eq!(nudged, [true, false, false, true]);
}

#[test]
fn only_the_first_prompt_after_a_clear_is_hurried() {
    let sandbox = project("user_prompt_submit", "git_context_injector: false, post_clear_auto_execute");
    send(&sandbox, "SessionStart.clear", json!({"session_id": "cleared"}));
    send(&sandbox, "SessionStart.startup", json!({"session_id": "new"}));
    let hurried =
        ["new", "cleared", "new", "cleared"].map(|id| !prompt(&sandbox, json!({"session_id": id})).is_empty());
    assert_eq!(hurried, [false, true, false, false]);
}

#[test]
fn a_notification_reaches_the_desktop_as_text() {
    let sandbox = project("notification", "desktop_notifications");
    ["notify-send", "osascript"].iter().for_each(|name| program(&sandbox, name, "printf '<%s>' \"$@\" >> shown"));
    send(&sandbox, "SessionEnd", json!({"hook_event_name": "Notification", "message": "-x \"$(id)\""}));
    send(&sandbox, "Stop", json!({}));
    assert_has(&sandbox.read("shown"), &["<--><Claude Code: app><-x \"$(id)\">", "has finished"]);
}

#[test]
fn a_session_without_a_saved_workflow_gets_the_newest() {
    let sandbox = project("session_start", "workflow_state_restoration");
    sandbox.write("untracked/workflow-state/release/state-release-1.json", r#"{"workflow": "Release"}"#);
    assert_has(send(&sandbox, "SessionStart.compact", json!({})).context(), &["the workflow \"Release\""]);
}

#[test]
fn a_blocked_envrc_is_reported() {
    let sandbox = project("session_start", "direnv");
    program(&sandbox, "direnv", "printf '\\033[31m.envrc is blocked' >&2; exit 1");
    let answer = send_with(&sandbox, &[("CLAUDE_ENV_FILE", "env")], "SessionStart.startup", json!({}));
    assert_has(answer.message(), &["direnv loaded nothing. .envrc is blocked"]);
}

#[test]
fn faulty_registrations_are_reported() {
    let sandbox = project("session_start", "hook_registration_checker");
    let entry = |command: &str| json!({"hooks": [{"type": "command", "command": command}]});
    let hooks = json!({"Stop": [entry("hooks-forward"), entry("hooks-forward"), entry(".claude/hooks/stop")]});
    sandbox.write(".claude/init.sh", "").write(".claude/settings.json", json!({"hooks": hooks}).to_string());
    assert_has(start(&sandbox).context(), &["still run the Python daemon", "more than once for Stop"]);
    sandbox.write(".claude/settings.json", r#"{"hooks": []}"#);
    assert_has(start(&sandbox).context(), &["a broken settings file", "must map each event to a list"]);
}
