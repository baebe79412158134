//! `explain`: what one handler is for, how it is set, and where each setting comes from.

mod examples;

use std::io::Write;
use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::bail;
use hooks_analyzer::Level;
use serde_json::{Map, Value, json};

use super::printable_lines;
use crate::config::{self, Config, manual};
use crate::pipeline::{Entry, Pipeline};
use crate::project::Project;
use crate::registry::{self, Meta};
use crate::wire::Caller;

#[derive(clap::Args)]
pub(super) struct Explain {
    /// The name of a handler or a rule, as it stands in a denial
    handler: String,
}

/// One config file by itself.
struct Layer {
    path: PathBuf,
    document: Value,
}

impl Explain {
    pub(super) fn run(self, project: &Project, out: &mut dyn Write) -> anyhow::Result<ExitCode> {
        let caller = Caller::this_process();
        let pipeline = project.pipeline(&caller);
        let read = |(path, layer)| Layer { path, document: Config::new(&project.root, [layer]).document };
        let layers: Vec<Layer> = project.layers(&caller).into_iter().map(read).collect();
        let name = self.handler.trim_matches(['[', ']']);
        let mut text = Vec::new();
        if let Some(meta) = registry::find(&name.to_lowercase().replace('-', "_")) {
            built_in(meta, &pipeline, &layers, &mut text)?;
        } else if let Some(layer) = layers.iter().rfind(|layer| layer.document["rules"].get(name).is_some()) {
            let state = if in_force(&pipeline, name).is_some() { "on" } else { "off" };
            writeln!(text, "{name}: a rule in {}\n\nState: {state}\n", layer.path.display())?;
            write!(text, "{}", serde_saphyr::to_string(&layer.document["rules"][name])?)?;
            overrides(name, &layers, &mut text)?;
        } else if let Some(about) = python_handler(project, &pipeline, name) {
            writeln!(text, "{name}: one of the project's Python handlers\n\n{about}")?;
            overrides(name, &layers, &mut text)?;
        } else {
            let known = registry::all().map(|meta| meta.name).chain(pipeline.entries.iter().map(|entry| &*entry.name));
            let hint = config::nearest(name, known).map(|near| format!(" Did you mean `{near}`?")).unwrap_or_default();
            bail!("no handler is named `{}`.{hint} `hooks-daemon handlers --all` lists them.", printable_lines(name));
        }
        pipeline.problems.iter().try_for_each(|problem| writeln!(text, "Config: {problem}"))?;
        write!(out, "{}", printable_lines(&String::from_utf8_lossy(&text)))?;
        Ok(ExitCode::SUCCESS)
    }
}

fn built_in(meta: &Meta, pipeline: &Pipeline, layers: &[Layer], out: &mut dyn Write) -> anyhow::Result<()> {
    let (name, entry) = (meta.name, in_force(pipeline, meta.name));
    let naming = layers.iter().rfind(|layer| !layer.sections(name).is_empty());
    let source =
        |key: &str| layers.iter().rev().find_map(|layer| Some((layer.settings(name).remove(key)?, &layer.path)));
    let why = match (source("enabled"), naming) {
        (Some((_, path)), _) => format!("from {}", path.display()),
        (None, Some(layer)) if entry.is_some() && !meta.is_on_by_default => {
            format!("named in {}", layer.path.display())
        }
        _ if entry.is_some() == (meta.is_on_by_default || naming.is_some()) => "default".to_owned(),
        _ => "left out by `enable_tags` or `disable_tags`".to_owned(),
    };
    let mut events: Vec<_> = meta.events.iter().map(|on| on.event.to_string()).collect();
    events.dedup();
    writeln!(out, "{name}: {}\n", meta.summary)?;
    writeln!(out, "State:  {} ({why})", if entry.is_some() { "on" } else { "off" })?;
    writeln!(out, "Events: {}\nTags:   {}\n\nOptions:", events.join(", "), meta.tags.join(", "))?;

    let mut options = manual::options(meta);
    let mut shared = |key: &str, default: Option<Value>, meaning: &str| {
        if options.iter().all(|(own, ..)| own != key) {
            options.push((key.to_owned(), default.map(|value| value.to_string()), meaning.to_owned()));
        }
    };
    shared("mode", Some(json!(meta.level)), "`deny` refuses the step, `ask` leaves it to you, `warn` tells the agent.");
    shared("exclude", None, "Globs of files that it leaves alone.");
    if meta.tags.contains(&"multi-language") {
        shared("languages", None, "The languages that it holds in. If unset, `daemon.languages` or the tags choose.");
    }
    shared("priority", Some(json!(meta.priority)), "Lower runs first.");
    for (key, default, meaning) in options {
        match (source(&key), default) {
            (Some((value, path)), _) => writeln!(out, "  {key}: {value}  (from {})", path.display())?,
            (None, Some(default)) => writeln!(out, "  {key}: {default}  (default)")?,
            (None, None) => writeln!(out, "  {key}  (not set)")?,
        }
        writeln!(out, "      {meaning}")?;
    }
    writeln!(out, "\nExamples:")?;
    for (handler, stopped, passed) in examples::ALL {
        if *handler == name {
            writeln!(out, "  Caught:  {stopped}\n  Passes:  {passed}\n")?;
        }
    }
    let section = meta.events.first().map(|on| on.event.section()).unwrap_or_default();
    let setting = match entry {
        Some(_) if meta.level > Level::Warn => "mode: warn",
        Some(_) => "enabled: false",
        None => "enabled: true",
    };
    writeln!(out, "  # .claude/hooks-daemon.yaml\n  handlers:\n    {section}:\n      {name}: {{{setting}}}")?;
    Ok(())
}

fn in_force<'a>(pipeline: &'a Pipeline, name: &str) -> Option<&'a Entry> {
    pipeline.entries.iter().find(|entry| entry.name == name)
}

/// Its lines in the report of `validate-project-handlers`.
fn python_handler(project: &Project, pipeline: &Pipeline, name: &str) -> Option<String> {
    let mut report = Vec::new();
    if !pipeline.python.subscriptions.is_empty() {
        crate::extensions::Command::ValidateProjectHandlers.run(project, &mut report).ok()?;
    }
    let names_it = |line: &&str| line.split([' ', '/', ':']).any(|word| word == name);
    let report = String::from_utf8_lossy(&report);
    Some(Vec::from_iter(report.lines().filter(names_it).map(str::trim)).join("\n")).filter(|lines| !lines.is_empty())
}

fn overrides(name: &str, layers: &[Layer], out: &mut dyn Write) -> anyhow::Result<()> {
    for layer in layers {
        for (key, value) in layer.settings(name) {
            writeln!(out, "{key}: {value}  (under `handlers` in {})", layer.path.display())?;
        }
    }
    Ok(())
}

impl Layer {
    /// What stands under the handler's name, in each event's section.
    fn sections(&self, name: &str) -> Vec<&Map<String, Value>> {
        let sections = self.document["handlers"].as_object().into_iter().flat_map(Map::values);
        sections.filter_map(|section| section.get(name)?.as_object()).collect()
    }

    fn settings(&self, name: &str) -> Map<String, Value> {
        self.sections(name).into_iter().flat_map(Map::clone).filter(|(_, value)| !value.is_null()).collect()
    }
}
