//! Which commands are checks.

use brush_parser::Token;

use crate::config_weakening::keys::matches_name;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Kind {
    Test,
    Lint,
    Types,
    Scan,
    /// A script that may hold any of the others, such as `make check`.
    Any,
}

/// Programs, and pre-commit hooks, that check whatever their arguments are.
const PROGRAMS: &[(&str, Kind)] = &[
    ("pytest|py.test|unittest|jest|vitest|mocha|ava|tap|karma|jasmine|phpunit|pest|paratest|behat|rspec", Kind::Test),
    ("ctest|bats|gotestsum|ginkgo|cucumber", Kind::Test),
    (
        "ruff|ruff-check|flake8|rubocop|standardrb|phpcs|detekt|staticcheck|shellcheck|clippy|*lint|golangci-lint*",
        Kind::Lint,
    ),
    (
        "go-vet|cargo-clippy|pydocstyle|pycodestyle|pyflakes|biome-check|biome-ci|checkstyle|xo|standard|qa-scan",
        Kind::Lint,
    ),
    ("mypy|pyright|basedpyright|pyre|pyrefly|ty|tsc|tsgo|vue-tsc|svelte-check|phpstan|psalm|srb|steep", Kind::Types),
    ("bandit|semgrep|gitleaks|trufflehog|trivy|snyk|gosec|govulncheck|brakeman|pip-audit|safety|zizmor", Kind::Scan),
    ("detect-secrets|detect-private-key|bundler-audit|bundle-audit|osv-scanner|checkov|tfsec|grype|codeql", Kind::Scan),
    ("tox|nox|pre-commit", Kind::Any),
];

/// Words that make a task, a script or an action a check: `npm run test:unit`, `cargo clippy`, `./lint.sh`.
const TASK_WORDS: &[(&str, Kind)] = &[
    ("typecheck|typechecks|type|types|typing|tsc|mypy|pyright|phpstan|psalm|analyze|analyse", Kind::Types),
    ("test|tests|spec|specs|e2e|nextest|coverage|cov|pytest|jest|vitest|phpunit|rspec", Kind::Test),
    ("*lint|linter|clippy|vet|detekt|rubocop|ruff|flake8|phpcs|checkstyle|spotless|staticcheck|shellcheck", Kind::Lint),
    ("audit|deny|scan|security|semgrep|gitleaks|trufflehog|trivy|snyk|gosec|govulncheck|bandit|zizmor", Kind::Scan),
    ("check|checks|verify|validate|qa|ci", Kind::Any),
];

/// Words of a task that prepares or reports, or that someone runs by hand.
const NO_CHECK_WORDS: &str = "watch|fix|debug|ui|dev|update|install|setup|init|upload|report|reporter|results|publish|\
    generate|gen|build|clean|open|staged|download|cache|prepare|db|deploy";

/// Programs whose first words name a task.
const RUNNERS: &str = "npm|pnpm|yarn|bun|deno|make|just|task|rake|rails|composer|cargo|cross|go|gradle|gradlew|mvn|mvnw|\
    dotnet|swift|dart|flutter|mix|turbo|nx|lerna|melos|ng|next|biome|playwright|cypress|artisan|manage.py|xcodebuild|\
    hatch|pdm|poe|bazel|run-s|run-p|npm-run-all|fastlane|sbt";

/// Words that only start the command which follows.
const LAUNCHERS: &str = "npx|pnpx|bunx|uvx|uv|poetry|pipenv|pipx|bundle|python|python3*|php|node|ruby|sudo|env|time|\
    cross-env|xvfb-run|nyc|c8|coverage|sh|bash|run|exec|tool|dlx|then|do|else|{|@php";

/// Programs that run a command which stands somewhere after their own operands.
const CARRIERS: &str =
    "timeout|nice|retry|docker|docker-compose|podman|nix|conda|mamba|micromamba|mise|devbox|pixi|dotenv";
/// Options of launchers and runners that take a value.
const VALUE_OPTIONS: &str = "--with|--group|--extra|--python|--filter|--prefix|--workspace|--cwd|--dir|-C|-F|-w|-f|-p";

/// The shell parser recurses at each bracket.
const MAX_BRACKETS: usize = 200;

