//! Steps through the syntax tree as the shell would, taking every branch.

use std::path::{Path, PathBuf};
use std::rc::Rc;
use std::sync::Arc;

use brush_parser::ast;
use rustc_hash::{FxHashMap, FxHashSet};

use super::content::Content;
use super::lex::{Failure, Lexer, PLACEHOLDER, Piece};
use super::target::Target;
use super::word::{OUTPUT, UNKNOWN, Word};
use super::{Context, Limit, MAX_NESTING, Script, salvage};

/// The work allowed, in bytes handled: this much, and so many times the length of the text.
const BASE_BUDGET: usize = 4 << 20;
const BUDGET_PER_BYTE: usize = 48;
/// What a step costs besides its text.
pub(super) const STEP: usize = 64;
/// A loop over more values than this runs once more, with an unknown one.
const MAX_ROUNDS: usize = 64;

pub(super) type Variables = FxHashMap<String, Rc<[Word]>>;

pub(super) struct Walker {
    pub script: Script,
    pub state: State,
    pub pieces: Vec<Rc<Piece>>,
    /// The variables that every shell starts with.
    pub inherited: Variables,
    pub checkout: Option<String>,
    /// What the command has written so far, for when it goes on to run or print it.
    pub files: FxHashMap<PathBuf, Content>,
    pub directories: FxHashSet<PathBuf>,
    pub aliases: FxHashMap<String, Word>,
    pub functions: FxHashMap<String, Rc<ast::FunctionBody>>,
    /// The commands that have printed to the current output.
    pub printers: Vec<usize>,
    pub budget: usize,
    depth: usize,
}

/// What a subshell copies.
#[derive(Clone, Default)]
pub(super) struct State {
    pub directory: Arc<PathBuf>,
    pub pushed: Rc<Vec<Arc<PathBuf>>>,
    pub variables: Rc<Variables>,
    pub exported: Arc<Vec<(String, Word)>>,
    pub arguments: Option<Rc<[Word]>>,
    pub trap: Option<Rc<str>>,
    pub elevated: bool,
    pub remote: bool,
    pub guessed: bool,
}

#[derive(Clone, Default)]
pub(super) struct Input {
    /// `None` when nothing is piped or redirected in.
    pub content: Option<Rc<Content>>,
    pub fed_by: Arc<[usize]>,
}

impl Input {
    /// What a program gets when it reads its input.
    pub fn piped(&self) -> Content {
        self.content.as_deref().cloned().unwrap_or_else(|| Content::unknown(OUTPUT))
    }
}

impl From<Content> for Input {
    fn from(content: Content) -> Self {
        Self { content: Some(Rc::new(content)), fed_by: Arc::default() }
    }
}

impl Walker {
    pub fn new(context: &Context, length: usize) -> Self {
        let text = |path: &Path| path.to_string_lossy().into_owned();
        let inherited = [
            ("HOME", context.home.map(text)),
            ("TMPDIR", Some(text(&context.temporary_directory()))),
            ("SHELL", Some("sh".to_owned())),
        ];
        let inherited =
            inherited.into_iter().filter_map(|(name, value)| Some((name.to_owned(), [value?.into()].into())));
        Self {
            script: Script::default(),
            state: State { directory: Arc::new(context.directory.to_owned()), ..State::default() },
            pieces: Vec::new(),
            inherited: inherited.collect(),
            checkout: context.checkout.map(text),
            files: FxHashMap::default(),
            directories: FxHashSet::default(),
            aliases: FxHashMap::default(),
            functions: FxHashMap::default(),
            printers: Vec::new(),
            budget: BASE_BUDGET + BUDGET_PER_BYTE * length,
            depth: 0,
        }
    }

    pub fn finish(mut self, text: &str) -> Script {
        self.subshell(|walker| walker.run_text(text.trim_start_matches('\u{FEFF}'), &Input::default()));
        self.script
    }

    /// Takes work from the budget, and says whether to go on.
    pub fn spend(&mut self, cost: usize) -> bool {
        match self.budget.checked_sub(cost) {
            Some(left) => self.budget = left,
            None => drop(self.script.limit.get_or_insert(Limit::Expansion)),
        }
        self.script.limit.is_none()
    }

    pub fn nested(&mut self, step: impl FnOnce(&mut Self) -> Content) -> Content {
        if self.depth > MAX_NESTING {
            self.script.limit.get_or_insert(Limit::Nesting);
        }
        if !self.spend(STEP) {
            return Content::default();
        }
        self.depth += 1;
        let output = step(self);
        self.depth -= 1;
        output
    }

