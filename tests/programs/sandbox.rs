//! A throwaway project with its own home and runtime directory.

use std::fs;
use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::{Command, Output, Stdio};

use serde_json::{Value, json};

pub struct Sandbox {
    pub root: PathBuf,
    pub home: PathBuf,
    runtime: tempfile::TempDir,
    _directory: tempfile::TempDir,
}

/// What a hook printed.
#[derive(Debug)]
pub struct Answer(pub Value);

impl Sandbox {
    /// An empty git repository.
    pub fn new() -> Self {
        // Not under the temporary directory, where the guards are more lenient, nor in the checkout, which may lie
        // there and is a repository itself.
        let cache = std::env::home_dir().unwrap().join(".cache/hooks-daemon-tests");
        fs::create_dir_all(&cache).unwrap();
        let directory = tempfile::tempdir_in(cache).unwrap();
        let base = directory.path().canonicalize().unwrap();
        let (root, home) = (base.join("work/app"), base.join("home"));
        for path in [&root, &home] {
            fs::create_dir_all(path).unwrap();
        }
        let sandbox = Self { root, home, runtime: tempfile::tempdir().unwrap(), _directory: directory };
        sandbox.git(&["init", "-qb", "work"]);
        sandbox
    }

    pub fn write(&self, path: &str, content: impl AsRef<[u8]>) -> &Self {
        let path = self.root.join(path);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, content).unwrap();
        self
    }

    pub fn read(&self, path: &str) -> String {
        fs::read_to_string(self.root.join(path)).unwrap()
    }

    pub fn configure(&self, yaml: &str) -> &Self {
        self.write(".claude/hooks-daemon.yaml", yaml)
    }

    pub fn git(&self, arguments: &[&str]) {
        let identity = ["-c", "user.name=test", "-c", "user.email=test@example.com"];
        let output = self.command("git").args(identity).args(arguments).output().unwrap();
        assert!(output.status.success(), "git {arguments:?}: {}", String::from_utf8_lossy(&output.stderr));
    }

    pub fn commit(&self) {
        self.git(&["add", "-A"]);
        self.git(&["commit", "-q", "--allow-empty", "-m", "work"]);
    }

    /// Any program, in the project, with our three first on `PATH`.
    pub fn command(&self, program: &str) -> Command {
        let programs = Path::new(env!("CARGO_BIN_EXE_hooks-daemon")).parent().unwrap();
        let mut command = Command::new(program);
        command.current_dir(&self.root).env_clear().env("HOME", &self.home);
        command.env("PATH", format!("{}:{}", programs.display(), std::env::var("PATH").unwrap()));
        command.env("HOOKS_DAEMON_RUNTIME_DIR", self.runtime_directory());
        command
    }

    pub fn runtime_directory(&self) -> PathBuf {
        self.runtime.path().join("run")
    }

    pub fn run(&self, program: &str, arguments: &[&str]) -> Output {
        self.command(program).args(arguments).output().unwrap()
    }

    /// A PreToolUse event.
    pub fn tool_call(&self, tool: &str, input: Value) -> Value {
        json!({"hook_event_name": "PreToolUse", "session_id": "s1", "cwd": self.root, "tool_name": tool, "tool_input": input})
    }

    pub fn write_call(&self, path: &str, content: &str) -> Value {
        self.tool_call("Write", json!({"file_path": self.root.join(path), "content": content}))
    }

    pub fn shell_call(&self, command: &str) -> Value {
        self.tool_call("Bash", json!({"command": command}))
    }

    /// Through `hooks-daemon handle`.
    pub fn handle(&self, event: &Value) -> Answer {
        Answer::from(self.command("hooks-daemon").arg("handle"), event.to_string().as_bytes())
    }

    /// Through `hooks-forward`, as the client would.
    pub fn forward(&self, event: &Value) -> Answer {
        Answer::from(&mut self.command("hooks-forward"), event.to_string().as_bytes())
    }
}

impl Drop for Sandbox {
    fn drop(&mut self) {
        // A daemon that is still starting ends by itself once its project is gone.
        _ = self.command("hooks-daemon").arg("stop").output();
    }
}

impl Answer {
    pub fn from(command: &mut Command, input: &[u8]) -> Self {
        let mut child = command.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
        child.stdin.take().unwrap().write_all(input).unwrap();
        let output = child.wait_with_output().unwrap();
        assert!(output.status.success(), "{}", output.status);
        Self(if output.stdout.is_empty() { Value::Null } else { serde_json::from_slice(&output.stdout).unwrap() })
    }

    /// `deny`, `ask`, `allow`, or `pass` for no opinion.
    pub fn decision(&self) -> &str {
        let specific = &self.0["hookSpecificOutput"];
        let blocked = (self.0["decision"] == "block").then_some("deny");
        blocked
            .or(specific["permissionDecision"].as_str())
            .or(specific["decision"]["behavior"].as_str())
            .unwrap_or("pass")
    }

    pub fn reason(&self) -> &str {
        self.0["hookSpecificOutput"]["permissionDecisionReason"]
            .as_str()
            .or(self.0["reason"].as_str())
            .unwrap_or_default()
    }

    pub fn context(&self) -> &str {
        self.0["hookSpecificOutput"]["additionalContext"].as_str().unwrap_or_default()
    }

    /// What the user is told, apart from the [`Self::offer`].
    pub fn message(&self) -> &str {
        let whole = self.0["systemMessage"].as_str().unwrap_or_default();
        whole.strip_suffix(self.offer()).unwrap_or(whole).trim_end()
    }

    /// The last paragraph of a denial's message, which says how to lift it.
    pub fn offer(&self) -> &str {
        let last = self.0["systemMessage"].as_str().and_then(|whole| whole.rsplit("\n\n").next());
        last.filter(|last| last.starts_with("Stopped by ")).unwrap_or_default()
    }
}
