//! Numbered plans: `CLAUDE/Plan/00001-name/PLAN.md`.

use std::path::{Path, PathBuf};

use hooks_analyzer::shell::{Command, Script};
use hooks_analyzer::{Change, Level};

use crate::action::{FILE_CHANGES, SHELL_COMMANDS};
use crate::files;
use crate::handler::Call;
use crate::handlers::house::shell::commands;
use crate::handlers::house::support::text::{self, Pattern, pattern};
use crate::handlers::house::support::{HOUSE_RULE, advise, plain};
use crate::registry::{Build, Meta};
use crate::verdict::Verdict;

const PLANNING: Meta = Meta { events: FILE_CHANGES, tags: &["workflow", "planning", "advisory"], ..HOUSE_RULE };

pub static PLAN_WORKFLOW: Meta = Meta {
    name: "plan_workflow",
    summary: "Tells the agent how a plan is laid out when it writes one.",
    priority: 45,
    build: Build::Handler(|_| plain(layout)),
    ..PLANNING
};

pub static PLAN_NUMBER_HELPER: Meta = Meta {
    name: "plan_number_helper",
    summary: "Answers a shell command that hunts for the last plan number with the next one.",
    events: SHELL_COMMANDS,
    priority: 30,
    level: Level::Deny,
    build: Build::Handler(|_| plain(number_hunt)),
    ..PLANNING
};

pub static VALIDATE_PLAN_NUMBER: Meta = Meta {
    name: "validate_plan_number",
    summary: "Tells the agent when a new plan's folder does not have the next number.",
    priority: 30,
    build: Build::Handler(|_| plain(wrong_number)),
    ..PLANNING
};

pub static PLAN_COMPLETION_ADVISOR: Meta = Meta {
    name: "plan_completion_advisor",
    summary: "Tells the agent to move a plan to `Completed/` when it marks it complete.",
    build: Build::Handler(|_| plain(completion)),
    ..PLANNING
};

/// The plan directory of the checkout that the session is in.
pub struct Shelf {
    pub root: PathBuf,
    pub directory: PathBuf,
}

impl Shelf {
    pub fn of(call: &Call) -> Self {
        let root = call.action.checkout();
        Self { directory: root.join(&call.pipeline.config.plans.directory), root: root.to_owned() }
    }

    /// The plans in order, with those in unnumbered subfolders such as `Completed`.
    pub fn folders(&self) -> Vec<(u32, PathBuf)> {
        let below = |directory: &Path| files::entries(directory).filter(|path| path.is_dir());
        let numbered = |path: PathBuf| Some((plan_number(path.file_name()?.to_str()?)?, path));
        let mut folders = Vec::new();
        for path in below(&self.directory) {
            match numbered(path.clone()) {
                Some(plan) => folders.push(plan),
                None => folders.extend(below(&path).filter_map(numbered)),
            }
        }
        folders.sort();
        folders
    }

    pub fn next_number(&self) -> u32 {
        self.folders().last().map_or(1, |(highest, _)| highest + 1)
    }
}

/// The letter after the hyphen tells a plan from a date.
fn plan_number(folder: &str) -> Option<u32> {
    let (number, name) = folder.split_once('-')?;
    (number.len() <= 5 && name.starts_with(char::is_alphabetic)).then(|| number.parse().ok())?
}

/// Each `PLAN.md` that the call writes, with the path of its folder below the plan directory.
fn written_plans<'a>(call: &Call<'a>) -> impl Iterator<Item = (&'a Change<'a>, &'a str)> {
    call.action.changes().changes.iter().filter(|change| !change.after.is_absent()).filter_map(|change| {
        let below = change.place.relative.strip_prefix(&call.pipeline.config.plans.directory)?.strip_prefix('/')?;
        let (folder, name) = below.rsplit_once('/')?;
        name.eq_ignore_ascii_case("PLAN.md").then_some((change, folder))
    })
}

fn layout(call: &Call) -> Option<Verdict> {
    let (change, _) = written_plans(call).find(|(change, _)| change.renamed_from.is_none())?;
    if call.event.tool_name()?.ends_with("Edit") && !change.before().is_absent() {
        return None;
    }
    let guide = &call.pipeline.config.plans.workflow_docs;
    let pointer =
        if change.place.root.join(guide).is_file() { format!(" {guide} has the rest.") } else { String::new() };
    Some(advise(format!(
        "A plan here is split into phases and states its success criteria. Mark each task ⬜ (not started), \
         🔄 (in progress) or ✅ (done), and keep the marks current as you work.{pointer}"
    )))
}

