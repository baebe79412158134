//! Whether a change loosens the config of a checker.
