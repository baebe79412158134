//! Committing the agent's own changes when it stops, and nobody else's.

use std::borrow::Cow;
use std::collections::{BTreeMap, BTreeSet};
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};
use std::sync::{Mutex, PoisonError};
use std::time::Duration;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::event::EventKind::{PostToolUse, PostToolUseFailure, PreToolUse, Stop};
use crate::handler::{Call, Subscription};
use crate::handlers::house::approval::Protected;
use crate::handlers::house::support::repository::Repository;
use crate::handlers::house::support::{Configured, configured, process, text, turn_goes_on};
use crate::registry::Meta;
use crate::verdict::{Decision, Verdict};

const TOOLS: &str = "Write|Edit|MultiEdit|NotebookEdit|Bash";
const COMMIT_SECONDS: u64 = 120;
/// Files in the git directory that mean an operation is under way.
const BUSY_MARKS: [&str; 5] = ["MERGE_HEAD", "CHERRY_PICK_HEAD", "REVERT_HEAD", "rebase-merge", "rebase-apply"];

pub static AUTO_COMMIT: Meta = Meta {
    name: "auto_commit",
    summary: "Commits the files that the agent changed when it stops. Files with changes of yours are left out.",
    events: &[
        Subscription { event: Stop, tools: Cow::Borrowed(""), seconds: 30 + COMMIT_SECONDS },
        Subscription::tools(PreToolUse, TOOLS),
        Subscription::tools(PostToolUse, TOOLS),
        Subscription::tools(PostToolUseFailure, "Bash"),
    ],
    priority: 80,
    tags: &["recipe", "git", "runs-program"],
    ..configured::<AutoCommit>()
};

#[derive(Deserialize, JsonSchema)]
#[serde(default)]
struct AutoCommit {
    /// The commit's subject. `{files}` stands for the first few names.
    message: String,
    /// Parallel tool calls share one ledger.
    #[serde(skip)]
    turn: Mutex<()>,
}

/// Uncommitted files by their path in the checkout, each with its size and time, or `None` if it is deleted.
type Stamps = BTreeMap<String, Option<(u64, i64, i64)>>;

#[derive(Default, Deserialize, Serialize)]
struct Ledger {
    /// What was uncommitted when the last tool call began.
    before: Option<Stamps>,
    /// What only the agent has changed, as it left it.
    own: Stamps,
    /// What the agent changed on top of someone else's uncommitted work.
    shared: BTreeSet<String>,
}

impl Default for AutoCommit {
    fn default() -> Self {
        Self { message: "Update {files}".to_owned(), turn: Mutex::default() }
    }
}

impl Configured for AutoCommit {
    fn act(&self, call: &Call, verdict: &Verdict) -> Option<Verdict> {
        let is_held_up = match call.event.kind {
            Stop => turn_goes_on(verdict),
            PreToolUse => verdict.decision() == Some(Decision::Deny),
            _ => false,
        };
        if is_held_up {
            return None;
        }
        let (root, session) = (call.action.checkout(), call.session());
        let dirty = uncommitted(call, root)?;
        let turn = self.turn.lock().unwrap_or_else(PoisonError::into_inner);
        let mut ledgers: BTreeMap<PathBuf, Ledger> = session.load("auto-commit").unwrap_or_default();
        let ledger = ledgers.entry(root.to_owned()).or_default();
        let mut due = None;
        match call.event.kind {
            PreToolUse => {
                ledger.give_up_touched(&dirty);
                ledger.before = Some(dirty);
            }
            Stop => {
                ledger.give_up_touched(&dirty);
                due = Some((ledger.own.keys().cloned().collect::<Vec<_>>(), std::mem::take(&mut ledger.shared)));
            }
            _ => {
                let target = call.action.target().map(|place| place.path);
                ledger.record(&dirty, |name| target.as_ref().map(|target| *target == root.join(name)));
            }
        }
        _ = session.save("auto-commit", &ledgers);
        drop(turn);
        let (own, shared) = due?;
        Some(self.commit(call, root, own, shared))
    }
}

