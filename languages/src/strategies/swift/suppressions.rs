//! What silences Swift's checkers and skips its tests.

use crate::suppression::Category::{Format, Lint, TestConditional, TestFocus, TestSkip};
use crate::suppression::Place::Any;
use crate::suppression::Reach::{Close, File, Item, Line, LineOrItem, Next, Previous, Region};
use crate::suppression::Style::{DocLine, Line as LineComment};
use crate::suppression::{Catalogue, Directive, Ids, Mark, Marker, Site, Tool};
use crate::syntax::Truth;

pub(super) static CATALOGUE: Catalogue = Catalogue::new(&[DIRECTIVES], &[MARKERS], &[], judge);

static SWIFTLINT: Tool = Tool::new(
    "swiftlint",
    "Change the code to meet the rule, for instance with `guard let` or `as?` for a forced unwrap or cast.",
);
static SWIFTFORMAT: Tool = Tool::formatter("swiftformat");
static SWIFT_FORMAT: Tool = Tool::formatter("swift-format");
static PERIPHERY: Tool = Tool::new("periphery", "Delete the declaration that nothing uses.").without_rules();
static XCTEST: Tool = Tool::test_runner("xctest").also(&["swift-testing", "quick"]);

// https://github.com/realm/SwiftLint#disable-rules-in-code
const LINT_OFF: Directive = Directive::new(&SWIFTLINT, Lint, "swiftlint:disable ", Region)
    .at(Any)
    .only_in(&[LineComment, DocLine])
    .needs(Ids::Spaces(""));
const FORMAT_OFF: Directive =
    Directive::new(&SWIFTFORMAT, Format, "swiftformat:disable ", Region).at(Any).needs(Ids::Spaces(""));
const FORMAT_IGNORE: Directive = Directive::new(&SWIFT_FORMAT, Format, "swift-format-ignore", Item)
    .ids(Ids::Commas(":"))
    .quirk(|reading| reading.is_alone());
const UNUSED: Directive = Directive::new(&PERIPHERY, Lint, "periphery:ignore", LineOrItem);

static DIRECTIVES: &[Directive] = &[
    LINT_OFF,
    LINT_OFF.like("swiftlint:disable:next ", Next),
    LINT_OFF.like("swiftlint:disable:this ", Line),
    LINT_OFF.like("swiftlint:disable:previous ", Previous),
    LINT_OFF.like("swiftlint:enable ", Close),
    FORMAT_OFF,
    FORMAT_OFF.like("swiftformat:disable:next ", Next),
    FORMAT_OFF.like("swiftformat:disable:this ", Line),
    FORMAT_OFF.like("swiftformat:disable:previous ", Previous),
    FORMAT_OFF.like("swiftformat:enable ", Close),
    FORMAT_IGNORE,
    FORMAT_IGNORE.like("swift-format-ignore-file", File),
    UNUSED,
    UNUSED.like("periphery:ignore:all", File),
    UNUSED.like("periphery:ignore:parameters ", LineOrItem).needs(Ids::Commas("")),
];

static MARKERS: &[Marker] = &[
    Marker::word("XCTSkip*").before("("),
    Marker::word("disabled").after(".").before("({"),
    Marker::word("enabled").after(".").before("({"),
    Marker::word("xit").before("("),
    Marker::word("xdescribe").before("("),
    Marker::word("xcontext").before("("),
    Marker::word("fit").before("("),
    Marker::word("fdescribe").before("("),
    Marker::word("fcontext").before("("),
];

fn judge(site: &Site) -> Option<Mark> {
    let is_xctest = || site.call().is_some() && (site.is_bare() || site.receiver() == Some("XCTest"));
    let category = match site.name {
        "disabled" | "enabled" => return condition_trait(site),
        "XCTSkip" if site.before() == "throw" && is_xctest() => TestSkip,
        "XCTSkipIf" if is_xctest() => site.skip_when(Truth::Always),
        "XCTSkipUnless" if is_xctest() => site.skip_when(Truth::Never),
        name if name.starts_with(['x', 'f']) && site.is_bare() && site.has_title_and_block() => {
            let title = site.arguments().into_iter().next().filter(|title| title.name.is_none())?;
            (site.outline.truth(title.value) == Truth::Text || site.source.is_test_side()).then_some(())?;
            return Some(site.declared_test(
                &site.chain,
                &XCTEST,
                if name.starts_with('x') { TestSkip } else { TestFocus },
            ));
        }
        _ => return None,
    };
    Some(site.run_time_skip(&XCTEST, category))
}

/// `.disabled(...)` or `.enabled(...)`, as an argument of `@Test` or `@Suite`.
fn condition_trait(site: &Site) -> Option<Mark> {
    let outline = site.outline;
    let call = outline
        .group_around(site.chain.range.start)
        .filter(|group| group.text == "(" && matches!(site.before(), "(" | ","))?;
    let attribute = outline.callee(&call).filter(|chain| matches!(chain.last().name.text, "Test" | "Suite"))?;
    let at = outline.token_before(attribute.range.start).filter(|token| token.text == "@")?;
    matches!(site.receiver(), None | Some("ConditionTrait")).then_some(())?;
    let condition = site.arguments().into_iter().find(|argument| argument.name == Some("if"));
    let category = match (site.name, condition.map(|condition| outline.truth(condition.value))) {
        ("disabled", None) if site.after() != "{" => TestSkip,
        ("disabled", Some(Truth::Always)) | ("enabled", Some(Truth::Never)) => TestSkip,
        _ => TestConditional,
    };
    Some(site.attribute(&XCTEST, category, at.start..attribute.range.end))
}
