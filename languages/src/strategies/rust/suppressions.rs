//! What silences Rust's lints and skips its tests.

use crate::suppression::Category::{Coverage, Format, Lint, TestConditional, TestSkip};
use crate::suppression::Reach::{Close, Line, Region};
use crate::suppression::neutral::LCOV_LINE;
use crate::suppression::{Catalogue, Covers, Directive, Mark, Marker, Site, Tool};
use crate::syntax::Token;

pub(super) static CATALOGUE: Catalogue = Catalogue::new(&[DIRECTIVES], &[MARKERS], &[], judge);

static RUSTC: Tool =
    Tool::new("rustc", "Make the change that the lint's `help:` line gives, and delete code that nothing uses.")
        .also(&["clippy"]);
static RUSTFMT: Tool = Tool::formatter("rustfmt");
static COVERAGE: Tool = Tool::coverage("llvm-cov").also(&["tarpaulin"]);
static LIBTEST: Tool = Tool::test_runner("libtest");

static DIRECTIVES: &[Directive] = &[
    LCOV_LINE.like("GRCOV_EXCL_LINE", Line),
    LCOV_LINE.like("GRCOV_EXCL_BR_LINE", Line),
    LCOV_LINE.like("GRCOV_EXCL_START", Region),
    LCOV_LINE.like("GRCOV_EXCL_STOP", Close),
];

static MARKERS: &[Marker] = &[
    Marker::word("allow").after("[,").before("("),
    Marker::word("expect").after("[,").before("("),
    Marker::word("ignore").after("[,").before("],)="),
    Marker::word("rustfmt*").after("[,"),
    Marker::word("coverage").after("[,").before("("),
    Marker::word("tarpaulin_include"),
];

/// The attribute around a site.
struct Attribute<'s> {
    brackets: Token<'s>,
    is_inner: bool,
    /// Whether a `cfg_attr` with a predicate that can fail lies between.
    is_conditional: bool,
}

// https://doc.rust-lang.org/reference/attributes/diagnostics.html#lint-check-attributes
fn judge(site: &Site) -> Option<Mark> {
    let outline = site.outline;
    let mut start = site.chain.range.start;
    if site.name == "tarpaulin_include" {
        let mut calls = outline.groups_around(start).filter_map(|group| outline.token_before(group.start));
        calls.next().filter(|name| name.text == "not")?;
        start = calls.take(3).find(|name| name.text == "cfg")?.start;
    }
    let attribute = attribute_around(site, start)?;
    let hash = outline.siblings_before(attribute.brackets.start).find(|token| token.text == "#")?;
    let mark = |tool, category| site.attribute(tool, category, hash.start..attribute.brackets.end);
    let arguments = site.arguments();
    let mark = match site.name {
        "allow" | "expect" if site.chain.links.len() == 1 => {
            let lints = arguments.iter().filter(|argument| argument.name.is_none());
            let lints: Vec<&str> = lints.map(|lint| &outline.text[lint.value.clone()]).collect();
            lints.first()?;
            mark(&RUSTC, Lint).rules(lints)
        }
        "rustfmt" if site.chain.has("skip") => mark(&RUSTFMT, Format),
        "rustfmt_skip" => mark(&RUSTFMT, Format),
        "coverage" if arguments.first().is_some_and(|state| outline.text[state.value.clone()] == *"off") => {
            mark(&COVERAGE, Coverage)
        }
        "tarpaulin_include" => mark(&COVERAGE, Coverage),
        "ignore" if site.chain.links.len() == 1 && site.call().is_none() => {
            // On a field it belongs to a derive macro.
            let item = outline.rest(outline.item_start(attribute.brackets.end));
            item.take(6).find(|token| token.text == "fn" || token.text.starts_with('$'))?;
            let category = if attribute.is_conditional { TestConditional } else { TestSkip };
            mark(&LIBTEST, category).reason_in(outline, site.token.end..attribute.brackets.end)
        }
        _ => return None,
    };
    Some(if attribute.is_inner { mark.covering(Covers::Enclosing) } else { mark })
}

fn attribute_around<'s>(site: &Site<'_, 's>, mut start: usize) -> Option<Attribute<'s>> {
    let (outline, mut is_conditional) = (site.outline, false);
    let brackets = loop {
        let group = outline.group_around(start)?;
        match (group.text, outline.text_before(start)) {
            ("[", "[") => break group,
            ("(", ",") => start = outline.token_before(group.start).filter(|name| name.text == "cfg_attr")?.start,
            _ => return None,
        }
        let predicate: String =
            outline.rest(group.start + 1).flat_map(|token| outline.text[token.range()].split_whitespace()).collect();
        is_conditional |= !matches!(&*predicate, "all()," | "true," | "not(any()),");
    };
    let before: Vec<&str> = outline.siblings_before(brackets.start).take(2).map(|token| token.text).collect();
    let is_inner = before == ["!", "#"];
    // These macros quote their input, so it describes other code.
    let is_quoted = outline.groups_around(brackets.start).any(|group| {
        let mut before = outline.siblings_before(group.start).map(|token| token.text);
        before.next() == Some("!")
            && matches!(before.next(), Some("stringify" | "quote" | "quote_spanned" | "parse_quote"))
    });
    ((is_inner || before.first() == Some(&"#")) && !is_quoted).then_some(Attribute {
        brackets,
        is_inner,
        is_conditional,
    })
}
