//! One table for each tool: its files, and the direction of each key.

mod dotnet;
mod go;
mod ignore_files;
mod javascript;
mod mobile;
mod php;
mod python;
mod ruby;
mod rust;

use std::path::Path;
use std::sync::LazyLock;

use serde_json::{Map, Value};

use super::formats::{Format, Unparsable, fields, members};
use super::keys::{Key, matches_name};
use super::lists::Items;

static TOOLS: &[&[Tool]] = &[
    javascript::TOOLS,
    python::TOOLS,
    go::TOOLS,
    rust::TOOLS,
    php::TOOLS,
    ruby::TOOLS,
    mobile::TOOLS,
    dotnet::TOOLS,
    ignore_files::TOOLS,
];

pub(super) struct Tool {
    pub name: &'static str,
    files: &'static [Files],
    /// For a file whose extension does not tell.
    format: Format,
    pub role: Role,
    pub nesting: Nesting,
    /// The top-level key that names other configs to build on.
    pub extends: Option<&'static str>,
    /// Brings equivalent spellings into one form, and splits off the blocks that hold for some files only.
    pub layers: fn(Value) -> Vec<Layer>,
    pub keys: &'static [Key],
}

/// What the tables leave unsaid.
const TOOL: Tool = Tool {
    name: "",
    files: &[],
    format: Format::Yaml,
    role: Role::Config,
    nesting: Nesting::Replaces,
    extends: None,
    layers: |document| vec![Layer::whole(document)],
    keys: &[],
};

/// Names are [`matches_name`] patterns. One may include its directory.
enum Files {
    /// The whole file is the tool's.
    Own(&'static str),
    /// The file describes a package, and goes when the package does.
    Manifest(&'static str),
    /// The tool's part is the member at this JSON pointer.
    Member(&'static str, &'static str),
    /// The tool's part is the sections with these names.
    Sections(&'static str, &'static str),
}

/// What it means that the file comes or goes.
#[derive(Clone, Copy)]
pub(super) enum Role {
    /// It sets the tool up: the first one passes, and deleting it loosens.
    Config,
    /// It adjusts a tool that also runs without it: deleting it brings back the defaults.
    Tuning,
    /// It adds to a tool that is set up elsewhere, so a new one counts if the project has one of the files in `of`,
    /// or if the tool needs none.
    Addendum { of: &'static [&'static str] },
}

/// How a config in a subdirectory relates to the one above it.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Nesting {
    Replaces,
    /// It adds to the one above, unless it says `root = true`.
    Cascades,
    Independent,
}

/// Settings that hold for the same files.
pub(super) struct Layer {
    /// Empty for the whole project.
    pub scopes: Vec<String>,
    pub values: Value,
}

impl Layer {
    fn whole(values: Value) -> Self {
        Self { scopes: Vec::new(), values }
    }

    fn within(scope: &str, values: Value) -> Self {
        Self { scopes: if scope.is_empty() { Vec::new() } else { vec![scope.to_owned()] }, values }
    }

    /// A block whose member `selector` lists its files.
    fn selected(mut values: Value, selector: &str) -> Self {
        Self { scopes: Items::Paths.of(&members(&take(&mut values, selector)).into()), values }
    }
}

/// The tools that read a file of this name.
pub(super) fn reading(path: &Path) -> impl Iterator<Item = &'static Tool> {
    // Every edit asks, and nearly none is to a config, so the ends of all names are compared first.
    static ENDS: LazyLock<Vec<(&str, &str)>> = LazyLock::new(|| {
        let patterns =
            TOOLS.iter().copied().flatten().flat_map(|tool| tool.files).flat_map(|files| files.names().split('|'));
        let names = patterns.map(|pattern| pattern.rsplit('/').next().unwrap_or(pattern));
        names.map(|name| (name.split('*').next().unwrap_or(name), name.rsplit('*').next().unwrap_or(name))).collect()
    });
    let name = path.file_name().unwrap_or_default().as_encoded_bytes();
    let has_ends = |(start, end): &(&str, &str)| {
        let is = |part: Option<&[u8]>, text: &str| part.is_some_and(|part| part.eq_ignore_ascii_case(text.as_bytes()));
        is(name.get(..start.len()), start) && is(name.get(name.len().wrapping_sub(end.len())..), end)
    };
    let tools = if ENDS.iter().any(has_ends) { TOOLS } else { &[] };
    tools.iter().copied().flatten().filter(move |tool| tool.files_at(path).is_some())
}

