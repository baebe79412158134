//! The keys that a page must declare at its top.

use hooks_analyzer::{Globs, Level};
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::Value;

use crate::config::{self, Words};
use crate::handler::Call;
use crate::handlers::house::support::{AFTER_WRITE, Configured, configured, read_text, text};
use crate::registry::Meta;
use crate::verdict::Verdict;

pub static FRONT_MATTER_CHECK: Meta = Meta {
    name: "front_matter_check",
    summary: "Tells the agent to add the front matter that a written page lacks.",
    events: AFTER_WRITE,
    priority: 28,
    tags: &["recipe", "markdown", "validation"],
    level: Level::Deny,
    ..configured::<FrontMatter>()
};

#[derive(Deserialize, JsonSchema)]
#[serde(default)]
struct FrontMatter {
    /// The pages that need it. Without this, Markdown under `docs/` and `content/`, except `README.md`.
    files: Globs,
    /// The keys that must have a value.
    required: Words,
}

impl Default for FrontMatter {
    fn default() -> Self {
        Self { files: Globs::default(), required: Words::Many(vec!["title".to_owned()]) }
    }
}

impl Configured for FrontMatter {
    fn judge(&self, call: &Call) -> Option<Verdict> {
        let place = call.action.target()?;
        let is_usual_page = text::has_extension(place.file_name(), "md mdx markdown")
            && place.file_name() != "README.md"
            && place.relative.split('/').any(|part| matches!(part, "docs" | "content"));
        let needs_it = if self.files.is_empty() { is_usual_page } else { self.files.matches(&place.relative) };
        let page = needs_it.then(|| read_text(&place.path))??;
        let fields = match parse(&page) {
            Ok(fields) => fields,
            Err(cause) => {
                return Some(Verdict::deny(format!("The front matter of {} does not parse: {cause}", place.relative)));
            }
        };
        let missing: Vec<_> =
            self.required.as_slice().iter().filter(|key| fields[key].is_null() || fields[key] == "").collect();
        (!missing.is_empty()).then(|| {
            let keys = text::list(&missing, 20, ", ");
            Verdict::deny(format!(
                "{} needs front matter, between `---` lines at its top, with: {keys}.",
                place.relative
            ))
        })
    }
}

/// YAML between `---` lines, or TOML between `+++` lines. `Null` if the page has neither.
fn parse(page: &str) -> Result<Value, String> {
    let block = |mark: &str| {
        let mut lines = page.lines().map(str::trim_end);
        lines.next().filter(|first| *first == mark)?;
        Some(lines.clone().take(lines.position(|line| line == mark)?).collect::<Vec<_>>().join("\n"))
    };
    match (block("---"), block("+++")) {
        // The blank line keeps the line numbers in an error right.
        (Some(yaml), _) => config::parse(&format!("\n{yaml}")),
        (_, Some(toml)) => toml::from_str(&toml).map_err(|error| error.message().to_owned()),
        _ => Ok(Value::Null),
    }
}
