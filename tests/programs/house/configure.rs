//! The config file, and the commands that show and change it.

use super::*;

fn report(sandbox: &Sandbox, arguments: &[&str]) -> (bool, Value) {
    let (succeeded, text) = cli(sandbox, arguments);
    (succeeded, serde_json::from_str(&text).unwrap())
}

fn names_in_force(sandbox: &Sandbox, event: &str) -> Vec<String> {
    let handlers = report(sandbox, &["handlers", "--json"]).1;
    handlers[event]
        .as_array()
        .into_iter()
        .flatten()
        .map(|handler| handler["name"].as_str().unwrap().to_owned())
        .collect()
}

#[test]
fn the_python_daemons_keys_are_accepted_with_a_note() {
    let sandbox = Sandbox::new();
    sandbox.configure(
        "version: 1.0
settings: {logging_level: DEBUG, log_file: x.log}
daemon: {idle_timeout_seconds: 60, strict_mode: true, input_validation: {enabled: true}, languages: [Python, Secrets]}
handlers:
  pre_tool_use:
    hello_world_pre_tool_use: {enabled: false}
    daemon_location_guard: {enabled: true, priority: 11}
    git_stash: {priority: 100, escape_hatch: x, options: {mode: warn}}
    markdown_organization: {enabled: false, options: {track_plans_in_project: plans, plan_workflow_docs: null}}
  session_start: {enabled: false}
plugins: {paths: [], plugins: []}
pseudo_events: {nitpick: {triggers: ['stop:1/1']}}
",
    );
    let (is_valid, result) = report(&sandbox, &["config-validate", ".claude/hooks-daemon.yaml"]);
    assert!(is_valid && result["warnings"].as_array().unwrap().len() == 7, "{result:#}");
    let config = report(&sandbox, &["config", "--json"]).1;
    assert_eq!([&config["daemon"]["log_level"], &config["plan_workflow"]["directory"]], ["DEBUG", "plans"]);
    let answer = bash(&sandbox, "git stash");
    assert!(
        answer.decision() == "pass" && answer.context().contains("stash") && answer.message().is_empty(),
        "{answer:?}"
    );
}

#[test]
fn a_fault_makes_the_file_invalid_and_is_named() {
    let sandbox = Sandbox::new();
    for (config, error) in [
        ("handlers: {pre_tool_use: {destructive_gti: {enabled: true}}}", "did you mean `destructive_git`"),
        ("handlers: {pre_tool_us: {}}", "did you mean `pre_tool_use`"),
        ("handlers: {stop: {git_stash: true}}", "belongs under `handlers.pre_tool_use`"),
        ("handlers: {stop: {quality_gate: {enabled: false, timeout: soon}}}", "quality_gate.timeout"),
        ("daemon: {log_level: LOUD}", "daemon.log_level"),
        ("pseudo_events: {nitpick: {triggers: ['stop:2/1']}}", "stop:2/1"),
        ("version: '2.0'\nhandlers: [\n", "line 2"),
        ("version: two", "`version` must be like"),
        ("required_version: 1.2", "a quoted range"),
        ("handlers: {stop: [a]}", "`handlers.stop` must be a mapping"),
        ("daemon: {languages: [pyton]}", "unknown language `pyton`"),
        ("project_handlers: {timeout_seconds: 0}", "must be from 0.01"),
        ("handlers: {stop: {run_command: {commands: ls}}}", "run_command.commands`"),
        ("handlers: {stop: {run_command: [{name: a}]}}", "missing field `command`"),
        ("handlers: {post_tool_use: {format_on_edit: {commands: {'*.a': 1}}}}", "must be a string"),
        ("handlers: {post_tool_use: {lint_on_edit: {command_overrides: {Cobol: {}}}}}", "unknown language `Cobol`"),
    ] {
        let (is_valid, result) = report(sandbox.configure(config), &["config-validate"]);
        assert!(!is_valid && result["valid"] == false, "{config}");
        assert_has(result["errors"][0].as_str().unwrap(), &[error]);
    }
    assert!(!cli(&sandbox, &["config-validate", "absent.yaml"]).0);
}

