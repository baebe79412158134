//! What silences Java's checkers and skips its tests. Kotlin shares the annotations and calls.

use crate::suppression::Category::{Coverage, Format, Lint, TestConditional, TestSkip};
use crate::suppression::Place::Any;
use crate::suppression::Reach::{Close, Line, Region};
use crate::suppression::{Catalogue, Category, Covers, Directive, Ids, Mark, Marker, Site, Style, Tool};
use crate::syntax::Truth;

pub(super) static CATALOGUE: Catalogue =
    Catalogue::new(&[DIRECTIVES, SPOTLESS_DIRECTIVES], &[MARKERS], &["import"], |site| judge(site, &JAVAC));

static JAVAC: Tool = Tool::new(
    "javac",
    "Remove the warning's cause: give the type its arguments, replace the deprecated call, or delete what is unused.",
)
.also(&["checkstyle", "pmd", "sonar", "errorprone"]);
static SPOTBUGS: Tool =
    Tool::new("spotbugs", "Fix the bug pattern, for instance with a null check or a defensive copy.");
static ANDROID: Tool = Tool::new("android-lint", "Make the change that Android Lint's message gives.");
static CHECKSTYLE: Tool = Tool::new("checkstyle", "Change the code to meet the check.");
static PMD: Tool = Tool::new("pmd", "Change the code to meet the rule.").without_rules();
static SPOTLESS: Tool = Tool::formatter("spotless");
static JACOCO: Tool = Tool::coverage("jacoco");
pub(crate) static JUNIT: Tool = Tool::test_runner("junit").also(&["testng", "kotlin.test", "kotest"]);

// https://checkstyle.org/filters/suppressioncommentfilter.html
const CHECKSTYLE_OFF: Directive = Directive::new(&CHECKSTYLE, Lint, "CHECKSTYLE:OFF", Region).at(Any);
const SPOTLESS_OFF: Directive = Directive::new(&SPOTLESS, Format, "spotless:off", Region).at(Any);

static DIRECTIVES: &[Directive] = &[
    CHECKSTYLE_OFF,
    CHECKSTYLE_OFF.like("CHECKSTYLE:ON", Close),
    CHECKSTYLE_OFF.like("SUPPRESS CHECKSTYLE ", Line).needs(Ids::Commas("")),
    Directive::new(&PMD, Lint, "NOPMD", Line).at(Any).only_in(&[Style::Line]).as_prefix(),
];

pub(crate) static SPOTLESS_DIRECTIVES: &[Directive] = &[SPOTLESS_OFF, SPOTLESS_OFF.like("spotless:on", Close)];

pub(crate) static MARKERS: &[Marker] = &[
    Marker::word("Suppress*"),
    Marker::word("Disabled*"),
    Marker::word("Enabled*").after("@."),
    Marker::word("Ignore"),
    Marker::word("*Generated*"),
    Marker::word("assume*").before("("),
    Marker::word("abort").before("("),
    Marker::word("SkipException").before("("),
    Marker::word("enabled").after("(,").before("="),
];

const TEST_PACKAGES: &[&str] = &["junit", "testng", "kotlin.test", "springframework.test"];

/// `compiler` is the tool that `@SuppressWarnings` is put down to.
pub(crate) fn judge(site: &Site, compiler: &'static Tool) -> Option<Mark> {
    if let Some((carrier, covers)) = annotation_at(site) {
        let (tool, category) = annotation_effect(site, compiler)?;
        let mark = site.attribute(tool, category, carrier).covering(covers);
        return Some(if category == Lint { mark.rules(suppressed_ids(site)) } else { mark });
    }
    let is_assumption = || {
        let is_imported =
            site.is_bare() && site.names.import_of(site.token.text).is_none_or(|import| import.contains("Assum"));
        site.call().is_some() && (is_imported || site.receiver().is_some_and(|receiver| receiver.contains("Assum")))
    };
    let category = match site.name {
        "enabled" => return disabled_by_option(site),
        "SkipException" if matches!(site.before(), "new" | "throw") && site.call().is_some() => {
            let is_testng = site.chain.has("testng") || site.names.imports_mention(&["testng"]);
            is_testng.then_some(TestSkip)?
        }
        "assumeTrue" if is_assumption() => assumed(site, Truth::Never),
        "assumeFalse" if is_assumption() => assumed(site, Truth::Always),
        "assumeThat" | "assumeNotNull" | "assumeNoException" if is_assumption() => TestConditional,
        "abort" if site.names.imports_mention(&["Assumptions"]) && is_assumption() => TestSkip,
        _ => return None,
    };
    Some(site.run_time_skip(&JUNIT, category))
}

