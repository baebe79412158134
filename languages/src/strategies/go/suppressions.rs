//! What silences Go's linters and skips its tests.

use crate::suppression::Category::{Coverage, Lint, Security, TestFocus, TestSkip};
use crate::suppression::Place::LineStart;
use crate::suppression::Reach::{Close, File, Item, Line, LineOrItem, LineOrNext, Next, Region};
use crate::suppression::Style::{DocLine, Line as LineComment};
use crate::suppression::{Catalogue, Directive, Ids, Mark, Marker, Reading, Site, Tool};
use crate::syntax::Token;

pub(super) static CATALOGUE: Catalogue = Catalogue::new(&[DIRECTIVES], &[MARKERS], &["import"], judge);

static GOLANGCI: Tool = Tool::new(
    "golangci-lint",
    "Fix what the linter reports: handle the error, remove what is unused, or split the function.",
);
static STATICCHECK: Tool =
    Tool::new("staticcheck", "Change the code to meet the check: `staticcheck -explain ID` describes it.");
static REVIVE: Tool = Tool::new("revive", "Change the code to meet the rule.");
static GOSEC: Tool = Tool::new(
    "gosec",
    "Use the safe form: validate the input, tighten the permissions or take the stronger algorithm.",
);
static EXHAUSTIVE: Tool = Tool::new("exhaustive", "Add the missing cases to the switch.").without_rules();
static COVERAGE: Tool = Tool::coverage("go-test-coverage");
static GO_TEST: Tool = Tool::test_runner("go-test").also(&["ginkgo"]);

// https://staticcheck.dev/docs/configuration/#ignoring-problems
const LINT_IGNORE: Directive = Directive::new(&STATICCHECK, Lint, "lint:ignore ", LineOrNext)
    .only_in(&[LineComment])
    .needs(Ids::Commas(""))
    .quirk(|reading| reading.before().is_empty() && !reading.rest.trim().is_empty());
const REVIVE_OFF: Directive =
    Directive::new(&REVIVE, Lint, "revive:disable", Region).only_in(&[LineComment]).ids(Ids::Commas(":"));
const NOSEC: Directive = Directive::new(&GOSEC, Security, "#nosec", LineOrItem).at(LineStart).ids(Ids::Codes(""));

static DIRECTIVES: &[Directive] = &[
    // https://golangci-lint.run/docs/linters/false-positives/
    Directive::new(&GOLANGCI, Lint, "nolint", LineOrItem)
        .only_in(&[LineComment, DocLine])
        .ids(Ids::Commas(":"))
        .quirk(nolint),
    LINT_IGNORE,
    LINT_IGNORE.like("lint:file-ignore ", File),
    REVIVE_OFF,
    REVIVE_OFF.like("revive:disable-line", Line),
    REVIVE_OFF.like("revive:disable-next-line", Next),
    REVIVE_OFF.like("revive:enable", Close),
    NOSEC,
    NOSEC.like("gosec:disable", LineOrItem),
    Directive::new(&EXHAUSTIVE, Lint, "exhaustive:ignore", Item).only_in(&[LineComment]),
    Directive::new(&COVERAGE, Coverage, "coverage-ignore", Line).only_in(&[LineComment]),
];

static MARKERS: &[Marker] = &[
    Marker::word("Skip*").before("("),
    Marker::word("XIt").before("("),
    Marker::word("PIt").before("("),
    Marker::word("FIt").before("("),
    Marker::word("*Describe*").before("("),
    Marker::word("XContext").before("("),
    Marker::word("PContext").before("("),
    Marker::word("FContext").before("("),
    Marker::word("XEntry").before("("),
    Marker::word("PEntry").before("("),
    Marker::word("FEntry").before("("),
    Marker::word("XWhen").before("("),
    Marker::word("PWhen").before("("),
    Marker::word("FWhen").before("("),
];

fn nolint(reading: &mut Reading) -> bool {
    if reading.outline.text_after(reading.comment.range.end) == "package" {
        reading.reach = File;
    }
    reading.outline.text[reading.range.start + "nolint".len()..reading.comment.range.end]
        .chars()
        .next()
        .is_none_or(|next| " :".contains(next))
}

fn judge(site: &Site) -> Option<Mark> {
    const SPECS: [&str; 6] = ["It", "Describe", "DescribeTable", "Context", "Entry", "When"];
    site.call()?;
    let is_ginkgo = || {
        let is_package =
            |name: &str| name == "ginkgo" || imported_path(site, name).is_some_and(|path| path.contains("/ginkgo"));
        site.names.imports_mention(&["/ginkgo"])
            && (site.is_bare() || site.index == 1 && site.receiver().is_some_and(is_package))
    };
    let category = match site.name.split_at_checked(1)? {
        ("S", "kip" | "kipf" | "kipNow") if is_on_test_value(site) => {
            return Some(site.run_time_skip(&GO_TEST, TestSkip));
        }
        ("S", "kip") if is_ginkgo() => return Some(site.run_time_skip(&GO_TEST, TestSkip)),
        ("X" | "P", spec) if SPECS.contains(&spec) => TestSkip,
        ("F", spec) if SPECS.contains(&spec) => TestFocus,
        _ => return None,
    };
    is_ginkgo().then(|| site.declared_test(&site.chain, &GO_TEST, category))
}

/// Whether the receiver is typed `*testing.T` or its like, or is testify's `T()`.
fn is_on_test_value(site: &Site) -> bool {
    let Some(receiver) = site.index.checked_sub(1).map(|index| site.chain.links[index]) else { return false };
    if receiver.call.is_some() {
        return matches!(receiver.name.text, "T" | "GinkgoT");
    }
    let has_test_type = |name: Token| {
        let mut rest = site
            .outline
            .tokens(name.end..site.outline.text.len())
            .map(|token| token.text)
            .skip_while(|text| *text == "*");
        match [rest.next(), rest.next(), rest.next()] {
            [Some(package), Some("."), Some("T" | "B" | "F" | "TB")] => {
                package == "testing" || imported_path(site, package) == Some("testing")
            }
            _ => false,
        }
    };
    match site.names.parameter(&receiver.name).filter(|_| site.index == 1) {
        Some((parameter, _)) => has_test_type(parameter),
        None => site.index > 1 && site.names.occurrences(receiver.name.text).take(256).any(has_test_type),
    }
}

/// The path that is imported under an alias.
fn imported_path<'s>(site: &Site<'_, 's>, alias: &str) -> Option<&'s str> {
    let after_alias = |line: &'s str| {
        line.trim().trim_start_matches("import").trim_start().strip_prefix(alias)?.trim_start().strip_prefix('"')
    };
    site.names.import_of(alias)?.lines().find_map(after_alias)?.split('"').next()
}
