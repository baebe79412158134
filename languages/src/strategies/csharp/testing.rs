//! How C# is tested.

use crate::testing::Conventions;
use crate::testing::paths::without_extension;

pub(crate) static CONVENTIONS: Conventions = Conventions { test_side };

fn test_side(directory: &str, name: &str) -> bool {
    let is_test_project = |part: &str| {
        part.ends_with("Tests")
            || part.split('.').any(|word| matches!(word, "Test" | "Tests" | "Specs" | "test" | "tests"))
    };
    without_extension(name).ends_with("Tests") || directory.split('/').any(is_test_project)
}
