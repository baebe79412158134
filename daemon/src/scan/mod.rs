//! The `qa-scan` command line.
