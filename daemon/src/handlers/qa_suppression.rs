//! Refuses new suppressions.

use crate::registry::Meta;

pub(crate) static HANDLERS: &[&Meta] = &[];
