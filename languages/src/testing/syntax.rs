//! A syntax tree in terms that do not depend on the grammar.
//!
//! The named nodes lie in one array, parents first, and each spans a run of the file's tokens. Nothing recurses, so
//! deep nesting costs no stack.

use std::num::NonZeroU16;
use std::ops::Range;

use super::{Conventions, Kind, Token};
use crate::Source;

/// Wrappers may nest, and each repair takes away one layer.
const MAX_REPAIRS: usize = 3;
/// Questions about what surrounds a node look no further, which keeps their cost linear in the file.
const MAX_ANCESTORS: usize = 256;

/// What a kind of node is to the shared readers.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Role {
    Other,
    Comment,
    /// A string, which becomes one token.
    Text,
    /// Its children are statements or members.
    Block,
    /// A function, method or constructor.
    Function,
    /// Any other code that runs later: a closure, an accessor, an initialiser.
    Closure,
    /// The part of a declaration that holds its name.
    Signature,
    Type,
    /// A variable, constant or property.
    Variable,
    Attribute,
    Import,
    Call,
    /// Runs its body on a condition.
    Branch,
    Loop,
    Try,
    Catch,
}

pub struct Syntax<'a> {
    pub(crate) source: &'a Source<'a>,
    pub conventions: &'static Conventions,
    pub tokens: Vec<Token<'a>>,
    pub(crate) comments: Vec<Range<usize>>,
    grammar: tree_sitter::Language,
    entries: Vec<Entry>,
    /// For each token, the smallest node that holds it.
    owners: Vec<usize>,
    is_broken: bool,
}

struct Entry {
    kind: u16,
    field: Option<NonZeroU16>,
    role: Role,
    parent: usize,
    previous: Option<usize>,
    /// The first node that is not below this one.
    end: usize,
    tokens: Range<usize>,
}

#[derive(Clone, Copy)]
pub(crate) struct Node<'a> {
    pub syntax: &'a Syntax<'a>,
    index: usize,
}

impl<'a> Syntax<'a> {
    /// Parses the whole of a source.
    pub fn new(source: &'a Source<'a>) -> Option<Self> {
        let (conventions, grammar) = (source.language()?.testing, source.grammar()?);
        let mut tree = source.tree()?.clone();
        let mut repaired: Option<String> = None;
        for _ in 0..MAX_REPAIRS {
            let text = repaired.as_deref().unwrap_or(source.code());
            let Some(text) = (conventions.grammar.repair)(text, &tree) else { break };
            tree = crate::parse(&grammar, &text)?;
            repaired = Some(text);
        }
        let is_broken = tree.root_node().has_error();
        let (tokens, comments, entries, owners) = Default::default();
        let mut syntax = Self { source, conventions, tokens, comments, grammar, entries, owners, is_broken };
        syntax.copy(&tree);
        Some(syntax)
    }

