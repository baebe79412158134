//! In-place edits by sed, perl and awk, which no file rule can judge beforehand.

use hooks_analyzer::shell::Effect;
use hooks_analyzer::{Change, Content, Globs};
use schemars::JsonSchema;
use serde::Deserialize;

use super::surroundings::Surroundings;
use super::{each_access, shell_guard};
use crate::action::FILE_CHANGES;
use crate::handler::{Call, Handler, Subscription};
use crate::registry::{Meta, options};
use crate::verdict::Verdict;

pub(super) static META: Meta = Meta {
    options: options::<Options>,
    ..shell_guard("sed_blocker", "Denies in-place edits of project files by sed, perl or awk.", |setup| {
        let is_strict = setup.options::<Options>().blocking_mode == BlockingMode::Strict;
        Box::new(SedBlocker { is_strict, exclude: setup.scope().exclude })
    })
};

#[derive(Default, Deserialize, JsonSchema)]
#[serde(default)]
struct Options {
    /// `strict` also denies adding sed to a shell script.
    blocking_mode: BlockingMode,
}

#[derive(Default, PartialEq, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
enum BlockingMode {
    #[default]
    DirectInvocationOnly,
    Strict,
}

struct SedBlocker {
    is_strict: bool,
    exclude: Globs,
}

impl Handler for SedBlocker {
    fn handle(&self, call: &Call) -> Verdict {
        let mut verdict = each_access(call, |access| {
            if access.effect != Effect::EditInPlace || access.remote {
                return None;
            }
            let around = Surroundings::of(call);
            let (base, is_exact) = (access.target.base(), access.target.exact().is_some());
            let is_unknown = |path: &std::path::Path| !path.is_absolute();
            let place = if is_unknown(&base) { &**access.directory } else { &base };
            let is_inside = is_unknown(place)
                || around.in_project(place).is_some()
                || (!is_exact && access.target.is_found() && around.project.starts_with(place));
            (is_inside && !around.is_excluded(&self.exclude, access.target.path())).then(|| {
                Verdict::deny(
                    "An in-place edit changes files unseen, and a wrong pattern can mangle or empty them without an error. \
                     Use the Edit tool, with `replace_all` for a repeated change.",
                )
            })
        });
        if self.is_strict
            && call
                .action
                .changes()
                .changes
                .iter()
                .any(|change| !self.exclude.matches(&change.place.relative) && adds_sed(change))
        {
            verdict.merge(Verdict::deny("This project does not allow sed in shell scripts. Use another tool, or make the edit with the Edit tool."));
        }
        verdict
    }

    fn subscriptions(&self) -> Option<Vec<Subscription>> {
        self.is_strict.then(|| FILE_CHANGES.to_vec())
    }
}

fn adds_sed(change: &Change) -> bool {
    let uses = |content: &Content| {
        let lines = content.text_or_empty().lines();
        let code = lines.filter(|line| !line.trim_start().starts_with('#')).filter_map(|line| line.split(" #").next());
        let words =
            code.flat_map(|line| line.split(|letter: char| letter.is_whitespace() || "|&;(`/".contains(letter)));
        words.filter(|word| matches!(*word, "sed" | "gsed")).count()
    };
    [".sh", ".bash"].iter().any(|end| change.place.relative.ends_with(end))
        && uses(&change.after) > uses(change.before())
}
