//! Finding suppressions, skipped tests and focused tests.
//!
//! The prefilter finds markers, the outline says what each stands in, a strategy reads it, and tree-sitter confirms it.

mod anchor;
mod comment;
mod confirm;
mod directive;
mod listing;
pub(crate) mod neutral;
mod prefilter;
mod reason;
mod regions;
mod site;

use std::ops::Range;
use std::sync::OnceLock;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

pub use anchor::{Anchor, Surroundings, Words};
pub(crate) use comment::{Comment, Style};
pub use confirm::confirmed;
pub(crate) use directive::{Directive, Ids, Place, Reach, Reading, split_outside_brackets};
pub use listing::{Listed, common_directives};
pub(crate) use prefilter::Marker;
pub use reason::Reason;
pub(crate) use site::{Covers, Mark, Site};

use crate::Source;
use crate::syntax::Names;
use prefilter::{Prefilter, Sign};

/// A file this large nearly always has a hit, so it is skimmed while it is searched.
const PARALLEL_BYTES: usize = 512 << 10;

/// Raised by a release that learns new directives, which then carry it in [`Suppression::since`].
pub const CATALOGUE_VERSION: u32 = 1;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, Deserialize, Serialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum Category {
    Lint,
    Type,
    Security,
    Coverage,
    Format,
    TestSkip,
    TestFocus,
    TestConditional,
}

/// How much a suppression covers.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, Deserialize, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Scope {
    Line,
    /// A declaration, a statement or a test.
    Item,
    Region,
    File,
}

/// A checker, formatter or test runner.
#[derive(Debug, PartialEq)]
pub struct Tool {
    pub name: &'static str,
    /// Other tools that obey the same directives.
    pub aliases: &'static [&'static str],
    /// Whether a directive of its can name rules.
    pub has_rules: bool,
    /// How to fix the cause, in a sentence.
    pub advice: &'static str,
}

/// Offsets are into [`Source::code`].
#[derive(Clone, Debug, PartialEq)]
pub struct Suppression {
    pub tool: &'static Tool,
    pub category: Category,
    /// Empty means every rule.
    pub rules: Vec<String>,
    pub scope: Scope,
    /// The reason that the directive itself gives. See also [`Source::reason`].
    pub reason: Option<String>,
    /// The comment, attribute or call. A finding's line is where this starts.
    pub carrier: Range<usize>,
    /// The part of the carrier to quote.
    pub directive: Range<usize>,
    /// The first line of the code that it covers, or a test's title. Empty for a whole file.
    pub head: Range<usize>,
    /// What a region or a test call covers. See [`Source::covered`] for every kind.
    pub span: Option<Range<usize>>,
    /// The catalogue version that first knew this directive.
    pub since: u32,
    /// If not empty, it names its tool's default level, and suppresses only where it replaces one of these texts.
    pub in_place_of: &'static [&'static str],
    window: confirm::Window,
}

/// One language's suppressions.
pub(crate) struct Catalogue {
    /// What comments can say, besides [`neutral::DIRECTIVES`].
    pub directives: &'static [&'static [Directive]],
    /// Words that may be part of an attribute or call that suppresses.
    pub markers: &'static [&'static [Marker]],
    pub import_keywords: &'static [&'static str],
    /// Reads the code at a marker.
    pub judge: fn(&Site) -> Option<Mark>,
    /// Code that is never compiled.
    pub inactive: fn(&crate::Outline) -> Vec<Range<usize>>,
    pub prefilter: OnceLock<Prefilter>,
}

impl Catalogue {
    pub const fn new(
        directives: &'static [&'static [Directive]],
        markers: &'static [&'static [Marker]],
        import_keywords: &'static [&'static str],
        judge: fn(&Site) -> Option<Mark>,
    ) -> Self {
        Self { directives, markers, import_keywords, judge, inactive: |_| Vec::new(), prefilter: OnceLock::new() }
    }

    fn prefilter(&self) -> &Prefilter {
        self.prefilter.get_or_init(|| Prefilter::new(self))
    }
}

impl Tool {
    pub(crate) const fn new(name: &'static str, advice: &'static str) -> Self {
        Self { name, aliases: &[], has_rules: true, advice }
    }

    pub(crate) const fn without_rules(self) -> Self {
        Self { has_rules: false, ..self }
    }

    pub(crate) const fn also(self, aliases: &'static [&'static str]) -> Self {
        Self { aliases, ..self }
    }

    pub(crate) const fn test_runner(name: &'static str) -> Self {
        Self::new(name, "Leave every test running: fix the code or the test, or tell the user why it fails.")
            .without_rules()
    }

    pub(crate) const fn coverage(name: &'static str) -> Self {
        Self::new(name, "Write a test that runs this code, or delete it if nothing can reach it.").without_rules()
    }

    pub(crate) const fn formatter(name: &'static str) -> Self {
        Self::new(name, "Let the formatter lay this code out.").without_rules()
    }

    pub fn is_named(&self, name: &str) -> bool {
        self.aliases.iter().chain([&self.name]).any(|own| own.eq_ignore_ascii_case(name))
    }
}

