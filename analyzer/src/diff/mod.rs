//! File changes as git knows them.
