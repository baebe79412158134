//! One version of a test file, in the form in which two versions are compared.

use std::ops::Range;

use hooks_languages::testing::{self as facts, Effect, Flow, Kind, Mark, Strength, Syntax, TestFile, Token, tokens};
use rustc_hash::{FxHashMap, FxHashSet};

/// How far calls are followed from helper to helper.
const MAX_DEPTH: usize = 4;

pub struct Version<'a> {
    pub syntax: &'a Syntax<'a>,
    pub units: Vec<Unit<'a>>,
    helpers: FxHashMap<String, Vec<usize>>,
}

pub struct Unit<'a> {
    pub source: facts::Unit,
    /// All of it, attributes included.
    pub tokens: &'a [Token<'a>],
    /// What follows its name.
    pub content: &'a [Token<'a>],
    /// Of its content.
    pub fingerprint: u64,
    /// Its assertions, and its calls of helpers that assert.
    pub checks: Vec<Check<'a>>,
}

#[derive(Clone)]
pub struct Check<'a> {
    /// The name of the assertion or helper.
    pub name: &'a Token<'a>,
    pub tokens: &'a [Token<'a>],
    pub fingerprint: u64,
    /// The same without literals, which a changed expected value leaves alone.
    pub shape: u64,
    pub strength: Strength,
    pub effect: Effect,
    pub is_helper_call: bool,
}

impl<'a> Version<'a> {
    pub fn new(syntax: &'a Syntax<'a>) -> Self {
        let unit = |source: facts::Unit| {
            let (tokens, content) = (&syntax.tokens[source.span.clone()], &syntax.tokens[source.content.clone()]);
            Unit { tokens, content, fingerprint: tokens::fingerprint(content), checks: Vec::new(), source }
        };
        let units: Vec<Unit> = TestFile::read(syntax).units.into_iter().map(unit).collect();
        let mut helpers: FxHashMap<String, Vec<usize>> = FxHashMap::default();
        for (index, unit) in units.iter().enumerate().filter(|(_, unit)| !unit.is_case()) {
            helpers.entry(unit.name().to_owned()).or_default().push(index);
        }
        let mut version = Self { syntax, units, helpers };
        let mut flow = Flow::new(syntax, version.units.iter().flat_map(|unit| &unit.source.assertions));
        let mut asserting: FxHashSet<String> = FxHashSet::default();
        for _ in 0..MAX_DEPTH {
            let helpers = version.units.iter().filter(|unit| !unit.is_case());
            let found = helpers
                .filter(|unit| version.read_checks(unit, &asserting, &mut flow).iter().any(Check::is_deliberate));
            asserting = found.map(|unit| unit.name().to_owned()).collect();
        }
        for index in 0..version.units.len() {
            version.units[index].checks = version.read_checks(&version.units[index], &asserting, &mut flow);
        }
        version
    }

    pub fn has_helper(&self, name: &str) -> bool {
        self.helpers.contains_key(name)
    }

