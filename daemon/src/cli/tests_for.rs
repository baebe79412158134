//! `hooks-daemon tests-for`.

use std::io::Write;
use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::bail;
use clap::Subcommand;
use hooks_analyzer::Place;
use hooks_analyzer::testing::Standing;

use crate::files;
use crate::handlers::testing::standing;
use crate::project::Project;
use crate::wire::Caller;

#[derive(Subcommand)]
pub(super) enum Command {
    /// Show the tests that are linked to a source and why, or the test to write
    ///
    /// Exits 1 if the source needs a test and has none.
    TestsFor {
        /// The source, which need not exist yet
        path: PathBuf,
    },
}

impl Command {
    pub(super) fn run(self, project: &Project, out: &mut dyn Write) -> anyhow::Result<ExitCode> {
        let Self::TestsFor { path } = self;
        let place = Place::locate(files::resolve(&std::path::absolute(&path)?), &project.root);
        if place.path.is_dir() {
            bail!("{} is a directory; name a source file", path.display());
        }
        if place.root.parent().is_none() {
            bail!("{} is outside the project {}", path.display(), project.root.display());
        }
        let name = place.relative.escape_debug();
        match standing(&project.pipeline(&Caller::this_process()).config, &place) {
            Standing::Linked(links) => {
                links.iter().try_for_each(|link| writeln!(out, "{} {}", link.test.escape_debug(), link.reason))?;
            }
            Standing::Exempt(why) => writeln!(out, "{name} {why}.")?,
            Standing::Untested { test_to_write, near_misses } => {
                writeln!(out, "{name} has no test.")?;
                near_misses.iter().try_for_each(|miss| writeln!(out, "{}", miss.escape_debug()))?;
                match test_to_write == place.relative {
                    true => writeln!(out, "Write one in a `#[cfg(test)]` module in {name}")?,
                    false => writeln!(out, "Write one in {}", test_to_write.escape_debug())?,
                }
                return Ok(ExitCode::FAILURE);
            }
        }
        Ok(ExitCode::SUCCESS)
    }
}
