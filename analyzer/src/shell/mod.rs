//! What a shell command would run, read and write.
