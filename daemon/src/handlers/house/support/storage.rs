//! `untracked/` in the project, where logs and archives go: private to the user, bounded and ignored by git.

use std::fs::{self, File};
use std::io::{self, Write};
use std::os::unix::fs::OpenOptionsExt;
use std::path::{Path, PathBuf};

use rustix::fs::OFlags;
use serde_json::{Map, Value};

use super::text;
use crate::files;
use crate::verdict::Verdict;

const TOP: &str = "untracked";
const IGNORE_ALL: &str = "*\n";
/// A log that reaches this size becomes `NAME.1`, in place of the one before.
const MAX_LOG_BYTES: u64 = 2 << 20;
const MAX_FIELD_CHARACTERS: usize = 4000;

/// The path of `untracked/<name>`. A link on the way is refused, as a repository could aim one anywhere.
pub fn locate(root: &Path, name: &str) -> io::Result<PathBuf> {
    let path = root.join(TOP).join(name);
    match path.ancestors().take_while(|part| *part != root).find(|part| part.is_symlink()) {
        Some(link) => Err(io::Error::other(format!("{} is a link", link.display()))),
        None => Ok(path),
    }
}

/// Makes `untracked/<name>`.
pub fn directory(root: &Path, name: &str) -> io::Result<PathBuf> {
    let (top, path) = (root.join(TOP), locate(root, name)?);
    // A directory that the user made may hold files that git should see.
    let is_ours = !top.exists() || fs::read(top.join(".gitignore")).is_ok_and(|rules| rules == IGNORE_ALL.as_bytes());
    let ignore_file = if is_ours { &top } else { &path }.join(".gitignore");
    if !path.exists() || !ignore_file.exists() {
        files::create_private_directory(&path)?;
        if !ignore_file.exists() {
            files::replace_private(&ignore_file, IGNORE_ALL.as_bytes())?;
        }
    }
    Ok(path)
}

/// Adds a line to `untracked/logs/hooks/<name>`, with the time and with secrets masked.
pub fn log(root: &Path, name: &str, fields: Map<String, Value>) -> io::Result<()> {
    let mut record = Value::from(fields);
    make_safe(&mut record);
    record["timestamp"] = format!("{:.3}", jiff::Timestamp::now()).into();
    let path = directory(root, "logs/hooks")?.join(name);
    let is_spent = |file: fs::Metadata| file.len() >= MAX_LOG_BYTES;
    if path.symlink_metadata().is_ok_and(is_spent) {
        _ = fs::rename(&path, path.with_added_extension("1"));
    }
    let flags = (OFlags::NOFOLLOW | OFlags::NONBLOCK).bits().cast_signed();
    let mut file = File::options().create(true).append(true).mode(0o600).custom_flags(flags).open(path)?;
    file.write_all(format!("{record}\n").as_bytes())
}

/// Tells the user if `what` could not be written.
pub fn complain<T>(what: &str, result: io::Result<T>) -> Option<Verdict> {
    result.err().map(|error| Verdict::message(format!("hooks-daemon could not write {what}: {error}.")))
}

fn make_safe(value: &mut Value) {
    match value {
        Value::String(string) => *string = text::clip(&super::secrets::mask(string), MAX_FIELD_CHARACTERS),
        Value::Array(items) => items.iter_mut().for_each(make_safe),
        Value::Object(fields) => fields.values_mut().for_each(make_safe),
        _ => {}
    }
}
