//! Skipped and focused tests in Jest, Vitest, Mocha, Jasmine, Playwright, Deno and Node.

use crate::suppression::Category::{TestConditional, TestFocus, TestSkip};
use crate::suppression::{Category, Mark, Marker, Site, Tool};
use crate::syntax::{Chain, Token, Truth};

static RUNNER: Tool = Tool::test_runner("test-runner").also(&["jest", "vitest", "mocha", "jasmine", "playwright"]);

pub(super) static MARKERS: &[Marker] = &[
    Marker::word("skip").after(".{,;)"),
    Marker::word("skipIf").after("."),
    Marker::word("runIf").after("."),
    Marker::word("only").after(".{,"),
    Marker::word("fixme").after("."),
    Marker::word("ignore").after(".{,").before("(:"),
    Marker::word("xit").before("(.;:)"),
    Marker::word("xtest").before("(.;:)"),
    Marker::word("xdescribe").before("(.;:)"),
    Marker::word("xcontext").before("("),
    Marker::word("xspecify").before("("),
    Marker::word("fit").before("(."),
    Marker::word("fdescribe").before("(."),
    Marker::word("\"skip\"").after("["),
    Marker::word("'skip'").after("["),
    Marker::word("\"only\"").after("["),
    Marker::word("'only'").after("["),
];

const ROOTS: &[&str] = &["it", "test", "describe", "suite", "context", "specify", "bench"];
const SKIPPED_ROOTS: &[&str] = &["xit", "xtest", "xdescribe", "xcontext", "xspecify"];
const HOOKS: &[&str] = &[
    "before",
    "after",
    "beforeEach",
    "afterEach",
    "beforeAll",
    "afterAll",
    "setup",
    "teardown",
    "suiteSetup",
    "suiteTeardown",
];
const MODIFIERS: &[&str] = &[
    "skip",
    "only",
    "skipIf",
    "runIf",
    "fixme",
    "ignore",
    "each",
    "for",
    "concurrent",
    "sequential",
    "serial",
    "parallel",
    "shuffle",
    "fail",
    "fails",
    "failing",
    "todo",
    "step",
    "info",
];
const FRAMEWORKS: &[&str] =
    &["node:test", "bun:test", "vitest", "@jest/globals", "@playwright/test", "mocha", "ava", "tape", "tap", "qunit"];

pub(super) fn judge(site: &Site) -> Option<Mark> {
    let chain = &site.chain;
    match site.name {
        _ if !site.token.is_word() => subscript(site),
        "skip" | "only" | "ignore" if site.index == 0 && site.call().is_none() => option(site),
        "skip" if site.call().is_some() && is_on_test_context(site) => {
            Some(site.run_time_skip(&RUNNER, by_arguments(site)))
        }
        "skip" | "fixme" | "only" | "ignore" | "skipIf" | "runIf" => modifier(site),
        "fit" | "fdescribe" if site.is_bare() && has_title_and_callback(site) => {
            Some(site.declared_test(chain, &RUNNER, TestFocus))
        }
        name if SKIPPED_ROOTS.contains(&name) && site.is_bare() => {
            let is_definition =
                chain.last().call.is_some() && site.after() == "{" || site.after() == ":" && site.before() != "?";
            let is_used = chain.last().call.is_some() || matches!(site.before(), "?" | ":" | "=");
            (is_used && !is_definition).then(|| site.declared_test(chain, &RUNNER, TestSkip))
        }
        _ => None,
    }
}

