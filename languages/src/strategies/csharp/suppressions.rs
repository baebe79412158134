//! What silences the checkers of C# and skips its tests.

use std::ops::Range;
use std::sync::OnceLock;

use crate::Outline;
use crate::suppression::Category::{Coverage, Format, Lint, TestConditional, TestSkip, Type};
use crate::suppression::Reach::{Close, Item, Region};
use crate::suppression::Style::Pragma;
use crate::suppression::{Catalogue, Covers, Directive, Ids, Mark, Marker, Site, Tool};
use crate::syntax::{Chain, Token, Truth};

pub(super) static CATALOGUE: Catalogue = Catalogue {
    directives: &[DIRECTIVES],
    markers: &[MARKERS],
    import_keywords: &["using"],
    judge,
    inactive: never_compiled,
    prefilter: OnceLock::new(),
};

static ROSLYN: Tool = Tool::new(
    "roslyn",
    "Remove the warning's cause. `dotnet format analyzers` applies the fixes that the analysers offer.",
)
.also(&["csc"]);
static NULLABLE: Tool =
    Tool::new("nullable", "Mark what can be null with `?`, and check it before use.").without_rules();
static RESHARPER: Tool = Tool::new("resharper", "Make the change that the inspection suggests.");
static COVERLET: Tool = Tool::coverage("coverlet");
static DOTCOVER: Tool = Tool::coverage("dotcover");
static CSHARPIER: Tool = Tool::formatter("csharpier");
static RUNNER: Tool = Tool::test_runner("dotnet-test").also(&["xunit", "nunit", "mstest"]);

// https://learn.microsoft.com/dotnet/csharp/language-reference/preprocessor-directives
const WARNING_OFF: Directive =
    Directive::new(&ROSLYN, Lint, "pragma warning disable", Region).only_in(&[Pragma]).ids(Ids::Commas(""));
const NULLABLE_OFF: Directive =
    Directive::new(&NULLABLE, Type, "nullable disable", Region).only_in(&[Pragma]).ids(Ids::Commas(""));
const RESHARPER_OFF: Directive = Directive::new(&RESHARPER, Lint, "ReSharper disable ", Region).needs(Ids::Commas(""));
const DOTCOVER_OFF: Directive = Directive::new(&DOTCOVER, Coverage, "dotcover disable", Region);
const CSHARPIER_IGNORE: Directive = Directive::new(&CSHARPIER, Format, "csharpier-ignore", Item)
    .quirk(|reading| reading.rest.trim().is_empty() || reading.rest.starts_with(" - "));

static DIRECTIVES: &[Directive] = &[
    WARNING_OFF,
    WARNING_OFF.like("pragma warning restore", Close),
    NULLABLE_OFF,
    NULLABLE_OFF.like("nullable enable", Close),
    NULLABLE_OFF.like("nullable restore", Close),
    RESHARPER_OFF,
    RESHARPER_OFF.like("ReSharper disable once ", Item),
    RESHARPER_OFF.like("ReSharper restore ", Close),
    DOTCOVER_OFF,
    DOTCOVER_OFF.like("dotcover enable", Close),
    CSHARPIER_IGNORE,
    CSHARPIER_IGNORE.like("csharpier-ignore-start", Region),
    CSHARPIER_IGNORE.like("csharpier-ignore-end", Close),
];

static MARKERS: &[Marker] = &[
    Marker::word("*SuppressMessage*"),
    Marker::word("ExcludeFromCodeCoverage*"),
    Marker::word("Skip*").before("=(."),
    Marker::word("Ignore*").after("[,.(:"),
    Marker::word("Explicit*").after("[,.(:"),
    Marker::word("Platform*").after("[,.:").before("(;"),
    Marker::word("Inconclusive").before("("),
    Marker::word("Assume").before("."),
];

/// The branches of `#if false`. Other conditions depend on the build.
fn never_compiled(outline: &Outline) -> Vec<Range<usize>> {
    let (mut inactive, mut open) = (Vec::new(), None);
    for line in outline.comments(0) {
        let mut words = outline.text[line.clone()].strip_prefix('#').unwrap_or_default().split_whitespace();
        open = match (open, words.next(), words.next(), words.next()) {
            (None, Some("if"), Some("false"), None) => Some((line.start, 0)),
            (Some((start, depth)), Some("if"), ..) => Some((start, depth + 1)),
            (Some((start, 0)), Some("else" | "elif" | "endif"), ..) => {
                inactive.push(start..line.start);
                None
            }
            (Some((start, depth)), Some("endif"), ..) => Some((start, depth - 1)),
            (open, ..) => open,
        };
    }
    inactive
}

fn judge(site: &Site) -> Option<Mark> {
    if site.after_word() == "=" {
        return option(site);
    }
    let Some(brackets) = attribute_list(site, &site.chain).filter(|_| site.index + 1 == site.chain.links.len()) else {
        return call(site);
    };
    let attribute = |tool, category| {
        let is_global = matches!(site.outline.text_after(brackets.start + 1), "assembly" | "module");
        site.attribute(tool, category, brackets.range()).covering(if is_global {
            Covers::File
        } else {
            Covers::NextItem
        })
    };
    Some(match site.name.trim_end_matches("Attribute") {
        "SuppressMessage" | "UnconditionalSuppressMessage" => {
            suppress_message(site, attribute(&ROSLYN, Lint), &brackets)
        }
        "ExcludeFromCodeCoverage" => attribute(&COVERLET, Coverage),
        "Ignore" | "Explicit" if is_on_test(site, &brackets) => attribute(&RUNNER, TestSkip),
        "Platform" if is_on_test(site, &brackets) => attribute(&RUNNER, TestConditional),
        _ => return None,
    })
}

