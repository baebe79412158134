//! Shell events over the real socket, with the default handlers, in a repository of 20,000 files.

use std::fs;
use std::io::{Read, Write};
use std::os::unix::net::UnixStream;
use std::path::Path;
use std::process::{Command, Output};
use std::time::Duration;

use criterion::{Criterion, criterion_group, criterion_main};
use serde_json::{Value, json};

const DAEMON: &str = env!("CARGO_BIN_EXE_hooks-daemon");
const COMMANDS: &[(&str, &str)] = &[
    ("read", "git log --oneline -5 && ls -la src | head"),
    ("search", "grep -n total src/0/0.py"),
    ("test run", "CI=1 npm test -- --reporter=dot"),
    ("commit", "git add -A && git commit -m \"$(cat <<'END'\nAdd totals\n\nNo more `git reset --hard`.\nEND\n)\""),
    ("denied", "cd src && git reset --hard"),
];

fn run(root: &Path, program: &str, arguments: &[&str]) -> Output {
    let mut command = Command::new(program);
    command.current_dir(root.join("app")).env("HOME", root).env("HOOKS_DAEMON_RUNTIME_DIR", root.join("run"));
    let output = command.env_remove("CLAUDE_PROJECT_DIR").args(arguments).output().unwrap();
    assert!(output.status.success(), "{program} {arguments:?}");
    output
}

fn shell_events(criterion: &mut Criterion) {
    let directory = tempfile::tempdir_in(env!("CARGO_TARGET_TMPDIR")).unwrap();
    let root = &directory.path().canonicalize().unwrap();
    for folder in (0..500).map(|number| root.join(format!("app/src/{number}"))) {
        fs::create_dir_all(&folder).unwrap();
        (0..40).for_each(|number| fs::write(folder.join(format!("{number}.py")), "total = 0\n").unwrap());
    }
    // git reads again each file that is as new as the index.
    std::thread::sleep(Duration::from_secs(1));
    run(
        root,
        "sh",
        &["-c", "git init -q && git add -A && git -c user.name=a -c user.email=a@example.com commit -qm a"],
    );
    run(root, DAEMON, &["start"]);
    let status: Value = serde_json::from_slice(&run(root, DAEMON, &["status", "--json"]).stdout).unwrap();
    let request = |event: &str, session: &str, command: &str| {
        let input = json!({"command": command});
        let event = json!({"hook_event_name": event, "session_id": session, "cwd": root.join("app"), "tool_name": "Bash", "tool_input": input});
        json!({"hook_input": event}).to_string()
    };
    let send = |request: &str| {
        let mut stream = UnixStream::connect(status["socket"].as_str().unwrap()).unwrap();
        stream.write_all(request.as_bytes()).unwrap();
        stream.shutdown(std::net::Shutdown::Write).unwrap();
        stream.read_to_end(&mut Vec::new()).unwrap()
    };

    let megabyte = "row = compute(value, 'some text') + 1  # a comment\n".repeat(20_600);
    let documents = [("1 MB text", "notes.txt"), ("1 MB Python", "src/0/0.py")];
    let documents = documents.map(|(name, file)| (name, format!("cat > {file} <<'END'\n{megabyte}END")));
    for (name, command) in
        COMMANDS.iter().copied().chain(documents.iter().map(|(name, command)| (*name, command.as_str())))
    {
        let request = request("PreToolUse", "one", command);
        assert_eq!(send(&request) > 0, name == "denied", "{name}");
        criterion.bench_function(&format!("shell/{name}"), |bencher| bencher.iter(|| send(&request)));
    }

    let around = |session: &str, work: &dyn Fn()| {
        send(&request("PreToolUse", session, "make"));
        work();
        send(&request("PostToolUse", session, "make"))
    };
    criterion.bench_function("audit/nothing changed", |bencher| bencher.iter(|| around("one", &|| ())));
    let change = || fs::write(root.join("app/src/1/1.py"), format!("total = {}\n", fastrand::u32(..))).unwrap();
    criterion.bench_function("audit/one file changed", |bencher| bencher.iter(|| around("one", &change)));
    // A change to the ignore rules makes the watcher start afresh.
    let upset = || fs::write(root.join("app/.gitignore"), "").unwrap();
    criterion.bench_function("audit/sweep and new watch", |bencher| bencher.iter(|| around("one", &upset)));
    criterion
        .bench_function("audit/git status", |bencher| bencher.iter(|| run(root, "git", &["status", "--porcelain"])));
    criterion.bench_function("scale/true", |bencher| bencher.iter(|| Command::new("/bin/true").status()));
    run(root, DAEMON, &["stop"]);
}

criterion_group! {
    name = benches;
    config = Criterion::default().sample_size(20).warm_up_time(Duration::from_millis(300)).measurement_time(Duration::from_secs(1));
    targets = shell_events
}
criterion_main!(benches);
