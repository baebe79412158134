//! `qa-scan`.

mod agreement;
mod baseline;
mod change;
mod tree;

use std::process::Command;

use serde_json::Value;

use crate::sandbox::Sandbox;

const OLD: &str = "import os  # noqa\n\n\ndef total(prices):\n    return sum(prices)\n";
const ANOTHER: &str = "result = eval(user_text)  # noqa\n";
const WITHOUT_TEST_FIRST: &str = "handlers: {pre_tool_use: {tdd_enforcement: {enabled: false}}}\n";

struct Outcome {
    code: i32,
    stdout: String,
    stderr: String,
}

impl Outcome {
    fn of(command: &mut Command) -> Self {
        let output = command.output().unwrap();
        let [stdout, stderr] = [output.stdout, output.stderr].map(|bytes| String::from_utf8(bytes).unwrap());
        Self { code: output.status.code().unwrap(), stdout, stderr }
    }

    #[track_caller]
    fn json(&self) -> Value {
        serde_json::from_str(&self.stdout).unwrap_or_else(|_| panic!("exit {}: {}", self.code, self.stderr))
    }

    /// Each finding as `severity path:line`.
    #[track_caller]
    fn places(&self) -> Vec<String> {
        let place = |it: &Value| format!("{} {}:{}", it["severity"], it["path"], it["line"]).replace('"', "");
        self.json()["findings"].as_array().unwrap().iter().map(place).collect()
    }

    #[track_caller]
    fn assert_failed_with(&self, cause: &str) {
        assert!(self.code == 2 && self.stderr.contains(cause), "exit {}: {}", self.code, self.stderr);
    }
}

/// A repository whose one commit has an old suppression in `app.py`.
fn project() -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.configure(WITHOUT_TEST_FIRST).write("app.py", OLD).commit();
    sandbox
}

fn scan_in(sandbox: &Sandbox, directory: &str, arguments: &str) -> Outcome {
    Outcome::of(sandbox.command("qa-scan").current_dir(sandbox.root.join(directory)).args(arguments.split_whitespace()))
}

fn scan(sandbox: &Sandbox, arguments: &str) -> Outcome {
    scan_in(sandbox, ".", arguments)
}

#[track_caller]
fn found(sandbox: &Sandbox, arguments: &str) -> Vec<String> {
    scan(sandbox, &format!("--format json {arguments}")).places()
}

#[track_caller]
fn assert_clean(sandbox: &Sandbox, arguments: &str) {
    assert_eq!(found(sandbox, arguments), [""; 0], "qa-scan {arguments}");
}
