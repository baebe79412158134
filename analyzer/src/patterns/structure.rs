//! A structural pattern, such as `console.log($$$)`, in ast-grep's notation.
//!
//! Parsing a file takes milliseconds. So the pattern's longest word is found by its bytes, confirmed by the tokens
//! beside it, and only the statement around it is parsed.

use std::ops::Range;
use std::sync::{Arc, Mutex, PoisonError};

use ast_grep_core::tree_sitter::StrDoc;
use ast_grep_core::{AstGrep, Language as _, Node, Pattern};
use hooks_languages::{Frame, LANGUAGES, Language, Outline, Source};
use memchr::memmem::{self, Finder};

use super::dialect::{Grammar, MANY, ONE, is_name_byte};
use super::difference::{folded, whole_lines, within_reach};
use super::window::Layout;
use super::{Difference, Search};

/// A window that does not parse is widened this many times, and to this size. After that, partial trees must do.
const MAX_WIDENINGS: usize = 3;
const MAX_WIDENED_BYTES: usize = 4096;
/// A string that opens with one of these may have lines that are indented less than its statement.
const LONG_QUOTES: &[&str] = &["`", "\"\"\"", "'''", "<<"];
/// These are PHP's own, and no metavariables.
const SUPERGLOBALS: &[&str] =
    &["GLOBALS", "_GET", "_POST", "_REQUEST", "_SERVER", "_COOKIE", "_SESSION", "_FILES", "_ENV"];

type Tree = AstGrep<StrDoc<Grammar>>;

pub struct Structure {
    /// With identifiers in place of the metavariables.
    text: String,
    /// Empty means every language that can parse the pattern.
    languages: Vec<&'static Language>,
    anchor: Anchor,
    /// Whether what stands in a block can make no difference to a match around that block.
    is_flat: bool,
    /// The pattern's words, in lower case.
    words: Vec<Finder<'static>>,
    compiled: Mutex<Vec<(Grammar, Arc<[Pattern]>)>>,
}

/// A token that every match holds.
struct Anchor {
    token: String,
    /// The token before it, or nothing where a metavariable stands.
    before: String,
    /// The tokens from it to the next metavariable.
    after: Vec<String>,
    /// How many brackets of the pattern are open around it.
    depth: usize,
}

/// A window of a file, less the bodies that a pattern cannot look into.
#[derive(Default)]
struct Searched {
    window: Range<usize>,
    holes: Vec<Range<usize>>,
}

impl Structure {
    pub fn new(pattern: &str, languages: Vec<&'static Language>) -> Result<Self, String> {
        let text = name_metavariables(pattern.trim());
        let tokens = tokens(&text);
        let anchor = Anchor::among(&tokens).ok_or_else(|| format!("`{pattern}` holds nothing but metavariables"))?;
        let is_repeated =
            |token: &&str| token.starts_with(ONE) && tokens.iter().filter(|other| *other == token).count() > 1;
        let is_flat =
            !["{", "\n", ": ", " do"].iter().any(|block| text.contains(block)) && !tokens.iter().any(is_repeated);
        let mut words: Vec<_> = tokens.into_iter().filter(|token| is_literal_word(token) && token.len() > 1).collect();
        words.sort_by_key(|word| std::cmp::Reverse(word.len()));
        let words = words.into_iter().map(|word| folded(word.as_bytes())).collect();
        Ok(Self { text, languages, anchor, is_flat, words, compiled: Mutex::default() })
    }

    /// Whether the pattern is one piece of code in some language that it is meant for.
    pub fn parses(&self) -> bool {
        let languages = if self.languages.is_empty() { LANGUAGES } else { &self.languages };
        let parses_as =
            |language: &Language, path| !self.patterns(language, &Grammar(language.grammar(path))).is_empty();
        languages.iter().any(|language| parses_as(language, "") || parses_as(language, ".tsx"))
    }

    /// The reference for the windowed search: every match in a parse of the whole file.
    #[cfg(test)]
    pub(super) fn find_in_whole(&self, source: &Source) -> Vec<Range<usize>> {
        let Some((language, tree)) = source.language().zip(source.tree()) else { return Vec::new() };
        let lang = Grammar(tree.language().clone());
        let patterns = self.patterns(language, &lang);
        matches(&AstGrep::doc(StrDoc { src: source.code().to_owned(), lang, tree: tree.clone() }), &patterns)
    }