/// JUnit 4 puts its message first, and JUnit 5 last.
fn assumed(site: &Site, skipping: Truth) -> Category {
    if site.arguments().into_iter().any(|argument| site.outline.truth(argument.value) == skipping) {
        TestSkip
    } else {
        TestConditional
    }
}

/// The annotation that the site names, with Kotlin's `@file:Name`, `@get:Name` and `@[A B]`.
pub(crate) fn annotation_at(site: &Site) -> Option<(std::ops::Range<usize>, Covers)> {
    let (outline, chain) = (site.outline, &site.chain.range);
    (site.index + 1 == site.chain.links.len()).then_some(())?;
    let is_listed = || outline.group_around(chain.start).filter(|group| group.text == "[");
    let unit = if matches!(site.before(), "@" | ":") { chain.clone() } else { is_listed()?.range() };
    let before: Vec<_> = outline.siblings_before(unit.start).take(3).collect();
    let (at, target) = match before[..] {
        [at, ..] if at.text == "@" => (at, ""),
        [colon, target, at] if colon.text == ":" && at.text == "@" => (at, target.text),
        _ => return None,
    };
    // `return@Suppress` is a label.
    let is_label = outline.token_before(at.start).is_some_and(|word| word.is_word() && word.end == at.start);
    (!is_label).then_some((at.start..unit.end, if target == "file" { Covers::File } else { Covers::NextItem }))
}

fn annotation_effect(site: &Site, compiler: &'static Tool) -> Option<(&'static Tool, Category)> {
    let is_conditional = |name: &str| {
        let condition = name.strip_prefix("Disabled").or(name.strip_prefix("Enabled")).unwrap_or_default();
        ["On", "For", "If", "In"].iter().any(|start| condition.starts_with(start))
    };
    let is_exclusion = |name: &str| {
        name.contains("Generated") && ["Exclude", "Ignore", "Coverage", "Jacoco"].iter().any(|word| name.contains(word))
    };
    Some(match site.name {
        "SuppressWarnings" | "Suppress" if site.call().is_some() => (compiler, Lint),
        "SuppressFBWarnings" => (&SPOTBUGS, Lint),
        "SuppressLint" => (&ANDROID, Lint),
        "Disabled" | "Ignore" if is_from_test_package(site) => (&JUNIT, TestSkip),
        name if is_conditional(name) && is_from_test_package(site) => (&JUNIT, TestConditional),
        name if is_exclusion(name) => (&JACOCO, Coverage),
        _ => return None,
    })
}

fn is_from_test_package(site: &Site) -> bool {
    let is_test_package = |name: &str| TEST_PACKAGES.iter().any(|package| name.contains(package));
    if site.index > 0 {
        return is_test_package(&site.outline.text[site.chain.root().start..site.token.start]);
    }
    match site.names.import_of(site.token.text) {
        Some(import) => is_test_package(import),
        None if site.names.is_own(&site.token) => false,
        None => {
            let mut wildcards = site.names.import_statements().filter(|import| import.contains('*')).peekable();
            if wildcards.peek().is_some() && site.name == "Ignore" {
                wildcards.any(is_test_package)
            } else {
                site.name != "Ignore" || site.source.is_test_side()
            }
        }
    }
}

/// The strings among the arguments, or the names of constants that stand for them.
fn suppressed_ids<'s>(site: &Site<'_, 's>) -> Vec<&'s str> {
    let outline = site.outline;
    let values =
        site.arguments().into_iter().filter(|argument| matches!(argument.name, None | Some("value" | "names")));
    let ids = values.flat_map(|argument| {
        let strings: Vec<&str> = outline.strings(argument.value.clone()).collect();
        if strings.is_empty() { outline.words(argument.value).collect() } else { strings }
    });
    ids.collect()
}

/// TestNG's `@Test(enabled = false)`.
fn disabled_by_option(site: &Site) -> Option<Mark> {
    let (value, call) = site.as_option()?;
    let test = site.outline.callee(&call).filter(|test| site.names.original(test.last().name.text) == "Test")?;
    let at = site.outline.token_before(test.range.start).filter(|token| token.text == "@")?;
    let mark = Mark::on(&test, &JUNIT, enabled_option(site, value)?, Covers::NextItem);
    Some(Mark { carrier: at.start..test.range.end, is_attribute: true, ..mark })
}

pub(crate) fn enabled_option(site: &Site, value: std::ops::Range<usize>) -> Option<Category> {
    match site.outline.truth(value) {
        Truth::Always => None,
        Truth::Never => Some(TestSkip),
        Truth::Text | Truth::Unknown => Some(TestConditional),
    }
}
