//! Scaffolding, validating and testing a project's handlers. None of it needs a daemon.

mod acceptance;
mod pytest;

use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::ExitCode;
use std::sync::Arc;
use std::time::Instant;

use anyhow::{Context, bail};
use serde::Deserialize;
use serde_json::{Map, json};

use acceptance::AcceptanceTest;

use super::package;
use super::plan::{Plan, Planned, locate};
use super::worker::Fault;
use crate::action::Action;
use crate::event::{Event, EventKind};
use crate::handler::Call;
use crate::pipeline::Pipeline;
use crate::project::Project;
use crate::wire::Caller;
use crate::{files, install};

/// The project as a command sees it.
pub struct Workbench<'a> {
    project: &'a Project,
    caller: Caller,
    pipeline: Arc<Pipeline>,
}

impl<'a> Workbench<'a> {
    pub fn new(project: &'a Project) -> Self {
        let caller = Caller::this_process();
        Self { project, pipeline: project.pipeline(&caller), caller }
    }

    /// Each handler in force, with its event, its name, its priority and the `mode` that the config gives it.
    pub fn in_force(&self) -> Vec<(EventKind, String, i64, Option<hooks_analyzer::Level>)> {
        let mut handlers = Vec::new();
        for event in self.pipeline.python.events() {
            for handler in self.load(event).iter().flat_map(|(plan, _)| &plan.handlers) {
                handlers.push((event, handler.about.key.clone(), handler.about.priority, handler.level));
            }
        }
        handlers
    }

    pub fn init(&self, overwrites: bool, out: &mut dyn Write) -> anyhow::Result<ExitCode> {
        let directory = &self.pipeline.python.directory;
        if directory.exists() && !overwrites {
            bail!("{} exists. With --force, the example and conftest.py are written anew", self.shown(directory));
        }
        for (path, text) in package::SCAFFOLD {
            let path = directory.join(path);
            files::replace(&path, text.as_bytes()).with_context(|| format!("cannot write {}", path.display()))?;
            writeln!(out, "Wrote {}", self.shown(&path))?;
        }
        package::copy_into(directory)?;
        let copy = self.shown(&directory.join(package::NAME));
        writeln!(out, "Wrote {copy}/, a copy of the package for editors and mypy, which git ignores")?;
        writeln!(out, "Next: hooks-daemon test-project-handlers")?;
        Workbench::new(self.project).warn(out)?;
        Ok(ExitCode::SUCCESS)
    }

    pub fn validate(&self, out: &mut dyn Write) -> anyhow::Result<ExitCode> {
        let mut count = 0;
        let faults = self.each_handler(out, |event, handler, tests, out| {
            let about = &handler.about;
            let (name, tags, terminal) = (about.name.escape_debug(), about.tags.join(", "), about.terminal);
            writeln!(out, "OK {}/{name} ({})", event.section(), self.shown(&handler.path))?;
            writeln!(
                out,
                "   priority {}, terminal {terminal}, tags [{tags}], {} acceptance tests",
                about.priority,
                tests.len()
            )?;
            if tests.is_empty() {
                writeln!(out, "   warning: it declares no acceptance tests")?;
            }
            count += 1;
            Ok(())
        })?;
        writeln!(out, "Handlers: {count} loaded, {faults} failed.")?;
        self.warn(out)?;
        Ok(if faults == 0 { ExitCode::SUCCESS } else { ExitCode::FAILURE })
    }

    pub fn test(&self, is_verbose: bool, pytest_arguments: &[String], out: &mut dyn Write) -> anyhow::Result<ExitCode> {
        let (mut passed, mut failed, mut skipped) = (0, 0, 0);
        let faults = self.each_handler(out, |event, handler, tests, out| {
            for test in tests {
                let title = format!("{}: {}", handler.about.name, test.title).replace(char::is_control, " ");
                if test.needs_staging && test.hook_input.is_none() {
                    skipped += 1;
                    writeln!(out, "SKIPPED {title}: it needs a staged event, which `hook_input` can give")?;
                } else if let Err(cause) = self.accept(event, handler, test) {
                    failed += 1;
                    writeln!(out, "FAILED {title}: {cause}")?;
                } else {
                    passed += 1;
                    if is_verbose {
                        writeln!(out, "PASSED {title}")?;
                    }
                }
            }
            Ok(())
        })?;
        writeln!(out, "Acceptance tests: {passed} passed, {failed} failed, {skipped} skipped.")?;
        out.flush()?;
        Ok(match self.pytest(is_verbose, pytest_arguments)? {
            0 if failed + faults == 0 => ExitCode::SUCCESS,
            code => ExitCode::from(u8::try_from(code).unwrap_or(1).max(1)),
        })
    }

