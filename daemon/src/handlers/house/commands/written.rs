//! Running a tool on the file that has just been written.

use std::path::Path;

use hooks_analyzer::shell::listed;
use hooks_analyzer::{Level, Place};

use super::toolbox::{self, Choice, Tool};
use super::{Job, NOT_FOUND, search_path};
use crate::handler::Call;
use crate::handlers::house::support::is_first_time;
use crate::verdict::Verdict;

const SKIPPED_DIRECTORIES: &str =
    "node_modules dist vendor build .build coverage test-results venv .venv __pycache__ .git target";

/// A file that has just been written, in a place where the project's tools apply.
pub(super) struct Written<'a, 'call> {
    call: &'a Call<'call>,
    pub place: Place,
    /// Where its tools are looked for.
    pub search_path: String,
}

impl<'a, 'call> Written<'a, 'call> {
    pub fn by(call: &'a Call<'call>) -> Option<Self> {
        let place = call.action.target().filter(|place| place.root != Path::new("/") && place.path.is_file())?;
        if place.relative.split('/').rev().skip(1).any(|part| listed(SKIPPED_DIRECTORIES, part)) {
            return None;
        }
        let search_path = search_path(call, place.path.parent()?, &place.root);
        Some(Self { call, place, search_path })
    }

    pub fn at_root(&self, line: &str) -> Choice {
        Choice { line: line.to_owned(), directory: self.place.root.clone() }
    }

    /// Runs the one of `tools` that the project uses.
    pub fn run_usual(&self, tools: &[Tool], seconds: u64, level: Level) -> Option<Verdict> {
        match toolbox::choose(tools, &self.place.path, &self.place.root, &self.search_path) {
            Ok(choice) => self.run(&choice, seconds, level),
            Err(usual) => self.missing(&format!("`{}`", usual?)),
        }
    }

    fn missing(&self, what: &str) -> Option<Verdict> {
        let text = format!("{what} did not run on {}, because the program is not installed.", self.place.relative);
        is_first_time(self.call, &format!("missing {what}")).then(|| Verdict::context(text))
    }

    /// Only a run that ends in failure objects, with `level`.
    pub fn run(&self, choice: &Choice, seconds: u64, level: Level) -> Option<Verdict> {
        let Choice { line, directory } = choice;
        let job = Job { line, directory, seconds, file: Some(&self.place), path: Some(&self.search_path) };
        match job.run(self.call)? {
            Err(error) => Some(Verdict::message(format!("{} could not start: {error}.", job.title()))),
            Ok(outcome) => match outcome.code {
                Some(0) => None,
                Some(NOT_FOUND) => self.missing(&format!("`{line}`")),
                Some(_) => Some(Verdict::object(level, job.failure(&outcome))),
                None => Some(Verdict::message(job.failure(&outcome))),
            },
        }
    }

    /// Also tells the agent if the file has changed under it, as its next edit would miss.
    pub fn rewrite(&self, work: impl FnOnce() -> Option<Verdict>) -> Verdict {
        let before = std::fs::read(&self.place.path).ok();
        let mut verdict = work().unwrap_or_default();
        if std::fs::read(&self.place.path).ok() != before {
            verdict.context.push(format!("{} was reformatted. Read it again before you edit it.", self.place.relative));
        }
        verdict
    }
}
