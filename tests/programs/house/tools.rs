//! Advice around tools, and the approval of reads.

use super::*;

#[test]
fn a_stale_year_is_corrected_and_nothing_is_approved() {
    let sandbox = Sandbox::new();
    let search = |query: &str| {
        let input = json!({"query": query, "allowed_domains": ["example.com"]});
        send(&sandbox, "PreToolUse.Grep", json!({"tool_name": "WebSearch", "tool_input": input}))
    };
    let (answer, year) = (search("latest react 2021"), jiff::Timestamp::now().strftime("%Y").to_string());
    let corrected = json!({"query": format!("latest react {year}"), "allowed_domains": ["example.com"]});
    assert_eq!((&answer.0["hookSpecificOutput"]["updatedInput"], answer.decision()), (&corrected, "pass"));
    assert_has(answer.context(), &[&year]);
    assert_eq!(search("who won the 2022 world cup").0, Value::Null);
}

#[test]
fn advisors_speak_only_on_their_subject() {
    let sandbox = project("pre_tool_use", "task_tdd_advisor, global_npm_advisor, npm_command");
    assert_eq!(send(&sandbox, "PreToolUse.Agent", json!({})).0, Value::Null);
    assert_has(
        send(&sandbox, "PreToolUse.Agent", json!({"tool_input": {"prompt": "Implement it"}})).context(),
        &["failing test"],
    );
    for command in ["npm install typescript -g", "sudo npm i --global typescript", "yarn global add typescript"] {
        assert_has(bash(&sandbox, command).context(), &["npx typescript"]);
    }
    assert_eq!(bash(&sandbox, "npm install typescript && echo npm i -g x").0, Value::Null);
    assert_has(bash(&sandbox, "npm run lint").context(), &["no `llm:` scripts"]);
    sandbox.write("package.json", r#"{"scripts": {"llm:test": "x"}}"#);
    let reason = bash(&sandbox, "npm run lint").reason().to_owned();
    assert!(reason.contains("llm:test") && !reason.contains("llm:lint"), "{reason}");
}

#[test]
fn a_refused_view_comes_with_the_right_command() {
    let sandbox = project("pre_tool_use", "gh_issue_comments, gh_pr_comments");
    assert!(bash(&sandbox, "gh issue view 12 -R a/b").reason().ends_with("gh issue view 12 -R a/b --comments"));
    assert!(bash(&sandbox, "gh pr view --json title -q '.a b'").reason().ends_with("--json title,comments -q '.a b'"));
}

#[test]
fn trouble_in_a_commands_output_is_pointed_out() {
    let sandbox = project("post_tool_use", "bash_error_detector");
    let after = |stdout: &str| {
        send(&sandbox, "PostToolUse.Bash", json!({"tool_response": {"stdout": stdout, "stderr": "50%"}}))
    };
    assert_has(after("ok\nwarning: unused x").context(), &["warning: unused x"]);
    assert_eq!(after("3 passed, 0 failed").0, Value::Null);
    assert_has(send(&sandbox, "PostToolUseFailure.Bash", json!({})).context(), &["Exit code 3"]);
}

#[test]
fn a_symbol_search_is_refused_once_a_session_and_only_with_a_server() {
    let sandbox = project("pre_tool_use", "lsp_enforcement");
    let search = |server: &str, session: &str, pattern: &str| {
        let changes = json!({"session_id": session, "tool_input": {"pattern": pattern}});
        send_with(&sandbox, &[("ENABLE_LSP_TOOL", server)], "PreToolUse.Grep", changes)
    };
    assert_has(search("", "a", "CartItem").context(), &["workspaceSymbol"]);
    assert_has(search("1", "a", "class Cart").reason(), &["goToDefinition"]);
    assert_eq!(
        [search("1", "a", "class Cart").decision(), search("1", "b", "import Cart").decision()],
        ["pass", "deny"]
    );
    assert_eq!([search("1", "c", "TODO").0, search("1", "c", "cart_.*").0], [Value::Null, Value::Null]);
    assert_has(bash(&sandbox, "rg -t py cart_total src").context(), &["`cart_total`"]);
}

#[test]
fn a_push_is_judged_by_where_it_goes() {
    let sandbox = project("pre_tool_use", "protected_branches: {branches: [main, release/*]}");
    sandbox.commit();
    sandbox.git(&["branch", "main"]);
    let check = |commands: &[&str], decision: &str| {
        commands.iter().for_each(|command| assert_eq!(bash(&sandbox, command).decision(), decision, "{command}"));
    };
    check(
        &[
            "git push origin main",
            "git push -u origin HEAD:refs/heads/main",
            "git push origin release/1",
            "git push --all",
        ],
        "deny",
    );
    check(&["git checkout main && git merge work && git push"], "deny");
    check(
        &[
            "git push",
            "git push origin main:work",
            "git push origin main-fix",
            "echo git push origin main",
            "git pull origin main",
        ],
        "pass",
    );
    sandbox.git(&["checkout", "-q", "main"]);
    check(&["git push", "git -C . push origin HEAD", "git push origin \"$(git branch --show-current)\""], "deny");
    check(
        &["git push --tags", "git push -n", "git switch -c fix && git push -u origin HEAD", "git commit -m x"],
        "pass",
    );
}

#[test]
fn only_plain_reads_inside_the_project_are_approved() {
    let sandbox = Sandbox::new();
    sandbox.write("src/a.py", "").write("ops/.env", "A=1").write("data/people.csv", "");
    std::os::unix::fs::symlink(&sandbox.home, sandbox.root.join("out")).unwrap();
    std::os::unix::fs::symlink("ops/.env", sandbox.root.join("settings")).unwrap();
    let ask = |tool: &str, input: Value| {
        send(&sandbox, "PermissionRequest.Bash", json!({"tool_name": tool, "tool_input": input})).decision().to_owned()
    };
    let read = |path: &str| ask("Read", json!({"file_path": sandbox.root.join(path)}));
    assert_eq!(read("src/a.py"), "pass");
    assert_eq!(send(&sandbox, "PermissionRequest.Write", json!({})).0, Value::Null);

    sandbox.configure(
        "handlers: {permission_request: {auto_approve_reads}, pre_tool_use: {protected_files: {patterns: [data/]}}}",
    );
    assert_eq!([read("src/a.py"), ask("Glob", json!({"pattern": "**/*.py"}))], ["allow", "allow"]);
    assert_eq!(
        [ask("Grep", json!({"path": "src"})), ask("Grep", json!({"glob": "*.py", "path": "ops"}))],
        ["allow", "allow"]
    );
    for path in ["ops/.env", "settings", "data/people.csv", "out/x", "../x", "none/../../x"] {
        assert_eq!(read(path), "pass", "{path}");
    }
    for (tool, input) in
        [("Grep", json!({"path": "ops"})), ("Glob", json!({"pattern": "../*"})), ("Glob", json!({"pattern": "/usr/*"}))]
    {
        assert_eq!(ask(tool, input), "pass");
    }
    assert_eq!(ask("Bash", json!({"command": "ls"})), "pass");
}

#[test]
fn the_modes_of_lsp_enforcement() {
    for (options, decision) in [
        ("no_lsp_mode: disable, mode: strict", "pass"),
        ("no_lsp_mode: block, mode: strict", "deny"),
        ("no_lsp_mode: block, mode: ask", "ask"),
    ] {
        let sandbox = project("pre_tool_use", &format!("lsp_enforcement: {{{options}}}"));
        assert_eq!([(); 2].map(|()| bash(&sandbox, "rg CartItem").decision().to_owned()), [decision; 2], "{options}");
    }
}

#[test]
fn security_antipattern_covers_secrets_when_their_own_handler_is_off() {
    let sandbox = project("pre_tool_use", "security_antipattern, hardcoded_secrets: false");
    let key = ["AKIA", "Q7ZK3M2XW5RT9BHD"].concat();
    assert_has(before_write(&sandbox, "settings.ini", &format!("key = {key}\n")).reason(), &["security_antipattern"]);
}
