//! The settings of test-first.

use std::collections::BTreeMap;

use hooks_languages::testing::paths;
use regex::Regex;
use schemars::JsonSchema;
use serde::Deserialize;

use crate::Globs;

#[derive(Clone, Default, Deserialize, JsonSchema)]
#[serde(default)]
pub struct Options {
    /// Where a test may lie. Empty means anywhere.
    pub test_locations: Vec<TestLocation>,
    /// Sources to guard although their directory or name exempts them.
    pub include: Globs,
    /// From a source pattern to the pattern of its test. Each `*` or `**` on the right repeats one on the left.
    #[schemars(with = "BTreeMap<String, String>")]
    pub mappings: Mappings,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum TestLocation {
    /// In a tree of tests.
    Separate,
    /// Beside the source.
    Collocated,
    /// In a directory such as `__tests__` beside the source.
    TestSubdir,
}

#[derive(Clone, Default, Deserialize)]
#[serde(try_from = "BTreeMap<String, String>")]
pub struct Mappings(Vec<Mapping>);

#[derive(Clone)]
struct Mapping {
    source: Regex,
    test: Regex,
    /// The test's path, with a group's name in the place of each wildcard.
    template: String,
}

impl Options {
    pub(super) fn allows(&self, location: TestLocation) -> bool {
        self.test_locations.is_empty() || self.test_locations.contains(&location)
    }

    /// Whether `test` lies where a test of `source` may.
    pub(super) fn allows_place(&self, source: &str, test: &str, project: &str) -> bool {
        let (sources, tests) = (paths::directory(source), paths::directory(test));
        match paths::below(tests, sources) {
            Some("") => self.allows(TestLocation::Collocated),
            Some("__tests__" | "tests" | "test" | "spec") => {
                self.allows(TestLocation::TestSubdir) || sources == project && self.allows(TestLocation::Separate)
            }
            _ => self.allows(TestLocation::Separate),
        }
    }
}

impl Mappings {
    /// The tests that the mappings give a source.
    pub(super) fn tests_of(&self, source: &str) -> Vec<String> {
        let expand = |mapping: &Mapping| {
            let mut test = String::new();
            mapping.source.captures(source)?.expand(&mapping.template, &mut test);
            Some(paths::join(&[&test]))
        };
        self.0.iter().filter_map(expand).collect()
    }

    pub(super) fn is_test(&self, path: &str) -> bool {
        self.0.iter().any(|mapping| mapping.test.is_match(path))
    }
}

impl TryFrom<BTreeMap<String, String>> for Mappings {
    type Error = String;

    fn try_from(table: BTreeMap<String, String>) -> Result<Self, String> {
        let mapping = |(source, test): (&String, &String)| {
            let ((from, _, known), (to, template, needed)) = (translate(source), translate(test));
            if needed.iter().zip(known).any(|(needed, known)| *needed > known) {
                return Err(format!("`{test}` has a wildcard that `{source}` lacks"));
            }
            let compile = |pattern: &str| Regex::new(pattern).map_err(|error| error.to_string());
            Ok(Mapping { source: compile(&from)?, test: compile(&to)?, template })
        };
        table.iter().map(mapping).collect::<Result<_, _>>().map(Self)
    }
}

/// A pattern as a regular expression and as a template, and how many `**` and `*` it has.
fn translate(pattern: &str) -> (String, String, [usize; 2]) {
    let (mut expression, mut template, mut counts) = ("^".to_owned(), String::new(), [0, 0]);
    let mut rest = pattern.trim_start_matches("./").trim_start_matches('/');
    while let Some(letter) = rest.chars().next() {
        let wildcards = [("**/", 0, "(?:[^/]+/)*"), ("**", 0, ".*"), ("*", 1, "[^/]*")];
        if let Some((text, kind, body)) = wildcards.into_iter().find(|(text, ..)| rest.starts_with(text)) {
            counts[kind] += 1;
            let name = format!("w{kind}_{}", counts[kind]);
            expression += &format!("(?<{name}>{body})");
            template += &format!("${{{name}}}");
            rest = &rest[text.len()..];
        } else {
            let text;
            (text, rest) = rest.split_at(letter.len_utf8());
            expression += &regex::escape(text);
            template += &text.replace('$', "$$");
        }
    }
    (expression + "$", template, counts)
}
