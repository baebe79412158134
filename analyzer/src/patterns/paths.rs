//! Path patterns that are checked at once, and compiled only when they may match.

use std::sync::OnceLock;

use globset::Glob;

use crate::{Globs, Place};

/// Patterns as [`Globs`] reads them. One that starts with `~/` is about the home directory.
#[derive(Default)]
pub struct Paths(Vec<Pattern>);

struct Pattern {
    glob: String,
    is_absolute: bool,
    /// Every path that matches holds this.
    literal: String,
    compiled: OnceLock<Globs>,
}

impl Paths {
    pub fn new(globs: &[String]) -> Result<Self, String> {
        globs.iter().map(|glob| Pattern::new(glob)).collect::<Result<_, _>>().map(Self)
    }

    pub fn matches(&self, place: &Place) -> bool {
        self.0.iter().any(|pattern| {
            if pattern.is_absolute {
                pattern.matches(place.path.to_string_lossy().trim_start_matches('/'))
            } else {
                pattern.matches(&place.relative)
            }
        })
    }
}

impl Pattern {
    fn new(written: &str) -> Result<Self, String> {
        Glob::new(written).map_err(|error| format!("`{written}` is not a glob: {}", error.kind()))?;
        let in_home = written.strip_prefix("~/").zip(std::env::home_dir());
        let is_absolute = in_home.is_some();
        let glob = in_home.map_or_else(
            || written.to_owned(),
            |(rest, home)| format!("{}/{rest}", globset::escape(home.to_string_lossy().trim_end_matches('/'))),
        );
        // Text in a class or an alternation is not required, so the search ends at the first of those.
        let plain = glob.trim_start_matches("./").split(['[', '{', '\\']).next().unwrap_or_default();
        let literal = plain.split(['*', '?']).map(|run| run.trim_matches('/')).max_by_key(|run| run.len());
        Ok(Self { literal: literal.unwrap_or_default().to_owned(), glob, is_absolute, compiled: OnceLock::new() })
    }

    fn matches(&self, path: &str) -> bool {
        let compile = || Globs::try_from(vec![self.glob.clone()]).unwrap_or_default();
        path.contains(&self.literal) && self.compiled.get_or_init(compile).matches(path)
    }
}
