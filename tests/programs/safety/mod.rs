//! The safety guards.
