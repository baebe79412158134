//! Faults of the daemon and of its handlers.

use std::fs;
use std::os::unix::net::UnixListener;
use std::thread;

use serde_json::json;

use super::*;

/// Sends an event, and kills the daemon once a handler has made the file `began`.
fn kill_during(sandbox: &Sandbox, event: &Value) -> Answer {
    let daemon = start(sandbox);
    thread::scope(|scope| {
        let forwarder = scope.spawn(|| sandbox.forward(event));
        wait_until(|| sandbox.root.join("began").exists());
        signal(daemon, Signal::KILL);
        promptly(|| forwarder.join().unwrap())
    })
}

#[test]
fn killed_mid_request_the_verdict_is_the_same() {
    let sandbox = Sandbox::new();
    let body = "again = os.path.exists('began'); open('began', 'w').close(); time.sleep(0 if again else 3); \
                return HookResult(decision=Decision.DENY, reason='not today')";
    python_handler(&sandbox, "slow", body);
    let answer = kill_during(&sandbox, &sandbox.shell_call("ls"));
    assert_eq!((answer.decision(), answer.reason()), ("deny", "[slow] not today"));
    wait_until(|| pid(&sandbox).is_some());
}

#[test]
fn killed_mid_request_a_command_is_not_run_twice() {
    for (command, decision) in [("ls", "ask"), (DENIED, "deny")] {
        let sandbox = Sandbox::new();
        sandbox.configure(
            "handlers: {pre_tool_use: {run_command: [{command: 'echo x >> began; sleep 2', tools: [Bash]}]}}",
        );
        let answer = kill_during(&sandbox, &sandbox.shell_call(command));
        assert_eq!(answer.decision(), decision);
        assert!(answer.reason().contains("run_command was interrupted"), "{answer:?}");
        assert_eq!(sandbox.read("began"), "x\n");
    }
}

#[test]
fn a_slow_command_is_waited_for_and_holds_up_nobody_else() {
    let sandbox = Sandbox::new();
    let command = "echo x >> began; for i in `seq 200`; do test -e go || sleep 0.1; done; exit 2";
    sandbox
        .configure(&format!("handlers: {{pre_tool_use: {{run_command: [{{command: '{command}', tools: [Read]}}]}}}}"));
    let daemon = start(&sandbox);
    thread::scope(|scope| {
        let slow = scope.spawn(|| sandbox.forward(&sandbox.tool_call("Read", json!({"file_path": "/a"}))));
        wait_until(|| sandbox.root.join("began").exists());
        assert_guarded(&sandbox);
        thread::sleep(2 * hooks_daemon::wire::PATIENCE);
        sandbox.write("go", "");
        assert_eq!(slow.join().unwrap().decision(), "deny");
    });
    assert_eq!((sandbox.read("began"), pid(&sandbox)), ("x\n".to_owned(), Some(daemon)));
}

#[test]
fn after_any_signal_a_fresh_daemon_comes_up() {
    for sent in [Signal::TERM, Signal::HUP, Signal::KILL, Signal::STOP] {
        let sandbox = Sandbox::new();
        let old = start(&sandbox);
        signal(old, sent);
        wait_until(|| sent == Signal::STOP || !is_running(old));
        assert_guarded(&sandbox);
        wait_until(|| !is_running(old) && pid(&sandbox).is_some());
        assert_eq!(printed(&sandbox, &["logs"]).lines().count(), 2, "{sent:?}");
    }
}

