//! What git brought into the working tree is not the agent's doing, even if the same command wrote other things.

use std::path::Path;

use hooks_analyzer::shell::{Command, Script};
use hooks_analyzer::{Change, ChangeSet, Content, Finding, git};
use rustc_hash::FxHashSet;

use super::super::repository;
use super::programs;
use super::rules::{Before, run_rules};
use super::snapshot::content;
use crate::handler::Call;

const FILE: &str = "imports";
/// The commits that an unfinished operation is bringing in.
const IN_PROGRESS: [&str; 4] = ["MERGE_HEAD", "CHERRY_PICK_HEAD", "REBASE_HEAD", "REVERT_HEAD^"];

/// Notes the commits that the command names, while the names still lead to them: a popped stash is gone afterwards.
pub(super) fn prepare(call: &Call, script: &Script) {
    if !programs::imports(script) || programs::only_imports(script) {
        return;
    }
    let mut commits = Vec::new();
    for git in script.commands.iter().filter(|command| programs::is_import(command)).filter_map(Command::git) {
        let operands = git.options.operands.iter().filter_map(|word| word.known());
        let names: Vec<String> = match git.subcommand {
            "stash" => {
                let name = git.options.operand(1).unwrap_or("0");
                let stash = if name.parse::<u32>().is_ok() { format!("stash@{{{name}}}") } else { name.to_owned() };
                // The third parent holds the untracked files.
                vec![format!("{stash}^3"), stash, "HEAD".to_owned()]
            }
            "revert" => operands.map(|name| format!("{name}^")).collect(),
            _ => operands
                .chain(git.options.value("source").map(|word| word.as_str()))
                .chain(["HEAD"])
                .map(str::to_owned)
                .collect(),
        };
        commits.extend(resolve(git.directory.path(), &names));
    }
    _ = call.session().save(FILE, &commits);
}

/// Takes out each finding that is not new against some commit which git has brought in.
pub(super) fn drop_imported(
    call: &Call,
    script: &Script,
    set: &ChangeSet,
    old_head: Option<&str>,
    findings: &mut Vec<Finding>,
) {
    let Some(root) = set.changes.first().map(|change| &change.place.root).filter(|_| !findings.is_empty()) else {
        return;
    };
    let mut commits: Vec<String> = call.session().load(FILE).filter(|_| programs::imports(script)).unwrap_or_default();
    commits.extend(resolve(root, &IN_PROGRESS.map(str::to_owned)));
    commits.extend(last_import(root, old_head));
    commits.sort();
    commits.dedup();
    for commit in commits {
        let flagged: FxHashSet<&Path> = findings.iter().map(|finding| &*finding.path).collect();
        let flagged: Vec<&Change> = set.changes.iter().filter(|change| flagged.contains(&*change.place.path)).collect();
        let names: Vec<String> = flagged.iter().map(|change| format!("{commit}:./{}", change.place.relative)).collect();
        let against = flagged.iter().zip(repository::read_objects(root, &names)).map(|(change, theirs)| {
            let now = change.after.source().map(|source| source.text().to_owned());
            Change::new(change.place.clone(), content(&change.place, theirs), content(&change.place, now))
        });
        let text = |content: &Content| content.source().map(|source| source.text().to_owned());
        let changes: Vec<Change> = against.filter(|change| text(change.before()) != text(&change.after)).collect();
        let base = Before::of(&changes);
        let still_new = run_rules(call, &base.with(changes));
        let key = |finding: &Finding| (finding.path.clone(), finding.check.clone(), finding.position.line);
        let still_new: FxHashSet<_> = still_new.iter().map(key).collect();
        findings.retain(|finding| still_new.contains(&key(finding)));
    }
}

/// The commits that these names lead to.
fn resolve(directory: &Path, names: &[String]) -> Vec<String> {
    let answers = repository::ask(directory, &["cat-file", "--batch-check"], names, '\n').unwrap_or_default();
    let answers = String::from_utf8_lossy(&answers);
    let found = answers.lines().filter_map(|line| line.split_once(" commit ").or(line.split_once(" tag ")));
    found.map(|(id, _)| id.to_owned()).collect()
}

/// The last commit since `old_head` that HEAD came to by other means than making it. A script may have pulled, too.
fn last_import(root: &Path, old_head: Option<&str>) -> Option<String> {
    let log =
        git::output(root, ["log", "--walk-reflogs", "-n", "100", "--no-show-signature", "--format=%H %gs"]).ok()?;
    let log = String::from_utf8_lossy(&log);
    let mut moves = log.lines().filter_map(|line| line.split_once(' ')).take_while(|(id, _)| Some(*id) != old_head);
    let is_made_here = |action: &str| {
        action.starts_with("am") || (action.starts_with("commit") && !action.starts_with("commit (merge)"))
    };
    moves.find(|(_, action)| !is_made_here(action)).map(|(id, _)| id.to_owned())
}
