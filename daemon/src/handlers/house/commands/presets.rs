//! Commands that run after a file is written.

use std::collections::BTreeMap;

use hooks_analyzer::{Globs, Level};
use schemars::JsonSchema;
use serde::Deserialize;

use super::toolbox::{self, Tool};
use super::with_time;
use super::written::Written;
use crate::config::Setup;
use crate::handler::{Call, Handler, Subscription};
use crate::handlers::house::support::{AFTER_WRITE, HOUSE_RULE};
use crate::registry::{self, Build, Meta};
use crate::verdict::Verdict;

pub(super) const RECIPE: Meta = Meta {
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