    pub fn subshell(&mut self, step: impl FnOnce(&mut Self) -> Content) -> Content {
        let outer = self.state.clone();
        self.state.trap = None;
        let mut output = step(self);
        if let Some(code) = self.state.trap.take() {
            output.append(self.run_text(&code, &Input::default()));
        }
        self.state = outer;
        output
    }

    /// A subshell whose output goes elsewhere.
    pub fn captured(&mut self, step: impl FnOnce(&mut Self) -> Content) -> Content {
        let printers = self.printers.len();
        let output = self.subshell(step);
        self.printers.truncate(printers);
        output
    }

    /// Parses text and runs it in the current shell.
    pub fn run_text(&mut self, text: &str, input: &Input) -> Content {
        if !self.spend(text.len()) {
            return Content::default();
        }
        if text.contains(PLACEHOLDER) {
            return self.run_text(&text.replace(PLACEHOLDER, ""), input);
        }
        match (Lexer { rest: text, pieces: &mut self.pieces, depth: self.depth }).program(false) {
            Ok(program) => return self.program(&program, input),
            Err(Failure::TooDeep) => drop(self.script.limit.get_or_insert(Limit::Nesting)),
            Err(Failure::Syntax) if self.state.guessed => {}
            Err(Failure::Syntax) => drop(self.captured(|walker| {
                walker.state.guessed = true;
                walker.run_text(&salvage::guarded_commands(text), &Input::default())
            })),
        }
        Content::unknown(OUTPUT)
    }

    pub fn program(&mut self, program: &ast::Program, input: &Input) -> Content {
        self.nested(|walker| walker.each(&program.complete_commands, |walker, list| walker.list(list, input)))
    }

    /// Runs a step for each item, and joins their output.
    pub fn each<T>(
        &mut self,
        items: impl IntoIterator<Item = T>,
        mut step: impl FnMut(&mut Self, T) -> Content,
    ) -> Content {
        let mut output = Content::default();
        for item in items {
            if self.script.limit.is_some() {
                break;
            }
            output.append(step(self, item));
        }
        output
    }

    fn list(&mut self, list: &ast::CompoundList, input: &Input) -> Content {
        self.each(&list.0, |walker, ast::CompoundListItem(chain, separator)| match separator {
            ast::SeparatorOperator::Async => walker.subshell(|walker| walker.chain(chain, input)),
            ast::SeparatorOperator::Sequence => walker.chain(chain, input),
        })
    }

    fn chain(&mut self, chain: &ast::AndOrList, input: &Input) -> Content {
        let mut output = self.pipeline(&chain.first, input);
        for link in &chain.additional {
            match link {
                ast::AndOr::And(pipeline) => output.append(self.pipeline(pipeline, input)),
                ast::AndOr::Or(pipeline) => {
                    let skipped = self.state.clone();
                    if !self.pipeline(pipeline, input).chunks.is_empty() {
                        output.append(Content::unknown(OUTPUT));
                    }
                    self.merge(&skipped);
                }
            }
        }
        output
    }

    fn pipeline(&mut self, pipeline: &ast::Pipeline, input: &Input) -> Content {
        let Some((last, earlier)) = pipeline.seq.split_last() else { return Content::default() };
        if earlier.is_empty() {
            return self.command(last, input);
        }
        let mut input = input.clone();
        for stage in earlier {
            let printers = self.printers.len();
            let output = self.subshell(|walker| walker.command(stage, &input));
            input = Input { content: Some(Rc::new(output)), fed_by: self.printers.drain(printers..).collect() };
        }
        self.subshell(|walker| walker.command(last, &input))
    }

    fn command(&mut self, command: &ast::Command, input: &Input) -> Content {
        match command {
            ast::Command::Simple(simple) => self.simple(simple, input),
            ast::Command::Compound(compound, redirects) => self.block(compound, redirects.as_ref(), input),
            ast::Command::Function(definition) => {
                if self.spend(definition.to_string().len()) {
                    self.functions.insert(definition.fname.value.clone(), Rc::new(definition.body.clone()));
                }
                Content::default()
            }
            // The lexer turns these into simple commands.
            ast::Command::ExtendedTest(..) => Content::default(),
        }
    }

    pub fn block(
        &mut self,
        block: &ast::CompoundCommand,
        redirects: Option<&ast::RedirectList>,
        input: &Input,
    ) -> Content {
        let redirects = redirects.into_iter().flat_map(|list| &list.0);
        self.redirected(redirects, input, |walker, input| walker.nested(|walker| walker.compound(block, input)))
    }

