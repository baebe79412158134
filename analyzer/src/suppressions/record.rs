//! A suppression as a small record: what it silences and hashes of the code it sits on, but no source text.

use std::borrow::Cow;
use std::fmt::Write;

use hooks_languages::suppression::{Anchor, Surroundings, Words};
use hooks_languages::{Category, Scope, Source, Suppression};
use rayon::prelude::*;
use serde::{Deserialize, Deserializer, Serialize, Serializer, de};

use super::matching::rules_cover;

/// Fewer records are made sooner than another thread wakes.
const PARALLEL_RECORDS: usize = 128;

#[derive(Clone, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, Deserialize, Serialize)]
pub struct Record {
    pub tool: Cow<'static, str>,
    pub category: Category,
    /// Sorted. Empty means every rule.
    pub rules: Vec<String>,
    pub scope: Scope,
    #[serde(rename = "code", serialize_with = "write_anchor", deserialize_with = "read_anchor")]
    pub anchor: Anchor,
}

impl Record {
    pub fn of(source: &Source, suppression: &Suppression) -> Self {
        let mut rules = suppression.rules.clone();
        rules.sort_unstable();
        rules.dedup();
        let (tool, category, scope) = (suppression.tool.name.into(), suppression.category, suppression.scope);
        Self { tool, category, rules, scope, anchor: source.anchor(suppression) }
    }

    /// Whether `new`, in another file, is this suppression on the same code.
    pub fn could_move_to(&self, new: &Self) -> bool {
        let (was, is) = (&self.anchor, &new.anchor);
        (self.category, self.scope, &self.tool) == (new.category, new.scope, &new.tool)
            && self.scope != Scope::File
            && (was.exact == is.exact && was.body.likeness(&is.body) >= 0.7 || was.body == is.body)
            && rules_cover(&self.rules, &new.rules)
    }

    pub fn of_all(source: &Source, suppressions: &[&Suppression]) -> Vec<Self> {
        let of = |suppression: &&Suppression| Self::of(source, suppression);
        if suppressions.len() < PARALLEL_RECORDS {
            suppressions.iter().map(of).collect()
        } else {
            suppressions.par_iter().map(of).collect()
        }
    }
}

/// Seven hexadecimal fields with `.` between them: three hashes, then four sets of words at four digits a word.
fn write_anchor<S: Serializer>(anchor: &Anchor, serializer: S) -> Result<S::Ok, S::Error> {
    let around = &anchor.surroundings;
    let mut text = format!("{:x}.{:x}.{:x}", anchor.exact, anchor.name, around.item);
    for words in [&anchor.head, &anchor.body, &around.before, &around.after] {
        text.push('.');
        words.0.iter().for_each(|word| _ = write!(text, "{word:04x}"));
    }
    serializer.serialize_str(&text)
}

fn read_anchor<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Anchor, D::Error> {
    let hash = |field: &str| u32::from_str_radix(field, 16).ok();
    let words = |field: &str| {
        let starts = (0..field.len()).step_by(4);
        starts.map(|at| u16::from_str_radix(field.get(at..at + 4)?, 16).ok()).collect::<Option<_>>().map(Words)
    };
    let parse = |text: &str| {
        let [exact, name, item, head, body, before, after] = text.split('.').collect::<Vec<_>>()[..] else {
            return None;
        };
        let surroundings = Surroundings { item: hash(item)?, before: words(before)?, after: words(after)? };
        Some(Anchor { exact: hash(exact)?, name: hash(name)?, head: words(head)?, body: words(body)?, surroundings })
    };
    parse(&String::deserialize(deserializer)?).ok_or_else(|| de::Error::custom("`code` is not a list of hashes"))
}
