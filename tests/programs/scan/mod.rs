//! `qa-scan`.
