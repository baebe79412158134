//! What silences Python's checkers and skips its tests.

use crate::suppression::Category::{Coverage, Format, Lint, Security, TestConditional, TestSkip, Type};
use crate::suppression::Place::{Any, Segment};
use crate::suppression::Reach::{Close, File, Line, LineOrBlock, LineOrItem, LineOrNext, LineOrRegion, Next, Region};
use crate::suppression::{
    Catalogue, Category, Covers, Directive, Ids, Mark, Marker, Reach, Reading, Site, Tool, split_outside_brackets,
};
use crate::syntax::Truth;

pub(super) static CATALOGUE: Catalogue = Catalogue::new(&[DIRECTIVES], &[MARKERS], &["import"], judge);

const TYPE_ADVICE: &str =
    "Correct the annotation or the value, or narrow the type with `isinstance` or a `None` check.";

static RUFF: Tool = Tool::new(
    "ruff",
    "Change the code to meet the rule: `ruff rule CODE` explains it, and `ruff check --fix` mends many.",
)
.also(&["flake8"]);
static PYLINT: Tool = Tool::new("pylint", "Change the code to meet the check: `pylint --help-msg=NAME` explains it.");
static MYPY: Tool = Tool::new("mypy", TYPE_ADVICE);
static PYRIGHT: Tool = Tool::new("pyright", TYPE_ADVICE);
static TY: Tool = Tool::new("ty", TYPE_ADVICE);
static PYREFLY: Tool = Tool::new("pyrefly", TYPE_ADVICE);
static PYRE: Tool = Tool::new("pyre", TYPE_ADVICE);
static PYTYPE: Tool = Tool::new("pytype", TYPE_ADVICE);
static TYPING: Tool = Tool::new("typing", TYPE_ADVICE).without_rules();
static BANDIT: Tool = Tool::new(
    "bandit",
    "Use the safe form of the call, such as an argument list for a shell string, or a parameterised query.",
);
static COVERAGE: Tool = Tool::coverage("coverage");
static BLACK: Tool = Tool::formatter("black").also(&["ruff"]);
static YAPF: Tool = Tool::formatter("yapf");
static ISORT: Tool = Tool::formatter("isort");
static PYTEST: Tool = Tool::test_runner("pytest").also(&["unittest"]);

// https://docs.astral.sh/ruff/linter/#error-suppression
const NOQA: Directive =
    Directive::new(&RUFF, Lint, "noqa", Line).at(Segment).any_case().as_prefix().ids(Ids::Codes(":"));
const FILE_NOQA: Directive = NOQA.like("ruff~:~noqa", File).quirk(|reading| reading.is_alone());
const RUFF_RANGE: Directive = Directive::new(&RUFF, Lint, "ruff~:~disable", Region).at(Segment).needs(Ids::Within('['));
// https://pylint.readthedocs.io/en/stable/user_guide/messages/message_control.html
const PYLINT_OFF: Directive =
    Directive::new(&PYLINT, Lint, "pylint:~disable~=", LineOrBlock).at(Any).needs(Ids::Commas(""));
// https://typing.python.org/en/latest/spec/directives.html
const TYPE_IGNORE: Directive = Directive::new(&MYPY, Type, "type:~ignore", Line).at(Segment).ids(Ids::Within('['));
const PYRE_IGNORE: Directive = ignore(&PYRE, "pyre-ignore", LineOrNext);
const PYTYPE_OFF: Directive =
    Directive::new(&PYTYPE, Type, "pytype:~disable~=", LineOrRegion).at(Segment).needs(Ids::Commas(""));
const NO_COVER: Directive =
    Directive::new(&COVERAGE, Coverage, "pragma:~no~cover", Line).at(Segment).any_case().as_prefix();
const FMT_OFF: Directive = Directive::new(&BLACK, Format, "fmt:~off", Region).at(Segment);
const YAPF_OFF: Directive = Directive::new(&YAPF, Format, "yapf:~disable", LineOrRegion).at(Segment);
const ISORT_OFF: Directive = Directive::new(&ISORT, Format, "isort: off", Region).at(Segment);

