//! Programs that copy, move, pack, upload and download files.

use super::Effect;
use super::command::Command;
use super::content::Content;
use super::options::Options;
use super::target::Target;
use super::walk::Walker;
use super::word::{DOWNLOAD, OUTPUT, Word, listed};

impl Walker {
    pub(super) fn transfer_program(&mut self, command: &Command) -> Option<Content> {
        match command.program() {
            "cp" | "mv" | "ln" | "install" | "rsync" | "scp" => self.copy(command.program(), &command.options())?,
            "curl" => return Some(self.curl(&command.options())),
            "wget" => return Some(self.wget(&command.options())),
            "http" | "https" | "xh" => {
                // `@file`, `field@file` and `field=@file` send a file. An address may have an `@` too.
                for word in command.arguments().iter().filter(|word| !word.as_str().contains("://")) {
                    if let Some((_, file)) = word.as_str().split_once('@') {
                        self.read(&file.into());
                    }
                }
                return Some(Content::unknown(DOWNLOAD));
            }
            "fetch" | "lwp-request" => return Some(Content::unknown(DOWNLOAD)),
            "tar" => {
                let mut arguments = command.arguments().to_vec();
                // The old style gives the first cluster without a dash.
                if let Some(first) = arguments.first_mut().filter(|first| !first.text.starts_with('-')) {
                    first.text.insert(0, '-');
                }
                let options = super::syntaxes::of("tar").read(&arguments);
                let directory = self.target(options.value("directory").unwrap_or(&".".into()));
                for word in options.operands.iter().filter(|_| options.has_any("create append update")) {
                    self.access(Target::new(directory.path(), word), Effect::Read);
                }
                return None;
            }
            "aws" | "gsutil" | "gcloud" | "rclone" | "docker" | "podman" | "kubectl" | "gh" => {
                let options = command.options();
                let verb = options
                    .operands
                    .iter()
                    .take(3)
                    .position(|word| listed("cp copy sync upload gist", word.as_str()))?;
                let files = &options.operands[verb + 1..];
                // All but `gh` take the destination last.
                let count = files.len().checked_sub(usize::from(command.program() != "gh"))?;
                self.read_or_edit(files[..count].iter().copied(), false);
                return None;
            }
            "zip" | "7z" => {
                let operands = command.arguments().iter().take_while(|word| *word != "-x" && *word != "--exclude");
                operands.filter(|word| !word.as_str().starts_with('-')).skip(1).for_each(|word| drop(self.read(word)));
                return None;
            }
            _ => return None,
        }
        Some(Content::default())
    }

    fn copy(&mut self, program: &str, options: &Options) -> Option<()> {
        if options.has("dry-run") || (program == "install" && options.has("directory")) {
            return None;
        }
        let is_remote = |word: &Word| {
            matches!(program, "rsync" | "scp")
                && word.as_str().split('/').next().is_some_and(|first| first.contains(':'))
        };
        let (destination, sources) = match options.value("target-directory") {
            Some(directory) => (directory, &options.operands[..]),
            None => {
                options.operands.split_last().map(|(last, rest)| (*last, rest)).filter(|(_, rest)| !rest.is_empty())?
            }
        };
        // `dir/.` for cp, and `dir/` for rsync, mean what is in the directory.
        let is_contents =
            |word: &&Word| word.text == "." || word.text.ends_with(if program == "rsync" { "/" } else { "/." });
        let into = if options.has("no-target-directory") || sources.iter().all(is_contents) {
            Some(false)
        } else {
            options.has("target-directory").then_some(true)
        };
        let local: Vec<Target> = sources.iter().filter(|word| !is_remote(word)).map(|word| self.target(word)).collect();
        if !matches!(program, "mv" | "ln") {
            local.iter().for_each(|source| self.access(source.clone(), Effect::Read));
        }
        if is_remote(destination) {
            return Some(());
        }
        let destination = self.target(destination);
        // The delete comes first: what is copied stays.
        if program == "rsync" && options.iter().any(|(name, _)| name == "del" || name.starts_with("delete")) {
            let emptied = match &local[..] {
                [source] if into.is_none() => destination.receive(source),
                _ => destination.clone(),
            };
            self.access(emptied, Effect::Delete { recursive: true });
        }
        let keep_existing = options.has_any("no-clobber ignore-existing");
        self.transfer(&local, &destination, into, |from| match program {
            "mv" => Effect::Move { from },
            "ln" => Effect::Link { to: from },
            _ => Effect::Copy { from, keep_existing },
        });
        Some(())
    }

    /// Records where each source ends up. `into` says whether the destination is a directory, if the options do.
    pub(super) fn transfer(
        &mut self,
        sources: &[Target],
        destination: &Target,
        into: Option<bool>,
        effect: impl Fn(Target) -> Effect,
    ) {
        let path = destination.path();
        let into = into.unwrap_or_else(|| {
            sources.len() > 1 || destination.through_link() || self.directories.contains(path) || path.is_dir()
        });
        for source in sources {
            let target = if into { destination.receive(source) } else { destination.clone() };
            if let Some(content) = self.files.get(source.path()).cloned()
                && self.spend(content.size())
            {
                self.files.insert(target.path().to_owned(), content);
            } else {
                self.files.remove(target.path());
            }
            self.access(target, effect(source.clone()));
        }
    }

    fn curl(&mut self, options: &Options) -> Content {
        for (name, value) in options.iter().filter_map(|(name, value)| Some((name, value?))) {
            let text = value.as_str();
            let file = match name {
                "upload-file" | "config" => Some(text),
                "data" | "data-binary" | "data-ascii" | "json" | "header" => text.strip_prefix('@'),
                "data-urlencode" => {
                    text.split_once('@').filter(|(field, _)| !field.contains('=')).map(|(_, file)| file)
                }
                "form" => text.split_once('=').and_then(|(_, value)| value.strip_prefix(['@', '<'])?.split(';').next()),
                _ => None,
            };
            if let Some(file) = file {
                self.read(&file.into());
            }
        }
        for file in options.operands.iter().filter_map(|url| url.as_str().strip_prefix("file://")) {
            self.read(&file.into());
        }
        let named = options.has("remote-name").then(|| remote_name(options)).flatten();
        self.download(options.value("output").or(named.as_ref()), options.value("output-dir"))
    }

    fn wget(&mut self, options: &Options) -> Content {
        options.values("post-file").chain(options.values("body-file")).for_each(|file| drop(self.read(file)));
        match options.value("output-document") {
            Some(file) => self.download(Some(file), None),
            None if options.has("spider") => Content::unknown(OUTPUT),
            None => self
                .download(Some(&remote_name(options).unwrap_or_else(Word::unknown)), options.value("directory-prefix")),
        }
    }

    fn download(&mut self, file: Option<&Word>, directory: Option<&Word>) -> Content {
        let Some(file) = file.filter(|file| !matches!(file.as_str(), "-" | "/dev/stdout")) else {
            return Content::unknown(DOWNLOAD);
        };
        let directory = self.target(directory.unwrap_or(&".".into()));
        self.write(Target::new(directory.path(), file), Content::unknown(DOWNLOAD), false);
        Content::unknown(OUTPUT)
    }
}

fn remote_name(options: &Options) -> Option<Word> {
    let url = options.operands.last()?.as_str().split(['?', '#']).next()?;
    url.rsplit('/').next().filter(|name| !name.is_empty()).map(Word::from)
}
