//! Which suppressions a change adds, and what the policy says of them.
