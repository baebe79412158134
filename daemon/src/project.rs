//! One project: its config as it is now, and the way from an event to its answer.

use std::collections::HashSet;
use std::io;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, PoisonError};
use std::time::Instant;

use hooks_analyzer::{Disk, Tree, decode};
use serde_json::Value;

use crate::action::Action;
use crate::config::{self, Config};
use crate::event::{Event, EventKind};
use crate::extensions::Python;
use crate::handler::Call;
use crate::locate::{self, CONFIG_FILE, Runtime};
use crate::log::{Log, Record};
use crate::pipeline::Pipeline;
use crate::wire::{self, Caller};
use crate::{answer, files, install};

/// Bounds the memory of a daemon that outlives very many sessions.
const MAX_REMEMBERED_SESSIONS: usize = 1024;

pub struct Project {
    pub root: PathBuf,
    pub python: Python,
    pub log: Log,
    loaded: Mutex<Option<Arc<Loaded>>>,
}

struct Loaded {
    files: Vec<ConfigFile>,
    pipeline: Arc<Pipeline>,
    /// Sessions that have heard what is wrong with this config.
    informed: Mutex<HashSet<String>>,
}

#[derive(PartialEq)]
struct ConfigFile {
    path: PathBuf,
    content: Result<Vec<u8>, String>,
}

impl Project {
    pub fn new(root: PathBuf) -> Self {
        Self { root, python: Python::default(), log: Log::default(), loaded: Mutex::default() }
    }

    /// Event bytes in, answer bytes out.
    pub fn answer_bytes(&self, event: &[u8], caller: &Caller) -> Vec<u8> {
        if event.len() > wire::MAX_EVENT_BYTES {
            return unreadable(format!("it is larger than {} MiB", wire::MAX_EVENT_BYTES >> 20));
        }
        serde_json::from_str(&decode(event)).map_or_else(unreadable, |event| self.answer(event, caller))
    }

    pub fn answer(&self, event: Value, caller: &Caller) -> Vec<u8> {
        let event = match Event::parse(event) {
            Ok(Some(event)) => event,
            Ok(None) => return Vec::new(),
            Err(cause) => return unreadable(cause),
        };
        let started = Instant::now();
        let loaded = self.load(caller);
        let action = Action::new(&event, caller, &self.root);
        let call = Call { event: &event, action: &action, caller, project: self, pipeline: &loaded.pipeline };
        let mut verdict = loaded.pipeline.run(&call);
        verdict.messages.extend(loaded.notice(&call));
        if event.kind != EventKind::StatusLine {
            _ = self.log.add(&self.state_directory(caller), &Record::new(&call, &verdict, started.elapsed()));
        }
        answer::render(event.kind, &verdict, &self.root, call.is_unattended())
    }

    /// The handlers that the config files put in force at this moment.
    pub fn pipeline(&self, caller: &Caller) -> Arc<Pipeline> {
        Arc::clone(&self.load(caller).pipeline)
    }

    /// Where this project's sessions and last good config are kept. It is made on first write.
    pub fn state_directory(&self, caller: &Caller) -> PathBuf {
        let in_home = caller.variable("HOME").map(|home| Path::new(home).join(".local/state/hooks-daemon"));
        in_home.unwrap_or_else(|| Runtime::of(&self.root).directory).join(locate::project_key(&self.root))
    }

    /// Comparing bytes costs a few microseconds and, unlike a timestamp, misses no save.
    fn load(&self, caller: &Caller) -> Arc<Loaded> {
        let directories = caller.variable("HOME").map(Path::new).filter(|home| *home != self.root);
        let files: Vec<_> = directories.into_iter().chain([&*self.root]).map(ConfigFile::read).collect();
        let mut loaded = self.loaded.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some(current) =
            loaded.as_ref().filter(|current| current.files == files && current.pipeline.python.is_current())
        {
            return Arc::clone(current);
        }
        let (state, mut problems) = (self.state_directory(caller), Vec::new());
        let mut config = Config::new(&self.root, files.iter().filter_map(|file| file.layer(&state, &mut problems)));
        config.problems.splice(..0, problems);
        let pipeline = Arc::new(Pipeline::build(config));
        Arc::clone(loaded.insert(Arc::new(Loaded { files, pipeline, informed: Mutex::default() })))
    }
}

impl ConfigFile {
    fn read(directory: &Path) -> Self {
        let path = directory.join(CONFIG_FILE);
        let content = match Disk.read(&path) {
            Err(error) if matches!(error.kind(), io::ErrorKind::NotFound | io::ErrorKind::NotADirectory) => {
                Ok(Vec::new())
            }
            other => other.map_err(|error| error.to_string()),
        };
        Self { path, content }
    }

    /// The file's settings or, while it is broken, its last good ones.
    fn layer(&self, state: &Path, problems: &mut Vec<String>) -> Option<Value> {
        let copy = state.join(format!("last-good-{}.yaml", locate::project_key(&self.path)));
        let last_good = Disk.read(&copy).unwrap_or_default();
        match self.content.clone().and_then(|bytes| Ok((config::parse(&decode(&bytes))?, bytes))) {
            Ok((layer, bytes)) => {
                if bytes != last_good {
                    _ = files::replace_private(&copy, &bytes);
                }
                Some(layer)
            }
            Err(cause) => {
                let stand_in = if last_good.is_empty() { "the defaults are" } else { "its last good version is" };
                problems.push(format!("{} cannot be read, so {stand_in} in force: {cause}", self.path.display()));
                config::parse(&decode(&last_good)).ok()
            }
        }
    }
}

impl Loaded {
    /// What the user must know of this config, once a session.
    fn notice(&self, call: &Call) -> Option<String> {
        if !matches!(call.event.kind, EventKind::PreToolUse | EventKind::SessionStart | EventKind::UserPromptSubmit) {
            return None;
        }
        let mut informed = self.informed.lock().unwrap_or_else(PoisonError::into_inner);
        if informed.contains(call.event.session_id()) {
            return None;
        }
        if informed.len() >= MAX_REMEMBERED_SESSIONS {
            informed.clear();
        }
        informed.insert(call.event.session_id().to_owned());
        drop(informed);

        let mut problems = self.pipeline.problems.clone();
        problems.extend(install::missing_registration(&call.project.root, &self.pipeline));
        let session = call.session();
        if session.load::<Vec<String>>("problems").unwrap_or_default() == problems {
            return None;
        }
        _ = session.save("problems", &problems);
        (!problems.is_empty()).then(|| format!("hooks-daemon config: {}.", problems.join("; ")))
    }
}

/// The answer to input that is no event. Its kind is unknown, so only a message is safe.
pub(crate) fn unreadable(cause: impl std::fmt::Display) -> Vec<u8> {
    let message = format!("hooks-daemon did not check this step, because it cannot read the event: {cause}.");
    serde_json::json!({"systemMessage": message}).to_string().into_bytes()
}
