//! Where a project's Python handlers are. Nothing here starts Python.

use std::fs;
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};

use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::Value;

use crate::config::{Config, TAG_KEYS, section};
use crate::event::EventKind;
use crate::files::entries;
use crate::handler::Subscription;
use crate::registry;

const MAX_TIMEOUT_SECONDS: f64 = 280.0;

/// Handlers written in Python.
#[derive(Deserialize, JsonSchema)]
#[serde(default)]
pub struct ProjectHandlers {
    pub enabled: bool,
    /// It has a directory for each event, such as `pre_tool_use`.
    pub path: PathBuf,
    /// The interpreter. The default is that of the project's virtual environment, else `python3`.
    pub python: Option<PathBuf>,
    /// How long one handler may take. All the handlers of an event may take twice that.
    pub timeout_seconds: f64,
}

/// Python handlers that lie outside `project_handlers.path`.
#[derive(Default, Deserialize, JsonSchema)]
#[serde(default)]
pub struct Plugins {
    /// The directories in which module names are looked up.
    pub paths: Vec<PathBuf>,
    #[schemars(with = "Vec<Plugin>")]
    pub plugins: Vec<Value>,
}

#[derive(Deserialize, JsonSchema)]
struct Plugin {
    /// A `.py` file, or the name of a module.
    path: String,
    /// Such as `pre_tool_use`.
    event_type: String,
    enabled: Option<bool>,
}

pub struct Sources {
    pub(super) settings: ProjectHandlers,
    pub(super) directory: PathBuf,
    /// The event directories that `directory` had when the config was loaded.
    sections: Vec<(EventKind, PathBuf)>,
    version: Option<(SystemTime, u64)>,
    plugins: Vec<(EventKind, PathBuf)>,
    pub subscriptions: Vec<Subscription>,
}

/// A file that should hold a handler.
#[derive(Clone, PartialEq)]
pub(super) struct File {
    pub path: PathBuf,
    pub is_plugin: bool,
    pub stamp: Stamp,
}

/// Differs whenever a file's content may differ.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Stamp {
    Absent,
    Settled {
        inode: u64,
        size: u64,
        changed: (i64, i64),
    },
    /// So fresh that a second save could get the same time. It holds the moment at which it was taken.
    Fresh(SystemTime),
}

impl Default for ProjectHandlers {
    fn default() -> Self {
        Self { enabled: true, path: ".claude/project-handlers".into(), python: None, timeout_seconds: 10.0 }
    }
}

impl Sources {
    pub fn new(config: &Config, problems: &mut Vec<String>) -> Self {
        let mut settings: ProjectHandlers =
            section("project_handlers.", &config.document["project_handlers"], problems);
        if !(0.01..=MAX_TIMEOUT_SECONDS).contains(&settings.timeout_seconds) {
            problems.push(format!("`project_handlers.timeout_seconds` must be from 0.01 to {MAX_TIMEOUT_SECONDS}"));
            settings.timeout_seconds = ProjectHandlers::default().timeout_seconds;
        }
        let directory: PathBuf = config.root.join(&settings.path).components().collect();
        let version = version(&directory);
        let sections = if settings.enabled { sections(&directory, problems) } else { Vec::new() };
        let plugins = plugins(config, problems);
        let mut sources = Self { settings, directory, sections, version, plugins, subscriptions: Vec::new() };
        // The client lets a step through if it tires of waiting.
        let seconds = (sources.patience().as_secs() * 5 / 4 + 2).max(30);
        for event in sources.events() {
            sources.subscriptions.push(Subscription { seconds, ..Subscription::to(event) });
            sources.claim_keys(config, event, problems);
        }
        sources
    }

    /// False once an event directory has come or gone.
    pub fn is_current(&self) -> bool {
        !self.settings.enabled || version(&self.directory) == self.version
    }

    /// How long all the handlers of one event may take, with time for Python to start.
    pub(super) fn patience(&self) -> Duration {
        Duration::from_secs_f64(2.0 * self.settings.timeout_seconds + 3.0)
    }

    pub(super) fn events(&self) -> Vec<EventKind> {
        let mut events: Vec<_> = self.sections.iter().chain(&self.plugins).map(|(event, _)| *event).collect();
        events.sort();
        events.dedup();
        events
    }

    /// The files of an event as they are now.
    pub(super) fn files(&self, event: EventKind) -> Vec<File> {
        let of_event = |(own, path): &(EventKind, PathBuf)| (*own == event).then(|| path.clone());
        let mut paths: Vec<_> =
            self.sections.iter().filter_map(of_event).flat_map(|path| handler_files(&path)).collect();
        paths.sort_unstable_by(|a, b| a.as_os_str().cmp(b.as_os_str()));
        let plugins: Vec<_> = self.plugins.iter().filter_map(of_event).filter(|path| !paths.contains(path)).collect();
        let all = paths.into_iter().map(|path| (path, false)).chain(plugins.into_iter().map(|path| (path, true)));
        all.map(|(path, is_plugin)| File { stamp: Stamp::of(&path), path, is_plugin }).collect()
    }

