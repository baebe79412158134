//! git's command line, and the commands that git runs for its caller.

use std::path::PathBuf;

use super::command::Command;
use super::content::Content;
use super::options::{Options, Syntax};
use super::target::Target;
use super::walk::{Input, Walker};
use super::word::{FOUND_SOME, OUTPUT, Word, listed};
use super::{Effect, syntaxes};

/// A git command, split at its subcommand.
#[derive(Debug)]
pub struct Git<'a> {
    pub subcommand: &'a str,
    /// What follows the subcommand.
    pub arguments: &'a [Word],
    pub options: Options<'a>,
    /// Settings given by `-c`, `--config-env` and `GIT_CONFIG_*` variables, with keys in lower case.
    pub config: Vec<(String, Word)>,
    /// The directory after `-C` and `--work-tree`.
    pub directory: Target,
}

impl<'a> Git<'a> {
    pub(super) fn read(command: &'a Command) -> Option<Self> {
        if command.program() != "git" {
            return None;
        }
        let rest = command.after_global_options();
        let global = syntaxes::global("git").read(&command.words[1..command.words.len() - rest.len()]);
        let (subcommand, arguments) = rest.split_first().filter(|_| !global.has_any("help version"))?;
        let mut directory = Target::from(PathBuf::clone(&command.directory));
        let mut config = settings_from_environment(command);
        for (option, value) in global.iter().filter_map(|(option, value)| Some((option, value?))) {
            let (key, setting) = value.as_str().split_once('=').unwrap_or((value.as_str(), "true"));
            match option {
                "C" | "work-tree" => directory = Target::new(directory.path(), value),
                "c" => config.push((key.to_lowercase(), setting.into())),
                "config-env" => {
                    config.push((key.to_lowercase(), command.variable(setting).cloned().unwrap_or_else(Word::unknown)));
                }
                _ => {}
            }
        }
        let options = syntaxes::git(subcommand.as_str()).read(arguments);
        Some(Self { subcommand: subcommand.as_str(), arguments, options, config, directory })
    }

    /// The value of a setting given with the command. The key must be in lower case.
    pub fn setting(&self, key: &str) -> Option<&Word> {
        self.config.iter().rfind(|(candidate, _)| candidate == key).map(|(_, value)| value)
    }

    /// The key, in lower case, and the value that `git config` stores.
    pub fn stored_setting(&self) -> Option<(String, &Word)> {
        if self.subcommand != "config" || self.options.has_any("get get-all get-regexp list unset unset-all") {
            return None;
        }
        let start = usize::from(self.options.operand(0) == Some("set"));
        Some((self.options.operand(start)?.to_lowercase(), self.options.operands.get(start + 1)?))
    }

    /// An operand taken as a path.
    pub fn target(&self, word: &Word) -> Target {
        Target::new(self.directory.path(), word)
    }
}

fn settings_from_environment(command: &Command) -> Vec<(String, Word)> {
    let mut settings = Vec::new();
    for (name, value) in command.environment() {
        if let Some(number) = name.strip_prefix("GIT_CONFIG_KEY_") {
            let setting = command.variable(&format!("GIT_CONFIG_VALUE_{number}"));
            settings.push((value.as_str().to_lowercase(), setting.cloned().unwrap_or_else(Word::unknown)));
        } else if name == "GIT_CONFIG_PARAMETERS" {
            let pairs = shlex::split(value.as_str()).unwrap_or_default();
            let pairs = pairs.iter().filter_map(|pair| pair.split_once('='));
            settings.extend(pairs.map(|(key, setting)| (key.to_lowercase(), setting.into())));
        }
    }
    settings
}

