//! Programs that take code: shells, `eval`, `source` and interpreters.

use std::rc::Rc;

use super::Effect;
use super::command::{Command, UnseenCode};
use super::content::{Chunk, Content};
use super::inline::Dialect;
use super::options::Syntax;
use super::walk::{Input, STEP, Walker};
use super::word::{self, DOWNLOAD, OUTPUT, UNKNOWN, Word};

impl Walker {
    /// `index` is the command's place in the script.
    pub(super) fn carrier(&mut self, command: &Command, index: usize, input: &Input) -> Option<Content> {
        let arguments = command.arguments();
        match command.program() {
            "eval" => {
                let code = Word::join(arguments).text;
                self.note_unseen(index, &code);
                Some(self.run_text(&code, input))
            }
            "source" | "." => {
                let file = arguments.first()?;
                self.access(self.target(file), Effect::Source);
                let code = self.script_text(index, Some(file), input)?;
                Some(self.run_text(&code, &Input::default()))
            }
            "sh" | "bash" | "zsh" | "dash" | "ksh" | "ash" | "mksh" | "fish" | "csh" | "tcsh" => {
                self.shell(command, index, input)
            }
            "pwsh" | "powershell" => {
                let start = arguments
                    .iter()
                    .position(|word| word.text.len() > 1 && "-command".starts_with(&word.text.to_lowercase()))?;
                Some(self.child_shell(&Word::join(&arguments[start + 1..]).text.replace('\\', "/"), &[], input))
            }
            program => match Dialect::of(program) {
                Some(dialect) => self.interpreter(dialect, command, index, input),
                None => self.written_script(command, index, input),
            },
        }
    }

    /// Runs text in a new shell, which knows only the exported variables.
    pub(super) fn child_shell(&mut self, code: &str, arguments: &[Word], input: &Input) -> Content {
        self.subshell(|walker| {
            walker.spend(walker.state.exported.iter().map(|(_, value)| STEP + value.text.len()).sum());
            let exported = walker.state.exported.iter().map(|(name, value)| (name.clone(), [value.clone()].into()));
            walker.state.variables = Rc::new(exported.collect());
            walker.state.arguments = Some(arguments.into());
            walker.run_text(code, input)
        })
    }

    fn shell(&mut self, command: &Command, index: usize, input: &Input) -> Option<Content> {
        // `+x` and `+o name` switch options off, and only the second takes a value.
        let is_option = |word: &&Word| word.as_str().starts_with(['-', '+']);
        let count = command.arguments().iter().take_while(is_option).count();
        let mut arguments = command.arguments().to_vec();
        for word in arguments[..count].iter_mut().filter(|word| word.text.starts_with('+')) {
            word.text = if word.text.ends_with(['o', 'O']) { "-o" } else { "-x" }.to_owned();
        }
        let options = Syntax::leading("c|command o= O= rcfile= init-file= n|noexec s version help").read(&arguments);
        let operands = options.owned_operands(0);
        if options.has_any("noexec version help") {
            return None;
        }
        if options.has("c") {
            let code = operands.first()?.as_str();
            self.note_unseen(index, code);
            return Some(self.child_shell(code, operands.get(2..).unwrap_or_default(), input));
        }
        let file = operands.first().filter(|_| !options.has("s"));
        if let Some(file) = file {
            self.access(self.target(file), Effect::Source);
            if file.as_str().chars().eq([UNKNOWN]) {
                self.script.commands[index].unseen_code = Some(UnseenCode::Unknown);
            }
        } else if input.content.as_ref().is_some_and(|content| content.chunks == [Chunk::Unknown(OUTPUT)]) {
            self.script.commands[index].unseen_code = Some(UnseenCode::Unknown);
        }
        let code = self.script_text(index, file, input)?;
        Some(self.child_shell(&code, &operands[usize::from(file.is_some())..], &Input::default()))
    }

    /// A script that this command wrote or downloaded, run by its path.
    fn written_script(&mut self, command: &Command, index: usize, input: &Input) -> Option<Content> {
        let path = Some(&command.words[0]).filter(|path| !self.files.is_empty() && path.as_str().contains('/'))?;
        let content = self.files.get(self.target(path).path())?;
        // A download without such an ending is more likely a program than shell code.
        if content.is_download() && !path.as_str().ends_with("sh") {
            return None;
        }
        let code = self.script_text(index, Some(path), input)?;
        let first_line = code.lines().next().unwrap_or_default();
        (!first_line.starts_with("#!") || first_line.contains("sh"))
            .then(|| self.child_shell(&code, command.arguments(), input))
    }

    /// The code in a file or on the standard input, if the command shows any of it.
    pub(super) fn script_text(&mut self, index: usize, file: Option<&Word>, input: &Input) -> Option<String> {
        let content = match file.filter(|file| !matches!(file.as_str(), "-" | "/dev/stdin" | "/dev/fd/0")) {
            Some(file) => self.files.get(self.target(file).path())?.clone(),
            None => input.content.as_deref()?.clone(),
        };
        let code = self.spend(content.size()).then(|| content.flatten())?;
        self.note_unseen(index, &code);
        Some(code)
    }

    pub(super) fn note_unseen(&mut self, index: usize, code: &str) {
        if word::is_known(code) {
            return;
        }
        if code.contains(DOWNLOAD) {
            self.script.commands[index].unseen_code = Some(UnseenCode::Download);
        } else if code.trim().chars().eq([UNKNOWN]) {
            self.script.commands[index].unseen_code = Some(UnseenCode::Unknown);
        }
    }
}
