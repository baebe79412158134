//! Which program a project uses for a job, judged by its config files.

use std::path::{Path, PathBuf};

use crate::files;
use crate::handlers::house::support::{process, read_text, text};

/// One program for one kind of file. In each table, the first that the project has set up is taken.
pub struct Tool {
    /// Extensions or whole file names, with spaces between.
    files: &'static str,
    /// Files that show it is set up, with spaces between. `name:text` must hold the text, and `name*` is a prefix.
    marks: &'static str,
    /// Whether being installed is enough, if no tool for these files is set up.
    is_fallback: bool,
    line: &'static str,
}

const fn marked(files: &'static str, marks: &'static str, line: &'static str) -> Tool {
    Tool { files, marks, is_fallback: false, line }
}

const fn usual(files: &'static str, marks: &'static str, line: &'static str) -> Tool {
    Tool { files, marks, is_fallback: true, line }
}

const SCRIPTS: &str = "js jsx mjs cjs ts tsx mts cts";
const WEB: &str = "js jsx mjs cjs ts tsx mts cts json jsonc css scss less html vue md mdx yaml yml graphql";
const RUFF: &str = "ruff.toml .ruff.toml pyproject.toml:[tool.ruff";
const BIOME: &str = "biome.json biome.jsonc";
const ESLINT: &str = "eslint.config.* .eslintrc* package.json:\"eslintConfig\"";
const PYTEST: &str = "pytest.ini pyproject.toml:pytest setup.cfg:pytest tox.ini:pytest conftest.py";
const PHPUNIT: &str = "phpunit.xml phpunit.xml.dist phpunit.dist.xml";

pub static FORMATTERS: &[Tool] = &[
    marked("py pyi", "pyproject.toml:[tool.black] .pre-commit-config.yaml:psf/black", "black --quiet {file}"),
    usual("py pyi", RUFF, "ruff format --quiet --force-exclude {file}"),
    usual("py pyi", "", "black --quiet {file}"),
    marked(WEB, ".prettierrc* prettier.config.* package.json:\"prettier\"", "prettier --write --log-level warn {file}"),
    marked(
        "js jsx mjs cjs ts tsx mts cts json jsonc css",
        BIOME,
        "biome format --write --no-errors-on-unmatched {file}",
    ),
    marked(SCRIPTS, "deno.json deno.jsonc", "deno fmt --quiet {file}"),
    usual("go", "go.mod", "gofmt -w {file}"),
    // Given a path, rustfmt would rewrite the file's submodules too.
    marked("rs", "Cargo.toml", "text=$(rustfmt --edition {edition} < {file}) && printf '%s\\n' \"$text\" > {file}"),
    marked("php", "pint.json composer.json:laravel/pint", "pint --quiet {file}"),
    marked("php", ".php-cs-fixer*", "php-cs-fixer fix --quiet --path-mode=intersection {file}"),
    marked("rb", ".standard.yml", "standardrb --fix-layout --force-exclusion {file}"),
    marked("rb", ".rubocop.yml", "rubocop --fix-layout --force-exclusion {file}"),
    usual("kt kts", "", "ktlint --format {file}"),
    usual("java", "", "google-java-format --replace {file}"),
    marked("swift", ".swiftformat", "swiftformat --quiet {file}"),
    marked("swift", ".swift-format", "swift-format --in-place {file}"),
    marked("cs", ".csharpierrc*", "dotnet csharpier format {file}"),
    usual("cs", "", "dotnet format whitespace --folder --include {file}"),
    usual("dart", "pubspec.yaml", "dart format {file}"),
    usual("sh bash", "", "shfmt -w {file}"),
    marked("c h cc cpp hpp", ".clang-format", "clang-format -i {file}"),
];

