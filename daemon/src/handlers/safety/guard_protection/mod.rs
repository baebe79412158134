//! Changes that would weaken this guard itself. They are the user's to make.

mod policy;
mod settings;

use std::path::Path;

use hooks_analyzer::baseline::BASELINE_FILE;
use hooks_analyzer::shell::{Access, Command, Effect, listed};
use hooks_analyzer::{Change, Content, Disk, Level, Place, Tree, decode};
use serde_json::Value;

use super::git_hook_bypass::removes_execution;
use super::surroundings::Surroundings;
use super::{MAX_OBJECTIONS, each_access, each_command, repository, shell_guard};
use crate::action::FILE_CHANGES;
use crate::files::resolve;
use crate::handler::{Call, Handler};
use crate::locate::CONFIG_FILE;
use crate::registry::Meta;
use crate::verdict::Verdict;

pub(super) static META: Meta = Meta {
    events: FILE_CHANGES,
    level: Level::Ask,
    tags: &["safety", "blocking"],
    ..shell_guard("guard_protection", "Asks before a change that weakens hooks-daemon itself.", |_| {
        Box::new(GuardProtection)
    })
};

const PROGRAMS: &str = "hooks-daemon hooks-forward";
const INSTALLERS: &str = "cargo pip pip3 pipx uv npm pnpm yarn bun claude";
const SETTINGS_FILES: [&str; 2] = [".claude/settings.json", ".claude/settings.local.json"];

struct GuardProtection;

impl Handler for GuardProtection {
    fn handle(&self, call: &Call) -> Verdict {
        let mut verdict = each_command(call, |command| stops_guard(command, call).map(ask));
        verdict.merge(each_access(call, |access| removes_guard(access, call).map(ask)));
        if verdict.objections.is_empty() {
            verdict = call
                .action
                .changes()
                .changes
                .iter()
                .filter_map(|change| weakens(change, call))
                .take(MAX_OBJECTIONS)
                .map(ask)
                .collect();
        }
        verdict
    }
}

fn ask(what: String) -> Verdict {
    Verdict::ask(format!("{what}. That weakens the checks on this session, so the user decides."))
}

fn stops_guard(command: &Command, call: &Call) -> Option<String> {
    let names_us = |command: &Command| command.arguments().iter().any(|word| word.as_str().contains("hooks-daemon"));
    match command.program() {
        "hooks-daemon" | "qa-scan" if command.options().has_any("help h") => None,
        "hooks-daemon" if command.subcommand() == Some("init-config") => {
            command.options().has("force").then(|| "This replaces the guard's config".into())
        }
        "hooks-daemon" if command.subcommand() == Some("enable") => {
            let approves = |word: &hooks_analyzer::shell::Word| word.as_str().to_lowercase().contains("approve");
            (command.options().has("set") || command.arguments().iter().any(approves))
                .then(|| "This changes a handler's options, or switches on one that approves".into())
        }
        "hooks-daemon" => {
            let subcommand = command.subcommand().filter(|name| listed("stop uninstall set-mode disable", name))?;
            Some(format!("This runs `hooks-daemon {subcommand}`"))
        }
        "qa-scan" => command
            .options()
            .has_any("write-baseline accept")
            .then(|| "This accepts present findings into the baseline".into()),
        "pkill" | "killall" => names_us(command).then(|| "This ends hooks-daemon".into()),
        "pgrep" | "pidof" if names_us(command) => {
            let kills = |other: &Command| {
                other.program() == "kill" && other.arguments().iter().any(|word| word.known().is_none())
            };
            call.action.commands().iter().any(kills).then(|| "This ends hooks-daemon".into())
        }
        program if listed(INSTALLERS, program) => {
            let words = || command.arguments().iter().map(|word| word.as_str());
            let is_our_package = |word: &str| word.split('@').next() == Some("hooks-daemon");
            (words().any(|word| listed("uninstall remove rm un disable", word)) && words().any(is_our_package))
                .then(|| "This uninstalls or disables hooks-daemon".into())
        }
        "chmod" if removes_execution(command) => {
            let mut files = command.arguments().iter().flat_map(|word| command.target(word).files());
            files
                .any(|file| is_hook_script(&Place::locate(file, &call.project.root), call))
                .then(|| "This stops a hook script from running".into())
        }
        _ => None,
    }
}

/// Deleting or moving the guard's files is judged by name, as they need not be tracked, or even exist yet.
fn removes_guard(access: &Access, call: &Call) -> Option<String> {
    let target = match &access.effect {
        Effect::Delete { .. } => &access.target,
        Effect::Move { from } => from,
        _ => return None,
    };
    let is_ours = |path: &Path| {
        let is_program = || {
            path.parent().is_some_and(|parent| parent.ends_with("bin"))
                && listed(PROGRAMS, &path.file_name().unwrap_or_default().to_string_lossy())
        };
        let is_handlers = || {
            path.ends_with(handlers_directory(&call.pipeline.config.document))
                && path.join(".").exists()
                && repository::is_tracked(path)
        };
        [".claude", ".claude/hooks", CONFIG_FILE, SETTINGS_FILES[0]].iter().any(|end| path.ends_with(end))
            || is_program()
            || is_handlers()
    };
    let around = Surroundings::of(call);
    let is_in_use = |path: &Path| around.in_project(path).is_some() || around.in_temporary(path).is_none();
    let path = target.files().into_iter().find(|path| is_ours(path) && is_in_use(path))?;
    Some(format!("This removes {}", around.show(&path)))
}