impl Category {
    pub fn name(self) -> &'static str {
        match self {
            Self::Lint => "lint",
            Self::Type => "type",
            Self::Security => "security",
            Self::Coverage => "coverage",
            Self::Format => "format",
            Self::TestSkip => "test-skip",
            Self::TestFocus => "test-focus",
            Self::TestConditional => "test-conditional",
        }
    }

    pub fn is_about_tests(self) -> bool {
        matches!(self, Self::TestSkip | Self::TestFocus | Self::TestConditional)
    }
}

impl Scope {
    pub fn name(self) -> &'static str {
        match self {
            Self::Line => "line",
            Self::Item => "item",
            Self::Region => "region",
            Self::File => "file",
        }
    }
}

impl Source<'_> {
    /// All the code that a suppression covers.
    pub fn covered(&self, suppression: &Suppression) -> Range<usize> {
        let head = suppression.head.clone();
        match (&suppression.span, suppression.scope, self.outline()) {
            (Some(span), ..) => span.clone(),
            (None, Scope::File, _) => 0..self.code().len(),
            (None, Scope::Item, Some(outline)) => head.start..outline.item_end(head.start).max(head.end),
            _ => head,
        }
    }
}

/// Everything in the file that reads as a suppression.
pub(crate) fn find(source: &Source) -> Option<Vec<Suppression>> {
    let catalogue = source.language()?.suppressions;
    let search = || catalogue.prefilter().hits(source.code());
    let hits = if source.code().len() < PARALLEL_BYTES { search() } else { rayon::join(search, || source.outline()).0 };
    // Most files end here, with no skim.
    hits.first()?;
    let outline = source.outline().filter(|outline| !outline.layout.is_unknown)?;
    let (mut in_comments, mut in_code) = (Vec::new(), Vec::new());
    for (at, sign) in hits {
        match sign {
            Sign::Directive(directive) => in_comments.push((at, directive)),
            Sign::Marker(_) if outline.is_code(at) => in_code.push(outline.word_start(at)),
            Sign::Marker(_) if outline.literal_at(at).is_some_and(|literal| literal.start == at) => in_code.push(at),
            Sign::Marker(_) => {}
        }
    }
    let mut found = regions::resolve(outline, directive::read_all(outline, &in_comments));
    if !in_code.is_empty() {
        let names = Names::new(outline, catalogue.import_keywords);
        // An import alias has no marker of its own.
        if in_code.iter().any(|at| site::may_be_aliased(outline, *at)) {
            let is_marker = |name| catalogue.prefilter().is_marker(name);
            let aliases = names.aliases().filter(|(_, original)| is_marker(original));
            in_code.extend(aliases.flat_map(|(alias, _)| names.occurrences(alias)).map(|token| token.start));
            in_code.sort_unstable();
        }
        in_code.dedup();
        let sites = in_code.into_iter().filter_map(|at| Site::at(source, outline, &names, at));
        let mut marks: Vec<_> =
            sites.filter_map(|site| Some((catalogue.judge)(&site)?.into_suppression(outline))).collect();
        marks.sort_by_key(|mark| (mark.directive.start, mark.category));
        marks.dedup_by_key(|mark| (mark.directive.start, mark.category));
        found.append(&mut marks);
        found.sort_by_key(|suppression| (suppression.carrier.start, suppression.directive.start));
    }
    let inactive = (catalogue.inactive)(&outline);
    let is_inactive =
        |at| inactive.get(inactive.partition_point(|range| range.end <= at)).is_some_and(|range| range.start <= at);
    found.retain(|suppression| !is_inactive(suppression.carrier.start));
    Some(found)
}

/// Rule names as a suppression keeps them. A name that stands for all rules makes the list empty.
fn rule_list<'r>(rules: impl IntoIterator<Item = &'r str>) -> Vec<String> {
    const EVERYTHING: [&str; 9] =
        ["all", "*", "warnings", "clippy::all", "type=lint", "type=warning", "pmd", "phpmd", "lint"];
    let rules: Vec<String> = rules.into_iter().map(str::to_owned).collect();
    let is_everything = |rule: &String| {
        let bare = rule.rsplit_once(':').filter(|(tool, _)| !tool.ends_with(':')).map_or(&**rule, |(_, bare)| bare);
        EVERYTHING.iter().any(|name| name.eq_ignore_ascii_case(bare))
    };
    if rules.iter().any(is_everything) { Vec::new() } else { rules }
}

/// Free text as a reason, if it has any words.
fn as_reason(text: &str) -> Option<String> {
    const DECORATION: [char; 14] =
        [' ', '\t', '\n', '#', '/', '*', '-', ':', ';', ',', '\u{2013}', '\u{2014}', '(', ')'];
    let mut text = text.trim_start_matches(DECORATION).trim_end_matches(&DECORATION[..12]);
    if !text.contains('(') {
        text = text.trim_end_matches(')');
    }
    // Visual Studio fills in the first when nobody gave a reason, and the second is for minifiers.
    (text.contains(char::is_alphabetic) && text != "<Pending>" && text != "@preserve").then(|| text.to_owned())
}
