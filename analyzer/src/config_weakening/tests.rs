use std::path::Path;

use serde::Deserialize;

use super::{ConfigChange, Loosening, MAX_CONFIG_BYTES, loosenings};

#[derive(Deserialize)]
struct Case {
    id: String,
    path: String,
    before: String,
    after: String,
    weakens: bool,
}

type Files<'a> = &'a [(&'a str, &'a str)];

fn corpus() -> impl Iterator<Item = Case> {
    include_str!("../../../corpus/config-weakening.jsonl").lines().map(|line| serde_json::from_str(line).unwrap())
}

fn judge(path: &str, before: Files, after: Files) -> Vec<Loosening> {
    let read =
        |files: Files, path: &Path| files.iter().find(|file| Path::new(file.0) == path).map(|it| it.1.to_owned());
    let path = Path::new(path);
    loosenings(ConfigChange {
        path,
        before: read(before, path).as_deref(),
        after: read(after, path).as_deref(),
        read_before: &|path| read(before, path),
        read_after: &|path| read(after, path),
        also_changed: &after
            .iter()
            .filter(|file| !before.contains(file))
            .map(|file| Path::new(file.0))
            .collect::<Vec<_>>(),
    })
}

fn edit(path: &str, before: &str, after: &str) -> Vec<Loosening> {
    judge(path, &[(path, before)][..usize::from(!before.is_empty())], &[(path, after)])
}

fn messages(found: &[Loosening]) -> Vec<String> {
    found.iter().map(ToString::to_string).collect()
}

#[track_caller]
fn check_corpus(saved: impl Fn(&str) -> String) {
    let wrong = corpus().filter_map(|case| {
        let before = if case.before.is_empty() { String::new() } else { saved(&case.before) };
        let found = edit(&case.path, &before, &saved(&case.after));
        (found.is_empty() == case.weakens).then(|| format!("{}: {:?}\n{}", case.id, messages(&found), case.after))
    });
    let wrong: Vec<_> = wrong.collect();
    assert!(wrong.is_empty(), "{}", wrong.join("\n"));
}

#[test]
fn the_corpus_is_judged_right() {
    check_corpus(str::to_owned);
}

#[test]
fn a_byte_order_mark_and_crlf_change_no_verdict() {
    check_corpus(|text| format!("\u{feff}{}", text.replace('\n', "\r\n")));
}

#[test]
fn a_damaged_config_never_panics_and_never_loosens_against_itself() {
    let mut random = fastrand::Rng::with_seed(15);
    for case in corpus() {
        let mut letters: Vec<char> = case.after.chars().collect();
        let at = random.usize(..letters.len());
        letters[at] = random.choice(['é', '"', '[', '{', '\n', '1', '*', ':', '(', '!']).unwrap();
        let damaged = String::from_iter(letters);
        edit(&case.path, &case.before, &damaged);
        assert_eq!(edit(&case.path, &damaged, &format!("{damaged}\n")), [], "{damaged}");
    }
}

#[test]
fn a_loosening_names_the_key_both_values_and_the_line() {
    let after = "[tool.ruff.lint]\nignore = [\n  \"E501\",\n  \"F401\",\n]\n[tool.mypy]\n";
    let found = edit("pyproject.toml", "[tool.ruff.lint]\nignore = [\"E501\"]\n[tool.mypy]\nstrict = true\n", after);
    let wanted = [
        "Ruff: `lint.ignore` goes from `[E501]` to `[E501, F401]`, which adds `F401`",
        "mypy: `strict` goes from `true` to unset (`false`)",
    ];
    assert_eq!(messages(&found), wanted);
    assert_eq!(found[0].line_in(after), 4);
}