/// `it.skip`, `describe.only`, `test.skipIf(c)` and their like.
fn modifier(site: &Site) -> Option<Mark> {
    let (chain, root) = (&site.chain, test_root(site, &site.chain).filter(|root| *root < site.index)?);
    let is_called = chain.last().call.is_some();
    if !is_called && (matches!(site.after(), "=" | "==" | "!=" | "&&" | "?") || matches!(site.before(), "!" | "typeof"))
    {
        return None;
    }
    let root_name = site.names.original(chain.links[root].name.text);
    // `test` and `context` name other things too, so an uncalled or untitled use must be in a test file.
    if !has_title_and_callback(site)
        && !matches!(root_name, "it" | "describe")
        && !site.source.is_test_side()
        && site.names.import_of(chain.root().text).is_none()
    {
        return None;
    }
    let category = match site.name {
        "ignore" if chain.root().text != "Deno" && root_name != "it" && root_name != "describe" => return None,
        "only" => TestFocus,
        "skipIf" => first_condition(site, Truth::Always),
        "runIf" => first_condition(site, Truth::Never),
        // Playwright's `test.skip()` and `test.skip(condition, reason)` act on the running test.
        _ if site.call().is_some()
            && !matches!(root_name, "it" | "describe")
            && !chain.has("describe")
            && is_untitled(site) =>
        {
            return Some(site.run_time_skip(&RUNNER, by_arguments(site)));
        }
        // An iterator is often called `it`.
        _ if site.call().is_some() && site.arguments().len() < 2 && is_untitled(site) => return None,
        _ => TestSkip,
    };
    Some(site.declared_test(chain, &RUNNER, category))
}

/// `it["skip"](title, body)`.
fn subscript(site: &Site) -> Option<Mark> {
    let outline = site.outline;
    let brackets = outline.group_around(site.token.start).filter(|_| (site.before(), site.after()) == ("[", "]"))?;
    let name = outline.token_before(brackets.start).filter(Token::is_word)?;
    let mut test = Some(outline.chain(name.start)).filter(|test| test_root(site, test).is_some())?;
    let call = outline.siblings_after(brackets.end).next().filter(|call| call.text == "(")?;
    (outline.arguments(call.inside()).len() > 1).then_some(())?;
    (test.range.end, test.links.last_mut()?.call) = (call.end, Some(call));
    Some(site.declared_test(&test, &RUNNER, if site.name.contains("only") { TestFocus } else { TestSkip }))
}

/// `{ skip: true }` or `{ only: true }`, given to a test.
fn option(site: &Site) -> Option<Mark> {
    let outline = site.outline;
    let object = outline.group_around(site.token.start).filter(|group| group.text == "{")?;
    let is_argument =
        matches!(outline.text_before(object.start), "(" | ",") && matches!(outline.text_after(object.end), ")" | ",");
    let call = outline.group_around(object.start).filter(|group| is_argument && group.text == "(")?;
    let test = outline.callee(&call).filter(|test| test.range.end == call.end && is_test(site, test))?;
    let value = site.as_option().map(|(value, _)| value);
    let is_shorthand = matches!(site.after_word(), "," | "}") && matches!(site.before(), "{" | ",");
    let category = site.skip_option(value.clone().or(is_shorthand.then(|| site.token.range()))?)?;
    if site.name == "ignore" && test.root().text != "Deno" {
        return None;
    }
    let mark = site.declared_test(&test, &RUNNER, if site.name == "only" { TestFocus } else { category });
    Some(mark.reason_in(outline, value.unwrap_or_default()))
}

/// Where in the chain the test function stands, if all that follows it is a modifier.
fn test_root(site: &Site, chain: &Chain) -> Option<usize> {
    let first = chain.links.first().filter(|_| chain.is_rooted)?.name;
    let first = site.outline.token_after(first.start)?;
    let is_from_framework = || {
        let module = site.names.import_of(first.text).and_then(|import| import.rsplit(['"', '\'']).nth(1));
        module.is_some_and(|module| FRAMEWORKS.contains(&module))
    };
    let is_root = |name: &str| ROOTS.contains(&name) || SKIPPED_ROOTS.contains(&name);
    let is_modifier = |name: &str| MODIFIERS.contains(&name) || ROOTS.contains(&name);
    if !chain.links[1..].iter().all(|link| is_modifier(link.name.text)) {
        return None;
    }
    let is_namespace = chain.links.get(1).is_some_and(|link| ROOTS.contains(&link.name.text));
    let root = match first.text {
        name if is_root(name) || is_root(site.names.original(name)) => 0,
        "Deno" | "QUnit" if is_namespace => 1,
        "QUnit" => 0,
        name if is_from_framework()
            && (is_namespace || site.names.import_of(name).is_some_and(|import| !import.contains('{'))) =>
        {
            usize::from(is_namespace)
        }
        _ => return None,
    };
    (!site.names.is_own(&first)).then_some(root)
}

