//! What the house rules share.

pub mod process;
pub mod repository;
mod secrets;
pub mod storage;
pub mod text;
pub mod transcript;

use std::fs::File;
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use hooks_analyzer::{Disk, Level, Route, Tree, decode};
use schemars::JsonSchema;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::event::EventKind;
use crate::files;
use crate::handler::{Call, Handler, Subscription};
use crate::locate::stable_hash;
use crate::registry::{self, Build, Meta, NoOptions};
use crate::verdict::Verdict;

pub const AFTER_WRITE: &[Subscription] =
    &[Subscription::tools(EventKind::PostToolUse, "Write|Edit|MultiEdit|NotebookEdit")];
pub const ON_CHANGES: &[Route] = &[Route::Hook, Route::Audit, Route::Diff];
pub const AT_START: &[Subscription] = &[Subscription::to(EventKind::SessionStart)];
pub const AT_PROMPT: &[Subscription] = &[Subscription::to(EventKind::UserPromptSubmit)];
pub const AT_STOP: &[Subscription] = &[Subscription::to(EventKind::Stop)];

/// What a house rule is unless it says otherwise: off, advisory and without options.
pub const HOUSE_RULE: Meta = Meta {
    name: "",
    summary: "",
    events: &[],
    priority: 50,
    tags: &[],
    is_on_by_default: false,
    level: Level::Warn,
    options: registry::options::<NoOptions>,
    build: Build::Handler(|_| plain(|_| None)),
};

/// A handler that is nothing but its options.
pub trait Configured: Default + DeserializeOwned + JsonSchema + Send + Sync + 'static {
    /// See [`Handler::acts_while_judging`].
    const ACTS_WHILE_JUDGING: bool = false;

    fn judge(&self, _call: &Call) -> Option<Verdict> {
        None
    }

    /// See [`Handler::follow_up`].
    fn act(&self, _call: &Call, _verdict: &Verdict) -> Option<Verdict> {
        None
    }

    fn events(&self) -> Option<Vec<Subscription>> {
        None
    }
}

pub const fn configured<T: Configured>() -> Meta {
    let build = Build::Handler(|setup| Box::new(Adapter(setup.options::<T>())));
    Meta { options: registry::options::<T>, build, ..HOUSE_RULE }
}

/// A handler that is one function.
pub fn plain(judge: fn(&Call) -> Option<Verdict>) -> Box<dyn Handler> {
    Box::new(Functions { judge, act: |_, _| None })
}

/// A handler that has no opinion, and acts once the verdict is known.
pub fn effect(act: fn(&Call, &Verdict) -> Option<Verdict>) -> Box<dyn Handler> {
    Box::new(Functions { judge: |_| None, act })
}

struct Adapter<T>(T);

impl<T: Configured> Handler for Adapter<T> {
    fn handle(&self, call: &Call) -> Verdict {
        self.0.judge(call).unwrap_or_default()
    }

    fn follow_up(&self, call: &Call, verdict: &Verdict) -> Verdict {
        self.0.act(call, verdict).unwrap_or_default()
    }

    fn acts_while_judging(&self) -> bool {
        T::ACTS_WHILE_JUDGING
    }

    fn subscriptions(&self) -> Option<Vec<Subscription>> {
        self.0.events()
    }
}

struct Functions {
    judge: fn(&Call) -> Option<Verdict>,
    act: fn(&Call, &Verdict) -> Option<Verdict>,
}

impl Handler for Functions {
    fn handle(&self, call: &Call) -> Verdict {
        (self.judge)(call).unwrap_or_default()
    }

    fn follow_up(&self, call: &Call, verdict: &Verdict) -> Verdict {
        (self.act)(call, verdict).unwrap_or_default()
    }
}

/// Tells the agent, under the handler's name. `mode` can make it a refusal.
pub fn advise(text: impl Into<String>) -> Verdict {
    Verdict::object(Level::Warn, text)
}

pub fn read_text(path: &Path) -> Option<String> {
    Some(decode(&Disk.read(path).ok()?).replace("\r\n", "\n"))
}

