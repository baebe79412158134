//! The parts of the status line. None starts a program: git's facts are read from its files.

use std::path::Path;

use jiff::tz::TimeZone;
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::Value;

use super::session::version;
use super::support::repository::Repository;
use super::support::{Configured, HOUSE_RULE, client_setting, configured, plain, read_text, text};
use crate::event::EventKind;
use crate::handler::{Call, Subscription};
use crate::locate::Runtime;
use crate::registry::{Build, Meta};
use crate::verdict::Verdict;

const EVENTS: &[Subscription] = &[Subscription::to(EventKind::StatusLine)];
const PART: Meta = Meta { events: EVENTS, tags: &["status", "statusline", "display"], ..HOUSE_RULE };
const GIT_TAGS: &[&str] = &["status", "statusline", "git"];

const BLUE: &str = "34";
const GREEN: &str = "32";
const YELLOW: &str = "33";
const ORANGE: &str = "38;5;208";
const RED: &str = "31";
const GREY: &str = "90";

pub static GIT_REPO_NAME: Meta = Meta {
    name: "git_repo_name",
    summary: "Shows the repository's name.",
    priority: 3,
    tags: GIT_TAGS,
    build: Build::Handler(|_| plain(repository_name)),
    ..PART
};

pub static MODEL_CONTEXT: Meta = Meta {
    name: "model_context",
    summary: "Shows the model, its effort and how full the context is.",
    events: EVENTS,
    priority: 10,
    tags: PART.tags,
    ..configured::<ModelContext>()
};

pub static THINKING_MODE: Meta = Meta {
    name: "thinking_mode",
    summary: "Shows whether thinking is always on, if the settings say.",
    priority: 12,
    build: Build::Handler(|_| plain(thinking_mode)),
    ..PART
};

pub static CURRENT_TIME: Meta = Meta {
    name: "current_time",
    summary: "Shows the time.",
    priority: 14,
    build: Build::Handler(|_| plain(current_time)),
    ..PART
};

pub static GIT_BRANCH: Meta = Meta {
    name: "git_branch",
    summary: "Shows the branch: green if it is the default one, orange if not, grey if that is unknown.",
    priority: 20,
    tags: GIT_TAGS,
    build: Build::Handler(|_| plain(branch)),
    ..PART
};

pub static WORKING_DIRECTORY: Meta = Meta {
    name: "working_directory",
    summary: "Shows the working directory when it is below the project's.",
    priority: 25,
    build: Build::Handler(|_| plain(working_directory)),
    ..PART
};

pub static DAEMON_STATS: Meta = Meta {
    name: "daemon_stats",
    summary: "Shows the daemon's uptime, memory and log level, the steps that it has stopped, and any newer release.",
    priority: 30,
    tags: &["status", "statusline", "daemon", "health"],
    build: Build::Handler(|_| plain(daemon_stats)),
    ..PART
};

#[derive(Deserialize, JsonSchema)]
#[serde(default)]
struct ModelContext {
    /// The percentage from which the context shows orange. It is yellow from half of that.
    #[serde(rename = "200k_orange_pct")]
    orange: f64,
    /// The percentage from which it shows red.
    #[serde(rename = "200k_red_pct")]
    red: f64,
    /// Orange, for a window of a million tokens.
    #[serde(rename = "1000k_orange_pct")]
    large_orange: f64,
    /// Red, for a window of a million tokens.
    #[serde(rename = "1000k_red_pct")]
    large_red: f64,
}

impl Default for ModelContext {
    fn default() -> Self {
        Self { orange: 51.0, red: 76.0, large_orange: 30.0, large_red: 40.0 }
    }
}

impl Configured for ModelContext {
    fn judge(&self, call: &Call) -> Option<Verdict> {
        let (model, window) = (field(call, "model"), field(call, "context_window"));
        let name = model["display_name"].as_str().or(model["id"].as_str()).unwrap_or("Claude");
        let families = [("haiku", BLUE), ("sonnet", GREEN), ("opus", ORANGE)];
        let colour = families.iter().find(|(family, _)| name.to_lowercase().contains(family)).map_or("0", |hit| hit.1);

        let effort = field(call, "effort").get("level").cloned().or_else(|| client_setting(call, "effortLevel"));
        let lit = match effort.as_ref().and_then(Value::as_str) {
            Some("low") => 1,
            Some("medium") => 2,
            _ => 3,
        };
        let has_effort = !model["id"].as_str().is_some_and(|id| id.contains("claude-3"));
        let bars = format!(" {}{}", paint(ORANGE, &"▌".repeat(lit)), paint(GREY, &"▌".repeat(3 - lit)));

        let is_large = window["context_window_size"].as_u64().is_some_and(|tokens| tokens >= 1_000_000);
        let (orange, red) = if is_large { (self.large_orange, self.large_red) } else { (self.orange, self.red) };
        let used = window["used_percentage"].as_f64().unwrap_or_default();
        let steps = [(red, "●", RED), (orange, "◕", ORANGE), ((orange / 2.0).floor(), "◑", YELLOW)];
        let (_, icon, shade) = steps.into_iter().find(|step| used >= step.0).unwrap_or((0.0, "◔", GREEN));
        let context = paint(shade, &format!("{icon} {used:.1}%"));
        Some(Verdict::context(format!("🤖 {}{} {context}", paint(colour, name), if has_effort { &bars } else { "" })))
    }
}