    /// Where a handler's helper modules are looked for.
    pub(super) fn import_path(&self) -> Vec<&Path> {
        let sections = self.sections.iter().map(|(_, path)| path.as_path());
        let beside_plugins = self.plugins.iter().filter_map(|(_, path)| path.parent());
        [self.directory.as_path()].into_iter().chain(sections).chain(beside_plugins).collect()
    }

    pub(super) fn holds(&self, path: &Path) -> bool {
        path.starts_with(&self.directory) || self.plugins.iter().any(|(_, plugin)| plugin == path)
    }

    /// A handler's name is known only once Python has loaded it, but a file that names it is evidence enough.
    fn claim_keys(&self, config: &Config, event: EventKind, problems: &mut Vec<String>) {
        let keys = config.document["handlers"][event.section()].as_object().into_iter().flat_map(|keys| keys.keys());
        let is_foreign = |key: &&String| registry::find(key).is_none() && !TAG_KEYS.contains(&key.as_str());
        for key in keys.filter(is_foreign) {
            let name = key.replace('-', "_");
            let names_it = |file: &File| {
                let source = fs::read_to_string(&file.path).unwrap_or_default().replace('-', "_").replace('\'', "\"");
                file.stem() == name || source.contains(&format!("\"{name}\""))
            };
            if self.files(event).iter().any(names_it) {
                config.claim(event, key, problems);
            }
        }
    }
}

impl File {
    pub fn stem(&self) -> String {
        self.path.file_stem().unwrap_or_default().to_string_lossy().into_owned()
    }
}

impl Stamp {
    pub fn of(path: &Path) -> Self {
        let Ok(metadata) = path.metadata() else { return Self::Absent };
        let (now, changed) = (SystemTime::now(), (metadata.ctime(), metadata.ctime_nsec()));
        // Some file systems keep whole seconds, and the others the kernel's last tick.
        let tick = Duration::from_millis(if changed.1 == 0 { 2000 } else { 20 });
        let moment = SystemTime::UNIX_EPOCH + Duration::new(changed.0.unsigned_abs(), changed.1 as u32);
        if now.duration_since(moment).is_ok_and(|age| age < tick) {
            return Self::Fresh(now);
        }
        Self::Settled { inode: metadata.ino(), size: metadata.len(), changed }
    }
}

fn version(directory: &Path) -> Option<(SystemTime, u64)> {
    directory.metadata().and_then(|metadata| Ok((metadata.modified()?, metadata.nlink()))).ok()
}

fn handler_files(directory: &Path) -> impl Iterator<Item = PathBuf> + use<> {
    entries(directory).filter(|path| {
        let name = path.file_name().and_then(|name| name.to_str()).unwrap_or_default();
        name.ends_with(".py") && !name.starts_with(['_', '.']) && !name.starts_with("test_") && name != "conftest.py"
    })
}

fn sections(directory: &Path, problems: &mut Vec<String>) -> Vec<(EventKind, PathBuf)> {
    let mut sections = Vec::new();
    for path in entries(directory).filter(|path| path.is_dir()) {
        let name = path.file_name().unwrap_or_default().to_string_lossy().into_owned();
        let defines_handler = |file: PathBuf| fs::read_to_string(file).is_ok_and(|text| text.contains("(Handler)"));
        if let Some(event) = EventKind::of_section(&name.replace('-', "_")) {
            sections.push((event, path));
        } else if !name.starts_with(['_', '.']) && handler_files(&path).any(defines_handler) {
            problems.push(format!("the handlers in {} never run, because `{name}` is no event", path.display()));
        }
    }
    sections.sort();
    sections
}

fn plugins(config: &Config, problems: &mut Vec<String>) -> Vec<(EventKind, PathBuf)> {
    let Plugins { paths, plugins } = section("plugins.", &config.document["plugins"], problems);
    let locate = |name: &str| {
        let file = if name.ends_with(".py") { name.to_owned() } else { format!("{name}.py") };
        let places = paths.iter().map(|path| config.root.join(path).join(&file));
        let in_project = config.root.join(&file);
        let found = [in_project.clone()]
            .into_iter()
            .filter(|_| name.contains(['/', '.']))
            .chain(places)
            .find(|path| path.exists());
        found.unwrap_or(in_project).components().collect()
    };
    let read = |entry: &Value| {
        let plugin = Plugin::deserialize(entry).map_err(|error| error.to_string())?;
        let event = EventKind::of_section(&plugin.event_type).ok_or(format!("`{}` is no event", plugin.event_type))?;
        Ok::<_, String>((plugin.enabled != Some(false)).then(|| (event, locate(&plugin.path))))
    };
    let each = (1..).zip(&plugins).filter_map(|(number, entry)| {
        read(entry).map_err(|cause| problems.push(format!("entry {number} of `plugins.plugins`: {cause}"))).ok()?
    });
    each.collect()
}
