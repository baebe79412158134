//! Test-first, and the guard against weakened tests.

mod behaviour;
mod evidence;
mod excuses;
mod first;
mod habit;
mod history;
mod index;
mod learnt;
mod links;
mod names;
mod options;
mod real;
mod references;
mod selection;
mod suggest;
mod weakening;
mod words;
mod workspace;

pub use first::{Standing, TestFirst};
pub use links::{Link, Reason};
pub use options::{Mappings, Options, TestLocation};
pub use weakening::TestWeakening;
