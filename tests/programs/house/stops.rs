//! The end of a turn.

use super::*;

fn stop(sandbox: &Sandbox, message: &str) -> Answer {
    send(sandbox, "Stop", json!({"last_assistant_message": message}))
}

fn stop_again(sandbox: &Sandbox) -> Answer {
    send(sandbox, "Stop", json!({"stop_hook_active": true, "last_assistant_message": "It is probably out of scope."}))
}

fn reply(id: &str, block: Value) -> Value {
    json!({"type": "assistant", "message": {"id": id, "content": [block], "usage": {"input_tokens": 100, "output_tokens": 7}}})
}

#[test]
fn a_default_install_lets_the_agent_stop() {
    assert_eq!(stop(&Sandbox::new(), "It is probably done. Should I continue?").0, Value::Null);
}

#[test]
fn auto_continue_takes_the_first_step_that_applies() {
    let sandbox = project("stop", "auto_continue_stop");
    assert_has(stop(&sandbox, "Done.").reason(), &["STOPPING BECAUSE:"]);
    assert_eq!(stop(&sandbox, "Done.\nSTOPPING BECAUSE: nothing is left").decision(), "pass");
    assert_eq!(stop_again(&sandbox).decision(), "pass");

    sandbox.configure("handlers: {stop: {auto_continue_stop: {options: {force_explanation: false}}}}");
    assert_has(stop(&sandbox, "Would you like me to proceed with step two?").reason(), &["Yes, continue"]);
    assert_has(stop(&sandbox, "The build broke. How should I handle this?").reason(), &["Work out the cause"]);
    assert_eq!(stop(&sandbox, "Which database do you use?").decision(), "pass");
    for (output, decision) in [("2 failed, 3 passed", "deny"), ("5 passed, 0 failed", "pass")] {
        let call =
            reply("m", json!({"type": "tool_use", "id": "t", "name": "Bash", "input": {"command": "pytest -q"}}));
        let result = json!({"type": "user", "message": {"content": [{"type": "tool_result", "tool_use_id": "t", "content": output}]}});
        write_transcript(&sandbox, &[call, result]);
        assert_eq!(stop(&sandbox, "STOPPING BECAUSE: done").decision(), decision);
    }
}

#[test]
fn advice_at_a_stop_is_heard_once() {
    let sandbox = project("stop", "hedging_language_detector, dismissive_language_detector, task_completion_checker");
    let answer = stop(&sandbox, "I believe that is a Pre-existing issue. I believe so.");
    assert_has(answer.context(), &["wrote \"i believe\" (uncertainty).", "(not our problem)", "Before you stop"]);
    assert!(!stop(&sandbox, "It is unlikely. Call `probably()`.\n```\nmight be\n```").context().contains("hedging"));
    assert_eq!(stop_again(&sandbox).0, Value::Null);
}

#[test]
fn nitpicks_read_new_messages_on_their_trigger() {
    let sandbox = Sandbox::new();
    sandbox.configure(
        "pseudo_events: {nitpick: {triggers: ['pre_tool_use:1/2'], handlers: {dismissive_language: {enabled: false}}}}",
    );
    write_transcript(&sandbox, &[reply("m", json!({"type": "text", "text": "IIRC that is out of scope."}))]);
    let contexts = [(); 4].map(|()| bash(&sandbox, "ls").context().to_owned());
    assert_eq!(contexts.each_ref().map(|context| context.contains("iirc")), [false, true, false, false]);
    assert!(!contexts[1].contains("scope"));
    assert_has(stop(&sandbox, "Probably.").context(), &["hedging_language_detector"]);
}

#[test]
fn a_reminder_keeps_its_odds_and_its_cooldown() {
    let heard = |options: &str| {
        let sandbox = project("stop", &format!("stop_reminder: {{text: Update the docs., {options}}}"));
        [(); 2].map(|()| stop(&sandbox, "Done.").context().contains("Update the docs."))
    };
    assert_eq!(heard("cooldown_seconds: 600"), [true, false]);
    assert_eq!(heard("cooldown_seconds: 0"), [true, true]);
    assert_eq!(heard("probability: 0"), [false, false]);
}

#[test]
fn the_gate_blocks_while_tests_fail_up_to_its_limit() {
    let sandbox = project("stop", "quality_gate: {max_blocks: 2}");
    sandbox.write("Makefile", "test:\n");
    program(&sandbox, "make", "echo 'one test fails'; test -e fixed");
    assert_has(stop(&sandbox, "Done.").reason(), &["`make test` failed", "one test fails"]);
    assert_eq!(stop_again(&sandbox).decision(), "deny");
    for _ in 0..2 {
        let answer = stop_again(&sandbox);
        assert!(answer.decision() == "pass" && answer.message().contains("after 2 refusals"), "{answer:?}");
    }
    assert_eq!(stop(&sandbox, "A new turn.").decision(), "deny");
    sandbox.write("fixed", "");
    assert_eq!(stop_again(&sandbox).0, Value::Null);
}

