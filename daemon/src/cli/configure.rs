//! The commands that show and change the config.

use std::io::Write;
use std::process::ExitCode;

use crate::project::Project;
use crate::wire::Caller;

#[derive(clap::Subcommand)]
pub(super) enum Command {
    /// Show the settings in force
    Config,
}

impl Command {
    pub(super) fn run(self, project: &Project, out: &mut dyn Write) -> anyhow::Result<ExitCode> {
        writeln!(out, "{:#}", project.pipeline(&Caller::this_process()).config.document)?;
        Ok(ExitCode::SUCCESS)
    }
}
