//! What silences Ruby's checkers and skips its tests.

use crate::suppression::Category::{Coverage, Format, Lint, TestFocus, TestSkip, Type};
use crate::suppression::Place::{Any, Segment, Whole};
use crate::suppression::Reach::{Close, File, Item, Line, LineOrRegion, Region, Toggle};
use crate::suppression::{Catalogue, Category, Covers, Directive, Ids, Mark, Marker, Reading, Site, Style, Tool};
use crate::syntax::{Chain, Token, TokenKind};

pub(super) static CATALOGUE: Catalogue = Catalogue::new(&[DIRECTIVES], &[MARKERS], &[], judge);

const TYPE_ADVICE: &str = "Correct the signature or the value, or check for nil before use.";

static RUBOCOP: Tool = Tool::new("rubocop", "Change the code to satisfy the cop. `rubocop -a` mends many.");
static STANDARD: Tool = Tool::new("standard", "Change the code to satisfy the cop. `standardrb --fix` mends many.");
static REEK: Tool =
    Tool::new("reek", "Refactor the smell away, for instance by moving the code to the object that it uses.");
static SORBET: Tool = Tool::new("sorbet", TYPE_ADVICE).without_rules();
static STEEP: Tool = Tool::new("steep", TYPE_ADVICE);
static SIMPLECOV: Tool = Tool::coverage("simplecov");
static SYNTAX_TREE: Tool = Tool::formatter("syntax-tree");
static RSPEC: Tool = Tool::test_runner("rspec").also(&["minitest"]);

// https://docs.rubocop.org/rubocop/configuration.html#disabling-cops-within-source-code
const RUBOCOP_OFF: Directive = cops(&RUBOCOP, "rubocop~:~disable ");
const STANDARD_OFF: Directive = cops(&STANDARD, "standard~:~disable ");
const STEEP_IGNORE: Directive = Directive::new(&STEEP, Type, "steep:ignore", Line).ids(Ids::Commas(""));

const fn cops(tool: &'static Tool, pattern: &'static str) -> Directive {
    let is_cop =
        |reading: &mut Reading| reading.rules.iter().all(|cop| *cop == "all" || cop.starts_with(char::is_uppercase));
    Directive::new(tool, Lint, pattern, LineOrRegion)
        .at(Segment)
        .only_in(&[Style::Line])
        .needs(Ids::Commas(""))
        .quirk(is_cop)
}

static DIRECTIVES: &[Directive] = &[
    RUBOCOP_OFF,
    RUBOCOP_OFF.like("rubocop~:~todo ", LineOrRegion),
    RUBOCOP_OFF.like("rubocop~:~enable ", Close),
    STANDARD_OFF,
    STANDARD_OFF.like("standard~:~todo ", LineOrRegion),
    STANDARD_OFF.like("standard~:~enable ", Close),
    Directive::new(&REEK, Lint, ":reek:", Item).at(Any).needs(Ids::Commas("")),
    Directive::new(&SORBET, Type, "typed:~ignore", File),
    Directive::new(&SORBET, Type, "typed:~false", File)
        .in_place_of(&["# typed: true", "# typed: strict", "# typed: strong"])
        .quirk(|reading| {
            // A rule of its own, so that `ignore` is wider.
            reading.rules.push("type errors");
            true
        }),
    STEEP_IGNORE,
    STEEP_IGNORE.like("steep:ignore:start", Region),
    STEEP_IGNORE.like("steep:ignore:end", Close),
    Directive::new(&SIMPLECOV, Coverage, ":nocov:", Toggle).quirk(|reading| reading.is_alone()),
    Directive::new(&SYNTAX_TREE, Format, "stree-ignore", Item).at(Whole),
];

static MARKERS: &[Marker] = &[
    Marker::word("skip"),
    Marker::word("focus"),
    Marker::word("xit"),
    Marker::word("xspecify"),
    Marker::word("xexample"),
    Marker::word("xscenario"),
    Marker::word("xdescribe"),
    Marker::word("xcontext"),
    Marker::word("fit"),
    Marker::word("fspecify"),
    Marker::word("fexample"),
    Marker::word("fscenario"),
    Marker::word("fdescribe"),
    Marker::word("fcontext"),
];

const EXAMPLES: &[&str] =
    &["it", "specify", "example", "scenario", "describe", "context", "feature", "its", "shared_examples"];

