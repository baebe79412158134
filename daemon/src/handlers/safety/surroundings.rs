//! Where a path lies, seen from the session.

use std::path::{Path, PathBuf};

use hooks_analyzer::Globs;

use crate::files::resolve;
use crate::handler::Call;

const TEMPORARY: &[&str] = &["/tmp", "/var/tmp", "/private/tmp", "/private/var/tmp", "/dev/shm"];
const MAX_SHOWN: usize = 200;

pub(super) struct Surroundings<'a> {
    pub project: &'a Path,
    pub checkout: &'a Path,
    pub home: Option<&'a Path>,
    own_temporary: Option<&'a Path>,
}

impl<'a> Surroundings<'a> {
    pub fn of(call: &'a Call) -> Self {
        let home = call.action.home();
        let own_temporary = call.caller.variable("TMPDIR").map(Path::new);
        let own_temporary = own_temporary.filter(|path| path.parent().is_some() && Some(*path) != home);
        Self { project: &call.project.root, checkout: call.action.checkout(), home, own_temporary }
    }

    /// The path below the session's checkout or the project. A session in the home directory has no project.
    pub fn in_project(&self, path: &Path) -> Option<PathBuf> {
        let below = |path: &Path| {
            let roots = [self.checkout, self.project].into_iter();
            let mut roots =
                roots.filter(|root| root.parent().is_some() && self.home.is_none_or(|home| !home.starts_with(root)));
            roots.find_map(|root| Some(path.strip_prefix(root).ok()?.to_owned()))
        };
        below(path).or_else(|| below(&resolve(path)))
    }

    /// The path with links followed. The project's own path has none, which saves looking at each of its parts.
    pub fn resolve(&self, path: &Path) -> PathBuf {
        let is_direct = path.starts_with(self.project)
            && !path.ancestors().take_while(|part| *part != self.project).any(Path::is_symlink);
        if is_direct { path.to_owned() } else { resolve(path) }
    }

    /// The path below a temporary directory. A home directory that lies there is not scratch.
    pub fn in_temporary<'p>(&self, path: &'p Path) -> Option<&'p Path> {
        let directories = self.own_temporary.into_iter().flat_map(|own| [own.to_owned(), resolve(own)]);
        let mut directories = directories.chain(TEMPORARY.iter().map(PathBuf::from));
        directories.find_map(|directory| {
            let is_in_home = self.home.is_some_and(|home| path.starts_with(home) && !directory.starts_with(home));
            path.strip_prefix(directory).ok().filter(|_| !is_in_home)
        })
    }

    pub fn is_excluded(&self, exclude: &Globs, path: &Path) -> bool {
        !exclude.is_empty() && self.matches(exclude, path)
    }

    /// Patterns apply below the project, to `~/…`, and to the whole path.
    pub fn matches(&self, globs: &Globs, path: &Path) -> bool {
        match self.in_project(path) {
            Some(below) => globs.matches(&below.to_string_lossy()),
            None => [self.abbreviate(path), path.to_string_lossy().into()]
                .iter()
                .any(|text| globs.matches(text.trim_start_matches('/'))),
        }
    }

    /// A path for a message.
    pub fn show(&self, path: &Path) -> String {
        let below = path.strip_prefix(self.checkout).ok().filter(|below| !below.as_os_str().is_empty());
        let text = below.map_or_else(|| self.abbreviate(path), |below| below.to_string_lossy().into_owned());
        let text = hooks_analyzer::shell::Word::from(text).to_string();
        format!(
            "`{}`",
            text.chars()
                .take(MAX_SHOWN)
                .map(|letter| if letter.is_control() { '?' } else { letter })
                .collect::<String>()
        )
    }

    fn abbreviate(&self, path: &Path) -> String {
        let below_home = self.home.and_then(|home| path.strip_prefix(home).ok());
        below_home.map_or_else(|| path.display().to_string(), |below| format!("~/{}", below.display()))
    }
}
