//! How TypeScript is tested.

use crate::strategies::javascript::testing::test_side;
use crate::testing::Conventions;

pub(crate) static CONVENTIONS: Conventions = Conventions { test_side };