fn suppress_message(site: &Site, mark: Mark, brackets: &Token) -> Mark {
    let arguments = site.arguments();
    let check = arguments.iter().find(|argument| argument.name == Some("checkId")).or(arguments.get(1));
    let id = check.map(|check| {
        site.outline.strings(check.value.clone()).next().unwrap_or(&site.outline.text[check.value.clone()])
    });
    let mark = mark.rules(id.and_then(|id| id.split(':').next()));
    // One in GlobalSuppressions.cs names the member that it is for.
    match arguments.iter().find(|argument| argument.name == Some("Target")) {
        Some(target) => mark.covering(Covers::Test(target.value.clone(), target.value.end.min(brackets.end))),
        None => mark,
    }
}

/// The attribute brackets that directly hold a chain, as against an index or a collection.
fn attribute_list<'s>(site: &Site<'_, 's>, chain: &Chain) -> Option<Token<'s>> {
    let outline = site.outline;
    let is_listed = matches!(outline.text_before(chain.range.start), "[" | "," | ":");
    let brackets = outline.group_around(chain.range.start).filter(|group| is_listed && group.text == "[")?;
    let before = outline.siblings_before(brackets.start).take(64).find(|token| token.text != "[");
    let opens_declaration = before.is_none_or(|token| {
        matches!(token.text, ";" | "{" | "," | "<") || !outline.is_code(token.start) && token.text.contains('@')
    });
    let declares = outline
        .token_after(brackets.end)
        .is_none_or(|next| next.is_word() || matches!(next.text, "[" | "(" | "~") || !outline.is_code(next.start));
    (opens_declaration && declares).then_some(brackets)
}

/// `[Ignore]` on a property belongs to a serialiser or a database mapper.
fn is_on_test(site: &Site, brackets: &Token) -> bool {
    let outline = site.outline;
    let item = outline.item_start(brackets.end);
    let mut signature = outline.rest(item).take_while(|token| !matches!(token.text, "{" | "=" | "=>" | ";"));
    let attributes = &outline.text[outline.statement_start(brackets.start)..item];
    signature.any(|token| matches!(token.text, "(" | "class"))
        && (attributes.contains("Test")
            || site.names.imports_mention(&["NUnit", "TestTools"])
            || site.chain.has("NUnit"))
}

/// `[Fact(Skip = "...")]` and `[TestCase(Ignore = "...")]`.
fn option(site: &Site) -> Option<Mark> {
    let outline = site.outline;
    let (value, call) = site.as_option()?;
    let attribute = outline.callee(&call)?;
    let brackets = attribute_list(site, &attribute)?;
    let name = site.names.original(attribute.last().name.text).trim_end_matches("Attribute");
    let is_test =
        name.starts_with("Test") || ["Fact", "Theory", "Data", "DataRow"].iter().any(|end| name.ends_with(end));
    let skips = matches!(site.name, "Skip" | "Ignore" | "IgnoreReason" | "IgnoreMessage" | "Explicit");
    (is_test && skips && outline.truth(value.clone()) != Truth::Never).then_some(())?;
    // An attribute's arguments are constants, so only these make it conditional.
    let has_condition = outline
        .arguments(call.inside())
        .iter()
        .any(|argument| matches!(argument.name, Some("SkipWhen" | "SkipUnless")));
    let mark = Mark::on(&attribute, &RUNNER, if has_condition { TestConditional } else { TestSkip }, Covers::NextItem);
    Some(Mark { carrier: brackets.range(), is_attribute: true, ..mark }.reason_in(outline, value))
}

fn call(site: &Site) -> Option<Mark> {
    let is_static =
        |class: &str| site.names.import_statements().any(|import| import.contains("static") && import.ends_with(class));
    let is_on_assert = site.receiver() == Some("Assert") || site.is_bare() && is_static(".Assert;");
    let next = site.chain.links.get(site.index + 1).filter(|link| link.call.is_some());
    let condition = |skipping| {
        let first = next.and_then(|link| site.outline.arguments(link.call?.inside()).into_iter().next());
        if first.is_some_and(|first| site.outline.truth(first.value) == skipping) { TestSkip } else { TestConditional }
    };
    let category = match (site.name, next.map(|link| link.name.text)) {
        ("Skip", Some("If")) => condition(Truth::Always),
        ("Skip", Some("IfNot")) | ("Assume", Some("That")) => condition(Truth::Never),
        _ if !is_on_assert || site.call().is_none() => return None,
        ("Skip" | "Ignore" | "Inconclusive", _) => TestSkip,
        ("SkipWhen", _) => site.skip_when(Truth::Always),
        ("SkipUnless", _) => site.skip_when(Truth::Never),
        _ => return None,
    };
    (!site.names.is_own(&site.chain.root())).then(|| site.run_time_skip(&RUNNER, category))
}