/// These need no set-up, and only parse.
pub static SYNTAX_CHECKS: &[Tool] = &[
    usual("sh bash", "", "bash -n {file}"),
    // py_compile would leave a cache directory behind.
    usual(
        "py pyi",
        "",
        "python3 -c 'import sys; sys.tracebacklimit = 0; compile(open(sys.argv[1], \"rb\").read(), sys.argv[1], \"exec\")' {file}",
    ),
    usual("go", "go.mod", "go vet \"$(dirname {file})\""),
    usual("rs", "Cargo.toml", "rustfmt --edition {edition} < {file} > /dev/null"),
    usual("rb", "", "ruby -c {file}"),
    usual("php", "", "php -l {file}"),
    usual("dart", "pubspec.yaml", "dart analyze {file}"),
    usual("swift", "", "swiftc -parse {file}"),
];

pub static LINTERS: &[Tool] = &[
    usual("sh bash", "", "shellcheck -x {file}"),
    usual("py pyi", RUFF, "ruff check --no-fix --force-exclude --output-format concise {file}"),
    marked("py", ".flake8 setup.cfg:[flake8] tox.ini:[flake8]", "flake8 {file}"),
    marked("py", ".pylintrc pylintrc pyproject.toml:[tool.pylint", "pylint {file}"),
    marked(SCRIPTS, ESLINT, "eslint {file}"),
    marked(SCRIPTS, BIOME, "biome lint --no-errors-on-unmatched {file}"),
    usual("go", "go.mod", "golangci-lint run \"$(dirname {file})\""),
    marked("rs", "Cargo.toml", "cargo clippy --quiet --message-format short"),
    usual("rb", ".rubocop.yml", "rubocop --force-exclusion {file}"),
    usual("php", "phpstan.neon phpstan.neon.dist phpstan.dist.neon", "phpstan analyse --no-progress {file}"),
    usual("kt kts", "", "ktlint {file}"),
    usual("swift", ".swiftlint.yml", "swiftlint lint --quiet {file}"),
];

pub static TYPE_CHECKERS: &[Tool] = &[
    marked("py pyi", "pyrightconfig.json pyproject.toml:[tool.pyright]", "pyright {file}"),
    usual("py pyi", "mypy.ini .mypy.ini pyproject.toml:[tool.mypy] setup.cfg:[mypy]", "mypy {file}"),
    usual("py pyi", "", "pyright {file}"),
    marked("ts tsx mts cts", "tsconfig.json", "tsc --noEmit --pretty false"),
    marked("go", "go.mod", "go vet \"$(dirname {file})\""),
    marked("rs", "Cargo.toml", "cargo check --quiet --message-format short"),
    marked("php", "phpstan.neon phpstan.neon.dist phpstan.dist.neon", "phpstan analyse --no-progress {file}"),
    marked("php", "psalm.xml psalm.xml.dist", "psalm --no-progress {file}"),
    marked("rb", "sorbet", "srb tc"),
    marked("dart", "pubspec.yaml", "dart analyze {file}"),
    marked("swift", "Package.swift", "swift build"),
];

pub static TEST_RUNNERS: &[Tool] = &[
    usual("py", PYTEST, "pytest -q {test}"),
    marked(SCRIPTS, "vitest.config.* package.json:\"vitest\"", "vitest run {test}"),
    marked(SCRIPTS, "jest.config.* package.json:\"jest\"", "jest --runTestsByPath {test}"),
    marked(SCRIPTS, ".mocharc* package.json:\"mocha\"", "mocha {test}"),
    usual("js mjs cjs", "", "node --test {test}"),
    marked("go", "go.mod", "go test \"$(dirname {file})\""),
    marked("rs", "Cargo.toml", "cargo test --quiet"),
    marked("php", PHPUNIT, "phpunit {test}"),
    marked("rb", ".rspec", "bundle exec rspec {test}"),
    marked("rb", "bin/rails", "bin/rails test {test}"),
    marked("dart", "pubspec.yaml:flutter_test", "flutter test {test}"),
    marked("dart", "pubspec.yaml", "dart test {test}"),
    marked("java kt", "pom.xml", "mvn -q test -Dtest=\"$(basename -a {test} | cut -d. -f1 | paste -sd, -)\""),
    marked("java kt", "gradlew", "./gradlew -q test $(basename -a {test} | sed 's/[.].*//; s/^/--tests /')"),
    marked("swift", "Package.swift", "swift test --filter \"$(basename -a {test} | cut -d. -f1 | paste -sd'|' -)\""),
    usual("cs", "", "dotnet test --filter \"$(basename -a {test} | cut -d. -f1 | paste -sd'|' -)\""),
];

