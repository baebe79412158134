//! What a file declares and imports, and whether it holds behaviour.

use rustc_hash::FxHashSet;

use super::tokens::{self, Token};
use super::{Kind, Node, Role, Syntax};

/// What stands in a body that does nothing.
const FILLER: &[&str] = &["{", "}", ";", "=>", "=", ":", "pass", "...", "do", "end", "async"];
/// What a body says when it leaves the work to a subclass, or to later.
const PLACEHOLDERS: &[&str] = &["NotImplementedError", "NotImplementedException", "UnimplementedError"];
/// Functions by which a type or module answers to names that it does not declare.
const CATCH_ALLS: &[&str] =
    &["__getattr__", "method_missing", "define_method", "__call", "__callStatic", "noSuchMethod", "dynamicMember"];
const NAMES_PER_FUNCTION: usize = 16;

#[derive(Debug, Default)]
pub struct Module {
    /// Its package or namespace, spelled as in an import.
    pub namespace: String,
    pub imports: Vec<Import>,
    /// Top-level names, and members that it adds to the types of other files.
    pub declarations: Vec<Declaration>,
    /// Every type that it declares or extends, at any depth.
    pub types: Vec<TypeFacts>,
    /// The names of its functions, and every name that stands outside them.
    pub defined: FxHashSet<Box<str>>,
    /// Whether it may offer names that it does not spell out.
    pub is_open: bool,
    pub has_behaviour: bool,
    pub is_generated: bool,
    /// The functions that do something, without those inside others.
    pub functions: Vec<Function>,
    /// The names of its functions, methods, types and properties.
    own_names: FxHashSet<Box<str>>,
    /// Where the tests that it declares would lie, the usual place first.
    pub test_files: Vec<String>,
    /// The modules that it declares in other files.
    pub(crate) submodules: Vec<(String, super::Exposure)>,
}

#[derive(Debug)]
pub struct Function {
    /// Of its tokens from its name on. Modifiers are left out, because a move often changes who may see it.
    pub fingerprint: u64,
    /// The first few names in it, by which a copy can be looked for.
    pub names: Vec<Box<str>>,
}

