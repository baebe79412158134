//! Which files changed since the last look.