    pub fn package_directory(&self) -> anyhow::Result<PathBuf> {
        Ok(package::unpack(self.project, &self.caller)?)
    }

    /// Loads every file, visits the handlers that are on, and counts the failures.
    fn each_handler(
        &self,
        out: &mut dyn Write,
        mut visit: impl FnMut(EventKind, &Planned, &[AcceptanceTest], &mut dyn Write) -> std::io::Result<()>,
    ) -> anyhow::Result<usize> {
        let (sources, root) = (&self.pipeline.python, &self.project.root);
        if !sources.directory.is_dir() && sources.events().is_empty() {
            bail!("there is no {}. `hooks-daemon init-project-handlers` makes it", self.shown(&sources.directory));
        }
        if sources.directory.join(package::NAME).is_dir() {
            package::copy_into(&sources.directory)?;
        }
        let mut faults = Vec::new();
        for event in sources.events() {
            let (plan, tests) = self.load(event).context("Python is busy")?;
            faults.extend(plan.broken.iter().map(|(path, fault)| locate(fault, path, 1, root)));
            faults.extend(plan.problems.iter().cloned());
            for (handler, tests) in plan.handlers.iter().zip(tests) {
                match tests {
                    Ok(tests) => visit(event, handler, &tests, out)?,
                    Err(fault) => faults.push(locate(&fault, &handler.path, handler.about.line, root)),
                }
            }
            let unloaded = plan.files.iter().filter(|file| Plan::is_switched_off(&self.pipeline.config, event, file));
            for path in unloaded.map(|file| &file.path).chain(plan.switched_off.iter().map(|handler| &handler.path)) {
                writeln!(out, "OFF {} (by the config's `enabled` or its tag filters)", self.shown(path))?;
            }
        }
        faults.iter().try_for_each(|fault| writeln!(out, "ERROR {}", fault.replace(char::is_control, " ")))?;
        Ok(faults.len())
    }

    fn load(&self, kind: EventKind) -> Option<(Arc<Plan>, Vec<Declared>)> {
        let sources = &self.pipeline.python;
        let deadline = || Instant::now() + sources.patience();
        self.with_call(&Event { kind, fields: Map::new() }, &self.pipeline, |call| {
            self.project.python.with_runner(deadline(), |runner| {
                let tests = |runner: &mut super::Runner, handler: &Planned| {
                    runner.plan(call, &sources.files(kind), deadline());
                    let path = handler.path.to_string_lossy();
                    let request = json!({"do": "tests", "event": kind, "path": path, "index": handler.index});
                    Vec::deserialize(&runner.request(call, request, deadline())?["tests"]).map_err(Fault::new)
                };
                let plan = runner.plan(call, &sources.files(kind), deadline());
                let declared = plan.handlers.iter().map(|handler| tests(runner, handler)).collect();
                (plan, declared)
            })
        })
    }

    fn with_call<T>(&self, event: &Event, pipeline: &Pipeline, work: impl FnOnce(&Call) -> T) -> T {
        let (project, caller) = (self.project, &self.caller);
        work(&Call { event, action: &Action::new(event, caller, &project.root), caller, project, pipeline })
    }

    /// Says what would keep a handler from running.
    fn warn(&self, out: &mut dyn Write) -> std::io::Result<()> {
        let is_off = !self.pipeline.python.settings.enabled;
        let off = is_off.then(|| "`project_handlers.enabled` is false, so these handlers do not run".to_owned());
        let unregistered = install::missing_registration(&self.project.root, &self.pipeline, &Caller::this_process());
        let mut warnings = self.pipeline.problems.iter().cloned().chain(off).chain(unregistered);
        warnings.try_for_each(|warning| writeln!(out, "warning: {warning}"))
    }

    fn shown(&self, path: &Path) -> String {
        path.strip_prefix(&self.project.root).unwrap_or(path).display().to_string()
    }
}

/// The acceptance tests of one handler.
type Declared = Result<Vec<AcceptanceTest>, Fault>;
