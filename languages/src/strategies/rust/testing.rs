//! How Rust is tested.

use crate::testing::Conventions;
use crate::testing::paths::{passes_through, without_extension};

pub(crate) static CONVENTIONS: Conventions = Conventions { test_side };

fn test_side(directory: &str, name: &str) -> bool {
    let stem = without_extension(name);
    stem == "tests" || stem.ends_with("_tests") || passes_through(directory, &["tests"])
}