    pub fn code(&self) -> &'a str {
        self.source.code()
    }

    /// Whether the grammar met code that it cannot read.
    pub fn is_broken(&self) -> bool {
        self.is_broken
    }

    pub(crate) fn nodes(&'a self) -> impl Iterator<Item = Node<'a>> {
        (0..self.entries.len()).map(|index| Node { syntax: self, index })
    }

    pub(crate) fn with_role(&'a self, role: Role) -> impl Iterator<Item = Node<'a>> {
        self.nodes().filter(move |node| node.role() == role)
    }

    /// The nodes in order, without those below a node for which `visit` says false.
    pub(crate) fn walk(&'a self, mut visit: impl FnMut(Node<'a>) -> bool) {
        let mut index = 0;
        while index < self.entries.len() {
            index = if visit(Node { syntax: self, index }) { index + 1 } else { self.entries[index].end };
        }
    }

    /// The smallest node that holds a token.
    pub(crate) fn node_at(&'a self, token: usize) -> Node<'a> {
        Node { syntax: self, index: self.owners[token] }
    }

    /// The comments between two offsets.
    pub(crate) fn comments_in(&self, bytes: Range<usize>) -> impl Iterator<Item = &'a str> {
        let first = self.comments.partition_point(|comment| comment.start < bytes.start);
        let inside = self.comments[first..].iter().take_while(move |comment| comment.start < bytes.end);
        inside.map(|comment| &self.source.code()[comment.clone()])
    }

    fn copy(&mut self, tree: &tree_sitter::Tree) {
        let mut cursor = tree.walk();
        // The entries above the cursor, each with its depth and its latest child.
        let mut open: Vec<(usize, usize, Option<usize>)> = Vec::new();
        let mut depth = 0;
        loop {
            let node = cursor.node();
            let role = if node.is_named() { (self.conventions.grammar.role)(node.kind()) } else { Role::Other };
            if role == Role::Comment {
                self.comments.push(node.byte_range());
            } else {
                if node.is_named() || open.is_empty() {
                    let (index, start) = (self.entries.len(), self.tokens.len());
                    let (parent, previous) =
                        open.last_mut().map_or((0, None), |(at, _, last)| (*at, last.replace(index)));
                    let (kind, field) = (node.kind_id(), cursor.field_id());
                    self.entries.push(Entry { kind, field, role, parent, previous, end: 0, tokens: start..start });
                    open.push((index, depth, None));
                }
                if role != Role::Text && cursor.goto_first_child() {
                    depth += 1;
                    continue;
                }
                self.push_token(node, role, open.last().map_or(0, |entry| entry.0));
            }
            loop {
                if let Some((index, ..)) = open.pop_if(|entry| entry.1 == depth) {
                    self.entries[index].end = self.entries.len();
                    self.entries[index].tokens.end = self.tokens.len();
                }
                if cursor.goto_next_sibling() {
                    break;
                }
                if !cursor.goto_parent() {
                    return;
                }
                depth -= 1;
            }
        }
    }

    fn push_token(&mut self, node: tree_sitter::Node, role: Role, owner: usize) {
        let text = self.source.code().get(node.byte_range()).unwrap_or_default().trim();
        let mut letters = text.chars();
        let kind = match (letters.next(), letters.next()) {
            // PHP's sigil would part a variable from the accessor before it.
            (None, _) | (Some('$'), None) if !node.is_named() || text.is_empty() => return,
            _ if role == Role::Text => Kind::Literal,
            (Some('0'..='9' | '"' | '\''), _) => Kind::Literal,
            (Some(first), second) if is_name_start(first) || "@`".contains(first) && second.is_some() => {
                if node.is_named() { Kind::Name } else { Kind::Keyword }
            }
            _ => Kind::Punctuation,
        };
        self.tokens.push(Token { text, kind, offset: node.start_byte() });
        self.owners.push(owner);
    }
}

fn is_name_start(letter: char) -> bool {
    letter.is_alphabetic() || matches!(letter, '_' | '$')
}

impl PartialEq for Node<'_> {
    fn eq(&self, other: &Self) -> bool {
        self.index == other.index
    }
}

impl<'a> Node<'a> {
    pub fn role(self) -> Role {
        self.entry().role
    }

    pub fn is_callable(self) -> bool {
        matches!(self.role(), Role::Function | Role::Closure)
    }

