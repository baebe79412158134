//! Test-first, and the guard against weakened tests.
