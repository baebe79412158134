//! Each built-in handler, described once. Config validation and the events to register derive from this.

use hooks_analyzer::{FileRule, Level, Route};
use schemars::{JsonSchema, Schema};

use crate::config::Setup;
use crate::handler::{Handler, Subscription};
use crate::handlers;

/// The routes of a file rule that judges what a change adds.
pub const ON_CHANGES: &[Route] = &[Route::Hook, Route::Audit, Route::Diff];

pub struct Meta {
    /// Its key in the config, and its name in messages.
    pub name: &'static str,
    /// What it does, as a sentence.
    pub summary: &'static str,
    /// The first event names its config section.
    pub events: &'static [Subscription],
    /// Lower runs first.
    pub priority: i64,
    /// `multi-language` stands for the tag of every language.
    pub tags: &'static [&'static str],
    pub is_on_by_default: bool,
    /// The level that its `mode` setting replaces.
    pub level: Level,
    /// The schema of its own options, such as `options::<MyOptions>`.
    pub options: fn() -> Schema,
    pub build: Build,
}

pub enum Build {
    Handler(fn(&mut Setup) -> Box<dyn Handler>),
    /// A rule that judges file changes on these routes.
    FileRule(&'static [Route], fn(&mut Setup) -> Box<dyn FileRule>),
}

/// The options of a handler that has none.
#[derive(JsonSchema)]
pub struct NoOptions {}

pub fn options<T: JsonSchema>() -> Schema {
    schemars::schema_for!(T)
}

pub fn all() -> impl Iterator<Item = &'static Meta> {
    handlers::GROUPS.iter().flat_map(|group| group.iter().copied())
}

pub fn find(name: &str) -> Option<&'static Meta> {
    all().find(|meta| meta.name == name)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_handler_is_described_once() {
        for meta in all() {
            assert_eq!(all().filter(|other| other.name == meta.name).count(), 1, "{}", meta.name);
            assert!(meta.summary.ends_with('.'), "{}", meta.name);
        }
    }
}