/// `Null` if the file is missing or broken.
pub fn read_json(path: &Path) -> Value {
    read_text(path).and_then(|text| serde_json::from_str(&text).ok()).unwrap_or_default()
}

/// One of the client's settings, from the nearest scope that has it.
pub fn client_setting(call: &Call, key: &str) -> Option<Value> {
    let in_home = || call.caller.variable("HOME").map(|home| Path::new(home).join(".claude"));
    let user = call.caller.variable("CLAUDE_CONFIG_DIR").map(PathBuf::from).or_else(in_home);
    let project = ["settings.local.json", "settings.json"].map(|name| call.project.root.join(".claude").join(name));
    let mut files = project.into_iter().chain(user.map(|directory| directory.join("settings.json")));
    files.find_map(|path| read_json(&path).get_mut(key).map(Value::take))
}

/// Whether this SessionStart begins a conversation, and does not take one up again.
pub fn is_new_session(call: &Call) -> bool {
    matches!(call.event.text("source"), None | Some("startup" | "clear"))
}

/// Whether this stop follows one that a hook refused. Speaking again would risk a loop.
pub fn is_repeated_stop(call: &Call) -> bool {
    call.event.fields.get("stop_hook_active").is_some_and(|active| *active == true)
}

/// Whether this answer to a Stop sends the agent back to work. Context does that too.
pub fn turn_goes_on(verdict: &Verdict) -> bool {
    !verdict.objections.is_empty() || !verdict.findings.is_empty() || !verdict.context.is_empty()
}

/// How often `key` has been counted in this session, this time included. The count is a file's length, so that parallel
/// events lose none.
pub fn count(call: &Call, key: &str) -> u64 {
    let path = call.session().file(&format!("count-{:016x}", stable_hash(key.as_bytes())));
    let append = || -> io::Result<u64> {
        let mut file = File::options().create(true).append(true).open(&path)?;
        file.write_all(b".")?;
        io::Seek::stream_position(&mut file)
    };
    let make_directory = || files::create_private_directory(path.parent().unwrap_or(&path));
    // Without state, a thing that is said once would be said every time.
    append().or_else(|_| make_directory().and_then(|()| append())).unwrap_or(u64::MAX)
}

pub fn is_first_time(call: &Call, key: &str) -> bool {
    count(call, key) == 1
}

/// Lets a Stop through after `limit` refusals in a row, and tells the user. The client's own limit is reset by any tool
/// call.
pub fn limit_stop_loop(call: &Call, name: &str, limit: u32, verdict: Verdict) -> Verdict {
    #[derive(Default, PartialEq, Deserialize, Serialize)]
    struct Streak {
        refusals: u32,
        has_given_up: bool,
    }

    if !matches!(call.event.kind, EventKind::Stop | EventKind::SubagentStop) {
        return verdict;
    }
    let key = format!("{name} {}", call.event.text("agent_id").unwrap_or_default());
    let (session, file) = (call.session(), format!("streak-{:016x}", stable_hash(key.as_bytes())));
    let saved: Streak = session.load(&file).unwrap_or_default();
    if !turn_goes_on(&verdict) {
        if saved != Streak::default() {
            _ = session.save(&file, &Streak::default());
        }
        return verdict;
    }
    let refusals = if saved.has_given_up && !is_repeated_stop(call) { 0 } else { saved.refusals };
    let streak = Streak { refusals: refusals.saturating_add(1), has_given_up: refusals >= limit };
    let is_uncounted = session.save(&file, &streak).is_err() && is_repeated_stop(call);
    if !streak.has_given_up && !is_uncounted {
        return verdict;
    }
    let reasons = verdict.objections.iter().map(|objection| objection.reason.as_str()).collect::<Vec<_>>().join("\n");
    if reasons.is_empty() {
        return Verdict::default();
    }
    Verdict::message(format!("{name} let the agent stop after {limit} refusals, but it still objects: {reasons}"))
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
