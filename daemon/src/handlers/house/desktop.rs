//! Notifications on the user's desktop.

use std::time::Duration;

use schemars::JsonSchema;
use serde::Deserialize;

use super::support::{Configured, configured, is_first_time, process, text, turn_goes_on};
use crate::event::EventKind::{Notification, Stop};
use crate::handler::{Call, Subscription};
use crate::registry::Meta;
use crate::verdict::Verdict;

pub static DESKTOP_NOTIFICATIONS: Meta = Meta {
    name: "desktop_notifications",
    summary: "Shows a desktop notification when the agent needs you or has finished, on Linux and macOS.",
    events: &[Subscription::to(Notification), Subscription::to(Stop)],
    priority: 100,
    tags: &["recipe", "runs-program"],
    ..configured::<Desktop>()
};

#[derive(Deserialize, JsonSchema)]
#[serde(default)]
struct Desktop {
    /// Notify at the end of each turn too, and not only when the client needs you.
    on_stop: bool,
}

impl Default for Desktop {
    fn default() -> Self {
        Self { on_stop: true }
    }
}

impl Configured for Desktop {
    fn act(&self, call: &Call, verdict: &Verdict) -> Option<Verdict> {
        let body = match call.event.kind {
            Stop if !self.on_stop || turn_goes_on(verdict) => return None,
            Stop => "The agent has finished.",
            _ => call.event.text("message").unwrap_or("The agent needs you."),
        };
        let project = call.project.root.file_name().unwrap_or_default().to_string_lossy();
        let title = format!("{}: {project}", call.event.text("title").unwrap_or("Claude Code"));
        let has_applescript = process::is_on_path(call.caller.variable("PATH").unwrap_or_default(), "osascript");
        // The texts are arguments, so that they are never read as script.
        let script = "display notification (item 2 of argv) with title (item 1 of argv)";
        let (program, arguments): (_, &[_]) = match has_applescript {
            true => ("osascript", &["-e", "on run argv", "-e", script, "-e", "end run", "--"]),
            false => ("notify-send", &["--"]),
        };
        let mut command = process::command(call.caller, &call.project.root, program);
        command.args(arguments).args([title.as_str(), body].map(|part| text::clip(&text::without_controls(part), 300)));
        let has_shown = process::run(&mut command, Vec::new(), Duration::from_secs(3)).is_ok_and(|run| run.succeeded());
        (!has_shown && is_first_time(call, "desktop_notifications")).then(|| {
            Verdict::message(format!("desktop_notifications shows nothing: `{program}` is missing or failed."))
        })
    }
}
