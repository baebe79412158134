//! House rules for shell commands.

pub mod branches;
pub mod git;
pub mod lsp;
pub mod npm;

use hooks_analyzer::Level;
use hooks_analyzer::shell::Command;

use super::support::HOUSE_RULE;
use crate::action::SHELL_COMMANDS;
use crate::handler::Call;
use crate::registry::Meta;

const SHELL_RULE: Meta = Meta { events: SHELL_COMMANDS, level: Level::Deny, ..HOUSE_RULE };

/// The commands that the call would run on this machine.
pub fn commands<'a>(call: &Call<'a>) -> impl Iterator<Item = &'a Command> + use<'a> {
    call.action.commands().iter().filter(|command| !command.remote && !command.guessed)
}