    fn window(&self, layout: &Layout, hit: usize) -> Range<usize> {
        (0..self.anchor.depth).fold(layout.statement(hit), |window, _| layout.parent(&window).unwrap_or(window))
    }

    /// Whether `hit` is in a comment or a plain string, and the pattern is about neither.
    fn is_only_mentioned(&self, outline: Outline, hit: usize) -> bool {
        let has_no_code = |literal: Range<usize>| !outline.text[literal.start..hit].contains(['{', '\\', '<']);
        (outline.comment_at(hit).is_some() || outline.literal_at(hit).is_some_and(has_no_code))
            && !self.text.contains(['"', '\'', '`', '/', '#', '<'])
    }

    fn patterns(&self, language: &Language, grammar: &Grammar) -> Arc<[Pattern]> {
        let mut compiled = self.compiled.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some((_, patterns)) = compiled.iter().find(|(known, _)| known == grammar) {
            return Arc::clone(patterns);
        }
        let mut spellings = vec![self.text.clone()];
        if language.name == "php" {
            spellings.push(self.text.replace(ONE, &format!("${ONE}")));
        }
        let frames = &language.frames;
        let mut readings = frames.statement.iter().chain(frames.element).filter_map(|frame| {
            spellings.iter().find_map(|text| ["", ";"].iter().find_map(|end| compile(text, end, *frame, grammar)))
        });
        // A declaration is another kind of node in a class than in a function, and either is meant.
        let wanted = if self.text.ends_with('}') { frames.statement.len() } else { 1 };
        let patterns: Arc<[Pattern]> = readings.by_ref().take(wanted).collect();
        compiled.push((grammar.clone(), Arc::clone(&patterns)));
        patterns
    }
}

impl Search for Structure {
    fn is_likely(&self, source: &Source, difference: &Difference) -> bool {
        let is_meant = |language| self.languages.is_empty() || self.languages.contains(&language);
        source.language().is_some_and(is_meant)
            && !difference.is_empty()
            && self.words.iter().all(|word| difference.is_near(source.code(), word))
    }

    fn find(&self, source: &Source, changed: &Range<usize>, enough: usize) -> Vec<Range<usize>> {
        let Some((language, grammar)) = source.language().zip(source.grammar().map(Grammar)) else { return Vec::new() };
        let text = source.code();
        let (near, changed) = (within_reach(text, changed), whole_lines(text, changed.clone()));
        let touches = |range: &Range<usize>| range.start < changed.end && changed.start < range.end;
        let hits = memmem::find_iter(&text.as_bytes()[near.clone()], &self.anchor.token).map(|at| near.start + at);
        let hits: Vec<_> = hits.filter(|hit| self.anchor.stands_at(text, *hit)).collect();
        // A wider window must find no more than a narrow one would, or the two versions of a file could disagree.
        let hits_in = |range: &Range<usize>| [range.start, range.end].map(|at| hits.partition_point(|hit| *hit < at));
        let counts = |range: &Range<usize>| touches(range) && matches!(hits_in(range), [first, end] if first < end);
        let (mut found, mut searched) = (Vec::new(), Searched::default());
        for &hit in &hits {
            if found.len() >= enough {
                break;
            }
            if searched.holds(hit) {
                continue;
            }
            // Most hits beside a change are ruled out here, before the file is skimmed.
            if !changed.contains(&hit) {
                let rough = self.window(&Layout { text, outline: None }, hit);
                if !touches(&rough) && !LONG_QUOTES.iter().any(|quote| text[rough.clone()].contains(quote)) {
                    searched = Searched { window: rough, ..Searched::default() };
                    continue;
                }
            }
            let (layout, patterns) = (Layout { text, outline: source.outline() }, self.patterns(language, &grammar));
            if patterns.is_empty() || layout.outline.is_some_and(|outline| self.is_only_mentioned(outline, hit)) {
                continue;
            }
            let windows = std::iter::successors(Some(self.window(&layout, hit)), |window| layout.parent(window));
            let mut best = Vec::new();
            for (widenings, window) in windows.enumerate().take(1 + MAX_WIDENINGS) {
                let holes = if self.is_flat { layout.bodies_apart_from(hit, &window) } else { Vec::new() };
                if widenings > 0 && window.len() - holes.iter().map(Range::len).sum::<usize>() > MAX_WIDENED_BYTES {
                    break;
                }
                let part = Searched { window, holes };
                let (ranges, has_parsed) = part.search(&layout, language, &grammar, &patterns);
                if widenings == 0 || has_parsed || ranges.iter().any(|range| range.contains(&hit)) {
                    (best, searched) = (ranges, part);
                }
                if has_parsed {
                    break;
                }
            }
            found.extend(best.into_iter().filter(counts));
        }
        found.sort_by_key(|range| (range.start, range.end));
        // Two partial trees may disagree on where one match ends.
        found.dedup_by(|later, earlier| later.start == earlier.start && hits_in(later) == hits_in(earlier));
        found
    }