impl Tool {
    /// The names without a wildcard, under which the tool looks for its config.
    pub fn fixed_names(&self) -> impl Iterator<Item = &'static str> {
        self.files.iter().flat_map(|files| files.names().split('|')).filter(|name| !name.contains('*'))
    }

    /// The tool's part of the file, if it has one.
    pub fn document(&self, path: &Path, text: &str) -> Result<Option<Value>, Unparsable> {
        let mut document = Format::of(path).unwrap_or(self.format).parse(text)?;
        Ok(match self.files_at(path) {
            None | Some(Files::Own(_) | Files::Manifest(_)) => Some(document),
            Some(Files::Member(_, pointer)) => document.pointer_mut(pointer).map(Value::take),
            Some(Files::Sections(_, names)) => {
                let own = fields(&document).filter(|(name, _)| matches_name(names, name));
                let own: Map<_, _> = own.map(|(name, section)| (name.clone(), section.clone())).collect();
                (!own.is_empty()).then_some(own.into())
            }
        })
    }

    pub fn is_manifest(&self, path: &Path) -> bool {
        matches!(self.files_at(path), Some(Files::Manifest(_)))
    }

    fn files_at(&self, path: &Path) -> Option<&Files> {
        let name = path.file_name()?.to_str()?;
        let is_named =
            |pattern: &str| if pattern.contains('/') { path.ends_with(pattern) } else { matches_name(pattern, name) };
        self.files.iter().find(|files| files.names().split('|').any(is_named))
    }
}

impl Files {
    fn names(&self) -> &'static str {
        let (Self::Own(names) | Self::Manifest(names) | Self::Member(names, _) | Self::Sections(names, _)) = self;
        names
    }
}

/// Removes the member at a dotted path.
fn take(value: &mut Value, path: &str) -> Value {
    path.split('.').try_fold(value, |value, name| value.get_mut(name)).map(Value::take).unwrap_or_default()
}

/// An object that has `value` at `path`.
fn nest<'a>(path: impl IntoIterator<Item = &'a str, IntoIter: DoubleEndedIterator>, value: Value) -> Value {
    path.into_iter().rev().fold(value, |inner, name| Value::from_iter([(name, inner)]))
}

/// The document with each old dotted path moved to the new one, which has the same meaning.
fn renamed(mut document: Value, renames: &[(&str, &str)]) -> Vec<Layer> {
    let moved = renames.iter().map(|(old, new)| Layer::whole(nest(new.split('.'), take(&mut document, old))));
    let mut layers: Vec<_> = moved.collect();
    layers.push(Layer::whole(document));
    layers
}

/// The members of the object at a JSON pointer.
fn fields_at<'a>(value: &'a mut Value, pointer: &str) -> impl Iterator<Item = (&'a String, &'a mut Value)> + use<'a> {
    value.pointer_mut(pointer).and_then(Value::as_object_mut).into_iter().flatten()
}

/// Turns `{level = "deny", …}` into `"deny"`.
fn keep_level(rule: &mut Value) {
    if let Some(level) = rule.get_mut("level") {
        *rule = level.take();
    }
}

/// The child elements of an XML element that have one of these names.
fn elements<'a>(parent: &'a Value, names: &'a str) -> impl Iterator<Item = &'a Value> {
    members(&parent["children"]).iter().filter(move |child| matches_name(names, text(&child["name"])))
}

fn text(value: &Value) -> &str {
    value.as_str().unwrap_or_default()
}
