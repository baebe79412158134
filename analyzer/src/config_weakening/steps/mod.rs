//! Checks that CI, package scripts and pre-commit run, and whether each can still fail the run.

mod commands;

use std::cell::OnceCell;
use std::path::Path;

use serde_json::Value;

use self::commands::{Check, Kind};
use super::formats::{Format, fields, members, scalar, strings};
use super::keys::matches_name;
use super::{ConfigChange, Loosening};

/// Keys of a CI step that hold shell commands.
const COMMAND_KEYS: &str = "run|script|before_script|command|commands|bash|pwsh";

/// Settings that keep a step, or a job's steps, from failing the run.
const TOLERANCES: &[(&str, &str)] = &[
    ("continue-on-error|continueOnError|allow_failure", "true|yes"),
    ("if|condition|enabled", "false|0|false&&*|*&&false"),
    ("when", "never|manual"),
];

/// Flags whose number is a limit, and whether a higher one is laxer.
const LIMITS: &[(&str, bool)] = &[("--max-warnings", true), ("--cov-fail-under", false), ("--fail-under", false)];

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Dialect {
    Pipeline,
    Scripts,
    PreCommit,
}

impl Dialect {
    pub fn of(path: &Path) -> Option<Self> {
        let name = path.file_name()?.to_str()?;
        let is_in = |folder| path.starts_with(folder);
        let pipelines = "*.gitlab-ci.yml|.gitlab-ci.yaml|.travis.yml|azure-pipelines.y*ml|bitbucket-pipelines.yml";
        let folders = [".github/workflows", ".github/actions", ".gitlab/ci", ".circleci"];
        match name {
            "package.json" | "composer.json" => Some(Self::Scripts),
            ".pre-commit-config.yaml" | ".pre-commit-config.yml" => Some(Self::PreCommit),
            _ if matches_name(pipelines, name) => Some(Self::Pipeline),
            _ => (matches_name("*.yml|*.yaml", name) && folders.into_iter().any(is_in)).then_some(Self::Pipeline),
        }
    }

    fn name(self) -> &'static str {
        match self {
            Self::Pipeline => "CI",
            Self::Scripts => "package scripts",
            Self::PreCommit => "pre-commit",
        }
    }

    fn checks(self, text: Option<&str>) -> Option<Vec<Check>> {
        let format = if matches!(self, Self::Scripts) { Format::Json } else { Format::Yaml };
        let document = text.map_or(Some(Value::Null), |text| format.parse(text).ok())?;
        Some(match self {
            Self::Pipeline => pipeline(&document),
            Self::Scripts => scripts(&document),
            Self::PreCommit => hooks(&document),
        })
    }
}

pub(super) fn loosenings(change: ConfigChange) -> Option<Vec<Loosening>> {
    let dialect = Dialect::of(change.path)?;
    // The scripts go when their package does.
    if matches!(dialect, Dialect::Scripts) && change.after.is_none() {
        return None;
    }
    let before = dialect.checks(change.before)?;
    let after = dialect.checks(change.after)?;
    let elsewhere = OnceCell::new();
    let with_other_files = || {
        let others =
            change.also_changed.iter().filter(|path| **path != change.path && Dialect::of(path) == Some(dialect));
        let others = others.filter_map(|path| dialect.checks((change.read_after)(path).as_deref())).flatten();
        others.filter(|_| dialect == Dialect::Pipeline).chain(after.iter().cloned()).collect::<Vec<_>>()
    };
    let mut found = Vec::new();
    for (old, new) in pair(&before, &after).into_iter().filter(|(old, _)| old.tolerance.is_none()) {
        let steps = match new {
            Some(new) => weakened(old, new),
            None if is_run_elsewhere(old, &before, elsewhere.get_or_init(with_other_files)) => Vec::new(),
            None => vec![("run".to_owned(), "removed".to_owned())],
        };
        let shown = new.unwrap_or(old);
        found.extend(steps.into_iter().map(|(from, to)| Loosening {
            tool: dialect.name(),
            key: old.command(),
            scope: Some(shown.place.clone()).filter(|place| !place.is_empty()),
            old: from,
            new: to,
            landmarks: [shown.place.clone()].into_iter().chain(shown.words.first().cloned()).collect(),
        }));
    }
    Some(found)
}

/// Gives each old check the new one that is most like it.
fn pair<'a>(before: &'a [Check], after: &'a [Check]) -> Vec<(&'a Check, Option<&'a Check>)> {
    let likenesses: [fn(&Check, &Check) -> bool; 6] = [
        |old, new| old == new,
        |old, new| old.words == new.words && old.place == new.place,
        |old, new| old.words == new.words && old.tolerance == new.tolerance,
        |old, new| old.words.first() == new.words.first() && old.kind == new.kind && old.place == new.place,
        |old, new| old.kind == new.kind && new.tolerance.is_none(),
        |old, new| old.kind == new.kind,
    ];
    let mut pairs: Vec<_> = before.iter().map(|old| (old, None)).collect();
    let mut unpaired: Vec<_> = after.iter().collect();
    for is_like in likenesses {
        for (old, partner) in pairs.iter_mut().filter(|(_, partner)| partner.is_none()) {
            *partner = unpaired.iter().position(|new| is_like(old, new)).map(|index| unpaired.remove(index));
        }
    }
    pairs
}