    pub fn helpers_named(&self, name: &str) -> impl Iterator<Item = &Unit<'a>> {
        self.helpers.get(name).into_iter().flatten().map(|index| &self.units[*index])
    }

    /// The checks of a unit that can fail it.
    pub fn checks_of<'u>(&self, unit: &'u Unit<'a>) -> impl Iterator<Item = &'u Check<'a>> {
        unit.checks.iter().filter(|check| check.can_fail())
    }

    /// The names that a unit calls or constructs, apart from its assertions.
    pub fn calls<'u>(&'u self, unit: &'u Unit<'a>) -> impl Iterator<Item = &'a str> + 'u {
        let all = &self.syntax.tokens;
        let is_call = move |index: &usize| {
            let takes_no_brackets = self.syntax.conventions.has_bare_calls() && tokens::is_member(all, *index);
            all[*index].is_name()
                && (tokens::text_at(all, index + 1) == "("
                    || takes_no_brackets
                    || tokens::is_capitalised(all[*index].text))
        };
        let is_assertion = |name: &str| {
            tokens::words(name).next().is_some_and(|word| {
                tokens::is_among(
                    word,
                    &[
                        "assert", "expect", "should", "to", "xct", "be", "equal", "not", "require", "errorf", "fatalf",
                        "fatal",
                    ],
                )
            })
        };
        unit.source.content.clone().filter(is_call).map(|index| all[index].text).filter(move |name| !is_assertion(name))
    }

    /// A unit and the helpers that it leads to.
    pub fn with_helpers<'u>(&'u self, unit: &'u Unit<'a>) -> Vec<&'u Unit<'a>> {
        let (mut reached, mut seen) = (vec![unit], FxHashSet::default());
        let mut next = 0;
        while let Some(unit) = reached.get(next).copied() {
            for token in unit.tokens.iter().filter(|token| seen.insert(token.unquoted())) {
                reached.extend(
                    self.helpers_named(token.unquoted())
                        .filter(|helper| !helper.name().is_empty() && !std::ptr::eq(*helper, unit)),
                );
            }
            next += 1;
        }
        reached
    }

    fn read_checks(&self, unit: &Unit<'a>, asserting: &FxHashSet<String>, flow: &mut Flow) -> Vec<Check<'a>> {
        let all: &'a [Token<'a>] = &self.syntax.tokens;
        let check = |at: usize, span: Range<usize>, strength, effect, is_helper_call| {
            let masked = all[span.clone()].iter().filter(|token| !is_value(token) && token.text != "-");
            Check {
                name: &all[at],
                tokens: &all[span.clone()],
                fingerprint: tokens::fingerprint(&all[span]),
                shape: tokens::fingerprint(masked),
                strength,
                effect,
                is_helper_call,
            }
        };
        // A call of the file's own function is as good as what that function holds, whatever its name says.
        let is_own = |at: usize| {
            let is_on_self = !tokens::is_member(all, at)
                || matches!(tokens::text_at(all, at.wrapping_sub(2)), "self" | "this" | "static" | "s" | "suite");
            is_on_self && self.has_helper(all[at].text) && all[at].text != unit.name()
        };
        let direct = unit.source.assertions.iter().filter(|assertion| !is_own(assertion.at));
        let mut checks: Vec<Check> =
            direct.map(|found| check(found.at, found.span.clone(), found.strength, found.effect, false)).collect();
        for at in unit.source.content.clone().filter(|at| asserting.contains(all[*at].text) && is_own(*at)) {
            let call = facts::Assertion::of_call(flow, at);
            checks.push(check(at, call.span, call.strength, call.effect, true));
        }
        checks
    }
}

impl Unit<'_> {
    pub fn name(&self) -> &str {
        &self.source.name
    }

    pub fn group(&self) -> &str {
        self.source.group()
    }

    pub fn is_case(&self) -> bool {
        self.source.case.is_some()
    }

    pub fn is_live(&self) -> bool {
        self.source.is_live()
    }

    pub fn marks(&self) -> &[Mark] {
        self.source.marks()
    }
}

impl Check<'_> {
    pub fn can_fail(&self) -> bool {
        matches!(self.effect, Effect::Fails | Effect::Bypassable)
    }

    pub fn is_deliberate(&self) -> bool {
        self.can_fail() && self.strength > Strength::Incidental
    }
}

pub fn is_value(token: &Token) -> bool {
    token.kind == Kind::Literal || tokens::is_among(token.text, &["true", "false", "null", "nil", "none"])
}

/// The words and numbers in a token. A table may hold as text what a case held as numbers.
pub fn atoms<'a>(token: &Token<'a>) -> impl Iterator<Item = &'a str> + use<'a> {
    token.unquoted().split(|letter: char| !letter.is_alphanumeric() && letter != '_').filter(|atom| !atom.is_empty())
}

/// From 0 to 1: the share of the names and values of two pieces of code that both have.
pub fn likeness(left: &[Token], right: &[Token]) -> f64 {
    let texts = |tokens: &[Token<'_>]| {
        let mut hashes: Vec<u64> = tokens
            .iter()
            .filter(|token| token.kind != Kind::Punctuation)
            .map(|token| tokens::fingerprint([token]))
            .collect();
        hashes.sort_unstable();
        hashes
    };
    let (left, right) = (texts(left), texts(right));
    let (mut rest, mut shared) = (&right[..], 0);
    for hash in &left {
        rest = &rest[rest.partition_point(|other| other < hash)..];
        if rest.first() == Some(hash) {
            (rest, shared) = (&rest[1..], shared + 1);
        }
    }
    f64::from(2 * shared) / (left.len() + right.len()).max(1) as f64
}
