//! Handlers for the start of a session, for prompts and for compaction.

pub mod checkers;
pub mod container;
pub mod context;
pub mod version;
pub mod workflow_state;
