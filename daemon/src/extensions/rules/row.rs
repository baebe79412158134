//! Built-in handlers that are only a pattern and a message.
//!
//! ```text
//! pub static NO_PUBLISH: Meta = row!(Row {
//!     name: "no_publish",
//!     summary: "Denies publishing a package.",
//!     matches: Match::Command(&["npm|pnpm publish", "cargo publish"]),
//!     message: "Releases are made by CI.",
//!     ..Row::DEFAULT
//! });
//! ```

use hooks_analyzer::{FileRule, Level};

use super::DEFAULT_PRIORITY;
use super::engine::{Compiled, Matcher};
use super::schema::{Code, Commands, Rule, RuleMode};
use crate::action::{FILE_CHANGES, SHELL_COMMANDS};
use crate::config::{Setup, Words};
use crate::handler::{Handler, Subscription};
use crate::registry::{self, Build, Meta, NoOptions, ON_CHANGES};

type List = &'static [&'static str];

/// The fields mean what they do in [`Meta`] and in a [`Rule`].
pub struct Row {
    pub name: &'static str,
    pub summary: &'static str,
    pub priority: i64,
    pub tags: List,
    pub is_on_by_default: bool,
    pub mode: RuleMode,
    pub matches: Match,
    pub skip_tests: bool,
    pub message: &'static str,
    pub help: Option<&'static str>,
}

/// Any item of a list may match, except that all `Fields` must.
pub enum Match {
    Command(List),
    /// Patterns by language.
    Code(&'static [(&'static str, List)]),
    /// Dotted paths with their regular expressions. With none, every event that it subscribes to matches.
    Fields(&'static [Subscription], &'static [(&'static str, &'static str)]),
}

/// The [`Meta`] of a [`Row`].
#[macro_export]
macro_rules! row {
    ($row:expr) => {{
        const ROW: $crate::extensions::Row = $row;
        ROW.meta(|_| ROW.handler(), |_| ROW.file_rule())
    }};
}

impl Row {
    /// Denies, and is off by default.
    pub const DEFAULT: Self = Self {
        name: "",
        summary: "",
        priority: DEFAULT_PRIORITY,
        tags: &[],
        is_on_by_default: false,
        mode: RuleMode::Deny,
        matches: Match::Command(&[]),
        skip_tests: false,
        message: "",
        help: None,
    };

    /// For [`row!`], because a function pointer cannot hold the row.
    pub const fn meta(
        &self,
        handler: fn(&mut Setup) -> Box<dyn Handler>,
        file_rule: fn(&mut Setup) -> Box<dyn FileRule>,
    ) -> Meta {
        let (events, build) = match self.matches {
            Match::Command(_) => (SHELL_COMMANDS, Build::Handler(handler)),
            Match::Fields(events, _) => (events, Build::Handler(handler)),
            Match::Code(_) if self.mode.level().is_none() => (FILE_CHANGES, Build::Handler(handler)),
            Match::Code(_) => (FILE_CHANGES, Build::FileRule(ON_CHANGES, file_rule)),
        };
        let level = if let Some(level) = self.mode.level() { level } else { Level::Warn };
        let Self { name, summary, priority, tags, is_on_by_default, .. } = *self;
        let options = registry::options::<NoOptions>;
        Meta { name, summary, events, priority, tags, is_on_by_default, level, options, build }
    }

    pub fn handler(&self) -> Box<dyn Handler> {
        Box::new(self.compile())
    }

    pub fn file_rule(&self) -> Box<dyn FileRule> {
        let Matcher::File(pattern) = self.compile().matcher else { panic!("{} is not about files", self.name) };
        Box::new(pattern)
    }

    fn compile(&self) -> Compiled {
        let owned = |list: List| list.iter().map(|word| (*word).to_owned());
        let words = |list: List| Words::Many(owned(list).collect());
        let mut rule = Rule {
            message: self.message.to_owned(),
            help: self.help.map(str::to_owned),
            mode: self.mode,
            skip_tests: self.skip_tests,
            ..Rule::default()
        };
        match self.matches {
            Match::Command(lines) => rule.command = Some(Commands::Many(owned(lines).map(Commands::Line).collect())),
            Match::Code(groups) => {
                let groups = groups.iter().map(|(language, patterns)| ((*language).to_owned(), words(patterns)));
                rule.code = Some(Code::ByLanguage(groups.collect()));
            }
            Match::Fields(events, fields) => {
                rule.event = events.first().map(|on| on.event.section());
                rule.fields =
                    Some(fields.iter().map(|(path, text)| ((*path).to_owned(), (*text).to_owned())).collect());
            }
        }
        Compiled::new(&rule).unwrap_or_else(|cause| panic!("the row {}: {cause}", self.name))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_row_listens_to_what_it_matches() {
        const CODE: Match = Match::Code(&[("python", &["print($$$)"])]);
        const STOP: &[Subscription] = &[Subscription::to(crate::event::EventKind::Stop)];
        for (matches, mode, is_file_rule) in [
            (Match::Command(&["npm publish"]), RuleMode::Deny, false),
            (Match::Fields(STOP, &[]), RuleMode::Ask, false),
            (CODE, RuleMode::Warn, true),
            (CODE, RuleMode::Context, false),
        ] {
            let row = Row { matches, mode, message: "No.", ..Row::DEFAULT };
            let meta = row.meta(|_| unreachable!(), |_| unreachable!());
            assert_eq!(meta.events, row.compile().events());
            assert_eq!(matches!(meta.build, Build::FileRule(..)), is_file_rule);
        }
    }
}
