//! How Kotlin is tested.

use crate::strategies::java::testing::test_side;
use crate::testing::Conventions;

pub(crate) static CONVENTIONS: Conventions = Conventions { test_side };
