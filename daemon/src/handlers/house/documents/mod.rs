//! Rules for Markdown: what it says, where it goes, and the numbered plans.

pub mod content;
pub mod front_matter;
pub mod placement;
pub mod plans;
