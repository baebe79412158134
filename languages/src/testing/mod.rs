//! What tests look like in each language.

pub(crate) mod paths;

/// One language's test conventions.
pub struct Conventions {
    /// Takes the directories above a file, and its name.
    pub(crate) test_side: fn(&str, &str) -> bool,
}

impl Conventions {
    /// Whether a path, relative to the checkout, is test-side: a test, or a fixture, fake or helper of tests.
    pub fn is_test_side(&self, path: &str) -> bool {
        let (directory, name) = paths::split(path);
        (self.test_side)(directory, name)
    }
}
