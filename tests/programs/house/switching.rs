//! Installing, over nothing and over the Python daemon.

use super::*;

fn settings(sandbox: &Sandbox) -> Value {
    serde_json::from_str(&sandbox.read(".claude/settings.json")).unwrap()
}

fn script(name: &str) -> Value {
    json!({"type": "command", "command": format!("\"$CLAUDE_PROJECT_DIR\"/.claude/hooks/{name}")})
}

#[test]
fn a_fresh_install_writes_a_short_config_and_is_undone_whole() {
    let sandbox = Sandbox::new();
    assert!(cli(&sandbox, &["install"]).0);
    let config = sandbox.read(".claude/hooks-daemon.yaml");
    let schema = config.lines().next().unwrap().strip_prefix("# yaml-language-server: $schema=").unwrap();
    assert!(config.lines().count() < 20 && sandbox.read(&format!(".claude/{schema}")).contains("qa_suppression"));
    assert!(settings(&sandbox)["hooks"]["PermissionRequest"].is_null() && settings(&sandbox)["statusLine"].is_null());
    assert!(cli(&sandbox, &["uninstall"]).0);
    assert!(!sandbox.root.join(".claude").exists());
}

#[test]
fn the_python_daemon_is_replaced_and_put_back() {
    let sandbox = Sandbox::new();
    let own = json!({"type": "command", "command": "./mine.sh"});
    let original = json!({
        "plansDirectory": "./CLAUDE/Plan",
        "statusLine": script("status-line"),
        "hooks": {
            "PreToolUse": [{"hooks": [script("pre-tool-use")]}, {"matcher": "Bash", "hooks": [own]}],
            "Stop": [{"hooks": [script("stop"), own]}],
            "Notification": [{"hooks": [script("notification")]}],
        },
    });
    let config = "handlers: {pre_tool_use: {git_stash: {enabled: true}}, status_line: {git_branch, usage_tracking}}\n";
    sandbox.configure(config).write(".claude/init.sh", "").write(".claude/hooks/stop", "").write("CLAUDE.md", "Ours.");
    sandbox.write(".claude/settings.json", format!("{original:#}\n")).commit();

    let (succeeded, text) = cli(&sandbox, &["install"]);
    assert!(succeeded && !text.contains("  git_stash"), "{text}");
    assert_has(&text, &["Python daemon", "  npm_command", "  protected_files", "usage_tracking` has no effect"]);
    let now = settings(&sandbox);
    assert!(!now.to_string().contains(".claude/hooks/") && now.to_string().matches("mine.sh").count() == 2, "{now:#}");
    assert_eq!([&now["statusLine"]["command"], &now["plansDirectory"]], ["hooks-forward", "./CLAUDE/Plan"]);
    assert_eq!(git(&sandbox, &["diff", "--name-only"]), ".claude/settings.json\n");

    assert!(cli(&sandbox, &["install"]).0 && settings(&sandbox) == now);
    assert!(cli(&sandbox, &["uninstall"]).0);
    assert_eq!(git(&sandbox, &["status", "--porcelain"]), "", "{:#}", settings(&sandbox));
}

#[test]
fn a_users_own_script_of_the_same_name_stays() {
    let sandbox = project("status_line", "git_branch");
    let original = json!({"statusLine": script("status-line"), "hooks": {"Stop": [{"hooks": [script("stop")]}]}});
    sandbox.write(".claude/hooks/stop", "echo mine").write(".claude/settings.json", original.to_string());
    assert!(cli(&sandbox, &["install"]).0);
    assert_eq!(settings(&sandbox).to_string().matches(".claude/hooks/").count(), 2);
}
