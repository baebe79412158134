//! `doctor`: checks each link between the client and a verdict, and says how to mend those that are broken.

mod probe;
mod settings;
mod validity;

use std::io::Write;
use std::process::ExitCode;

use super::printable_lines;
use crate::locate::Runtime;
use crate::pipeline::Pipeline;
use crate::project::Project;
use crate::wire::Caller;
use crate::{control, extensions, files};

struct Fault {
    what: String,
    fix: String,
}

/// What is right, or all that is wrong.
type Outcome = Result<String, Vec<Fault>>;

impl Fault {
    fn new(what: impl Into<String>, fix: impl Into<String>) -> Self {
        Self { what: what.into(), fix: fix.into() }
    }
}

fn unless(faults: Vec<Fault>, all_is_well: String) -> Outcome {
    if faults.is_empty() { Ok(all_is_well) } else { Err(faults) }
}

pub(super) fn run(project: &Project, out: &mut dyn Write) -> anyhow::Result<ExitCode> {
    let caller = Caller::this_process();
    let pipeline = project.pipeline(&caller);
    let scopes = settings::Scopes::read(&project.root, &caller);
    let checks: [(&str, &dyn Fn() -> Outcome); 6] = [
        ("Settings", &|| scopes.check(&pipeline)),
        ("Config", &|| config(&pipeline)),
        ("Handlers", &|| handlers(project, &pipeline)),
        ("Records", &|| records(project, &caller)),
        ("Socket", &|| socket(project)),
        ("Test event", &|| probe::check(project, &caller, &scopes.commands())),
    ];
    writeln!(out, "Project: {}\n", project.root.display())?;
    let mut count = 0;
    for (name, check) in checks {
        match check() {
            Ok(state) => writeln!(out, "ok     {name}: {}", printable_lines(&state))?,
            Err(faults) => {
                count += faults.len();
                for Fault { what, fix } in faults {
                    let what = printable_lines(what.trim_end_matches('.')).replace('\n', "\n       ");
                    writeln!(out, "FAULT  {name}: {what}.\n       Fix: {}", printable_lines(&fix))?;
                }
            }
        }
    }
    match count {
        0 => writeln!(out, "\nThe guard is on.")?,
        count => writeln!(out, "\n{count} to fix.")?,
    }
    Ok(if count == 0 { ExitCode::SUCCESS } else { ExitCode::FAILURE })
}

fn config(pipeline: &Pipeline) -> Outcome {
    let fix = "correct that in .claude/hooks-daemon.yaml (or yours, under ~/.claude). It applies once saved.";
    unless(pipeline.problems.iter().map(|problem| Fault::new(problem, fix)).collect(), "valid".to_owned())
}

fn handlers(project: &Project, pipeline: &Pipeline) -> Outcome {
    let in_force = format!("{} in force", pipeline.entries.len());
    if pipeline.python.subscriptions.is_empty() {
        return Ok(in_force);
    }
    let mut report = Vec::new();
    let report = match extensions::Command::ValidateProjectHandlers.run(project, &mut report) {
        Ok(ExitCode::SUCCESS) => return Ok(format!("{in_force}, and the Python handlers load")),
        Ok(_) => String::from_utf8_lossy(&report).trim().to_owned(),
        Err(error) => format!("{error:#}"),
    };
    let fix = "mend or delete the handler. `hooks-daemon validate-project-handlers` checks it again.";
    Err(vec![Fault::new(format!("not all Python handlers load:\n{report}"), fix)])
}

fn records(project: &Project, caller: &Caller) -> Outcome {
    let directory = project.state_directory(caller);
    let write = || {
        files::create_private_directory(&directory)?;
        tempfile::tempfile_in(&directory)?.write_all(b"\n")
    };
    let fix = "make that directory writable, or free some space. The log, the audit and allow-once need it.";
    write()
        .map(|()| directory.display().to_string())
        .map_err(|error| vec![Fault::new(format!("cannot write to {}: {error}", directory.display()), fix)])
}

fn socket(project: &Project) -> Outcome {
    let runtime = Runtime::of(&project.root);
    let fix = format!(
        "delete {}, or point HOOKS_DAEMON_RUNTIME_DIR at a directory that only you can use. Until then each event is \
         judged in a process of its own, which is slower.",
        runtime.directory.display()
    );
    control::start(&project.root)
        .map(|status| format!("{} (process {}, version {})", runtime.socket.display(), status.pid, status.version))
        .map_err(|error| vec![Fault::new(format!("{error:#}"), fix)])
}