impl Ledger {
    /// A file that changed between tool calls has someone else's edit in it now.
    fn give_up_touched(&mut self, dirty: &Stamps) {
        let touched = self.own.extract_if(.., |name, stamp| dirty.get(name) != Some(stamp));
        self.shared.extend(touched.map(|(name, _)| name));
        self.shared.retain(|name| dirty.contains_key(name));
    }

    /// `is_target` is `None` for a shell command, which may have changed any file.
    fn record(&mut self, dirty: &Stamps, is_target: impl Fn(&str) -> Option<bool>) {
        for (name, stamp) in dirty {
            let old = self.before.as_ref().map(|before| before.get(name));
            if !is_target(name).unwrap_or_else(|| old.is_some_and(|old| old != Some(stamp))) {
                continue;
            }
            if self.own.contains_key(name) || old.flatten().is_none() {
                self.own.insert(name.clone(), *stamp);
            } else {
                self.shared.insert(name.clone());
            }
        }
    }
}

impl AutoCommit {
    fn commit(&self, call: &Call, root: &Path, mut own: Vec<String>, shared: BTreeSet<String>) -> Verdict {
        let mut verdict = Verdict::default();
        let mut say = |text: String| verdict.messages.push(text::without_controls(&format!("auto_commit {text}")));
        if !shared.is_empty() {
            let names = text::list(&Vec::from_iter(shared), 5, ", ");
            say(format!("left out {names}, because not all of the changes there are the agent's."));
        }
        let protected = Protected::in_force(call);
        own.retain(|name| !protected.holds(&root.join(name)));
        if !own.is_empty() {
            let names = text::list(&own, 3, ", ");
            match run_git(call, root, &own, &self.message.replace("{files}", &names)) {
                Ok(()) => say(format!("committed {names}.")),
                Err(cause) => say(format!("made no commit: {}", text::clip(&cause, 1000))),
            }
        }
        verdict
    }
}

fn run_git(call: &Call, root: &Path, names: &[String], message: &str) -> Result<(), String> {
    let repository = Repository::around(root).ok_or("this is no repository.")?;
    if BUSY_MARKS.iter().any(|mark| repository.own.join(mark).exists()) {
        return Err("a merge or a rebase is under way.".to_owned());
    }
    let existing: Vec<String> =
        names.iter().filter(|name| root.join(name).symlink_metadata().is_ok()).cloned().collect();
    // `--only` leaves whatever the user has staged as it is. The repository's own commit hooks run.
    let steps =
        [(&["add", "--intent-to-add"][..], &existing[..]), (&["commit", "--quiet", "--only", "-m", message], names)];
    for (arguments, names) in steps.into_iter().filter(|(_, names)| !names.is_empty()) {
        let mut git = process::git_command(call.caller, root);
        git.args(arguments).args(["--pathspec-from-file=-", "--pathspec-file-nul"]);
        let paths: String = names.iter().map(|name| format!(":(literal){name}\0")).collect();
        let outcome = process::run(&mut git, paths.into_bytes(), Duration::from_secs(COMMIT_SECONDS));
        let outcome = outcome.map_err(|error| error.to_string())?;
        if !outcome.succeeded() {
            return Err(outcome.code.map_or_else(|| "git ran out of time.".to_owned(), |_| outcome.output()));
        }
    }
    Ok(())
}

fn uncommitted(call: &Call, root: &Path) -> Option<Stamps> {
    let arguments = ["status", "--porcelain", "-z", "--no-renames", "--untracked-files=all", "--ignore-submodules"];
    let status = process::git(call.caller, root, &arguments)?;
    let top = hooks_analyzer::git::top(root)?;
    let stamp = |path: &Path| path.symlink_metadata().ok().map(|file| (file.len(), file.mtime(), file.mtime_nsec()));
    // A name that ends in a slash is another repository.
    let names = status.split('\0').filter_map(|entry| entry.get(3..)).filter(|name| !name.ends_with('/'));
    let paths = names.map(|name| top.join(name));
    Some(paths.filter_map(|path| Some((path.strip_prefix(root).ok()?.to_str()?.to_owned(), stamp(&path)))).collect())
}
