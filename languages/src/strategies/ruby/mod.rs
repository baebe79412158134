//! Ruby.

pub(crate) mod testing;

use crate::Language;

pub(crate) static RUBY: Language = Language {
    name: "ruby",
    extensions: &["rb", "rake", "gemspec", "ru"],
    file_names: &["Gemfile", "Rakefile"],
    grammar: |_| tree_sitter_ruby::LANGUAGE.into(),
    testing: &testing::CONVENTIONS,
};
