//! Where new Markdown files may go.

use std::path::Path;

use hooks_analyzer::{Change, Level, Place};
use regex::{Regex, RegexBuilder};
use schemars::JsonSchema;
use serde::Deserialize;

use super::plans::Shelf;
use crate::action::FILE_CHANGES;
use crate::config::Setup;
use crate::files;
use crate::handler::{Call, Handler};
use crate::handlers::house::support::{HOUSE_RULE, client_setting, read_text, text};
use crate::registry::{self, Build, Meta};
use crate::verdict::{Decision, Verdict};

const USUAL_DIRECTORIES: [&str; 5] = ["CLAUDE/", "docs/", "untracked/", "RELEASES/", "eslint-rules/"];
const ARCHIVES: [&str; 3] = ["Completed", "Cancelled", "Archive"];

pub static MARKDOWN_ORGANIZATION: Meta = Meta {
    name: "markdown_organization",
    summary: "Refuses a new Markdown file outside the allowed places, and files a loose plan in a numbered folder.",
    events: FILE_CHANGES,
    priority: 35,
    tags: &["workflow", "markdown", "ec-specific", "blocking", "planning"],
    level: Level::Deny,
    options: registry::options::<Options>,
    build: Build::Handler(Placement::build),
    ..HOUSE_RULE
};

#[derive(Default, Deserialize, JsonSchema)]
#[serde(default)]
struct Options {
    /// Regular expressions for the start of the path, in place of `CLAUDE/`, `docs/`, `untracked/`, `RELEASES/` and `eslint-rules/`.
    allowed_markdown_paths: Option<Vec<String>>,
    /// Regular expressions for directories, such as `packages/[^/]+`, in which the rules start afresh.
    monorepo_subproject_patterns: Vec<String>,
}

struct Placement {
    allowed: Option<Vec<Regex>>,
    subprojects: Vec<Regex>,
    places: String,
    /// With `mode: warn` or `ask` the write may go ahead, and so no plan is filed in its place.
    files_plans: bool,
}

impl Placement {
    fn build(setup: &mut Setup) -> Box<dyn Handler> {
        let options: Options = setup.options();
        let files_plans = setup.config.plans.enabled && setup.mode().apply(Level::Deny) == Level::Deny;
        let mut compile = |key: &str, sources: &[String], end: &str| -> Vec<Regex> {
            let build = |source: &String| {
                let source = if end.is_empty() { source } else { source.trim_end_matches('/') };
                RegexBuilder::new(&format!("^(?:{source}){end}")).case_insensitive(true).build()
            };
            sources.iter().filter_map(|source| build(source).map_err(|error| setup.report(key, error)).ok()).collect()
        };
        Box::new(Self {
            allowed: options.allowed_markdown_paths.as_ref().map(|list| compile("allowed_markdown_paths", list, "")),
            subprojects: compile("monorepo_subproject_patterns", &options.monorepo_subproject_patterns, "/"),
            places: options.allowed_markdown_paths.map_or_else(|| USUAL_DIRECTORIES.join(", "), |list| list.join(", ")),
            files_plans,
        })
    }

    fn fault(&self, path: &str, plans: &str) -> Option<String> {
        let inner = self.inside_subproject(path);
        if is_always_allowed(inner) {
            return None;
        }
        if let Some(below) = inner.strip_prefix(plans).and_then(|rest| rest.strip_prefix('/')) {
            let (folders, _) = below.rsplit_once('/')?;
            let folder = folders.split('/').find(|part| !ARCHIVES.contains(part))?;
            let is_numbered =
                folder.split_once('-').is_some_and(|(number, _)| number.len() >= 3 && number.parse::<u64>().is_ok());
            return (!is_numbered)
                .then(|| format!("A plan's folder begins with its number, as in {plans}/00001-{folder}/."));
        }
        let is_allowed = match &self.allowed {
            Some(patterns) => patterns.iter().any(|pattern| pattern.is_match(inner) || pattern.is_match(path)),
            None => USUAL_DIRECTORIES
                .iter()
                .any(|usual| inner.get(..usual.len()).is_some_and(|start| start.eq_ignore_ascii_case(usual))),
        };
        (!is_allowed).then(|| {
            format!(
                "{path} is not a place for a new Markdown file. Add to an existing page, or put it in: {}",
                self.places
            )
        })
    }

