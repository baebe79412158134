//! Calls that turn data into code, commands or markup.

use std::collections::BTreeSet;
use std::ops::Range;

use hooks_languages::syntax::TokenKind;
use hooks_languages::{Outline, Source};
use memchr::memmem;

use super::aliases::{self, Alias};
use super::{Hit, added, at_words};
use crate::shell::listed;
use crate::{Change, ChangeSet, FileRule, Finding};

const SKIPPED: [&str; 9] = [
    "/vendor/",
    "/node_modules/",
    "/tests/fixtures/",
    "/tests/assets/",
    "/tests/PHPStan/",
    "/docs/",
    "/CLAUDE/",
    "/eslint-rules/",
    "/strategies/security/",
];

/// Each costs a search of the changed text.
const MAX_SPELLINGS: usize = 16;

/// What it risks, and what to do instead.
struct Danger(&'static str, &'static str);

const CODE: Danger = Danger("runs text as code", "Parse the data, or look the action up in a table.");
const COMMAND: Danger = Danger(
    "starts a program, where input can become a command",
    "Use a library for the job, or a process API that takes the arguments as a list and uses no shell.",
);
const OBJECTS: Danger = Danger(
    "builds whatever objects its input names",
    "Use a data-only format such as JSON, or the library's safe loader.",
);
const MARKUP: Danger =
    Danger("puts unescaped text into a page", "Set the text content, build elements, or let the template escape it.");
const MEMORY: Danger = Danger("reinterprets memory unchecked", "Use a checked conversion, or a crate that offers one.");

