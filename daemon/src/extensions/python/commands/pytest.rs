//! Running pytest on the handlers' directory.

use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use anyhow::Context;

use super::Workbench;
use crate::extensions::python::worker::interpreters;
use crate::extensions::python::{facts, package};

/// What pytest exits with when it finds no test.
const NO_TESTS: i32 = 5;

impl Workbench<'_> {
    pub(super) fn pytest(&self, is_verbose: bool, arguments: &[String]) -> anyhow::Result<i32> {
        let (sources, root) = (&self.pipeline.python, &self.project.root);
        let is_test = |path: PathBuf| path.file_name().is_some_and(|name| name.to_string_lossy().starts_with("test_"));
        let walk = ignore::WalkBuilder::new(&sources.directory).standard_filters(false).build();
        if !walk.flatten().map(ignore::DirEntry::into_path).any(is_test) {
            return Ok(0);
        }
        let in_use = self.project.python.lock().runner.interpreter();
        let python = in_use.unwrap_or_else(|| interpreters(sources, root, &self.caller).swap_remove(0));
        let mut probe = Command::new(&python);
        let has_pytest = probe.args(["-c", "import pytest"]).current_dir(root).stderr(Stdio::null()).status();
        let mut pytest = Command::new("pytest");
        if has_pytest.is_ok_and(|status| status.success()) {
            pytest = Command::new(&python);
            pytest.args(["-m", "pytest"]);
        }
        let package = self.package_directory()?;
        let own = std::env::split_paths(self.caller.variable("PYTHONPATH").unwrap_or_default());
        let ours = [&*package].into_iter().chain(sources.import_path()).map(Path::to_owned);
        pytest.env("PYTHONPATH", std::env::join_paths(ours.chain(own.filter(|path| path != Path::new(""))))?);
        pytest.env("PYTHONDONTWRITEBYTECODE", "1").env(facts::PROGRAM_VARIABLE, std::env::current_exe()?);
        // The project's own `addopts`, such as a coverage floor, are about its other tests.
        pytest.args(["--import-mode=importlib", "-o", "addopts=", "-p", "no:cacheprovider", "-p", package::FIXTURES]);
        pytest.arg(if is_verbose { "-v" } else { "-q" }).arg(&sources.directory).args(arguments).current_dir(root);
        let missing = || format!("the test files need pytest: `{} -m pip install pytest`", python.display());
        let code = pytest.status().with_context(missing)?.code().unwrap_or(1);
        Ok(if code == NO_TESTS { 0 } else { code })
    }
}
