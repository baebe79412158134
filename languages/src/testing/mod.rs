//! What tests look like in each language.

/// One language's test conventions.
pub struct Conventions {}

impl Conventions {
    /// Whether a path, relative to the checkout, is test-side.
    pub fn is_test_side(&self, path: &str) -> bool {
        path.split('/').any(|part| part == "test" || part == "tests")
    }
}
