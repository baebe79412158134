//! The registry of languages.

/// One language.
#[derive(Debug)]
pub struct Language {
    /// The lower-case name that reports and config files use.
    pub name: &'static str,
    extensions: &'static [&'static str],
}

/// Every language.
pub static LANGUAGES: [&Language; 12] = [
    &Language { name: "python", extensions: &["py", "pyi"] },
    &Language { name: "javascript", extensions: &["js", "jsx"] },
    &Language { name: "typescript", extensions: &["ts", "tsx"] },
    &Language { name: "php", extensions: &["php"] },
    &Language { name: "go", extensions: &["go"] },
    &Language { name: "rust", extensions: &["rs"] },
    &Language { name: "java", extensions: &["java"] },
    &Language { name: "ruby", extensions: &["rb"] },
    &Language { name: "kotlin", extensions: &["kt"] },
    &Language { name: "swift", extensions: &["swift"] },
    &Language { name: "csharp", extensions: &["cs"] },
    &Language { name: "dart", extensions: &["dart"] },
];

impl Language {
    /// The language of a file, by its name.
    pub fn for_path(path: &str) -> Option<&'static Language> {
        let (_, extension) = path.rsplit_once('.')?;
        LANGUAGES.into_iter().find(|language| language.extensions.contains(&extension))
    }

    /// The languages that a name in a config file selects.
    pub fn named(name: &str) -> Vec<&'static Language> {
        LANGUAGES.into_iter().filter(|language| language.name.eq_ignore_ascii_case(name)).collect()
    }
}

impl PartialEq for Language {
    fn eq(&self, other: &Self) -> bool {
        self.name == other.name
    }
}
