//! How Swift is tested.

use crate::testing::Conventions;
use crate::testing::paths::without_extension;

pub(crate) static CONVENTIONS: Conventions = Conventions { test_side };

fn test_side(directory: &str, name: &str) -> bool {
    without_extension(name).ends_with("Tests")
        || directory.split('/').any(|part| part.ends_with("Tests") || part == "tests")
}
