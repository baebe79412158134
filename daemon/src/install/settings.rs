//! Our entries in one of the client's settings files. Everything else in it is kept.

use std::collections::BTreeMap;
use std::io;
use std::path::{Path, PathBuf};

use anyhow::{Context, bail};
use hooks_analyzer::{Disk, Tree, decode};
use serde_json::{Map, Value, json};

use crate::event::EventKind;
use crate::files;
use crate::handler::Subscription;
use crate::pipeline::Pipeline;

pub(super) const FORWARDER: &str = "hooks-forward";
/// A day. The client's timers overflow on much more.
const MAX_SECONDS: u64 = 86_400;

/// For a teammate who has the shared settings but not the programs. The client would go on without a word.
const MISSING_PROGRAM_CHECK: &str = concat!(
    "command -v hooks-forward >/dev/null 2>&1 || { ",
    "m='This project is guarded by hooks-daemon, but hooks-forward is not on PATH, so nothing is being checked. ",
    "Install hooks-daemon from its archive, wheel or npm package, or with cargo install --locked --path . in its ",
    "checkout. Then run hooks-daemon install here.'; ",
    r#"printf '{"systemMessage":"%s","hookSpecificOutput":{"hookEventName":"SessionStart","additionalContext":"%s"}}' "#,
    r#""$m" "$m"; }"#,
);

pub(super) struct Settings {
    pub path: PathBuf,
    original: Value,
    pub document: Value,
}

/// What a pipeline needs registered. Its handlers run one after another, so the time that slow ones ask for adds up.
pub(super) fn needed_by(pipeline: &Pipeline) -> Vec<Subscription> {
    let mut needed = combine(pipeline.subscriptions());
    for total in &mut needed {
        let usual = Subscription::to(total.event).seconds;
        let extra =
            pipeline.subscriptions().filter(|on| on.event == total.event).map(|on| on.seconds.saturating_sub(usual));
        total.seconds = extra.fold(usual, u64::saturating_add).min(MAX_SECONDS);
    }
    needed
}

/// One subscription for each event, wide enough for all of `subscriptions`.
pub(super) fn combine<'a>(subscriptions: impl Iterator<Item = &'a Subscription>) -> Vec<Subscription> {
    let mut by_event = BTreeMap::<EventKind, Subscription>::new();
    // The status line is a setting of its own, and registering WorktreeCreate would replace git's worktree creation.
    for next in subscriptions.filter(|on| !matches!(on.event, EventKind::StatusLine | EventKind::WorktreeCreate)) {
        let combined = by_event.entry(next.event).or_insert_with(|| next.clone());
        combined.seconds = combined.seconds.max(next.seconds);
        if combined.tools.is_empty() || next.tools.is_empty() {
            combined.tools = "".into();
            continue;
        }
        let mut tools: Vec<&str> = combined.tools.split('|').chain(next.tools.split('|')).collect();
        tools.sort_unstable();
        tools.dedup();
        combined.tools = tools.join("|").into();
    }
    by_event.into_values().collect()
}

impl Settings {
    /// A missing or blank file is an empty one. Anything that the client would not load is an error.
    pub fn read(path: &Path) -> anyhow::Result<Self> {
        let bytes = match Disk.read(path) {
            Err(error) if error.kind() == io::ErrorKind::NotFound => Vec::new(),
            other => other.with_context(|| format!("cannot read {}", path.display()))?,
        };
        let text = decode(&bytes);
        let document: Map<String, Value> = serde_json::from_str(if text.trim().is_empty() { "{}" } else { &text })
            .with_context(|| format!("{} is not valid JSON, and was left as it is", path.display()))?;
        let is_well_formed =
            |hooks: &Value| hooks.as_object().is_some_and(|events| events.values().all(Value::is_array));
        if !document.get("hooks").is_none_or(is_well_formed) {
            bail!("`hooks` in {} must map each event to a list; the file was left as it is", path.display());
        }
        let document = Value::Object(document);
        Ok(Self { path: path.to_owned(), original: document.clone(), document })
    }

    pub fn empty() -> Self {
        Self { path: PathBuf::new(), original: json!({}), document: json!({}) }
    }

    pub fn name(&self) -> String {
        self.path.file_name().unwrap_or_default().to_string_lossy().into_owned()
    }

    pub fn shows_our_status_line(&self) -> bool {
        is_forwarder(&self.document["statusLine"])
    }