#[test]
fn tags_choose_among_handlers_that_do_not_say_enabled() {
    let sandbox =
        project("pre_tool_use", "british_english: {enabled: true}, gh_pr_comments, git_stash, enable_tags: [safety]");
    let names = names_in_force(&sandbox, "PreToolUse");
    let is_on = ["british_english", "git_stash", "destructive_git", "gh_pr_comments", "web_search_year"];
    assert_eq!(is_on.map(|name| names.contains(&name.to_owned())), [true, true, true, false, false]);
}

#[test]
fn the_shown_config_puts_the_same_handlers_in_force() {
    let sandbox = project("stop", "quality_gate: {command: 'make: test'}, run_command: [date]");
    let before = report(&sandbox, &["handlers", "--json"]);
    sandbox.configure(&cli(&sandbox, &["config"]).1);
    assert!(cli(&sandbox, &["config-validate"]).0);
    assert_eq!(report(&sandbox, &["handlers", "--json"]), before);
}

#[test]
fn enable_keeps_comments_and_registers_the_event() {
    let sandbox = Sandbox::new();
    let config = "# Ours.\nhandlers:\n  stop: # At the end.\n    quality_gate: {enabled: false} # Too slow.\n";
    assert!(cli(sandbox.configure(config), &["install"]).0);
    assert!(cli(&sandbox, &["enable", "quality-gate"]).0);
    assert_eq!(sandbox.read(".claude/hooks-daemon.yaml"), config.replace("false", "true"));
    assert!(cli(&sandbox, &["enable", "quality_gate", "--set", "command=false", "--set", "timeout=100"]).0);
    assert_eq!(send(&sandbox, "Stop", json!({})).decision(), "deny");
    let settings: Value = serde_json::from_str(&sandbox.read(".claude/settings.json")).unwrap();
    assert!(settings["hooks"]["Stop"][0]["hooks"][0]["timeout"].as_u64() > Some(100));

    let before = sandbox.read(".claude/hooks-daemon.yaml");
    for (arguments, error) in
        [(&["enable", "qualty_gate"][..], "did you mean"), (&["enable", "direnv", "--set", "a=1"], "unknown key")]
    {
        let (succeeded, text) = cli(&sandbox, arguments);
        assert!(!succeeded && text.contains(error), "{text}");
    }
    assert_eq!(sandbox.read(".claude/hooks-daemon.yaml"), before);
    assert!(cli(&sandbox, &["disable", "quality_gate"]).0);
    assert!(!names_in_force(&sandbox, "Stop").contains(&"quality_gate".to_owned()));
}

#[test]
fn every_handler_can_be_enabled_from_either_starter() {
    let names: Vec<_> = hooks_daemon::registry::all().map(|meta| meta.name).collect();
    for arguments in [&["init-config"][..], &["init-config", "--minimal"]] {
        let sandbox = Sandbox::new();
        let defaults = report(&sandbox, &["handlers", "--json"]);
        assert!(cli(&sandbox, arguments).0 && !cli(&sandbox, arguments).0);
        assert_eq!(report(&sandbox, &["handlers", "--json"]), defaults);
        let (succeeded, text) = cli(&sandbox, &[&["enable"], &names[..]].concat());
        assert!(succeeded && text.matches(" is on. ").count() == names.len(), "{text}");
        assert!(cli(&sandbox, &["config-validate"]).0);
    }
}

#[test]
fn health_and_generated_docs_follow_the_config() {
    let sandbox = project("pre_tool_use", "git_stash");
    assert!(!cli(&sandbox, &["health"]).0);
    assert!(cli(&sandbox, &["start"]).0 && cli(&sandbox, &["health"]).0 && cli(&sandbox, &["generate-docs"]).0);
    let page = sandbox.read(".claude/HOOKS-DAEMON.md");
    assert!(page.contains("| 20 | `git_stash` | deny |") && !page.contains("npm_command"), "{page}");
    let (is_healthy, text) = cli(sandbox.configure("deamon: {}"), &["health"]);
    assert!(!is_healthy && text.contains("DEGRADED"));
}

