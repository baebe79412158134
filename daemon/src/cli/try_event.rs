//! `try`: what the guard would say to a command, a write or an event.

use std::fs::File;
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use anyhow::Context;
use hooks_analyzer::{Level, decode};
use serde_json::{Value, json};

use super::printable_lines;
use crate::event::Event;
use crate::project::Project;
use crate::trial::{Trial, tool_call};
use crate::wire::{self, Caller};
use crate::{answer, task};

#[derive(clap::Args)]
#[command(group = clap::ArgGroup::new("subject").required(true))]
pub(super) struct Try {
    /// A shell command, best in quotes: 'git reset --hard'
    #[arg(group = "subject", trailing_var_arg = true)]
    command: Vec<String>,
    /// A write of standard input to this file
    #[arg(long, group = "subject", value_name = "PATH")]
    write: Option<PathBuf>,
    /// The hook event in this JSON file, or `-` for standard input
    #[arg(long, group = "subject", value_name = "FILE")]
    event: Option<PathBuf>,
    /// Print `verdict`, `handlers`, `left_out`, `milliseconds` and the hook's `answer` as JSON
    #[arg(long)]
    json: bool,
}

impl Try {
    pub(super) fn run(self, project: &Project, out: &mut dyn Write) -> anyhow::Result<ExitCode> {
        let event = Event::parse(self.input(&project.root)?).map_err(anyhow::Error::msg);
        let event = event.context("that is no hook event")?.context("this release does not know that event")?;
        let trial = task::on_large_stack(|| Trial::run(project, &event, &Caller::this_process()))?;
        let milliseconds = trial.elapsed.as_micros() as f64 / 1000.0;
        if self.json {
            let answer = serde_json::from_slice::<Value>(&trial.answer).unwrap_or_default();
            let report = json!({
                "verdict": trial.outcome, "handlers": trial.spoke, "left_out": trial.left_out,
                "milliseconds": milliseconds, "answer": answer,
            });
            writeln!(out, "{report:#}")?;
            return Ok(ExitCode::SUCCESS);
        }
        let verdict = &trial.verdict;
        writeln!(out, "Verdict: {}", trial.outcome.name())?;
        let mut say = |label: &str, text: &str| match text {
            "" => Ok(()),
            text => writeln!(out, "{label}{}", printable_lines(text)),
        };
        say("Handlers: ", &trial.spoke.join(", "))?;
        say("Time: ", &format!("{milliseconds:.2} ms (a running daemon is quicker)"))?;
        say("Left out, as they run commands: ", &trial.left_out.join(", "))?;
        say("\n", &answer::describe(verdict, &project.root, |level| level > Level::Warn))?;
        let warnings = answer::describe(verdict, &project.root, |level| level == Level::Warn);
        [&warnings].into_iter().chain(&verdict.context).try_for_each(|text| say("\nTo the agent: ", text))?;
        verdict.messages.iter().try_for_each(|text| say("\nTo you: ", text))?;
        verdict.updated_input.iter().try_for_each(|input| say("\nThe input becomes: ", &input.to_string()))?;
        trial.problems.iter().try_for_each(|text| say("\nConfig: ", text))?;
        Ok(ExitCode::SUCCESS)
    }

    fn input(&self, root: &Path) -> anyhow::Result<Value> {
        // With `--project-root`, the working directory may be anywhere.
        let directory = std::env::current_dir().ok().filter(|directory| directory.starts_with(root));
        let directory = directory.as_deref().unwrap_or(root);
        if let Some(path) = &self.event {
            return wire::parse(&read(path)?, wire::MAX_EVENT_BYTES)
                .map_err(anyhow::Error::msg)
                .with_context(|| format!("cannot read the event in {}", path.display()));
        }
        if let Some(path) = &self.write {
            let (path, content) = (directory.join(path), read(Path::new("-"))?);
            let input = json!({"file_path": path.to_string_lossy(), "content": decode(&content)});
            return Ok(tool_call("try", directory, "Write", input));
        }
        let command = match &*self.command {
            [line] => line.clone(),
            words => shlex::try_join(words.iter().map(String::as_str))?,
        };
        Ok(tool_call("try", directory, "Bash", json!({"command": command})))
    }
}

fn read(path: &Path) -> anyhow::Result<Vec<u8>> {
    let (mut bytes, limit) = (Vec::new(), wire::MAX_EVENT_BYTES);
    if path == "-" {
        wire::read_bounded(io::stdin(), &mut bytes, limit)?;
    } else {
        let read = File::open(path).and_then(|file| wire::read_bounded(file, &mut bytes, limit));
        read.with_context(|| format!("cannot read {}", path.display()))?;
    }
    wire::check_size(&bytes, limit).map_err(anyhow::Error::msg).context("cannot take this input")?;
    Ok(bytes)
}
