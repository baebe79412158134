//! Redirections, and the record of what is read from files and written to them.

use std::rc::Rc;

use brush_parser::ast::{self, IoFileRedirectKind as Kind};

use super::content::{Chunk, Content};
use super::lex::{PLACEHOLDER, Piece};
use super::target::Target;
use super::walk::{Input, STEP, Walker};
use super::word::{OUTPUT, Word};
use super::{Access, Effect};

impl Walker {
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
        let mut consumer = None;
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
            let is_output = descriptor.unwrap_or(1) == 1;
            if let Some(process) = self.consumer(&word.value).filter(|_| is_output && consumer.is_none()) {
                (consumer, diverted) = (Some(process), true);
                continue;
            }
            let word = Word::join(&self.expand(&word.value, &input));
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
        if let Some(Piece::Process { program, .. }) = consumer.as_deref() {
            self.captured(|walker| walker.program(program, &output.clone().into()));
        }
        if diverted {
            self.printers.truncate(printers);
            return Content::default();
        }
        output
    }

    /// The `>(…)` that a word consists of, which runs once its input is known.
    fn consumer(&self, word: &str) -> Option<Rc<Piece>> {
        let index: usize = word.strip_prefix(PLACEHOLDER)?.strip_suffix(PLACEHOLDER)?.parse().ok()?;
        self.pieces.get(index).filter(|piece| matches!(***piece, Piece::Process { reads: false, .. })).cloned()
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
}
