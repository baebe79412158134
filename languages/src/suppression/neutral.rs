//! Directives that work in the comments of any language.

use super::Category::{Coverage, Format, Lint, Security};
use super::Place::{Any, LineStart};
use super::Reach::{Close, Item, Line, LineOrNext, Next, Region};
use super::{Directive, Ids, Style, Tool};

const SECRET_ADVICE: &str =
    "Take the secret out of the code and read it from the environment, or use an obvious placeholder.";
const DUPLICATE_ADVICE: &str = "Move the repeated code into one shared function.";

static SONAR: Tool = Tool::new("sonar", "Make the change that the Sonar rule describes.").without_rules();
static SEMGREP: Tool = Tool::new("semgrep", "Use the safe form that the rule's message gives.");
pub(crate) static INTELLIJ: Tool = Tool::new("intellij", "Make the change that the inspection suggests.");
static CODEQL: Tool =
    Tool::new("codeql", "Validate or escape the input on the path that the alert shows.").also(&["lgtm"]);
static GITLEAKS: Tool = Tool::new("gitleaks", SECRET_ADVICE).without_rules();
static TRUFFLEHOG: Tool = Tool::new("trufflehog", SECRET_ADVICE).without_rules();
static DETECT_SECRETS: Tool = Tool::new("detect-secrets", SECRET_ADVICE).without_rules();
static FORMATTER: Tool = Tool::formatter("ide-formatter");
static LCOV: Tool = Tool::coverage("lcov").also(&["grcov"]);
static DEEPSOURCE: Tool = Tool::new("deepsource", "Make the change that the DeepSource issue describes.");
static CPD: Tool = Tool::new("cpd", DUPLICATE_ADVICE).without_rules();
static JSCPD: Tool = Tool::new("jscpd", DUPLICATE_ADVICE).without_rules();

// https://semgrep.dev/docs/ignoring-files-folders-code
const NOSEM: Directive = Directive::new(&SEMGREP, Security, "nosem", LineOrNext)
    .at(Any)
    .any_case()
    .ids(Ids::Commas(":="))
    .quirk(|reading| reading.before().ends_with(' '));
const ALERT: Directive =
    Directive::new(&CODEQL, Security, "lgtm", LineOrNext).at(Any).any_case().needs(Ids::Within('['));
const ALLOWLIST: Directive = Directive::new(&DETECT_SECRETS, Security, "pragma:~allowlist secret", Line).at(Any);
const FORMATTER_OFF: Directive = Directive::new(&FORMATTER, Format, "@formatter:off", Region).at(Any);
pub(crate) const LCOV_LINE: Directive = Directive::new(&LCOV, Coverage, "LCOV_EXCL_LINE", Line).at(Any);
const CPD_OFF: Directive = Directive::new(&CPD, Lint, "CPD-OFF", Region).at(Any);
const JSCPD_START: Directive = Directive::new(&JSCPD, Lint, "jscpd:ignore-start", Region).at(Any);
const NOINSPECTION: Directive = Directive::new(&INTELLIJ, Lint, "noinspection ", Item).needs(Ids::Commas(""));

pub(super) static DIRECTIVES: &[Directive] = &[
    Directive::new(&SONAR, Lint, "NOSONAR", Line).at(Any).as_prefix(),
    NOSEM,
    NOSEM.like("nosemgrep", LineOrNext),
    NOINSPECTION.only_in(&[Style::Line]),
    NOINSPECTION.like("@noinspection ", Item).at(LineStart).only_in(&[Style::DocBlock, Style::Block]),
    ALERT,
    ALERT.like("codeql", Next).quirk(|reading| reading.is_alone()),
    Directive::new(&GITLEAKS, Security, "gitleaks:allow", Line).at(Any).as_prefix(),
    Directive::new(&TRUFFLEHOG, Security, "trufflehog:ignore", Line).at(Any).as_prefix(),
    ALLOWLIST,
    ALLOWLIST.like("pragma:~allowlist nextline secret", Next),
    FORMATTER_OFF,
    FORMATTER_OFF.like("@formatter:on", Close),
    LCOV_LINE,
    LCOV_LINE.like("LCOV_EXCL_BR_LINE", Line),
    LCOV_LINE.like("LCOV_EXCL_START", Region),
    LCOV_LINE.like("LCOV_EXCL_BR_START", Region),
    LCOV_LINE.like("LCOV_EXCL_STOP", Close),
    LCOV_LINE.like("LCOV_EXCL_BR_STOP", Close),
    Directive::new(&DEEPSOURCE, Lint, "skipcq", LineOrNext).at(super::Place::Segment).ids(Ids::Commas(":")),
    CPD_OFF,
    CPD_OFF.like("CPD-ON", Close),
    JSCPD_START,
    JSCPD_START.like("jscpd:ignore-end", Close),
];
