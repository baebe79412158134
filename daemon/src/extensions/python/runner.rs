//! Keeps the worker in step with the files and the config, and runs an event's handlers in it.

use std::collections::{BTreeMap, HashMap};
use std::fs;
use std::path::PathBuf;
use std::sync::{Arc, Weak};
use std::time::{Duration, Instant};

use serde::{Deserialize, Serialize};
use serde_json::{Map, Value, json};

use super::facts;
use super::plan::{Description, Plan};
use super::sources::{File, Sources, Stamp};
use super::worker::{Fault, Reply, Said, Worker, interpreters};
use crate::event::EventKind;
use crate::handler::Call;

/// Time for the worker to interrupt a handler itself, which keeps the others' state and finds the line.
const GRACE: Duration = Duration::from_secs(1);

#[derive(Default)]
pub(super) struct Runner {
    worker: Option<Worker>,
    /// What the worker has loaded.
    plans: HashMap<EventKind, Arc<Plan>>,
    /// The project files that handlers have imported.
    helpers: BTreeMap<PathBuf, Stamp>,
    /// The config that `plans` follow.
    sources: Weak<Sources>,
    /// Files that hang or kill the worker as they load. They wait for a change to one of the files given.
    poisoned: HashMap<PathBuf, (Fault, Vec<Snapshot>)>,
    /// What other handlers have refused, and the status line has said, since the last event.
    pub news: Map<String, Value>,
}

type Snapshot = (PathBuf, Option<Vec<u8>>);

/// What became of one handler, by its index in the plan.
pub(super) type Outcome = (usize, Result<Said, Fault>);

#[derive(Serialize)]
struct Run<'a> {
    r#do: &'a str,
    event: EventKind,
    from: usize,
    seconds: f64,
    hook_input: &'a Map<String, Value>,
    #[serde(flatten)]
    news: Map<String, Value>,
}

impl Runner {
    /// The handlers that `files` hold now.
    pub fn plan(&mut self, call: &Call, files: &[File], deadline: Instant) -> Arc<Plan> {
        let (event, sources) = (call.event.kind, &call.pipeline.python);
        let helpers_changed = self.helpers.iter().any(|(path, stamp)| Stamp::of(path) != *stamp);
        if helpers_changed || self.sources.as_ptr() != Arc::as_ptr(sources) {
            self.helpers.iter_mut().for_each(|(path, stamp)| *stamp = Stamp::of(path));
            self.sources = Arc::downgrade(sources);
            self.plans.clear();
        }
        if self.worker.as_mut().is_some_and(|worker| !worker.is_alive()) {
            self.discard_worker();
        }
        // A file that fails is tried at every event, because the cure may lie elsewhere, as with a missing package.
        if let Some(plan) = self.plans.get(&event).filter(|plan| plan.files == files && plan.broken.is_empty()) {
            return Arc::clone(plan);
        }
        let candidates = interpreters(sources, &call.project.root, call.caller);
        if self.worker.as_ref().is_some_and(|worker| worker.candidates != candidates) {
            self.discard_worker();
        }
        let plan = Arc::new(self.load(call, files, deadline));
        if self.worker.is_some() {
            self.plans.insert(event, Arc::clone(&plan));
        }
        plan
    }

    /// If a handler takes the worker down, a new one runs the rest. No handler runs twice.
    pub fn run(&mut self, call: &Call, plan: &Plan, deadline: Instant) -> Vec<Outcome> {
        let (mut outcomes, mut from) = (Vec::new(), 0);
        while from < plan.handlers.len() {
            let is_ready = Instant::now() < deadline
                && (self.worker.is_some() || self.plan(call, &plan.files, deadline).handlers == plan.handlers);
            let Some(worker) = self.worker.as_mut().filter(|_| is_ready) else {
                let unreached = || Err(Fault::new("it was not reached, because another handler failed or was slow"));
                outcomes.extend((from..plan.handlers.len()).map(|index| (index, unreached())));
                break;
            };
            worker.bound_log();
            let Err(fault) = self.run_from(call, from, deadline, &mut outcomes) else { break };
            let culprit =
                self.worker.as_ref().map_or(from, Worker::running_handler).clamp(from, plan.handlers.len() - 1);
            outcomes.push((culprit, Err(fault)));
            self.discard_worker();
            from = culprit + 1;
        }
        outcomes
    }

    /// One request, and its result or the fault in it.
    pub fn request(&mut self, call: &Call, mut request: Value, deadline: Instant) -> Result<Value, Fault> {
        let sources = &call.pipeline.python;
        if Instant::now() >= deadline {
            return Err(Fault { hangs: false, ..Fault::new("it was not reached, because another handler was slow") });
        }
        if self.worker.is_none() {
            self.worker = Some(Worker::start(sources, call.project, call.caller)?);
        }
        request["seconds"] = sources.settings.timeout_seconds.into();
        request["import_path"] = sources.import_path().iter().map(|path| path.to_string_lossy()).collect();
        if let Some(environment) = self.changed_environment(call) {
            request["environment"] = environment;
        }
        let reply = self.send(&request).and_then(|()| self.receive(call, deadline));
        let done = reply.inspect_err(|_| self.discard_worker())?.done.unwrap_or_default();
        Option::deserialize(&done["fault"]).map_err(Fault::new)?.map_or(Ok(done), Err)
    }

