//! Deletes and device writes that nothing can undo.

use std::path::{Path, PathBuf};

use hooks_analyzer::Globs;
use hooks_analyzer::safety::is_build_output;
use hooks_analyzer::shell::{Access, Command, Effect, Reach, Syntax, Target, Word, listed};

use super::surroundings::Surroundings;
use super::{each_access, each_command, shell_guard};
use crate::handler::{Call, Handler};
use crate::registry::Meta;
use crate::verdict::Verdict;

pub(super) static META: Meta = shell_guard(
    "destructive_files",
    "Denies recursive deletes of the project, `.git` or anything outside the project, and writes to devices.",
    |setup| Box::new(DestructiveFiles { exclude: setup.scope().exclude }),
);

struct DestructiveFiles {
    exclude: Globs,
}

impl Handler for DestructiveFiles {
    fn handle(&self, call: &Call) -> Verdict {
        let around = Surroundings::of(call);
        let mut verdict = each_command(call, |command| erases(command, &around));
        verdict.merge(each_access(call, |access| {
            judge(access, &around).filter(|_| !around.is_excluded(&self.exclude, access.target.path()))
        }));
        verdict
    }
}

fn judge(access: &Access, around: &Surroundings) -> Option<Verdict> {
    let target = &access.target;
    match &access.effect {
        Effect::Delete { recursive: true } if access.guessed => {
            Some(Verdict::ask("It deletes a tree. Check its quotes."))
        }
        Effect::Delete { recursive } if *recursive || target.is_found() => tree_delete(target, around),
        Effect::Delete { .. } => repository_loss(target, around),
        Effect::Move { from } => repository_loss(from, around),
        Effect::Write { .. } | Effect::Copy { .. } => device_write(target, around),
        _ => None,
    }
}

fn tree_delete(target: &Target, around: &Surroundings) -> Option<Verdict> {
    let (reach, base) = (target.reach(), real_base(target, around));
    let shown = || around.show(&if target.is_found() { target.base() } else { target.path().to_owned() });
    let deny = |loss: &str, safe_way: &str| Some(Verdict::deny(format!("This deletes {loss}. {safe_way}")));
    let unknown = || {
        let reason =
            "This deletes a tree whose path is not known beforehand. An empty or wrong value could take far more.";
        Some(Verdict::ask(format!("{reason} Write the path out.")))
    };
    if !base.is_absolute() || (reach == Reach::Unknown && base.parent().is_none()) {
        return unknown();
    }
    // The first part that is not a plain name.
    let open = target.path().iter().nth(target.base().iter().count()).unwrap_or_default().to_string_lossy();
    let roots = [
        (around.home, "the home directory"),
        (Some(around.project), "the whole project"),
        (Some(around.checkout), "the whole checkout"),
    ];
    for (root, name) in roots.into_iter().filter_map(|(root, name)| Some((root?, name))) {
        let root = if base.starts_with(around.project) { root.to_owned() } else { around.resolve(root) };
        let Ok(below) = root.strip_prefix(&base) else { continue };
        let is_matched = below.iter().next().is_some_and(|next| target.part_matches(&open, &next.to_string_lossy()));
        if matches!(reach, Reach::Exact | Reach::Everything) || is_matched {
            let safe_way =
                if target.is_found() { "Narrow it with `-name` or `-path`." } else { "Name what should go instead." };
            return deny(&format!("{}, and with it {name}", shown()), safe_way);
        }
    }
    if let Some(verdict) = repository_loss(target, around) {
        return Some(verdict);
    }
    if let Some(below) = around.in_project(&base) {
        let is_output = below.iter().any(|part| is_build_output(&part.to_string_lossy()));
        return if reach == Reach::Unknown && !is_output { unknown() } else { None };
    }
    match around.in_temporary(&base).map(|below| (below.as_os_str().is_empty(), reach)) {
        Some((true, Reach::Exact | Reach::Everything)) => deny(
            &format!("all of {}, where other programs keep files too", around.show(&base)),
            "Name your own directory in it.",
        ),
        Some((true, Reach::Unknown)) if !open.starts_with(|first: char| first.is_ascii()) => unknown(),
        Some(_) => None,
        None => deny(
            &format!("files in {}, outside the project, where git cannot restore them", shown()),
            "Keep scratch files under `mktemp -d`. If these must go, ask the user to remove them.",
        ),
    }
}

