//! A config as a flat set of settings, with those that it inherits beneath its own.

use std::collections::BTreeMap;
use std::path::{Component, Path, PathBuf};
use std::rc::Rc;

use serde_json::Value;

use super::Reader;
use super::formats::{self, Unparsable};
use super::keys::{Key, fold};
use super::lists::{Items, Pattern};
use super::tools::{Layer, Nesting, Tool};

/// How many files one config may draw on. It also ends a cycle of `extends`.
const MAX_INHERITED_FILES: usize = 32;

/// One place where a setting is given a value.
#[derive(Clone)]
pub(super) struct Entry {
    /// `None` for the whole project.
    pub scope: Option<Rc<Pattern>>,
    pub value: Value,
    is_inherited: bool,
}

impl Entry {
    pub fn scope(&self) -> Option<&str> {
        self.scope.as_deref().map(|scope| scope.text.as_str())
    }
}

#[derive(Clone)]
pub(super) struct Setting {
    /// As the file spells it.
    pub path: Vec<String>,
    /// A later entry overrides an earlier one.
    pub entries: Vec<Entry>,
}

#[derive(Clone)]
pub(super) struct Settings {
    pub tool: &'static Tool,
    /// By folded path.
    pub all: BTreeMap<Vec<String>, Setting>,
    scopes: Vec<Rc<Pattern>>,
}

impl Settings {
    pub fn empty(tool: &'static Tool) -> Self {
        Self { tool, all: BTreeMap::new(), scopes: Vec::new() }
    }

    /// `None` if the file is shared between tools and has no part for this one.
    pub fn load(tool: &'static Tool, path: &Path, text: &str, read: Reader) -> Result<Option<Self>, Unparsable> {
        let mut files_left = MAX_INHERITED_FILES;
        let Some(own) = Self::extended(tool, path, text, read, &mut files_left)? else { return Ok(None) };
        let is_root =
            own.value(&["root".to_owned()], None).and_then(formats::scalar).is_some_and(|root| root == "true");
        let parent = (tool.nesting == Nesting::Cascades && !is_root).then(|| Self::above(tool, path, read)).flatten();
        Ok(Some(match parent {
            Some(parent) => own.over(&parent),
            None => own,
        }))
    }

    /// The tool's config under another name in the same directory.
    pub fn beside(tool: &'static Tool, path: &Path, read: Reader) -> Option<Self> {
        // A name with a wildcard, such as `tsconfig.test.json`, adds a config and replaces none.
        tool.fixed_names().find(|name| path.ends_with(name))?;
        Self::in_directory(tool, path.parent()?, path, read)
    }

    /// The nearest config that this one overrides.
    pub fn above(tool: &'static Tool, path: &Path, read: Reader) -> Option<Self> {
        if tool.nesting == Nesting::Independent {
            return None;
        }
        let is_fixed = tool.fixed_names().any(|name| path.ends_with(name));
        let skipped = if is_fixed || tool.nesting == Nesting::Replaces { 2 } else { 1 };
        path.ancestors().skip(skipped).find_map(|directory| Self::in_directory(tool, directory, path, read))
    }

    /// These settings on top of `parent`'s.
    pub fn over(mut self, parent: &Self) -> Self {
        for (id, setting) in &parent.all {
            let own = self.all.entry(id.clone()).or_insert(Setting { path: setting.path.clone(), entries: Vec::new() });
            own.entries.splice(..0, setting.entries.iter().map(|entry| Entry { is_inherited: true, ..entry.clone() }));
        }
        self.scopes.extend(parent.scopes.iter().cloned());
        self
    }

    /// What comes from other files, if anything does.
    pub fn inherited(&self) -> Option<Self> {
        let mut inherited = self.clone();
        inherited.all.retain(|_, setting| {
            setting.entries.retain(|entry| entry.is_inherited);
            !setting.entries.is_empty()
        });
        (!inherited.all.is_empty()).then_some(inherited)
    }

    /// Whether the config builds on one that cannot be read, such as a package's.
    pub fn has_presets(&self) -> bool {
        let setting = self.tool.extends.and_then(|key| self.all.get(&vec![fold(key)]));
        setting.is_some_and(|setting| setting.entries.iter().any(|entry| !Items::Presets.of(&entry.value).is_empty()))
    }

