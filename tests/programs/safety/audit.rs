//! These tests do run their commands, in the sandbox, between the two events that the client would send.

use serde_json::{Value, json};

use super::bash;
use crate::sandbox::{Answer, Sandbox};

const CLEAN: &str = "import os\n";
const ADD_NOQA: &str = "echo 'import re  # noqa' >> app.py";

/// A session that reaches the guard through the daemon and its watcher, or through `handle` and a sweep.
struct Agent {
    sandbox: Sandbox,
    uses_daemon: bool,
}

fn both_ways(test: impl Fn(&Agent)) {
    for uses_daemon in [true, false] {
        let sandbox = Sandbox::new();
        sandbox.git(&["config", "user.name", "test"]);
        sandbox.git(&["config", "user.email", "test@example.com"]);
        sandbox.configure("handlers: {pre_tool_use: {tdd_enforcement: false}}");
        sandbox.write(".gitignore", "ignored.py\n").write("app.py", CLEAN).commit();
        if uses_daemon {
            assert!(sandbox.run("hooks-daemon", &["start"]).status.success());
        }
        test(&Agent { sandbox, uses_daemon });
    }
}

impl Agent {
    fn send(&self, event: &Value) -> Answer {
        if self.uses_daemon { self.sandbox.forward(event) } else { self.sandbox.handle(event) }
    }

    /// Runs a command, and gives what the agent is told afterwards.
    #[track_caller]
    fn run(&self, command: &str) -> String {
        let mut event = bash(&self.sandbox, command);
        let answer = self.send(&event);
        assert_ne!(answer.decision(), "deny", "{command}: {answer:?}");
        let succeeded = self.sandbox.run("sh", &["-c", command]).status.success();
        event["hook_event_name"] = if succeeded { "PostToolUse" } else { "PostToolUseFailure" }.into();
        self.send(&event).context().to_owned()
    }

    /// Runs commands from a script, whose text the hook does not see.
    #[track_caller]
    fn script(&self, commands: &str) -> String {
        self.sandbox.write("../script.sh", commands);
        self.run("sh ../script.sh")
    }

    /// A Write, which is carried out unless it is denied.
    fn write(&self, path: &str, content: &str) -> String {
        let mut event = self.sandbox.write_call(path, content);
        let decision = self.send(&event).decision().to_owned();
        if decision != "deny" {
            self.sandbox.write(path, content);
            event["hook_event_name"] = "PostToolUse".into();
            self.send(&event);
        }
        decision
    }

    fn commit(&self) -> Answer {
        self.send(&bash(&self.sandbox, "git commit -am work"))
    }

    fn stop(&self) -> Answer {
        self.send(&json!({"hook_event_name": "Stop", "session_id": "s1", "cwd": self.sandbox.root}))
    }
}

#[test]
fn a_finding_stands_until_it_is_fixed() {
    both_ways(|agent| {
        assert_eq!(agent.send(&bash(&agent.sandbox, ADD_NOQA)).decision(), "deny");
        assert!(agent.script(&format!("{ADD_NOQA}; exit 1")).contains("[qa_suppression] app.py:2"));
        assert_eq!(agent.script("true"), "");
        assert_eq!(agent.write("app.py", "import sys\nimport os\nimport re  # noqa\n"), "pass");
        assert_eq!(agent.run("git mv app.py main.py"), "");
        assert!(agent.commit().reason().contains("main.py:3"));
        assert_eq!(agent.stop().decision(), "deny");
        assert_eq!(agent.write("main.py", CLEAN), "pass");
        assert_eq!((agent.commit().decision(), agent.stop().0), ("pass", Value::Null));
    });
}

#[test]
fn stop_is_blocked_twice_and_then_the_user_is_told() {
    both_ways(|agent| {
        agent.script(&format!("{ADD_NOQA}; git commit -qam work"));
        assert_eq!([agent.stop().decision(), agent.stop().decision()], ["deny", "deny"]);
        let last = agent.stop();
        assert_eq!((last.decision(), last.context()), ("pass", ""));
        assert!(last.message().contains("app.py:2"), "{last:?}");
    });
}

#[test]
fn the_users_own_edits_are_not_blamed() {
    both_ways(|agent| {
        agent.sandbox.write("old.py", "import a  # noqa\n");
        assert_eq!(agent.script("echo 'import b' >> old.py; echo 'import c  # noqa' > ignored.py"), "");
        agent.sandbox.write("app.py", "import os  # noqa\n");
        assert_eq!(agent.script("mkdir lib; mv old.py lib/; echo 'import d' >> app.py"), "");
        assert_eq!(agent.script("mv lib pkg"), "");
        let told = agent.script(ADD_NOQA);
        assert!(told.contains("app.py:3") && !told.contains("app.py:1"), "{told}");
        agent.sandbox.write("app.py", agent.sandbox.read("app.py") + "import e  # noqa\n");
        assert_eq!(agent.commit().reason().matches("app.py:").count(), 1);
    });
}

#[test]
fn what_the_user_approved_is_not_blamed() {
    both_ways(|agent| {
        let justified =
            |name: &str| format!("echo 'import {name}  # noqa: F401  # loaded for its side effects' >> app.py");
        assert_eq!(agent.send(&bash(&agent.sandbox, &justified("a"))).decision(), "ask");
        assert_eq!(agent.run(&justified("a")), "");
        assert_eq!(agent.commit().decision(), "pass");
        assert!(agent.script(&justified("b")).contains("app.py:3"));
        assert_eq!((agent.commit().decision(), agent.stop().decision()), ("ask", "pass"));
        agent.run("git commit -am work");
        assert_eq!(agent.commit().decision(), "pass");
    });
}

