//! The daemon under load: `cargo bench --bench load [-- PART…]`, where a part is `rate`, `neighbours` or `kills`.
//!
//! `LOAD_EVENTS` replaces the number of events, and `LOAD_BIN` the directory of the programs. Every verdict is checked.

use std::io::{Read, Write};
use std::net::Shutdown;
use std::os::unix::net::UnixStream;
use std::path::{Path, PathBuf};
use std::process::{Command, ExitCode, Stdio};
use std::sync::atomic::Ordering::SeqCst;
use std::sync::atomic::{AtomicBool, AtomicUsize};
use std::time::{Duration, Instant};
use std::{env, fs, thread};

const CLIENTS: usize = 32;
const CONFIG: &str = "handlers: {pre_tool_use: {run_command: [{command: sleep 2, tools: [WebFetch]}]}}\n";

struct Bench {
    programs: PathBuf,
    home: PathBuf,
    project: PathBuf,
}

/// An event, and the decision that it must get.
struct Case(String, &'static str);

fn main() -> ExitCode {
    let parts: Vec<String> = env::args().skip(1).filter(|argument| !argument.starts_with('-')).collect();
    let is_wanted = |part: &str| parts.is_empty() || parts.iter().any(|wanted| wanted == part);
    let events = |usual| env::var("LOAD_EVENTS").map_or(usual, |count| count.parse().unwrap());
    let mut wrong = 0;
    if is_wanted("rate") {
        wrong += Bench::new().rate(events(1_000_000));
    }
    if is_wanted("neighbours") {
        wrong += Bench::new().neighbours();
    }
    if is_wanted("kills") {
        wrong += Bench::new().kills(events(100_000));
    }
    if wrong == 0 { ExitCode::SUCCESS } else { ExitCode::FAILURE }
}

impl Bench {
    fn new() -> Self {
        let built = || Some(Path::new(option_env!("CARGO_BIN_EXE_hooks-daemon")?).parent()?.to_owned());
        let programs = env::var_os("LOAD_BIN").map(PathBuf::from).or_else(built).unwrap().canonicalize().unwrap();
        let home = env::temp_dir().canonicalize().unwrap().join(format!("hooks-load-{}", std::process::id()));
        let bench = Self { programs, project: home.join("app"), home };
        fs::create_dir_all(bench.project.join(".claude")).unwrap();
        fs::write(bench.project.join(".claude/hooks-daemon.yaml"), CONFIG).unwrap();
        let source = String::from_iter((0..100).map(|n| format!("def f{n}(x):\n    return x + {n}\n\n\n")));
        fs::write(bench.project.join("app.py"), source).unwrap();
        let commit =
            "git init -q && git add . && git -c user.name=load -c user.email=load@example.com commit -qm start";
        assert!(bench.command("sh").args(["-c", commit]).status().unwrap().success());
        assert!(bench.command("hooks-daemon").arg("start").output().unwrap().status.success());
        bench
    }

    /// Events a second on the socket, and the daemon's memory along the way.
    fn rate(&self, events: usize) -> usize {
        let (socket, pid, started) = (self.status("socket"), self.status("pid"), Instant::now());
        let (mut wrong, mut memory) = (0, Vec::new());
        for _ in 0..10 {
            wrong += self.crowd(events / 10, |event| round_trip(&socket, event));
            let resident = Command::new("ps").args(["-o", "rss=", "-p", &pid]).output().unwrap().stdout;
            memory.push(format!("{:.1}", String::from_utf8_lossy(&resident).trim().parse::<f64>().unwrap() / 1024.0));
        }
        let rate = events as f64 / started.elapsed().as_secs_f64();
        println!("{events} events from {CLIENTS} clients on the socket: {rate:.0} a second, {wrong} wrong");
        println!("The daemon's memory after each tenth, in MB: {}", memory.join(" "));
        wrong
    }

    /// One session's latency while another keeps the daemon busy.
    fn neighbours(&self) -> usize {
        let (socket, cases, mut wrong) = (self.status("socket"), self.cases(0), 0);
        let line = r#"    total = combine(total, rows[7], \"column\")  # running sum\n"#;
        let content = String::from_iter((0..2100).map(|n| format!(r"def part{n}():  # noqa\n{}\n", line.repeat(78))));
        let input = format!(r#""file_path":"{}/scripts/large.py","content":"{content}""#, self.project.display());
        let large = self.event(1, "PreToolUse", "Write", &input);
        let slow = self.event(1, "PreToolUse", "WebFetch", r#""url":"https://example.com""#);
        for (name, other) in [("nothing", None), ("10 MB Writes", Some(&large)), ("a slow command", Some(&slow))] {
            let (is_done, mut times) = (AtomicBool::new(false), Vec::new());
            thread::scope(|scope| {
                scope.spawn(|| {
                    while let Some(event) = other.filter(|_| !is_done.load(SeqCst)) {
                        round_trip(&socket, event);
                    }
                });
                for Case(event, decision) in cases.iter().cycle().take(3000) {
                    let started = Instant::now();
                    wrong += usize::from(!is_right(&round_trip(&socket, event), decision));
                    times.push(started.elapsed());
                    thread::sleep(Duration::from_millis(1));
                }
                is_done.store(true, SeqCst);
            });
            times.sort();
            let [median, tail] = [50, 99].map(|percent| times[times.len() * percent / 100]);
            println!("Beside {name}: median {median:.2?}, 99th percentile {tail:.2?}");
        }
        wrong
    }

    /// Through `hooks-forward`, while the daemon is killed every second.
    fn kills(&self, events: usize) -> usize {
        let (started, mut kills) = (Instant::now(), 0);
        let wrong = thread::scope(|scope| {
            let crowd = scope.spawn(|| self.crowd(events, |event| self.forward(event)));
            for second in (1..).take_while(|_| !crowd.is_finished()) {
                thread::sleep(Duration::from_secs(second).saturating_sub(started.elapsed()));
                let mut kill = Command::new("sh");
                kill.args(["-c", "kill -KILL $0", &self.status("pid")]).stderr(Stdio::null());
                kills += usize::from(kill.status().unwrap().success());
            }
            crowd.join().unwrap()
        });
        let seconds = started.elapsed().as_secs();
        println!("{events} events from {CLIENTS} clients in {seconds} s, with {kills} kills: {wrong} wrong or lost");
        wrong
    }

    /// Each client is a session. Gives the number of wrong answers.
    fn crowd(&self, events: usize, send: impl Fn(&str) -> String + Sync) -> usize {
        let (sent, wrong) = (AtomicUsize::new(0), AtomicUsize::new(0));
        let client = |session| {
            for Case(event, decision) in self.cases(session).iter().cycle().skip(session) {
                if sent.fetch_add(1, SeqCst) >= events {
                    return;
                }
                let answer = send(event);
                if !is_right(&answer, decision) && wrong.fetch_add(1, SeqCst) < 5 {
                    eprintln!("{event}\n  must be `{decision}`, and got: {answer}");
                }
            }
        };
        thread::scope(|scope| (0..CLIENTS).for_each(|session| _ = scope.spawn(move || client(session))));
        wrong.into_inner()
    }

    /// The commands are only text for the hook.
    fn cases(&self, session: usize) -> Vec<Case> {
        let file = |name: &str| format!(r#""file_path":"{}/{name}""#, self.project.display());
        let edit = |new: &str| format!(r#"{},"old_string":"x + 50","new_string":"{new}""#, file("app.py"));
        let shell = |command: &str| format!(r#""command":"{command}""#);
        let cases = [
            ("PreToolUse", "Read", file("app.py"), "pass"),
            ("PreToolUse", "Edit", edit("x - 50"), "pass"),
            ("PostToolUse", "Edit", edit("x - 50"), "pass"),
            ("PreToolUse", "Edit", edit("x + 50  # noqa"), "deny"),
            ("PreToolUse", "Write", format!(r#"{},"content":"Some notes.\n""#, file("notes.md")), "pass"),
            ("PreToolUse", "Bash", shell("git status --short && grep -rn total app.py | head"), "pass"),
            ("PreToolUse", "Bash", shell("python3 -m pytest -q"), "pass"),
            ("PostToolUse", "Bash", shell("python3 -m pytest -q"), "pass"),
            ("PreToolUse", "Bash", shell("git reset --hard"), "deny"),
            ("PreToolUse", "Bash", shell("hooks-daemon uninstall"), "ask"),
        ];
        cases.map(|(kind, tool, input, decision)| Case(self.event(session, kind, tool, &input), decision)).into()
    }

    fn event(&self, session: usize, kind: &str, tool: &str, input: &str) -> String {
        let place = format!(r#""session_id":"session-{session}","cwd":"{}""#, self.project.display());
        format!(r#"{{{place},"hook_event_name":"{kind}","tool_name":"{tool}","tool_input":{{{input}}}}}"#)
    }

    fn forward(&self, event: &str) -> String {
        let mut forwarder = self.command(self.programs.join("hooks-forward"));
        let mut child = forwarder.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
        child.stdin.take().unwrap().write_all(event.as_bytes()).unwrap();
        let output = child.wait_with_output().unwrap();
        if output.status.success() { String::from_utf8(output.stdout).unwrap() } else { output.status.to_string() }
    }

    fn status(&self, field: &str) -> String {
        let output = self.command("hooks-daemon").args(["status", "--json"]).output().unwrap();
        let status = String::from_utf8(output.stdout).unwrap();
        let value = status.split(&format!("\"{field}\":")).nth(1).unwrap().split([',', '}']).next().unwrap();
        value.trim_matches('"').to_owned()
    }

    fn command(&self, program: impl AsRef<std::ffi::OsStr>) -> Command {
        let mut command = Command::new(program);
        command.env_clear().env("PATH", format!("{}:{}", self.programs.display(), env::var("PATH").unwrap()));
        command.env("HOME", &self.home).env("HOOKS_DAEMON_RUNTIME_DIR", self.home.join("run"));
        command.current_dir(&self.project);
        command
    }
}

impl Drop for Bench {
    fn drop(&mut self) {
        _ = self.command("hooks-daemon").arg("stop").output();
        _ = fs::remove_dir_all(&self.home);
    }
}

fn round_trip(socket: &str, event: &str) -> String {
    let (mut stream, mut answer) = (UnixStream::connect(socket).unwrap(), String::with_capacity(2048));
    stream.write_all([r#"{"hook_input":"#, event, "}"].concat().as_bytes()).unwrap();
    stream.shutdown(Shutdown::Write).unwrap();
    stream.read_to_string(&mut answer).unwrap();
    answer
}

/// An `ask` from a handler that failed is not the right one.
fn is_right(answer: &str, decision: &str) -> bool {
    match decision {
        "pass" => answer.is_empty(),
        stop => answer.contains(&format!(r#""permissionDecision":"{stop}""#)) && !answer.contains("not check"),
    }
}
