//! What the house rules share.

pub mod process;
pub mod repository;
mod secrets;
mod shapes;
mod stops;
pub mod storage;
pub mod text;
pub mod transcript;

use std::io::{self, Seek, Write};
use std::path::Path;

use hooks_analyzer::{Disk, Level, Tree, normal_text};
use serde_json::Value;

pub use shapes::{Configured, HOUSE_RULE, configured, effect, plain};
pub use stops::{is_repeated_stop, limit_stop_loop, turn_goes_on};

use crate::event::EventKind;
use crate::handler::{Call, Subscription};
use crate::locate::stable_hash;
use crate::verdict::Verdict;
use crate::{files, install};

pub const AFTER_WRITE: &[Subscription] =
    &[Subscription::tools(EventKind::PostToolUse, "Write|Edit|MultiEdit|NotebookEdit")];
pub const AT_START: &[Subscription] = &[Subscription::to(EventKind::SessionStart)];
pub const AT_PROMPT: &[Subscription] = &[Subscription::to(EventKind::UserPromptSubmit)];
pub const AT_STOP: &[Subscription] = &[Subscription::to(EventKind::Stop)];

/// Tells the agent, under the handler's name. `mode` can make it a refusal.
pub fn advise(text: impl Into<String>) -> Verdict {
    Verdict::object(Level::Warn, text)
}

pub fn read_text(path: &Path) -> Option<String> {
    Some(normal_text(&Disk.read(path).ok()?))
}

/// `Null` if the file is missing or broken.
pub fn read_json(path: &Path) -> Value {
    read_text(path).and_then(|text| serde_json::from_str(&text).ok()).unwrap_or_default()
}

/// One of the client's settings, from the nearest scope that has it.
pub fn client_setting(call: &Call, key: &str) -> Option<Value> {
    let project = ["settings.local.json", "settings.json"].map(|name| call.project.root.join(".claude").join(name));
    let mut files = project.into_iter().chain(install::user_settings_file(call.caller));
    files.find_map(|path| read_json(&path).get_mut(key).map(Value::take))
}

/// Whether this SessionStart begins a conversation, and does not take one up again.
pub fn is_new_session(call: &Call) -> bool {
    matches!(call.event.text("source"), None | Some("startup" | "clear"))
}

/// How often `key` has been counted in this session, this time included. The count is a file's length, so that parallel
/// events lose none.
pub fn count(call: &Call, key: &str) -> u64 {
    let path = call.session().file(&format!("count-{:016x}", stable_hash(key.as_bytes())));
    let append = || -> io::Result<u64> {
        let mut file = files::open_private_log(&path)?;
        file.write_all(b".")?;
        file.stream_position()
    };
    // Without state, a thing that is said once would be said every time.
    append().unwrap_or(u64::MAX)
}

pub fn is_first_time(call: &Call, key: &str) -> bool {
    count(call, key) == 1
}

/// A subscription to these tools. The client's matcher takes no wildcards, so a name with `*` needs them all.
pub fn for_tools(event: EventKind, tools: &[impl AsRef<str>]) -> Subscription {
    let tools = tools.iter().map(AsRef::as_ref).collect::<Vec<_>>().join("|");
    Subscription { tools: if tools.contains('*') { "".into() } else { tools.into() }, ..Subscription::to(event) }
}

/// Whether a list such as `Write|Edit` or `mcp__github__*` names the tool.
pub fn names_tool(list: &str, tool: &str) -> bool {
    list.split('|').any(|name| name.strip_suffix('*').map_or(name == tool, |prefix| tool.starts_with(prefix)))
}
