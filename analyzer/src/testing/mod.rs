//! Test-first, and the guard against weakened tests.

mod evidence;
mod excuses;
mod first;
mod history;
mod index;
mod links;
mod options;
mod real;
mod suggest;
mod weakening;
mod words;
mod workspace;

pub use first::{Standing, TestFirst};
pub use links::{Link, Reason};
pub use options::{Mappings, Options, TestLocation};
pub use weakening::TestWeakening;