fn weakens(change: &Change, call: &Call) -> Option<String> {
    let spelt = &change.place.path;
    let real = spelt.is_symlink().then(|| resolve(spelt));
    let is = |end: &str| spelt.ends_with(end) || real.as_ref().is_some_and(|real| real.ends_with(end));
    // A file that arrives by a rename is new in this place.
    let before = || if change.renamed_from.is_some() { "" } else { change.before().text_or_empty() };
    let compare = |judge: &dyn Fn(&str, &str) -> Option<String>| match &change.after {
        Content::Unknown => Some("gets content that the command does not show".to_owned()),
        after => judge(before(), after.text_or_empty()),
    };
    let what = if is(CONFIG_FILE) {
        compare(&|before, after| policy::weakening(spelt, before, after, call))
    } else if SETTINGS_FILES.iter().any(|file| is(file)) || is("managed-settings.json") {
        compare(&settings::weakening)
    } else if is(BASELINE_FILE) {
        let json = |text: &str| serde_json::from_str::<Value>(text).unwrap_or_default();
        compare(&|before, after| {
            (!after.is_empty() && !is_within(&json(after), &json(before))).then(|| "accepts more findings".into())
        })
    } else {
        let old_place = change.renamed_from.as_ref();
        [Some(&change.place), old_place]
            .into_iter()
            .flatten()
            .find_map(|place| code_of_the_guard(place, call))
            .map(str::to_owned)
    }?;
    Some(format!("{} {what}", Surroundings::of(call).show(spelt)))
}

/// Whether `part` is `whole` with entries taken out.
fn is_within(part: &Value, whole: &Value) -> bool {
    match (part, whole) {
        (Value::Object(part), Value::Object(whole)) => {
            part.iter().all(|(key, value)| whole.get(key).is_some_and(|old| is_within(value, old)))
        }
        (Value::Array(part), Value::Array(whole)) => {
            let mut rest = whole.iter();
            part.iter().all(|entry| rest.any(|old| old == entry))
        }
        _ => part == whole,
    }
}

fn code_of_the_guard(place: &Place, call: &Call) -> Option<&'static str> {
    let name = place.file_name();
    let plugins = call.pipeline.config.document["plugins"]["plugins"].as_array().into_iter().flatten();
    let mut plugins = plugins.filter(|plugin| {
        plugin["path"].as_str().is_some_and(|path| Path::new(path).file_stem() == place.path.file_stem())
    });
    let plugin = plugins.next();
    let is_handler = name.ends_with(".py")
        && (plugin.is_some()
            || Path::new(&place.relative).starts_with(handlers_directory(&call.pipeline.config.document)))
        && !name.starts_with("test_")
        && !listed("conftest.py __init__.py", name);
    if !is_handler {
        let is_state = place.path.to_string_lossy().contains("/.local/state/hooks-daemon/");
        return is_state
            .then_some("is the guard's own record")
            .or_else(|| is_hook_script(place, call).then_some("is a hook script"));
    }
    let approves = place.relative.contains("/permission_request/")
        || plugin.is_some_and(|plugin| plugin["event_type"] == "permission_request");
    if approves {
        Some("is a handler that can approve permission prompts")
    } else {
        (repository::is_tracked(&place.path) && !call.project.python.needs_repair(call, &place.path))
            .then_some("is one of the project's handlers")
    }
}

fn handlers_directory(config: &Value) -> &str {
    config["project_handlers"]["path"].as_str().unwrap_or(".claude/project-handlers").trim_start_matches("./")
}

/// A script that a hook entry runs, or a tracked one beside those.
fn is_hook_script(place: &Place, call: &Call) -> bool {
    let relative = &place.relative;
    let is_in_hooks = place.path.ancestors().any(|directory| directory.ends_with(".claude/hooks"));
    // Reading the settings for every source file would slow each edit down.
    if !is_in_hooks && !relative.contains("hook") && !relative.contains(".claude/") && !relative.ends_with("sh") {
        return false;
    }
    let needle = if is_in_hooks { place.file_name() } else { relative };
    let directories = [Some(&*place.root), call.action.home()];
    let files = directories.into_iter().flatten().flat_map(|directory| SETTINGS_FILES.map(|file| directory.join(file)));
    files.filter_map(|file| Disk.read(&file).ok()).any(|bytes| settings::runs(&decode(&bytes), needle))
        || (is_in_hooks && !relative.ends_with(".md") && repository::is_tracked(&place.path))
}
