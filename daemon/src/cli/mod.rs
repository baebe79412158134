//! The `hooks-daemon` command line.

mod configure;
mod doctor;
mod explain;
mod history;
mod lifecycle;
mod reference;
mod tests_for;
mod try_event;

use std::io::{self, Write};
use std::path::PathBuf;
use std::process::ExitCode;

use clap::{Parser, Subcommand};
use hooks_analyzer::report::printable;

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
    /// Check that the guard is really on, and say how to mend what is not
    Doctor,
    /// Show what the guard would say to a command, a write or an event. Nothing is run or changed
    Try(try_event::Try),
    /// Show a handler's purpose, options and examples, and where its settings come from
    Explain(explain::Explain),
    /// Only says where these words belong
    #[command(hide = true)]
    AllowOnce { id: Option<String> },
    #[command(flatten)]
    History(history::Command),
    #[command(flatten)]
    Extensions(crate::extensions::Command),
    #[command(flatten)]
    Configure(configure::Command),
    #[command(flatten)]
    TestsFor(tests_for::Command),
    #[command(flatten)]
    Reference(reference::Command),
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
        None if matches!(arguments.command, Command::Lifecycle(lifecycle::Command::Handle { .. })) => {
            locate::project_of_event()
        }
        None => locate::current_project()?,
    });
    let code = match arguments.command {
        Command::Lifecycle(command) => command.run(&project, out),
        Command::Doctor => doctor::run(&project, out),
        Command::Try(command) => command.run(&project, out),
        Command::Explain(command) => command.run(&project, out),
        Command::AllowOnce { .. } => anyhow::bail!(
            "`allow-once ID` is no command: the user sends it as a prompt, in the session that was stopped"
        ),
        Command::History(command) => command.run(&project, out),
        Command::Extensions(command) => command.run(&project, out),
        Command::Configure(command) => command.run(&project, out),
        Command::TestsFor(command) => command.run(&project, out),
        Command::Reference(command) => command.run(out),
    }?;
    out.flush()?;
    Ok(code)
}

/// Text that a terminal shows and does not obey, with its line breaks kept.
fn printable_lines(text: &str) -> String {
    text.split('\n').map(printable).collect::<Vec<_>>().join("\n")
}
