//! The real programs, over the real socket. One test binary, because each one links every grammar.

mod daemon;
mod docs;
mod extensions;
mod faults;
mod house;
mod install;
mod packaging;
mod safety;
mod sandbox;
mod scan;
mod suppressions;
mod testing;
