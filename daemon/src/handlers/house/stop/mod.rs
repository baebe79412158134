//! Handlers for the end of a turn. Context there sends the agent back to work, so each speaks once in a row at most.

pub mod auto_commit;
pub mod continuing;
pub mod language;
pub mod summary;