fn completion(call: &Call) -> Option<Verdict> {
    static COMPLETE: Pattern = pattern!(r"(?i)\*\*status(?:\*\*:|:\*\*)[^a-z\n]*completed?\b");
    let is_completed = |change| !text::added_prose(change, |line| COMPLETE.is_match(line)).is_empty();
    let (_, folder) = written_plans(call).find(|(change, folder)| !folder.contains('/') && is_completed(change))?;
    let plans = &call.pipeline.config.plans.directory;
    let paths = shlex::try_join([format!("{plans}/{folder}").as_str(), &format!("{plans}/Completed/")]).ok()?;
    Some(advise(format!(
        "This plan is complete. Move it with `git mv {paths}`, and update {plans}/README.md to match."
    )))
}

fn wrong_number(call: &Call) -> Option<Verdict> {
    let is_written = |change: &&Change| !change.after.is_absent() && change.renamed_from.is_none();
    let changes = call.action.changes().changes.iter().filter(is_written);
    let mut paths: Vec<PathBuf> = changes.map(|change| change.place.path.clone()).collect();
    for command in commands(call).filter(|command| command.program() == "mkdir") {
        paths.extend(command.options().operands.iter().map(|word| command.target(word).path().to_owned()));
    }
    let plans = &call.pipeline.config.plans.directory;
    paths.retain(|path| path.to_string_lossy().contains(plans));
    let shelf = (!paths.is_empty()).then(|| Shelf::of(call))?;
    let (folder, number) = paths.iter().find_map(|path| {
        let plural = shelf.root.join(format!("{plans}s"));
        let directory = [&shelf.directory, &plural].into_iter().find(|directory| path.starts_with(directory))?;
        let folder = path.strip_prefix(directory).ok()?.iter().next()?.to_str()?;
        let is_new_folder = !directory.join(folder).exists() && !text::has_extension(folder, "md");
        Some((folder, plan_number(folder).filter(|_| is_new_folder)?))
    })?;
    let next = shelf.next_number();
    (number != next)
        .then(|| advise(format!("{folder} does not have the next plan number, which is {next:05}. Use that.")))
}

fn number_hunt(call: &Call) -> Option<Verdict> {
    let script = call.action.script().filter(|_| call.pipeline.config.plans.enabled)?;
    let is_listing = |command: &Command| matches!(command.program(), "ls" | "find" | "echo" | "printf");
    let shelf = script.commands.iter().any(is_listing).then(|| Shelf::of(call))?;
    let mut listings = script.commands.iter().enumerate().filter(|(_, command)| is_listing(command));
    listings.any(|(index, command)| hunts(script, index, command, &shelf.directory)).then(|| {
        let (plans, next) = (&call.pipeline.config.plans.directory, shelf.next_number());
        Verdict::deny(format!(
            "The next plan number is {next:05}, counting archived plans too. Create {plans}/{next:05}-NAME/."
        ))
    })
}

/// Whether the command lists the plan folders for their numbers, and not to find one plan or to read it.
fn hunts(script: &Script, index: usize, listing: &Command, plans: &Path) -> bool {
    let is_number_glob = |text: &str| {
        let rest = text.replace("[0-9]", "");
        text.contains(['*', '?', '[']) && rest.chars().all(|letter| letter.is_ascii_digit() || "*?-".contains(letter))
    };
    let words = listing.arguments().iter().filter(|word| !word.as_str().starts_with('-'));
    let mut targets: Vec<PathBuf> = words.map(|word| listing.target(word).path().to_owned()).collect();
    if targets.is_empty() && listing.program() == "ls" {
        targets.extend(listing.directory().map(Path::to_owned));
    }
    let globs_folders = |path: &PathBuf| {
        path.parent() == Some(plans) && path.file_name().and_then(|name| name.to_str()).is_some_and(is_number_glob)
    };
    if targets.iter().any(globs_folders) && listing.program() != "find" {
        return true;
    }
    if !targets.iter().any(|path| path == plans) || !matches!(listing.program(), "ls" | "find") {
        return false;
    }
    let mut stages = vec![index];
    for (later, command) in script.commands.iter().enumerate().skip(index + 1) {
        if stages.last().is_some_and(|last| command.fed_by.contains(last)) {
            stages.push(later);
        }
    }
    let has_word =
        |command: &Command, wanted: &dyn Fn(&str) -> bool| command.arguments().iter().any(|word| wanted(word.as_str()));
    let seeks_text = has_word(listing, &|word| word.ends_with(".md") || word == "-exec");
    !seeks_text
        && stages.into_iter().map(|stage| &script.commands[stage]).any(|command| match command.program() {
            "tail" => true,
            "head" => listing.program() == "ls" && listing.options().has_any("r reverse"),
            "sort" => command.options().has_any("r reverse"),
            "grep" | "egrep" | "rg" => {
                has_word(command, &|word| ["0-9", "\\d", "[:digit:]"].iter().any(|digit| word.contains(digit)))
            }
            "find" => has_word(command, &|word| word.starts_with(['[', '0']) && is_number_glob(word)),
            _ => false,
        })
}
