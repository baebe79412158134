use std::ops::Range;
use super::{Mark, Syntax};
pub(super) fn find(_syntax: &Syntax) -> Vec<(Mark, Range<usize>)> { Vec::new() }
