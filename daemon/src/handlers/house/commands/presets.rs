//! Commands that run after a file is written.

use std::collections::BTreeMap;
use std::path::Path;

use hooks_analyzer::{Globs, Level, Place};
use hooks_languages::Language;
use schemars::JsonSchema;
use serde::Deserialize;

use super::toolbox::{self, Choice, Tool};
use super::{Job, NOT_FOUND, search_path, with_time};
use crate::config::Setup;
use crate::handler::{Call, Handler, Subscription};
use crate::handlers::house::support::{AFTER_WRITE, HOUSE_RULE, advise, is_first_time, process, read_json, text};
use crate::registry::{self, Build, Meta};
use crate::verdict::Verdict;

const SKIPPED_DIRECTORIES: &str =
    "node_modules dist vendor build .build coverage test-results venv .venv __pycache__ .git target";

const RECIPE: Meta = Meta {
    events: AFTER_WRITE,
    tags: &["recipe", "validation", "runs-program"],
    level: Level::Deny,
    options: registry::options::<Options>,
    ..HOUSE_RULE
};

pub static FORMAT_ON_EDIT: Meta = Meta {
    name: "format_on_edit",
    summary: "Formats each written file with the project's own formatter.",
    priority: 15,
    level: Level::Warn,
    build: Build::Handler(|setup| Preset::build(setup, toolbox::FORMATTERS, 30, Level::Warn)),
    ..RECIPE
};

pub static INSTALL_DEPENDENCIES: Meta = Meta {
    name: "install_dependencies",
    summary: "Runs the project's package manager after a manifest such as `package.json` is written.",
    priority: 12,
    level: Level::Warn,
    build: Build::Handler(|setup| Preset::build(setup, toolbox::INSTALLERS, 300, Level::Warn)),
    ..RECIPE
};

pub static TYPE_CHECK_ON_EDIT: Meta = Meta {
    name: "type_check_on_edit",
    summary: "Runs the project's type checker after a write, and hands its errors to the agent.",
    priority: 30,
    build: Build::Handler(|setup| Preset::build(setup, toolbox::TYPE_CHECKERS, 60, Level::Deny)),
    ..RECIPE
};

pub static TEST_ON_EDIT: Meta = Meta {
    name: "test_on_edit",
    summary: "Runs the tests that are linked to a written file, and hands failures to the agent.",
    priority: 35,
    build: Build::Handler(|setup| Preset::build(setup, toolbox::TEST_RUNNERS, 120, Level::Deny)),
    ..RECIPE
};

pub static LINT_ON_EDIT: Meta = Meta {
    name: "lint_on_edit",
    summary: "Checks each written file's syntax and then lints it, and hands what they find to the agent.",
    priority: 25,
    tags: &["validation", "multi-language", "qa-enforcement", "recipe", "runs-program"],
    options: registry::options::<Lint>,
    build: Build::Handler(Lint::build),
    ..RECIPE
};

pub static VALIDATE_ESLINT_ON_WRITE: Meta = Meta {
    name: "validate_eslint_on_write",
    summary: "Runs ESLint on each written TypeScript file, allowing no warnings.",
    priority: 20,
    tags: &["validation", "typescript", "javascript", "qa-enforcement", "advisory", "runs-program"],
    options: registry::options::<registry::NoOptions>,
    build: Build::Handler(|_| Box::new(Eslint)),
    ..RECIPE
};

/// A file that has just been written, in a place where the project's tools apply.
pub(super) struct Written<'a, 'call> {
    call: &'a Call<'call>,
    pub place: Place,
    path: String,
}

impl<'a, 'call> Written<'a, 'call> {
    pub fn by(call: &'a Call<'call>) -> Option<Self> {
        let place = call.action.target().filter(|place| place.root != Path::new("/") && place.path.is_file())?;
        if place.relative.split('/').rev().skip(1).any(|part| SKIPPED_DIRECTORIES.split(' ').any(|name| name == part)) {
            return None;
        }
        let path = search_path(call, place.path.parent()?, &place.root);
        Some(Self { call, place, path })
    }