/// One name or module that a file brings in.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Import {
    pub module: String,
    /// The name that it takes from the module, if it takes one.
    pub name: Option<String>,
    /// What the file calls that name, or else the module.
    pub local: Option<String>,
    pub is_glob: bool,
    /// Whether the file offers it to others in turn.
    pub is_exported: bool,
    /// Whether it runs none of the module's code, as with a mock or a type.
    pub is_inert: bool,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Declaration {
    pub name: String,
    pub visibility: Visibility,
    /// Whether it is added to a type of another file.
    pub is_member: bool,
    /// Whether other files may declare it too, as with `partial` and `actual`.
    pub is_shared: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Visibility {
    Private,
    /// Its package and that package's tests see it.
    Package,
    Public,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct TypeFacts {
    pub name: String,
    /// The types from which it may inherit members.
    pub bases: Vec<String>,
    /// Whether the file only adds to it.
    pub is_extension: bool,
}

impl Import {
    pub(crate) fn of(module: impl Into<String>) -> Self {
        Self { module: module.into(), ..Self::default() }
    }

    pub(crate) fn glob(module: impl Into<String>) -> Self {
        Self { is_glob: true, ..Self::of(module) }
    }

    pub(crate) fn named(module: &str, name: &str, alias: Option<&str>) -> Self {
        Self { name: Some(name.to_owned()), local: Some(alias.unwrap_or(name).to_owned()), ..Self::of(module) }
    }

    /// From a path whose last part is a name or `*`, perhaps with `as` and an alias after it.
    pub(crate) fn qualified(path: &[Token], separator: &str) -> Self {
        let pieces = tokens::split(path, &["as", ";"]);
        let path = pieces.first().map(|path| tokens::joined(path)).unwrap_or_default();
        match path.trim_start_matches(separator).rsplit_once(separator).unwrap_or(("", &path)) {
            (module, "*") => Self::glob(module),
            (module, name) => Self::named(module, name, pieces.get(1).map(|alias| alias[0].text)),
        }
    }
}

impl Module {
    pub fn read(syntax: &Syntax) -> Self {
        let code = &syntax.conventions.code;
        let first_item = syntax.tokens.iter().find(|token| token.is_name() && token.text != "php");
        let mut header = syntax.comments_in(0..first_item.map_or(usize::MAX, |token| token.offset));
        let is_generated = syntax.source.generated_header().is_some()
            || header.any(|comment| comment.contains("DO NOT EDIT") || comment.contains("Code generated"));
        let mut module = Self { is_generated, ..Self::default() };
        let mut members = Vec::new();
        // Tokens before this index are accounted for in `defined`.
        let mut seen = 0;
        syntax.walk(|node| {
            let is_declaration = matches!(node.role(), Role::Function | Role::Type | Role::Variable);
            let is_test_only = (code.is_test_only)(node);
            if (node.is_callable() || is_test_only) && node.span().start >= seen {
                module.define(&syntax.tokens[seen..node.span().start]);
                seen = node.span().end;
            }
            if is_test_only {
                return false;
            }
            if node.is_callable() && does_something(node) {
                module.has_behaviour = true;
                if !node.ancestors().any(|above| above.role() == Role::Function) {
                    module.functions.extend(function(node));
                }
            }
            if let Some(name) = node.name().filter(|_| is_declaration) {
                module.declare(node, name, &mut members);
            }
            true
        });
        module.define(&syntax.tokens[seen..]);
        let is_assigned_member = |run: &&[Token]| run[0].is_accessor() && matches!(run[2].text, "=" | ":");
        module.defined.extend(syntax.tokens.windows(3).filter(is_assigned_member).map(|run| run[1].text.into()));
        module.is_open = syntax.tokens.iter().any(|token| CATCH_ALLS.contains(&token.text));
        for (extended, member) in members {
            if module.types.iter().all(|facts| facts.is_extension || facts.name != extended) {
                module.declarations.push(member);
            }
        }
        (code.describe)(syntax, &mut module);
        module
    }

    pub fn declares(&self, name: &str) -> bool {
        self.declarations.iter().any(|declaration| declaration.name == name)
    }

    pub fn own_names(&self) -> impl Iterator<Item = &str> {
        self.own_names.iter().map(|name| &**name)
    }

    pub(crate) fn add_declaration(&mut self, name: &str) {
        self.own_names.insert(name.into());
        let (name, visibility) = (name.to_owned(), Visibility::Public);
        self.declarations.push(Declaration { name, visibility, is_member: false, is_shared: false });
    }

    /// Notes that a type takes in the members of the types that `names` holds.
    pub(crate) fn add_bases(&mut self, holder: Option<Node>, names: &[Token]) {
        let holder = holder.and_then(Node::name);
        if let Some(facts) = self.types.iter_mut().rfind(|facts| Some(facts.name.as_str()) == holder) {
            facts.bases.extend(names.iter().filter(|token| token.is_name()).map(|token| token.text.to_owned()));
        }
    }

    fn define(&mut self, tokens: &[Token]) {
        let names = tokens.iter().filter(|token| token.is_word() || token.text.starts_with(':'));
        self.defined.extend(names.map(|token| token.text.trim_start_matches(':').into()));
    }

    fn declare<'a>(&mut self, node: Node<'a>, name: &'a str, members: &mut Vec<(&'a str, Declaration)>) {
        let code = &node.syntax.conventions.code;
        if node.role() != Role::Variable || node.owner().is_none_or(|owner| !owner.is_callable()) {
            self.own_names.insert(name.into());
            self.defined.insert(name.into());
        }
        if node.role() == Role::Type {
            self.types.push(TypeFacts {
                name: name.to_owned(),
                bases: bases(node),
                is_extension: (code.extended_type)(node).is_some(),
            });
        }
        let is_shared = ["partial", "actual", "expect"].iter().any(|modifier| node.has_modifier(modifier));
        let declaration = |is_member| Declaration {
            name: name.to_owned(),
            visibility: (code.visibility)(node, name),
            is_member,
            is_shared,
        };
        match (code.extended_type)(node) {
            Some(_) if node.role() == Role::Type => {}
            Some(extended) => {
                self.types.push(TypeFacts { name: extended.to_owned(), bases: Vec::new(), is_extension: true });
                members.push((extended, declaration(true)));
            }
            None if node.owner().is_none() => self.declarations.push(declaration(false)),
            None => {}
        }
    }
}

