//! The forms that a house rule takes: one function, or a type that holds its options.

use hooks_analyzer::Level;
use schemars::JsonSchema;
use serde::de::DeserializeOwned;

use crate::handler::{Call, Handler, Subscription};
use crate::registry::{self, Build, Meta, NoOptions};
use crate::verdict::Verdict;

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
