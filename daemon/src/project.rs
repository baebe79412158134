//! One project: its config as it is now, and the way from an event to its answer.

use std::collections::HashSet;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, PoisonError};
use std::time::{Duration, Instant};
use std::{fs, io};

use hooks_analyzer::{Disk, Tree, decode};
use serde_json::Value;
use tempfile::TempDir;

use crate::action::Action;
use crate::attempt::Attempt;
use crate::config::{self, Config};
use crate::event::{Event, EventKind};
use crate::extensions::Python;
use crate::handler::Call;
use crate::locate::{self, CONFIG_FILE, Runtime};
use crate::log::{self, Log, Record};
use crate::pipeline::{HANDLER_LIMIT, Pipeline};
use crate::session::Session;
use crate::unchecked::Glimpse;
use crate::wire::{self, Caller};
use crate::{answer, files, install};

/// Bounds the memory of a daemon that outlives very many sessions.
const MAX_REMEMBERED_SESSIONS: usize = 1024;
/// An editor that saves in place leaves the file empty or cut short for less than this.
const SAVING_TIME: Duration = Duration::from_millis(25);

pub struct Project {
    pub root: PathBuf,
    pub python: Python,
    pub log: Log,
    loaded: Mutex<Option<Arc<Loaded>>>,
    /// Holds the records of a trial.
    scratch: Option<TempDir>,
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
        Self { root, python: Python::default(), log: Log::default(), loaded: Mutex::default(), scratch: None }
    }

    /// The same project with a throwaway copy of its records, so that nothing that it does is kept.
    pub(crate) fn for_trial(&self, caller: &Caller, session_id: &str) -> io::Result<Self> {
        let trial = Self { scratch: Some(tempfile::tempdir()?), ..Self::new(self.root.clone()) };
        let (real, copy) = (self.state_directory(caller), trial.state_directory(caller));
        let session = |state| Session::open(state, session_id).file("");
        for (from, to) in [(&real, &copy), (&session(&real), &session(&copy))] {
            files::create_private_directory(to)?;
            for path in files::entries(from).filter(|path| path.is_file() && !log::paths(&real).contains(path)) {
                fs::copy(&path, to.join(path.file_name().unwrap_or_default()))?;
            }
        }
        Ok(trial)
    }

    /// Event bytes in, answer bytes out.
    pub fn answer_bytes(&self, input: &[u8], caller: &Caller) -> Vec<u8> {
        match wire::parse(input, wire::MAX_EVENT_BYTES) {
            Ok(event) => self.answer(event, caller),
            Err(cause) => self.refuse(input, caller, &cause),
        }
    }

    /// The bytes to print, worked out on this thread.
    pub fn answer(&self, event: Value, caller: &Caller) -> Vec<u8> {
        match Event::parse(event) {
            Ok(Some(event)) => self.respond(&event, caller, &Attempt::default(), Instant::now()),
            Ok(None) => Vec::new(),
            Err(cause) => self.refuse(b"", caller, cause),
        }
    }

    pub(crate) fn respond(&self, event: &Event, caller: &Caller, attempt: &Attempt, received: Instant) -> Vec<u8> {
        attempt.enter("reading the config", HANDLER_LIMIT);
        let state = self.state_directory(caller);
        if install::is_second_copy(event, caller, &state) {
            return Vec::new();
        }
        let loaded = self.load(caller);
        let action = Action::new(event, caller, &self.root);
        let call = Call { event, action: &action, caller, project: self, pipeline: &loaded.pipeline };
        let mut verdict = loaded.pipeline.run_as(&call, attempt);
        if !attempt.enter("writing the log", HANDLER_LIMIT) {
            return Vec::new();
        }
        verdict.messages.splice(..0, loaded.notice(&call));
        if event.kind != EventKind::StatusLine {
            let mut record = Record::new(&call, &verdict, received.elapsed());
            record.failed = std::mem::take(&mut attempt.progress().failed);
            record.note = std::mem::take(&mut attempt.progress().note);
            if let Err(error) = self.log.add(&state, &record)
                && matches!(event.kind, EventKind::SessionStart | EventKind::UserPromptSubmit)
            {
                let state = state.display();
                verdict
                    .messages
                    .push(format!("hooks-daemon cannot write to {state}, so its log and audit are off: {error}."));
            }
        }
        answer::render(event.kind, &verdict, &self.root, call.is_unattended())
    }

    /// The answer to input that is no event.
    pub(crate) fn refuse(&self, input: &[u8], caller: &Caller, cause: &str) -> Vec<u8> {
        let glimpse = Glimpse::of_bytes(input);
        // The cause may quote the input.
        self.log_unchecked(caller, glimpse.kind, "the event cannot be read");
        glimpse.refusal(caller, cause)
    }

    pub(crate) fn log_unchecked(&self, caller: &Caller, event: Option<EventKind>, cause: &str) {
        let (failed, note) = (vec!["hooks-daemon".to_owned()], format!("not checked: {cause}"));
        let record = Record { time: log::now(), event, failed, note, ..Record::default() };
        _ = self.log.add(&self.state_directory(caller), &record);
    }

    /// From the config of the last event. Reading the files between events might catch one in the middle of a save.
    pub(crate) fn idle_timeout(&self, caller: &Caller) -> Duration {
        match self.loaded.try_lock().map(|loaded| loaded.clone()) {
            Ok(loaded) => loaded.unwrap_or_else(|| self.load(caller)).pipeline.config.idle_timeout(),
            Err(_) => Duration::MAX,
        }
    }

    /// The handlers that the config files put in force at this moment.
    pub fn pipeline(&self, caller: &Caller) -> Arc<Pipeline> {
        Arc::clone(&self.load(caller).pipeline)
    }

    /// Where this project's sessions and last good config are kept. It is made on first write.
    pub fn state_directory(&self, caller: &Caller) -> PathBuf {
        let in_home = |home: &Path| home.join(".local/state/hooks-daemon");
        let base = match (&self.scratch, caller.variable("HOME")) {
            (Some(scratch), _) => scratch.path().to_owned(),
            (None, Some(home)) => in_home(Path::new(home)),
            // Python code is kept here, so it must not be a directory that someone else can write to.
            (None, None) => match Runtime::of(&self.root) {
                runtime if runtime.prepare().is_ok() => runtime.directory,
                _ => in_home(&std::env::home_dir().unwrap_or_else(|| "/nonexistent".into())),
            },
        };
        base.join(locate::project_key(&self.root))
    }

    /// Each config file with the settings that it contributes, the user's first.
    pub(crate) fn layers(&self, caller: &Caller) -> Vec<(PathBuf, Value)> {
        let state = self.state_directory(caller);
        let layer = |file: &ConfigFile| Some((file.path.clone(), file.layer(&state, &mut Vec::new())?));
        self.load(caller).files.iter().filter_map(layer).collect()
    }

    /// Comparing bytes costs a few microseconds and, unlike a timestamp, misses no save.
    fn load(&self, caller: &Caller) -> Arc<Loaded> {
        let directories = caller.variable("HOME").map(Path::new).filter(|home| *home != self.root);
        let mut files: Vec<_> = directories.into_iter().chain([&*self.root]).map(ConfigFile::read).collect();
        let mut loaded = self.loaded.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some(current) =
            loaded.as_ref().filter(|current| current.files == files && current.pipeline.python.is_current())
        {
            return Arc::clone(current);
        }
        if loaded.is_some() && files.iter().any(ConfigFile::may_be_half_saved) {
            std::thread::sleep(SAVING_TIME);
            files.iter_mut().for_each(|file| file.content = ConfigFile::content_of(&file.path));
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
        Self { content: Self::content_of(&path), path }
    }

    fn content_of(path: &Path) -> Result<Vec<u8>, String> {
        match Disk.read(path) {
            Err(error) if matches!(error.kind(), io::ErrorKind::NotFound | io::ErrorKind::NotADirectory) => {
                Ok(Vec::new())
            }
            other => other.map_err(|error| error.to_string()),
        }
    }

    fn may_be_half_saved(&self) -> bool {
        let age = self.path.metadata().ok().and_then(|file| file.modified().ok()?.elapsed().ok());
        let is_unusable = |bytes: &Vec<u8>| bytes.is_empty() || config::parse(&decode(bytes)).is_err();
        age.is_some_and(|age| age < SAVING_TIME) && self.content.as_ref().is_ok_and(is_unusable)
    }

    /// The file's settings or, while it is broken, its last good ones.
    fn layer(&self, state: &Path, problems: &mut Vec<String>) -> Option<Value> {
        let copy = state.join(format!("last-good-{}.yaml", locate::project_key(&self.path)));
        let last_good = Disk.read(&copy).unwrap_or_default();
        match self.content.clone().and_then(|bytes| Ok((config::parse(&decode(&bytes))?, bytes))) {
            Ok((layer, bytes)) => {
                // A save that fails may well pass through an empty file.
                if bytes != last_good && !(bytes.is_empty() && self.path.exists()) {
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
        use EventKind::*;
        if !matches!(
            call.event.kind,
            PreToolUse | PostToolUse | PostToolUseFailure | SessionStart | UserPromptSubmit | Stop
        ) {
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
        problems.extend(install::missing_registration(&call.project.root, &self.pipeline, call.caller));
        let session = call.session();
        if session.load::<Vec<String>>("problems").unwrap_or_default() == problems {
            return None;
        }
        _ = session.save("problems", &problems);
        (!problems.is_empty()).then(|| format!("hooks-daemon config: {}.", problems.join("; ")))
    }
}