fn thinking_mode(call: &Call) -> Option<Verdict> {
    let is_on = client_setting(call, "alwaysThinkingEnabled")?.as_bool()?;
    Some(Verdict::context(if is_on { "💭 On" } else { "💭 Off" }))
}

fn current_time(call: &Call) -> Option<Verdict> {
    let named = call.caller.variable("TZ").and_then(|name| TimeZone::get(name).or_else(|_| TimeZone::posix(name)).ok());
    let now = jiff::Timestamp::now().to_zoned_datetime(named.unwrap_or_else(TimeZone::system));
    Some(Verdict::context(now.strftime("🕐 %H:%M").to_string()))
}

fn repository_name(call: &Call) -> Option<Verdict> {
    let config = Repository::around(current_directory(call)).and_then(|git| read_text(&git.common.join("config")));
    let origin = config.as_deref().and_then(|config| config.split("[remote \"origin\"]").nth(1)?.split('[').next());
    let url = origin.into_iter().flat_map(str::lines).find_map(|line| line.trim().strip_prefix("url")?.split_once('='));
    let name =
        url.and_then(|(_, url)| url.trim().trim_end_matches('/').trim_end_matches(".git").rsplit(['/', ':']).next());
    Some(Verdict::context(format!("📁 {}", one_line(name.or_else(|| call.project.root.file_name()?.to_str())?))))
}

fn branch(call: &Call) -> Option<Verdict> {
    let git = Repository::around(current_directory(call))?;
    let branch = git.branch(call)?;
    let colour = git.default_branch().map_or(GREY, |default| if default == branch { GREEN } else { ORANGE });
    Some(Verdict::context(format!("⎇ {}", paint(colour, &branch))))
}

fn working_directory(call: &Call) -> Option<Verdict> {
    let project = field(call, "workspace")["project_dir"].as_str().map_or(&*call.project.root, Path::new);
    let below = current_directory(call).strip_prefix(project).ok()?.to_str().filter(|path| !path.is_empty())?;
    Some(Verdict::context(format!("📁 {}", one_line(below))))
}

fn daemon_stats(call: &Call) -> Option<Verdict> {
    let mut parts = vec![uptime(&call.project.root).unwrap_or_else(|| "starting".to_owned())];
    let status = std::fs::read_to_string("/proc/self/status").unwrap_or_default();
    let resident =
        status.lines().find_map(|line| line.strip_prefix("VmRSS:")?.trim_end_matches("kB").trim().parse().ok());
    parts.extend(resident.map(|kibibytes: u64| format!("{}MB", kibibytes >> 10)));
    parts.push(format!("{:?}", call.pipeline.config.daemon.log_level).to_uppercase());
    let totals = call.project.log.totals();
    let counts = [("❌", totals.failures), ("🛡️", totals.stops)].into_iter().filter(|(_, count)| *count > 0);
    parts.extend(counts.map(|(icon, count)| format!("{icon} {count}")));
    let checks_versions = call.pipeline.entries.iter().any(|entry| entry.name == version::VERSION_CHECK.name);
    parts.extend(checks_versions.then(|| version::newer_release(call)).flatten().map(|tag| format!("📦 {tag}")));
    Some(Verdict::context(format!("🪝 {}", parts.join(" : "))))
}

/// How long the project's daemon has been listening, such as `3m`.
pub fn uptime(root: &Path) -> Option<String> {
    let seconds = Runtime::of(root).socket.metadata().ok()?.modified().ok()?.elapsed().unwrap_or_default().as_secs();
    Some(match seconds {
        ..60 => format!("{seconds}s"),
        60..3600 => format!("{}m", seconds / 60),
        3600.. => format!("{}h{:02}m", seconds / 3600, seconds / 60 % 60),
    })
}

fn field<'a>(call: &Call<'a>, name: &str) -> &'a Value {
    call.event.fields.get(name).unwrap_or(&Value::Null)
}

fn current_directory<'a>(call: &Call<'a>) -> &'a Path {
    field(call, "workspace")["current_dir"].as_str().map_or(call.action.directory(), Path::new)
}

fn paint(colour: &str, words: &str) -> String {
    if words.is_empty() { String::new() } else { format!("\x1b[{colour}m{}\x1b[0m", one_line(words)) }
}

fn one_line(words: &str) -> String {
    text::without_controls(words).replace(['\n', '\t'], " ")
}
