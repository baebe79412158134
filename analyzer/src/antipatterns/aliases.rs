//! The names under which a file knows the modules and functions that `insecure` looks for.

use memchr::memmem;

use crate::shell::listed;

const PYTHON_MODULES: &str = "os pickle cPickle yaml";
/// How much is read on either side of `import`, or before an assignment.
const REACH: usize = 256;
const MAX_ALIASES: usize = 64;

pub(super) struct Alias<'s> {
    pub name: &'s str,
    pub module: &'s str,
    /// `None` if the name stands for the module itself.
    pub function: Option<&'s str>,
}

pub(super) fn find<'s>(language: &str, code: &'s str) -> Vec<Alias<'s>> {
    let offsets = |text: &'static str| memmem::find_iter(code.as_bytes(), text);
    match language {
        "python" => offsets("import ").flat_map(|at| imported(code, at)).take(MAX_ALIASES).collect(),
        "java" | "kotlin" => {
            let variables =
                offsets("= Runtime.getRuntime()").filter_map(|at| line_before(code, at).split_whitespace().next_back());
            variables.map(|name| Alias { name, module: "Runtime", function: None }).take(MAX_ALIASES).collect()
        }
        _ => Vec::new(),
    }
}

/// `import MODULE as NAME` and `from MODULE import FUNCTION as NAME`.
fn imported(code: &str, at: usize) -> impl Iterator<Item = Alias<'_>> {
    let head = line_before(code, at).trim();
    let source = head.strip_prefix("from ").map(str::trim);
    let rest = &code[at + "import ".len()..code.floor_char_boundary(at + REACH)];
    let items = match rest.strip_prefix('(') {
        _ if !source.map_or(head.is_empty(), |module| listed(PYTHON_MODULES, module)) => None,
        Some(bracketed) => bracketed.split(')').next(),
        None => rest.split(['\n', '#', ';']).next(),
    };
    items.into_iter().flat_map(|items| items.split(',')).filter_map(move |item| {
        let (original, name) = item.split_once(" as ").unwrap_or((item, item));
        let (original, name) = (original.trim(), name.trim());
        let alias = Alias { name, module: source.unwrap_or(original), function: source.map(|_| original) };
        (!name.is_empty() && listed(PYTHON_MODULES, alias.module)).then_some(alias)
    })
}

fn line_before(code: &str, at: usize) -> &str {
    code[code.ceil_char_boundary(at.saturating_sub(REACH))..at].rsplit('\n').next().unwrap_or_default()
}