impl Walker {
    pub(super) fn git(&mut self, command: &Command, input: &Input) -> Option<Content> {
        let git = command.git()?;
        if let Some(output) = self.git_alias(command, &git, input) {
            return Some(output);
        }
        self.git_helpers(command, &git);
        let operands = &git.options.operands;
        match git.subcommand {
            "config" => self.aliases.extend(git.stored_setting().map(|(key, value)| (key, value.clone()))),
            "rev-parse" if git.options.has("show-toplevel") => return self.checkout.as_deref().map(Content::text),
            "rev-parse" if git.options.has_any("git-dir absolute-git-dir git-common-dir") => {
                return self.checkout.as_ref().map(|checkout| Content::text(format!("{checkout}/.git")));
            }
            "ls-files" if !operands.is_empty() && operands.iter().all(|word| word.as_str().starts_with("*.")) => {
                let lines = operands.iter().map(|pattern| format!("./{FOUND_SOME}/{}\n", pattern.as_str()));
                return Some(Content::text(lines.collect::<String>()));
            }
            "mv" if !git.options.has("dry-run") => {
                let paths: Vec<Target> = operands.iter().map(|word| git.target(word)).collect();
                if let Some((destination, sources)) = paths.split_last() {
                    self.transfer(sources, destination, None, |from| Effect::Move { from });
                }
            }
            "rm" if !git.options.has_any("dry-run cached") => {
                for word in operands {
                    self.access(git.target(word), Effect::Delete { recursive: git.options.has("r") });
                }
            }
            "add" | "diff" | "show" | "blame" | "cat-file" | "grep" | "hash-object"
                if !git.options.has_any("dry-run stat name-only name-status quiet") =>
            {
                let patterns = usize::from(git.subcommand == "grep" && !git.options.has_any("e f"));
                for word in operands.iter().skip(patterns).filter(|word| !word.as_str().starts_with(":")) {
                    let path = word.as_str().split_once(':').map_or(word.as_str(), |(_revision, path)| path);
                    self.access(git.target(&word.with_text(path)), Effect::Read);
                }
            }
            _ => {}
        }
        None
    }

    fn git_alias(&mut self, command: &Command, git: &Git, input: &Input) -> Option<Content> {
        if git.config.is_empty() && self.aliases.is_empty() {
            return None;
        }
        let key = format!("alias.{}", git.subcommand.to_lowercase());
        let alias = git.setting(&key).or(self.aliases.get(&key))?.clone();
        if let Some(code) = alias.as_str().strip_prefix('!') {
            return Some(self.child_shell(&format!("{code} \"$@\""), git.arguments, input));
        }
        let expansion = shlex::split(alias.as_str())?;
        // An alias cannot hide a built-in subcommand, so one that names itself is that subcommand.
        if expansion.first()? == git.subcommand {
            return None;
        }
        let global = &command.words[..command.words.len() - git.arguments.len() - 1];
        let words = global.iter().cloned().chain(expansion.into_iter().map(Word::from));
        Some(self.run(words.chain(git.arguments.iter().cloned()).collect(), input))
    }

    /// Follows the shell text that git is told to run.
    fn git_helpers(&mut self, command: &Command, git: &Git) {
        const VARIABLES: &str = "GIT_SSH_COMMAND GIT_SSH GIT_EDITOR GIT_PAGER GIT_EXTERNAL_DIFF";
        const SETTINGS: &str = "core.sshcommand core.editor core.pager core.fsmonitor diff.external";
        let variables = command.environment().filter(|(name, _)| listed(VARIABLES, name)).map(|(_, code)| code);
        let settings = git.config.iter().filter(|(key, _)| listed(SETTINGS, key)).map(|(_, code)| code);
        let mut texts: Vec<Word> = variables.chain(settings).cloned().collect();
        let nested = Syntax::leading("").read(git.arguments);
        match (git.subcommand, nested.operand(0)) {
            ("rebase", _) => texts.extend(git.options.values("exec").cloned()),
            ("submodule", Some("foreach")) | ("bisect", Some("run")) => {
                let words = Syntax::leading("").read(&git.arguments[git.arguments.len() - nested.operands.len() + 1..]);
                match words.operands[..] {
                    [code] => texts.push(code.clone()),
                    _ => drop(self.subshell(|walker| walker.run(words.owned_operands(0), &Input::default()))),
                }
            }
            _ => {}
        }
        for code in texts {
            self.subshell(|walker| {
                VARIABLES.split(' ').for_each(|name| walker.unset(name));
                walker.child_shell(code.as_str(), &[OUTPUT.to_string().into()], &Input::default())
            });
        }
    }
}
