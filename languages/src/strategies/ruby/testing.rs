//! How Ruby is tested.

use crate::testing::Conventions;
use crate::testing::paths::{passes_through, without_extension};

pub(crate) static CONVENTIONS: Conventions = Conventions { test_side };

fn test_side(directory: &str, name: &str) -> bool {
    let stem = without_extension(name);
    let mut outside_code = directory.split('/').take_while(|part| !matches!(*part, "app" | "lib"));
    outside_code.any(|part| matches!(part, "spec" | "test" | "features"))
        || (stem.ends_with("_spec") || stem.ends_with("_test")) && passes_through(directory, &["spec", "test", "tests"])
}
