//! Patterns over newly added code and text.
