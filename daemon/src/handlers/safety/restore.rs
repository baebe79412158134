//! Whether `git checkout` or `git restore` would overwrite somebody's work.

use std::path::Path;

use hooks_analyzer::shell::{Command, Git, Word, listed};
use hooks_analyzer::{Disk, Tree, git, normal_text};
use hooks_languages::Language;

use super::repository::{self, State};
use crate::handler::Call;
use crate::session::version;

pub(super) fn loses_work(command: &Command, git: &Git, call: &Call) -> bool {
    let options = &git.options;
    if git.subcommand == "restore" && options.has("staged") && !options.has("worktree") {
        return false;
    }
    if options.has("pathspec-from-file") {
        return true;
    }
    let paths = paths(git);
    let is_safe = || {
        let directory = git.directory.exact().filter(|_| !command.remote)?;
        let pathspecs: Vec<&str> = paths.iter().map(|word| word.known()).collect::<Option<_>>()?;
        is_safe(git, directory, &pathspecs, call)
    };
    // Paths that come from another program are, with a side chosen, the list of conflicts.
    !paths.is_empty() && !is_safe().unwrap_or_else(|| options.has_any("ours theirs"))
}

/// The operands that are paths, and not the branch or commit.
fn paths<'a>(git: &'a Git) -> &'a [&'a Word] {
    let options = &git.options;
    let operands = &options.operands[..];
    match (options.separator, operands) {
        _ if git.subcommand == "restore" || options.has_any("ours theirs") => operands,
        (Some(count), _) => &operands[count..],
        _ if options.has_any("b B orphan track detach") => &[],
        (None, [first, ..]) if is_path(git, first) => operands,
        (None, [_, rest @ ..]) => rest,
        (None, []) => operands,
    }
}

/// git takes a name for a branch if it can.
fn is_path(git: &Git, word: &Word) -> bool {
    let name = word.as_str();
    if name.starts_with(['.', '/', ':']) || name.ends_with('/') || name.contains('*') {
        return true;
    }
    let is_ref = || {
        let patterns = ["heads", "tags", "remotes", "remotes/*"].map(|kind| format!("refs/{kind}/{name}"));
        let arguments = ["for-each-ref", "--count=1"].into_iter().chain(patterns.iter().map(String::as_str));
        git::output(git.directory.path(), arguments).is_ok_and(|refs| !refs.is_empty())
    };
    word.known().is_some() && (git.target(word).path().exists() || is_named_like_a_file(name)) && !is_ref()
}

/// A deleted file is not on disk to be found. A branch such as `release/1.2` has a dot too, so the ending must be known.
fn is_named_like_a_file(path: &str) -> bool {
    const EXTENSIONS: &str =
        "md rst txt json yaml yml toml lock xml html css scss sql sh ini cfg csv c h cpp vue svelte";
    let name = path.rsplit('/').next().unwrap_or(path);
    name.rsplit_once('.').is_some_and(|(_, extension)| listed(EXTENSIONS, extension))
        || listed("Makefile Dockerfile Gemfile LICENSE", name)
        || Language::for_path(name).is_some()
}

fn is_safe(git: &Git, directory: &Path, pathspecs: &[&str], call: &Call) -> Option<bool> {
    let root = git::top(directory)?;
    let takes_a_side = git.options.has_any("ours theirs");
    let mut files = repository::status(directory, pathspecs)?.files;
    files.retain(|(state, _)| *state == State::Changed || (*state == State::Conflicted && !takes_a_side));
    if files.is_empty() {
        let changes = &call.action.changes().changes;
        let is_written_first =
            |path: &&str| changes.iter().any(|change| change.place.path == git.target(&(*path).into()).path());
        return Some(takes_a_side || pathspecs.iter().all(is_written_first));
    }
    // The index is overwritten too when the files come from a commit.
    let from_commit = git.options.has_any("staged source") || pathspecs.len() < git.options.operands.len();
    let sources: &[&str] = if from_commit { &[":0", "HEAD"] } else { &[":0"] };
    let names: Vec<String> =
        files.iter().flat_map(|(_, path)| sources.iter().map(move |source| format!("{source}:{path}"))).collect();
    let journal = call.session().journal();
    let objects = repository::read_objects(root, &names);
    Some(files.iter().zip(objects.chunks(sources.len())).all(|((_, path), kept)| {
        let path = root.join(path);
        let now = version(Disk.read(&path).ok().map(|bytes| normal_text(&bytes)).as_deref());
        kept.iter().all(|text| journal.leads(&path, version(text.as_deref()), now))
    }))
}
