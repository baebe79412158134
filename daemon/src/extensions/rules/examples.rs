//! `hooks-daemon test-rules`: tries each rule on its own examples. No command is run and no file is written.

use std::io::Write;
use std::process::ExitCode;

use hooks_analyzer::patterns::Files;
use hooks_analyzer::{Change, Content, Place};
use hooks_languages::LANGUAGES;
use serde_json::{Map, Value, json};

use super::engine::{Compiled, Matcher, languages};
use super::schema::{Code, Example, Rule};
use super::{Loaded, load};
use crate::action::Action;
use crate::event::Event;
use crate::handler::Call;
use crate::project::Project;
use crate::wire::Caller;

pub fn run(project: &Project, names: &[String], out: &mut dyn Write) -> anyhow::Result<ExitCode> {
    let caller = Caller::this_process();
    let pipeline = project.pipeline(&caller);
    let rules = load(&pipeline.config, &mut Vec::new());
    for problem in &pipeline.problems {
        writeln!(out, "error: {problem}")?;
    }
    if let Some(unknown) = names.iter().find(|name| rules.iter().all(|loaded| loaded.rule.name != **name)) {
        anyhow::bail!("there is no rule `{unknown}`");
    }
    let (mut passed, mut failed) = (0, 0);
    for loaded in rules.iter().filter(|loaded| names.is_empty() || names.contains(&loaded.rule.name)) {
        let Rule { name, examples, .. } = &loaded.rule;
        let mut faults = Vec::new();
        for (expected, list) in [(true, &examples.matching), (false, &examples.no_match)] {
            for example in list {
                match matches(loaded, example, project, &caller) {
                    Ok(found) if found == expected => passed += 1,
                    Ok(true) => faults.push(format!("must not match, but does: {}", shown(example))),
                    Ok(false) => faults.push(format!("must match, but does not: {}", shown(example))),
                    Err(cause) => faults.push(format!("{cause}: {}", shown(example))),
                }
            }
        }
        let count = examples.matching.len() + examples.no_match.len();
        let outcome = match count {
            0 => "no examples",
            _ if faults.is_empty() => "ok",
            _ => "FAILED",
        };
        writeln!(out, "{}: {outcome}{}", name.escape_debug(), if loaded.is_on { "" } else { " (switched off)" })?;
        faults.iter().try_for_each(|fault| writeln!(out, "  {fault}"))?;
        failed += faults.len();
    }
    if rules.is_empty() && pipeline.problems.is_empty() {
        writeln!(out, "The config has no `rules`.")?;
    }
    writeln!(out, "Examples: {passed} passed, {failed} failed.")?;
    Ok(if failed == 0 && pipeline.problems.is_empty() { ExitCode::SUCCESS } else { ExitCode::FAILURE })
}

fn shown(example: &Example) -> Value {
    match example {
        Example::Plain(text) => text.as_str().into(),
        Example::Detailed(fields) => fields.clone().into(),
    }
}

fn matches(loaded: &Loaded, example: &Example, project: &Project, caller: &Caller) -> Result<bool, String> {
    let Loaded { rule, compiled, .. } = loaded;
    let file_call = |tool: &str, path: &str| {
        let in_home = path.strip_prefix("~/").zip(std::env::home_dir()).map(|(rest, home)| home.join(rest));
        let path = in_home.unwrap_or_else(|| project.root.join(path));
        json!({"tool_name": tool, "tool_input": {"file_path": path.to_string_lossy(), "content": ""}})
    };
    let fields = match (&compiled.matcher, example) {
        (Matcher::File(_), _) if rule.write.is_none() => return adds_match(rule, example, project),
        (_, Example::Detailed(fields)) => nested(fields),
        (Matcher::Command(_), Example::Plain(line)) => json!({"tool_name": "Bash", "tool_input": {"command": line}}),
        (Matcher::Read(..), Example::Plain(path)) => file_call("Read", path),
        (Matcher::File(_), Example::Plain(path)) => file_call("Write", path),
        (Matcher::Fields { fields, .. }, Example::Plain(text)) => match fields.as_slice() {
            [] => json!({"tool_name": text}),
            // The example names no tool, so it is about the field alone.
            [(path, _)] if rule.tool.is_some() => {
                let rule = Rule { tool: None, ..rule.clone() };
                let loaded = Loaded { compiled: Compiled::new(&rule)?, rule, is_on: true };
                let example = Example::Detailed(Map::from_iter([(path.clone(), text.as_str().into())]));
                return matches(&loaded, &example, project, caller);
            }
            [(path, _)] => nested(&Map::from_iter([(path.clone(), text.as_str().into())])),
            _ => return Err("the rule has several fields, so an example must be a mapping".to_owned()),
        },
    };
    let mut fields = fields.as_object().cloned().unwrap_or_default();
    fields.entry("cwd").or_insert(project.root.to_string_lossy().into());
    let subscriptions = compiled.events();
    let event = Event { kind: subscriptions[0].event, fields };
    let (action, pipeline) = (Action::new(&event, caller, &project.root), project.pipeline(caller));
    let call = Call { event: &event, action: &action, caller, project, pipeline: &pipeline };
    Ok(subscriptions.iter().any(|on| on.covers(&event)) && compiled.matches(&call))
}

/// A key with dots stands for mappings within mappings.
fn nested(fields: &Map<String, Value>) -> Value {
    let mut event = json!({});
    for (path, value) in fields {
        *path.split('.').fold(&mut event, |parent, key| {
            if !parent.is_object() {
                *parent = json!({});
            }
            &mut parent[key]
        }) = value.clone();
    }
    event
}

fn adds_match(rule: &Rule, example: &Example, project: &Project) -> Result<bool, String> {
    let Matcher::File(mut pattern) = Compiled::new(rule)?.matcher else { return Ok(false) };
    let (paths, before, content) = match example {
        Example::Detailed(file) => {
            let text = |key: &str| file.get(key).and_then(Value::as_str);
            let (path, content) = text("path").zip(text("content")).ok_or("a file needs `path` and `content`")?;
            (vec![path.to_owned()], text("before"), content)
        }
        // The example names no file, so it is tried in each of the rule's languages.
        Example::Plain(content) => {
            let mut selected = std::mem::take::<Files>(&mut pattern.files).languages;
            if let Some(Code::ByLanguage(groups)) = &rule.code {
                selected = languages(&groups.keys().cloned().collect::<Vec<_>>())?;
            }
            let selected = if selected.is_empty() { LANGUAGES } else { &selected };
            let paths = selected.iter().map(|language| format!("example.{}", language.extensions[0]));
            (paths.collect(), None, content.as_str())
        }
    };
    Ok(paths.iter().any(|path| {
        let place = Place::under(&project.root, project.root.join(path));
        let needs_tag = matches!(example, Example::Plain(_)) && rule.code.is_some() && path.ends_with(".php");
        let content = if needs_tag && !content.contains("<?") { format!("<?php\n{content}") } else { content.into() };
        let before = before.map_or(Content::Absent, |before| Content::text(&place, before.to_owned()));
        let after = Content::text(&place, content);
        !pattern.find(&Change::new(place, before, after), 1).is_empty()
    }))
}
