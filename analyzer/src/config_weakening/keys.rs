//! The vocabulary in which a tool's keys and their directions are described.

use super::lists::Items;

/// Levels from the laxest to the strictest. The spellings of one level are joined by `|`.
pub(super) type Scale = &'static [&'static str];

const NO: &str = "false|no|off|0|disable|disabled";
const YES: &str = "true|yes|on|1|enable|enabled";

#[derive(Clone, Copy)]
pub(super) enum Direction {
    /// A lower level loosens.
    Level(Scale),
    /// A higher number loosens.
    Ceiling,
    /// A lower number loosens.
    Floor,
    /// A longer list loosens.
    Exemptions(Items),
    /// A shorter list loosens.
    Checks(Items),
}

/// A family of settings. The first key of a table that matches a setting describes it.
#[derive(Clone, Copy)]
pub(super) struct Key {
    /// Segments joined by `.`. Each is a [`matches_name`] pattern, or `**` for any number of segments.
    pattern: &'static str,
    pub direction: Direction,
    pub default: Option<&'static str>,
    /// The setting whose value applies while this one is unset. A final `$` stands for this one's last segment.
    pub parent: Option<&'static str>,
    /// Other lists that have the same effect, so that an entry may move there.
    pub pool: &'static [&'static str],
    /// Whether the list replaces an inherited one. Most add to it.
    pub replaces: bool,
    /// Whether the list only limits its own block, so that a new block may bring one along.
    pub limits_block: bool,
}

impl Key {
    const fn new(pattern: &'static str, direction: Direction) -> Self {
        Self { pattern, direction, default: None, parent: None, pool: &[], replaces: false, limits_block: false }
    }

    pub const fn default(self, value: &'static str) -> Self {
        Self { default: Some(value), ..self }
    }

    pub const fn parent(self, key: &'static str) -> Self {
        Self { parent: Some(key), ..self }
    }

    pub const fn pool(self, pool: &'static [&'static str]) -> Self {
        Self { pool, ..self }
    }

    pub const fn replaces(self) -> Self {
        Self { replaces: true, ..self }
    }

    pub const fn limits_block(self) -> Self {
        Self { limits_block: true, ..self }
    }

    pub fn matches(&self, path: &[String]) -> bool {
        let path: Vec<_> = path.iter().map(|segment| fold(segment)).collect();
        matches_path(&fold(self.pattern).split('.').collect::<Vec<_>>(), &path)
    }
}

pub(super) const fn level(pattern: &'static str, scale: Scale) -> Key {
    Key::new(pattern, Direction::Level(scale))
}

/// A switch that checks more when it is on. It is off by default.
pub(super) const fn strict_switch(pattern: &'static str) -> Key {
    rule_switch(pattern).default("false")
}

/// A switch that checks more when it is on, and whose default is not known.
pub(super) const fn rule_switch(pattern: &'static str) -> Key {
    level(pattern, &[NO, YES])
}

/// A switch that checks less when it is on. It is off by default.
pub(super) const fn lax_switch(pattern: &'static str) -> Key {
    level(pattern, &[YES, NO]).default("false")
}

pub(super) const fn ceiling(pattern: &'static str) -> Key {
    Key::new(pattern, Direction::Ceiling)
}

pub(super) const fn floor(pattern: &'static str) -> Key {
    Key::new(pattern, Direction::Floor)
}

pub(super) const fn exemptions(pattern: &'static str, items: Items) -> Key {
    Key::new(pattern, Direction::Exemptions(items))
}

pub(super) const fn checks(pattern: &'static str, items: Items) -> Key {
    Key::new(pattern, Direction::Checks(items))
}

/// One spelling for names that differ in letter case, or in `_` against `-`.
pub(super) fn fold(name: &str) -> String {
    name.to_lowercase().replace('_', "-")
}

/// Whether `name` is one of the alternatives, which are joined by `|` and in which `*` stands for any text.
pub(super) fn matches_name(alternatives: &str, name: &str) -> bool {
    alternatives.split('|').any(|pattern| {
        let Some((prefix, rest)) = pattern.split_once('*') else { return pattern.eq_ignore_ascii_case(name) };
        let (middle, suffix) = rest.rsplit_once('*').unwrap_or(("", rest));
        name.strip_prefix(prefix).and_then(|name| name.strip_suffix(suffix)).is_some_and(|name| name.contains(middle))
    })
}

fn matches_path(pattern: &[&str], path: &[String]) -> bool {
    match (pattern, path) {
        ([], _) => path.is_empty(),
        (["**", rest @ ..], _) => (0..=path.len()).any(|skipped| matches_path(rest, &path[skipped..])),
        ([first, rest @ ..], [segment, tail @ ..]) => matches_name(first, segment) && matches_path(rest, tail),
        (_, []) => false,
    }
}
