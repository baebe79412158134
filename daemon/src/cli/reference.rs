//! Shell completions and man pages, made from the two command lines.

use std::io::Write;
use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::Context;
use clap::{CommandFactory, ValueEnum};

#[derive(clap::Subcommand)]
pub(super) enum Command {
    /// Print a shell's completion script
    Completions {
        /// The shell that will read it
        shell: clap_complete::Shell,
        /// The program to complete
        #[arg(default_value = "hooks-daemon")]
        program: Program,
    },
    /// Write the man pages of hooks-daemon and qa-scan
    Man {
        /// Where to put them, such as ~/.local/share/man/man1
        directory: PathBuf,
    },
}

#[derive(Clone, Copy, ValueEnum)]
pub(super) enum Program {
    HooksDaemon,
    QaScan,
}

impl Command {
    pub(super) fn run(self, out: &mut dyn Write) -> anyhow::Result<ExitCode> {
        match self {
            Self::Completions { shell, program } => {
                let (mut command, mut script) = (program.command(), Vec::new());
                let name = command.get_name().to_owned();
                // The generator panics on a closed pipe.
                clap_complete::generate(shell, &mut command, name, &mut script);
                out.write_all(&script)?;
            }
            Self::Man { directory } => {
                let write = |program: &Program| clap_mangen::generate_to(program.command(), &directory);
                std::fs::create_dir_all(&directory)
                    .and_then(|()| Program::value_variants().iter().try_for_each(write))
                    .with_context(|| format!("cannot write to {}", directory.display()))?;
                writeln!(out, "Wrote the man pages to {}", directory.display())?;
            }
        }
        Ok(ExitCode::SUCCESS)
    }
}

impl Program {
    fn command(self) -> clap::Command {
        match self {
            Self::HooksDaemon => super::Arguments::command(),
            Self::QaScan => crate::scan::Arguments::command(),
        }
    }
}
