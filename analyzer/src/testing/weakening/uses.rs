//! What test code uses, and what its variables stand for, as far as its tokens tell.

use hooks_languages::testing::{Token, tokens};
use rustc_hash::{FxHashMap, FxHashSet};

/// A chain such as `shop.Cart(2).total`, without its arguments.
pub(super) struct Use<'a> {
    pub names: Vec<&'a str>,
    /// For each name, whether it is called.
    pub is_called: Vec<bool>,
}

pub(super) fn uses<'a>(code: &[Token<'a>]) -> Vec<Use<'a>> {
    let text = |index| tokens::text_at(code, index);
    let is_on_self =
        |index: usize| matches!(text(index.wrapping_sub(2)), "self" | "this" | "s") && text(index + 1) != "(";
    // `new Cart().total` and `(new Cart())->total` are chains from `Cart`.
    let chain = |start: usize| {
        let (mut chain, mut index) = (Use { names: Vec::new(), is_called: Vec::new() }, start);
        loop {
            chain.names.push(text(index));
            chain.is_called.push(text(index + 1) == "(");
            index = if text(index + 1) == "(" || text(index + 1) == "{" && text(index + 2) == "}" {
                tokens::after_group(code, index + 1)
            } else {
                index + 1
            };
            index += usize::from(
                chain.names.len() == 1
                    && text(index) == ")"
                    && text(start.wrapping_sub(1)) == "new"
                    && text(start.wrapping_sub(2)) == "(",
            );
            if !code.get(index).is_some_and(Token::is_accessor)
                || !code.get(index + 1).is_some_and(Token::is_word)
                || chain.names.len() > 5
            {
                return chain;
            }
            index += 1;
        }
    };
    (0..code.len())
        .filter(|index| {
            (code[*index].is_name() || matches!(text(*index), "crate" | "super"))
                && (!tokens::is_member(code, *index) || is_on_self(*index))
        })
        .map(chain)
        .collect()
}

/// The names that a file binds, and the type of each variable that is bound to a new object.
pub(super) fn bindings<'a>(all: &[Token<'a>]) -> (FxHashSet<&'a str>, FxHashMap<&'a str, &'a str>) {
    let text = |index| tokens::text_at(all, index);
    let (mut locals, mut variables) = (FxHashSet::default(), FxHashMap::default());
    for index in 0..all.len() {
        let name = text(index).trim_start_matches(':');
        let is_bound = matches!(text(index + 1), "=" | ":=") || text(index).starts_with(':') && text(index + 1) == ")";
        let value = (index + 2..index + 6).find(|at| !matches!(text(*at), "new" | "const" | "&" | "{" | "do" | "try"));
        if let Some(value) = value.filter(|_| is_bound) {
            locals.insert(name);
            let is_construction = matches!(text(value + 1), "(" | "{" | "<") || text(value + 2) == "new";
            let made = if text(value) == "(" {
                text(index.wrapping_sub(1))
            } else {
                text(value).strip_prefix("New").unwrap_or(text(value))
            };
            if tokens::is_capitalised(made) && (is_construction || text(value) == "(") || made == "described_class" {
                // A name that stands for several types tells nothing.
                variables
                    .entry(name)
                    .and_modify(|known| {
                        if *known != made {
                            *known = ""
                        }
                    })
                    .or_insert(made);
            }
        } else if matches!(text(index), "describe") && tokens::is_capitalised(text(index + 1)) {
            let path = (index + 1..).step_by(2).find(|at| text(at + 1) != "::").map_or("", text);
            ["described_class", "subject"].into_iter().for_each(|name| _ = variables.entry(name).or_insert(path));
        } else if text(index + 1) == "func" || text(index + 1) == ":" {
            locals.insert(name);
        }
    }
    (locals, variables)
}
