//! A project's own rules and handlers.

use crate::registry::Meta;

pub(crate) static HANDLERS: &[&Meta] = &[];
