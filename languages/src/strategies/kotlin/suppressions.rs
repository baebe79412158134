//! What silences Kotlin's checkers and skips its tests, besides what it shares with Java.

use crate::strategies::java::suppressions as java;
use crate::suppression::Category::{Lint, TestConditional, TestFocus, TestSkip};
use crate::suppression::Reach::{Close, LineOrRegion};
use crate::suppression::{Catalogue, Covers, Directive, Ids, Mark, Marker, Site, Tool};
use crate::syntax::Chain;

pub(super) static CATALOGUE: Catalogue =
    Catalogue::new(&[DIRECTIVES, java::SPOTLESS_DIRECTIVES], &[MARKERS, java::MARKERS], &["import"], judge);

static KOTLINC: Tool = Tool::new(
    "kotlinc",
    "Remove the warning's cause: use a checked cast, replace the deprecated call, or simplify as the rule asks.",
)
.also(&["detekt", "ktlint"]);
static KTLINT: Tool = Tool::new("ktlint", "Change the code to meet the rule. `ktlint --format` mends most.");

const KTLINT_OFF: Directive = Directive::new(&KTLINT, Lint, "ktlint-disable", LineOrRegion).ids(Ids::Spaces(""));

static DIRECTIVES: &[Directive] = &[KTLINT_OFF, KTLINT_OFF.like("ktlint-enable", Close)];

// https://kotest.io/docs/framework/conditional/conditional-tests-with-focus-and-bang.html
static MARKERS: &[Marker] = &[
    Marker::word("xtest"),
    Marker::word("xit").before("("),
    Marker::word("xdescribe"),
    Marker::word("xcontext"),
    Marker::word("xshould"),
    Marker::word("Ignored"),
    Marker::word("enabledIf").before("="),
    Marker::word("enabledOrReasonIf").before("="),
    Marker::word("\"f:*"),
    Marker::word("\"!*"),
];

const SPEC_WORDS: &[&str] = &[
    "test", "it", "describe", "context", "should", "given", "Given", "When", "then", "Then", "feature", "scenario",
    "expect",
];

fn judge(site: &Site) -> Option<Mark> {
    java::judge(site, &KOTLINC).or_else(|| kotest(site).filter(|_| is_in_spec(site)))
}

fn is_in_spec(site: &Site) -> bool {
    site.names.imports_mention(&["kotest"])
        || site.outline.headers(site.token.start).any(|header| site.outline.text[header].contains("Spec"))
}

fn kotest(site: &Site) -> Option<Mark> {
    let outline = site.outline;
    if !site.token.is_word() {
        return prefixed_title(site);
    }
    match site.name {
        "Ignored" => java::annotation_at(site).map(|(carrier, _)| site.attribute(&java::JUNIT, TestSkip, carrier)),
        "enabled" | "enabledIf" | "enabledOrReasonIf" => {
            let (value, call) = site.as_option()?;
            let mut test = outline
                .callee(&call)
                .filter(|test| test.last().name.text == "config" && outline.text_after(call.end) == "{")?;
            let category = if site.name == "enabled" { java::enabled_option(site, value)? } else { TestConditional };
            if test.is_rooted {
                test.links.truncate(1);
                return Some(site.declared_test(&test, &java::JUNIT, category));
            }
            let title = outline.token_before(test.range.start)?;
            test.range.start = title.start;
            Some(Mark::on(
                &test,
                &java::JUNIT,
                category,
                Covers::Test(title.range(), outline.statement_end(title.start)),
            ))
        }
        name if name.starts_with('x') && site.is_bare() && site.call().is_some() && site.after() == "{" => {
            Some(site.declared_test(&site.chain, &java::JUNIT, TestSkip))
        }
        _ => None,
    }
}

/// `test("!title") { }`, or a StringSpec's `"f:title" { }`.
fn prefixed_title(site: &Site) -> Option<Mark> {
    let outline = site.outline;
    let category = if site.token.text.starts_with("\"!") {
        TestSkip
    } else {
        site.token.text.starts_with("\"f:").then_some(TestFocus)?
    };
    if site.after() == "{" && outline.statement_start(site.token.start) == site.token.start {
        let covers = Covers::Test(site.token.range(), outline.statement_end(site.token.start));
        return Some(Mark::on(&site.chain, &java::JUNIT, category, covers));
    }
    let call = outline.group_around(site.token.start).filter(|_| site.before() == "(")?;
    let is_spec = |test: &Chain| {
        test.is_rooted && SPEC_WORDS.contains(&test.root().text) && outline.text_after(test.range.end) == "{"
    };
    Some(site.declared_test(&outline.callee(&call).filter(is_spec)?, &java::JUNIT, category))
}
