//! The guards against destructive commands and leaked secrets.

use crate::registry::Meta;

pub(crate) static HANDLERS: &[&Meta] = &[];
