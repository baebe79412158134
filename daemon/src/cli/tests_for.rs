//! `hooks-daemon tests-for`.

use std::io::Write;
use std::process::ExitCode;

use clap::Subcommand;

use crate::project::Project;

#[derive(Subcommand)]
pub enum Command {}

impl Command {
    pub fn run(self, _project: &Project, _out: &mut dyn Write) -> anyhow::Result<ExitCode> {
        match self {}
    }
}
