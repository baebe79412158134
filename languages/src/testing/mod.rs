//! What tests look like in each language, and what a source offers to them.
//!
//! A strategy's `testing.rs` fills in [`Conventions`]. The readers here are shared: [`Syntax`] gives each node of a
//! grammar a [`Role`], and [`Module`] and [`TestFile`] are read from those roles and from plain tokens.

mod assertions;
mod cases;
pub(crate) mod ecmascript;
mod flow;
mod layout;
mod module;
pub mod paths;
mod skips;
mod syntax;
pub mod tokens;
mod vacuous;
mod window;

pub use assertions::{Assertion, Effect, Strength};
pub(crate) use cases::Head;
pub use cases::{Case, Mark, TestFile, Unit};
pub use flow::Flow;
pub use layout::{Checkout, Exposure, Spot, Target};
pub(crate) use layout::{Layout, exposure_through};
pub use module::{Declaration, Function, Import, Module, TypeFacts, Visibility};
pub use syntax::Syntax;
pub(crate) use syntax::{Node, Role};
pub use tokens::{Kind, Token};
pub use window::{abridged, cut, stands_alone, surrounding, window};

/// One language's test conventions.
pub struct Conventions {
    /// Languages of one family test each other.
    pub family: &'static str,
    pub(crate) layout: Layout,
    pub(crate) grammar: Grammar,
    pub(crate) tests: Tests,
    pub code: Code,
}

pub(crate) struct Grammar {
    /// What a kind of node is to the shared readers.
    pub role: fn(&str) -> Role,
    /// Text of the same length that parses better, given the tree of this text.
    pub repair: fn(&str, &tree_sitter::Tree) -> Option<String>,
}

/// How cases and assertions are written. A pattern is tokens with a space between them.
pub(crate) struct Tests {
    /// Asked of every function and call.
    pub case: fn(Node) -> Option<Head>,
    /// Patterns in an attribute or in the head of a case or group.
    pub head_marks: &'static [(&'static str, Mark)],
    /// Patterns that open a statement, and mark the function around it.
    pub body_marks: &'static [(&'static str, Mark)],
    /// First words of the names of assertions, besides `assert`.
    pub verbs: &'static [&'static str],
    /// Assertions that the verbs do not find. Takes a file and the index of a token.
    pub assertion: fn(&Syntax, usize) -> Option<Strength>,
    /// Whether a call needs no brackets.
    pub has_bare_calls: bool,
    pub may_be_inline: bool,
}

/// How code is declared and reached.
pub struct Code {
    pub(crate) visibility: fn(Node, &str) -> Visibility,
    /// The type to which a function or property is added from outside.
    pub(crate) extended_type: for<'a> fn(Node<'a>) -> Option<&'a str>,
    pub(crate) is_constructor: fn(Node, &str) -> bool,
    /// Whether an item of a source file is compiled for tests alone.
    pub(crate) is_test_only: fn(Node) -> bool,
    /// Adds the imports, the namespace and whatever else the roles do not tell.
    pub(crate) describe: fn(&Syntax, &mut Module),
    pub reach: Reach,
    /// Functions, types and members that no project has to declare, with spaces between them.
    pub(crate) built_ins: &'static str,
    /// Whether a call without a receiver is of a function, and not of a method that the test inherits.
    pub has_free_functions: bool,
    /// Whether every name in a file is built in, declared in the project or imported by that file.
    pub sees_only_imports: bool,
    /// Whether a file names its package or namespace.
    pub has_namespaces: bool,
    /// Whether a top-level name may be written after any receiver, as a qualified type or an extension function is.
    pub may_follow_receiver: fn(&str) -> bool,
    /// Words of which one stands in every file with a case, where such a file may lie anywhere.
    pub case_markers: &'static [&'static str],
}

/// What a test needs in order to use a declared name.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Reach {
    /// An import of that name, or of its module.
    Import,
    /// To lie in the same directory.
    Directory,
    /// Nothing.
    Anywhere,
}

impl Conventions {
    /// Whether a call needs no brackets.
    pub fn has_bare_calls(&self) -> bool {
        self.tests.has_bare_calls
    }

    /// Whether tests may stand in the file that they test.
    pub fn has_inline_tests(&self) -> bool {
        self.tests.may_be_inline
    }

    /// Whether a text has a word that every file with a case has, in a language that lists such words.
    pub fn has_case_marker(&self, text: &str) -> bool {
        self.first_case_marker(text).is_some()
    }

    pub fn first_case_marker(&self, text: &str) -> Option<usize> {
        self.code
            .case_markers
            .iter()
            .filter_map(|marker| memchr::memmem::find(text.as_bytes(), marker.as_bytes()))
            .min()
    }

    pub fn may_hold_inline_tests(&self, text: &str) -> bool {
        self.has_inline_tests() && self.has_case_marker(text)
    }

    /// Whether a line lies far enough to the left to declare a name that other files can use.
    pub fn may_head_declaration(&self, line: &str) -> bool {
        let indent = line.len() - line.trim_ascii_start().len();
        // Types in namespaces, and the members of extensions, are indented.
        indent == 0 || self.code.reach == Reach::Anywhere && indent <= 8
    }
}

impl Grammar {
    pub(crate) const fn new(role: fn(&str) -> Role) -> Self {
        Self { role, repair: |_, _| None }
    }
}

impl Tests {
    pub(crate) const USUAL: Self = Self {
        case: |_| None,
        head_marks: &[],
        body_marks: &[],
        verbs: &[],
        assertion: |_, _| None,
        has_bare_calls: false,
        may_be_inline: false,
    };
}

impl Code {
    pub(crate) const USUAL: Self = Self {
        visibility: |_, _| Visibility::Public,
        extended_type: |_| None,
        is_constructor: |node, _| node.kind().contains("constructor"),
        is_test_only: |_| false,
        describe: |_, _| {},
        reach: Reach::Anywhere,
        built_ins: "",
        has_free_functions: true,
        sees_only_imports: false,
        has_namespaces: false,
        may_follow_receiver: |_| false,
        case_markers: &[],
    };

    /// Whether the language, its standard library or its usual test tools provide `name`.
    pub fn is_built_in(&self, name: &str) -> bool {
        self.built_ins.split_ascii_whitespace().any(|pattern| paths::fits(pattern, name))
    }
}
