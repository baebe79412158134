//! Syntax facts for twelve languages. Bytes in, facts out: this crate knows no disk and no policy.

mod containers;
mod generated;
mod language;
mod parser;
mod source;
mod strategies;
pub mod suppression;
pub mod syntax;
pub mod testing;

pub use language::{Frame, Frames, Language};
pub use parser::{MAX_PARSE_TIME, parse};
pub use source::{Position, Source};
pub use strategies::LANGUAGES;
pub use suppression::{Category, Scope, Suppression};
pub use syntax::Outline;