    fn essence<'a>(&self, _: &'a str) -> &'a str {
        ""
    }
}

impl Anchor {
    /// The longest of the words that stand in the fewest brackets or, failing words, a sign.
    fn among(tokens: &[&str]) -> Option<Self> {
        let depths = tokens.iter().scan(0_usize, |depth, token| {
            *depth = depth.saturating_sub(usize::from(")]}".contains(token)));
            let own = *depth;
            *depth += usize::from("([{".contains(token));
            Some(own)
        });
        let literals = tokens.iter().zip(depths).enumerate().filter(|(_, (token, _))| !is_metavariable(token));
        let (index, (token, depth)) = literals
            .max_by_key(|(_, (token, depth))| (is_literal_word(token), std::cmp::Reverse(*depth), token.len()))?;
        let is_literal = |token: &&&str| !is_metavariable(token);
        let before = tokens[..index].last().filter(is_literal).map(|token| (*token).to_owned()).unwrap_or_default();
        let after = tokens[index + 1..].iter().take_while(is_literal).map(|token| (*token).to_owned()).collect();
        Some(Self { token: (*token).to_owned(), before, after, depth })
    }

    fn stands_at(&self, text: &str, offset: usize) -> bool {
        let (before, after) = (&text[..offset], &text[offset + self.token.len()..]);
        let is_whole = !is_literal_word(&self.token) || !before.ends_with(is_word) && !after.starts_with(is_word);
        is_whole && self.follows(before.trim_end()) && self.precedes(after)
    }

    /// A comment may stand between two tokens, and then only the parser can tell.
    fn follows(&self, before: &str) -> bool {
        let line = before[before.floor_char_boundary(before.len().saturating_sub(200))..].rsplit('\n').next();
        before.ends_with(&self.before)
            || before.ends_with(['/', '\\'])
            || line.is_some_and(|line| line.contains("//") || line.contains('#'))
    }

    /// ast-grep lets code have a trailing comma or semicolon that the pattern lacks, and `$$$` may stand for nothing.
    fn precedes(&self, mut rest: &str) -> bool {
        for token in &self.after {
            rest = rest.trim_start();
            match rest.strip_prefix(token) {
                Some(after) => rest = after,
                None => return rest.starts_with(['/', '#', '\\', ',', ';']) || token == ",",
            }
        }
        true
    }
}

impl Searched {
    fn holds(&self, offset: usize) -> bool {
        let next = self.holes.get(self.holes.partition_point(|hole| hole.end <= offset));
        self.window.contains(&offset) && next.is_none_or(|hole| offset < hole.start)
    }

