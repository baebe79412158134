//! A marker in code, and the questions that strategies ask about it.

use std::ops::Range;

use super::confirm::Window;
use super::{Category, Scope, Suppression, Tool, as_reason, rule_list};
use crate::syntax::{Argument, Chain, Names, Token, Truth};
use crate::{Outline, Source};

pub(crate) struct Site<'a, 's> {
    pub source: &'a Source<'s>,
    pub outline: Outline<'s>,
    pub names: &'a Names<'s>,
    /// The marked word, or a marked string.
    pub token: Token<'s>,
    /// The word, or the name that it is an alias of.
    pub name: &'s str,
    /// The chain that holds the word. A string's has no links.
    pub chain: Chain<'s>,
    /// The word's place in the chain.
    pub index: usize,
}

/// What a strategy makes of a site.
pub(crate) struct Mark {
    pub tool: &'static Tool,
    pub category: Category,
    pub rules: Vec<String>,
    pub reason: Option<String>,
    pub carrier: Range<usize>,
    /// The mark's own part of the carrier, which may hold several.
    pub chain: Range<usize>,
    pub covers: Covers,
    pub is_attribute: bool,
}

pub(crate) enum Covers {
    /// The item after the carrier.
    NextItem,
    /// The function or block around the carrier.
    Enclosing,
    /// The test that the carrier declares, by its title and its end.
    Test(Range<usize>, usize),
    /// The line of the carrier.
    Line,
    File,
}

/// Whether the word may be the old name in `Name as Alias` or `using Alias = Name;`.
pub(super) fn may_be_aliased(outline: Outline, at: usize) -> bool {
    outline.token_after(at).is_some_and(|word| matches!(outline.text_after(word.end), "as" | ";"))
}

impl<'a, 's> Site<'a, 's> {
    pub(super) fn at(source: &'a Source<'s>, outline: Outline<'s>, names: &'a Names<'s>, at: usize) -> Option<Self> {
        let token = outline.token_after(at)?;
        let chain = if token.is_word() {
            outline.chain(at)
        } else {
            Chain { links: Vec::new(), range: token.range(), is_rooted: false }
        };
        let index = if token.is_word() { chain.links.iter().position(|link| link.name.start == at)? } else { 0 };
        let name = if index == 0 && chain.is_rooted { names.original(token.text) } else { token.text };
        Some(Self { source, outline, names, token, name, chain, index })
    }

    /// The name before the marked one.
    pub fn receiver(&self) -> Option<&'s str> {
        let receiver = self.chain.links.get(self.index.checked_sub(1)?)?.name.text;
        Some(if self.index == 1 { self.names.original(receiver) } else { receiver })
    }

    /// Whether the word stands alone, and means nothing of the file's own.
    pub fn is_bare(&self) -> bool {
        self.index == 0 && self.chain.is_rooted && !self.names.is_own(&self.token)
    }

    pub fn before(&self) -> &'s str {
        self.outline.text_before(self.chain.range.start)
    }

    pub fn after_word(&self) -> &'s str {
        self.outline.text_after(self.token.end)
    }

    pub fn after(&self) -> &'s str {
        self.outline.text_after(self.chain.range.end)
    }

    pub fn call(&self) -> Option<Token<'s>> {
        self.chain.links.get(self.index)?.call
    }

    pub fn arguments(&self) -> Vec<Argument<'s>> {
        self.call().map(|call| self.outline.arguments(call.inside())).unwrap_or_default()
    }

    /// The named argument that the word is the name of, with the call that it is given to.
    pub fn as_option(&self) -> Option<(Range<usize>, Token<'s>)> {
        let group = self.outline.group_around(self.token.start)?;
        let is_key = matches!(self.after_word(), ":" | "=")
            && matches!(self.outline.text_before(self.token.start), "(" | "{" | ",");
        let value = self.outline.siblings_after(self.token.end).skip(1).take(64).take_while(|token| token.text != ",");
        let value: Vec<Token> = is_key.then(|| value.collect())?;
        Some((value.first()?.start..value.last()?.end, group))
    }

    /// Whether the chain follows an `@`.
    pub fn is_annotation(&self) -> bool {
        self.before() == "@" && self.index + 1 == self.chain.links.len()
    }

    /// The annotation that the chain is, over the next item.
    pub fn annotation(&self, tool: &'static Tool, category: Category) -> Mark {
        let start = self.outline.token_before(self.chain.range.start).map_or(0, |at| at.start);
        self.attribute(tool, category, start..self.chain.range.end)
    }

    pub fn attribute(&self, tool: &'static Tool, category: Category, carrier: Range<usize>) -> Mark {
        Mark { is_attribute: true, carrier, ..Mark::on(&self.chain, tool, category, Covers::NextItem) }.explained(self)
    }

    /// A call that skips the running test. `category` is what it is outside any branch.
    pub fn run_time_skip(&self, tool: &'static Tool, category: Category) -> Mark {
        Mark::on(&self.chain, tool, self.unless_branched(category, &self.chain), Covers::Enclosing).explained(self)
    }

    /// The test that `chain` declares, skipped or focused.
    pub fn declared_test(&self, chain: &Chain, tool: &'static Tool, category: Category) -> Mark {
        let call = chain.links.iter().rev().find_map(|link| link.call);
        let title = call.and_then(|call| self.outline.arguments(call.inside()).into_iter().next());
        let block = self.outline.siblings_after(chain.range.end).next().filter(|token| token.text == "{");
        let covers = title
            .map_or(Covers::Line, |title| Covers::Test(title.value, block.map_or(chain.range.end, |block| block.end)));
        Mark::on(chain, tool, self.unless_branched(category, chain), covers)
    }

    pub fn unless_branched(&self, category: Category, chain: &Chain) -> Category {
        let is_branched = category == Category::TestSkip && self.outline.is_conditional(chain.range.clone());
        if is_branched { Category::TestConditional } else { category }
    }

    /// The category of a skip that happens when the call's condition is `skipping`.
    pub fn skip_when(&self, skipping: Truth) -> Category {
        let arguments = self.arguments();
        let condition = arguments.iter().find(|argument| matches!(argument.name, None | Some("condition" | "if")));
        let is_constant = condition.is_some_and(|condition| self.outline.truth(condition.value.clone()) == skipping);
        if is_constant { Category::TestSkip } else { Category::TestConditional }
    }

    /// The category of an option such as `skip: value`.
    pub fn skip_option(&self, value: Range<usize>) -> Option<Category> {
        match self.outline.truth(value) {
            Truth::Never => None,
            Truth::Always | Truth::Text => Some(Category::TestSkip),
            Truth::Unknown => Some(Category::TestConditional),
        }
    }

    /// A call with a title and a closure, which may trail it.
    pub fn has_title_and_block(&self) -> bool {
        let arguments = self.arguments();
        let has_block = |argument: &Argument| self.outline.text[argument.value.clone()].ends_with('}');
        !arguments.is_empty() && (self.after() == "{" || arguments[1..].iter().any(has_block))
    }
}

