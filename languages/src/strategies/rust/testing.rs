//! How Rust is tested.

use crate::testing::Conventions;

pub(crate) static CONVENTIONS: Conventions = Conventions {};
