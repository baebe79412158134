//! What silences the checkers of JavaScript and TypeScript.

use super::skips::{MARKERS, judge};
use crate::suppression::Category::{Coverage, Format, Lint, Type};
use crate::suppression::Place::{LineStart, Whole};
use crate::suppression::Reach::{Close, File, Following, Item, Line, LineOrNext, Next, Region};
use crate::suppression::Style::{Block, DocLine, Line as LineComment, Markup};
use crate::suppression::{Catalogue, Directive, Ids, Reading, Tool, split_outside_brackets};

pub(crate) static CATALOGUE: Catalogue = Catalogue::new(&[DIRECTIVES], &[MARKERS], &["import", "require"], judge);

const LINT_ADVICE: &str =
    "Change the code to meet the rule. The linter's message says how, and its `--fix` mends many.";
const TYPE_ADVICE: &str =
    "Correct the type or the value, or narrow it with a check. A cast to `any` hides the same error.";

static ESLINT: Tool = Tool::new("eslint", LINT_ADVICE);
static OXLINT: Tool = Tool::new("oxlint", LINT_ADVICE);
static BIOME: Tool = Tool::new("biome", "Change the code to meet the rule: `biome explain RULE` describes it.");
static TSC: Tool = Tool::new("tsc", TYPE_ADVICE).without_rules().also(&["typescript"]);
static VUE: Tool = Tool::new("vue-tsc", TYPE_ADVICE).without_rules();
static FLOW: Tool = Tool::new("flow", TYPE_ADVICE);
static SVELTE: Tool = Tool::new("svelte", "Change the markup as the compiler's warning says.");
static DENO: Tool = Tool::new("deno", LINT_ADVICE);
static TSLINT: Tool = Tool::new("tslint", LINT_ADVICE);
static JSHINT: Tool = Tool::new("jshint", LINT_ADVICE).without_rules();
static ISTANBUL: Tool = Tool::coverage("istanbul");
static C8: Tool = Tool::coverage("c8").also(&["v8", "node"]);
static PRETTIER: Tool = Tool::formatter("prettier");
static DPRINT: Tool = Tool::formatter("dprint").also(&["deno"]);

// https://eslint.org/docs/latest/use/configure/rules#disabling-rules
const ESLINT_OFF: Directive = eslint_like(&ESLINT, "eslint-disable");
const OXLINT_OFF: Directive = eslint_like(&OXLINT, "oxlint-disable");
// https://biomejs.dev/analyzer/suppressions/
const BIOME_IGNORE: Directive =
    Directive::new(&BIOME, Lint, "biome-ignore ", Item).at(LineStart).needs(Ids::Spaces("")).quirk(biome_categories);
const TS_IGNORE: Directive =
    Directive::new(&TSC, Type, "@ts-ignore", Next).at(LineStart).as_prefix().quirk(is_on_last_line);
const VUE_IGNORE: Directive = Directive::new(&VUE, Type, "@vue-ignore", Item).only_in(&[Markup]);
const FLOW_FIX_ME: Directive = Directive::new(&FLOW, Type, "$FlowFixMe", Next).ids(Ids::Within('['));
const DENO_IGNORE: Directive = Directive::new(&DENO, Lint, "deno-lint-ignore", Next).ids(Ids::Spaces(""));
const TSLINT_OFF: Directive = Directive::new(&TSLINT, Lint, "tslint:disable", Region).ids(Ids::Spaces(":"));
const JSHINT_IGNORE: Directive = Directive::new(&JSHINT, Lint, "jshint ignore~:~line", Line);
const ISTANBUL_NEXT: Directive =
    Directive::new(&ISTANBUL, Coverage, "istanbul ignore next", Item).only_in(&[LineComment, Block]);
const C8_START: Directive = Directive::new(&C8, Coverage, "c8 ignore start", Region).only_in(&[Block]).quirk(c8_hint);
const C8_NEXT: Directive = C8_START.like("c8 ignore next", LineOrNext);
const DPRINT_IGNORE: Directive = Directive::new(&DPRINT, Format, "dprint-ignore", Item);

const fn eslint_like(tool: &'static Tool, pattern: &'static str) -> Directive {
    Directive::new(tool, Lint, pattern, Region)
        .only_in(&[LineComment, Block, Markup])
        .ids(Ids::Commas(""))
        .quirk(is_set_off)
}

