//! Which suppressions a project stops, and which it leaves to the user.

use hooks_languages::{Category, Scope, Source, Suppression};
use schemars::JsonSchema;
use serde::Deserialize;

use super::comparison::Addition;
use super::matching::rule_covers;
use crate::{Globs, Level, Route};

#[derive(Debug, Deserialize, JsonSchema)]
#[serde(default)]
pub struct Policy {
    /// The kinds of suppression to stop. The default leaves out `format` and `test-conditional`.
    pub(super) categories: Vec<Category>,
    /// What happens to one that covers a line or item, names its rules and gives a reason.
    pub(super) justified: Justified,
    /// Suppressions that always pass.
    allow: Vec<Allowance>,
}

#[derive(Clone, Copy, Debug, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub(super) enum Justified {
    Ask,
    Deny,
    Pass,
}

/// A key that is left out matches everything.
#[derive(Debug, Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
struct Allowance {
    tool: Option<String>,
    rules: Vec<String>,
    paths: Globs,
}

impl Default for Policy {
    fn default() -> Self {
        use Category::*;
        Self {
            categories: vec![Lint, Type, Security, Coverage, TestSkip, TestFocus],
            justified: Justified::Ask,
            allow: Vec::new(),
        }
    }
}

impl Policy {
    /// Every rule that the change silences anew must be allowed. Allowing a rule never allows a blanket directive.
    pub(super) fn allows(&self, addition: &Addition, path: &str) -> bool {
        let applies = |entry: &&Allowance| {
            entry.tool.as_ref().is_none_or(|name| addition.suppression.tool.is_named(name))
                && (entry.paths.is_empty() || entry.paths.matches(path))
        };
        let entries = || self.allow.iter().filter(applies);
        let is_allowed =
            |rule: &String| entries().flat_map(|entry| &entry.rules).any(|allowed| rule_covers(allowed, rule));
        entries().any(|entry| entry.rules.is_empty())
            || !addition.rules.is_empty() && addition.rules.iter().all(is_allowed)
    }
}

impl Justified {
    pub fn level(self) -> Option<Level> {
        match self {
            Self::Ask => Some(Level::Ask),
            Self::Deny => Some(Level::Deny),
            Self::Pass => None,
        }
    }

    /// What to tell an agent whose suppression lacks only a reason.
    pub fn offer(self, route: Route) -> Option<&'static str> {
        match self {
            Self::Ask if route == Route::Hook => {
                Some("If it cannot be avoided, give the reason in a comment beside it, and the user will be asked.")
            }
            Self::Ask | Self::Pass => Some("If it cannot be avoided, give the reason in a comment beside it."),
            Self::Deny => None,
        }
    }
}

/// All that "justified" asks for, but the reason.
pub(super) fn is_narrow(source: &Source, suppression: &Suppression) -> bool {
    let is_small = match (suppression.scope, source.outline()) {
        (Scope::Line | Scope::Item, _) => true,
        // A pair of pragmas round one line is the narrowest form that C# has.
        (Scope::Region, Some(outline)) => {
            let covered = source.covered(suppression);
            covered.end < outline.text.len() && outline.is_on_one_line(outline.trim(covered))
        }
        _ => false,
    };
    let names_rules = !suppression.rules.is_empty() || !suppression.tool.has_rules;
    is_small && names_rules && !matches!(suppression.category, Category::TestSkip | Category::TestFocus)
}

/// In a test, `@ts-expect-error` asserts that a line does not compile.
pub(super) fn is_type_assertion(source: &Source, suppression: &Suppression) -> bool {
    source.code()[suppression.directive.clone()].contains("@ts-expect-error") && source.is_test_side()
}