/// The capitalised names between a type's own name and its body, outside its parameters.
fn bases(node: Node) -> Vec<String> {
    let after_name = node.name_index().map_or(0, |index| index + 1);
    let is_heritage = |child: &Node| {
        child.span().start >= after_name
            && Some(*child) != node.body()
            && !child.kind().contains("parameter")
            && child.kind() != "primary_constructor"
    };
    let tokens = node
        .children()
        .filter(is_heritage)
        .flat_map(|child| child.tokens().iter().take_while(|token| token.text != "{"));
    tokens
        .filter(|token| token.is_name() && tokens::is_capitalised(token.text))
        .map(|token| token.text.to_owned())
        .collect()
}

fn function(node: Node) -> Option<Function> {
    let is_named_closure = node.parent().is_some_and(|parent| parent.role() == Role::Variable);
    let start = node.name_index().or(is_named_closure.then_some(node.span().start))?;
    let code = &node.syntax.tokens[start..node.span().end];
    let names = code.iter().filter(|token| token.is_name()).take(NAMES_PER_FUNCTION).map(|token| token.text.into());
    Some(Function { fingerprint: tokens::fingerprint(code), names: names.collect() })
}

fn does_something(callable: Node) -> bool {
    if callable.parent().is_some_and(|parent| parent.is_callable() && callable.kind() == "arrow_expression_clause") {
        return false;
    }
    let body = match callable.body() {
        Some(body) => body,
        // An expression body or a macro is all code.
        None if matches!(callable.kind(), "arrow_expression_clause" | "macro_definition") => callable,
        None if callable.kind() == "lambda_literal" || callable.kind() == "computed_property" => callable,
        None => return false,
    };
    let mut code = body.tokens().iter().filter(|token| !FILLER.contains(&token.text));
    let Some(first) = code.next() else { return false };
    // In Python a lone string is documentation. Elsewhere it is the result.
    let has_docstring = first.is_string() && callable.kind() == "function_definition";
    let rest: Vec<&Token> = (!has_docstring).then_some(first).into_iter().chain(code).take(8).collect();
    let is_placeholder = rest.len() < 8
        && rest.first().is_some_and(|token| matches!(token.text, "raise" | "throw"))
        && rest.iter().any(|token| PLACEHOLDERS.contains(&token.text));
    let is_constructor = callable.role() == Role::Function
        && (callable.syntax.conventions.code.is_constructor)(callable, callable.name().unwrap_or_default());
    !(rest.is_empty() || is_placeholder || is_constructor && statements(body).all(only_stores))
}

/// The statements of a body, below any wrappers that the grammar puts around them.
fn statements(body: Node) -> impl Iterator<Item = Node> {
    let inner =
        |node: &Node<'_>| node.children().count() == 1 && node.children().all(|child| child.role() == Role::Block);
    let mut block = body;
    while let Some(child) = block.children().next().filter(|_| inner(&block)) {
        block = child;
    }
    block.children()
}

/// Whether a statement of a constructor only stores or forwards what it is given.
fn only_stores(statement: Node) -> bool {
    let tokens = statement.tokens();
    let computes = |tokens: &[Token]| {
        let is_plain = |token: &Token| token.kind != Kind::Punctuation || "{}[],;:&._".contains(token.text);
        !tokens.iter().all(is_plain) || tokens.iter().any(|token| matches!(token.text, "if" | "for" | "match"))
    };
    let forwards = matches!(statement.first_text(), "super" | "parent") || tokens::starts_with(tokens, "this (");
    let is_assignment = statement.role() == Role::Variable || statement.role() == Role::Other;
    match tokens.iter().position(|token| token.text == "=") {
        _ if forwards => true,
        Some(sign) => is_assignment && !computes(&tokens[sign + 1..]),
        // A literal of the type, as Go and Rust write a constructor, or a docstring.
        None => {
            !computes(tokens)
                && (tokens.last().is_some_and(|last| last.text == "}") || tokens[..].iter().all(Token::is_string))
        }
    }
}
