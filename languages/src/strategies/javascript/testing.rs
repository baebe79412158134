//! How JavaScript is tested.

use crate::testing::Conventions;
use crate::testing::paths::{passes_through, without_extension};

pub(crate) static CONVENTIONS: Conventions = Conventions { test_side };

pub(crate) fn test_side(directory: &str, name: &str) -> bool {
    let is_marker = |part| matches!(part, "test" | "spec" | "e2e-spec" | "e2e" | "cy" | "test-d");
    let stem = without_extension(name);
    stem.split('.').skip(1).any(is_marker)
        || stem == "test"
        || stem.ends_with("_test")
        || passes_through(directory, &["test", "tests", "__tests__", "__mocks__", "__fixtures__", "e2e", "cypress"])
}
