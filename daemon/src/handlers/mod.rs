//! The built-in handlers, grouped by subject.

mod config_weakening;
pub mod house;
mod qa_suppression;
pub mod safety;
pub mod testing;

use crate::registry::Meta;

pub(crate) static GROUPS: &[&[&Meta]] = &[
    qa_suppression::HANDLERS,
    config_weakening::HANDLERS,
    testing::HANDLERS,
    safety::HANDLERS,
    house::HANDLERS,
    crate::extensions::HANDLERS,
];
