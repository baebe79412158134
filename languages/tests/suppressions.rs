//! The finder against the corpus, against a whole-file parse, and against mangled input.

use hooks_languages::Source;
use serde_json::Value;

struct Snippet {
    path: String,
    text: String,
    /// Each as `LINE:CATEGORY`.
    findings: Vec<String>,
}

fn corpus() -> Vec<Snippet> {
    let shared = include_str!("../../corpus/suppression-scan.jsonl").lines().map(|line| {
        let case: Value = serde_json::from_str(line).unwrap();
        let text = |value: &Value| value.as_str().unwrap().to_owned();
        let findings = case["findings"]
            .as_array()
            .unwrap()
            .iter()
            .map(|found| format!("{}:{}", found["line"], text(&found["category"])));
        Snippet { path: text(&case["path"]), text: text(&case["content"]), findings: findings.collect() }
    });
    let forms = include_str!("../../corpus/suppression-forms.txt").split("\n== ").skip(1).map(|snippet| {
        let (heading, text) = snippet.split_once('\n').unwrap();
        let mut words = heading.split(' ').map(str::to_owned);
        Snippet { path: words.next().unwrap(), text: format!("{text}\n"), findings: words.collect() }
    });
    shared.chain(forms).collect()
}

fn findings(source: &Source) -> Vec<String> {
    let found = source.suppressions().into_iter();
    found.map(|found| format!("{}:{}", source.position(found.carrier.start).line, found.category.name())).collect()
}

#[track_caller]
fn assert_corpus(read: impl Fn(&Snippet) -> Vec<String>) {
    let wrong = corpus().into_iter().filter_map(|snippet| {
        let found = read(&snippet);
        (found != snippet.findings).then(|| format!("{}: wanted {:?}, found {found:?}", snippet.path, snippet.findings))
    });
    assert_eq!(wrong.collect::<Vec<_>>().join("\n"), "");
}

#[test]
fn windows_find_what_is_labelled() {
    assert_corpus(|snippet| findings(&Source::new(&snippet.path, &*snippet.text)));
}

#[test]
fn a_whole_file_parse_finds_the_same() {
    assert_corpus(|snippet| findings(&Source::parsed_whole(&snippet.path, &*snippet.text)));
}

#[test]
fn files_as_windows_saves_them_give_the_same() {
    assert_corpus(|snippet| {
        let (stem, extension) = snippet
            .path
            .rsplit_once('.')
            .map_or((&*snippet.path, String::new()), |(stem, extension)| (stem, format!(".{extension}")));
        let path = if snippet.path.contains("test") || snippet.path.contains("spec") {
            snippet.path.clone()
        } else {
            stem.to_owned() + &extension.to_uppercase()
        };
        let text = format!("\u{feff}{}", snippet.text.replace("\r\n", "\n").trim_end().replace('\n', "\r\n"));
        findings(&Source::new(&path, text))
    });
}

/// Runs as long as `MUTATIONS` says, to serve as a fuzzer too.
fn mutations(usual: usize) -> impl Iterator<Item = fastrand::Rng> {
    let number = |name| std::env::var(name).ok().and_then(|value| value.parse::<usize>().ok());
    let first = number("FIRST_SEED").unwrap_or(0);
    (first..first + number("MUTATIONS").unwrap_or(usual)).map(|seed| fastrand::Rng::with_seed(seed as u64))
}

/// Lines are moved, copied and dropped, also from other snippets of the language.
#[test]
fn windows_agree_with_the_whole_file_on_mutated_code() {
    let corpus = corpus();
    let (mut compared, mut differing) = (0, Vec::new());
    for mut random in mutations(3000) {
        let snippet = random.choice(&corpus).unwrap();
        let is_kin = |other: &&Snippet| other.path.rsplit('.').next() == snippet.path.rsplit('.').next();
        let donors: Vec<&str> = corpus.iter().filter(is_kin).flat_map(|other| other.text.lines()).collect();
        let mut lines: Vec<&str> = snippet.text.lines().collect();
        for _ in 0..random.usize(1..4) {
            let (at, other) = (random.usize(..lines.len()), random.usize(..lines.len()));
            match random.u8(..3) {
                0 => lines.swap(at, other),
                1 if lines.len() > 1 => _ = lines.remove(at),
                _ => lines.insert(at, random.choice(&donors).unwrap().trim_start_matches('\u{feff}')),
            }
        }
        let text = lines.join("\n") + "\n";
        let (windowed, whole) = (Source::new(&snippet.path, &*text), Source::parsed_whole(&snippet.path, &*text));
        // The tree is no reference in broken code, nor after `?>`, where PHP's grammar takes markup for comments.
        if !text.contains("?>") && whole.tree().is_some_and(|tree| !tree.root_node().has_error()) {
            compared += 1;
            if findings(&windowed) != findings(&whole) {
                differing.push(format!(
                    "{}: {:?} against {:?}\n{text}",
                    snippet.path,
                    findings(&windowed),
                    findings(&whole)
                ));
            }
        }
    }
    assert!(differing.is_empty(), "{} differ:\n{}", differing.len(), differing[..differing.len().min(6)].join("\n"));
    assert!(compared > 0);
}

