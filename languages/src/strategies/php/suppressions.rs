//! What silences PHP's checkers and skips its tests.

use crate::suppression::Category::{Coverage, Lint, TestConditional, TestFocus, TestSkip, Type};
use crate::suppression::Place::{Any, LineStart, Whole};
use crate::suppression::Reach::{Close, File, Item, Line, LineOrNext, Next, Region};
use crate::suppression::Style::{DocBlock, Line as LineComment};
use crate::suppression::{Catalogue, Directive, Ids, Mark, Marker, Reading, Site, Tool};
use crate::syntax::{Chain, Truth};

pub(super) static CATALOGUE: Catalogue = Catalogue::new(&[DIRECTIVES], &[MARKERS], &["use"], judge);

const TYPE_ADVICE: &str = "Correct the declared type or the value, or narrow it with `instanceof` or a null check.";

static PHPCS: Tool = Tool::new("phpcs", "Change the code to meet the sniff. `phpcbf` mends many.");
static PHPSTAN: Tool = Tool::new("phpstan", TYPE_ADVICE);
static PSALM: Tool = Tool::new("psalm", TYPE_ADVICE);
static PHAN: Tool = Tool::new("phan", TYPE_ADVICE);
static PHPMD: Tool = Tool::new("phpmd", "Simplify or split the code as the rule asks.");
static COVERAGE: Tool = Tool::coverage("php-code-coverage");
static PHPUNIT: Tool = Tool::test_runner("phpunit").also(&["pest"]);

// https://github.com/PHPCSStandards/PHP_CodeSniffer/wiki/Advanced-Usage#ignoring-parts-of-a-file
const PHPCS_IGNORE: Directive =
    Directive::new(&PHPCS, Lint, "phpcs:ignore", LineOrNext).at(Any).any_case().ids(Ids::Commas("")).quirk(opens_line);
const OLD_PHPCS: Directive = Directive::new(&PHPCS, Lint, "@codingStandardsIgnoreLine", LineOrNext).at(Any);
// https://phpstan.org/user-guide/ignoring-errors
const PHPSTAN_LINE: Directive = Directive::new(&PHPSTAN, Type, "@phpstan-ignore-line", Line).at(Any);
const PHAN_NEXT: Directive =
    Directive::new(&PHAN, Type, "@phan-suppress-next-line ", Next).at(Any).needs(Ids::Commas(""));
const NO_COVERAGE: Directive = Directive::new(&COVERAGE, Coverage, "@codeCoverageIgnore", Line)
    .at(Whole)
    .only_in(&[LineComment])
    .quirk(|reading| reading.before().len() <= 1);

static DIRECTIVES: &[Directive] = &[
    PHPCS_IGNORE,
    PHPCS_IGNORE.like("phpcs:disable", Region),
    PHPCS_IGNORE.like("phpcs:enable", Close),
    PHPCS_IGNORE.like("phpcs:ignoreFile", File).ids(Ids::None),
    OLD_PHPCS,
    OLD_PHPCS.like("@codingStandardsIgnoreStart", Region),
    OLD_PHPCS.like("@codingStandardsIgnoreEnd", Close),
    OLD_PHPCS.like("@codingStandardsIgnoreFile", File),
    PHPSTAN_LINE,
    PHPSTAN_LINE.like("@phpstan-ignore-next-line", Next),
    PHPSTAN_LINE.like("@phpstan-ignore ", LineOrNext).needs(Ids::Commas("")),
    Directive::new(&PSALM, Type, "@psalm-suppress ", Item).at(LineStart).only_in(&[DocBlock]).needs(Ids::Commas("")),
    PHAN_NEXT,
    PHAN_NEXT.like("@phan-suppress-current-line ", Line),
    PHAN_NEXT.like("@phan-file-suppress ", File),
    Directive::new(&PHPMD, Lint, "@SuppressWarnings", Item)
        .at(Any)
        .only_in(&[DocBlock])
        .needs(Ids::Within('('))
        .quirk(|reading| reading.rules[0].starts_with("PHPMD")),
    NO_COVERAGE,
    NO_COVERAGE.like("@codeCoverageIgnoreStart", Region),
    NO_COVERAGE.like("@codeCoverageIgnoreEnd", Close),
    Directive::new(&COVERAGE, Coverage, "@codeCoverageIgnore", Item).at(LineStart).only_in(&[DocBlock]),
    Directive::new(&PHPUNIT, TestConditional, "@requires ", Item)
        .at(LineStart)
        .only_in(&[DocBlock])
        .quirk(names_a_requirement),
];

static MARKERS: &[Marker] = &[
    Marker::word("markTestSkipped"),
    Marker::word("markTestIncomplete"),
    Marker::word("Requires*").after("[,\\"),
    Marker::word("skip*").after(">"),
    Marker::word("only*").after(">"),
];

fn opens_line(reading: &mut Reading) -> bool {
    let before = reading.before();
    let rest = before.strip_suffix('@').unwrap_or(before).trim_end_matches([' ', '\t', '*', '/', '#']);
    rest.is_empty() || rest.ends_with('\n')
}

fn names_a_requirement(reading: &mut Reading) -> bool {
    matches!(
        reading.rest.split_whitespace().next(),
        Some("PHP" | "PHPUnit" | "OS" | "OSFAMILY" | "function" | "extension" | "setting")
    )
}

fn judge(site: &Site) -> Option<Mark> {
    const REQUIREMENTS: [&str; 6] = ["Php", "Function", "Method", "OperatingSystem", "Setting", "EnvironmentVariable"];
    if let Some(requirement) = site.name.strip_prefix("Requires") {
        let brackets = site
            .outline
            .group_around(site.chain.range.start)
            .filter(|group| site.outline.text_before(group.start) == "#")?;
        let is_phpunit = site.names.import_of(site.chain.root().text).is_none_or(|import| import.contains("PHPUnit"));
        let is_known = REQUIREMENTS.iter().any(|known| requirement.starts_with(known));
        return (is_known && is_phpunit)
            .then(|| site.attribute(&PHPUNIT, TestConditional, brackets.start - 1..brackets.end));
    }
    site.call().filter(|_| site.index > 0)?;
    if site.name.starts_with("markTest") {
        let is_on_test =
            matches!(site.receiver(), Some("$this" | "self" | "static" | "parent" | "Assert" | "TestCase" | "test"));
        return is_on_test.then(|| site.run_time_skip(&PHPUNIT, TestSkip));
    }
    let root = site.chain.links[0];
    if !matches!(root.name.text, "it" | "test" | "describe" | "beforeEach" | "arch")
        || root.call.is_none()
        || site.names.is_own(&root.name)
    {
        return None;
    }
    let category =
        match (site.name, site.arguments().first().map(|argument| site.outline.truth(argument.value.clone()))) {
            ("only", _) => TestFocus,
            ("skip", None | Some(Truth::Always | Truth::Text)) => TestSkip,
            ("skip", _) => TestConditional,
            (name, _) if name.starts_with("skipOn") || name.starts_with("onlyOn") || name == "skipLocally" => {
                TestConditional
            }
            _ => return None,
        };
    // The title is in the first call of the chain.
    let test = Chain { links: vec![root], range: site.chain.range.clone(), is_rooted: true };
    Some(site.declared_test(&test, &PHPUNIT, category))
}