    pub fn at_root(&self, line: &str) -> Choice {
        Choice { line: line.to_owned(), directory: self.place.root.clone() }
    }

    /// Runs the one of `tools` that the project uses.
    fn run_usual(&self, tools: &[Tool], seconds: u64, level: Level) -> Option<Verdict> {
        match toolbox::choose(tools, &self.place.path, &self.place.root, &self.path) {
            Ok(choice) => self.run(&choice, seconds, level),
            Err(usual) => self.missing(&format!("`{}`", usual?)),
        }
    }

    fn missing(&self, what: &str) -> Option<Verdict> {
        let text = format!("{what} did not run on {}, because the program is not installed.", self.place.relative);
        is_first_time(self.call, &format!("missing {what}")).then(|| Verdict::context(text))
    }

    /// Only a run that ends in failure objects, with `level`.
    pub fn run(&self, choice: &Choice, seconds: u64, level: Level) -> Option<Verdict> {
        let Choice { line, directory } = choice;
        let job = Job { line, directory, seconds, file: Some(&self.place), path: Some(&self.path) };
        match job.run(self.call)? {
            Err(error) => Some(Verdict::message(format!("{} could not start: {error}.", job.title()))),
            Ok(outcome) => match outcome.code {
                Some(0) => None,
                Some(NOT_FOUND) => self.missing(&format!("`{line}`")),
                Some(_) => Some(Verdict::object(level, job.failure(&outcome))),
                None => Some(Verdict::message(job.failure(&outcome))),
            },
        }
    }

    /// Also tells the agent if the file has changed under it, as its next edit would miss.
    pub fn rewrite(&self, work: impl FnOnce() -> Option<Verdict>) -> Verdict {
        let before = std::fs::read(&self.place.path).ok();
        let mut verdict = work().unwrap_or_default();
        if std::fs::read(&self.place.path).ok() != before {
            verdict.context.push(format!("{} was reformatted. Read it again before you edit it.", self.place.relative));
        }
        verdict
    }
}

#[derive(Default, Deserialize, JsonSchema)]
#[serde(default)]
struct Options {
    /// Your own line for files that match a glob, such as `{"*.py": "black {file}"}`. The first match wins over the built-in choice.
    #[schemars(with = "BTreeMap<String, String>")]
    commands: serde_json::Map<String, serde_json::Value>,
    /// Seconds until the command is stopped.
    timeout: Option<u64>,
}

struct Preset {
    tools: &'static [Tool],
    own: Vec<(Globs, String)>,
    seconds: u64,
    level: Level,
}

impl Preset {
    fn build(setup: &mut Setup, tools: &'static [Tool], seconds: u64, level: Level) -> Box<dyn Handler> {
        let options: Options = setup.options();
        let mut own = Vec::new();
        for (glob, line) in options.commands {
            match (Globs::try_from(vec![glob.clone()]), line.as_str()) {
                (Ok(globs), Some(line)) => own.push((globs, line.to_owned())),
                (Err(error), _) => setup.report("commands", error),
                (_, None) => setup.report("commands", format!("the command for `{glob}` must be a string")),
            }
        }
        Box::new(Self { tools, own, seconds: options.timeout.unwrap_or(seconds), level })
    }
}

impl Handler for Preset {
    fn acts_while_judging(&self) -> bool {
        true
    }

    fn handle(&self, call: &Call) -> Verdict {
        let Some(file) = Written::by(call) else { return Verdict::default() };
        let own = self.own.iter().find(|(globs, _)| globs.matches(&file.place.relative));
        file.rewrite(|| match own {
            Some((_, line)) => file.run(&file.at_root(line), self.seconds, self.level),
            None => file.run_usual(self.tools, self.seconds, self.level),
        })
    }

    fn subscriptions(&self) -> Option<Vec<Subscription>> {
        Some(with_time(AFTER_WRITE, self.seconds))
    }
}

