//! Carrying the workflow in progress across a compaction.

use std::path::{Path, PathBuf};

use serde_json::{Value, json};

use crate::event::EventKind;
use crate::files::{self, entries};
use crate::handler::{Call, Subscription};
use crate::handlers::house::support::text::{self, Pattern, pattern};
use crate::handlers::house::support::{AT_START, HOUSE_RULE, effect, plain, read_json, read_text, storage};
use crate::registry::{Build, Meta};
use crate::verdict::Verdict;

const DIRECTORY: &str = "workflow-state";
const MAX_ITEMS: usize = 20;

pub static WORKFLOW_STATE_PRE_COMPACT: Meta = Meta {
    name: "workflow_state_pre_compact",
    summary: "Saves the workflow that CLAUDE.local.md or a plan in progress describes, before a compaction.",
    events: &[Subscription::to(EventKind::PreCompact)],
    tags: &["workflow", "state-management"],
    build: Build::Handler(|_| effect(save)),
    ..HOUSE_RULE
};

pub static WORKFLOW_STATE_RESTORATION: Meta = Meta {
    name: "workflow_state_restoration",
    summary: "Gives the agent the saved workflow, its phase and its reading list after a compaction.",
    events: AT_START,
    tags: &["workflow", "state-management", "advisory"],
    build: Build::Handler(|_| plain(restore)),
    ..HOUSE_RULE
};

fn save(call: &Call, _: &Verdict) -> Option<Verdict> {
    let root = call.action.checkout();
    let state = current_state(root, &call.pipeline.config.plans.directory);
    // An empty path records that this session has no workflow, so that an old one is not restored in its place.
    _ = call.session().save(DIRECTORY, &"");
    let state = state?;
    let slug = Some(text::slug(state["workflow"].as_str()?)).filter(|slug| !slug.is_empty());
    let slug = slug.unwrap_or_else(|| "workflow".to_owned());
    let write = || {
        let directory = storage::directory(root, &format!("{DIRECTORY}/{slug}"))?;
        let new_name = format!("state-{slug}-{}.json", jiff::ZonedDateTime::now().strftime("%Y%m%d_%H%M%S"));
        let path = state_files(&directory).next().unwrap_or_else(|| directory.join(new_name));
        files::replace_private(&path, format!("{state:#}\n").as_bytes())?;
        call.session().save(DIRECTORY, &path)
    };
    storage::complain("the workflow state", write())
}

fn current_state(root: &Path, plans: &str) -> Option<Value> {
    static WORKFLOW: Pattern = pattern!(r"(?im)^[-*# ]*workflow\**:\**[ \t]*(\S.*)|^# Plan[^:\n]*:[ \t]*(\S.*)");
    static PHASE: Pattern = pattern!(r"(?im)^[-*# ]*phase\**:\**[ \t]*([0-9]+) */ *([0-9]+)(?: *[-–—:] *(.*))?");
    static READING: Pattern = pattern!(r"(?m)^[-* ]*@([^\s]+)|((?:CLAUDE|\.claude)/[^\s)`\]]+\.md)");
    static REMINDER: Pattern = pattern!(r"(?im)^[-* ]*(?:key )?(?:reminder|remember|important)\**:\**[ \t]*(\S.*)");

    let mentions = |text: &str, words: [&str; 2]| words.iter().any(|word| text.to_lowercase().contains(word));
    let notes = read_text(&root.join("CLAUDE.local.md")).filter(|text| mentions(text, ["workflow state", "workflow:"]));
    let mut folders: Vec<PathBuf> = entries(&root.join(plans)).collect();
    folders.sort();
    let plan = folders.iter().rev().find_map(|folder| {
        let text = read_text(&folder.join("PLAN.md"))?;
        let is_active = text.contains("🔄 In Progress") && mentions(&text, ["phase", "workflow"]);
        is_active.then(|| (folder.file_name().unwrap_or_default().to_string_lossy().into_owned(), text))
    });
    let text = [notes.as_deref(), plan.as_ref().map(|(_, text)| text.as_str())].into_iter().flatten();
    let text = Some(text.collect::<Vec<_>>().join("\n")).filter(|text| !text.is_empty())?;

    let found = |pattern: &Pattern| {
        let hits = pattern.captures_iter(&text).filter_map(|hit| hit.iter().skip(1).flatten().next());
        hits.map(|hit| hit.as_str().trim().to_owned()).take(MAX_ITEMS).collect::<Vec<_>>()
    };
    let folder = plan.as_ref().map(|(folder, _)| folder);
    let own_plan = folder.map(|folder| format!("{plans}/{folder}/PLAN.md"));
    let mut reading: Vec<String> = found(&READING).into_iter().chain(own_plan).map(|path| format!("@{path}")).collect();
    reading.sort();
    reading.dedup();
    let phase = PHASE.captures(&text);
    let part = |index| phase.as_ref().and_then(|phase| phase.get(index)).map(|part| part.as_str().trim());
    let number = |text: Option<&str>| text.and_then(|text| text.parse::<u64>().ok());
    Some(json!({
        "workflow": found(&WORKFLOW).first().or(folder).map_or("Unnamed workflow", String::as_str),
        "workflow_type": "custom",
        "phase": {"current": number(part(1)), "total": number(part(2)), "name": part(3), "status": "in_progress"},
        "required_reading": reading,
        "context": {"plan_number": number(folder.and_then(|name| name.split('-').next())), "plan_name": folder},
        "key_reminders": found(&REMINDER),
        "created_at": format!("{:.0}", jiff::Timestamp::now()),
    }))
}

fn restore(call: &Call) -> Option<Verdict> {
    call.event.text("source").filter(|source| *source == "compact")?;
    let newest = || {
        let folders = entries(&storage::locate(call.action.checkout(), DIRECTORY).ok()?);
        folders
            .flat_map(|folder| state_files(&folder))
            .max_by_key(|path| path.metadata().and_then(|file| file.modified()).ok())
    };
    let state = read_json(&call.session().load::<PathBuf>(DIRECTORY).or_else(newest)?);
    let mut text =
        format!("Before the compaction you were following the workflow \"{}\".", state["workflow"].as_str()?);
    let phase = &state["phase"];
    if phase["current"].is_number() {
        let name = phase["name"].as_str().map(|name| format!(" ({name})")).unwrap_or_default();
        text += &format!(" It is at phase {}/{}{name}.", phase["current"], phase["total"]);
    }
    for (key, heading) in [("required_reading", "Read these again before you go on"), ("key_reminders", "Keep in mind")]
    {
        let items: Vec<&str> = state[key].as_array().into_iter().flatten().filter_map(Value::as_str).collect();
        if !items.is_empty() {
            text += &format!("\n{heading}:\n- {}", text::list(&items, MAX_ITEMS, "\n- "));
        }
    }
    Some(Verdict::context(text))
}

fn state_files(directory: &Path) -> impl Iterator<Item = PathBuf> + use<> {
    let is_state = |name: &str| name.starts_with("state-") && name.ends_with(".json");
    entries(directory).filter(move |path| path.file_name().and_then(|name| name.to_str()).is_some_and(is_state))
}
