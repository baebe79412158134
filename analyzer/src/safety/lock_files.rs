//! Lock files are written by their package manager alone.

use std::path::Path;

use hooks_languages::Position;
use schemars::JsonSchema;
use serde::Deserialize;

use crate::{Change, ChangeSet, FileRule, Finding, Level};

/// Each name, with the command that writes the file.
const LOCK_FILES: &[(&str, &str)] = &[
    ("package-lock.json", "npm install"),
    ("npm-shrinkwrap.json", "npm install"),
    ("yarn.lock", "yarn install"),
    ("pnpm-lock.yaml", "pnpm install"),
    ("bun.lock", "bun install"),
    ("bun.lockb", "bun install"),
    ("deno.lock", "deno install"),
    ("composer.lock", "composer update"),
    ("poetry.lock", "poetry lock"),
    ("Pipfile.lock", "pipenv lock"),
    ("pdm.lock", "pdm lock"),
    ("uv.lock", "uv lock"),
    ("pixi.lock", "pixi install"),
    ("conda-lock.yml", "conda-lock"),
    ("Gemfile.lock", "bundle install"),
    ("gems.locked", "bundle install"),
    ("Cargo.lock", "cargo update"),
    ("go.sum", "go mod tidy"),
    ("go.work.sum", "go work sync"),
    ("packages.lock.json", "dotnet restore"),
    ("project.assets.json", "dotnet restore"),
    ("paket.lock", "paket install"),
    ("Package.resolved", "swift package resolve"),
    ("Podfile.lock", "pod install"),
    ("Cartfile.resolved", "carthage update"),
    ("pubspec.lock", "dart pub get"),
    ("gradle.lockfile", "gradle dependencies --write-locks"),
    ("mix.lock", "mix deps.get"),
    ("flake.lock", "nix flake lock"),
    (".terraform.lock.hcl", "terraform init -upgrade"),
];

#[derive(Default, Deserialize, JsonSchema)]
#[serde(default)]
pub struct LockFiles {
    /// File names to protect besides the built-in ones.
    extra_names: Vec<String>,
}

impl FileRule for LockFiles {
    fn check(&self, changes: &[&Change], set: &ChangeSet) -> Vec<Finding> {
        let finding = |change: &&Change| {
            let writer = self.writer(change.place.file_name()).filter(|_| is_hand_edit(change, set))?;
            let message = "This lock file is generated. Edited by hand, its pins and checksums no longer agree.";
            let finding = Finding::new(Level::Deny, &change.place.path, Position::START, message);
            Some(finding.help(format!("Change the manifest, then run {writer}.")))
        };
        changes.iter().filter_map(finding).collect()
    }
}

impl LockFiles {
    fn writer(&self, name: &str) -> Option<String> {
        let known = LOCK_FILES.iter().find(|(known, _)| known.eq_ignore_ascii_case(name));
        let is_extra = || self.extra_names.iter().any(|extra| extra.eq_ignore_ascii_case(name));
        known
            .map(|(_, command)| format!("`{command}`"))
            .or_else(|| is_extra().then(|| "the tool that writes it".into()))
    }
}

/// Deleting a lock file to have it made again is no edit. Nor is moving it, or copying it into a build directory.
fn is_hand_edit(change: &Change, set: &ChangeSet) -> bool {
    let place = &change.place;
    if change.after.is_absent() || place.root == Path::new("/") {
        return false;
    }
    let Some(after) = change.after.source() else { return true };
    match &change.renamed_from {
        Some(_) => change.before().source().is_none_or(|before| before.text() != after.text()),
        None if change.before().is_absent() => !set
            .read_before(&place.root.join(place.file_name()))
            .is_ok_and(|main| main.replace("\r\n", "\n") == after.text()),
        None => true,
    }
}
