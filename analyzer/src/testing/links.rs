//! Which tests are linked to a source: by name, by import or by symbol.

use std::fmt;
use std::ops::ControlFlow::{self, Break, Continue};

use hooks_languages::testing::Reach;

use super::index::File;
use super::names::{closer_source, namesakes};
use super::options::Options;
use super::real::lack;
use super::references::References;
use super::workspace::Workspace;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Link {
    /// The test's path, relative to the checkout.
    pub test: String,
    pub reason: Reason,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Reason {
    /// The source holds the test, or declares its file.
    Own,
    Mapping,
    Name,
    Import,
    Symbol(String),
}

/// A file that would be a link, but for what it lacks.
#[derive(Debug)]
pub(super) struct NearMiss {
    pub test: String,
    /// Completes a sentence that begins with the test's path.
    pub lack: String,
    /// Whether this is the file in which the test belongs.
    pub is_its_place: bool,
}

/// How far a search goes.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Extent {
    /// To the first link that needs no parse of the source.
    Names,
    First,
    All,
}

/// The search for the tests of one source.
pub(super) struct Search<'a> {
    workspace: &'a Workspace<'a>,
    options: &'a Options,
    source: &'a File,
    project: &'a str,
    extent: Extent,
    pub links: Vec<Link>,
    pub near_misses: Vec<NearMiss>,
}

impl fmt::Display for Reason {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Own => formatter.write_str("is its own test module"),
            Self::Mapping => formatter.write_str("is mapped to it"),
            Self::Name => formatter.write_str("is named after it"),
            Self::Import => formatter.write_str("imports it"),
            Self::Symbol(name) => write!(formatter, "uses `{name}`"),
        }
    }
}

impl<'a> Search<'a> {
    pub fn run(workspace: &'a Workspace<'a>, options: &'a Options, source: &'a File, extent: Extent) -> Self {
        let project = workspace.project(&source.path, source.conventions);
        let mut search =
            Self { workspace, options, source, project, extent, links: Vec::new(), near_misses: Vec::new() };
        _ = search.look();
        search
    }

    fn look(&mut self) -> ControlFlow<()> {
        let workspace = self.workspace;
        for test in self.options.mappings.tests_of(&self.source.path).iter().filter_map(|path| workspace.file(path)) {
            self.offer(test, Reason::Mapping)?;
        }
        for test in namesakes(workspace, self.source) {
            match closer_source(workspace, self.source, test) {
                Some(_) if test.conventions.is_test_support(&test.path) => {}
                Some(owner) => self.miss(test, format!("belongs to {}", owner.path), false),
                None => self.offer(test, Reason::Name)?,
            }
        }
        if self.extent == Extent::Names {
            return Continue(());
        }
        if workspace.has_inline_cases(self.source) {
            self.offer(self.source, Reason::Own)?;
        }
        let module = workspace.module_of(self.source).cloned().unwrap_or_default();
        for test in module.test_files.iter().filter_map(|path| workspace.file(path)) {
            self.offer(test, Reason::Own)?;
        }
        let references = References::new(workspace, self.source, &module);
        for test in references.candidates() {
            if let Some(reason) = references.reason(test) {
                self.offer(test, reason)?;
            }
        }
        Continue(())
    }

    fn offer(&mut self, test: &File, reason: Reason) -> ControlFlow<()> {
        if self.links.iter().any(|link| *link.test == *test.path) {
            return Continue(());
        }
        let is_its_place = matches!(reason, Reason::Own | Reason::Mapping | Reason::Name);
        let is_bound =
            matches!(reason, Reason::Own | Reason::Mapping) || self.source.conventions.code.reach == Reach::Directory;
        if let Some(lack) = lack(self.workspace, test) {
            // A fixture that mentions a name was never meant as its test.
            if is_its_place || self.workspace.evidence(test).is_some_and(|evidence| evidence.has_cases) {
                self.miss(
                    test,
                    lack.to_owned(),
                    is_its_place
                        && !test.conventions.is_test_support(&test.path)
                        && (reason != Reason::Name || test.conventions.is_collected(&test.path)),
                );
            }
        } else if !is_bound && !self.options.allows_place(&self.source.path, &test.path, self.project) {
            self.miss(test, "does not lie where this project keeps its tests".to_owned(), false);
        } else {
            self.links.push(Link { test: test.path.to_string(), reason });
            return if self.extent == Extent::All { Continue(()) } else { Break(()) };
        }
        Continue(())
    }

    fn miss(&mut self, test: &File, lack: String, is_its_place: bool) {
        if self.near_misses.iter().all(|miss| *miss.test != *test.path) {
            self.near_misses.push(NearMiss { test: test.path.to_string(), lack, is_its_place });
        }
    }
}
