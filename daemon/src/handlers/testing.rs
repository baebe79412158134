//! Test-first, and the guard against weakened tests.

use crate::registry::Meta;

pub(crate) static HANDLERS: &[&Meta] = &[];