/// The base with links followed. A link that is itself deleted is not followed.
fn real_base(target: &Target, around: &Surroundings) -> PathBuf {
    let base = target.base();
    match base.parent().zip(base.file_name()) {
        _ if !base.is_absolute() => base,
        Some((parent, name)) if target.reach() == Reach::Exact && !target.through_link() => {
            around.resolve(parent).join(name)
        }
        _ => around.resolve(&base),
    }
}

fn repository_loss(target: &Target, around: &Surroundings) -> Option<Verdict> {
    const ESSENTIAL: &str = "objects refs logs HEAD index config packed-refs modules worktrees *";
    let text = target.path().to_string_lossy();
    let mut parts = text.split('/').skip_while(|part| !target.part_matches(part, ".git"));
    let matched = parts.next()?;
    let is_essential =
        parts.next().is_none_or(|part| listed(ESSENTIAL, part) || !part.is_ascii()) && !text.ends_with(".lock");
    let is_scratch = match around.in_project(&target.base()) {
        Some(below) if matched != ".git" => !below.as_os_str().is_empty() || target.is_found(),
        Some(below) => below.iter().any(|part| is_build_output(&part.to_string_lossy())),
        None => matched != ".git" || around.in_temporary(target.path()).is_some(),
    };
    (is_essential && !is_scratch).then(|| {
        Verdict::deny(format!(
            "This takes away {}, and with it history, branches and stashes that may exist nowhere else. Use git's own \
             commands, or work in a fresh clone.",
            around.show(target.path())
        ))
    })
}

fn device_write(target: &Target, around: &Surroundings) -> Option<Verdict> {
    const HARMLESS: &str =
        "null zero full random urandom stdin stdout stderr console fd pts shm mqueue tcp udp kmsg log";
    let name = target.path().strip_prefix("/dev").ok()?.iter().next()?.to_string_lossy();
    (!listed(HARMLESS, &name) && !name.starts_with("tty")).then(|| {
        let device = around.show(target.path());
        Verdict::deny(format!(
            "This overwrites the device {device} and destroys the data on it. Write to an image file instead."
        ))
    })
}

/// Programs that wipe or format whatever they are given.
fn erases(command: &Command, around: &Surroundings) -> Option<Verdict> {
    let arguments = command.arguments();
    let has = |words: &str| arguments.iter().any(|word| listed(words, word.as_str()));
    let targets: Vec<Word> = match command.program() {
        "shred" => return shred(command, around),
        "dd" => arguments.iter().filter_map(|word| Some(word.as_str().strip_prefix("of=")?.into())).collect(),
        "wipefs" => {
            let options = Syntax::new("a|all o|offset= n|no-act t|types=").read(arguments);
            options
                .operands
                .iter()
                .filter(|_| options.has_any("all offset") && !options.has("no-act"))
                .map(|word| (*word).clone())
                .collect()
        }
        "fdisk" | "sfdisk" | "parted" | "sgdisk" if has("-l --list print -p --print -d --dump") => return None,
        "fdisk" | "sfdisk" | "parted" | "sgdisk" | "mke2fs" | "mkswap" | "mkdosfs" | "mkntfs" | "blkdiscard" => {
            arguments.to_vec()
        }
        "cryptsetup" if has("luksFormat erase luksErase") => arguments.to_vec(),
        "diskutil" if has("eraseDisk eraseVolume zeroDisk randomDisk partitionDisk") => {
            vec![Path::new("/dev").join(arguments.last()?.as_str()).to_string_lossy().into_owned().into()]
        }
        program if program.starts_with("mkfs") || program.starts_with("newfs") => arguments.to_vec(),
        _ => return None,
    };
    let is_dd = command.program() == "dd";
    // The output of `dd` is judged with the other writes.
    let on_device = targets.iter().filter(|_| !is_dd).find_map(|word| device_write(&command.target(word), around));
    on_device.or_else(|| {
        let target = command.target(targets.last()?);
        let is_unknown = target.path().iter().count() == 1 && target.reach() == Reach::Unknown;
        is_unknown.then(|| {
            Verdict::ask(
                "This overwrites a target that is not known beforehand, and may be a disk. Write the path out.",
            )
        })
    })
}

fn shred(command: &Command, around: &Surroundings) -> Option<Verdict> {
    let is_scratch = |path: &Path| around.in_project(path).is_none() && around.in_temporary(path).is_some();
    let target =
        command.options().operands.iter().map(|word| command.target(word)).find(|target| !is_scratch(target.path()))?;
    Some(Verdict::deny(format!(
        "`shred` destroys {} beyond recovery. Use `rm` to remove a file.",
        around.show(target.path())
    )))
}
