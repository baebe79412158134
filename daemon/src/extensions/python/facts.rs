//! What a tool call would do, as `claude_code_hooks_daemon.core.action` reads it.

use hooks_analyzer::shell::{Command, Word};
use hooks_analyzer::{Content, Disk, Place};
use serde_json::{Map, Value, json};

use crate::action::Action;
use crate::event::{Event, EventKind};

/// Names this program to the package, which runs it for these facts when there is no worker to ask.
pub const PROGRAM_VARIABLE: &str = "HOOKS_DAEMON_PROGRAM";

pub fn describe(event: &Event, action: &Action) -> Value {
    let commands: Value = action.commands().iter().map(command).collect();
    let reads: Value = action.reads().iter().map(|place| place.path.to_string_lossy()).collect();
    let pending = action.changes().changes.iter();
    let changes: Value = if event.kind == EventKind::PostToolUse {
        // The call has run, so the disk holds the new text, and only the client knows the old.
        let response = event.fields.get("tool_response").unwrap_or(&Value::Null);
        let before = response["originalFile"].as_str().or(response["original_file"].as_str());
        pending.map(|each| change(&each.place, before, &Content::read(&Disk, &each.place))).collect()
    } else {
        pending.map(|each| change(&each.place, text(each.before()), &each.after)).collect()
    };
    json!({"commands": commands, "changes": changes, "reads": reads})
}

fn text<'a>(content: &'a Content) -> Option<&'a str> {
    content.source().map(|source| source.text())
}

fn change(place: &Place, before: Option<&str>, after: &Content) -> Value {
    json!({
        "path": place.path.to_string_lossy(),
        "relative_path": place.relative,
        "before": before,
        "after": text(after),
        "is_deletion": after.is_absent(),
    })
}

fn command(command: &Command) -> Value {
    let given = command.options();
    let mut letter = [0; 4];
    let mut options = Map::new();
    let mut add = |name: &str| {
        if given.has(name) {
            options.insert(name.to_owned(), given.value(name).map(Word::to_string).into());
        }
    };
    given.iter().for_each(|(name, _)| add(name));
    // An option is listed by its long name, and a handler may well ask for the short one.
    if given.iter().any(|(name, _)| name.len() > 1) {
        ('a'..='z').chain('A'..='Z').for_each(|short| add(short.encode_utf8(&mut letter)));
    }
    // Some programs have long options with one dash, which are no cluster of letters.
    for word in command.arguments().iter().map(Word::as_str).take_while(|word| *word != "--") {
        if let Some(name) = word.strip_prefix('-').filter(|name| name.len() > 1 && !name.starts_with('-')) {
            let (name, value) = name.split_once('=').map_or((name, None), |(name, value)| (name, Some(value)));
            options.entry(name).or_insert(value.into());
        }
    }
    json!({
        "program": command.program(),
        "subcommand": command.after_global_options().first().map(Word::to_string),
        "arguments": command.arguments().iter().map(Word::to_string).collect::<Value>(),
        "options": options,
        "directory": command.directory().map(|directory| directory.to_string_lossy()),
        "elevated": command.elevated,
        "remote": command.remote,
    })
}
