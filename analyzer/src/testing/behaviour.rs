//! Learning enough of a source without parsing all of it.

use std::sync::Arc;

use hooks_languages::Source;
use hooks_languages::testing::{Module, Syntax, abridged};

use super::index::File;
use super::selection::Selection;
use super::words::{self, Probe, Words};
use super::workspace::Workspace;

/// A source up to this size is parsed whole.
pub(super) const MAX_WHOLE_BYTES: usize = 64 << 10;
/// If tests hold more of the names that a source seems to declare, it is parsed whole.
const MAX_DECLARATIONS: usize = 64;
/// Words that stand on the lines of declarations and in nearly every test.
const KEYWORDS: &str = "def fn fun func function class struct enum type impl for pub public private internal static final \
    export default const let var val async void int string bool self end extends implements namespace module package";

pub(super) fn read_module(source: &Source) -> Option<Arc<Module>> {
    Syntax::new(source).map(|syntax| Arc::new(Module::read(&syntax)))
}

/// Where the first indented line begins that is clearly a statement. It shows behaviour in most files.
pub(super) fn plain_statement(text: &str) -> Option<usize> {
    let is_statement = |code: &str| match code.split_once(' ') {
        Some(("return", value)) => {
            !value.ends_with('.')
                && (!value.contains(' ') || value.contains(['(', '=', '+', '*', '[', ';']))
                && !value.starts_with('&')
        }
        Some(("if" | "for" | "while" | "match" | "switch" | "guard", _)) => {
            code.ends_with(['{', ':']) && !code.contains("TYPE_CHECKING")
        }
        _ => false,
    };
    lines(text).find(|(_, line)| line.starts_with([' ', '\t']) && is_statement(line.trim())).map(|(start, _)| start)
}

/// What a large source's start says, with the declarations that a test may use. `None` if only the whole will do.
pub(super) fn read_abridged(workspace: &Workspace, file: &File, source: &Source) -> Option<Arc<Module>> {
    // What is learnt of a file on disk is kept, so it must be all there is to know.
    let is_kept = !workspace.is_touched(&file.path);
    if source.code().len() <= MAX_WHOLE_BYTES || is_kept || file.conventions.may_hold_inline_tests(source.code()) {
        return None;
    }
    // Listing all its words would cost more than the rest of the verdict.
    _ = file.words.set(Words::of(""));
    let text = abridged(source, &mentioned_declarations(workspace, file, source.code())?)?;
    read_module(&Source::new(source.path(), text)).filter(|module| module.has_behaviour)
}

/// The starts of the lines that seem to declare a word of some test.
fn mentioned_declarations(workspace: &Workspace, file: &File, text: &str) -> Option<Vec<usize>> {
    let tests = Selection::tests(file.conventions);
    if workspace.files(tests).all(|test| test.path == file.path) {
        return Some(Vec::new());
    }
    let heads = lines(text).filter(|(_, line)| file.conventions.may_head_declaration(line));
    let declared: Vec<(usize, &str)> =
        heads.flat_map(|(start, line)| declared_names(line).map(move |name| (start, name))).collect();
    let (names, keywords): (Words, _) = (declared.iter().map(|(_, name)| *name).collect(), Words::of(KEYWORDS));
    let holders = workspace.holding(tests, &names).into_iter().filter(|test| test.path != file.path);
    let used: Words = holders.flat_map(|test| workspace.words(test).shared(&names)).collect();
    let is_used = |name: Probe| used.holds(name) && !keywords.holds(name);
    let starts: Vec<usize> =
        declared.into_iter().filter(|(_, name)| is_used(Probe::new(name))).map(|(at, _)| at).collect();
    (starts.len() <= MAX_DECLARATIONS).then_some(starts)
}

/// The words that a line seems to declare, without its parameters.
fn declared_names(line: &str) -> impl Iterator<Item = &str> {
    let head = line.split(['=', '{', '"']).next().unwrap_or(line);
    // The receiver of a Go method stands before its name.
    let skipped = if head.starts_with("func (") { head.find(')').unwrap_or(0) } else { 0 };
    let head = &head[..head[skipped..].find('(').map_or(head.len(), |bracket| skipped + bracket + 1)];
    words::declared_on(head)
}

/// Each line, with the offset at which it starts.
fn lines(text: &str) -> impl Iterator<Item = (usize, &str)> {
    let ends = memchr::memchr_iter(b'\n', text.as_bytes()).chain([text.len()]);
    ends.scan(0, |next, end| {
        let start = std::mem::replace(next, end + 1);
        Some((start, &text[start..end]))
    })
}