#[test]
fn what_git_brings_in_is_not_blamed() {
    for (setup, command) in [
        ("", "git merge -q other"),
        ("", "git checkout -q other && sh ../more.sh"),
        ("", "git cherry-pick -n other && sh ../more.sh"),
        ("git commit -q --allow-empty -m ours", "git rebase -q other; sh ../more.sh"),
        ("echo 'import conflict' >> app.py; git commit -qam ours", "sh ../merge.sh"),
        ("git checkout -q other -- app.py; git stash -q", "git stash pop && sh ../more.sh"),
        ("git merge -q other; git revert HEAD", "git revert -n HEAD && sh ../more.sh"),
    ] {
        both_ways(|agent| {
            agent
                .sandbox
                .write("../more.sh", "echo 'import x  # noqa' > new.py")
                .write("../merge.sh", "git merge other; sh ../more.sh");
            let setup =
                format!("git checkout -qb other; {ADD_NOQA}; git commit -qam theirs; git checkout -q work\n{setup}");
            assert!(agent.sandbox.run("sh", &["-c", &setup]).status.success(), "{setup}");
            let told = agent.run(command);
            assert!(agent.sandbox.read("app.py").contains("noqa") && !told.contains("app.py"), "{command}: {told}");
            assert_eq!(told.contains("new.py:1"), command.contains(".sh"), "{command}: {told}");
        });
    }
}

#[test]
fn a_key_from_a_script_is_reported_and_kept_nowhere() {
    both_ways(|agent| {
        let key = format!("ghp_{}", "a1B2c3".repeat(6));
        let told = agent.script(&format!("echo {key} > token.txt"));
        assert!(told.contains("[hardcoded_secrets] token.txt:1") && !told.contains(&key), "{told}");
        assert_eq!(agent.script("echo more >> token.txt"), "");
        assert_eq!(
            agent.sandbox.run("grep", &["-r", &key, &agent.sandbox.home.to_string_lossy()]).status.code(),
            Some(1)
        );
    });
}

#[test]
fn a_file_that_a_script_changed_may_be_restored() {
    both_ways(|agent| {
        agent.script(ADD_NOQA);
        assert_eq!(agent.run("git restore app.py"), "");
        assert_eq!(agent.stop().0, Value::Null);
    });
}

#[test]
fn moved_code_keeps_its_suppressions() {
    const ITEM: &str = "def load(text):\n    return eval(text)  # noqa\n";
    both_ways(|agent| {
        agent.sandbox.write("old.py", format!("import re  # noqa\n\n\n{ITEM}")).commit();
        assert_eq!(agent.write("new.py", ITEM), "deny");
        agent.send(&agent.sandbox.tool_call("Read", json!({"file_path": agent.sandbox.root.join("old.py")})));
        for changed in ["import re  # noqa\n", &ITEM.replace("(text):", "(text, more):"), &ITEM.repeat(2)] {
            assert_eq!(agent.write("new.py", changed), "deny", "{changed}");
        }
        assert_eq!(agent.write("new.py", ITEM), "pass");
        assert!(agent.commit().reason().contains("new.py:2: This code is still in old.py"));
        assert_eq!(agent.stop().decision(), "deny");
        assert_eq!(agent.write("old.py", "import re  # noqa\n"), "pass");
        assert_eq!((agent.commit().decision(), agent.stop().0), ("pass", Value::Null));

        // The other way round: out of the old place first.
        assert_eq!(agent.write("new.py", ""), "pass");
        assert_eq!(agent.write("app.py", &format!("{CLEAN}\n\n{ITEM}")), "pass");
        assert_eq!(agent.stop().0, Value::Null);
    });
}

#[test]
fn a_project_may_be_part_of_a_repository() {
    let sandbox = Sandbox::new();
    sandbox.write("api/.claude/hooks-daemon.yaml", "").write("api/app.py", "import a  # noqa\n").commit();
    let mut event = bash(&sandbox, "make");
    event["cwd"] = json!(sandbox.root.join("api"));
    let send = |event: &Value| {
        let mut handle = sandbox.command("hooks-daemon");
        Answer::from(handle.arg("handle").current_dir(sandbox.root.join("api")), event.to_string().as_bytes())
    };
    send(&event);
    sandbox.write("api/app.py", "import a  # noqa\nimport b  # noqa\n").commit();
    event["hook_event_name"] = "PostToolUse".into();
    let told = send(&event).context().to_owned();
    assert!(told.contains("] app.py:2") && !told.contains("app.py:1"), "{told}");
}

#[test]
fn another_agents_command_or_edit_does_not_hide_a_finding() {
    both_ways(|agent| {
        if !agent.uses_daemon {
            return;
        }
        let mut slow = bash(&agent.sandbox, "make");
        slow["agent_id"] = "other".into();
        agent.send(&slow);
        assert_eq!(agent.write("asked.py", "import a  # noqa: F401  # loaded for its side effects\n"), "ask");
        agent.sandbox.write("app.py", "import os  # noqa\n");
        let told = agent.script("true");
        assert!(told.contains("app.py:1") && !told.contains("asked.py"), "{told}");
    });
}
