//! What a strategy module says of its language.

use crate::LANGUAGES;
use crate::containers::Container;
use crate::generated::Generated;
use crate::suppression::Catalogue;
use crate::syntax::Syntax;
use crate::testing::Conventions;

pub struct Language {
    /// The lower-case name that reports and config files use.
    pub name: &'static str,
    /// Other names that select it in a config file.
    pub(crate) aliases: &'static [&'static str],
    pub extensions: &'static [&'static str],
    pub(crate) file_names: &'static [&'static str],
    /// Takes whether the file may hold JSX.
    pub(crate) grammar: fn(bool) -> tree_sitter::Language,
    pub(crate) syntax: &'static Syntax,
    pub(crate) suppressions: &'static Catalogue,
    pub(crate) generated: Generated,
    pub testing: &'static Conventions,
    pub frames: Frames,
}

/// The text before a piece of code and after it.
pub type Frame = (&'static str, &'static str);

/// What must stand around a piece of code for the grammar to parse it alone, likeliest first.
pub struct Frames {
    /// For a statement or a declaration.
    pub statement: &'static [Frame],
    /// For one of several things with commas between them.
    pub element: &'static [Frame],
}

impl Frames {
    pub(crate) const BARE: Frame = ("", "\n");
    pub(crate) const IN_CLASS: Frame = ("class C {\n", "\n}\n");
    pub(crate) const USUAL: Self = Self { statement: &[Self::BARE, Self::IN_CLASS], element: &[("f(\n", "\n)\n")] };
}

impl Language {
    /// The language of a file, by its name. For a container it is the usual one: [`crate::Source`] looks inside.
    pub fn for_path(path: &str) -> Option<&'static Language> {
        let (name, extension) = (file_name(path), extension(path));
        let is_own = |language: &&Language| {
            language.extensions.iter().any(|own| own.eq_ignore_ascii_case(extension))
                || language.file_names.contains(&name)
        };
        LANGUAGES.iter().copied().find(is_own).or_else(|| Container::for_path(path).map(Container::usual_language))
    }

    /// The languages that a name in a config file selects.
    pub fn named(name: &str) -> Vec<&'static Language> {
        let is_named = |language: &&Language| {
            language.aliases.iter().chain([&language.name]).any(|own| own.eq_ignore_ascii_case(name))
        };
        LANGUAGES.iter().copied().filter(is_named).collect()
    }

    /// The grammar for a file of this language.
    pub fn grammar(&self, path: &str) -> tree_sitter::Language {
        (self.grammar)(path.ends_with(['x', 'X']))
    }
}

pub(crate) fn file_name(path: &str) -> &str {
    path.rsplit_once('/').map_or(path, |(_, name)| name)
}

pub(crate) fn extension(path: &str) -> &str {
    file_name(path).rsplit_once('.').map_or("", |(_, extension)| extension)
}

impl PartialEq for Language {
    fn eq(&self, other: &Self) -> bool {
        self.name == other.name
    }
}

impl std::fmt::Debug for Language {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        formatter.write_str(self.name)
    }
}