#[derive(Clone, PartialEq)]
pub(super) struct Check {
    pub kind: Kind,
    /// From the program's name on.
    pub words: Vec<String>,
    /// The job, script or hook.
    pub place: String,
    /// What keeps a failure from counting.
    pub tolerance: Option<String>,
}

impl Check {
    pub fn command(&self) -> String {
        self.words.join(" ")
    }

    pub fn argument(&self, flag: &str) -> Option<&str> {
        self.words.iter().flat_map(|word| word.split('=')).skip_while(|word| *word != flag).nth(1)
    }

    pub fn placed(self, place: &str, tolerance: Option<&str>) -> Self {
        Self { place: place.to_owned(), tolerance: self.tolerance.or(tolerance.map(String::from)), ..self }
    }

    fn new(kind: Kind, words: &[String]) -> Self {
        let mut check = Self { kind, words: words.to_vec(), place: String::new(), tolerance: None };
        let exits_with_zero =
            ["--exit-code", "--issues-exit-code"].into_iter().find(|it| check.argument(it) == Some("0"));
        let flag = words.iter().find(|word| matches_name("--exit-zero|--no-fail|--soft-fail|-DskipTests*", word));
        check.tolerance = flag.cloned().or(exits_with_zero.map(|flag| format!("{flag} 0")));
        check
    }
}

pub(super) fn is_interactive(script: &str) -> bool {
    words_of(script).iter().any(|word| matches_name("watch|fix|debug|ui|dev|update|open|start", word))
}

/// A GitHub action or a called workflow, by its name.
pub(super) fn in_action(uses: &str) -> Option<Check> {
    let name = uses.split('@').next()?;
    let repository = name.split_once('/')?.1;
    let kind = match repository {
        _ if name.starts_with("pre-commit/") => Kind::Any,
        "hooks-daemon" => Kind::Lint,
        _ => file_kind(repository)?,
    };
    Some(Check::new(kind, &[name.to_owned()]))
}

pub(super) fn in_shell(script: &str) -> Vec<Check> {
    let mut checks: Vec<Check> = Vec::new();
    // Where the checks of the current `a && b` list start, and those of the list before it.
    let (mut list_start, mut previous_start) = (0, 0);
    let mut ignores_errors = false;
    for (operator, words) in simple_commands(script) {
        let line = words.join(" ");
        if matches!(operator.as_str(), ";" | "\n") {
            (previous_start, list_start) = (list_start, checks.len());
        }
        let excused_from = match operator.as_str() {
            "||" if matches_name("true|:|*/bin/true|exit 0|echo|echo *", &line) => Some(list_start),
            ";" if matches_name("true|exit 0", &line) => Some(previous_start),
            _ => None,
        };
        for check in excused_from.map_or(&mut [][..], |start| &mut checks[start..]) {
            check.tolerance.get_or_insert(format!("{operator} {line}"));
        }
        ignores_errors = (ignores_errors || line == "set +e") && line != "set -e";
        let tolerance = (ignores_errors && !script.contains("$?")).then_some("set +e");
        match words.as_slice() {
            [shell, flag, inner, ..] if matches_name("sh|bash", shell) && flag == "-c" => {
                checks.extend(in_shell(inner))
            }
            _ => checks.extend(classify(&words).map(|check| check.placed("", tolerance))),
        }
    }
    checks
}

/// Each command's words, with the operator before it.
fn simple_commands(script: &str) -> Vec<(String, Vec<String>)> {
    let mut script = script.replace("${{ ", "${").replace("${{", "${").replace(" }}", "}").replace("}}", "}");
    if script.matches(['(', '{']).count() > MAX_BRACKETS {
        script = script.replace(['(', '{'], " ");
    }
    let mut is_redirect = false;
    let mut commands = vec![("\n".to_owned(), Vec::new())];
    for token in brush_parser::tokenize_str(&script).unwrap_or_default() {
        let last = commands.len() - 1;
        let is_target =
            std::mem::replace(&mut is_redirect, matches!(&token, Token::Operator(it, _) if it.contains(['<', '>'])));
        match token {
            _ if is_redirect || is_target => {}
            Token::Word(word, _) => commands[last].1.push(shlex::split(&word).map_or(word, |parts| parts.concat())),
            Token::Operator(..) if commands[last].1.is_empty() => {}
            Token::Operator(operator, _) => commands.push((operator, Vec::new())),
        }
    }
    commands
}

