//! `enable` and `disable`.

use std::io::{self, Write};
use std::path::PathBuf;

use anyhow::{Context, anyhow, bail, ensure};
use serde_json::Value;

use crate::config::{self, edit, manual};
use crate::event::EventKind;
use crate::extensions::Workbench;
use crate::locate::CONFIG_FILE;
use crate::pipeline::Pipeline;
use crate::project::Project;
use crate::wire::Caller;
use crate::{files, install, registry};

/// Stands for all the parts of the status line.
const STATUS_LINE: &str = "status_line";

#[derive(clap::Args)]
pub struct Enable {
    /// Recipes or handlers. `status_line` means all of its parts
    names: Vec<String>,
    /// Set one of the handler's options too, such as `--set command='make test'`
    #[arg(long, value_name = "KEY=VALUE", requires = "names")]
    set: Vec<String>,
    /// Change ~/.claude/hooks-daemon.yaml, which applies to all your projects
    #[arg(long)]
    user: bool,
}

#[derive(clap::Args)]
pub struct Disable {
    /// Recipes or handlers. `status_line` means all of its parts
    #[arg(required = true)]
    names: Vec<String>,
    /// Change ~/.claude/hooks-daemon.yaml, which applies to all your projects
    #[arg(long)]
    user: bool,
}

impl Enable {
    pub fn run(self, project: &Project, out: &mut dyn Write) -> anyhow::Result<()> {
        if self.names.is_empty() {
            return list_recipes(&project.pipeline(&Caller::this_process()), out);
        }
        ensure!(self.set.is_empty() || self.names.len() == 1, "--set goes with one name");
        let options = self.set.iter().map(|pair| {
            let (key, text) = pair.split_once('=').with_context(|| format!("`{pair}` is not KEY=VALUE"))?;
            // Prose and shell lines are taken as they are, whatever YAML would make of them.
            let parsed = config::parse(&format!("it: {text}")).ok().map(|mut parsed| parsed["it"].take());
            let is_data =
                |value: &Value| value.is_number() || text.starts_with(['[', '{']) || matches!(text, "true" | "false");
            let is_line = key == "command" && !text.starts_with('[');
            Ok((key, parsed.filter(|value| is_data(value) && !is_line).unwrap_or_else(|| text.into())))
        });
        let options: Vec<_> = options.collect::<anyhow::Result<_>>()?;
        switch(project, &self.names, true, &options, self.user, out)
    }
}

impl Disable {
    pub fn run(self, project: &Project, out: &mut dyn Write) -> anyhow::Result<()> {
        switch(project, &self.names, false, &[], self.user, out)
    }
}

fn list_recipes(pipeline: &Pipeline, out: &mut dyn Write) -> anyhow::Result<()> {
    writeln!(out, "Switch one on with `hooks-daemon enable NAME`:\n")?;
    for meta in manual::by_section().into_values().flatten().filter(|meta| meta.tags.contains(&"recipe")) {
        let state = if pipeline.entries.iter().any(|entry| entry.name == meta.name) { "on" } else { "" };
        writeln!(out, "  {:<22} {state:<3} {}", meta.name, meta.summary)?;
    }
    writeln!(out, "  {STATUS_LINE:<26} Shows the model, the context in use, the branch and more below the prompt.")?;
    Ok(writeln!(out, "\n`hooks-daemon handlers --all` lists the house rules too.")?)
}

