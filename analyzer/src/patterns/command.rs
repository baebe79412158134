//! A pattern over one parsed command, such as `git push --force|-f`.

use crate::shell::{Command, Options, Word, wildcard_matches};

/// After one of these comes another command's name, so it is never taken for an option's value.
const RUNNERS: &[&str] = &["run", "exec", "help"];

/// Each word may hold wildcards, and alternatives with `|` between them.
#[derive(Default)]
pub struct CommandPattern {
    pub program: String,
    /// The first operands, in order.
    pub subcommand: Vec<String>,
    /// Each must be given. `--name=value` asks for a value too.
    pub options: Vec<String>,
    /// None may be given.
    pub without: Vec<String>,
    /// Each must match some argument, wherever it stands.
    pub arguments: Vec<String>,
}

impl CommandPattern {
    /// Reads a program, then its subcommand and its options in any order.
    pub fn parse(line: &str) -> Self {
        let mut words = line.split_whitespace().map(str::to_owned);
        let program = words.next().unwrap_or_default();
        let (options, subcommand) = words.partition(|word| word.starts_with('-'));
        Self { program, subcommand, options, ..Self::default() }
    }

    /// Where the command can be read in two ways, either may match.
    pub fn matches(&self, command: &Command) -> bool {
        self.program.split('|').any(|name| wildcard_matches(name.rsplit('/').next().unwrap_or(name), command.program()))
            && begins_with(command.after_global_options(), after_option(command), &self.subcommand)
            && self.fits_arguments(command)
    }

    /// For an approval: the program and the subcommand are spelt just so, with nothing before or between them.
    pub fn matches_plainly(&self, command: &Command) -> bool {
        let wanted = [&self.program].into_iter().chain(&self.subcommand);
        command.words.len() > self.subcommand.len()
            && wanted.zip(&command.words).all(|(pattern, word)| is_any_of(pattern, word.as_str()))
            && self.fits_arguments(command)
    }

    fn fits_arguments(&self, command: &Command) -> bool {
        let options = command.options();
        let has = |pattern: &String| pattern.split('|').any(|option| has_option(command, &options, option));
        let is_given = |pattern: &String| command.arguments().iter().any(|word| is_any_of(pattern, word.as_str()));
        self.options.iter().all(has) && !self.without.iter().any(has) && self.arguments.iter().all(is_given)
    }
}

fn is_any_of(pattern: &str, word: &str) -> bool {
    pattern.split('|').any(|alternative| wildcard_matches(alternative, word))
}

/// Whether the first operand follows an option, whose value it may be. Git's own options are all known.
fn after_option(command: &Command) -> bool {
    let before = &command.words[command.words.len() - command.after_global_options().len() - 1];
    command.program() != "git" && may_take_value(before.as_str())
}

fn may_take_value(word: &str) -> bool {
    word.starts_with('-') && !word.contains('=') && word != "--"
}

fn begins_with(words: &[Word], mut may_be_value: bool, wanted: &[String]) -> bool {
    let mut wanted = wanted.iter().peekable();
    for word in words.iter().map(Word::as_str) {
        let Some(next) = wanted.peek() else { break };
        if !word.starts_with('-') {
            if is_any_of(next, word) {
                wanted.next();
            } else if !may_be_value || RUNNERS.contains(&word) {
                return false;
            }
        }
        may_be_value = may_take_value(word);
    }
    wanted.peek().is_none()
}

fn has_option(command: &Command, options: &Options, pattern: &str) -> bool {
    let (name, value) = pattern.split_once('=').map_or((pattern, None), |(name, value)| (name, Some(value)));
    let words: Vec<&str> = command.arguments().iter().map(Word::as_str).take_while(|word| *word != "--").collect();
    // As written, for a program whose options are not known here, or are long ones with a single dash.
    let mut as_written = words.iter().enumerate().filter_map(|(index, word)| match word.split_once('=') {
        Some((given, value)) => (given == name).then_some(value),
        None => (*word == name).then(|| words.get(index + 1).copied().unwrap_or_default()),
    });
    if let Some(value) = value {
        return as_written.chain(options.values(name).map(Word::as_str)).any(|given| wildcard_matches(value, given));
    }
    let letters = name.strip_prefix('-').filter(|letters| !letters.starts_with('-') && letters.len() > 1);
    let has_each = |letters: &str| letters.len() <= 3 && letters.chars().all(|one| options.has(&one.to_string()));
    let is_single_dash_or_global = letters.is_some() || command.program() == "git" && is_global(command, name);
    options.has(name) || is_single_dash_or_global && as_written.next().is_some() || letters.is_some_and(has_each)
}

fn is_global(command: &Command, name: &str) -> bool {
    let global = &command.words[..command.words.len() - command.after_global_options().len()];
    global.iter().any(|word| word.as_str().split('=').next() == Some(name))
}

#[cfg(test)]
mod tests {
    use std::path::Path;

    use super::*;
    use crate::shell::{Context, analyze};

    #[test]
    fn commands_match_however_they_are_spelt() {
        let context = Context { directory: Path::new("/project"), home: None, temporary: None, checkout: None };
        for (pattern, line, expected) in [
            ("git push --force", "git -C app push origin -uf", true),
            ("git push --force", "sudo env A=1 bash -c 'cd x && /usr/bin/git push --force'", true),
            ("git push --force", "git push; rm --force x", false),
            ("git push --force", "echo git push --force", false),
            ("git push", "git --no-pager log push", false),
            ("git commit --amend", "git commit -m --amend", false),
            ("git --no-pager", "git --no-pager log", true),
            ("terraform destroy|apply -auto-approve", "terraform -chdir=x apply -auto-approve", true),
            ("terraform destroy|apply -auto-approve", "terraform apply", false),
            ("helm uninstall", "helm --kube-context prod uninstall app", true),
            ("helm uninstall", "helm help uninstall", false),
            ("npm publish", "npm -s run publish", false),
            ("gh pr merge --admin", "gh pr -R a/b merge 1 --admin", true),
            ("kubectl --context=prod*", "kubectl --context production get pods", true),
            ("kubectl --context=prod*", "kubectl --context=dev get production", false),
            ("rm -rf", "rm --force -r x", true),
            ("rm -rf", "rm -r x", false),
            ("./deploy.sh", "xargs scripts/deploy.sh", true),
        ] {
            let (parsed, script) = (CommandPattern::parse(pattern), analyze(line, &context));
            assert_eq!(script.commands.iter().any(|command| parsed.matches(command)), expected, "{pattern} on {line}");
        }
    }
}
