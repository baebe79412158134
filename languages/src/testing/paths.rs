//! Path arithmetic. Paths are relative to the checkout, with `/` between their parts.

/// The directory and the file name.
pub fn split(path: &str) -> (&str, &str) {
    path.rsplit_once('/').unwrap_or(("", path))
}

/// A file name without its last extension.
pub fn without_extension(name: &str) -> &str {
    name.rsplit_once('.').map_or(name, |(stem, _)| stem)
}

/// Whether any part of `directory` is one of `names`.
pub fn passes_through(directory: &str, names: &[&str]) -> bool {
    directory.split('/').any(|part| names.contains(&part))
}