impl Mark {
    pub fn on(chain: &Chain, tool: &'static Tool, category: Category, covers: Covers) -> Self {
        let (carrier, chain) = (chain.range.clone(), chain.range.clone());
        Self { tool, category, rules: Vec::new(), reason: None, carrier, chain, covers, is_attribute: false }
    }

    pub fn covering(self, covers: Covers) -> Self {
        Self { covers, ..self }
    }

    pub fn rules<'r>(self, rules: impl IntoIterator<Item = &'r str>) -> Self {
        Self { rules: rule_list(rules), ..self }
    }

    /// Takes the text of the first string in `range` as the reason.
    pub fn reason_in(self, outline: Outline, range: Range<usize>) -> Self {
        Self { reason: outline.strings(range).next().and_then(as_reason), ..self }
    }

    /// The reason is the argument so named or, for a skip, any string.
    fn explained(self, site: &Site) -> Self {
        let is_reason = |argument: &Argument| match argument.name {
            Some(name) => ["reason", "justification"].iter().any(|own| own.eq_ignore_ascii_case(name)),
            None => self.category.is_about_tests() && site.outline.truth(argument.value.clone()) == Truth::Text,
        };
        match site.arguments().into_iter().rfind(is_reason) {
            Some(argument) => self.reason_in(site.outline, argument.value),
            None => self,
        }
    }

    pub(super) fn into_suppression(self, outline: Outline) -> Suppression {
        let enclosing =
            || outline.headers(self.carrier.start).next().map(|header| outline.statement_start(header.start));
        let (scope, head, span) = match self.covers {
            Covers::NextItem => (Scope::Item, outline.line_from(outline.item_start(self.carrier.end)), None),
            Covers::Enclosing => match enclosing() {
                Some(start) => (Scope::Item, outline.line_from(outline.item_start(start)), None),
                None => (Scope::File, 0..0, None),
            },
            Covers::Test(title, end) => {
                (Scope::Item, title.start..title.end.min(outline.line(title.start).end), Some(title.start..end))
            }
            Covers::Line => (Scope::Line, outline.trim(outline.line(self.carrier.start)), None),
            Covers::File => (Scope::File, 0..0, None),
        };
        let is_inner = self.chain.start > self.carrier.start + "#![".len();
        Suppression {
            tool: self.tool,
            category: self.category,
            rules: self.rules,
            scope,
            reason: self.reason,
            directive: if is_inner { self.chain } else { self.carrier.clone() },
            carrier: self.carrier,
            head,
            span,
            since: 1,
            in_place_of: &[],
            window: if self.is_attribute { Window::Attribute } else { Window::Call },
        }
    }
}