#[test]
fn a_daemon_of_another_version_makes_way() {
    let sandbox = Sandbox::new();
    let old = start(&sandbox);
    let request = format!(r#"{{"forwarder":{{"version":"99.0.0"}},"hook_input":{}}}"#, sandbox.shell_call(DENIED));
    assert_eq!(exchange(&socket(&sandbox), request.as_bytes()), b"");
    wait_until(|| !is_running(old));
    assert_guarded(&sandbox);
}

#[test]
fn a_daemon_whose_program_is_replaced_makes_way() {
    let sandbox = Sandbox::new();
    let (installed, new) = (sandbox.home.join("bin"), sandbox.home.join("new"));
    [&installed, &new].into_iter().for_each(|directory| copy_programs(directory));
    assert!(sandbox.run(installed.join("hooks-daemon").to_str().unwrap(), &["start"]).status.success());
    let old = pid(&sandbox).unwrap();
    fs::rename(new.join("hooks-daemon"), installed.join("hooks-daemon")).unwrap();
    assert_guarded(&sandbox);
    wait_until(|| !is_running(old));
    assert_guarded(&sandbox);
}

#[test]
fn fifty_racing_forwarders_leave_one_daemon() {
    let sandbox = Sandbox::new();
    thread::scope(|scope| {
        for _ in 0..50 {
            scope.spawn(|| assert_eq!(sandbox.forward(&sandbox.shell_call(DENIED)).decision(), "deny"));
        }
    });
    let daemons = || {
        let processes = String::from_utf8(sandbox.run("ps", &["-Aww", "-o", "args="]).stdout).unwrap();
        processes.lines().filter(|line| line.ends_with(&format!("--project-root {}", sandbox.root.display()))).count()
    };
    wait_until(|| pid(&sandbox).is_some() && daemons() == 1);
    assert_eq!(printed(&sandbox, &["logs", "-n", "100"]).lines().count(), 50);
}

#[test]
fn a_stale_socket_and_a_stale_pid_harm_nobody() {
    let sandbox = Sandbox::new();
    start(&sandbox);
    sandbox.run("hooks-daemon", &["stop"]);
    let (path, mut bystander) = (socket(&sandbox), Command::new("sleep").arg("30").spawn().unwrap());
    drop(UnixListener::bind(&path).unwrap());
    for extension in ["lock", "pid"] {
        fs::write(path.with_extension(extension), bystander.id().to_string()).unwrap();
    }
    assert_eq!(printed(&sandbox, &["stop"]), "Daemon: NOT RUNNING\n");
    assert_guarded(&sandbox);
    wait_until(|| pid(&sandbox).is_some());
    assert_eq!(bystander.try_wait().unwrap(), None);
    bystander.kill().and_then(|()| bystander.wait()).unwrap();
}

#[test]
fn silent_clients_hold_up_nobody() {
    let sandbox = Sandbox::new();
    let (daemon, path) = (start(&sandbox), socket(&sandbox));
    let mut silent: Vec<_> = (0..100).map(|_| UnixStream::connect(&path).unwrap()).collect();
    silent[0].write_all(br#"{"hook_input": {"#).unwrap();
    let request = json!({"hook_input": sandbox.shell_call(DENIED)}).to_string();
    let reply = promptly(|| exchange(&path, request.as_bytes()));
    assert_eq!(Answer(serde_json::from_slice(&reply).unwrap()).decision(), "deny");
    assert_eq!(pid(&sandbox), Some(daemon));
    promptly(|| sandbox.run("hooks-daemon", &["stop"]));
    assert_eq!(pid(&sandbox), None);
}

#[test]
fn a_handler_that_raises_or_dies_is_named_and_hides_no_denial() {
    for body in ["raise RuntimeError('broken')", "os.abort()"] {
        let sandbox = Sandbox::new();
        python_handler(&sandbox, "faulty", body);
        start(&sandbox);
        let answer = promptly(|| sandbox.forward(&sandbox.shell_call("ls")));
        assert!(answer.decision() == "ask" && answer.reason().contains("faulty"), "{answer:?}");
        assert_eq!(sandbox.forward(&sandbox.shell_call(DENIED)).decision(), "deny");
    }
}

#[test]
fn a_handler_that_never_returns_is_named_and_hides_no_denial() {
    let sandbox = Sandbox::new();
    sandbox.write("src/a.txt", "a").commit();
    let bin = sandbox.home.join("bin");
    script(&bin.join("git"), &format!("mkdir {}/once && sleep 15; exit 1", bin.display()));
    let path = format!("{}:{}", bin.display(), std::env::var("PATH").unwrap());
    let program = env!("CARGO_BIN_EXE_hooks-daemon");
    assert!(sandbox.command(program).arg("start").env("PATH", path).output().unwrap().status.success());
    let answer = sandbox.forward(&sandbox.shell_call("rm -r src; sudo pip install x"));
    assert_eq!(answer.decision(), "deny");
    assert!(answer.reason().contains("ran out of time") && answer.reason().contains("[sudo_pip]"), "{answer:?}");
    assert!(printed(&sandbox, &["logs", "--level", "error"]).contains("[failed: "));
}

#[test]
fn a_program_that_crashes_or_is_missing_makes_the_user_decide() {
    let sandbox = Sandbox::new();
    let bin = sandbox.home.join("bin");
    copy_programs(&bin);
    let check = || {
        for (mode, decision) in [("default", "ask"), ("bypassPermissions", "pass")] {
            let mut event = sandbox.shell_call("ls");
            event["permission_mode"] = mode.into();
            let mut forwarder = sandbox.command(bin.join("hooks-forward").to_str().unwrap());
            let answer = promptly(|| Answer::from(forwarder.env("PATH", &bin), event.to_string().as_bytes()));
            assert!(answer.decision() == decision && answer.message().contains("did not check"), "{answer:?}");
        }
    };
    fs::remove_file(bin.join("hooks-daemon")).unwrap();
    check();
    script(&bin.join("hooks-daemon"), "kill -KILL $$");
    check();
}
