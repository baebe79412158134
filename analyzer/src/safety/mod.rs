//! File rules that keep secrets and generated files safe.
