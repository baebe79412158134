//! Test-first and test weakening over the real socket, with the default handlers, in a repository of 20,000 files.

use std::fs;
use std::io::{Read, Write};
use std::os::unix::net::UnixStream;
use std::path::Path;
use std::process::Command;
use std::time::{Duration, Instant};

use criterion::{Criterion, criterion_group, criterion_main};
use serde_json::{Value, json};

const DAEMON: &str = env!("CARGO_BIN_EXE_hooks-daemon");

fn run(root: &Path, program: &str, arguments: &[&str]) -> Vec<u8> {
    let mut command = Command::new(program);
    command.current_dir(root.join("app")).env("HOME", root).env("HOOKS_DAEMON_RUNTIME_DIR", root.join("run"));
    let output = command.env_remove("CLAUDE_PROJECT_DIR").args(arguments).output().unwrap();
    assert!(output.status.success(), "{program} {arguments:?}");
    output.stdout
}

fn source(name: &str, functions: usize) -> String {
    let function = |number| {
        format!(
            "def {name}_{number}(rows, limit):\n    kept = [row for row in rows if row < limit]\n    return sum(kept) + {number}\n\n\n"
        )
    };
    (0..functions).map(function).collect()
}

fn case(name: &str, number: usize) -> String {
    format!(
        "\n\ndef test_{name}_{number}():\n    found = code.{name}_{number}([1, 2, 9], 5)\n    assert found > 2\n    assert found == {number} + 3\n"
    )
}

fn test(module: &str, name: &str, cases: usize) -> String {
    std::iter::once(format!("import {module} as code\n")).chain((0..cases).map(|number| case(name, number))).collect()
}

/// 10,000 sources and as many tests, of about 1.3 KB each.
fn repository(root: &Path) {
    let write = |path: &str, text: String| {
        let path = root.join("app").join(path);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, text).unwrap();
    };
    for (package, number) in (0..250).flat_map(|package| (0..40).map(move |number| (package, number))) {
        let name = format!("part{package}x{number}");
        write(&format!("src/shop/p{package}/{name}.py"), source(&name, 11));
        write(&format!("tests/p{package}/test_{name}.py"), test(&format!("shop.p{package}.{name}"), &name, 10));
    }
    write("tests/p7/test_named.py", test("shop.p7.named", "named", 10));
    write("tests/test_flows.py", test("shop", "reached", 10));
    write("src/shop/wide.py", source("part0x0", 800));
    write("tests/test_large.py", test("shop.wide", "part0x0", 800));
    write("src/shop/large.py", source("large", 9000));
    // git reads again each file that is as new as the index.
    std::thread::sleep(Duration::from_secs(1));
    run(
        root,
        "sh",
        &[
            "-c",
            "git init -q && git add -A && git -c user.name=a -c user.email=a@example.com -c gc.auto=0 commit -qm a",
        ],
    );
}

fn test_rules(criterion: &mut Criterion) {
    let directory = tempfile::tempdir_in(env!("CARGO_TARGET_TMPDIR")).unwrap();
    let root = &directory.path().canonicalize().unwrap();
    repository(root);
    run(root, DAEMON, &["start"]);
    let status: Value = serde_json::from_slice(&run(root, DAEMON, &["status", "--json"])).unwrap();
    let request = |tool: &str, path: &str, mut input: Value| {
        input["file_path"] = json!(root.join("app").join(path));
        let event = json!({"hook_event_name": "PreToolUse", "session_id": "one", "cwd": root.join("app"), "tool_name": tool, "tool_input": input});
        json!({"hook_input": event}).to_string()
    };
    let write = |path: &str, content: String| request("Write", path, json!({"content": content}));
    let edit = |path: &str, old: &str, new: &str| request("Edit", path, json!({"old_string": old, "new_string": new}));
    let send = |request: &str| {
        let mut stream = UnixStream::connect(status["socket"].as_str().unwrap()).unwrap();
        stream.write_all(request.as_bytes()).unwrap();
        stream.shutdown(std::net::Shutdown::Write).unwrap();
        let mut answer = String::new();
        stream.read_to_string(&mut answer).unwrap();
        answer
    };
    let restart = || ["stop", "start"].map(|command| run(root, DAEMON, &[command]));
    let (named, untested) =
        (write("src/shop/p7/named.py", source("named", 11)), write("src/shop/p7/lone.py", source("lone", 11)));
    let (small, large) = ("tests/p0/test_part0x0.py", "tests/test_large.py");
    let added = "def test_added():\n    assert code.part0x0_0([], 1) == 0\n\n\ndef test_part0x0_400(";
    let events = [
        ("new source, linked by name", named.clone(), false),
        ("new source, linked by symbol", write("src/shop/p7/reached_by_name.py", source("reached", 11)), false),
        ("new source, denied", untested.clone(), true),
        ("1 KB test, value changed", edit(small, "== 5 + 3", "== 8"), false),
        ("100 KB test, value changed", edit(large, "== 400 + 3", "== 403"), false),
        ("100 KB test, case added", edit(large, "def test_part0x0_400(", added), false),
        ("100 KB test, case renamed", edit(large, "def test_part0x0_400(", "def test_renamed("), false),
        ("100 KB test, assertion dropped", edit(large, "    assert found == 400 + 3\n", ""), true),
        ("100 KB test, case deleted", edit(large, &case("part0x0", 400), ""), true),
        ("1 KB test, assertion dropped", edit(small, "    assert found == 5 + 3\n", ""), true),
        ("1 KB test, case deleted", edit(small, &case("part0x0", 5), ""), true),
        ("new 1 MB source, linked by name", write("src/shop/p7/named.py", source("named", 9000)), false),
        ("new 1 MB source, denied", write("src/shop/p7/lone.py", source("lone", 9000)), true),
        ("new 10 MB source, denied", write("src/shop/p7/lone.py", source("lone", 90_000)), true),
        ("source edited", edit("src/shop/p0/part0x0.py", "+ 5\n", "+ 6\n"), false),
        ("1 MB source rewritten", write("src/shop/large.py", source("larger", 9000)), false),
    ];
    for (name, request, is_stopped) in &events {
        assert_eq!(send(request).contains("permissionDecision"), *is_stopped, "{name}");
        criterion.bench_function(&format!("testing/{name}"), |bencher| bencher.iter(|| send(request)));
    }
    let after = |prepare: &dyn Fn(), request: &str, rounds| {
        let round = |_| {
            prepare();
            let start = Instant::now();
            send(request);
            start.elapsed()
        };
        (0..rounds).map(round).sum()
    };
    let rewrite = || fs::write(root.join("app/tests/p7/test_named.py"), test("shop.p7.named", "named", 10)).unwrap();
    criterion.bench_function("testing/new source, test just written", |bencher| {
        bencher.iter_custom(|rounds| after(&rewrite, &named, rounds))
    });
    for (name, request) in [("linked by name", &named), ("denied", &untested)] {
        criterion.bench_function(&format!("testing/first new source, {name}"), |bencher| {
            bencher.iter_custom(|rounds| after(&|| drop(restart()), request, rounds))
        });
    }
    criterion.bench_function("scale/true", |bencher| bencher.iter(|| Command::new("/bin/true").status()));
    run(root, DAEMON, &["stop"]);
}

criterion_group! {
    name = benches;
    config = Criterion::default().sample_size(10).warm_up_time(Duration::from_millis(200)).measurement_time(Duration::from_millis(700));
    targets = test_rules
}
criterion_main!(benches);
