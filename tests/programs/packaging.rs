//! The install script, the version step and the Action's scan. `packaging/check.sh` tries the real packages.

use std::fs;
use std::path::Path;
use std::process::Output;

use crate::sandbox::Sandbox;

const REPOSITORY: &str = env!("CARGO_MANIFEST_DIR");
const NO_COMMIT: &str = "0000000000000000000000000000000000000000";

fn shell(sandbox: &Sandbox, script: &str) -> Output {
    sandbox.command("bash").args(["-ec", script]).env("REPOSITORY", REPOSITORY).output().unwrap()
}

#[track_caller]
fn printed(output: Output) -> String {
    assert!(output.status.success(), "{output:?}");
    String::from_utf8(output.stdout).unwrap().trim().to_owned()
}

#[test]
fn an_archive_is_installed_only_if_it_matches_its_checksum() {
    let sandbox = Sandbox::new();
    let pack = r#"
        mkdir -p hooks-daemon/{bin,share}
        for program in hooks-daemon/bin/{hooks-daemon,hooks-forward,qa-scan}; do echo 'echo 1.0' >$program; chmod +x $program; done
        for archive in hooks-daemon-{linux,darwin}-{x64,arm64}.tar.gz; do
          tar -czf $archive hooks-daemon
          (sha256sum $archive || shasum -a 256 $archive) >$archive.sha256
        done"#;
    let install = r#"sh "$REPOSITORY/packaging/install.sh" --prefix "a b" ."#;
    for damage in ["echo | tee -a *.gz", ": | tee *.sha256", "rm *.sha256"] {
        printed(shell(&sandbox, &format!("{pack}\n{damage}")));
        assert!(!shell(&sandbox, install).status.success() && !sandbox.root.join("a b").exists(), "{damage}");
    }
    assert!(printed(shell(&sandbox, &format!("{pack}\n{install}"))).contains("export PATH="));
    assert!(sandbox.root.join("a b/bin/hooks-forward").exists());
}

#[test]
fn one_step_sets_the_version_everywhere() {
    let sandbox = Sandbox::new();
    let copy = r#"cp -R "$REPOSITORY"/{Cargo.toml,Cargo.lock,CHANGELOG.md,docs,packaging,plugin} ."#;
    printed(shell(&sandbox, copy));
    sandbox.commit();
    let set = |version: &str| printed(shell(&sandbox, &format!("python3 packaging/set-version.py {version}")));
    let changes = || printed(shell(&sandbox, "git diff --unified=0 -- . ':!CHANGELOG.md'"));
    set(env!("CARGO_PKG_VERSION"));
    assert_eq!(changes(), "", "a file names another version than Cargo.toml");

    set("98.7.6");
    assert_eq!(["Cargo.toml", "Cargo.lock"].map(|name| sandbox.read(name).matches("98.7.6").count()), [3, 3]);
    let left = shell(&sandbox, concat!("git grep -F -e v", env!("CARGO_PKG_VERSION"), " -- docs plugin packaging"));
    assert_eq!(String::from_utf8_lossy(&left.stdout), "");
}

#[test]
fn completions_and_man_pages_cover_both_programs() {
    let sandbox = Sandbox::new();
    assert!(printed(shell(&sandbox, "hooks-daemon man pages >&2; cat pages/*")).contains(r"\-\-write\-baseline"));
    assert!(sandbox.root.join("pages/hooks-daemon-install.1").exists());
    let complete = |program: &str, start: &str| {
        let script = format!(
            "eval \"$(hooks-daemon completions bash {program})\"; COMP_WORDS=({program} {start}) COMP_CWORD=1
             set -- $(complete -p {program}); \"${{@: -2:1}}\" {program} {start} {program}; echo \"${{COMPREPLY[@]}}\""
        );
        printed(shell(&sandbox, &script))
    };
    assert_eq!([complete("hooks-daemon", "doc"), complete("qa-scan", "--sta")], ["doctor", "--staged"]);
}

