//! What silences Dart's analyzer and skips its tests.

use crate::suppression::Category::{Coverage, Format, Lint, TestConditional, TestFocus, TestSkip};
use crate::suppression::Place::{Any, Whole};
use crate::suppression::Reach::{Close, File, Line, LineOrNext, Region};
use crate::suppression::Style::{DocLine, Line as LineComment};
use crate::suppression::{Catalogue, Covers, Directive, Ids, Mark, Marker, Reading, Site, Tool};
use crate::syntax::Chain;

pub(super) static CATALOGUE: Catalogue = Catalogue::new(&[DIRECTIVES], &[MARKERS], &["import"], judge);

static ANALYZER: Tool = Tool::new("dart-analyzer", "Change the code to meet the rule. `dart fix --apply` mends many.")
    .also(&["analyzer", "dart"]);
static COVERAGE: Tool = Tool::coverage("coverage");
static FORMATTER: Tool = Tool::formatter("dart-format");
static RUNNER: Tool = Tool::test_runner("dart-test");

// https://dart.dev/tools/analysis#suppressing-diagnostics-for-a-line-of-code
const IGNORE: Directive = Directive::new(&ANALYZER, Lint, "ignore:", LineOrNext)
    .only_in(&[LineComment, DocLine])
    .needs(Ids::Commas(""))
    .quirk(|reading| !reading.before().contains('\t') && !reading.rest.starts_with(['.', ':']));
const NO_COVERAGE: Directive =
    Directive::new(&COVERAGE, Coverage, "coverage:ignore-line", Line).at(Any).quirk(is_plain_segment);
const FORMAT_OFF: Directive = Directive::new(&FORMATTER, Format, "dart format off", Region)
    .at(Whole)
    .only_in(&[LineComment])
    .quirk(|reading| reading.before() == " ");

static DIRECTIVES: &[Directive] = &[
    IGNORE,
    IGNORE.like("ignore_for_file:", File),
    NO_COVERAGE,
    NO_COVERAGE.like("coverage:ignore-start", Region),
    NO_COVERAGE.like("coverage:ignore-end", Close),
    NO_COVERAGE.like("coverage:ignore-file", File),
    FORMAT_OFF,
    FORMAT_OFF.like("dart format on", Close),
];

static MARKERS: &[Marker] = &[
    Marker::word("skip").before(":"),
    Marker::word("solo").before(":"),
    Marker::word("testOn").before(":"),
    Marker::word("onPlatform").before(":"),
    Marker::word("Skip").after("@."),
    Marker::word("TestOn").after("@."),
    Marker::word("OnPlatform").after("@."),
    Marker::word("markTestSkipped"),
];

fn is_plain_segment(reading: &mut Reading) -> bool {
    reading.outline.text[..reading.range.start].trim_end_matches([' ', '\t']).ends_with("//")
        && reading
            .rest
            .chars()
            .all(|character| character.is_alphanumeric() || character.is_whitespace() || character == '_')
}

fn judge(site: &Site) -> Option<Mark> {
    let library = |category| {
        is_from_package(site, &site.chain).then(|| site.annotation(&RUNNER, category).covering(Covers::File))
    };
    match site.name {
        "Skip" if site.is_annotation() && site.call().is_some() => library(TestSkip),
        "TestOn" | "OnPlatform" if site.is_annotation() => library(TestConditional),
        "markTestSkipped" if site.call().is_some() && is_from_package(site, &site.chain) => {
            Some(site.run_time_skip(&RUNNER, TestSkip))
        }
        _ => option(site),
    }
}

/// A bare name that the file does not define, or one behind an import prefix.
fn is_from_package(site: &Site, chain: &Chain) -> bool {
    let Some(root) = site.outline.token_after(chain.root().start).filter(|_| chain.is_rooted) else { return false };
    match chain.links.len() {
        1 => !site.names.is_own(&root),
        2 => site.names.import_of(root.text).is_some(),
        _ => false,
    }
}

fn option(site: &Site) -> Option<Mark> {
    let (value, call) = site.as_option()?;
    let test = site.outline.callee(&call).filter(|test| is_from_package(site, test))?;
    let name = test.last().name.text;
    (matches!(name, "test" | "group" | "testWidgets" | "testGoldens")
        || name.ends_with("Test") && site.source.is_test_side())
    .then_some(())?;
    let category = match site.name {
        // In `blocTest` it is a number of states to pass over.
        "skip" if name == "blocTest" => return None,
        "skip" => site.skip_option(value.clone())?,
        "solo" => site.skip_option(value.clone()).and(Some(TestFocus))?,
        "testOn" | "onPlatform" => TestConditional,
        _ => return None,
    };
    let mark = site.declared_test(&test, &RUNNER, category);
    Some(if category == TestSkip { mark.reason_in(site.outline, value) } else { mark })
}