    /// Someone else's status line is never replaced.
    pub fn set_status_line(&mut self, is_wanted: bool) {
        if is_wanted && self.document["statusLine"].is_null() {
            self.document["statusLine"] = json!({"type": "command", "command": FORWARDER});
        } else if !is_wanted && self.shows_our_status_line() {
            self.document.as_object_mut().map(|document| document.shift_remove("statusLine"));
        }
    }

    pub fn disables_hooks(&self) -> bool {
        self.document["disableAllHooks"] == true
    }

    /// The events that reach the forwarder through this file.
    pub fn registered(&self) -> Vec<Subscription> {
        let mut registered = Vec::new();
        for (name, groups) in self.document["hooks"].as_object().into_iter().flatten() {
            let Some(event) = EventKind::named(name) else { continue };
            for group in groups.as_array().into_iter().flatten() {
                let tools = group["matcher"].as_str().filter(|matcher| *matcher != "*").unwrap_or_default();
                for hook in group["hooks"].as_array().into_iter().flatten().filter(|hook| is_forwarder(hook)) {
                    let seconds = hook["timeout"].as_u64().unwrap_or(u64::MAX);
                    registered.push(Subscription { event, tools: tools.to_owned().into(), seconds });
                }
            }
        }
        registered
    }

    /// Makes our entries exactly these.
    pub fn register(&mut self, subscriptions: &[Subscription], checks_for_programs: bool) {
        let mut wanted: Vec<(String, Value)> =
            subscriptions.iter().map(|on| (on.event.to_string(), group(on))).collect();
        if checks_for_programs {
            let check = json!({"hooks": [{"type": "command", "command": MISSING_PROGRAM_CHECK, "timeout": 10}]});
            wanted.push((EventKind::SessionStart.to_string(), check));
        }
        let Some(document) = self.document.as_object_mut() else { return };
        let had_hooks = document.get("hooks").is_some_and(|hooks| *hooks != json!({}));
        if let Some(events) = document.get_mut("hooks").and_then(Value::as_object_mut) {
            events.retain(|event, groups| {
                // An entry that is already right keeps its place.
                retain_or_drop(groups, |group| {
                    match wanted.iter().position(|(name, ours)| name == event && ours == group) {
                        Some(index) => {
                            wanted.remove(index);
                            true
                        }
                        None => group.get_mut("hooks").is_none_or(|hooks| retain_or_drop(hooks, |hook| !is_ours(hook))),
                    }
                })
            });
        }
        for (event, group) in wanted {
            let groups = &mut document.entry("hooks").or_insert_with(|| json!({}))[event];
            match groups.as_array_mut() {
                Some(groups) => groups.push(group),
                None => *groups = json!([group]),
            }
        }
        if had_hooks && document["hooks"] == json!({}) {
            document.shift_remove("hooks");
        }
    }

    /// Whether there was anything to write.
    pub fn save(&self) -> anyhow::Result<bool> {
        if self.document == self.original {
            return Ok(false);
        }
        let saved = if self.document == json!({}) && !self.path.is_symlink() {
            std::fs::remove_file(&self.path)
        } else {
            files::replace(&self.path, format!("{:#}\n", self.document).as_bytes())
        };
        saved.with_context(|| format!("cannot write {}", self.path.display()))?;
        Ok(true)
    }
}

/// Filters a list, and says whether to keep it: not if this emptied it.
fn retain_or_drop(list: &mut Value, keep: impl FnMut(&mut Value) -> bool) -> bool {
    let Some(items) = list.as_array_mut().filter(|items| !items.is_empty()) else { return true };
    items.retain_mut(keep);
    !items.is_empty()
}

/// The exec form spares a shell, and the bare name makes the entry the same in every file and on every machine.
fn group(subscription: &Subscription) -> Value {
    let hooks = json!([{"type": "command", "command": FORWARDER, "args": [], "timeout": subscription.seconds}]);
    if subscription.tools.is_empty() {
        json!({"hooks": hooks})
    } else {
        json!({"matcher": subscription.tools, "hooks": hooks})
    }
}

fn is_forwarder(hook: &Value) -> bool {
    hook["command"].as_str().is_some_and(|command| Path::new(command).ends_with(FORWARDER))
}

fn is_ours(hook: &Value) -> bool {
    is_forwarder(hook)
        || hook["command"].as_str().is_some_and(|command| command.starts_with("command -v hooks-forward >"))
}
