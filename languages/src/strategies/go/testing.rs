//! How Go is tested.

use crate::testing::Conventions;
use crate::testing::paths::{passes_through, without_extension};

pub(crate) static CONVENTIONS: Conventions = Conventions { test_side };

fn test_side(directory: &str, name: &str) -> bool {
    without_extension(name).ends_with("_test") || passes_through(directory, &["testdata"])
}