fn switch(
    project: &Project,
    names: &[String],
    is_on: bool,
    options: &[(&str, Value)],
    is_personal: bool,
    out: &mut dyn Write,
) -> anyhow::Result<()> {
    let caller = Caller::this_process();
    let home = || caller.variable("HOME").map(PathBuf::from).context("HOME is not set");
    let path = if is_personal { home()? } else { project.root.clone() }.join(CONFIG_FILE);
    let in_file = |cause: String| anyhow!("{} was left as it is: {cause}", path.display());
    let before = match std::fs::read_to_string(&path) {
        Err(error) if error.kind() == io::ErrorKind::NotFound => {
            if is_personal { "" } else { manual::STARTER }.to_owned()
        }
        other => other.map_err(|error| in_file(error.to_string()))?,
    };
    let (known_problems, _) = super::check(&project.root, &before).map_err(in_file)?;
    let written = config::parse(&before).map_err(in_file)?;
    let pipeline = project.pipeline(&caller);
    let handlers: Vec<_> = names.iter().map(|name| resolve(name, project, &pipeline)).collect::<anyhow::Result<_>>()?;
    let handlers = handlers.concat();

    let mut text = before.clone();
    let enabled = [("enabled", is_on.into())];
    for (name, events) in &handlers {
        let mut sections: Vec<_> = events.iter().map(|event| event.section()).collect();
        let is_mentioned = |section: &String| written["handlers"][section].get(name).is_some();
        if sections.iter().any(is_mentioned) {
            sections.retain(is_mentioned)
        } else {
            sections.truncate(1)
        }
        // A new key goes first in its mapping, so this order leaves `enabled` on top.
        for (section, (key, value)) in
            sections.iter().flat_map(|at| options.iter().rev().chain(&enabled).map(move |pair| (at, pair)))
        {
            let is_nested = written["handlers"][section][name]["options"].get(key).is_some();
            let keys: Vec<&str> =
                ["handlers", section, name].into_iter().chain(is_nested.then_some("options")).chain([*key]).collect();
            text = edit::set(&text, &keys, value).map_err(in_file)?;
        }
    }
    let (problems, _) = super::check(&project.root, &text).map_err(in_file)?;
    if let Some(problem) = problems.into_iter().find(|problem| !known_problems.contains(problem)) {
        return Err(in_file(problem));
    }
    files::replace(&path, text.as_bytes()).with_context(|| format!("cannot write {}", path.display()))?;

    let pipeline = project.pipeline(&caller);
    for (name, _) in &handlers {
        let meta = registry::find(name).filter(|_| is_on);
        let is_in_force = pipeline.entries.iter().any(|entry| entry.name == *name)
            || registry::find(name).is_none()
                && Workbench::new(project).in_force().iter().any(|(_, key, ..)| key == name);
        let state = if is_in_force { "on" } else { "off" };
        match meta {
            _ if is_in_force != is_on => {
                writeln!(out, "{name} stays {state} here, because the project's config says so.")?
            }
            Some(meta) => writeln!(out, "{name} is {state}. {}", meta.summary)?,
            None => writeln!(out, "{name} is {state}.")?,
        }
        let unset = meta.filter(|_| handlers.len() == 1 && options.is_empty()).map(manual::options).unwrap_or_default();
        for (key, default, meaning) in unset {
            writeln!(out, "  --set {key}={}  {meaning}", default.as_deref().unwrap_or("..."))?;
        }
    }
    writeln!(out, "Saved in {}.", path.display())?;
    install::write_schema(&pipeline)?;
    if !install::refresh(&pipeline, out)? && is_on {
        writeln!(out, "Nothing runs until you run `hooks-daemon install` here.")?;
    }
    Ok(())
}

/// The handlers that a name stands for, each with the events under which its key may be.
fn resolve(name: &str, project: &Project, pipeline: &Pipeline) -> anyhow::Result<Vec<(String, Vec<EventKind>)>> {
    let key = name.to_lowercase().replace('-', "_");
    let events = |meta: &registry::Meta| meta.events.iter().map(|on| on.event).collect::<Vec<_>>();
    let built_in = registry::all()
        .filter(|meta| meta.name == key || key == STATUS_LINE && events(meta) == [EventKind::StatusLine]);
    let found: Vec<_> = built_in.map(|meta| (meta.name.to_owned(), events(meta))).collect();
    if !found.is_empty() {
        return Ok(found);
    }
    let running =
        pipeline.entries.iter().find(|entry| entry.name == name).and_then(|entry| entry.subscriptions.first());
    let mut sections = pipeline.config.document["handlers"].as_object().into_iter().flatten();
    let named = sections
        .find(|(_, keys)| keys[name]["enabled"] == false)
        .and_then(|(section, _)| EventKind::of_section(section));
    if let Some(event) = running.map(|on| on.event).or(named) {
        return Ok(vec![(name.to_owned(), vec![event])]);
    }
    let mut python = Workbench::new(project).in_force().into_iter();
    if let Some((event, key, ..)) = python.find(|(_, own, ..)| own == name || *own == key) {
        return Ok(vec![(key, vec![event])]);
    }
    let names = || registry::all().map(|meta| meta.name).chain([STATUS_LINE]);
    let partial = || names().find(|known| key.len() > 2 && known.contains(&key));
    match partial().or_else(|| config::nearest(&key, names())) {
        Some(nearest) => bail!("there is no handler `{name}`; did you mean `{nearest}`?"),
        None => bail!("there is no handler `{name}`; `hooks-daemon handlers --all` lists them"),
    }
}
