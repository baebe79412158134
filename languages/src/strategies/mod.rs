//! One module per language, and the registry of them.

pub(crate) mod csharp;
pub(crate) mod dart;
pub(crate) mod go;
pub(crate) mod java;
pub(crate) mod javascript;
pub(crate) mod kotlin;
pub(crate) mod php;
pub(crate) mod python;
pub(crate) mod ruby;
pub(crate) mod rust;
pub(crate) mod swift;
pub(crate) mod typescript;

use crate::Language;

/// Every language.
pub static LANGUAGES: &[&Language] = &[
    &python::PYTHON,
    &javascript::JAVASCRIPT,
    &typescript::TYPESCRIPT,
    &php::PHP,
    &go::GO,
    &rust::RUST,
    &java::JAVA,
    &ruby::RUBY,
    &kotlin::KOTLIN,
    &swift::SWIFT,
    &csharp::CSHARP,
    &dart::DART,
];

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_node_kind_is_known_to_a_grammar() {
        for language in LANGUAGES {
            let sharers = LANGUAGES.iter().filter(|other| std::ptr::eq(other.syntax, language.syntax));
            let grammars: Vec<_> = sharers.map(|other| (other.grammar)(true)).collect();
            for kind in [language.syntax.literal_kinds, language.syntax.carrier_kinds].concat() {
                assert!(
                    grammars.iter().any(|grammar| grammar.id_for_node_kind(kind, true) != 0),
                    "{language:?}: {kind}"
                );
            }
        }
    }
}
