//! Path arithmetic. Paths are relative to the checkout, with `/` between their parts, and its root is the empty path.

/// The directory and the file name.
pub fn split(path: &str) -> (&str, &str) {
    path.rsplit_once('/').unwrap_or(("", path))
}

pub fn directory(path: &str) -> &str {
    split(path).0
}

pub fn file_name(path: &str) -> &str {
    split(path).1
}

/// The path without the last extension of its file name.
pub fn without_extension(path: &str) -> &str {
    path.rsplit_once('.').filter(|(_, extension)| !extension.contains('/')).map_or(path, |(rest, _)| rest)
}

pub fn extension(path: &str) -> &str {
    path[without_extension(path).len()..].trim_start_matches('.')
}

pub fn parts(path: &str) -> impl DoubleEndedIterator<Item = &str> + Clone {
    path.split('/').filter(|part| !part.is_empty())
}

/// Joins paths, and resolves `.` and `..` by spelling.
pub fn join(paths: &[&str]) -> String {
    let mut joined = Vec::new();
    for part in paths.iter().flat_map(|path| parts(path)) {
        match part {
            "." => {}
            ".." => _ = joined.pop(),
            _ => joined.push(part),
        }
    }
    joined.join("/")
}

/// What follows `directory` in `path`, if `path` is that directory or lies below it.
pub fn below<'a>(path: &'a str, directory: &str) -> Option<&'a str> {
    let rest = path.strip_prefix(directory)?;
    if directory.is_empty() || rest.is_empty() { Some(rest) } else { rest.strip_prefix('/') }
}

/// The directories above `path`, from the nearest to the root.
pub fn ancestors(path: &str) -> impl Iterator<Item = &str> {
    std::iter::successors(Some(directory(path)), |above| (!above.is_empty()).then(|| directory(above)))
}

/// Whether any part of `directory` is one of `names`.
pub fn passes_through(directory: &str, names: &[&str]) -> bool {
    parts(directory).any(|part| names.contains(&part))
}

/// Whether a name fits a pattern in which `*` stands for any text.
pub fn fits(pattern: &str, name: &str) -> bool {
    let Some((start, rest)) = pattern.split_once('*') else { return pattern == name };
    name.strip_prefix(start).is_some_and(|name| match rest.contains('*') {
        true => name.char_indices().any(|(at, _)| fits(rest, &name[at..])),
        false => name.ends_with(rest),
    })
}