fn classify(words: &[String]) -> Option<Check> {
    let mut operands = words.iter().enumerate().filter(|&(index, word)| {
        let is_value = index > 0 && VALUE_OPTIONS.split('|').any(|option| option == words[index - 1]);
        !(is_value || word.starts_with(['-', '+']) || word.contains('=') || file_name(word).contains('$'))
    });
    let has = |flags| words.iter().any(|word| matches_name(flags, word));
    if has("node") && has("--test") && !matches_name("echo|printf", &words[0]) {
        return Some(Check::new(Kind::Test, words));
    }
    let (start, program) = operands.find(|(_, word)| !matches_name(LAUNCHERS, file_name(word)))?;
    let (name, own) = (file_name(program), &words[start..]);
    let first_operand = operands.clone().next().map_or("", |(_, word)| word.as_str());
    if has("--version|--help|--watch|--init") || matches_name("install|add|i|init|autoupdate|remove", first_operand) {
        return None;
    }
    if matches_name(CARRIERS, name) {
        let is_command = |word: &str| matches_name(RUNNERS, word) || program_kind(word).is_some();
        let runs = matches_name("timeout|nice|retry|dotenv", name) || has("run|exec|x|develop");
        let (index, _) = operands.find(|(_, word)| runs && is_command(file_name(word)))?;
        return classify(&words[index..]);
    }
    let kind = if matches_name("prettier|black|isort|gofmt|rustfmt|php-cs-fixer", name) || has("fmt|format") {
        has("--check|--check-only|--dry-run|--verify-no-changes|--set-exit-if-changed").then_some(Kind::Lint)
    } else if matches_name(RUNNERS, name) {
        // `npm ci` installs, whereas `npm run ci` is a script.
        let tasks = operands.filter(|(index, word)| !(*word == "ci" && name == "npm" && words[index - 1] != "run"));
        let mut tasks = tasks.filter(|(_, word)| !matches_name(LAUNCHERS, word) || *word == "coverage");
        let takes_many = matches_name("make|gradle|gradlew|mvn|mvnw|xcodebuild|run-s|run-p|npm-run-all|yarn|nx", name);
        let (index, first) = tasks.next()?;
        if matches_name(RUNNERS, first) || program_kind(first).is_some() && task_kind(first).is_none() {
            return classify(&words[index..]);
        }
        task_kind(first).or_else(|| tasks.filter(|_| takes_many).find_map(|(_, task)| task_kind(task)))
    } else {
        let is_script = program.contains('/') || program.starts_with('@') || matches_name("*.sh|*.py|*.js|*.mjs", name);
        program_kind(name).or_else(|| file_kind(name).filter(|_| is_script))
    };
    Some(Check::new(kind?, own))
}

fn program_kind(name: &str) -> Option<Kind> {
    PROGRAMS.iter().find(|(names, _)| matches_name(names, name)).map(|&(_, kind)| kind)
}

/// A script or an action may check anything, such as a version number, so `check` counts only as its whole name.
fn file_kind(name: &str) -> Option<Kind> {
    let is_bare = task_kind(file_name(name)).is_some() && !file_name(name).contains(['-', '_']);
    task_kind(name).filter(|kind| *kind != Kind::Any || is_bare)
}

fn task_kind(name: &str) -> Option<Kind> {
    let words = words_of(name);
    let has = |names| words.iter().any(|word| matches_name(names, word));
    TASK_WORDS.iter().find(|(names, _)| has(names)).filter(|_| !has(NO_CHECK_WORDS)).map(|&(_, kind)| kind)
}

fn words_of(name: &str) -> Vec<String> {
    let spaced = name.chars().flat_map(|letter| letter.is_uppercase().then_some(' ').into_iter().chain([letter]));
    spaced.collect::<String>().split(|letter: char| !letter.is_alphanumeric()).map(str::to_lowercase).collect()
}

fn file_name(program: &str) -> &str {
    program.rsplit('/').next().unwrap_or(program)
}
