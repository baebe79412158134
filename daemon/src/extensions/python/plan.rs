//! The Python handlers of one event, with the config applied to them.

use std::path::{Path, PathBuf};

use hooks_analyzer::{Globs, Level};
use serde::Deserialize;
use serde_json::{Map, Value};

use super::sources::File;
use super::worker::Fault;
use crate::config::Config;
use crate::event::EventKind;

/// What a handler says of itself.
#[derive(Clone, Deserialize, PartialEq)]
pub(super) struct Description {
    pub name: String,
    pub key: String,
    pub shares_options_with: Option<String>,
    pub priority: i64,
    pub terminal: bool,
    pub tags: Vec<String>,
    pub line: usize,
}

pub(super) struct Planned {
    pub path: PathBuf,
    /// Among the handlers of its file.
    pub index: usize,
    pub about: Description,
    pub options: Map<String, Value>,
    /// What `mode` puts in place of a deny.
    pub level: Option<Level>,
    pub exclude: Globs,
}

#[derive(Default)]
pub(super) struct Plan {
    pub files: Vec<File>,
    /// In the order in which they run.
    pub handlers: Vec<Planned>,
    pub switched_off: Vec<Planned>,
    pub broken: Vec<(PathBuf, Fault)>,
    /// Settings that are left out because their values are wrong.
    pub problems: Vec<String>,
}

impl PartialEq for Planned {
    fn eq(&self, other: &Self) -> bool {
        (&self.path, self.index) == (&other.path, other.index)
    }
}

impl Plan {
    pub fn new(
        config: &Config,
        event: EventKind,
        files: Vec<File>,
        loaded: Vec<(&File, Result<Vec<Description>, Fault>)>,
    ) -> Self {
        let mut plan = Self { files, ..Self::default() };
        for (file, result) in loaded {
            match result {
                Ok(all) => {
                    all.into_iter().enumerate().for_each(|(index, one)| plan.add(config, event, file, index, one))
                }
                Err(fault) => plan.broken.push((file.path.clone(), fault)),
            }
        }
        plan.handlers.sort_by(|a, b| (a.about.priority, &a.about.name).cmp(&(b.about.priority, &b.about.name)));
        plan
    }

    /// A file is known by its stem, so that even one that does not load can be switched off.
    pub fn is_switched_off(config: &Config, event: EventKind, file: &File) -> bool {
        config.document["handlers"][event.section()][file.stem()]["enabled"] == false
    }

    pub fn fail_all(&mut self, fault: &Fault) {
        self.broken.extend(self.handlers.drain(..).map(|handler| (handler.path, fault.clone())));
    }

    fn add(&mut self, config: &Config, event: EventKind, file: &File, index: usize, mut about: Description) {
        let settings = |key: &str| config.claim(event, key, &mut Vec::new());
        let mut options = about.shares_options_with.as_deref().map(settings).unwrap_or_default();
        options.retain(|key, _| key != "enabled" && key != "priority");
        options.extend([&file.stem(), &about.name, &about.key].into_iter().flat_map(|key| settings(key)));
        let mut report = |key: &str, error: serde_json::Error| {
            self.problems.push(format!("`handlers.{}.{}.{key}`: {error}", event.section(), about.key));
        };
        let mut take = |key| options.shift_remove(key).unwrap_or_default();
        let enabled = Option::deserialize(take("enabled")).map_err(|error| report("enabled", error)).ok().flatten();
        let priority = Option::deserialize(take("priority")).map_err(|error| report("priority", error)).ok().flatten();
        about.priority = priority.unwrap_or(about.priority);
        // The handler sees these two as well, and may have a meaning of its own for them.
        let level = options.get("mode").and_then(|mode| Level::deserialize(mode).ok());
        let exclude = options.get("exclude").and_then(|globs| Globs::deserialize(globs).ok()).unwrap_or_default();
        let is_on = enabled.unwrap_or_else(|| config.admits(event, &about.tags));
        let planned = Planned { path: file.path.clone(), index, about, options, level, exclude };
        if is_on { &mut self.handlers } else { &mut self.switched_off }.push(planned);
    }
}

/// `FILE:LINE: CAUSE`, with the handler's own file and line where the fault has none.
pub(super) fn locate(fault: &Fault, path: &Path, line: usize, root: &Path) -> String {
    let file = fault.file.as_deref().unwrap_or(path);
    format!("{}:{}: {}", file.strip_prefix(root).unwrap_or(file).display(), fault.line.unwrap_or(line), fault.cause)
}
