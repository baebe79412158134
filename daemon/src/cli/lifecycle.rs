//! The commands that install, run and stop the daemon.

use std::io::{self, Write};
use std::process::ExitCode;

use crate::locate::Runtime;
use crate::project::Project;
use crate::wire::{self, Caller};
use crate::{control, install, server, task};

#[derive(clap::Subcommand)]
pub(super) enum Command {
    /// Register the guard in this project's Claude Code settings
    Install {
        /// Register it in your own settings, and so guard every project
        #[arg(long)]
        user: bool,
    },
    /// Take the guard out of the settings, and stop the daemon
    Uninstall {
        /// Take it out of your own settings, not the project's
        #[arg(long)]
        user: bool,
    },
    /// Start the daemon (the first event does this too)
    Start,
    /// Stop the daemon (the next event starts it again)
    Stop,
    /// Stop the daemon and start a new one
    Restart,
    /// Say whether the daemon is running
    Status {
        /// Print `running`, `pid`, `socket` and `version` as JSON
        #[arg(long)]
        json: bool,
    },
    /// Answer one event from standard input, without a daemon
    Handle {
        /// A side effect that a lost daemon has begun for this event
        #[arg(long, hide = true)]
        begun: Vec<String>,
    },
    /// Be the daemon, in the foreground
    #[command(hide = true)]
    Serve,
}

impl Command {
    pub(super) fn run(self, project: &Project, out: &mut dyn Write) -> anyhow::Result<ExitCode> {
        match self {
            Self::Install { user } if user || is_home(project) => install::install_for_user(project, out)?,
            Self::Uninstall { user } if user || is_home(project) => install::uninstall_for_user(out)?,
            Self::Install { .. } => install::install(project, out)?,
            Self::Uninstall { .. } => install::uninstall(project, out)?,
            Self::Start => start(project, out)?,
            Self::Stop => {
                writeln!(out, "Daemon: {}", if control::stop(&project.root)? { "STOPPED" } else { "NOT RUNNING" })?;
            }
            Self::Restart => {
                control::stop(&project.root)?;
                start(project, out)?;
            }
            Self::Status { json } => return status(project, json, out),
            Self::Handle { begun } => {
                let mut event = Vec::new();
                wire::read_bounded(io::stdin(), &mut event, wire::MAX_EVENT_BYTES)?;
                out.write_all(&task::answer_alone(Project::new(project.root.clone()), &event, begun))?;
            }
            Self::Serve => server::serve(project.root.clone())?,
        }
        Ok(ExitCode::SUCCESS)
    }
}

/// The settings of the home directory are the user's own.
fn is_home(project: &Project) -> bool {
    std::env::home_dir().and_then(|home| home.canonicalize().ok()).is_some_and(|home| home == project.root)
}

fn start(project: &Project, out: &mut dyn Write) -> anyhow::Result<()> {
    let status = control::start(&project.root)?;
    Ok(writeln!(out, "Daemon: RUNNING\nPID: {}\nSocket: {}", status.pid, Runtime::of(&project.root).socket.display())?)
}

fn status(project: &Project, as_json: bool, out: &mut dyn Write) -> anyhow::Result<ExitCode> {
    let runtime = Runtime::of(&project.root);
    let status = control::status(&runtime);
    let (socket, pid) = (runtime.socket.to_string_lossy(), status.as_ref().map(|status| status.pid));
    let version = status.as_ref().map_or(wire::VERSION, |status| &status.version);
    if as_json {
        let report = serde_json::json!({"running": pid.is_some(), "pid": pid, "socket": socket, "version": version});
        writeln!(out, "{report}")?;
        return Ok(ExitCode::SUCCESS);
    }
    match pid {
        Some(pid) => writeln!(out, "Daemon: RUNNING\nPID: {pid}")?,
        None => writeln!(out, "Daemon: NOT RUNNING (the next event starts it)")?,
    }
    writeln!(out, "Project: {}\nSocket: {socket}\nVersion: {version}", project.root.display())?;
    for problem in &project.pipeline(&Caller::this_process()).problems {
        writeln!(out, "Config: {problem}")?;
    }
    Ok(if pid.is_some() { ExitCode::SUCCESS } else { ExitCode::FAILURE })
}
