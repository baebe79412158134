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
pub static LANGUAGES: [&Language; 12] = [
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