pub static INSTALLERS: &[Tool] = &[
    marked("package.json", "pnpm-lock.yaml", "pnpm install --no-frozen-lockfile"),
    marked("package.json", "yarn.lock", "yarn install"),
    marked("package.json", "bun.lock bun.lockb", "bun install"),
    usual("package.json", "package-lock.json", "npm install"),
    marked("pyproject.toml", "uv.lock", "uv sync"),
    marked("pyproject.toml", "poetry.lock", "poetry lock && poetry install"),
    marked("pyproject.toml", "pdm.lock", "pdm install"),
    marked("Pipfile", "Pipfile", "pipenv install"),
    // Never into the system's Python.
    marked("requirements.txt requirements-dev.txt", ".venv/bin/pip venv/bin/pip", "pip install -r {file}"),
    marked("requirements.txt requirements-dev.txt", ".venv", "uv pip install -r {file}"),
    marked("Cargo.toml", "Cargo.toml", "cargo fetch"),
    marked("go.mod", "go.mod", "go mod download"),
    marked("composer.json", "composer.json", "composer update --minimal-changes --no-interaction"),
    marked("Gemfile", "Gemfile", "bundle install"),
    marked("pubspec.yaml", "pubspec.yaml", "dart pub get"),
    marked("Package.swift", "Package.swift", "swift package resolve"),
    usual("csproj", "", "dotnet restore {file}"),
];

static SUITES: &[Tool] = &[
    marked("", "Cargo.toml", "cargo test --quiet"),
    marked("", "go.mod", "go test ./..."),
    marked("", PYTEST, "pytest -q"),
    marked("", "package.json:\"test\":", "npm test"),
    marked("", PHPUNIT, "phpunit"),
    marked("", ".rspec", "bundle exec rspec"),
    marked("", "gradlew", "./gradlew -q test"),
    marked("", "pom.xml", "mvn -q test"),
    marked("", "Package.swift", "swift test"),
    marked("", "pubspec.yaml:flutter_test", "flutter test"),
    marked("", "pubspec.yaml", "dart test"),
    marked("", "global.json Directory.Build.props", "dotnet test"),
    marked("", "Makefile:\ntest:", "make test"),
];

/// A tool's line, and the directory to run it in.
pub struct Choice {
    pub line: String,
    pub directory: PathBuf,
}

/// The tool for `file`. If none is set up or installed, the error names the usual one.
pub fn choose(tools: &[Tool], file: &Path, root: &Path, path: &str) -> Result<Choice, Option<&'static str>> {
    let name = file.file_name().unwrap_or_default().to_string_lossy();
    let suits =
        |tool: &&Tool| text::has_extension(&name, tool.files) || tool.files.split(' ').any(|whole| whole == name);
    let directories = || file.ancestors().skip(1).take_while(|directory| directory.starts_with(root));
    let set_up =
        directories().find_map(|at| Some((tools.iter().filter(suits).find(|tool| tool.is_set_up_in(at))?, at)));
    let fallbacks = || tools.iter().filter(suits).filter(|tool| tool.is_fallback);
    let installed = || {
        let tool = fallbacks().find(|tool| process::is_on_path(path, tool.program()))?;
        // A manifest's installer works where the manifest is.
        Some((tool, file.parent().filter(|_| tool.files == name).unwrap_or(root)))
    };
    let (tool, directory) = set_up.or_else(installed).ok_or_else(|| fallbacks().next().map(Tool::program))?;
    let line = match tool.line.contains("{edition}") {
        true => tool.line.replace("{edition}", &directories().find_map(rust_edition).unwrap_or(2021).to_string()),
        false => tool.line.to_owned(),
    };
    Ok(Choice { line, directory: directory.to_owned() })
}

