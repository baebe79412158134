//! One simple command, from its words to the program that it starts.

use brush_parser::ast::{self, CommandPrefixOrSuffixItem as Item};

use super::command::{Command, UnseenCode, program_name};
use super::content::Content;
use super::walk::{Input, Walker};
use super::word::{DOWNLOAD, OUTPUT, Word, listed};

const DECLARATIONS: &str = "export local declare typeset readonly";

impl Walker {
    pub(super) fn simple(&mut self, simple: &ast::SimpleCommand, input: &Input) -> Content {
        let prefix = simple.prefix.iter().flat_map(|prefix| &prefix.0);
        let suffix = simple.suffix.iter().flat_map(|suffix| &suffix.0);
        let mut words =
            simple.word_or_name.as_ref().map(|word| self.expand_program(&word.value, input)).unwrap_or_default();
        let declares = words.first().is_some_and(|word| listed(DECLARATIONS, word.as_str()));
        for item in suffix.clone() {
            match item {
                Item::AssignmentWord(assignment, _) if declares => {
                    words.push(self.assignment(assignment, input).into())
                }
                Item::Word(word) | Item::AssignmentWord(_, word) => words.extend(self.expand(&word.value, input)),
                Item::IoRedirect(_) | Item::ProcessSubstitution(..) => {}
            }
        }
        let mut outer = None;
        for item in prefix.clone() {
            if let Item::AssignmentWord(assignment, _) = item {
                if words.is_empty() {
                    self.assignment(assignment, input);
                } else {
                    outer.get_or_insert_with(|| self.state.clone());
                    let name = self.assignment(assignment, input);
                    self.export(name);
                }
            }
        }
        let reads_into_shell = words.first().is_some_and(|word| word == "read");
        let redirects = prefix
            .chain(suffix)
            .filter_map(|item| if let Item::IoRedirect(redirect) = item { Some(redirect) } else { None });
        let output = self.redirected(redirects, input, |walker, input| match walker.call_function(&words, input) {
            Some(output) => output,
            // `$(< file)` prints the file.
            None if words.is_empty() => input.content.as_deref().cloned().unwrap_or_default(),
            None => walker.run(words, input),
        });
        if let Some(outer) = outer {
            self.state.exported = outer.exported;
            if !reads_into_shell {
                self.state.variables = outer.variables;
            }
        }
        output
    }

    fn call_function(&mut self, words: &[Word], input: &Input) -> Option<Content> {
        // Taking the function out while it runs ends recursion.
        let (name, body) = self.functions.remove_entry(words.first()?.as_str())?;
        let outer = self.state.arguments.replace(words[1..].into());
        let output = self.block(&body.0, body.1.as_ref(), input);
        self.state.arguments = outer;
        self.functions.insert(name, body);
        Some(output)
    }

    /// Each word may become a path, and may get a copy of the input.
    fn cost_of(&self, words: &[Word], input: &Input) -> usize {
        let path = self.state.directory.as_os_str().len() / 16;
        let copy = input.content.as_ref().map_or(0, |content| content.chunks.len() + content.size() / 1024);
        words.iter().map(|word| word.text.len() + path + copy).sum::<usize>() + self.state.exported.len()
    }

    /// Records a command and follows what it does.
    pub(super) fn run(&mut self, words: Vec<Word>, input: &Input) -> Content {
        if words.is_empty() || !self.spend(self.cost_of(&words, input)) {
            return Content::default();
        }
        let state = &self.state;
        let command = Command {
            elevated: state.elevated,
            remote: state.remote,
            guessed: state.guessed,
            fed_by: input.fed_by.clone(),
            unseen_code: words[0].as_str().starts_with(DOWNLOAD).then_some(UnseenCode::Download),
            program: program_name(&words[0]).into(),
            directory: state.directory.clone(),
            environment: state.exported.clone(),
            words,
        };
        let index = self.script.commands.len();
        self.script.commands.push(command.clone());
        self.printers.push(index);
        self.nested(|walker| {
            let output = walker.builtin(&command, input);
            let output = output.or_else(|| walker.carrier(&command, index, input));
            let output = output.or_else(|| walker.wrapper(&command, input));
            let output = output.or_else(|| walker.git(&command, input));
            let output = output.or_else(|| walker.search_program(&command));
            let output = output.or_else(|| walker.transfer_program(&command));
            let output = output.or_else(|| walker.file_program(&command, input));
            output.unwrap_or_else(|| {
                let filters_download = input.content.as_ref().is_some_and(|content| content.is_download());
                Content::unknown(if filters_download { DOWNLOAD } else { OUTPUT })
            })
        })
    }
}
