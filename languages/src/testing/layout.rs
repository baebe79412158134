//! Where tests and sources lie, and how one file finds another.

use std::sync::Arc;

use rustc_hash::FxHashSet;

use super::{Conventions, Import, Module, Visibility, paths, tokens};

/// Code that the project did not write. A leading `/` anchors a pattern to the repository or to a project in it, and
/// a trailing one makes it a directory.
const VENDORED: &str = "node_modules/ site-packages/ .venv/ /venv/ /vendor/ /third_party/ /third-party/ /Pods/ \
    /Carthage/ /target/ /dist/ /build/ /obj/ /.build/ /.next/ /.dart_tool/ /.tox/";
/// Code that is not shipped, and dotfiles.
const NOT_SHIPPED: &str = "/scripts/ /script/ /tool/ /tools/ /bin/ /example/ /examples/ /samples/ /docs/ /bench/ \
    /benches/ /benchmarks/ /fuzz/ testdata/ .*/ .*";
/// Directory names that say how a project is laid out, and nothing of what a file is about.
const LAYOUT_WORDS: &[&str] = &[
    "src",
    "lib",
    "app",
    "main",
    "test",
    "tests",
    "spec",
    "specs",
    "unit",
    "feature",
    "integration",
    "functional",
    "sources",
    "source",
    "__tests__",
    "e2e",
    "java",
    "kotlin",
    "it",
    "integration_test",
    "requests",
];

type Resolve = fn(&Import, &str, &dyn Checkout) -> Option<Vec<Target>>;

pub(crate) struct Layout {
    /// Takes the directories above a file, and its name.
    pub test_side: fn(&str, &str) -> bool,
    /// Test-side files that are never evidence, as patterns like [`VENDORED`].
    pub support: &'static str,
    /// Patterns for the names of files that mark a project.
    pub manifests: &'static [&'static str],
    /// The test-side directories that a manifest names, relative to it.
    pub test_roots: fn(&str) -> Vec<String>,
    /// Whether the tests of one project are for another. Takes the directories of the two.
    pub is_paired: fn(&str, &str, &dyn Checkout) -> bool,
    /// Patterns for the stem of a test, in which `*` is the stem of its source. The first that fits counts.
    pub test_names: &'static [&'static str],
    /// Whether the runner collects only files with such a name.
    pub needs_test_name: bool,
    /// Stems that stand for their directory.
    pub index_stems: &'static [&'static str],
    /// A stem without the part that tells variants of one file apart.
    pub plain_stem: fn(&str) -> &str,
    /// Another stem whose source a test covers. Takes the test's directory and its stem without the affix.
    pub also_covers: fn(&str, &str) -> Option<String>,
    /// Sources that need no test, as patterns like [`VENDORED`].
    pub exempt: &'static str,
    /// Where a test goes when no neighbour shows the habit.
    pub default_test: fn(&Spot, &dyn Checkout) -> String,
    /// What an import in a file may mean. `None` if it is not of this checkout.
    pub resolve: Resolve,
    pub exposure: fn(&Spot, &Module, &dyn Checkout) -> Exposure,
}

/// The files around the one in question.
pub trait Checkout {
    /// The paths of the sources, tests and manifests at any depth below a directory.
    fn paths_under<'a>(&'a self, directory: &str) -> Box<dyn Iterator<Item = &'a str> + 'a>;

    /// The manifests that mark projects.
    fn manifests(&self) -> Box<dyn Iterator<Item = &str> + '_>;

    /// The directories of the packages of a name. Takes their manifests' file name, and what names such a text gives.
    fn packages(&self, name: &str, manifest: &str, names: fn(&str) -> Vec<String>) -> Vec<String>;

    /// The directory of the project that a source or test belongs to.
    fn project_of<'p>(&self, path: &'p str) -> &'p str;

    /// The files that a target means, in the family of the file `from`.
    fn find(&self, target: &Target, from: &str) -> Vec<&str>;

    fn module(&self, path: &str) -> Option<Arc<Module>>;

    /// The text of a manifest or another small file of settings.
    fn settings(&self, path: &str) -> Option<Arc<str>>;

    /// The same, as JSON that may hold comments.
    fn json(&self, path: &str) -> Option<Arc<serde_json::Value>>;

    /// Whether there is such a source, test or manifest.
    fn has_file(&self, path: &str) -> bool;

    fn has_directory(&self, directory: &str) -> bool {
        self.paths_under(directory).next().is_some()
    }
}

/// A module that an import may mean: a path without its extension, or the directory of an index file.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Target {
    Path(String),
    /// The end of such a path.
    Ending(String),
}

/// Who can use a source.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Exposure {
    Public,
    /// Only its own package.
    Internal,
    TestsOnly,
}