/// The line that runs the project's whole test suite.
pub fn test_suite(root: &Path) -> Option<&'static str> {
    let has_python_tests = || {
        let mut names = ["tests", "test", "."].into_iter().flat_map(|directory| file_names(&root.join(directory)));
        names.any(|name| name.starts_with("test_") && name.ends_with(".py"))
    };
    // `npm init` writes a test script that only fails.
    let is_stub = |tool: &Tool| tool.program() == "npm" && has_mark(root, "package.json:no test specified");
    let suite = SUITES.iter().find(|tool| tool.is_set_up_in(root) && !is_stub(tool));
    suite.map(|tool| tool.line).or_else(|| has_python_tests().then_some("pytest -q"))
}

impl Tool {
    fn program(&self) -> &'static str {
        self.line.split(' ').next().unwrap_or_default()
    }

    fn is_set_up_in(&self, directory: &Path) -> bool {
        self.marks.split(' ').any(|mark| !mark.is_empty() && has_mark(directory, mark))
    }
}

fn has_mark(directory: &Path, mark: &str) -> bool {
    match (mark.split_once(':'), mark.strip_suffix('*')) {
        (Some((name, wanted)), _) => {
            read_text(&directory.join(name)).is_some_and(|text| format!("\n{text}").contains(wanted))
        }
        (_, Some(prefix)) => file_names(directory).any(|name| name.starts_with(prefix)),
        _ => directory.join(mark).exists(),
    }
}

fn file_names(directory: &Path) -> impl Iterator<Item = String> + use<> {
    files::entries(directory).filter_map(|path| Some(path.file_name()?.to_str()?.to_owned()))
}

fn rust_edition(directory: &Path) -> Option<u16> {
    let manifest: toml::Table = read_text(&directory.join("Cargo.toml"))?.parse().ok()?;
    let packages = [manifest.get("package"), manifest.get("workspace").and_then(|workspace| workspace.get("package"))];
    packages.into_iter().flatten().find_map(|package| package.get("edition")?.as_str()?.parse().ok())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_tool_that_is_set_up_beats_one_that_is_installed() {
        let directory = tempfile::tempdir().unwrap();
        let root = directory.path();
        let write = |name: &str, text: &str| files::replace(&root.join(name), text.as_bytes()).unwrap();
        let tools = [usual("rs", "", "sh {file}"), marked("rs", "Cargo.toml", "check {edition}")];
        let chosen =
            |path| choose(&tools, &root.join("a/src/lib.rs"), root, path).map(|tool| (tool.line, tool.directory));
        assert_eq!(chosen("/nowhere"), Err(Some("sh")));
        assert_eq!(chosen("/bin"), Ok(("sh {file}".into(), root.into())));
        write("a/Cargo.toml", "[package]\nedition.workspace = true\n");
        assert_eq!(chosen("/bin"), Ok(("check 2021".into(), root.join("a"))));
        write("Cargo.toml", "[workspace.package]\nedition = '2024'\n");
        assert_eq!(chosen("/bin"), Ok(("check 2024".into(), root.join("a"))));
    }

    #[test]
    fn a_stub_is_no_test_suite() {
        let directory = tempfile::tempdir().unwrap();
        let suite_with = |name: &str, text: &str| {
            files::replace(&directory.path().join(name), text.as_bytes()).unwrap();
            test_suite(directory.path())
        };
        assert_eq!(suite_with("package.json", r#"{"scripts": {"test": "echo no test specified"}}"#), None);
        assert_eq!(suite_with("tests/test_cart.py", ""), Some("pytest -q"));
        assert_eq!(suite_with("package.json", r#"{"scripts": {"test": "jest"}}"#), Some("npm test"));
    }
}
