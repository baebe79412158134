//! Asks before the config of a checker is loosened.

use crate::registry::Meta;

pub(crate) static HANDLERS: &[&Meta] = &[];
