//! A project's own rules and handlers.

mod cli;
mod python;
mod rules;
mod type_escapes;

pub use cli::Command;
pub use python::commands::Workbench;
pub use python::{Plugins, ProjectHandlers, Python, Sources};
pub use rules::{Match, Row, Rule, RuleMode, entries, key_rules};

use crate::registry::Meta;

pub(crate) static HANDLERS: &[&Meta] = &[&type_escapes::META];
