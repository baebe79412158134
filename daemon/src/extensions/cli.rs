//! The commands for writing rules and handlers.

use std::io::{self, Write};
use std::process::ExitCode;

use anyhow::Context;

use super::python::commands::Workbench;
use super::python::facts;
use super::rules::examples;
use crate::action::Action;
use crate::event::Event;
use crate::project::Project;
use crate::wire::Caller;

#[derive(clap::Subcommand)]
pub enum Command {
    /// Try the config's rules on their own examples
    TestRules {
        /// Only these rules
        names: Vec<String>,
    },
    /// Make the directory for Python handlers, with an example and its tests
    InitProjectHandlers {
        /// Write the example even if the directory exists
        #[arg(long)]
        force: bool,
    },
    /// Load each Python handler, and say what is wrong with it
    ValidateProjectHandlers,
    /// Run the Python handlers' acceptance tests, and then pytest
    TestProjectHandlers {
        /// Name each test
        #[arg(short, long)]
        verbose: bool,
        /// Further arguments for pytest
        #[arg(last = true)]
        pytest: Vec<String>,
    },
    /// Print the directory that holds the Python package, for MYPYPATH or an editor
    PythonPath,
    /// Print what the tool call on standard input would run, read and change
    #[command(hide = true)]
    DescribeAction,
}

impl Command {
    pub fn run(self, project: &Project, out: &mut dyn Write) -> anyhow::Result<ExitCode> {
        match self {
            Self::TestRules { names } => return examples::run(project, &names, out),
            Self::InitProjectHandlers { force } => return Workbench::new(project).init(force, out),
            Self::ValidateProjectHandlers => return Workbench::new(project).validate(out),
            Self::TestProjectHandlers { verbose, pytest } => {
                return Workbench::new(project).test(verbose, &pytest, out);
            }
            Self::PythonPath => writeln!(out, "{}", Workbench::new(project).package_directory()?.display())?,
            Self::DescribeAction => {
                let event = Event::parse(serde_json::from_reader(io::stdin().lock())?).map_err(anyhow::Error::msg)?;
                let (event, caller) = (event.context("the event is unknown")?, Caller::this_process());
                writeln!(out, "{}", facts::describe(&event, &Action::new(&event, &caller, &project.root)))?;
            }
        }
        Ok(ExitCode::SUCCESS)
    }
}