const fn ignore(tool: &'static Tool, pattern: &'static str, reach: Reach) -> Directive {
    Directive::new(tool, Type, pattern, reach).at(Segment).ids(Ids::Within('['))
}

static DIRECTIVES: &[Directive] = &[
    NOQA,
    FILE_NOQA,
    FILE_NOQA.like("flake8~:~noqa", File),
    FILE_NOQA.like("flake8~=~noqa", File),
    RUFF_RANGE,
    RUFF_RANGE.like("ruff~:~enable", Close),
    RUFF_RANGE.like("ruff~:~ignore", LineOrItem),
    RUFF_RANGE.like("ruff~:~file-ignore", File),
    PYLINT_OFF,
    PYLINT_OFF.like("pylint:~disable-msg~=", LineOrBlock),
    PYLINT_OFF.like("pylint:~disable-next~=", Next),
    PYLINT_OFF.like("pylint:~enable~=", Close),
    PYLINT_OFF.like("pylint:~skip-file", File).ids(Ids::None),
    PYLINT_OFF.like("pylint:~disable-all", File).ids(Ids::None),
    TYPE_IGNORE.quirk(whole_file_before_code),
    Directive::new(&MYPY, Type, "mypy:", File).quirk(loosened_mypy_flags),
    ignore(&PYRIGHT, "pyright:~ignore", Line),
    Directive::new(&PYRIGHT, Type, "pyright:", File).quirk(pyright_rules_off),
    ignore(&TY, "ty: ignore", LineOrNext),
    ignore(&TY, "ty:ignore", LineOrNext),
    ignore(&PYREFLY, "pyrefly:~ignore", LineOrNext),
    ignore(&PYREFLY, "pyrefly:~ignore-errors", File),
    PYRE_IGNORE,
    PYRE_IGNORE.like("pyre-fixme", LineOrNext),
    PYRE_IGNORE.like("pyre-ignore-all-errors", File),
    PYTYPE_OFF,
    PYTYPE_OFF.like("pytype:~enable~=", Close),
    PYTYPE_OFF.like("pytype:~skip-file", File).ids(Ids::None),
    Directive::new(&BANDIT, Security, "nosec", Line).at(Segment).as_prefix().ids(Ids::Codes(": ")),
    NO_COVER,
    NO_COVER.like("pragma~no~cover", Line),
    NO_COVER.like("pragma:~no~branch", Line),
    NO_COVER.like("pragma~no~branch", Line),
    FMT_OFF,
    FMT_OFF.like("fmt:~on", Close),
    FMT_OFF.like("fmt:~skip", Line).quirk(|reading| !reading.is_alone()),
    YAPF_OFF,
    YAPF_OFF.like("yapf:~enable", Close),
    ISORT_OFF,
    ISORT_OFF.like("isort: on", Close),
    ISORT_OFF.like("isort:~skip", Line),
    ISORT_OFF.like("isort:~skip_file", File),
];

static MARKERS: &[Marker] = &[
    Marker::word("skip").before("(,)]#"),
    Marker::word("skipif").before("("),
    Marker::word("skipIf").before("("),
    Marker::word("skipUnless").before("("),
    Marker::word("skipTest").before("("),
    Marker::word("SkipTest"),
    Marker::word("importorskip").before("("),
    Marker::word("no_type_check"),
];

fn whole_file_before_code(reading: &mut Reading) -> bool {
    if reading.comment.is_before_all_code(reading.outline) {
        reading.reach = File;
    }
    true
}