    fn compound(&mut self, compound: &ast::CompoundCommand, input: &Input) -> Content {
        use ast::CompoundCommand as Kind;
        match compound {
            Kind::BraceGroup(group) => self.list(&group.list, input),
            Kind::Subshell(subshell) => self.subshell(|walker| walker.list(&subshell.list, input)),
            Kind::ForClause(clause) => {
                let values = match &clause.values {
                    Some(words) => words.iter().flat_map(|word| self.expand(&word.value, input)).collect(),
                    None => self.parameter("@", None).unwrap_or_else(|| vec![Word::unknown()]),
                };
                self.each(rounds(values), |walker, value| {
                    walker.assign(&clause.variable_name, vec![value]);
                    walker.list(&clause.body.list, input)
                })
            }
            Kind::WhileClause(clause) | Kind::UntilClause(clause) => {
                let round = |walker: &mut Self, input: &Input| {
                    walker.each([&clause.0, &clause.1.list], |walker, list| walker.list(list, input))
                };
                match input.content.as_ref().filter(|content| reads_lines(&clause.0) && self.spend(content.size())) {
                    Some(content) => {
                        let lines = content.flatten().split_terminator(['\n', '\0']).map(Word::from).collect();
                        self.each(rounds(lines), |walker, line| round(walker, &Content::text(line.text).into()))
                    }
                    None => round(self, input),
                }
            }
            Kind::IfClause(clause) => {
                let elses = clause.elses.iter().flatten().map(|clause| (clause.condition.as_ref(), Some(&clause.body)));
                self.branches([(Some(&clause.condition), Some(&clause.then))].into_iter().chain(elses), input)
            }
            Kind::CaseClause(clause) => {
                self.expand_whole(&clause.value.value, input);
                self.branches(clause.cases.iter().map(|case| (None, case.cmd.as_ref())), input)
            }
            // The lexer turns these into simple commands and plain loops.
            Kind::Arithmetic(_) | Kind::ArithmeticForClause(_) | Kind::Coprocess(_) => Content::default(),
        }
    }

    /// Takes each pair of condition and body. Afterwards, whatever differs between the outcomes is unknown.
    fn branches<'a>(
        &mut self,
        branches: impl Iterator<Item = (Option<&'a ast::CompoundList>, Option<&'a ast::CompoundList>)>,
        input: &Input,
    ) -> Content {
        let mut outcomes = Vec::new();
        let mut exhaustive = false;
        let output = self.each(branches, |walker, (condition, body)| {
            exhaustive = condition.is_none();
            walker.each(condition, |walker, list| walker.list(list, input));
            let before = walker.state.clone();
            let output = walker.each(body, |walker, list| walker.list(list, input));
            outcomes.push(std::mem::replace(&mut walker.state, before));
            output
        });
        if let Some(last) = outcomes.pop_if(|_| exhaustive) {
            self.state = last;
        }
        outcomes.iter().for_each(|outcome| self.merge(outcome));
        if output.chunks.is_empty() || output.is_download() { output } else { Content::unknown(OUTPUT) }
    }

    fn merge(&mut self, other: &State) {
        if self.state.directory != other.directory {
            self.state.directory = Arc::new(UNKNOWN.to_string().into());
        }
        if Rc::ptr_eq(&self.state.variables, &other.variables) || !self.spend(STEP * other.variables.len()) {
            return;
        }
        for (name, values) in other.variables.iter() {
            match self.state.variables.get(name) {
                Some(own) if Rc::ptr_eq(own, values) || own == values => {}
                Some(_) => self.assign(name, vec![Word::unknown()]),
                None => self.assign(name, values.to_vec()),
            }
        }
        if self.state.exported.len() < other.exported.len() {
            self.state.exported = other.exported.clone();
        }
    }

    pub fn target(&self, word: &Word) -> Target {
        Target::new(&self.state.directory, word)
    }
}

/// The values to run a loop's body with. It runs at least once.
pub(super) fn rounds(mut values: Vec<Word>) -> Vec<Word> {
    if values.is_empty() || values.len() > MAX_ROUNDS {
        values.truncate(MAX_ROUNDS);
        values.push(Word::unknown());
    }
    values
}

fn reads_lines(condition: &ast::CompoundList) -> bool {
    let first = condition.0.first().and_then(|item| item.0.first.seq.first());
    matches!(first, Some(ast::Command::Simple(simple)) if simple.word_or_name.as_ref().is_some_and(|word| word.value == "read"))
}
