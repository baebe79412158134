//! Test-first and test weakening, in a repository of 20,000 files.

fn main() {}