// https://mypy.readthedocs.io/en/stable/inline_config.html
fn loosened_mypy_flags(reading: &mut Reading) -> bool {
    const LOOSE: [&str; 4] = ["ignore-", "allow-", "implicit-", "disable-error-code"];
    const STRICT: [&str; 4] = ["disallow-", "warn-", "check-", "strict"];
    let mut is_blanket = false;
    for setting in split_outside_brackets(std::mem::take(&mut reading.rest)) {
        let (flag, value) =
            setting.split_once('=').map_or((setting.trim(), ""), |(flag, value)| (flag.trim(), value.trim()));
        let dashed = flag.replace('_', "-");
        let name = dashed.trim_start_matches("no-");
        let is_off = (name != dashed) != ["false", "0", "no", "off"].contains(&value.to_ascii_lowercase().as_str());
        if !(if is_off { STRICT } else { LOOSE }).iter().any(|start| name.starts_with(start)) {
            continue;
        }
        is_blanket |= name == "ignore-errors";
        match name {
            "disable-error-code" => reading.rules.extend(value.split([',', ' ', '"']).filter(|code| !code.is_empty())),
            _ => reading.rules.push(flag),
        }
    }
    let loosens = !reading.rules.is_empty();
    if is_blanket {
        reading.rules.clear();
    }
    loosens && reading.outline.line(reading.comment.range.start).start == reading.comment.range.start
}

fn pyright_rules_off(reading: &mut Reading) -> bool {
    let settings = std::mem::take(&mut reading.rest).split(',').filter_map(|setting| setting.split_once('='));
    let is_off = |value: &str| matches!(value.split_whitespace().next(), Some("false" | "none"));
    reading.rules.extend(settings.filter(|(_, value)| is_off(value)).map(|(rule, _)| rule.trim()));
    reading.rules.retain(|rule| rule.starts_with("report"));
    !reading.rules.is_empty() && reading.is_alone()
}

fn judge(site: &Site) -> Option<Mark> {
    let is_raised = site.before() == "raise";
    let category = match (site.name, site.receiver()) {
        ("no_type_check", _) if site.is_annotation() && is_from(site, "typing") => {
            return Some(site.annotation(&TYPING, Type));
        }
        ("skip", Some("mark")) if is_from(site, "pytest") => return Some(mark(site, TestSkip)),
        ("skipif", Some("mark")) if is_from(site, "pytest") => return Some(mark(site, site.skip_when(Truth::Always))),
        ("skip", _) if is_from(site, "unittest") && site.index <= 1 => return decorator(site, TestSkip),
        ("skipIf", _) if is_from(site, "unittest") => return decorator(site, site.skip_when(Truth::Always)),
        ("skipUnless", _) if is_from(site, "unittest") => return decorator(site, site.skip_when(Truth::Never)),
        ("skip", None | Some("pytest")) if site.call().is_some() && is_from(site, "pytest") => TestSkip,
        ("importorskip", _) if site.call().is_some() && is_from(site, "pytest") => TestConditional,
        ("skipTest", Some("self" | "cls")) if site.call().is_some() && !site.names.defines("skipTest") => TestSkip,
        ("SkipTest", _) if is_raised && !site.names.is_own(&site.chain.root()) => TestSkip,
        _ => return None,
    };
    Some(site.run_time_skip(&PYTEST, category))
}

/// Whether the chain's root is the module, or was imported from it.
fn is_from(site: &Site, module: &str) -> bool {
    let root = site.chain.root();
    let is_module = |word: &str| word.trim_start_matches('_').starts_with(module) && !word.starts_with("pytest_");
    let is_imported = match site.names.import_of(root.text) {
        Some(import) if import.starts_with("from") => import.split_whitespace().nth(1).is_some_and(is_module),
        Some(_) => is_module(site.names.original(root.text)),
        None if site.index > 0 && root.text != "mark" => root.text == module,
        None => site.names.import_statements().any(|import| import.ends_with('*') && import.contains(module)),
    };
    let is_the_import = matches!(site.outline.text_after(site.outline.statement_start(root.start)), "import" | "from");
    site.chain.is_rooted && is_imported && !is_the_import && !site.names.is_own(&root)
}

fn decorator(site: &Site, category: Category) -> Option<Mark> {
    (site.is_annotation() || site.call().is_some()).then(|| mark(site, category))
}

/// A mark is a decorator, or a value that is put on a module, a class or one case.
fn mark(site: &Site, category: Category) -> Mark {
    if site.is_annotation() {
        return site.annotation(&PYTEST, category);
    }
    let is_for_all = site.outline.text_after(site.outline.statement_start(site.chain.range.start)) == "pytestmark";
    site.run_time_skip(&PYTEST, category).covering(if is_for_all { Covers::Enclosing } else { Covers::Line })
}
