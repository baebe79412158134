//! Noticing a newer release, without ever making a session wait for the network.

use std::path::{Path, PathBuf};
use std::time::Duration;

use schemars::JsonSchema;
use semver::Version;
use serde::{Deserialize, Serialize};

use crate::event::EventKind;
use crate::handler::{Call, Subscription};
use crate::handlers::house::support::{Configured, configured, is_first_time, is_new_session, process, read_json};
use crate::locate::Runtime;
use crate::registry::Meta;
use crate::verdict::Verdict;
use crate::wire::{Caller, VERSION};
use crate::{control, files};

const REMOTE_TIMEOUT: Duration = Duration::from_secs(10);
const LOCAL_TIMEOUT: Duration = Duration::from_millis(250);

pub static VERSION_CHECK: Meta = Meta {
    name: "version_check",
    summary: "Looks for a newer release in the background, and tells the user when the next session begins.",
    // A session's first event usually comes before there is a daemon to do the looking.
    events: &[Subscription::to(EventKind::SessionStart), Subscription::to(EventKind::UserPromptSubmit)],
    priority: 55,
    tags: &["workflow", "advisory", "runs-program"],
    ..configured::<VersionCheck>()
};

#[derive(Deserialize, JsonSchema)]
#[serde(default)]
struct VersionCheck {
    /// The git URL or path that you install from. Its tags, such as `v1.2.0`, are the releases.
    repository: String,
    /// How long an answer is kept.
    cache_ttl_hours: f64,
}

#[derive(Deserialize, Serialize)]
struct Lookup {
    repository: String,
    at: i64,
    newest_tag: Option<String>,
}

impl Default for VersionCheck {
    fn default() -> Self {
        Self { repository: env!("CARGO_PKG_REPOSITORY").to_owned(), cache_ttl_hours: 24.0 }
    }
}

impl Configured for VersionCheck {
    fn act(&self, call: &Call, _: &Verdict) -> Option<Verdict> {
        let is_start = call.event.kind == EventKind::SessionStart;
        if self.repository.is_empty() {
            return None;
        }
        if is_start || is_first_time(call, "version_check") {
            self.refresh(call);
        }
        let tag = newer_release(call).filter(|_| is_start && is_new_session(call))?;
        let repository = shlex::try_quote(&self.repository).ok()?;
        Some(Verdict::message(format!(
            "hooks-daemon {tag} is out, and this is {VERSION}. To upgrade: cargo install --locked --git {repository} --tag {tag}"
        )))
    }
}

impl VersionCheck {
    fn refresh(&self, call: &Call) {
        let (cache, now) = (cache_file(call), jiff::Timestamp::now().as_second());
        let is_fresh = |last: Lookup| {
            last.repository == self.repository && (now.saturating_sub(last.at) as f64) < self.cache_ttl_hours * 3600.0
        };
        if Lookup::deserialize(read_json(&cache)).is_ok_and(is_fresh) {
            return;
        }
        let (caller, root, repository) = (call.caller.clone(), call.project.root.clone(), self.repository.clone());
        let is_local = root.join(repository.trim_start_matches("file://")).is_dir();
        let look_up = move |timeout| {
            let newest_tag = newest_tag(&caller, &root, &repository, timeout)?;
            files::replace_private(&cache, &serde_json::to_vec(&Lookup { repository, at: now, newest_tag }).ok()?).ok()
        };
        if is_local {
            look_up(LOCAL_TIMEOUT);
        } else if control::is_claimed_by_us(&Runtime::of(&call.project.root)) {
            std::thread::spawn(move || look_up(REMOTE_TIMEOUT));
        }
    }
}

/// The tag that the last look-up found, if it is ahead of this program.
pub fn newer_release(call: &Call) -> Option<String> {
    let tag = Lookup::deserialize(read_json(&cache_file(call))).ok()?.newest_tag?;
    (release(&tag)? > Version::parse(VERSION).ok()?).then_some(tag)
}

fn cache_file(call: &Call) -> PathBuf {
    call.project.state_directory(call.caller).join("version.json")
}

/// The outer `None` is a failure to ask.
fn newest_tag(caller: &Caller, root: &Path, repository: &str, timeout: Duration) -> Option<Option<String>> {
    let mut git = process::git_command(caller, root);
    git.args(["ls-remote", "--tags", "--refs", "--", repository]).env("GIT_TERMINAL_PROMPT", "0");
    let outcome = process::run(&mut git, Vec::new(), timeout).ok().filter(process::Outcome::succeeded)?;
    let tags = outcome.stdout.lines().filter_map(|line| line.split_once("refs/tags/")).map(|(_, tag)| tag);
    Some(tags.filter_map(|tag| Some((release(tag)?, tag))).max().map(|(_, tag)| tag.to_owned()))
}

/// `None` for a pre-release, or any other tag.
fn release(tag: &str) -> Option<Version> {
    Version::parse(tag.trim_start_matches('v')).ok().filter(|version| version.pre.is_empty())
}