/// A source's path, in pieces.
pub struct Spot<'a> {
    pub path: &'a str,
    /// The directory of its project.
    pub project: &'a str,
    /// The directories between the project and the file.
    pub inner: &'a str,
    /// What its test is named after.
    pub stem: &'a str,
    pub extension: &'a str,
}

impl Layout {
    pub const USUAL: Self = Self {
        test_side: |_, _| false,
        support: "",
        manifests: &[],
        test_roots: |_| Vec::new(),
        is_paired: |tests, sources, _| {
            let is_for_tests =
                tokens::words(paths::file_name(tests)).any(|word| tokens::is_among(word, &["test", "tests", "e2e"]));
            is_for_tests || paths::below(sources, tests).is_some()
        },
        test_names: &[],
        needs_test_name: false,
        index_stems: &[],
        plain_stem: |stem| stem,
        also_covers: |_, _| None,
        exempt: "",
        default_test: |spot, _| spot.path.to_owned(),
        resolve: |_, _, _| None,
        exposure: |_, module, _| {
            Exposure::internal_if(module.declarations.iter().all(|name| name.visibility != Visibility::Public))
        },
    };
}

impl Exposure {
    pub(crate) fn internal_if(is_internal: bool) -> Self {
        if is_internal { Self::Internal } else { Self::Public }
    }
}

impl Target {
    pub fn means(&self, module_path: &str) -> bool {
        match self {
            Self::Path(path) => path == module_path,
            Self::Ending(end) => {
                module_path.strip_suffix(end).is_some_and(|rest| rest.is_empty() || rest.ends_with('/'))
            }
        }
    }

    pub fn path(&self) -> &str {
        let (Self::Path(path) | Self::Ending(path)) = self;
        path
    }
}

impl Conventions {
    /// Whether a path, relative to the checkout, is test-side: a test, or a fixture, fake or helper of tests.
    pub fn is_test_side(&self, path: &str) -> bool {
        let (directory, name) = paths::split(path);
        (self.layout.test_side)(directory, name)
    }

    /// Whether a test-side file only serves tests, whatever it holds.
    pub fn is_test_support(&self, path: &str) -> bool {
        matches_any(self.layout.support, path, "")
    }

    /// Whether the runner would look into a file of this name.
    pub fn is_collected(&self, path: &str) -> bool {
        self.is_test_side(path) && (!self.layout.needs_test_name || self.split_test_name(path).is_some())
    }

