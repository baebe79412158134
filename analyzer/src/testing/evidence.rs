//! What is remembered of a test file: whether it is a real test, and which names it uses.

use std::sync::Arc;

use hooks_languages::testing::{Assertion, Effect, Module, Strength, Syntax, TestFile, Token, tokens};
use rustc_hash::FxHashSet;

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
    /// Each member in its code, as `.member` and as `receiver.member`.
    pub members: Names,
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
        let (mut names, mut members, mut calls) =
            <(FxHashSet<&str>, FxHashSet<(&str, &str)>, FxHashSet<&str>)>::default();
        for index in file.code().into_iter().flatten().filter(|index| syntax.tokens[*index].is_name()) {
            let text = |index| tokens::text_at(&syntax.tokens, index);
            if tokens::is_member(&syntax.tokens, index) {
                members.extend([("", text(index)), (text(index.wrapping_sub(2)), text(index))]);
            } else {
                names.insert(text(index));
            }
            if !matches!(text(index + 1), "." | "=" | "," | ")" | ":") {
                calls.insert(text(index));
            }
        }
        let is_own = |name: &str| own.contains(name) || !syntax.conventions.has_inline_tests() && module.declares(name);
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
            members: members.into_iter().map(|(receiver, member)| format!("{receiver}.{member}").into()).collect(),
            calls: calls.into_iter().filter(|name| !own.contains(name)).map(Box::from).collect(),
            module,
        }
    }

    /// With an empty `receiver`, on any receiver.
    pub fn uses_member(&self, receiver: &str, member: &str) -> bool {
        self.members.contains(format!("{receiver}.{member}").as_str())
    }
}
