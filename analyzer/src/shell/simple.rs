//! One simple command: its assignments, its redirections, and the program that it starts.

use std::rc::Rc;
use std::sync::Arc;

use brush_parser::ast::{self, CommandPrefixOrSuffixItem as Item, IoFileRedirectKind as Kind};

use super::command::{Command, UnseenCode, program_name};
use super::content::{Chunk, Content};
use super::target::Target;
use super::walk::{Input, STEP, Walker};
use super::word::{DOWNLOAD, OUTPUT, Word, listed};
use super::{Access, Effect};

const DECLARATIONS: &str = "export local declare typeset readonly";

impl Walker {
    pub(super) fn simple(&mut self, simple: &ast::SimpleCommand, input: &Input) -> Content {
        let prefix = simple.prefix.iter().flat_map(|prefix| &prefix.0);
        let suffix = simple.suffix.iter().flat_map(|suffix| &suffix.0);
        let mut words = simple.word_or_name.as_ref().map(|word| self.expand(&word.value, input)).unwrap_or_default();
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

    /// Carries out an assignment, and gives the variable's name.
    fn assignment<'a>(&mut self, assignment: &'a ast::Assignment, input: &Input) -> &'a str {
        let mut values = match &assignment.value {
            ast::AssignmentValue::Scalar(word) => vec![self.expand_whole(&word.value, input)],
            ast::AssignmentValue::Array(words) => {
                words.iter().flat_map(|(_, word)| self.expand(&word.value, input)).collect()
            }
        };
        let (ast::AssignmentName::VariableName(name) | ast::AssignmentName::ArrayElementName(name, _)) =
            &assignment.name;
        if assignment.append || matches!(assignment.name, ast::AssignmentName::ArrayElementName(..)) {
            let mut old = self.parameter(name, Some("@")).unwrap_or_default();
            match (old.first_mut(), &assignment.value) {
                (Some(first), ast::AssignmentValue::Scalar(_)) if assignment.append => {
                    first.text.push_str(&values[0].text)
                }
                _ => old.extend(values),
            }
            values = old;
        }
        self.assign(name, values);
        name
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