/// A remote whose `main` gained a suppression of its own after `topic` left it, and the pull request's merge.
fn remote() -> Sandbox {
    let sandbox = Sandbox::new();
    let commit = |path: &str, text: &str| sandbox.write(path, text).commit();
    sandbox.git(&["checkout", "-qb", "main"]);
    commit("scripts/old.py", "import os  # noqa\n");
    sandbox.git(&["checkout", "-qb", "topic"]);
    commit("scripts/first.py", "import re  # noqa\n");
    commit("scripts/second.py", "import io  # noqa\n");
    commit("notes.txt", "");
    sandbox.git(&["checkout", "-qb", "lenient"]);
    commit(".claude/hooks-daemon.yaml", "handlers: {pre_tool_use: {qa_suppression: {exclude: [scripts/]}}}");
    sandbox.git(&["checkout", "-q", "main"]);
    commit("scripts/theirs.py", "import sys  # noqa\n");
    sandbox.git(&["checkout", "-qb", "merged"]);
    sandbox.git(&["merge", "-q", "--no-edit", "topic"]);
    sandbox
}

/// Runs the Action's scan on one commit of `branch`, as actions/checkout leaves it. Gives its status and files.
fn scan(remote: &Sandbox, branch: &str, event: &str, variables: &[(&str, &str)]) -> (i32, String) {
    let checkout = format!(
        r#"rm -rf ~/ci; mkdir -p ~/ci/work; origin=$PWD; cd ~/ci/work; git init -q; git remote add origin "file://$origin"
           git fetch -q --depth 1 origin {branch}; git checkout -q FETCH_HEAD"#
    );
    printed(shell(remote, &checkout));
    let temporary = remote.home.join("ci");
    let mut command = remote.command(&format!("{REPOSITORY}/packaging/action/scan.sh"));
    command.current_dir(temporary.join("work")).env("RUNNER_TEMP", &temporary);
    command.envs(["GITHUB_OUTPUT", "GITHUB_STEP_SUMMARY"].map(|name| (name, temporary.join(name))));
    command.envs(["BASE", "BEFORE", "HAS_LABEL", "ARGUMENTS", "SARIF"].map(|name| (name, "")));
    command.env("DEFAULT_BRANCH", "main").env("GITHUB_REF", format!("refs/heads/{branch}"));
    let output = command.env("GITHUB_EVENT_NAME", event).envs(variables.iter().copied()).output().unwrap();
    let text = String::from_utf8(output.stdout).unwrap();
    let files = text.lines().filter_map(|line| line.strip_prefix("::error file=")?.split(',').next());
    let stems: Vec<_> = files.filter_map(|file| Path::new(file).file_stem()?.to_str()).collect();
    (output.status.code().unwrap(), stems.join(" "))
}

#[test]
fn the_action_judges_only_a_pull_requests_own_work() {
    let remote = remote();
    let to_main = ("GITHUB_BASE_REF", "main");
    for branch in ["topic", "lenient", "merged"] {
        assert_eq!(scan(&remote, branch, "pull_request", &[to_main, ("SARIF", "true")]), (1, "first second".into()));
    }
    for report in ["GITHUB_STEP_SUMMARY", "qa-scan.sarif"] {
        assert!(fs::read_to_string(remote.home.join("ci").join(report)).unwrap().contains("first.py"), "{report}");
    }
    assert_eq!(scan(&remote, "lenient", "pull_request", &[to_main, ("HAS_LABEL", "true")]), (0, "".into()));
    let narrowed = [to_main, ("ARGUMENTS", "--exclude\nf*.py")];
    assert_eq!(scan(&remote, "topic", "pull_request", &narrowed), (1, "second".into()));
    assert_eq!(scan(&remote, "topic", "pull_request", &[("GITHUB_BASE_REF", "gone")]).0, 2);
}

#[test]
fn the_action_judges_what_a_push_brings() {
    let remote = remote();
    let push = |branch: &str, before: &str| {
        let before = printed(remote.run("git", &["rev-parse", before]));
        scan(&remote, branch, "push", &[("BEFORE", &before)]).1
    };
    assert_eq!(push("topic", "topic~2"), "second");
    assert_eq!(push("topic", NO_COMMIT), "first second");
    assert_eq!(push("topic", "lenient"), "first second");
    assert_eq!(push("main", "topic"), "theirs");
    assert_eq!(push("main", NO_COMMIT), "old theirs");
    assert_eq!(scan(&remote, "topic", "push", &[("BASE", "HEAD~2")]).1, "second");
    assert_eq!(scan(&remote, "main", "schedule", &[]).1, "old theirs");
}
