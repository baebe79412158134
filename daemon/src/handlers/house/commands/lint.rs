//! Linters that run after a file is written.

use std::collections::BTreeMap;

use hooks_analyzer::Level;
use hooks_languages::Language;
use schemars::JsonSchema;
use serde::Deserialize;

use super::presets::RECIPE;
use super::written::Written;
use super::{toolbox, with_time};
use crate::config::Setup;
use crate::handler::{Call, Handler, Subscription};
use crate::handlers::house::support::{AFTER_WRITE, advise, is_first_time, process, read_json, text};
use crate::registry::{self, Build, Meta};
use crate::verdict::Verdict;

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
        } else if process::is_on_path(&file.search_path, "eslint") {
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
