//! Test-first and weakened tests.