    pub fn kind(self) -> &'a str {
        self.syntax.grammar.node_kind_for_id(self.entry().kind).unwrap_or_default()
    }

    /// The name of the field by which its parent holds it.
    pub fn field_name(self) -> &'a str {
        self.entry().field.and_then(|id| self.syntax.grammar.field_name_for_id(id.get())).unwrap_or_default()
    }

    /// The indices of its tokens.
    pub fn span(self) -> Range<usize> {
        self.entry().tokens.clone()
    }

    pub fn tokens(self) -> &'a [Token<'a>] {
        &self.syntax.tokens[self.span()]
    }

    pub fn first_text(self) -> &'a str {
        super::tokens::text_at(self.tokens(), 0)
    }

    /// From the start of its first token to the end of its last.
    pub fn bytes(self) -> Range<usize> {
        let ends = self.tokens().first().zip(self.tokens().last());
        ends.map_or(0..0, |(first, last)| first.offset..last.offset + last.text.len())
    }

    pub fn parent(self) -> Option<Self> {
        (self.index > 0).then(|| self.at(self.entry().parent))
    }

    pub fn previous(self) -> Option<Self> {
        self.entry().previous.map(|index| self.at(index))
    }

    pub fn next(self) -> Option<Self> {
        (self.entry().end < self.parent()?.entry().end).then(|| self.at(self.entry().end))
    }

    /// Itself and the nodes above it, nearest first.
    pub fn upwards(self) -> impl Iterator<Item = Self> {
        std::iter::successors(Some(self), |node| node.parent()).take(MAX_ANCESTORS)
    }

    pub fn ancestors(self) -> impl Iterator<Item = Self> {
        self.upwards().skip(1)
    }

    pub fn children(self) -> impl Iterator<Item = Self> {
        let first = (self.index + 1 < self.entry().end).then(|| self.at(self.index + 1));
        std::iter::successors(first, |child| child.next())
    }

    pub fn descendants(self) -> impl Iterator<Item = Self> {
        (self.index + 1..self.entry().end).map(move |index| self.at(index))
    }

    pub fn field(self, name: &str) -> Option<Self> {
        self.children().find(|child| child.field_name() == name)
    }

    pub fn child(self, kind: &str) -> Option<Self> {
        self.children().find(|child| child.kind() == kind)
    }

    /// The nearest node above it that is a type or a callable.
    pub fn owner(self) -> Option<Self> {
        self.ancestors().find(|node| node.role() == Role::Type || node.is_callable())
    }

    /// The smallest statement, or expression body, that holds it.
    pub fn statement(self) -> Self {
        let is_container = |node: Self| node.role() == Role::Block || node.is_callable();
        self.upwards().find(|node| node.parent().is_some_and(is_container)).unwrap_or(self)
    }

    /// The index of the token that names a declaration.
    pub fn name_index(self) -> Option<usize> {
        let is_signature = |node: &Self| node.role() == Role::Signature;
        let mut holder = self;
        while let Some(inner) = holder.children().find(is_signature).filter(|_| holder.field("name").is_none()) {
            holder = inner;
        }
        let Some(name) = holder.field("name") else {
            let first = holder.tokens().iter().position(Token::is_name).filter(|_| holder != self);
            return first.map(|index| holder.span().start + index);
        };
        let before_arguments = name.tokens().iter().take_while(|token| token.text != "<").count();
        Some(name.span().start + name.tokens()[..before_arguments].iter().rposition(Token::is_word)?)
    }

    pub fn name(self) -> Option<&'a str> {
        self.name_index().map(|index| self.syntax.tokens[index].text.trim_matches('`'))
    }

    /// The tokens of a declaration up to its name.
    pub fn modifiers(self) -> &'a [Token<'a>] {
        &self.syntax.tokens[self.span().start..self.name_index().unwrap_or(self.span().start)]
    }

    pub fn has_modifier(self, modifier: &str) -> bool {
        self.modifiers().iter().any(|token| token.text == modifier)
    }

    /// The attributes of a declaration, whether the grammar puts them before it or inside it.
    pub fn attributes(self) -> impl Iterator<Item = Self> {
        let is_attribute = |node: &Self| node.role() == Role::Attribute;
        let before = std::iter::successors(self.previous(), |node| node.previous()).take_while(is_attribute);
        let name = self.name_index().unwrap_or(self.span().start);
        before.chain(self.descendants().take_while(move |node| node.span().start < name).filter(is_attribute))
    }

    /// The last part of each attribute's name: `test` for `#[tokio::test]`.
    pub fn attribute_names(self) -> impl Iterator<Item = &'a str> {
        self.attributes().filter_map(|attribute| {
            let path = attribute.tokens().iter().take_while(|token| !matches!(token.text, "(" | "=" | "<"));
            path.filter(|token| token.is_word()).last().map(|token| token.text)
        })
    }

    /// The code of a callable, or the members of a type.
    pub fn body(self) -> Option<Self> {
        let is_body = |child: &Self| child.role() == Role::Block || child.kind().ends_with("body");
        self.field("body").or_else(|| self.children().filter(is_body).last())
    }

    fn entry(self) -> &'a Entry {
        &self.syntax.entries[self.index]
    }

    fn at(self, index: usize) -> Self {
        Self { index, ..self }
    }
}
