//! Which files a search looks at.

use hooks_languages::testing::Conventions;

/// Some of the files of a family.
#[derive(Clone, Copy)]
pub(super) struct Selection<'d> {
    pub conventions: &'static Conventions,
    pub side: Side,
    pub directory: &'d str,
}

#[derive(Clone, Copy)]
pub(super) enum Side {
    Tests,
    Sources,
    Both,
}

impl Selection<'_> {
    pub fn all(conventions: &'static Conventions) -> Self {
        Self { conventions, side: Side::Both, directory: "" }
    }

    /// The files that may hold cases.
    pub fn tests(conventions: &'static Conventions) -> Self {
        Self { side: Side::Tests, ..Self::all(conventions) }
    }

    /// The files that are not test-side.
    pub fn sources(conventions: &'static Conventions) -> Self {
        Self { side: Side::Sources, ..Self::all(conventions) }
    }

    pub fn under(self, directory: &str) -> Selection<'_> {
        Selection { conventions: self.conventions, side: self.side, directory }
    }
}
