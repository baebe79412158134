//! What a strategy module says of its language.

use crate::LANGUAGES;
use crate::testing::Conventions;

pub struct Language {
    /// The lower-case name that reports and config files use.
    pub name: &'static str,
    pub extensions: &'static [&'static str],
    pub(crate) file_names: &'static [&'static str],
    /// Takes whether the file may hold JSX.
    pub(crate) grammar: fn(bool) -> tree_sitter::Language,
    pub testing: &'static Conventions,
}

impl Language {
    /// The language of a file, by its name.
    pub fn for_path(path: &str) -> Option<&'static Language> {
        let name = path.rsplit('/').next()?;
        let extension = name.rsplit_once('.').map_or("", |(_, extension)| extension);
        LANGUAGES.into_iter().find(|language| {
            language.extensions.iter().any(|own| own.eq_ignore_ascii_case(extension))
                || language.file_names.contains(&name)
        })
    }

    /// The languages that a name in a config file selects.
    pub fn named(name: &str) -> Vec<&'static Language> {
        LANGUAGES.into_iter().filter(|language| language.name.eq_ignore_ascii_case(name)).collect()
    }

    /// The grammar for a file of this language.
    pub fn grammar(&self, path: &str) -> tree_sitter::Language {
        (self.grammar)(path.ends_with(['x', 'X']))
    }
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