/// Jobs get merged into a matrix, and commands get gathered into a script or spelt out again.
fn is_run_elsewhere(old: &Check, before: &[Check], after: &[Check]) -> bool {
    after.iter().filter(|new| new.tolerance.is_none()).any(|new| {
        let is_fresh = || before.iter().all(|known| known.words != new.words);
        let is_same_program = new.kind == old.kind && new.words.first() == old.words.first();
        let may_include = new.kind == Kind::Any || old.kind == Kind::Any || is_same_program;
        new.words == old.words || (may_include && is_fresh())
    })
}

fn weakened(old: &Check, new: &Check) -> Vec<(String, String)> {
    let mut steps = Vec::new();
    if let Some(tolerance) = &new.tolerance {
        steps.push(("failing the run".to_owned(), format!("`{tolerance}`")));
    }
    // Another program, or a script, may take its limits from elsewhere.
    if old.words.first() != new.words.first() {
        return steps;
    }
    for &(flag, higher_is_laxer) in LIMITS {
        let [from, to] =
            [old, new].map(|check| check.argument(flag)?.parse::<f64>().ok().filter(|limit| *limit >= 0.0));
        let Some(from) = from else { continue };
        if to.is_none_or(|to| to != from && (to > from) == higher_is_laxer) {
            steps.push((format!("`{flag} {from}`"), to.map_or("no limit".to_owned(), |to| format!("`{flag} {to}`"))));
        }
    }
    let denies_warnings = |check: &Check| matches_name("*-Dwarnings*|*--denywarnings*", &check.words.concat());
    if denies_warnings(old) && !denies_warnings(new) {
        steps.push(("`-D warnings`".to_owned(), "allowing warnings".to_owned()));
    }
    if [old, new].map(|check| check.words.iter().any(|word| word == "--passWithNoTests")) == [false, true] {
        steps.push(("needing tests".to_owned(), "`--passWithNoTests`".to_owned()));
    }
    steps
}

fn pipeline(document: &Value) -> Vec<Check> {
    let mut checks = Vec::new();
    let jobs = document.get("jobs").filter(|jobs| jobs.is_object()).unwrap_or(document);
    // GitLab runs no job whose name starts with a dot; other jobs take its keys with `extends`.
    for (name, job) in fields(jobs).filter(|(name, _)| !name.starts_with('.')) {
        let mut job = job.clone();
        let mut templates = strings(&job["extends"]);
        for _ in 0..16 {
            let Some((template, own)) = templates.pop().map(|name| &jobs[name]).zip(job.as_object_mut()) else { break };
            for (key, value) in fields(template) {
                own.entry(key).or_insert_with(|| value.clone());
            }
            templates.extend(strings(&template["extends"]));
        }
        walk(name, &job, name, None, &mut checks);
    }
    checks
}

fn walk(key: &str, node: &Value, job: &str, inherited: Option<&str>, checks: &mut Vec<Check>) {
    match node {
        Value::Array(steps) => steps.iter().for_each(|step| walk(key, step, job, inherited, checks)),
        Value::Object(_) => {
            let own = tolerance(node);
            let tolerance = own.as_deref().or(inherited);
            fields(node).for_each(|(key, value)| walk(key, value, job, tolerance, checks));
        }
        Value::String(text) => {
            let found = match key {
                "uses" => commands::in_action(text).into_iter().collect(),
                _ if matches_name(COMMAND_KEYS, key) => commands::in_shell(text),
                _ => Vec::new(),
            };
            checks.extend(found.into_iter().map(|check| check.placed(job, inherited)));
        }
        _ => {}
    }
}

fn tolerance(step: &Value) -> Option<String> {
    fields(step).find_map(|(key, value)| {
        let (_, lax) = TOLERANCES.iter().find(|(keys, _)| matches_name(keys, key))?;
        // Nearly every checker fails with 1.
        if strings(&value["exit_codes"]).iter().any(|code| code == "1") {
            return Some(format!("{key}: exit code 1"));
        }
        let text = scalar(value)?;
        let bare = text.replace(' ', "");
        matches_name(lax, bare.trim_start_matches("${{").trim_end_matches("}}")).then(|| format!("{key}: {text}"))
    })
}

fn scripts(package: &Value) -> Vec<Check> {
    let scripts = fields(&package["scripts"]).filter(|(name, _)| !commands::is_interactive(name));
    let found = scripts.flat_map(|(name, script)| {
        commands::in_shell(&strings(script).join("\n")).into_iter().map(|check| check.placed(name, None))
    });
    found.collect()
}

fn hooks(config: &Value) -> Vec<Check> {
    let hooks = members(&config["repos"]).iter().flat_map(|repo| members(&repo["hooks"]));
    let found = hooks.flat_map(|hook| {
        let id = hook["id"].as_str().unwrap_or_default();
        let program = hook["entry"].as_str().unwrap_or(id);
        let is_manual = strings(hook.get("stages").unwrap_or(&config["default_stages"])) == ["manual"];
        let checks = commands::in_shell(&format!("{program} {}", strings(&hook["args"]).join(" ")));
        checks.into_iter().map(move |check| check.placed(id, is_manual.then_some("stages: [manual]")))
    });
    found.collect()
}