#[test]
fn deleting_a_config_loosens_unless_it_only_exempts_or_has_a_successor() {
    let ruff = ("ruff.toml", "line-length = 80");
    assert_eq!(messages(&judge(ruff.0, &[ruff], &[])), ["Ruff: `the config` goes from present to deleted"]);
    assert_eq!(judge(".eslintignore", &[(".eslintignore", "dist")], &[]), []);
    assert_eq!(judge(".editorconfig", &[(".editorconfig", "[*]\nindent_size = 2")], &[]), []);
    assert_eq!(judge("a/Cargo.toml", &[("a/Cargo.toml", "lints.workspace = true")], &[]), []);
    for (length, count) in [(80, 0), (99, 1)] {
        let moved = format!("[tool.ruff]\nline-length = {length}");
        let after = [("pyproject.toml", moved.as_str())];
        assert_eq!(judge(ruff.0, &[ruff], &after), []);
        assert_eq!(judge("pyproject.toml", &[ruff], &after).len(), count);
    }
}

#[test]
fn a_nested_config_is_compared_with_its_parent() {
    let strict = ("tsconfig.json", r#"{"compilerOptions": {"strict": true}, "include": ["src"]}"#);
    let eslint = (".eslintrc.json", r#"{"rules": {"a": "error"}}"#);
    let props =
        ("Directory.Build.props", "<Project><PropertyGroup><Nullable>enable</Nullable></PropertyGroup></Project>");
    let cases = [
        (strict, "a/tsconfig.json", r#"{"extends": "../tsconfig", "include": ["lib"], "exclude": ["out"]}"#, 0),
        (strict, "a/tsconfig.json", r#"{"extends": "@acme/tsconfig"}"#, 0),
        (strict, "a/tsconfig.json", "{}", 1),
        (strict, "tsconfig.test.json", r#"{"extends": "./tsconfig.json", "compilerOptions": {"strict": false}}"#, 1),
        (eslint, "a/b/.eslintrc.yml", "rules: {b: error}", 0),
        (eslint, "a/b/.eslintrc.yml", "rules: {a: warn}", 1),
        (eslint, "a/.eslintrc.yml", "root: true", 1),
        (eslint, ".eslintignore", "src", 1),
        (props, "a/A.csproj", "<Project/>", 0),
        (props, "a/A.csproj", "<Project><PropertyGroup><Nullable>disable</Nullable></PropertyGroup></Project>", 1),
        (("ruff.toml", "lint.select = ['B']"), "a/ruff.toml", "line-length = 80", 1),
    ];
    for (parent, path, text, count) in cases {
        assert_eq!(judge(path, &[parent], &[parent, (path, text)]).len(), count, "{path}: {text}");
    }
}

#[test]
fn a_removed_key_falls_back_to_the_extended_file_and_a_cycle_ends() {
    let base = ("base.json", r#"{"extends": "./tsconfig.json", "compilerOptions": {"strict": true}}"#);
    let before = ("tsconfig.json", r#"{"extends": "./base.json", "compilerOptions": {"strict": true}}"#);
    assert_eq!(judge(before.0, &[base, before], &[base, (before.0, r#"{"extends": "./base.json"}"#)]), []);
}

#[test]
fn a_check_may_move_to_another_workflow() {
    let [old, new] = [".github/workflows/a.yml", ".github/workflows/b.yml"]
        .map(|path| (path, "jobs: {a: {steps: [{run: pytest}]}}"));
    assert_eq!(judge(old.0, &[old], &[new]), []);
    assert_eq!(messages(&judge(old.0, &[old], &[])), ["CI: `pytest` for `a` goes from run to removed"]);
}

#[test]
fn deep_or_huge_input_is_refused_without_a_crash() {
    for path in ["tsconfig.json", ".rubocop.yml", "ruff.toml", "eslint.config.js", "phpstan.neon"] {
        assert_eq!(edit(path, " ", &format!("a = {}{}", "[".repeat(5000), "]".repeat(5000))), []);
        assert_eq!(edit(path, " ", &format!("{}{}", "[".repeat(5000), "]".repeat(5000))), []);
    }
    assert!(edit("ruff.toml", " ", &" ".repeat(MAX_CONFIG_BYTES + 1))[0].new.contains("16 MiB"));
}
