//! Taking over from the Python daemon, and handing back to it. Its own files are never touched.

use std::collections::BTreeMap;
use std::io::Write;
use std::path::{Path, PathBuf};

use anyhow::Context;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::settings::Settings;
use crate::config::manual;
use crate::files;
use crate::pipeline::Pipeline;

/// What `install` took out of the settings. It is committed with them, so that any teammate can undo the switch.
const RECORD: &str = ".claude/hooks-daemon.replaced.json";
const FORWARDERS: &str = "pre-tool-use post-tool-use permission-request user-prompt-submit session-start session-end \
                          pre-compact notification stop subagent-stop status-line";
const MARKS: [&str; 3] = [".claude/init.sh", ".claude/hooks-daemon.env", ".claude/hooks-daemon"];

/// The handlers that both daemons have. There, each is on unless the config says otherwise.
const SHARED_HANDLERS: &str = "destructive_git sed_blocker pipe_blocker git_stash curl_pipe_shell dangerous_permissions \
    sudo_pip pip_break_system worktree_file_copy gh_issue_comments gh_pr_comments npm_command global_npm_advisor \
    lsp_enforcement qa_suppression tdd_enforcement lock_file_edit_blocker absolute_path error_hiding_blocker \
    security_antipattern markdown_organization validate_instruction_content british_english plan_workflow \
    plan_number_helper validate_plan_number plan_time_estimates plan_completion_advisor task_tdd_advisor \
    web_search_year ask_user_question_blocker bash_error_detector lint_on_edit validate_eslint_on_write \
    markdown_table_formatter yolo_container_detection version_check hook_registration_checker optimal_config_checker \
    git_filemode_checker gitignore_safety_checker suggest_status_line workflow_state_restoration \
    workflow_state_pre_compact transcript_archiver cleanup git_context_injector critical_thinking_advisory \
    post_clear_auto_execute auto_approve_reads notification_logger subagent_completion_logger auto_continue_stop \
    hedging_language_detector dismissive_language_detector task_completion_checker git_repo_name model_context \
    thinking_mode current_time git_branch working_directory daemon_stats";

/// By the settings file's name.
#[derive(Default, Deserialize, Serialize)]
pub(super) struct Record(BTreeMap<String, Taken>);

#[derive(Default, Deserialize, Serialize)]
#[serde(default)]
struct Taken {
    groups: Vec<Group>,
    status_line: Option<Value>,
    /// The order of the events, so that undoing the switch leaves no difference.
    events: Vec<String>,
}

/// One entry of an event's list, as it was.
#[derive(PartialEq, Deserialize, Serialize)]
struct Group {
    event: String,
    index: usize,
    entry: Value,
}

/// The script that a settings entry runs, if it has the name and place of one of the Python daemon's forwarders.
fn script(hook: &Value) -> Option<PathBuf> {
    let command = hook["command"].as_str()?.trim().replace(['"', '\''], "");
    let (before, name) = command.rsplit_once(".claude/hooks/")?;
    let is_alone = !before.contains([';', '|', '&']);
    (is_alone && FORWARDERS.split(' ').any(|known| known == name)).then(|| Path::new(".claude/hooks").join(name))
}

fn hooks(group: &Value) -> impl Iterator<Item = &Value> {
    group["hooks"].as_array().into_iter().flatten()
}

fn keeping(group: &Value, keep: impl Fn(&Value) -> bool) -> Value {
    let mut rest = group.clone();
    rest["hooks"] = hooks(group).filter(|hook| keep(hook)).cloned().collect();
    rest
}

/// Whether the settings run the Python daemon. A user's own `.claude/hooks/stop` is no sign of it.
pub(super) fn is_registered(root: &Path, settings: &[Settings]) -> bool {
    let events = settings.iter().filter_map(|settings| settings.document["hooks"].as_object()).flatten();
    let entries = events.filter_map(|(_, groups)| groups.as_array()).flatten().flat_map(hooks);
    let status_lines = settings.iter().map(|settings| &settings.document["statusLine"]);
    let scripts: Vec<_> = entries.chain(status_lines).filter_map(script).collect();
    let forwards =
        |script: &PathBuf| std::fs::read_to_string(root.join(script)).is_ok_and(|text| text.contains("init.sh"));
    !scripts.is_empty()
        && (MARKS.iter().any(|mark| root.join(mark).exists())
            || scripts.iter().any(forwards)
            || scripts.len() >= 5 && root.join(crate::locate::CONFIG_FILE).exists())
}

impl Record {
    pub fn read(root: &Path) -> anyhow::Result<Self> {
        let Ok(text) = std::fs::read(root.join(RECORD)) else { return Ok(Self::default()) };
        serde_json::from_str(&hooks_analyzer::decode(&text)).with_context(|| format!("cannot read {RECORD}"))
    }

    pub fn save(&self, root: &Path) -> anyhow::Result<()> {
        let text = serde_json::to_string_pretty(self)? + "\n";
        files::replace(&root.join(RECORD), text.as_bytes()).with_context(|| format!("cannot write {RECORD}"))
    }

    /// Whether there was one.
    pub fn discard(root: &Path) -> bool {
        std::fs::remove_file(root.join(RECORD)).is_ok()
    }