#[derive(Clone, Copy)]
enum Shape {
    /// A call of the global function, perhaps through one of these names.
    Global(&'static str),
    /// A call on one of these receivers.
    On(&'static str),
    /// A call on anything, or on nothing.
    Call,
    /// Any use outside an import.
    Named,
    /// An assignment to a property of this name.
    Assigned,
    /// `shell=True`.
    ShellFlag,
    /// `getRuntime().exec`.
    Runtime,
}

use Shape::*;

type Row = (&'static str, Shape, Danger);

static PYTHON: &[Row] = &[
    ("eval", Global("builtins"), CODE),
    ("exec", Global("builtins"), CODE),
    ("__import__", Global("builtins"), CODE),
    ("system", On("os"), COMMAND),
    ("shell", ShellFlag, COMMAND),
    ("load", On("pickle cPickle yaml"), OBJECTS),
    ("loads", On("pickle cPickle"), OBJECTS),
    ("unsafe_load", On("yaml"), OBJECTS),
];
static SCRIPT: &[Row] = &[
    ("eval", Global("window globalThis global self"), CODE),
    ("Function", Global("window globalThis"), CODE),
    ("dangerouslySetInnerHTML", Named, MARKUP),
    ("innerHTML", Assigned, MARKUP),
    ("['innerHTML']", Assigned, MARKUP),
    ("[\"innerHTML\"]", Assigned, MARKUP),
    ("outerHTML", Assigned, MARKUP),
    ("write", On("document"), MARKUP),
    ("writeln", On("document"), MARKUP),
];
static PHP: &[Row] = &[
    ("eval", Global(""), CODE),
    ("exec", Global(""), COMMAND),
    ("shell_exec", Global(""), COMMAND),
    ("system", Global(""), COMMAND),
    ("passthru", Global(""), COMMAND),
    ("proc_open", Global(""), COMMAND),
    ("unserialize", Global(""), OBJECTS),
];
static RUBY: &[Row] = &[
    ("eval", Global("Kernel binding"), CODE),
    ("instance_eval", Call, CODE),
    ("class_eval", Call, CODE),
    ("system", Global("Kernel"), COMMAND),
    ("exec", Global("Kernel"), COMMAND),
    ("popen", On("IO"), COMMAND),
    ("load", On("Marshal"), OBJECTS),
];
static JVM: &[Row] = &[
    ("getRuntime", Runtime, COMMAND),
    ("exec", On("Runtime"), COMMAND),
    ("ObjectInputStream", Call, OBJECTS),
    ("XMLDecoder", Call, OBJECTS),
    ("ScriptEngineManager", Call, CODE),
];
static CSHARP: &[Row] = &[
    ("Start", On("Process"), COMMAND),
    ("BinaryFormatter", Named, OBJECTS),
    ("LosFormatter", Named, OBJECTS),
    ("ObjectStateFormatter", Named, OBJECTS),
];
static GO: &[Row] =
    &[("HTML", On("template"), MARKUP), ("JS", On("template"), MARKUP), ("URL", On("template"), MARKUP)];
static RUST: &[Row] =
    &[("from_raw_parts", Call, MEMORY), ("from_raw_parts_mut", Call, MEMORY), ("transmute", Call, MEMORY)];
static SWIFT: &[Row] = &[
    ("Process", Global("Foundation"), COMMAND),
    ("evaluateJavaScript", Call, CODE),
    ("unarchiveObject", On("NSKeyedUnarchiver"), OBJECTS),
];
static DART: &[Row] = &[
    ("run", On("Process"), COMMAND),
    ("runSync", On("Process"), COMMAND),
    ("start", On("Process"), COMMAND),
    ("innerHTML", Assigned, MARKUP),
    ("innerHtml", Assigned, MARKUP),
];

pub struct InsecureCalls;

impl FileRule for InsecureCalls {
    fn check(&self, changes: &[&Change], _: &ChangeSet) -> Vec<Finding> {
        let is_covered = |change: &&&Change| {
            let path = format!("/{}", change.place.relative);
            change.language().is_some() && !SKIPPED.iter().any(|directory| path.contains(directory))
        };
        changes.iter().filter(is_covered).flat_map(|change| added(change, find)).collect()
    }
}

fn find(source: &Source, bytes: Range<usize>) -> Vec<Hit> {
    let language = source.language().map_or("", |language| language.name);
    let rows = match language {
        "python" => PYTHON,
        "javascript" | "typescript" => SCRIPT,
        "php" => PHP,
        "ruby" => RUBY,
        "java" | "kotlin" => JVM,
        "csharp" => CSHARP,
        "go" => GO,
        "rust" => RUST,
        "swift" => SWIFT,
        "dart" => DART,
        _ => &[],
    };
    let (code, aliases) = (source.code(), aliases::find(language, source.code()));
    let holds = |text: &str, word: &str| memmem::find(text.as_bytes(), word.as_bytes()).is_some();
    // A word such as `load` is everywhere, and its receiver seldom is.
    let is_possible = |shape: Shape| match shape {
        On(receivers) => receivers.split(' ').any(|name| holds(code, name)),
        _ => true,
    };
    let near = &code[bytes.clone()];
    // PHP ignores case in the names of functions.
    let folded = (language == "php").then(|| near.to_ascii_lowercase());
    let (mut words, mut rows_of_words) = (Vec::new(), Vec::new());
    for row @ (name, shape, _) in rows {
        let renamed = aliases.iter().filter(|alias| alias.function == Some(name)).map(|alias| alias.name);
        let spellings: BTreeSet<&str> = match &folded {
            Some(folded) => memmem::find_iter(folded.as_bytes(), name).map(|at| &near[at..at + name.len()]).collect(),
            None => renamed.chain([*name]).filter(|name| holds(near, name)).collect(),
        };
        for word in spellings.into_iter().take(MAX_SPELLINGS).filter(|_| is_possible(*shape)) {
            words.push(word);
            rows_of_words.push(row);
        }
    }
    at_words(source, bytes, &words, &|outline, index, at| {
        let (name, shape, Danger(risk, remedy)) = rows_of_words[index];
        let name = Use { outline, language, word: words[index], at }.name_if(name, *shape, &aliases)?;
        Some(Hit { at, what: format!("`{name}` {risk} (OWASP A03)."), remedy })
    })
}

/// One of a table's words, in code.
struct Use<'s> {
    outline: Outline<'s>,
    language: &'static str,
    /// As it is spelt here.
    word: &'s str,
    at: usize,
}

impl<'s> Use<'s> {
    /// How to name it, if it has the shape.
    fn name_if(&self, name: &str, shape: Shape, aliases: &[Alias<'s>]) -> Option<String> {
        let Self { outline, word, at, .. } = *self;
        let next = |count: usize| {
            outline.tokens(at + word.len()..outline.text.len()).take(count).map(|token| token.text).collect::<Vec<_>>()
        };
        let is_match = match shape {
            Global(holders) => self.receiver().is_none_or(|name| listed(holders, name)) && self.is_call(),
            Call => self.is_call(),
            On(receivers) => {
                let module = |local: &str, function: Option<&str>| {
                    aliases
                        .iter()
                        .find(|alias| alias.name == local && alias.function == function)
                        .map(|alias| alias.module)
                };
                let receiver = match self.receiver() {
                    Some(receiver) => module(receiver, None).or(Some(receiver)),
                    None => module(word, Some(name)),
                };
                let receiver = receiver.filter(|name| listed(receivers, name) && self.is_call())?;
                return (receiver != "yaml" || !self.has_safe_loader()).then(|| format!("{receiver}.{name}"));
            }
            Named => {
                !listed("import using", outline.text[outline.line(at)].split_whitespace().next().unwrap_or_default())
            }
            Assigned => {
                let is_cleared = |value: &str| matches!(value, "''" | "\"\"" | "``");
                (self.receiver().is_some() || word.starts_with('['))
                    && match next(3)[..] {
                        ["=", value, after] => !is_cleared(value) || after == "+",
                        ["=", value] => !is_cleared(value),
                        ["+" | "||" | "??", "=", ..] => true,
                        _ => false,
                    }
            }
            ShellFlag => {
                let call = (next(2) == ["=", "True"]).then(|| outline.group_around(at))??;
                let callee =
                    outline.token_before(call.start).filter(|callee| outline.text_before(callee.start) != "def")?;
                return listed("run call check_call check_output Popen", callee.text).then(|| "shell=True".to_owned());
            }
            Runtime => return (next(4) == ["(", ")", ".", "exec"]).then(|| "Runtime.exec".to_owned()),
        };
        is_match.then(|| name.to_owned())
    }

    /// The token before the member operator, if there is one.
    fn receiver(&self) -> Option<&'s str> {
        // In PHP a dot joins strings.
        let operators = if self.language == "php" { "-> ::" } else { ". ?. &. ::" };
        let operator = self.outline.token_before(self.at).filter(|token| listed(operators, token.text))?;
        let receiver = self.outline.token_before(operator.start)?;
        // Three dots are Python's empty statement, or a spread.
        let is_ellipsis = self.outline.text[..operator.end].ends_with("...");
        (!is_ellipsis).then_some(receiver.text)
    }

    fn is_call(&self) -> bool {
        let Self { outline, word, at, .. } = *self;
        let before = outline
            .token_before(at)
            .filter(|token| outline.is_on_one_line(token.end..at))
            .map_or("", |token| token.text);
        let mut rest = outline.siblings_after(at + word.len());
        let Some(next) = rest.next().filter(|_| !listed("def function func fn fun", before)) else { return false };
        match (self.language, next.text) {
            // A block is code already, and no text.
            ("ruby", "(") => before != "@" && outline.text_after(next.start + 1) != "&",
            ("ruby", _) => {
                let is_splat = outline.text[at + word.len()..].starts_with(" *")
                    && !outline.text[next.end..].starts_with([' ', '=']);
                let is_argument = next.kind == TokenKind::Literal
                    || is_splat
                    || next.is_word() && !listed("do if unless and or end then while until rescue in", next.text);
                is_argument
                    && before != "@"
                    && !outline.text[..at].ends_with(':')
                    && outline.is_on_one_line(at..next.start)
            }
            ("php", "(") => before != "new",
            ("rust", "::") => true,
            // A method's definition has a body or a return type after its parameters.
            ("javascript" | "typescript", "(") => {
                match rest.next().filter(|after| outline.is_on_one_line(next.end..after.start)) {
                    Some(after) => after.text != "{" && (after.text != ":" || before == "?"),
                    None => true,
                }
            }
            (_, text) => text == "(",
        }
    }

    fn has_safe_loader(&self) -> bool {
        let arguments = self.outline.siblings_after(self.at + self.word.len()).next();
        let is_safe = |name: &str| name.ends_with("SafeLoader") || name.ends_with("BaseLoader");
        arguments.is_some_and(|arguments| self.outline.words(arguments.inside()).take(256).any(is_safe))
    }
}
