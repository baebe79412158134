//! `.qa-baseline.json`: sorted, with one entry a line, so that branches merge.

use std::borrow::Cow;

use anyhow::{anyhow, ensure};
use serde::{Deserialize, Serialize};

use super::{Baseline, Entry};
use crate::suppressions::Record;

const FORMAT_VERSION: u32 = 1;

#[derive(Deserialize)]
struct Version {
    version: u32,
}

#[derive(Deserialize)]
struct Document<'a> {
    version: u32,
    catalogue: u32,
    #[serde(borrow)]
    entries: Vec<Line<'a, Record>>,
}

#[derive(Deserialize, Serialize)]
struct Line<'a, R> {
    #[serde(borrow)]
    path: Cow<'a, str>,
    #[serde(flatten)]
    record: R,
}

impl Baseline {
    /// The error says what is wrong, as a clause about the file.
    pub fn parse(text: &str) -> anyhow::Result<Self> {
        let document = serde_json::from_str::<Document>(text);
        let version = match &document {
            Ok(document) => document.version,
            Err(_) => serde_json::from_str::<Version>(text).map_or(FORMAT_VERSION, |header| header.version),
        };
        ensure!(
            version <= FORMAT_VERSION,
            "it has version {version}, from a newer qa-scan; this one reads version {FORMAT_VERSION}, so upgrade it"
        );
        let document = document.map_err(|cause| match text.lines().position(|line| line.starts_with("<<<<<<<")) {
            Some(index) => anyhow!("it has a merge conflict at line {}; keep both sides, then prune it", index + 1),
            None => anyhow!("it is damaged ({cause}); restore it from git, or delete it and write it again"),
        })?;
        let entries = document.entries.into_iter().map(|line| Entry { path: line.path.into(), record: line.record });
        Ok(Self::with_catalogue(document.catalogue, entries.collect()))
    }

    pub fn render(&self) -> serde_json::Result<String> {
        let lines = self.paths.iter().zip(&self.records);
        let lines = lines.map(|(path, record)| serde_json::to_string(&Line { path: path.into(), record }));
        let lines: Vec<_> = lines.map(|line| line.map(|line| format!("\n    {line}"))).collect::<Result<_, _>>()?;
        let (catalogue, entries) = (self.catalogue, lines.join(","));
        Ok(format!(
            "{{\n  \"version\": {FORMAT_VERSION},\n  \"catalogue\": {catalogue},\n  \"entries\": [{entries}\n  ]\n}}\n"
        ))
    }
}
