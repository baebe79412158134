//! How Python is tested.

use crate::testing::Conventions;
use crate::testing::paths::{passes_through, without_extension};

pub(crate) static CONVENTIONS: Conventions = Conventions { test_side };

fn test_side(directory: &str, name: &str) -> bool {
    let stem = without_extension(name);
    stem.starts_with("test_")
        || stem.ends_with("_test")
        || matches!(stem, "tests" | "conftest")
        || passes_through(directory, &["tests", "test"])
}
