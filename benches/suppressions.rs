//! From event bytes to answer bytes, with the default handlers: edits in each language, and large writes.

use std::fs;

use criterion::{Criterion, Throughput, criterion_group, criterion_main};
use hooks_daemon::project::Project;
use hooks_daemon::wire::Caller;
use hooks_languages::Source;
use serde_json::{Value, json};

/// An extension, the start of a file, a function with `N` for its number, and a suppression to put above a line.
const LANGUAGES: [(&str, &str, &str, &str); 12] = [
    ("py", "", "def fN(a):\n    # Scales it.\n    return scale(a, \"unit\", N)\n\n", "# pylint: disable=all"),
    ("js", "", "function fN(a) {\n  // Scales it.\n  return scale(a, 'unit', N);\n}\n", "// eslint-disable-next-line"),
    ("ts", "", "function fN(a: number) {\n  // Scales it.\n  return scale(a, 'unit', N);\n}\n", "// @ts-ignore"),
    ("php", "<?php\n", "function fN($a) {\n  // Scales it.\n  return scale($a, 'unit', N);\n}\n", "// phpcs:ignore"),
    ("go", "package p\n", "func fN(a int) int {\n\t// Scales it.\n\treturn scale(a, \"unit\", N)\n}\n", "//nolint"),
    ("rs", "", "fn fN(a: u8) -> u8 {\n    // Scales it.\n    return scale(a, \"unit\", N);\n}\n", "#[allow(unused)]"),
    ("java", "", "class CN { int f(int a) {\n  // Scales it.\n  return scale(a, \"unit\", N);\n} }\n", "// NOPMD"),
    ("rb", "", "def fN(a)\n  # Scales it.\n  return scale(a, \"unit\", N)\nend\n", "# rubocop:disable all"),
    ("kt", "", "fun fN(a: Int): Int {\n  // Scales it.\n  return scale(a, \"unit\", N)\n}\n", "@Suppress(\"all\")"),
    (
        "swift",
        "",
        "func fN(a: Int) -> Int {\n  // Scales it.\n  return scale(a, \"unit\", N)\n}\n",
        "// swiftlint:disable:next all",
    ),
    (
        "cs",
        "",
        "class CN { int F(int a) {\n  // Scales it.\n  return Scale(a, \"unit\", N);\n} }\n",
        "// ReSharper disable once All",
    ),
    ("dart", "", "int fN(int a) {\n  // Scales it.\n  return scale(a, 'unit', N);\n}\n", "// ignore: dead_code"),
];

/// One function in `spacing` has an old suppression.
fn source((_, start, function, suppression): (&str, &str, &str, &str), functions: usize, spacing: usize) -> String {
    let numbered = |number: usize| {
        let text = function.replace('N', &number.to_string());
        if number % spacing == 1 { text.replace("return", &format!("{suppression}\n    return")) } else { text }
    };
    start.to_owned() + &(0..functions).map(numbered).collect::<String>()
}

struct Fixture {
    project: Project,
    caller: Caller,
    _directory: tempfile::TempDir,
}

impl Fixture {
    fn new() -> Self {
        let directory = tempfile::tempdir().unwrap();
        let root = directory.path().join("app");
        fs::create_dir_all(root.join("scripts")).unwrap();
        let caller = Caller {
            environment: [("HOME".into(), directory.path().display().to_string())].into(),
            ..Caller::default()
        };
        Self { project: Project::new(root), caller, _directory: directory }
    }

    /// The event's bytes, once it is known to get the verdict that is to be timed.
    fn event(&self, tool: &str, input: Value, is_denied: bool) -> Vec<u8> {
        let event =
            json!({"hook_event_name": "PreToolUse", "tool_name": tool, "tool_input": input}).to_string().into_bytes();
        assert_eq!(
            String::from_utf8(self.answer(&event)).unwrap().contains("\"deny\""),
            is_denied,
            "{}",
            input["file_path"]
        );
        event
    }

    fn answer(&self, event: &[u8]) -> Vec<u8> {
        self.project.answer_bytes(event, &self.caller)
    }
}

fn edits(criterion: &mut Criterion) {
    let fixture = Fixture::new();
    for language in LANGUAGES {
        let (path, text) = (fixture.project.root.join(format!("app.{}", language.0)), source(language, 150, 30));
        fs::write(&path, &text).unwrap();
        let line = text.lines().find(|line| line.contains(", 75)")).unwrap();
        for (name, new, is_denied) in
            [("clean", line.replace("75", "76"), false), ("denied", format!("{}\n{line}", language.3), true)]
        {
            let event =
                fixture.event("Edit", json!({"file_path": path, "old_string": line, "new_string": new}), is_denied);
            criterion.bench_function(&format!("edit/{}/{name}", language.0), |bencher| {
                bencher.iter(|| fixture.answer(&event))
            });
        }
    }
}

fn large_writes(criterion: &mut Criterion) {
    let fixture = Fixture::new();
    let mut group = criterion.benchmark_group("write");
    for megabytes in [1, 10] {
        let content = source(LANGUAGES[0], megabytes * 15_600, 78);
        let input = json!({"file_path": fixture.project.root.join("scripts/large.py"), "content": content});
        let event = fixture.event("Write", input, true);
        group.throughput(Throughput::Bytes(content.len() as u64)).sample_size(20);
        group.bench_function(format!("{megabytes}MB"), |bencher| bencher.iter(|| fixture.answer(&event)));
    }
}

/// Parsing the windows of 2,000 different attributes, on one thread and on two.
fn judging_phase(criterion: &mut Criterion) {
    let text: String = (0..2000).map(|number| format!("#[allow(lint_{number})]\nfn f{number}() {{}}\n")).collect();
    let source = Source::new("large.rs", text);
    for threads in [1, 2] {
        let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
        criterion.bench_function(&format!("judging/{threads} threads"), |bencher| {
            bencher.iter(|| pool.install(|| source.suppressions().len()))
        });
    }
}

criterion_group!(benches, edits, large_writes, judging_phase);
criterion_main!(benches);
