//! Expensive commands whose output `head` or `tail` throws away.

use hooks_analyzer::shell::{Command, listed};
use hooks_languages::Language;
use regex::Regex;
use schemars::JsonSchema;
use serde::Deserialize;

use super::{each_command, shell_guard};
use crate::config::{Setup, Words};
use crate::handler::{Call, Handler};
use crate::registry::{Meta, options};
use crate::verdict::Verdict;

pub(super) static META: Meta = Meta {
    priority: 15,
    options: options::<Options>,
    ..shell_guard("pipe_blocker", "Denies cutting the output of a build or test run with `head` or `tail`.", build)
};

/// The language, the programs, and the subcommands that are expensive. With none listed, all are.
const EXPENSIVE: &[(&str, &str, &str)] = &[
    ("", "make gmake cmake ninja ctest kubectl terraform helm shellcheck", ""),
    ("", "docker podman docker-compose bazel", "build buildx test"),
    ("python", "pytest py.test unittest mypy pyright black bandit coverage tox nox pylint flake8", ""),
    ("python", "ruff", "check"),
    ("javascript", "jest vitest mocha eslint tsc webpack", ""),
    ("javascript", "npm pnpm yarn bun playwright next vite turbo nx", "test t run run-script build audit lint"),
    // These three also run a script or a program by its name alone.
    ("javascript", "pnpm yarn bun", "jest vitest mocha eslint tsc webpack playwright typecheck type-check"),
    ("go", "go golangci-lint", "test build vet run"),
    ("rust", "cargo", "test t build b check c clippy nextest bench"),
    ("java", "mvn mvnw gradle gradlew javac", ""),
    ("ruby", "rspec rubocop rake", ""),
    ("ruby", "bundle", "exec"),
    ("php", "phpunit pest phpstan psalm", ""),
    ("csharp", "dotnet", "test build"),
    ("swift", "swift", "test build"),
    ("swift", "xcodebuild", ""),
    ("dart", "dart flutter", "test build analyze"),
];

#[derive(Default, Deserialize, JsonSchema)]
#[serde(default)]
struct Options {
    /// Regular expressions for commands that may be cut.
    extra_whitelist: Vec<String>,
    /// Regular expressions for more expensive commands.
    extra_blacklist: Vec<String>,
    /// The languages whose tools count as expensive. Empty means all.
    languages: Words,
}

struct PipeBlocker {
    cheap: Vec<Regex>,
    expensive: Vec<Regex>,
    languages: Vec<&'static Language>,
}

fn build(setup: &mut Setup) -> Box<dyn Handler> {
    let options: Options = setup.options();
    let lists = [options.languages.as_slice(), setup.config.daemon.languages.as_slice()];
    let languages = lists
        .into_iter()
        .find(|list| !list.is_empty())
        .into_iter()
        .flatten()
        .flat_map(|name| Language::named(name))
        .collect();
    let mut compile = |key: &str, patterns: &[String]| {
        patterns
            .iter()
            .filter_map(|pattern| Regex::new(pattern).map_err(|error| setup.report(key, error)).ok())
            .collect()
    };
    let cheap = compile("extra_whitelist", &options.extra_whitelist);
    Box::new(PipeBlocker { cheap, expensive: compile("extra_blacklist", &options.extra_blacklist), languages })
}

impl Handler for PipeBlocker {
    fn handle(&self, call: &Call) -> Verdict {
        each_command(call, |command| {
            let commands = &call.action.script().filter(|_| cuts(command))?.commands;
            let keeps_nothing = |tee: &&Command| {
                tee.program() == "tee" && tee.options().operands.iter().all(|file| file.as_str() == "/dev/null")
            };
            let last = command.fed_by.last().map(|index| &commands[*index]).filter(keeps_nothing).unwrap_or(command);
            let feeders = || last.fed_by.iter().map(|index| &commands[*index]);
            let source = feeders()
                .rfind(|feeder| self.is_expensive(feeder))
                .filter(|_| !feeders().any(|feeder| matches(&self.cheap, feeder)))?;
            Some(Verdict::deny(format!(
                "`{}` throws away most of what `{}` prints, and its exit status, so a failure means running it again. \
                 Keep the output: `… 2>&1 | tee /tmp/run.log | {}`, or redirect it to a file and read that.",
                command.program(),
                source.program().escape_debug(),
                command.program(),
            )))
        })
    }
}

impl PipeBlocker {
    fn is_expensive(&self, command: &Command) -> bool {
        let is_selected = |name: &str| {
            name.is_empty()
                || self.languages.is_empty()
                || Language::named(name).iter().any(|language| self.languages.contains(language))
        };
        // `cargo +nightly test`, `docker compose build`
        let mut words = command.after_global_options().iter().map(|word| word.as_str());
        let subcommand = words.find(|word| !word.starts_with('+') && *word != "compose").unwrap_or_default();
        // `yarn test:unit`
        let subcommand = subcommand.split(':').next().unwrap_or(subcommand);
        let is_known = EXPENSIVE.iter().any(|(language, programs, subcommands)| {
            listed(programs, command.program())
                && (subcommands.is_empty() || listed(subcommands, subcommand))
                && is_selected(language)
        });
        let only_informs =
            command.arguments().iter().any(|word| listed("--help -h --version -version help version", word.as_str()));
        (is_known && !only_informs) || matches(&self.expensive, command)
    }
}

fn matches(patterns: &[Regex], command: &Command) -> bool {
    patterns.iter().any(|pattern| pattern.is_match(&command.to_string()))
}

fn cuts(command: &Command) -> bool {
    if !matches!(command.program(), "head" | "tail") {
        return false;
    }
    let options = command.options();
    let keeps_the_rest = options.value("lines").is_some_and(|count| count.as_str().starts_with('+'));
    let is_exempt = if command.program() == "head" {
        options.has("bytes")
    } else {
        options.has_any("f F follow") || keeps_the_rest
    };
    !is_exempt && options.operands.iter().all(|word| word.as_str() == "-")
}
