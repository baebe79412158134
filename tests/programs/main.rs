//! The real programs, over the real socket. One test binary, because each one links every grammar.

mod daemon;
mod extensions;
mod house;
mod safety;
mod sandbox;
mod scan;
mod testing;