static DIRECTIVES: &[Directive] = &[
    ESLINT_OFF,
    ESLINT_OFF.like("eslint-disable-line", Line),
    ESLINT_OFF.like("eslint-disable-next-line", Next),
    ESLINT_OFF.like("eslint-enable", Close),
    Directive::new(&ESLINT, Lint, "eslint ", File).only_in(&[Block]).quirk(eslint_rules_off),
    OXLINT_OFF,
    OXLINT_OFF.like("oxlint-disable-line", Line),
    OXLINT_OFF.like("oxlint-disable-next-line", Next),
    OXLINT_OFF.like("oxlint-enable", Close),
    BIOME_IGNORE,
    BIOME_IGNORE.like("biome-ignore-all ", File),
    BIOME_IGNORE.like("biome-ignore-start ", Region),
    BIOME_IGNORE.like("biome-ignore-end ", Close),
    TS_IGNORE,
    TS_IGNORE.like("@ts-expect-error", Next),
    Directive::new(&TSC, Type, "@ts-nocheck", File)
        .only_in(&[LineComment, DocLine])
        .any_case()
        .quirk(|reading| reading.comment.is_before_all_code(reading.outline)),
    VUE_IGNORE,
    VUE_IGNORE.like("@vue-expect-error", Item),
    VUE_IGNORE.like("@vue-skip", Item),
    Directive::new(&SVELTE, Lint, "svelte-ignore ", Item).needs(Ids::Commas("")),
    FLOW_FIX_ME,
    FLOW_FIX_ME.like("$FlowExpectedError", Next),
    FLOW_FIX_ME.like("$FlowIgnore", Next),
    FLOW_FIX_ME.like("$FlowIssue", Next),
    DENO_IGNORE,
    DENO_IGNORE.like("deno-lint-ignore-file", File),
    TSLINT_OFF,
    TSLINT_OFF.like("tslint:disable-line", Line),
    TSLINT_OFF.like("tslint:disable-next-line", Next),
    TSLINT_OFF.like("tslint:enable", Close),
    JSHINT_IGNORE,
    JSHINT_IGNORE.like("jshint ignore~:~start", Region),
    JSHINT_IGNORE.like("jshint ignore~:~end", Close),
    ISTANBUL_NEXT,
    ISTANBUL_NEXT.like("istanbul ignore if", Item),
    ISTANBUL_NEXT.like("istanbul ignore else", Item),
    ISTANBUL_NEXT.like("istanbul ignore file", File),
    C8_START,
    C8_START.like("c8 ignore stop", Close),
    C8_START.like("v8 ignore start", Region),
    C8_START.like("v8 ignore stop", Close),
    C8_START.like("v8 ignore if", Item),
    C8_START.like("v8 ignore else", Item),
    C8_START.like("v8 ignore file", File),
    C8_START.like("node:coverage disable", Region),
    C8_START.like("node:coverage enable", Close),
    C8_NEXT,
    C8_NEXT.like("v8 ignore next", LineOrNext),
    C8_NEXT.like("node:coverage ignore next", LineOrNext),
    Directive::new(&PRETTIER, Format, "prettier-ignore", Item).at(Whole).only_in(&[LineComment, Block, Markup]),
    DPRINT_IGNORE,
    DPRINT_IGNORE.like("dprint-ignore-file", File),
    DPRINT_IGNORE.like("deno-fmt-ignore", Item),
    DPRINT_IGNORE.like("deno-fmt-ignore-file", File),
];

/// ESLint wants white space after the label, and a `-line` comment on one line.
fn is_set_off(reading: &mut Reading) -> bool {
    let label = reading.outline.text[reading.range.clone()].split_whitespace().next().unwrap_or_default();
    label.ends_with(char::is_alphabetic)
        && label.bytes().all(|byte| byte.is_ascii_lowercase() || byte == b'-')
        && (reading.reach != Line || reading.outline.is_on_one_line(reading.comment.range.clone()))
}

fn eslint_rules_off(reading: &mut Reading) -> bool {
    let (settings, reason) = reading.rest.split_once(" -- ").unwrap_or((reading.rest, ""));
    let is_off = |level: &str| {
        let level = level.trim_start_matches([' ', '\t', '\n', '[', '"', '\'']);
        matches!(level.split(|character: char| !character.is_alphanumeric()).next(), Some("off" | "0"))
    };
    let off = split_outside_brackets(settings)
        .filter_map(|setting| setting.split_once(':'))
        .filter(|(_, level)| is_off(level));
    reading.rules.extend(off.map(|(rule, _)| rule.trim().trim_matches(['"', '\''])));
    reading.rest = reason;
    !reading.rules.is_empty() && !reading.rules.iter().any(|rule| rule.contains(' '))
}

/// Biome wants categories that it knows, a colon and a reason.
fn biome_categories(reading: &mut Reading) -> bool {
    let text = &reading.outline.text[reading.range.clone()];
    let Some((categories, reason)) = text.split_once(':') else { return false };
    reading.rules = categories.split_whitespace().skip(1).collect();
    reading.rest = reason;
    let is_of = |kinds: &[&str], rule: &str| kinds.contains(&rule.split(['/', '(']).next().unwrap_or_default());
    if reading.rules.iter().all(|rule| is_of(&["format"], rule)) {
        reading.category = Format;
    }
    let is_known = reading.rules.iter().all(|rule| is_of(&["lint", "format", "assist", "syntax", "plugin"], rule));
    is_known && !reading.rules.is_empty() && !reason.trim().is_empty()
}

fn is_on_last_line(reading: &mut Reading) -> bool {
    reading.comment.style != Markup && reading.outline.is_on_one_line(reading.range.start..reading.comment.range.end)
}

/// c8 wants single spaces, and `next` may take a number of lines.
fn c8_hint(reading: &mut Reading) -> bool {
    if let (LineOrNext, Some(lines @ 2..)) =
        (reading.reach, reading.rest.split_whitespace().next().and_then(|count| count.parse().ok()))
    {
        reading.reach = Following(lines);
    }
    reading.before() == " " && !reading.outline.text[reading.range.clone()].contains("  ignore")
}