fn judge(site: &Site) -> Option<Mark> {
    let (text, word) = (site.outline.text, &site.token);
    let category = if site.name.starts_with('f') { TestFocus } else { TestSkip };
    let is_symbol = text[..word.start].ends_with(':') && !text[..word.start].ends_with("::");
    if is_symbol || text[word.end..].starts_with(':') {
        return metadata(site, category, is_symbol).filter(|_| matches!(site.name, "skip" | "focus"));
    }
    let opens_statement = site.outline.lead(site.chain.range.start).first().is_none_or(|token| {
        matches!(token.text, "and" | "or" | "&&" | "||" | "then" | "else" | "do" | "|" | "?" | ":")
    });
    let opens_statement = opens_statement && !matches!(site.before(), "(" | "[" | ",");
    let is_method = text[word.end..].starts_with(['?', '!'])
        || matches!(site.after_word(), "=" | "." | "&." | "," | "||" | "+" | "-" | "==" | "<" | "|");
    if !opens_statement || is_method || !is_rspec(site, &site.chain) || site.index + 1 != site.chain.links.len() {
        return None;
    }
    let (title, has_block) = call_shape(site, &site.chain);
    match site.name {
        "skip" if !has_block => {
            is_in_test(site).then(|| site.run_time_skip(&RSPEC, TestSkip)).map(|mark| match title {
                Some(reason) => mark.reason_in(site.outline, reason.range()),
                None => mark,
            })
        }
        "skip" | "focus" | "fit" if !has_block || !site.source.is_test_side() && !is_in_test(site) => None,
        _ => (has_block || title.is_some()).then(|| example(site, &site.chain, category)),
    }
}

/// A call with no receiver, or on `RSpec`.
fn is_rspec(site: &Site, chain: &Chain) -> bool {
    let is_bare = || site.outline.token_after(chain.root().start).is_some_and(|name| !site.names.is_own(&name));
    chain.is_rooted && chain.links.len() == 1 && is_bare() || chain.links.len() == 2 && chain.root().text == "RSpec"
}

fn is_in_test(site: &Site) -> bool {
    const SUPPORT: [&str; 6] = ["def", "before", "around", "setup", "should", "shared_context"];
    let is_test =
        |word: &str| EXAMPLES.contains(&word) || word.starts_with("test_") || word.contains("Test") || word == "test";
    let is_support = |word: &str| SUPPORT.contains(&word) && site.source.is_test_side();
    let mut tokens = site.outline.headers(site.token.start).flat_map(|header| site.outline.tokens(header));
    tokens.any(|token| token.is_word() && (is_test(token.text) || is_support(token.text)))
}

/// A call's first argument, with or without parentheses, and whether a block follows.
fn call_shape<'s>(site: &Site<'_, 's>, chain: &Chain) -> (Option<Token<'s>>, bool) {
    let outline = site.outline;
    let rest: Vec<Token> = outline
        .rest(chain.last().name.start)
        .skip(1)
        .take_while(|token| !matches!(token.text, "if" | "unless"))
        .collect();
    let first = rest.first().and_then(|first| {
        if first.text == "(" { outline.siblings_after(first.start + 1).next() } else { Some(*first) }
    });
    let is_title = |token: &Token| {
        token.kind == TokenKind::Literal || token.is_word() && token.text.starts_with(char::is_uppercase)
    };
    (
        first.filter(is_title),
        rest.iter().any(|token| token.text == "do") || rest.iter().take(2).any(|token| token.text == "{"),
    )
}

fn example(site: &Site, chain: &Chain, category: Category) -> Mark {
    let covers = call_shape(site, chain)
        .0
        .map_or(Covers::Line, |title| Covers::Test(title.range(), site.outline.item_end(chain.range.start)));
    Mark::on(chain, &RSPEC, site.unless_branched(category, chain), covers)
}

/// `:skip` or `skip: value`, as an argument of an example or a group.
fn metadata(site: &Site, category: Category, is_symbol: bool) -> Option<Mark> {
    let (outline, start) = (site.outline, site.token.start - usize::from(is_symbol));
    let mut at = start;
    for bracket in ["{", "("] {
        let is_direct =
            |group: &Token| group.text == bracket && (bracket == "(" || outline.text_before(group.start) == ",");
        at = outline.group_around(at).filter(is_direct).map_or(at, |group| group.start);
    }
    let lead = outline.lead(at);
    let test = outline.chain(lead.last().filter(|first| first.is_word())?.start);
    let is_own_call = at == start || outline.text_before(at) == "," || test.range.end > at;
    let is_argument =
        matches!(outline.text_before(start), "," | "{" | "(") && !lead.iter().any(|token| token.text == "do");
    (is_own_call && is_argument && EXAMPLES.contains(&test.last().name.text) && is_rspec(site, &test)).then_some(())?;
    let mut rest =
        outline.rest(site.token.start).skip(1).take_while(|token| !matches!(token.text, "," | "do")).peekable();
    if rest.next_if(|sign| matches!(sign.text, ":" | "=>")).is_none() {
        return Some(example(site, &test, category));
    }
    let value: Vec<Token> = rest.collect();
    let value = value.first()?.start..value.last()?.end;
    let as_skip = site.skip_option(value.clone())?;
    Some(example(site, &test, if category == TestFocus { category } else { as_skip }).reason_in(outline, value))
}