    pub fn interpreter(&self) -> Option<PathBuf> {
        self.worker.as_ref().map(|worker| worker.interpreter.clone())
    }

    fn load(&mut self, call: &Call, files: &[File], deadline: Instant) -> Plan {
        let (event, config) = (call.event.kind, &call.pipeline.config);
        let wanted: Vec<&File> = files.iter().filter(|file| !Plan::is_switched_off(config, event, file)).collect();
        let mut loaded = Vec::new();
        while let Some(file) = wanted.get(loaded.len()) {
            if self.worker.is_none() && Instant::now() < deadline {
                match Worker::start(&call.pipeline.python, call.project, call.caller) {
                    Ok(worker) => self.worker = Some(worker),
                    Err(fault) => {
                        loaded = wanted.iter().map(|file| (*file, Err(fault.clone()))).collect();
                        break;
                    }
                }
            }
            let had_worker = self.worker.is_some();
            loaded.push((*file, self.load_file(call, file, deadline)));
            // That file took the earlier ones with it. It is poisoned now, so the second round gets past it.
            if had_worker && self.worker.is_none() && loaded.len() > 1 {
                loaded.clear();
            }
        }
        let mut plan = Plan::new(config, event, files.to_vec(), loaded);
        if !plan.handlers.is_empty() {
            let handlers =
                plan.handlers.iter().map(|each| json!([each.path.to_string_lossy(), each.index, each.options]));
            let request = json!({"do": "plan", "event": event, "handlers": handlers.collect::<Value>()});
            if let Err(fault) = self.request(call, request, deadline) {
                plan.fail_all(&fault);
            }
        }
        plan
    }

    fn load_file(&mut self, call: &Call, file: &File, deadline: Instant) -> Result<Vec<Description>, Fault> {
        let is_unchanged = |(path, source): &Snapshot| fs::read(path).ok() == *source;
        if let Some((fault, _)) = self.poisoned.get(&file.path).filter(|(_, sources)| sources.iter().all(is_unchanged))
        {
            return Err(fault.clone());
        }
        let (path, source) = (file.path.to_string_lossy(), fs::read(&file.path).ok());
        let request = json!({"do": "load", "event": call.event.kind, "path": path, "is_plugin": file.is_plugin});
        let result = self.request(call, request, deadline);
        self.poisoned.remove(&file.path);
        if let Some(fault) = result.as_ref().err().filter(|fault| fault.hangs) {
            let at_fault = fault.file.iter().map(|path| (path.clone(), fs::read(path).ok()));
            let sources = at_fault.chain([(file.path.clone(), source)]).collect();
            self.poisoned.insert(file.path.clone(), (fault.clone(), sources));
        }
        Vec::deserialize(&result?["handlers"]).map_err(Fault::new)
    }

    fn run_from(&mut self, call: &Call, from: usize, deadline: Instant, into: &mut Vec<Outcome>) -> Result<(), Fault> {
        let mut news = std::mem::take(&mut self.news);
        news.extend(self.changed_environment(call).map(|environment| ("environment".to_owned(), environment)));
        let (event, seconds) = (call.event.kind, call.pipeline.python.settings.timeout_seconds);
        self.send(&Run { r#do: "run", event, from, seconds, hook_input: &call.event.fields, news })?;
        loop {
            match self.receive(call, deadline)? {
                Reply { done: Some(_), .. } => return Ok(()),
                Reply { needs_facts: true, .. } => self.send(&facts::describe(call.event, call.action))?,
                Reply { index, fault: Some(fault), .. } => into.push((index, Err(fault))),
                Reply { index, said, .. } => into.push((index, Ok(said.unwrap_or_default()))),
            }
        }
    }

    fn changed_environment(&mut self, call: &Call) -> Option<Value> {
        let worker = self.worker.as_mut().filter(|worker| worker.environment != call.caller.environment)?;
        worker.environment.clone_from(&call.caller.environment);
        let mut environment = json!(worker.environment);
        environment[facts::PROGRAM_VARIABLE] = std::env::current_exe().unwrap_or_default().to_string_lossy().into();
        Some(environment)
    }

    fn send(&mut self, message: &impl Serialize) -> Result<(), Fault> {
        self.worker.as_mut().ok_or_else(|| Fault::new("Python is not running"))?.send(message)
    }

    fn receive(&mut self, call: &Call, deadline: Instant) -> Result<Reply, Fault> {
        let each = Duration::from_secs_f64(call.pipeline.python.settings.timeout_seconds) + GRACE;
        let reply = self.worker.as_mut().ok_or_else(|| Fault::new("Python is not running"))?.receive(each, deadline)?;
        self.helpers.extend(reply.helpers.iter().map(|path| (path.clone(), Stamp::of(path))));
        Ok(reply)
    }

    fn discard_worker(&mut self) {
        self.worker = None;
        self.plans.clear();
        self.helpers.clear();
    }
}