/// A call that declares a test, also as `t.test(...)` on a test's context.
fn is_test(site: &Site, chain: &Chain) -> bool {
    let is_subtest = || chain.links.len() == 2 && chain.last().name.text == "test" && is_context(site, &chain.root());
    test_root(site, chain).is_some() || is_subtest()
}

/// `this.skip()` in a test's function, `t.skip()` on its parameter, and a `skip` taken from that parameter.
fn is_on_test_context(site: &Site) -> bool {
    let (outline, root) = (site.outline, site.chain.root());
    if root.text != "this" {
        return site.chain.is_rooted && site.index <= 1 && is_context(site, &root);
    }
    let is_arrow = |header: &std::ops::Range<usize>| outline.tokens(header.clone()).any(|token| token.text == "=>");
    let function = outline.headers(root.start).find(|header| !is_arrow(header));
    let is_direct = site.index == 1 || site.index == 2 && matches!(site.receiver(), Some("test" | "currentTest"));
    is_direct && function.is_some_and(|header| is_test_callback(site, header.start))
}

fn is_context(site: &Site, name: &Token) -> bool {
    site.names.parameter(name).is_some_and(|(_, header)| is_test_callback(site, header.start))
}

fn is_test_callback(site: &Site, function: usize) -> bool {
    let call = site.outline.group_around(function).filter(|group| group.text == "(");
    call.and_then(|call| site.outline.callee(&call)).is_some_and(|chain| {
        let names = [chain.root().text, chain.last().name.text];
        names.iter().any(|name| HOOKS.contains(name) || matches!(*name, "fit" | "fdescribe")) || is_test(site, &chain)
    })
}

fn has_title_and_callback(site: &Site) -> bool {
    let outline = site.outline;
    let arguments = site.chain.last().call.map(|call| outline.arguments(call.inside())).unwrap_or_default();
    let is_function =
        |value: std::ops::Range<usize>| outline.rest(value.start).any(|token| matches!(token.text, "=>" | "function"));
    let is_titled = arguments.first().is_some_and(|title| outline.truth(title.value.clone()) == Truth::Text);
    arguments.iter().skip(1).any(|argument| is_function(argument.value.clone()))
        && (is_titled || site.source.is_test_side())
        || is_titled && arguments.len() > 1 && site.source.is_test_side()
}

/// Whether the arguments are a condition and perhaps a reason, and not a title and a body.
fn is_untitled(site: &Site) -> bool {
    let truths: Vec<Truth> = site.arguments().into_iter().map(|argument| site.outline.truth(argument.value)).collect();
    match truths[..] {
        [Truth::Text, ..] => false,
        [] | [_] | [_, Truth::Text] | [Truth::Always | Truth::Never, _] => true,
        _ => false,
    }
}

/// A run-time skip with no argument, a reason or `true` always skips.
fn by_arguments(site: &Site) -> Category {
    match site.arguments().first().map(|argument| site.outline.truth(argument.value.clone())) {
        None | Some(Truth::Always | Truth::Text) => TestSkip,
        Some(Truth::Never | Truth::Unknown) => TestConditional,
    }
}

/// The condition of `skipIf(condition)(title, body)`.
fn first_condition(site: &Site, skipping: Truth) -> Category {
    let call = site.outline.siblings_after(site.token.end).next();
    if call.is_some_and(|call| site.outline.truth(call.range()) == skipping) { TestSkip } else { TestConditional }
}