    fn inside_subproject<'a>(&self, path: &'a str) -> &'a str {
        let path =
            self.subprojects.iter().find_map(|pattern| pattern.find(path)).map_or(path, |hit| &path[hit.end()..]);
        // A package is `vendor/owner/name`, `node_modules/@owner/name` or `node_modules/name`.
        let depth = match path.split_once('/') {
            Some(("node_modules", rest)) if !rest.starts_with('@') => 2,
            Some(("node_modules" | "vendor", _)) => 3,
            _ => 0,
        };
        path.splitn(depth + 1, '/').nth(depth).unwrap_or(path)
    }

    /// The name of the plan, if this is one that lies in no folder of its own.
    fn loose_plan(&self, call: &Call, place: &Place) -> Option<String> {
        let directory =
            place.path.parent().filter(|_| self.files_plans && text::has_extension(place.file_name(), "md"))?;
        let is_loose =
            directory == place.root.join(&call.pipeline.config.plans.directory) || directory.ends_with(".claude/plans");
        let name = text::slug(place.path.file_stem()?.to_str()?);
        (is_loose && !name.is_empty() && !is_always_allowed(place.file_name())).then_some(name)
    }

    /// The hook has the plan's text in hand, so it saves it where it belongs and refuses the write.
    fn file_plan(&self, call: &Call, change: &Change, name: &str) -> Option<Verdict> {
        let (plans, text) = (&call.pipeline.config.plans, change.after.source()?.text());
        let shelf = Shelf::of(call);
        let mut filed =
            shelf.folders().into_iter().filter(|(_, folder)| folder.to_string_lossy().ends_with(&format!("-{name}")));
        let is_edit = call.event.tool_name().is_some_and(|tool| tool.ends_with("Edit"));
        if is_edit {
            _ = files::replace(&filed.next_back()?.1.join("PLAN.md"), text.as_bytes());
            return None;
        }
        let setting = client_setting(call, "plansDirectory").unwrap_or_default();
        if plans.enforce_claude_code_sync
            && setting.as_str().map(|path| shelf.root.join(path)) != Some(shelf.directory.clone())
        {
            return Some(Verdict::deny(format!(
                "The plan was not saved. Ask the user to set \"plansDirectory\": \"./{}\" in .claude/settings.json.",
                plans.directory
            )));
        }
        let same =
            filed.map(|(_, folder)| folder.join("PLAN.md")).find(|plan| read_text(plan).as_deref() == Some(text));
        let path = same.unwrap_or_else(|| shelf.directory.join(format!("{:05}-{name}/PLAN.md", shelf.next_number())));
        let shown = path.strip_prefix(&shelf.root).unwrap_or(&path).display();
        Some(Verdict::deny(match files::replace(&path, text.as_bytes()) {
            Ok(()) => format!(
                "Your plan is saved as {shown}, so do not write it again. Work on that file, and rename its folder if \
                 the name does not say what the plan is for. Keep the number."
            ),
            Err(error) => format!("Plans go in numbered folders, but {shown} could not be written: {error}."),
        }))
    }
}

impl Handler for Placement {
    fn handle(&self, call: &Call) -> Verdict {
        let is_subject = |change: &&Change| {
            text::has_extension(change.place.file_name(), "md")
                && change.place.root != Path::new("/")
                && !change.after.is_absent()
                && change.place.path.symlink_metadata().is_err()
                && self.loose_plan(call, &change.place).is_none()
        };
        let new_pages = call.action.changes().changes.iter().filter(is_subject);
        let plans = &call.pipeline.config.plans.directory;
        new_pages.filter_map(|change| self.fault(&change.place.relative, plans)).map(Verdict::deny).collect()
    }

    /// Text that another handler stops is not saved.
    fn follow_up(&self, call: &Call, verdict: &Verdict) -> Verdict {
        let changes = call.action.changes();
        if verdict.decision() > Some(Decision::Approve) {
            return Verdict::default();
        }
        let plans = changes.changes.iter().filter_map(|change| Some((change, self.loose_plan(call, &change.place)?)));
        plans.filter_map(|(change, name)| self.file_plan(call, change, &name)).collect()
    }
}

fn is_always_allowed(path: &str) -> bool {
    let name = path.rsplit('/').next().unwrap_or_default();
    ["CLAUDE.md", "CLAUDE.local.md", "README.md", "CHANGELOG.md"].iter().any(|usual| usual.eq_ignore_ascii_case(name))
        || [".claude/commands/", ".claude/agents/", ".claude/rules/", ".claude/agent-memory/"]
            .iter()
            .any(|usual| path.starts_with(usual))
        || path.starts_with(".claude/projects/") && path.contains("/memory/")
        || path.starts_with(".claude/skills/") && name.eq_ignore_ascii_case("SKILL.md")
        || path.starts_with("src/pages/") && (name.ends_with("-research.md") || name.ends_with("-rules.md"))
        || path.starts_with("src/pages/articles/") && name.starts_with("article-")
}
