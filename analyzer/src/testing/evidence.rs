//! What is remembered of a test file: whether it is a real test, and which names it uses.

use std::sync::Arc;

use hooks_languages::testing::{Assertion, Effect, Module, Strength, Syntax, TestFile, Token, tokens};
use rustc_hash::{FxHashMap, FxHashSet};

type Names = FxHashSet<Box<str>>;

pub(super) struct Evidence {
    pub module: Arc<Module>,
    /// A fingerprint of each live case.
    pub live_cases: Vec<u64>,
    pub has_cases: bool,
    pub asserts: bool,
    /// Whether it has an assertion that cannot fail or is never reached.
    pub has_idle_assertion: bool,
    /// The functions beside its cases that assert.
    pub asserting_helpers: Names,
    /// The functions that define live cases which assert.
    pub suites: Names,
    /// The names in its code that are no member's, and are not declared in it.
    pub names: Names,
    /// Each member in its code, with its receivers.
    members: FxHashMap<Box<str>, Box<[Box<str>]>>,
    pub calls: Names,
}

impl Evidence {
    pub fn read(syntax: &Syntax, module: Arc<Module>) -> Self {
        let file = TestFile::read(syntax);
        // Comparing two new objects that look alike tests their equality.
        let constructs = |pair: &[Token]| tokens::is_capitalised(pair[0].text) && pair[1].text == "(";
        let is_real = |assertion: &Assertion| match assertion.effect {
            Effect::Vacuous => {
                syntax.tokens[assertion.span.clone()].windows(2).filter(|pair| constructs(pair)).count() > 1
            }
            effect => effect != Effect::Unreachable,
        };
        let helpers = || file.units.iter().filter(|unit| unit.case.is_none());
        let own: FxHashSet<&str> = helpers().map(|unit| unit.name.as_str()).collect();
        // A call of the file's own function is as good as what that function holds, whatever its name says.
        let counts = |assertion: &Assertion| is_real(assertion) && !own.contains(syntax.tokens[assertion.at].text);
        let is_deliberate = |assertion: &Assertion| counts(assertion) && assertion.strength > Strength::Incidental;
        let live = || file.cases().filter(|case| case.is_live());
        let asserting = helpers().filter(|unit| unit.assertions.iter().any(is_deliberate));
        let asserting_helpers: Names = asserting.map(|unit| unit.name.as_str().into()).collect();
        let [mut names, mut variables, mut calls] = <[FxHashSet<&str>; 3]>::default();
        let mut members: FxHashMap<&str, FxHashSet<&str>> = FxHashMap::default();
        let text = |index| tokens::text_at(&syntax.tokens, index);
        for index in file.code().into_iter().flatten().filter(|index| syntax.tokens[*index].is_name()) {
            if tokens::is_member(&syntax.tokens, index) {
                members.entry(text(index)).or_default().insert(text(index.wrapping_sub(2)));
            } else if matches!(text(index.wrapping_sub(1)), "let" | "var" | "val" | "mut") || text(index + 1) == ":=" {
                variables.insert(text(index));
            } else {
                names.insert(text(index));
            }
            if !matches!(text(index + 1), "." | "=" | "," | ")" | ":") {
                calls.insert(text(index));
            }
        }
        // `let total = total(…)` uses a function all the same.
        let is_called = |name: &str| syntax.tokens.windows(2).any(|pair| pair[0].text == name && pair[1].text == "(");
        let is_nested_type = |name: &str| module.types.iter().any(|facts| facts.name == name && !facts.is_extension);
        let is_own = |name: &str| {
            own.contains(name)
                || variables.contains(name)
                    && !tokens::is_capitalised(name)
                    && !(calls.contains(name) && is_called(name))
                || !syntax.conventions.has_inline_tests()
                    && (module.declares(name) || syntax.conventions.code.has_namespaces && is_nested_type(name))
        };
        Self {
            live_cases: live().map(|case| tokens::fingerprint(file.tokens(&case.content))).collect(),
            has_cases: file.cases().next().is_some(),
            asserts: !asserting_helpers.is_empty() || live().flat_map(|case| &case.assertions).any(counts),
            has_idle_assertion: live().flat_map(|case| &case.assertions).any(|assertion| !is_real(assertion)),
            asserting_helpers,
            suites: live()
                .filter(|case| case.assertions.iter().any(counts))
                .filter_map(|case| Some(case.case.as_ref()?.suite.as_deref()?.into()))
                .collect(),
            names: names.into_iter().filter(|name| !is_own(name)).map(Box::from).collect(),
            members: members
                .into_iter()
                .map(|(name, on)| (name.into(), on.into_iter().map(Box::from).collect()))
                .collect(),
            calls: calls.into_iter().filter(|name| !own.contains(name)).map(Box::from).collect(),
            module,
        }
    }

    /// What stands before a member, wherever the code uses it.
    pub fn receivers(&self, member: &str) -> impl Iterator<Item = &str> {
        self.members.get(member).into_iter().flatten().map(|receiver| &**receiver)
    }

    /// Whether the file lies in a namespace or below it, or imports all of it.
    pub fn sees(&self, namespace: &str) -> bool {
        self.module.namespace.strip_prefix(namespace).is_some_and(|rest| rest.is_empty() || rest.starts_with('.'))
            || self.module.imports.iter().any(|import| import.is_glob && import.module == namespace)
    }
}
