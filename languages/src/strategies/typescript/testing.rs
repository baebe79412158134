//! How TypeScript is tested: as JavaScript is.

use crate::strategies::javascript::testing::SHARED;
use crate::testing::Conventions;

pub(crate) static CONVENTIONS: Conventions = SHARED;