    pub fn has_scope(&self, scope: &str) -> bool {
        self.scopes.iter().any(|known| known.text == scope)
    }

    pub fn key(&self, path: &[String]) -> Option<&'static Key> {
        self.tool.keys.iter().find(|key| key.matches(path))
    }

    /// The values that the setting is given for `scope`, the one that wins last.
    pub fn values(&self, path: &[String], scope: Option<&str>) -> Vec<&Value> {
        let id: Vec<_> = path.iter().map(|segment| fold(segment)).collect();
        let applies = |entry: &&Entry| entry.scope.as_ref().is_none_or(|own| scope.is_some_and(|to| own.covers(to)));
        self.all
            .get(&id)
            .iter()
            .flat_map(|setting| &setting.entries)
            .filter(applies)
            .map(|entry| &entry.value)
            .collect()
    }

    pub fn value(&self, path: &[String], scope: Option<&str>) -> Option<&Value> {
        self.values(path, scope).pop()
    }

    fn in_directory(tool: &'static Tool, directory: &Path, except: &Path, read: Reader) -> Option<Self> {
        let mut paths = tool.fixed_names().map(|name| directory.join(name)).filter(|path| path != except);
        paths.find_map(|path| Self::load(tool, &path, &read(&path)?, read).ok()?)
    }

    fn extended(
        tool: &'static Tool,
        path: &Path,
        text: &str,
        read: Reader,
        files_left: &mut usize,
    ) -> Result<Option<Self>, Unparsable> {
        let Some(document) = tool.document(path, text)? else { return Ok(None) };
        let mut settings = Self::empty(tool);
        for Layer { scopes, values } in (tool.layers)(document) {
            let scopes: Vec<_> = scopes.iter().map(|scope| Rc::new(Pattern::new(scope))).collect();
            settings.flatten(&mut Vec::new(), values, &scopes);
            settings.scopes.extend(scopes);
        }
        let mut parents = Vec::new();
        let extends = tool.extends.and_then(|key| settings.all.get_mut(&vec![fold(key)]));
        for entry in extends.into_iter().flat_map(|setting| &mut setting.entries).filter(|entry| entry.scope.is_none())
        {
            let mut presets = Items::Presets.of(&entry.value);
            presets.retain(|name| {
                let parent = targets(path, name).find_map(|target| {
                    let text = read(&target)?;
                    *files_left = files_left.checked_sub(1)?;
                    Self::extended(tool, &target, &text, read, files_left).ok()?
                });
                parent.map(|parent| parents.push(parent)).is_none()
            });
            entry.value = presets.into();
        }
        Ok(Some(parents.iter().rev().fold(settings, Self::over)))
    }

    fn flatten(&mut self, path: &mut Vec<String>, value: Value, scopes: &[Rc<Pattern>]) {
        match value {
            Value::Null => {}
            Value::Object(members) => {
                for (name, member) in members {
                    path.push(name);
                    self.flatten(path, member, scopes);
                    path.pop();
                }
            }
            value => {
                let id = path.iter().map(|segment| fold(segment)).collect();
                let setting = self.all.entry(id).or_insert_with(|| Setting { path: path.clone(), entries: Vec::new() });
                let scopes = scopes.iter().cloned().map(Some).chain(scopes.is_empty().then_some(None));
                setting.entries.extend(scopes.map(|scope| Entry { scope, value: value.clone(), is_inherited: false }));
            }
        }
    }
}

/// The project's files that `name` may mean in the config at `from`. Installed packages are left out, because a
/// commit does not hold them and the verdict must not depend on where it is reached.
fn targets(from: &Path, name: &str) -> impl Iterator<Item = PathBuf> {
    let mut target = Some(PathBuf::new());
    for component in from.with_file_name(name).components() {
        target = target.and_then(|path| match component {
            Component::Normal(name) if name != "node_modules" && name != "vendor" => Some(path.join(name)),
            Component::CurDir => Some(path),
            Component::ParentDir => path.parent().map(Path::to_path_buf),
            _ => None,
        });
    }
    target.filter(|path| path != from).into_iter().flat_map(|path| [path.clone(), path.with_added_extension("json")])
}
