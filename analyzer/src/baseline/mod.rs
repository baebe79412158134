//! The suppressions that a project has accepted.