    /// The directory of the project that this file marks, if it is a manifest.
    pub fn marked_project<'a>(&self, path: &'a str) -> Option<&'a str> {
        let (directory, name) = paths::split(path);
        self.layout.manifests.iter().find_map(|pattern| match pattern.split_once('/') {
            Some((bundle, inner)) => {
                (name == inner && paths::fits(bundle, paths::file_name(directory))).then(|| paths::directory(directory))
            }
            None => paths::fits(pattern, name).then_some(directory),
        })
    }

    /// The directories that a manifest says are test-side.
    pub fn test_roots(&self, manifest: &str, text: &str) -> Vec<String> {
        (self.layout.test_roots)(text).iter().map(|root| paths::join(&[paths::directory(manifest), root])).collect()
    }

    /// Whether the tests of one project may be named after the sources of another.
    pub fn is_paired(&self, tests: &str, sources: &str, checkout: &dyn Checkout) -> bool {
        tests == sources
            || self.code.reach != super::Reach::Directory && (self.layout.is_paired)(tests, sources, checkout)
    }

    pub fn is_vendored(&self, path: &str, project: &str) -> bool {
        matches_any(VENDORED, path, project)
    }

    /// Whether a source is of a kind that needs no test.
    pub fn is_exempt(&self, path: &str, project: &str) -> bool {
        [self.layout.exempt, NOT_SHIPPED, VENDORED].iter().any(|patterns| matches_any(patterns, path, project))
    }

    /// What an import calls a file: its path without the extension, or for an index file its directory.
    pub fn module_path<'a>(&self, path: &'a str) -> &'a str {
        let bare = paths::without_extension(path);
        if self.layout.index_stems.contains(&paths::file_name(bare)) { paths::directory(bare) } else { bare }
    }

    /// What a source's test is named after.
    pub fn source_stem<'a>(&self, path: &'a str) -> &'a str {
        (self.layout.plain_stem)(paths::file_name(self.module_path(path)))
    }

    /// A test's stem as prefix, source stem and suffix, if it has a test affix.
    pub fn split_test_name<'a>(&self, path: &'a str) -> Option<(&'static str, &'a str, &'static str)> {
        let stem = paths::file_name(paths::without_extension(path));
        self.layout.test_names.iter().find_map(|pattern| {
            let Some((prefix, suffix)) = pattern.split_once('*') else {
                return (*pattern == stem).then_some((*pattern, "", ""));
            };
            let core = stem.strip_prefix(prefix)?.strip_suffix(suffix)?;
            let splits_a_word = prefix.ends_with(char::is_alphabetic) && !tokens::is_capitalised(core);
            (!splits_a_word).then_some((prefix, core, suffix))
        })
    }

    /// The stems of the sources that a test may be named after.
    pub fn tested_stems(&self, path: &str) -> Vec<String> {
        let (directory, name) = paths::split(paths::without_extension(path));
        let core = self.split_test_name(path).map_or(name, |(_, core, _)| core);
        let core = if core.is_empty() || self.layout.index_stems.contains(&core) {
            paths::parts(directory).rfind(|part| !matches!(*part, "tests" | "test" | "__tests__")).unwrap_or_default()
        } else {
            core
        };
        let plain = (self.layout.plain_stem)(core);
        // A variant's mark may follow the affix, as in `ClockTest.jvm.kt`.
        let plain = self.split_test_name(plain).filter(|_| plain != core).map_or(plain, |(_, inner, _)| inner);
        std::iter::once(plain.to_owned()).chain((self.layout.also_covers)(directory, core)).collect()
    }

    /// The names of the directories above a file that say what it is about, in lower case and without test affixes.
    pub fn topics(&self, path: &str) -> Vec<String> {
        let topic = |part: &str| {
            let is_source_set = !tokens::is_capitalised(part) && (part.ends_with("Main") || part.ends_with("Test"));
            let words = tokens::words(part).filter(|word| !tokens::is_among(word, &["test", "tests", "unit", "specs"]));
            let name = words.collect::<String>().to_lowercase();
            (!is_source_set && !name.is_empty() && !tokens::is_among(part, LAYOUT_WORDS)).then_some(name)
        };
        paths::parts(paths::directory(self.module_path(path))).filter_map(topic).collect()
    }

    pub fn spot<'a>(&self, path: &'a str, project: &'a str) -> Spot<'a> {
        let inner = paths::below(paths::directory(path), project).unwrap_or_default();
        Spot { path, project, inner, stem: self.source_stem(path), extension: paths::extension(path) }
    }

    pub fn default_test(&self, spot: &Spot, checkout: &dyn Checkout) -> String {
        (self.layout.default_test)(spot, checkout)
    }

    /// What an import in the file `from` may mean. `None` if it is not of this checkout.
    pub fn resolve(&self, import: &Import, from: &str, checkout: &dyn Checkout) -> Option<Vec<Target>> {
        (self.layout.resolve)(import, from, checkout)
    }

    pub fn exposure(&self, spot: &Spot, module: &Module, checkout: &dyn Checkout) -> Exposure {
        (self.layout.exposure)(spot, module, checkout)
    }
}

/// Whether a chain of exports leads from one of the entry points to a file. Without any, no file is internal.
pub(crate) fn exposure_through<'a>(
    mut entries: Vec<&'a str>,
    path: &str,
    checkout: &'a dyn Checkout,
    resolve: Resolve,
) -> Exposure {
    let mut reached: FxHashSet<&str> = entries.iter().copied().collect();
    while let Some(file) = entries.pop().filter(|_| !reached.contains(path)) {
        let Some(module) = checkout.module(file) else { continue };
        let exported = module.imports.iter().filter(|import| import.is_exported && !import.is_inert);
        for target in exported.filter_map(|import| resolve(import, file, checkout)).flatten() {
            entries.extend(checkout.find(&target, file).into_iter().filter(|found| reached.insert(found)));
        }
    }
    Exposure::internal_if(!reached.is_empty() && !reached.contains(path))
}

fn matches_any(patterns: &str, path: &str, project: &str) -> bool {
    let opens = |pattern: &str, path: &str| {
        let (directory, name) = paths::split(path);
        let mut parts = paths::parts(directory).chain((!pattern.ends_with('/')).then_some(name));
        let fits = paths::parts(pattern).all(|wanted| parts.next().is_some_and(|part| paths::fits(wanted, part)));
        fits && (pattern.ends_with('/') || parts.next().is_none())
    };
    let tails = || std::iter::successors(Some(path), |tail| Some(tail.split_once('/')?.1));
    // Few paths hold a pattern's text at all.
    let may_fit =
        |pattern: &&str| pattern.trim_matches(['/', '*']).split('*').next().is_some_and(|text| path.contains(text));
    patterns.split_ascii_whitespace().filter(may_fit).any(|pattern| match pattern.starts_with('/') {
        true => opens(pattern, path) || paths::below(path, project).is_some_and(|inner| opens(pattern, inner)),
        false => tails().any(|tail| opens(pattern, tail)),
    })
}
