//! Syntax facts for twelve languages. Bytes in, facts out: this crate knows no disk and no policy.

mod language;
mod source;

pub use language::{LANGUAGES, Language};
pub use source::{Position, Source};
