//! The `hooks-daemon` command line.

mod configure;
mod history;
mod lifecycle;
mod tests_for;

use std::io::{self, Write};
use std::path::PathBuf;
use std::process::ExitCode;

use clap::{Parser, Subcommand};

use crate::locate;
use crate::project::Project;

/// Guards a repository against a coding agent's shortcuts.
#[derive(Parser)]
#[command(name = "hooks-daemon", version, after_help = "To begin, run `hooks-daemon install` in a repository.")]
struct Arguments {
    /// Act on this project, not the one around the working directory
    #[arg(long, global = true, value_name = "DIR")]
    project_root: Option<PathBuf>,
    #[command(subcommand)]
    command: Command,
}

#[derive(Subcommand)]
enum Command {
    #[command(flatten)]
    Lifecycle(lifecycle::Command),
    #[command(flatten)]
    History(history::Command),
    #[command(flatten)]
    Extensions(crate::extensions::Command),
    #[command(flatten)]
    Configure(configure::Command),
    #[command(flatten)]
    TestsFor(tests_for::Command),
}

pub fn main() -> ExitCode {
    let arguments = Arguments::parse();
    run(arguments, &mut io::stdout()).unwrap_or_else(|error| {
        if error.downcast_ref::<io::Error>().is_none_or(|error| error.kind() != io::ErrorKind::BrokenPipe) {
            _ = writeln!(io::stderr(), "error: {error:#}");
        }
        ExitCode::FAILURE
    })
}

fn run(arguments: Arguments, out: &mut dyn Write) -> anyhow::Result<ExitCode> {
    let project = Project::new(match arguments.project_root {
        Some(root) => root.canonicalize().map_err(|error| anyhow::anyhow!("{}: {error}", root.display()))?,
        None => locate::current_project()?,
    });
    let code = match arguments.command {
        Command::Lifecycle(command) => command.run(&project, out),
        Command::History(command) => command.run(&project, out),
        Command::Extensions(command) => command.run(&project, out),
        Command::Configure(command) => command.run(&project, out),
        Command::TestsFor(command) => command.run(&project, out),
    }?;
    out.flush()?;
    Ok(code)
}

/// Text from an event, with the characters that would drive a terminal spelt out.
fn printable(text: &str) -> String {
    let is_harmless = |letter: char| !letter.is_control() || letter == '\n' || letter == '\t';
    text.chars()
        .map(|letter| if is_harmless(letter) { letter.into() } else { letter.escape_debug().to_string() })
        .collect()
}