    /// The matches in it, and whether it parses alone. If not, they are those of the best partial tree.
    fn search(
        &self,
        layout: &Layout,
        language: &Language,
        grammar: &Grammar,
        patterns: &[Pattern],
    ) -> (Vec<Range<usize>>, bool) {
        // What stands in each hole is on one line and far shorter, so offsets are mapped back by a table of shifts.
        let filling = if language.name == "python" { "..." } else { "" };
        let (mut code, mut shifts) = (String::new(), Vec::new());
        let starts = [self.window.start].into_iter().chain(self.holes.iter().map(|hole| hole.end));
        for (start, end) in starts.zip(self.holes.iter().map(|hole| hole.start).chain([self.window.end])) {
            code.push_str(if shifts.is_empty() { "" } else { filling });
            shifts.push((code.len(), start));
            code.push_str(&layout.text[start..end]);
        }
        let in_file = |offset: usize| {
            let (in_code, start) = shifts[shifts.partition_point(|(in_code, _)| *in_code <= offset) - 1];
            start + offset - in_code
        };
        let frames = &language.frames;
        let frames = if layout.is_element(&self.window) { frames.element } else { frames.statement };
        let mut found = Vec::new();
        for (opening, closing) in frames {
            let Some(tree) = parse(format!("{opening}{code}{closing}"), grammar) else { continue };
            let mut ranges = matches(&tree, patterns);
            ranges.retain(|range| range.start >= opening.len() && range.end <= opening.len() + code.len());
            let ranges = ranges.iter().map(|at| in_file(at.start - opening.len())..in_file(at.end - opening.len()));
            if !tree.root().get_inner_node().has_error() {
                return (ranges.collect(), true);
            }
            if ranges.len() > found.len() {
                found = ranges.collect();
            }
        }
        (found, false)
    }
}

fn matches(tree: &Tree, patterns: &[Pattern]) -> Vec<Range<usize>> {
    let root = tree.root();
    patterns.iter().flat_map(|pattern| root.find_all(pattern)).map(|found| found.range()).collect()
}

fn parse(src: String, grammar: &Grammar) -> Option<Tree> {
    let tree = hooks_languages::parse(&grammar.0, &src)?;
    Some(AstGrep::doc(StrDoc { src, lang: grammar.clone(), tree }))
}

/// The pattern that `text` is within a frame, if it is one node there.
fn compile(text: &str, end: &str, (opening, closing): Frame, grammar: &Grammar) -> Option<Pattern> {
    let tree = parse(format!("{opening}{text}{end}{closing}"), grammar)?;
    // A metavariable may stand where the grammar allows no identifier, or for statements, which would end in `;`.
    let is_faulty = |node: Node<StrDoc<Grammar>>| {
        node.is_error() && grammar.extract_meta_var(&node.text()).is_none() || node.is_missing() && node.kind() != ";"
    };
    let root = tree.root();
    if root.dfs().any(is_faulty) {
        return None;
    }
    let span = opening.len()..opening.len() + text.len();
    let node = root.dfs().skip(1).filter(|node| node.range() == span).last()?;
    Some(Pattern::from(node))
}

fn name_metavariables(pattern: &str) -> String {
    let mut text = String::new();
    let mut rest = pattern;
    while let Some((before, after)) = rest.split_once('$') {
        let (prefix, after) = after.strip_prefix("$$").map_or((ONE, after), |after| (MANY, after));
        let name = &after[..after.find(|letter| !is_word(letter)).unwrap_or(after.len())];
        let is_name = name.bytes().all(is_name_byte) && !name.starts_with(|first: char| first.is_ascii_digit());
        let is_metavariable = is_name && (prefix == MANY || !name.is_empty() && !SUPERGLOBALS.contains(&name));
        text.push_str(before);
        text.push_str(match prefix {
            _ if is_metavariable => prefix,
            MANY => "$$$",
            _ => "$",
        });
        rest = after;
    }
    text + rest
}

/// Words and single signs.
fn tokens(text: &str) -> Vec<&str> {
    let pieces = text
        .split_inclusive(|letter| !is_word(letter))
        .flat_map(|piece| <[&str; 2]>::from(piece.split_at(piece.trim_end_matches(|letter| !is_word(letter)).len())));
    pieces.filter(|token| !token.trim().is_empty()).collect()
}

fn is_word(letter: char) -> bool {
    letter.is_alphanumeric() || letter == '_'
}

fn is_metavariable(token: &str) -> bool {
    token.starts_with(ONE) || token.starts_with(MANY)
}

fn is_literal_word(token: &str) -> bool {
    token.starts_with(is_word) && !is_metavariable(token)
}
