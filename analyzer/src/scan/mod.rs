//! Judging every file of a tree.
