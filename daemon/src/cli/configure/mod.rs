//! The commands that show and change the config.

mod show;
mod switch;

use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use anyhow::{Context, ensure};
use hooks_analyzer::{Disk, Tree, decode};
use serde_json::json;

use crate::config::{self, Config, SessionMode, Setup, manual, schema};
use crate::handlers::house::{ChosenMode, UNATTENDED_MODE};
use crate::locate::CONFIG_FILE;
use crate::pipeline::{Entry, Pipeline};
use crate::project::Project;
use crate::wire::Caller;
use crate::{files, install, registry};

#[derive(clap::Subcommand)]
pub(super) enum Command {
    /// Switch on recipes or handlers in the config, keeping its comments. With no name, list the recipes
    Enable(switch::Enable),
    /// Switch off handlers in the config, keeping its comments
    Disable(switch::Disable),
    /// List the handlers in force, by event
    Handlers {
        /// List those that are off too
        #[arg(long, conflicts_with = "json")]
        all: bool,
        /// Print `{Event: [{name, class, priority, terminal}]}`
        #[arg(long)]
        json: bool,
    },
    /// Show the settings in force: the defaults, then your own config, then the project's
    Config {
        /// Print JSON, not YAML
        #[arg(long)]
        json: bool,
    },
    /// Check a config file, and print `valid`, `errors`, `warnings` and `guidance` as JSON
    ConfigValidate {
        /// The file [default: the project's]
        path: Option<PathBuf>,
    },
    /// Write a config file that lists every handler
    InitConfig {
        /// Leave the list out
        #[arg(long)]
        minimal: bool,
        /// Replace an existing file
        #[arg(long)]
        force: bool,
    },
    /// Print the JSON schema of the config
    Schema,
    /// Write a Markdown page of the handlers in force
    GenerateDocs {
        /// List those that are off too
        #[arg(long)]
        include_disabled: bool,
        /// Where to write it [default: .claude/HOOKS-DAEMON.md]
        #[arg(long, value_name = "PATH")]
        output: Option<PathBuf>,
    },
    /// Show the daemon's state, and any fault in the config or the settings
    Health,
    /// Show whether unattended mode is on
    GetMode {
        /// Print `mode` and `custom_message` as JSON
        #[arg(long)]
        json: bool,
    },
    /// Switch unattended mode on or off for this project. It lasts until you switch again
    SetMode {
        mode: SessionMode,
        /// What the agent is told when it is sent back to work
        #[arg(short, long)]
        message: Option<String>,
    },
}

impl Command {
    pub(super) fn run(self, project: &Project, out: &mut dyn Write) -> anyhow::Result<ExitCode> {
        let caller = Caller::this_process();
        let pipeline = || project.pipeline(&caller);
        match self {
            Self::Enable(arguments) => arguments.run(project, out)?,
            Self::Disable(arguments) => arguments.run(project, out)?,
            Self::Handlers { json: true, .. } => writeln!(out, "{:#}", show::handlers_json(project, &pipeline()))?,
            Self::Handlers { all, .. } => show::handlers(project, &pipeline(), all, out)?,
            Self::Config { json } => show::config(&pipeline(), json, out)?,
            Self::ConfigValidate { path } => return validate(project, path, out),
            Self::InitConfig { minimal, force } => {
                let path = project.root.join(CONFIG_FILE);
                ensure!(force || !path.exists(), "{} exists already; --force replaces it", path.display());
                write(&path, &if minimal { manual::STARTER.to_owned() } else { manual::full_starter() }, out)?;
                install::write_schema(&pipeline())?;
            }
            Self::Schema => writeln!(out, "{:#}", schema::of_project(&pipeline()))?,
            Self::GenerateDocs { include_disabled, output } => {
                let path = output.unwrap_or_else(|| project.root.join(".claude/HOOKS-DAEMON.md"));
                write(&path, &show::page(project, &pipeline(), include_disabled), out)?;
            }
            Self::Health => return show::health(project, &pipeline(), out),
            Self::GetMode { json } => show_mode(&ChosenMode::load(project, &caller, &pipeline().config), json, out)?,
            Self::SetMode { mode, message } => {
                let is_heard = pipeline().entries.iter().any(|entry| entry.name == UNATTENDED_MODE.name);
                ensure!(is_heard || mode == SessionMode::Default, "the config switches `unattended_mode` off");
                let chosen = ChosenMode { mode, custom_message: message };
                files::replace_private(&ChosenMode::file(project, &caller), &serde_json::to_vec(&chosen)?)?;
                show_mode(&chosen, false, out)?;
            }
        }
        Ok(ExitCode::SUCCESS)
    }
}

fn write(path: &Path, text: &str, out: &mut dyn Write) -> anyhow::Result<()> {
    files::replace(&std::path::absolute(path)?, text.as_bytes())
        .with_context(|| format!("cannot write {}", path.display()))?;
    Ok(writeln!(out, "Wrote {}", path.display())?)
}

fn show_mode(chosen: &ChosenMode, as_json: bool, out: &mut dyn Write) -> anyhow::Result<()> {
    if as_json {
        return Ok(writeln!(out, "{}", json!(chosen))?);
    }
    writeln!(out, "Mode: {}", json!(chosen.mode).as_str().unwrap_or_default())?;
    Ok(chosen.custom_message.iter().try_for_each(|message| writeln!(out, "Message: {message}"))?)
}

fn validate(project: &Project, path: Option<PathBuf>, out: &mut dyn Write) -> anyhow::Result<ExitCode> {
    let own = project.root.join(CONFIG_FILE);
    let text = match &path {
        None if !own.exists() => Ok(Vec::new()),
        _ => Disk.read(path.as_ref().unwrap_or(&own)),
    };
    let path = std::path::absolute(path.unwrap_or(own))?;
    // Another project's file is judged with that project's handlers.
    let home = path.parent().filter(|directory| directory.ends_with(".claude")).and_then(Path::parent);
    let checked =
        text.map_err(|error| error.to_string()).and_then(|text| check(home.unwrap_or(&project.root), &decode(&text)));
    let (errors, warnings) = checked.unwrap_or_else(|cause| (vec![format!("{}: {cause}", path.display())], Vec::new()));
    let guidance = match (errors.is_empty(), warnings.is_empty()) {
        (true, true) => "The file is valid.",
        (true, false) => "The file is valid. The keys under `warnings` have no effect.",
        (false, _) => "Correct the errors. `hooks-daemon handlers --all` lists the handlers' names.",
    };
    let report = json!({"valid": errors.is_empty(), "errors": errors, "warnings": warnings, "guidance": guidance});
    writeln!(out, "{report:#}")?;
    Ok(if errors.is_empty() { ExitCode::SUCCESS } else { ExitCode::FAILURE })
}

/// The problems and the notes of one file, found as the daemon finds them, and in handlers that are off too.
fn check(root: &Path, text: &str) -> Result<(Vec<String>, Vec<String>), String> {
    let Pipeline { config, mut problems, .. } = Pipeline::build(Config::new(root, [config::parse(text)?]));
    let mut more = Vec::new();
    for meta in registry::all() {
        Entry::built_in(meta, &mut Setup::new(&config, meta, &mut more));
    }
    for problem in more {
        if !problems.contains(&problem) {
            problems.push(problem);
        }
    }
    Ok((problems, config.notes))
}
