//! Path patterns, as config files give them.

use std::borrow::Cow;

use globset::{GlobBuilder, GlobSet};
use schemars::{JsonSchema, Schema, SchemaGenerator};
use serde::Deserialize;

/// Patterns over paths relative to a checkout, read as `.gitignore` reads them: one with no inner `/` matches at any
/// depth, and one that matches a directory takes in all below it.
#[derive(Clone, Debug, Default, Deserialize)]
#[serde(try_from = "Vec<String>")]
pub struct Globs(GlobSet);

impl Globs {
    pub fn matches(&self, relative: &str) -> bool {
        !self.is_empty() && self.0.is_match(relative)
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }
}

impl TryFrom<Vec<String>> for Globs {
    type Error = globset::Error;

    fn try_from(patterns: Vec<String>) -> Result<Self, Self::Error> {
        let mut set = GlobSet::builder();
        for pattern in &patterns {
            let pattern = pattern.trim_end_matches('/');
            let depth = if pattern.contains('/') { "" } else { "**/" };
            let pattern = pattern.trim_start_matches("./").trim_start_matches('/');
            for below in ["", "/**"] {
                set.add(GlobBuilder::new(&format!("{depth}{pattern}{below}")).literal_separator(true).build()?);
            }
        }
        set.build().map(Self)
    }
}

impl JsonSchema for Globs {
    fn schema_name() -> Cow<'static, str> {
        "Globs".into()
    }

    fn inline_schema() -> bool {
        true
    }

    fn json_schema(generator: &mut SchemaGenerator) -> Schema {
        Vec::<String>::json_schema(generator)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn patterns_read_as_in_gitignore() {
        for (pattern, path, expected) in [
            ("*.gen.py", "a/b/x.gen.py", true),
            ("legacy/", "src/legacy/x.py", true),
            ("src/legacy", "src/legacy/a/x.py", true),
            ("src/legacy", "lib/src/legacy/x.py", false),
            ("/x.py", "a/x.py", false),
            ("./src/*.py", "src/x.py", true),
            ("src/*.py", "src/a/x.py", false),
            ("**/__init__.py", "__init__.py", true),
        ] {
            let globs = Globs::try_from(vec![pattern.to_owned()]).unwrap();
            assert_eq!(globs.matches(path), expected, "{pattern} on {path}");
        }
    }
}
