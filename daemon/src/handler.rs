//! What a handler is, and what it is given.

use std::borrow::Cow;

use crate::action::Action;
use crate::event::{Event, EventKind};
use crate::pipeline::Pipeline;
use crate::project::Project;
use crate::session::Session;
use crate::verdict::Verdict;
use crate::wire::Caller;

/// An instance built from config. It may block, and it runs on several threads at once.
pub trait Handler: Send + Sync {
    fn handle(&self, call: &Call) -> Verdict;

    /// What it does once every handler has spoken, such as writing a log or making a commit.
    fn follow_up(&self, _call: &Call, _verdict: &Verdict) -> Verdict {
        Verdict::default()
    }

    /// Whether [`Self::handle`] runs the user's commands or writes files. Such a handler is left out of a trial, is not
    /// run twice for one event, and keeps its own time limits.
    fn acts_while_judging(&self) -> bool {
        false
    }

    /// The events that it needs, where those depend on its options.
    fn subscriptions(&self) -> Option<Vec<Subscription>> {
        None
    }
}

/// One event, with all that handlers may ask about it.
pub struct Call<'a> {
    pub event: &'a Event,
    pub action: &'a Action<'a>,
    pub caller: &'a Caller,
    pub project: &'a Project,
    pub pipeline: &'a Pipeline,
}

impl Call<'_> {
    pub fn session(&self) -> Session {
        Session::open(&self.project.state_directory(self.caller), self.event.session_id())
    }

    /// Whether nobody is there to answer an `ask`.
    pub fn is_unattended(&self) -> bool {
        self.caller.is_unattended(self.event.text("permission_mode"))
    }
}

/// An event that a handler needs to hear of. `install` registers these.
#[derive(Clone, Debug, PartialEq)]
pub struct Subscription {
    pub event: EventKind,
    /// Tool names with `|` between them. Empty means all.
    pub tools: Cow<'static, str>,
    /// How long the client must wait for the answer.
    pub seconds: u64,
}

impl Subscription {
    pub const fn to(event: EventKind) -> Self {
        Self::tools(event, "")
    }

    pub const fn tools(event: EventKind, tools: &'static str) -> Self {
        Self { event, tools: Cow::Borrowed(tools), seconds: 30 }
    }

    pub fn covers(&self, event: &Event) -> bool {
        let is_named = |tool| self.tools.split('|').any(|name| name == tool);
        self.event == event.kind && (self.tools.is_empty() || event.tool_name().is_some_and(is_named))
    }
}