    /// Records a command and follows what it does.
    pub(super) fn run(&mut self, words: Vec<Word>, input: &Input) -> Content {
        let size: usize = words.iter().map(|word| word.text.len() + self.state.directory.as_os_str().len() / 16).sum();
        if words.is_empty()
            || !self.spend(
                size + self.state.exported.len()
                    + input
                        .content
                        .as_ref()
                        .map_or(0, |content| words.len() * (content.chunks.len() + content.size() / 1024)),
            )
        {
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
            let output = output.or_else(|| walker.search(&command));
            let output = output.or_else(|| walker.transfers(&command));
            let output = output.or_else(|| walker.file_program(&command, input));
            output.unwrap_or_else(|| {
                let filters_download = input.content.as_ref().is_some_and(|content| content.is_download());
                Content::unknown(if filters_download { DOWNLOAD } else { OUTPUT })
            })
        })
    }

    pub(super) fn redirected<'a>(
        &mut self,
        redirects: impl Iterator<Item = &'a ast::IoRedirect>,
        input: &Input,
        step: impl FnOnce(&mut Self, &Input) -> Content,
    ) -> Content {
        let mut input = input.clone();
        // Each file to write: whether it gets the standard output, and whether it is appended to.
        let mut files = Vec::new();
        let mut diverted = false;
        for redirect in redirects {
            let (descriptor, kind, word) = match redirect {
                ast::IoRedirect::HereDocument(descriptor, ast::IoHereDocument { doc: word, .. })
                | ast::IoRedirect::HereString(descriptor, word) => {
                    let mut text = self.expand_whole(&word.value, &input).text;
                    text.extend(matches!(redirect, ast::IoRedirect::HereString(..)).then_some('\n'));
                    if descriptor.unwrap_or(0) == 0 {
                        input = Content::text(text).into();
                    }
                    continue;
                }
                ast::IoRedirect::OutputAndError(word, append) => {
                    (None, if *append { &Kind::Append } else { &Kind::Write }, word)
                }
                ast::IoRedirect::File(descriptor, kind, target) => match target {
                    ast::IoFileRedirectTarget::Filename(word) | ast::IoFileRedirectTarget::Duplicate(word) => {
                        (*descriptor, kind, word)
                    }
                    _ => continue,
                },
            };
            let word = Word::join(&self.expand(&word.value, &input));
            let is_output = descriptor.unwrap_or(1) == 1;
            match kind {
                Kind::Read | Kind::ReadAndWrite => {
                    let content = self.read(&word);
                    if descriptor.unwrap_or(0) == 0 {
                        input = content.into();
                    }
                }
                Kind::DuplicateInput => {}
                Kind::DuplicateOutput if word.text.trim_end_matches('-').bytes().all(|byte| byte.is_ascii_digit()) => {
                    diverted |= is_output
                }
                _ => {
                    diverted |= is_output;
                    files.push((self.target(&word), is_output, matches!(kind, Kind::Append)));
                }
            }
        }
        let printers = self.printers.len();
        let output = step(self, &input);
        for (target, is_output, append) in files {
            self.write(target, if is_output { output.clone() } else { Content::unknown(OUTPUT) }, append);
        }
        if diverted {
            self.printers.truncate(printers);
            return Content::default();
        }
        output
    }

    /// Records a read, and gives the file's content.
    pub(super) fn read(&mut self, word: &Word) -> Content {
        let target = self.target(word);
        let content = self.content_of(&target);
        self.access(target, Effect::Read);
        content
    }

    pub(super) fn content_of(&mut self, target: &Target) -> Content {
        match target.exact() {
            Some(path) if path.as_os_str() == "/dev/null" => Content::default(),
            Some(path) => {
                let content = self
                    .files
                    .get(path)
                    .cloned()
                    .unwrap_or_else(|| Content { chunks: vec![Chunk::File(path.to_owned())] });
                if self.spend(content.chunks.len() * STEP) { content } else { Content::default() }
            }
            None => Content::unknown(OUTPUT),
        }
    }

    pub(super) fn write(&mut self, target: Target, content: Content, append: bool) {
        if target.path().as_os_str() == "/dev/null" || !self.spend(content.size()) {
            return;
        }
        if let Some(path) = target.exact() {
            match self.files.get_mut(path).filter(|_| append) {
                Some(earlier) => earlier.append(content.clone()),
                None => {
                    let mut whole = if append { self.content_of(&target) } else { Content::default() };
                    whole.append(content.clone());
                    self.files.insert(path.to_owned(), whole);
                }
            }
        }
        self.access(target, Effect::Write { content, append });
    }

    pub(super) fn access(&mut self, target: Target, effect: Effect) {
        if self.spend(target.path().as_os_str().len()) {
            let (directory, remote, guessed) = (self.state.directory.clone(), self.state.remote, self.state.guessed);
            self.script.accesses.push(Access { target, effect, directory, remote, guessed });
        }
    }

    pub(super) fn assign(&mut self, name: &str, values: Vec<Word>) {
        let copied = if Rc::strong_count(&self.state.variables) > 1 { self.state.variables.len() } else { 0 };
        self.spend(
            STEP * copied + values.iter().map(|word| word.text.len() + 1).sum::<usize>() + self.state.exported.len(),
        );
        Rc::make_mut(&mut self.state.variables).insert(name.to_owned(), values.into());
        if self.state.exported.iter().any(|(exported, _)| exported == name) {
            self.export(name);
        }
    }

    pub(super) fn export(&mut self, name: &str) {
        let Some(value) = self.parameter(name, None).and_then(|mut values| values.pop()) else { return };
        if self.spend(self.state.exported.iter().map(|(_, value)| STEP + value.text.len()).sum()) {
            let exported = Arc::make_mut(&mut self.state.exported);
            exported.retain(|(exported, _)| exported != name);
            exported.push((name.to_owned(), value));
        }
    }

    pub(super) fn unset(&mut self, name: &str) {
        self.assign(name, vec![Word::default()]);
        if self.state.exported.iter().any(|(exported, _)| exported == name) {
            Arc::make_mut(&mut self.state.exported).retain(|(exported, _)| exported != name);
        }
    }
}
