//! Bytes in, facts out.