#[test]
fn the_summary_counts_each_reply_once() {
    let sandbox = project("stop", "session_summary");
    let write = json!({"type": "tool_use", "name": "Write", "input": {"file_path": sandbox.root.join("a.py")}});
    let entries = [reply("1", json!({"type": "text"})), reply("1", write), reply("2", json!({"type": "text"}))];
    write_transcript(&sandbox, &entries[..2]);
    assert_has(stop(&sandbox, "Done.").message(), &["100 in, 7 out", "Write 1", "edited: a.py"]);
    write_transcript(&sandbox, &entries);
    assert_has(stop(&sandbox, "Done.").message(), &["200 in, 14 out"]);
}

#[test]
fn only_the_agents_files_are_committed() {
    let sandbox = project("stop", "auto_commit, quality_gate: {command: test ! -e .git/red}");
    sandbox.git(&["config", "user.name", "test"]);
    sandbox.git(&["config", "user.email", "test@example.com"]);
    sandbox.write("old.txt", "1").write("both.txt", "1").write("gone.txt", "1").commit();
    sandbox.write("both.txt", "user").write("staged.txt", "user").git(&["add", "staged.txt"]);
    for path in ["new *.txt", "old.txt", "both.txt", "later.txt"] {
        before_write(&sandbox, path, "agent");
        after_write(&sandbox, path, "agent");
    }
    bash(&sandbox, "./generate");
    sandbox.write("made.txt", "agent").write(".env", "A=1");
    std::fs::remove_file(sandbox.root.join("gone.txt")).unwrap();
    send(&sandbox, "PostToolUse.Bash", json!({"tool_input": {"command": "./generate"}}));
    sandbox.write("later.txt", "the user again").write("new user.txt", "user").write(".git/red", "");

    assert_eq!(stop(&sandbox, "Done.").decision(), "deny");
    assert_eq!(git(&sandbox, &["rev-list", "--count", "HEAD"]), "1\n");
    std::fs::remove_file(sandbox.root.join(".git/red")).unwrap();
    assert_has(stop_again(&sandbox).message(), &["left out both.txt, later.txt", "committed"]);
    assert_eq!(git(&sandbox, &["show", "--name-only", "--format="]), "gone.txt\nmade.txt\nnew *.txt\nold.txt\n");
    assert_eq!(git(&sandbox, &["diff", "--cached", "--name-only"]), "staged.txt\n");
    assert_eq!(stop(&sandbox, "Done.").0, Value::Null);
}

#[test]
fn unattended_mode_refuses_one_stop_whatever_the_tags() {
    let sandbox = Sandbox::new();
    sandbox.configure("handlers: {enable_tags: [safety]}");
    assert!(cli(&sandbox, &["set-mode", "unattended", "-m", "Finish the list."]).0);
    assert_eq!(
        cli(&sandbox, &["get-mode", "--json"]).1,
        "{\"mode\":\"unattended\",\"custom_message\":\"Finish the list.\"}\n"
    );
    assert_has(stop(&sandbox, "Done.").reason(), &["Finish the list."]);
    assert_eq!(stop_again(&sandbox).decision(), "pass");
    cli(&sandbox, &["set-mode", "default"]);
    assert_eq!(stop(&sandbox, "Done.").decision(), "pass");

    let configured = Sandbox::new();
    assert_eq!(stop(configured.configure("daemon: {default_mode: unattended}"), "Done.").decision(), "deny");
}

#[test]
fn the_gate_skips_a_clean_tree_and_leaves_a_missing_program_to_the_user() {
    let sandbox = project("stop", "quality_gate: {command: absent-runner, only_when_changed: true}");
    sandbox.commit();
    assert_eq!(send(&sandbox, "Stop", json!({})).0, Value::Null);
    let answer = send(sandbox.write("a.txt", ""), "Stop", json!({}));
    assert!(answer.decision() == "pass" && answer.message().contains("has not checked this work"), "{answer:?}");
}

#[test]
fn no_commit_is_made_during_a_merge_or_against_a_commit_hook() {
    let sandbox = project("stop", "auto_commit");
    sandbox.git(&["config", "user.name", "test"]);
    sandbox.git(&["config", "user.email", "test@example.com"]);
    sandbox.commit();
    after_write(&sandbox, "a.txt", "a");
    let said = || send(&sandbox, "Stop", json!({})).message().to_owned();
    program(&sandbox, "pre-commit", "echo not today; exit 1");
    sandbox.git(&["config", "core.hooksPath", sandbox.home.join("bin").to_str().unwrap()]);
    assert_has(&said(), &["made no commit", "not today"]);
    sandbox.write(".git/rebase-merge/head-name", "refs/heads/work\n");
    assert_has(&said(), &["made no commit", "under way"]);
}
