//! A structural pattern, such as `console.log($$$)`, in ast-grep's notation.
//!
//! Parsing a file takes milliseconds. So the pattern's longest word is found by its bytes, confirmed by the tokens
//! beside it, and only the statement around it is parsed.

use std::ops::Range;
use std::sync::{Arc, Mutex, PoisonError};

use ast_grep_core::tree_sitter::StrDoc;
use ast_grep_core::{AstGrep, Language as _, Node, Pattern};
use hooks_languages::{LANGUAGES, Language, Source};
use memchr::memmem::{self, Finder};

use super::dialect::{Frame, Grammar, MANY, ONE, frames, is_name_byte};
use super::difference::{folded, within_reach};
use super::window::Layout;
use super::{Difference, Search};

/// A window that does not parse is widened this many times, and then the whole file is parsed.
const MAX_WIDENINGS: usize = 3;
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
    /// The pattern's words, in lower case.
    words: Vec<Finder<'static>>,
    compiled: Mutex<Vec<(Grammar, Arc<[Pattern]>)>>,
}

/// A token that every match holds.
struct Anchor {
    token: String,
    /// The tokens beside it, or nothing where a metavariable stands.
    before: String,
    after: String,
    /// How many brackets of the pattern are open around it.
    depth: usize,
}

impl Structure {
    pub fn new(pattern: &str, languages: Vec<&'static Language>) -> Result<Self, String> {
        let text = name_metavariables(pattern.trim());
        let tokens = tokens(&text);
        let anchor = Anchor::among(&tokens).ok_or_else(|| format!("`{pattern}` holds nothing but metavariables"))?;
        let mut words: Vec<_> = tokens.into_iter().filter(|token| is_literal_word(token) && token.len() > 1).collect();
        words.sort_by_key(|word| std::cmp::Reverse(word.len()));
        let words = words.into_iter().map(|word| folded(word.as_bytes())).collect();
        Ok(Self { text, languages, anchor, words, compiled: Mutex::default() })
    }

    /// Whether the pattern is one piece of code in some language that it is meant for.
    pub fn parses(&self) -> bool {
        let languages = if self.languages.is_empty() { &LANGUAGES[..] } else { &self.languages };
        let parses_as =
            |language: &Language, path| !self.patterns(language, &Grammar(language.grammar(path))).is_empty();
        languages.iter().any(|language| parses_as(language, "") || parses_as(language, ".tsx"))
    }

    /// The reference for the windowed search: every match in a parse of the whole file.
    pub fn find_in_whole(&self, source: &Source) -> Vec<Range<usize>> {
        let Some((language, tree)) = source.language().zip(source.tree()) else { return Vec::new() };
        let lang = Grammar(language.grammar(source.path()));
        let patterns = self.patterns(language, &lang);
        matches(&AstGrep::doc(StrDoc { src: source.code().to_owned(), lang, tree: tree.clone() }), &patterns)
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
        let frames = frames(language);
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
        !difference.is_empty()
            && self.words.iter().all(|word| difference.is_near(word))
            && source.language().is_some_and(is_meant)
    }

    fn find(&self, source: &Source, changed: &Range<usize>, enough: usize) -> Vec<Range<usize>> {
        let Some(language) = source.language() else { return Vec::new() };
        let (text, layout, near) = (source.code(), Layout { source }, within_reach(source.code(), changed));
        let touches = |range: &Range<usize>| range.start <= changed.end && changed.start <= range.end;
        let grammar = Grammar(language.grammar(source.path()));
        let (mut found, mut searched_to) = (Vec::new(), 0);
        for hit in memmem::find_iter(&text.as_bytes()[near.clone()], &self.anchor.token).map(|at| near.start + at) {
            if found.len() >= enough {
                break;
            }
            if hit < searched_to || !self.anchor.stands_at(text, hit) {
                continue;
            }
            let widen = |window: &Range<usize>| layout.parent(window);
            let mut window = layout.statement(hit);
            for _ in 0..self.anchor.depth {
                window = widen(&window).unwrap_or(window);
            }
            searched_to = window.end;
            if !touches(&window) {
                continue;
            }
            let patterns = self.patterns(language, &grammar);
            if patterns.is_empty() {
                break;
            }
            let mut windows = std::iter::successors(Some(window), widen).take(1 + MAX_WIDENINGS);
            let Some((end, ranges)) =
                windows.find_map(|window| Some((window.end, search(&layout, window, language, &grammar, &patterns)?)))
            else {
                found = self.find_in_whole(source);
                break;
            };
            searched_to = end;
            found.extend(ranges);
        }
        found.sort_by_key(|range| (range.start, range.end));
        found.dedup();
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
        // ast-grep lets code have signs that the pattern lacks, such as a trailing comma, but not these.
        let neighbour = |index: Option<usize>| {
            let token = index.and_then(|index| tokens.get(index)).copied().unwrap_or_default();
            if is_literal_word(token) || [".", "(", "!"].contains(&token) { token.to_owned() } else { String::new() }
        };
        let (before, after) = (neighbour(index.checked_sub(1)), neighbour(Some(index + 1)));
        Some(Self { token: (*token).to_owned(), before, after, depth })
    }

    fn stands_at(&self, text: &str, offset: usize) -> bool {
        let (before, after) = (&text[..offset], &text[offset + self.token.len()..]);
        let is_whole = !is_literal_word(&self.token) || !before.ends_with(is_word) && !after.starts_with(is_word);
        // A comment may stand between two tokens, and then only the parser can tell.
        let (near_before, near_after) = (before.trim_end(), after.trim_start());
        let follows = near_before.ends_with(&self.before)
            || near_before.ends_with("*/")
            || before[near_before.len()..].contains('\n');
        is_whole && follows && (near_after.starts_with(&self.after) || near_after.starts_with(['/', '#', '\\']))
    }
}

/// The matches in `window`, if it parses alone.
fn search(
    layout: &Layout,
    window: Range<usize>,
    language: &Language,
    grammar: &Grammar,
    patterns: &[Pattern],
) -> Option<Vec<Range<usize>>> {
    let (frames, code) = (frames(language), &layout.source.code()[window.clone()]);
    let frames = if layout.is_element(&window) { frames.element } else { frames.statement };
    frames.iter().find_map(|(opening, closing)| {
        let tree = parse(format!("{opening}{code}{closing}"), grammar)?;
        if tree.root().get_inner_node().has_error() {
            return None;
        }
        let mut ranges = matches(&tree, patterns);
        ranges.retain(|range| range.start >= opening.len() && range.end <= opening.len() + code.len());
        let in_file = |offset: usize| offset - opening.len() + window.start;
        Some(ranges.into_iter().map(|range| in_file(range.start)..in_file(range.end)).collect())
    })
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