#[derive(Deserialize, JsonSchema)]
#[serde(default)]
struct Lint {
    /// Your own lines, such as `{Python: {default: "ruff check {file}", extended: null}}`. `default` runs first; `null` skips one.
    command_overrides: BTreeMap<String, BTreeMap<Stage, Option<String>>>,
    /// Seconds until each command is stopped.
    timeout: u64,
    #[serde(skip)]
    skips_shell: bool,
}

#[derive(PartialEq, Eq, PartialOrd, Ord, Deserialize, serde::Serialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
enum Stage {
    Default,
    Extended,
}

impl Default for Lint {
    fn default() -> Self {
        Self { command_overrides: BTreeMap::new(), timeout: 15, skips_shell: false }
    }
}

impl Lint {
    fn build(setup: &mut Setup) -> Box<dyn Handler> {
        let lint = Self { skips_shell: !setup.selects_shell(), ..setup.options() };
        let is_unknown = |name: &&String| Language::named(name).is_empty() && !name.eq_ignore_ascii_case("shell");
        for name in lint.command_overrides.keys().filter(is_unknown) {
            setup.report("command_overrides", format!("unknown language `{name}`"));
        }
        Box::new(lint)
    }
}

impl Handler for Lint {
    fn acts_while_judging(&self) -> bool {
        true
    }

    fn handle(&self, call: &Call) -> Verdict {
        let is_shell = |file: &Written| text::has_extension(file.place.file_name(), "sh bash");
        let mut verdict = Verdict::default();
        let Some(file) = Written::by(call).filter(|file| !(self.skips_shell && is_shell(file))) else { return verdict };
        let language = Language::for_path(&file.place.relative);
        let own = self.command_overrides.iter().find(|(name, _)| match language {
            Some(language) => Language::named(name).contains(&language),
            None => is_shell(&file) && name.eq_ignore_ascii_case("shell"),
        });
        for (stage, tools) in [(Stage::Default, toolbox::SYNTAX_CHECKS), (Stage::Extended, toolbox::LINTERS)] {
            let outcome = match own.and_then(|(_, stages)| stages.get(&stage)) {
                Some(line) => line.as_ref().and_then(|line| file.run(&file.at_root(line), self.timeout, Level::Deny)),
                None => file.run_usual(tools, self.timeout, Level::Deny),
            };
            verdict.merge(outcome.unwrap_or_default());
            if !verdict.objections.is_empty() {
                break;
            }
        }
        verdict
    }

    fn subscriptions(&self) -> Option<Vec<Subscription>> {
        Some(with_time(AFTER_WRITE, self.timeout.saturating_mul(2)))
    }
}

struct Eslint;

impl Eslint {
    const SECONDS: u64 = 30;
    const WRAPPER: &str = "scripts/eslint-wrapper.ts";

    fn check(call: &Call) -> Option<Verdict> {
        let file = Written::by(call).filter(|file| text::has_extension(file.place.file_name(), "ts tsx mts cts"))?;
        let manifest = read_json(&file.place.root.join("package.json"));
        let mut scripts = manifest["scripts"].as_object().into_iter().flat_map(|scripts| scripts.keys());
        let line = if scripts.any(|name| name.starts_with("llm:")) && file.place.root.join(Self::WRAPPER).is_file() {
            format!("tsx {} {{file}} --max-warnings 0 --human", Self::WRAPPER)
        } else if process::is_on_path(&file.path, "eslint") {
            "eslint --max-warnings 0 {file}".to_owned()
        } else {
            let text = "ESLint is not installed here, so TypeScript is not linted. Add it, with an `llm:lint` script.";
            return is_first_time(call, "missing eslint").then(|| advise(text));
        };
        file.run(&file.at_root(&line), Self::SECONDS, Level::Deny)
    }
}

impl Handler for Eslint {
    fn acts_while_judging(&self) -> bool {
        true
    }

    fn handle(&self, call: &Call) -> Verdict {
        Self::check(call).unwrap_or_default()
    }

    fn subscriptions(&self) -> Option<Vec<Subscription>> {
        Some(with_time(AFTER_WRITE, Self::SECONDS))
    }
}