#[test]
fn a_projects_own_handlers_are_listed_and_switched() {
    let sandbox = Sandbox::new();
    assert!(
        cli(
            sandbox.configure("rules: [{name: no_publish, command: npm publish, message: No.}]\n"),
            &["init-project-handlers"]
        )
        .0
    );
    let own = || {
        let names = names_in_force(&sandbox, "PreToolUse").into_iter();
        names.filter(|name| hooks_daemon::registry::find(name).is_none()).collect::<Vec<_>>()
    };
    let names = own();
    assert_eq!(names.len(), 2, "{names:?}");
    for (command, expected) in [("disable", &[][..]), ("enable", &names)] {
        let (succeeded, text) = cli(&sandbox, &[command, &names[0], &names[1]]);
        assert!(succeeded && !text.contains("stays"), "{text}");
        assert_eq!(own(), expected);
    }
}

#[test]
fn overridden_legacy_keys_are_noted() {
    let sandbox = Sandbox::new();
    sandbox.configure(
        "plugins: [a.py]\nplan_workflow: {directory: plans}\n\
         handlers: {pre_tool_use: {plan_number_helper: {track_plans_in_project: old}}}",
    );
    assert_has(&cli(&sandbox, &["config"]).1, &["# Note: `plugins`", "section overrides it", "directory: plans"]);
}

#[test]
fn the_listing_and_the_schema_know_what_is_off() {
    let sandbox = Sandbox::new();
    sandbox.configure(
        "rules: [{name: own, message: No., command: make}]\nhandlers: {pre_tool_use: {own: false, typo: true}}",
    );
    let mode_of_stash = |arguments: &[&str]| {
        let listing = cli(&sandbox, arguments).1;
        assert_has(&listing, &["PreToolUse (handlers.pre_tool_use)", "destructive_git", "Config: unknown key"]);
        listing.lines().find(|line| line.contains(" git_stash ")).map(|line| line.trim()[..3].to_owned())
    };
    assert_eq!([mode_of_stash(&["handlers"]), mode_of_stash(&["handlers", "--all"])], [None, Some("off".into())]);
    let schema = report(&sandbox, &["schema"]).1;
    let names = &schema["properties"]["handlers"]["properties"]["pre_tool_use"]["properties"];
    assert!(names["own"].is_object() && names["typo"].is_null());
    assert_has(&cli(&sandbox, &["explain", "own"]).1, &["State: off", "enabled: false  (under `handlers`"]);
    assert_has(&cli(&sandbox, &["status"]).1, &["Config: unknown key"]);
}

#[test]
fn a_handlers_state_comes_with_its_cause() {
    let sandbox = project("pre_tool_use", "git_stash: false, british_english: {}, disable_tags: [tdd]");
    for (name, cause) in
        [("git_stash", "off (from "), ("british_english", "on (named in "), ("tdd_enforcement", "off (left out by")]
    {
        assert_has(&cli(&sandbox, &["explain", name]).1, &[cause]);
    }
    assert_has(&cli(&sandbox, &["enable", "git_stash", "--user"]).1, &["git_stash stays off here"]);
    assert_has(&cli(&sandbox, &["enable", "zzz"]).1, &["there is no handler `zzz`;"]);
}

#[test]
fn a_mode_may_have_any_case() {
    let sandbox = Sandbox::new();
    sandbox.configure("rules: [{name: own, message: No., command: make, mode: ASK}]\nhandlers: {pre_tool_use: {git_stash: {mode: Ask}}}");
    assert_eq!([bash(&sandbox, "make").decision(), bash(&sandbox, "git stash").decision()], ["ask"; 2]);
}
