//! Files whose content must stay out of the conversation, and that git cannot restore.

use std::path::{Path, PathBuf};

use hooks_analyzer::safety::{SecretFile, is_template};
use hooks_analyzer::shell::{Access, Chunk, Effect, Target, Word};
use hooks_analyzer::{Disk, Globs, Tree, decode};
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::Value;

use super::surroundings::Surroundings;
use super::{each_access, items, repository, shell_guard};
use crate::event::EventKind;
use crate::files::is_device;
use crate::handler::{Call, Handler, Subscription};
use crate::registry::{Meta, options};
use crate::verdict::Verdict;

pub(super) static META: Meta = Meta {
    events: &[Subscription::to(EventKind::PreToolUse), Subscription::to(EventKind::PreSkillShellCommand)],
    tags: &["safety", "file-ops", "blocking"],
    options: options::<Options>,
    ..shell_guard(
        "protected_files",
        "Denies reading and writing `.env` files, private keys and credential stores.",
        |setup| Box::new(ProtectedFiles { options: setup.options(), exclude: setup.scope().exclude }),
    )
};

/// The fields in which MCP tools name files.
const PATH_FIELDS: &[&str] =
    &["path", "paths", "file", "files", "file_path", "filePath", "filename", "source", "destination"];

#[derive(Default, Deserialize, JsonSchema)]
#[serde(default)]
struct Options {
    /// More files that may be neither read nor written. `~/` is the home directory.
    patterns: Globs,
    /// If given, only these paths and the temporary directory may be written.
    writable: Globs,
}

struct ProtectedFiles {
    options: Options,
    exclude: Globs,
}

#[derive(Clone, Copy, PartialEq)]
enum Use {
    Read,
    Source,
    Write,
}

impl Handler for ProtectedFiles {
    fn handle(&self, call: &Call) -> Verdict {
        let input = call.event.tool_input();
        let at = |path: &str| {
            let in_home = path.strip_prefix("~/").zip(call.action.home()).map(|(below, home)| home.join(below));
            Target::new(
                call.action.directory(),
                &in_home.map_or_else(|| path.into(), |path| path.to_string_lossy().into_owned().into()),
            )
        };
        let (fields, how): (&[&str], _) = match call.event.tool_name().unwrap_or_default() {
            _ if call.action.script().is_some() => return each_access(call, |access| self.access(access, call)),
            "Read" => (&["file_path"], Use::Read),
            "Grep" => (&["path", "glob"], Use::Read),
            "Write" | "Edit" | "MultiEdit" | "NotebookEdit" => (&["file_path", "notebook_path"], Use::Write),
            tool if tool.starts_with("mcp__") => {
                let writes = ["write", "edit", "create", "move", "delete"].iter().any(|verb| tool.contains(verb));
                (PATH_FIELDS, if writes { Use::Write } else { Use::Read })
            }
            _ => return Verdict::default(),
        };
        let paths = fields
            .iter()
            .flat_map(|field| items(&input[field]))
            .filter_map(Value::as_str)
            .filter(|path| !path.starts_with('!'));
        paths.filter_map(|path| self.judge(&at(path), how, call)).collect()
    }
}

impl ProtectedFiles {
    fn access(&self, access: &Access, call: &Call) -> Option<Verdict> {
        let target = &access.target;
        let write = || self.judge(target, Use::Write, call);
        match &access.effect {
            Effect::Read => self.judge(target, Use::Read, call),
            Effect::Source => self.judge(target, Use::Source, call),
            _ if access.remote => None,
            Effect::Copy { from, keep_existing } if starts_from_template(from.path(), target, *keep_existing, call) => {
                None
            }
            Effect::Write { content, .. } => match content.chunks() {
                [Chunk::File(from)] if starts_from_template(from, target, false, call) => None,
                _ => write(),
            },
            Effect::Move { from } => self.judge(from, Use::Write, call).or_else(write),
            Effect::Link { to } => self.judge(to, Use::Read, call).or_else(write),
            Effect::Delete { .. } => {
                let around = Surroundings::of(call);
                write().filter(|_| {
                    around.in_project(target.path()).is_some() || around.in_temporary(target.path()).is_none()
                })
            }
            Effect::Copy { .. } | Effect::EditInPlace => write(),
        }
    }