    /// Moves the Python daemon's entries from the settings to this record.
    pub fn take_from(&mut self, settings: &mut Settings) {
        let taken = self.0.entry(settings.name()).or_default();
        let is_theirs = |hook: &Value| script(hook).is_some();
        if let Some(events) = settings.document.get_mut("hooks").and_then(Value::as_object_mut) {
            if taken.events.is_empty() {
                taken.events = events.keys().cloned().collect();
            }
            events.retain(|event, groups| {
                let mut rest = Vec::new();
                for (index, entry) in groups.as_array().into_iter().flatten().enumerate() {
                    if !hooks(entry).any(is_theirs) {
                        rest.push(entry.clone());
                        continue;
                    }
                    rest.extend(
                        Some(keeping(entry, |hook| !is_theirs(hook))).filter(|left| hooks(left).next().is_some()),
                    );
                    let group = Group { event: event.clone(), index, entry: entry.clone() };
                    if !taken.groups.contains(&group) {
                        taken.groups.push(group);
                    }
                }
                let is_emptied = rest.is_empty() && *groups != json!([]);
                *groups = rest.into();
                !is_emptied
            });
        }
        if is_theirs(&settings.document["statusLine"]) {
            taken.status_line = Some(settings.document["statusLine"].clone());
            settings.document["statusLine"]["command"] = super::settings::FORWARDER.into();
        }
    }

    /// Puts them back, around whatever the user has changed since.
    pub fn restore_to(&self, settings: &mut Settings) {
        let Some(taken) = self.0.get(&settings.name()) else { return };
        for Group { event, index, entry } in taken.groups.iter().filter(|group| group.entry.is_object()) {
            let list = &mut settings.document["hooks"][event];
            let mut groups = list.as_array().cloned().unwrap_or_default();
            let (theirs, left) =
                (keeping(entry, |hook| script(hook).is_some()), keeping(entry, |hook| script(hook).is_none()));
            match groups.iter().position(|group| *group == left || group == entry) {
                Some(at) => groups[at] = entry.clone(),
                None => groups.insert(groups.len().min(*index), theirs),
            }
            *list = groups.into();
        }
        if let Some(events) = settings.document.get_mut("hooks").and_then(Value::as_object_mut) {
            let mut sorted: Vec<_> = std::mem::take(events).into_iter().collect();
            sorted.sort_by_key(|(event, _)| taken.events.iter().position(|old| old == event).unwrap_or(usize::MAX));
            events.extend(sorted);
        }
        let is_free = settings.document["statusLine"].is_null() || settings.shows_our_status_line();
        if let Some(status_line) = taken.status_line.as_ref().filter(|_| is_free) {
            settings.document["statusLine"] = status_line.clone();
        }
    }
}

/// What behaves differently from now on, given this config.
pub(super) fn report_differences(pipeline: &Pipeline, out: &mut dyn Write) -> anyhow::Result<()> {
    let handlers = &pipeline.config.document["handlers"];
    let is_on = |name: &str| pipeline.entries.iter().any(|entry| entry.name == name);
    let (mut now_off, mut now_on) = (Vec::new(), Vec::new());
    for (event, metas) in manual::by_section() {
        for meta in metas.into_iter().filter(|meta| handlers[event.section()][meta.name].is_null()) {
            match (SHARED_HANDLERS.split_whitespace().any(|name| name == meta.name), is_on(meta.name)) {
                (true, false) => now_off.push(meta),
                (false, true) if !super::is_dormant(meta.name) => now_on.push(meta),
                _ => {}
            }
        }
    }
    let lists = [
        (
            "Your config does not name these, so they were on and are now off. `hooks-daemon enable NAME...` brings them back:",
            now_off,
        ),
        ("These are new, and on. `hooks-daemon disable NAME...` switches them off:", now_on),
    ];
    for (heading, metas) in lists.iter().filter(|(_, metas)| !metas.is_empty()) {
        writeln!(out, "\n{heading}")?;
        metas.iter().try_for_each(|meta| writeln!(out, "  {:<28} {}", meta.name, meta.summary))?;
    }
    let mut remarks = pipeline.config.notes.clone();
    if is_on("sed_blocker") && handlers["pre_tool_use"]["sed_blocker"]["blocking_mode"].is_null() {
        remarks.push(
            "sed_blocker now lets scripts that use sed be written, unless you set `blocking_mode: strict`".into(),
        );
    }
    if is_on("pipe_blocker") {
        remarks.push(
            "pipe_blocker now stops only commands that it knows to be slow; add others to `extra_blacklist`".into(),
        );
    }
    if is_on("auto_approve_reads") {
        remarks.push(
            "auto_approve_reads now approves only reads inside the project, and no other prompt is approved".into(),
        );
    }
    if std::fs::read_to_string(pipeline.config.root.join("CLAUDE.md")).is_ok_and(|text| text.contains("<hooksdaemon>"))
    {
        remarks.push("the <hooksdaemon> block in CLAUDE.md is no longer kept up to date, and can go".into());
    }
    if !remarks.is_empty() {
        writeln!(out, "\nNotes:\n  {}", remarks.join("\n  "))?;
    }
    Ok(())
}
