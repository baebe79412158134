//! The `qa-scan` program: the hook's file rules, over a tree or a change.

mod arguments;
mod baseline;
mod change;
mod output;
mod policy;
mod tree;

use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use anyhow::{Context, ensure};
use clap::Parser;
use hooks_analyzer::report::{Report, printable};
use hooks_analyzer::scan::Selection;
use hooks_analyzer::{Finding, Globs, git};
use hooks_languages::Language;

pub(crate) use self::arguments::Arguments;
use crate::locate::{CONFIG_FILE, project_above};

const FOUND_FAULTS: u8 = 1;
const FAILED: u8 = 2;

pub fn main() -> ExitCode {
    Run::new(Arguments::parse()).and_then(|run| run.execute()).unwrap_or_else(|error| {
        let message = format!("error: {error:#}");
        message.lines().for_each(|line| _ = writeln!(io::stderr(), "{}", printable(line)));
        ExitCode::from(FAILED)
    })
}

/// The arguments, with their paths resolved.
struct Run {
    arguments: Arguments,
    directory: PathBuf,
    /// The project's directory.
    root: PathBuf,
    selection: Selection,
}

impl Run {
    fn new(arguments: Arguments) -> anyhow::Result<Self> {
        let directory = std::env::current_dir().context("the working directory")?;
        let mut paths = match &arguments.stdin_filename {
            Some(name) => {
                ensure!(
                    arguments.paths.iter().all(|path| path == "-"),
                    "--stdin-filename reads standard input, not paths"
                );
                vec![with_real_directory(&directory.join(name))]
            }
            None => {
                let named = arguments.paths.iter().chain(arguments.accept.iter().map(|spot| &spot.path));
                named.map(|path| resolved(path)).collect::<anyhow::Result<_>>()?
            }
        };
        let root = project_of(&paths, &directory);
        if paths.is_empty() {
            let is_whole = arguments.base().is_some() || arguments.write_baseline || arguments.prune_baseline;
            paths.push(if is_whole { root.clone() } else { directory.clone() });
        }
        let languages = arguments.language.iter().flat_map(|name| Language::named(name));
        let selection = Selection {
            paths,
            exclude: Globs::try_from(arguments.exclude.clone()).context("--exclude")?,
            exclude_from: vec![directory.clone(), root.clone()],
            languages: Some(languages.collect::<Vec<_>>()).filter(|languages| !languages.is_empty()),
        };
        Ok(Self { arguments, directory, root, selection })
    }

    fn execute(&self) -> anyhow::Result<ExitCode> {
        policy::check_version(self)?;
        if self.arguments.write_baseline || self.arguments.prune_baseline || !self.arguments.accept.is_empty() {
            return baseline::update(self).map(|()| ExitCode::SUCCESS);
        }
        let mut report = match self.arguments.base() {
            Some(base) => change::judge(self, base)?,
            None => tree::judge(self)?,
        };
        report.sort();
        output::deliver(&self.arguments, &report)?;
        let doubts = if self.arguments.strict { report.warnings() + report.skipped.len() } else { 0 };
        Ok(if report.errors() + doubts > 0 { ExitCode::from(FOUND_FAULTS) } else { ExitCode::SUCCESS })
    }

    fn empty_report(&self) -> Report {
        let checkout = git::top(&self.root).unwrap_or(&self.root);
        Report { directory: self.directory.clone(), checkout: checkout.to_owned(), ..Report::default() }
    }

    fn is_in_category(&self, finding: &Finding) -> bool {
        let category = finding.suppression.as_ref().map_or("", |facts| facts.category);
        self.arguments.category.is_empty() || self.arguments.category.iter().any(|it| it.eq_ignore_ascii_case(category))
    }

    fn config_path(&self) -> anyhow::Result<PathBuf> {
        self.arguments.config.as_deref().map_or_else(|| Ok(self.root.join(CONFIG_FILE)), resolved)
    }
}

/// The absolute form of a path that must exist. A link to a file keeps its own name.
fn resolved(path: &Path) -> anyhow::Result<PathBuf> {
    let real = path.canonicalize().with_context(|| path.display().to_string())?;
    Ok(if real.is_dir() { real } else { with_real_directory(&std::path::absolute(path)?) })
}

/// An absolute path with its directory resolved, as far as that exists.
fn with_real_directory(path: &Path) -> PathBuf {
    let parts = path.parent().zip(path.file_name());
    parts.map_or_else(|| path.to_owned(), |(directory, name)| crate::files::resolve(directory).join(name))
}

/// The project that holds `paths`, which need not be the one around the working directory.
fn project_of(paths: &[PathBuf], directory: &Path) -> PathBuf {
    let holds_all = |candidate: &&Path| candidate.is_dir() && paths.iter().all(|path| path.starts_with(candidate));
    let start = paths.first().and_then(|first| first.ancestors().find(holds_all)).unwrap_or(directory);
    let project = project_above(start);
    let is_marked = project.join(".git").exists() || project.join(CONFIG_FILE).exists();
    if !is_marked && start.starts_with(directory) { directory.to_owned() } else { project }
}