    /// Judges a target by its name, by what a glob matches, and by where links lead.
    fn judge(&self, target: &Target, how: Use, call: &Call) -> Option<Verdict> {
        let around = Surroundings::of(call);
        let named = PathBuf::from(target.path().to_string_lossy().trim_end_matches('*'));
        let mut paths = target.files();
        paths.extend(paths.iter().map(|path| around.resolve(path)).collect::<Vec<_>>());
        paths.insert(0, named);
        paths.dedup();
        let mut paths = paths.into_iter().filter(|path| !around.is_excluded(&self.exclude, path));
        paths.find_map(|path| {
            let Some(kind) = self.kind(&path, &around, call) else { return self.confine(&path, &around).filter(|_| how == Use::Write) };
            let path = around.show(&path);
            Some(match how {
                Use::Read => Verdict::deny(format!(
                    "{path} is {kind}. Read or copied, its secrets end up in the conversation or beyond. Read a template such \
                     as `.env.example` for the names, or let the program load the file itself, as with `--env-file`."
                )),
                Use::Source => Verdict::ask(format!("{path} is {kind}. This gives its secrets to every program that follows.")),
                Use::Write => Verdict::deny(format!(
                    "{path} is {kind}, and its values may exist nowhere else. Change the template, if there is one, and tell \
                     the user what to set."
                )),
            })
        })
    }

    fn kind(&self, path: &Path, around: &Surroundings, call: &Call) -> Option<&'static str> {
        if !self.options.patterns.is_empty() && around.matches(&self.options.patterns, path) {
            return Some("protected in this project");
        }
        SecretFile::of(path, false)?;
        let is_in_project = around.in_project(path).is_some();
        match SecretFile::of(path, is_in_project)? {
            // Such as a virtual environment called `.env`.
            _ if is_in_project && path.is_dir() => None,
            SecretFile::Environment => (!repository::is_tracked(path)).then_some("an environment file"),
            SecretFile::PrivateKey => Some("a private key"),
            SecretFile::RegistrySettings if is_in_project && holds_only_settings(path, call) => None,
            SecretFile::RegistrySettings | SecretFile::CredentialStore => Some("a store of credentials"),
        }
    }

    fn confine(&self, path: &Path, around: &Surroundings) -> Option<Verdict> {
        let writable = &self.options.writable;
        let is_scratch =
            || is_device(path) || (around.in_project(path).is_none() && around.in_temporary(path).is_some());
        if writable.is_empty() || around.matches(writable, path) || is_scratch() {
            None
        } else if path.is_absolute() {
            Some(Verdict::deny(format!(
                "{} is outside the paths that may be written in this project. If it must change, ask the user.",
                around.show(path)
            )))
        } else {
            Some(Verdict::ask(
                "Only some paths may be written in this project, and this one is not known beforehand. Write it out.",
            ))
        }
    }
}

/// Whether a copy of a template makes a new file. A test for the file in the same command is taken to guard the copy.
fn starts_from_template(source: &Path, target: &Target, keep_existing: bool, call: &Call) -> bool {
    let is_tested = || {
        let mut tests = call.action.commands().iter().filter(|command| matches!(command.program(), "test" | "["));
        tests.any(|test| test.arguments().iter().any(|word: &Word| test.target(word).path() == target.path()))
    };
    source.file_name().is_some_and(|name| is_template(&name.to_string_lossy()))
        && SecretFile::of(target.path(), true) == Some(SecretFile::Environment)
        && (keep_existing || !target.path().exists() || is_tested())
}

/// Whether an `.npmrc` has no login in it, now or after this call.
fn holds_only_settings(path: &Path, call: &Call) -> bool {
    let is_setting = |line: &str| match line.split_once('=') {
        Some((key, value)) => {
            value.contains("${") || !(key.contains("_auth") || key.contains("password") || value.contains('@'))
        }
        None => line.trim().is_empty() || line.starts_with(['#', ';']),
    };
    let before = Disk.read(path).ok().map(|bytes| decode(&bytes).into_owned());
    let after = call.action.changes().read_after(path).ok();
    (before.is_some() || after.is_some()) && before.iter().chain(&after).all(|text| text.lines().all(is_setting))
}
