//! How Java is tested.

use crate::testing::Conventions;

pub(crate) static CONVENTIONS: Conventions = Conventions { test_side };

/// The source set decides, so a package that is called `test` under `src/main` is production code.
pub(crate) fn test_side(directory: &str, _name: &str) -> bool {
    let mut parts = directory.split('/');
    while let Some(part) = parts.next() {
        match part {
            "test" | "tests" => return true,
            "src" => return parts.next().is_some_and(is_test_set),
            _ => {}
        }
    }
    false
}

fn is_test_set(name: &str) -> bool {
    let has_prefix = name.strip_prefix("test").is_some_and(|rest| !rest.starts_with(char::is_lowercase) || rest == "s");
    has_prefix || name.contains("Test") || name.ends_with("-test") || name == "it"
}