#[test]
fn mangled_input_gives_findings_that_lie_in_the_file() {
    const SPLINTERS: &[&str] = &[
        "\"",
        "'",
        "`",
        "\\",
        "/",
        "/*",
        "*/",
        "//",
        "#",
        "${",
        "#{",
        "{",
        "}",
        "(",
        ")",
        "[",
        "]",
        "<",
        ">",
        "<<~A",
        "<<<A",
        "?",
        "?>",
        "<?php",
        "%w",
        "@",
        "$",
        "\n",
        " ",
        "é",
        "\u{1f600}",
        "\0",
        "\"\"\"",
        "r#",
        "=>",
        ".",
        ":",
        ",",
        "<script>",
        "</script>",
        "<!--",
        "---",
        "\r",
    ];
    let corpus = corpus();
    for mut random in mutations(20_000) {
        let seed = random.get_seed();
        let snippet = random.choice(&corpus).unwrap();
        let mut text = snippet.text.clone();
        for _ in 0..random.usize(1..6) {
            let start = text.floor_char_boundary(random.usize(..=text.len()));
            let end =
                text.floor_char_boundary(if random.u8(..16) == 0 { text.len() } else { start + random.usize(..4) });
            text.replace_range(start..end, random.choice(SPLINTERS).unwrap());
        }
        let is_sound = std::panic::catch_unwind(|| {
            let source = Source::new(&snippet.path, &*text);
            source.generated_header().inspect(|at| _ = source.position(*at));
            source.suppressions().into_iter().all(|found| {
                _ = (source.anchor(found), source.reason(found), source.position(found.carrier.start));
                [&found.carrier, &found.directive, &found.head, &source.covered(found)]
                    .into_iter()
                    .all(|range| source.code().get(range.clone()).is_some())
            })
        });
        assert!(is_sound.unwrap_or(false), "seed {seed}, {}: {text:?}", snippet.path);
    }
}

#[test]
fn rules_scope_and_reason_are_read() {
    for (path, text, expected) in [
        ("a.py", "import os  # noqa: E402, F401 - for plugins", r#"ruff ["E402", "F401"] line Some("for plugins")"#),
        ("a.py", "import os  # for plugins  # noqa", r#"ruff [] line Some("for plugins")"#),
        ("a.py", "# type: ignore\nimport os", "mypy [] file None"),
        ("a.js", "// eslint-disable-next-line a/b, c -- why\nx", r#"eslint ["a/b", "c"] line Some("why")"#),
        ("a.php", "<?php // @phpstan-ignore a.b (why)\nf();", r#"phpstan ["a.b"] line Some("why")"#),
        ("a.go", "package a\n//nolint:a,b // why\nfunc f() {}", r#"golangci-lint ["a", "b"] item Some("why")"#),
        ("a.rs", "#![allow(clippy::a, reason = \"why\")]", r#"rustc ["clippy::a"] file Some("why")"#),
        ("A.java", "@SuppressWarnings({\"a\", \"all\"}) class A {}", "javac [] item None"),
        ("a.swift", "// swiftlint:disable a b - why", r#"swiftlint ["a", "b"] region Some("why")"#),
        ("a.dart", "// ignore: a, b because\nint c;", r#"dart-analyzer ["a", "b"] line Some("because")"#),
    ] {
        let source = Source::new(path, text);
        let found = source.suppressions()[0];
        let reason = source.reason(found).map(|reason| reason.text);
        assert_eq!(format!("{} {:?} {} {reason:?}", found.tool.name, found.rules, found.scope.name()), expected);
    }
}

#[test]
fn input_that_hangs_or_aborts_a_grammar_is_parsed() {
    let long_label = format!("x = <<'{}", "label ".repeat(100));
    for (path, text) in
        [("a.kt", "class A {\n    val a = 1\n    @Suppress(\"x"), ("a.kt", "class A\n@B"), ("a.rb", &long_label)]
    {
        assert!(Source::new(path, text).tree().is_some(), "{text}");
    }
}
