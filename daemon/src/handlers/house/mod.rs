//! House rules and recipes.

use crate::registry::Meta;

pub(crate) static HANDLERS: &[&Meta] = &[];
