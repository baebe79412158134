//! A suppression in words that an agent or a person can act on.

use hooks_languages::suppression::Reason;
use hooks_languages::{Category, Outline, Position, Scope, Source, Suppression};

use crate::{Change, Excerpt, Finding, Level, SuppressionFacts};

const MAX_QUOTED_CHARACTERS: usize = 120;
/// In a comment, a word of this length with a digit in it may be the secret itself.
const SECRET_LENGTH: usize = 12;

pub(super) fn finding(
    level: Level,
    change: &Change,
    source: &Source,
    suppression: &Suppression,
    reason: Option<Reason>,
) -> Finding {
    let is_sensitive = is_beside_secret(source, suppression);
    let conceal = |text: &str| if is_sensitive { mask_long_words(text, suppression) } else { text.to_owned() };
    let reason = reason.map(|reason| conceal(&reason.text));
    let directive = conceal(&quote(&source.code()[suppression.directive.clone()]));
    let mut message = format!("`{directive}` {}.", effect(suppression));
    if let Some(reason) = reason.as_ref().filter(|reason| level == Level::Ask && !directive.contains(*reason)) {
        message.push_str(&format!(" Its reason: {}", quote(reason)));
    }
    let excerpt = source.outline().map(|outline| {
        let line = outline.line(suppression.directive.start);
        let highlight = suppression.directive.start - line.start..suppression.directive.end.min(line.end) - line.start;
        Excerpt {
            line: if is_sensitive { conceal(&mask_literals(outline, line)) } else { outline.text[line].to_owned() },
            highlight,
        }
    });
    let facts = SuppressionFacts {
        language: source.language().map_or("", |language| language.name),
        tool: suppression.tool.name,
        rules: suppression.rules.clone(),
        scope: suppression.scope.name(),
        reason,
        category: suppression.category.name(),
    };
    let advice = match suppression.category {
        Category::TestFocus => "Take the focus off, and pick tests on the runner's command line.",
        _ => suppression.tool.advice,
    };
    let finding = Finding::new(level, &change.place.path, source.position(suppression.carrier.start), message);
    Finding { excerpt, suppression: Some(facts), ..finding.help(advice) }
}

pub(super) fn header(change: &Change, source: &Source, at: usize) -> Finding {
    let message = "This marks the file as generated, so linters and this guard would no longer look at it.";
    Finding::new(Level::Ask, &change.place.path, source.position(at), message)
        .help("If a generator makes this file, run the generator. Otherwise leave the header out.")
}

pub(super) fn fault(change: &Change, fault: &str) -> Finding {
    Finding::new(
        Level::Ask,
        &change.place.path,
        Position::START,
        format!("This file cannot be checked for suppressions: {fault}."),
    )
}

fn effect(suppression: &Suppression) -> String {
    let place = match suppression.scope {
        Scope::Line => "on one line",
        Scope::Item => "in one item",
        Scope::Region => "in a region",
        Scope::File => "in the whole file",
    };
    let tests = if suppression.scope == Scope::File { "every test in the file" } else { "a test" };
    let tool = suppression.tool.name;
    match suppression.category {
        Category::TestSkip => format!("skips {tests}"),
        Category::TestConditional => format!("skips {tests} under some conditions"),
        Category::TestFocus => "focuses a test, so that the others do not run".to_owned(),
        Category::Coverage => format!("hides code from coverage ({tool}) {place}"),
        Category::Format => format!("switches the formatter ({tool}) off {place}"),
        _ if suppression.rules.is_empty() => format!("silences everything that {tool} reports {place}"),
        _ => format!("silences {} ({tool}) {place}", quote(&suppression.rules.join(", "))),
    }
}

/// One line of moderate length, with no control characters.
fn quote(text: &str) -> String {
    // A skipped test's body says nothing of the skip.
    let (head, has_body) = match text.split_once("{\n") {
        Some((head, _)) => (head, true),
        None => (text, false),
    };
    let mut characters = head
        .split_whitespace()
        .flat_map(|word| " ".chars().chain(word.chars()))
        .skip(1)
        .filter(|character| !character.is_control());
    let mut quoted: String = characters.by_ref().take(MAX_QUOTED_CHARACTERS).collect();
    if has_body || characters.next().is_some() {
        quoted.push_str(" ...");
    }
    quoted
}

/// A line that excuses a secret holds one, whichever of its suppressions is being shown.
fn is_beside_secret(source: &Source, suppression: &Suppression) -> bool {
    const PASSWORD_RULES: [&str; 3] = ["S105", "S106", "S107"];
    let (candidates, Some(outline)) = (source.candidates(), source.outline()) else { return false };
    let line = outline.line(suppression.directive.start);
    let index = candidates.partition_point(|other| other.carrier.start < suppression.carrier.start);
    candidates[index.saturating_sub(4)..].iter().take(9).any(|other| {
        let is_about_secrets = other.category == Category::Security
            || other.rules.iter().any(|rule| PASSWORD_RULES.contains(&&**rule) || rule == "gosec");
        is_about_secrets
            && (line.contains(&other.directive.start) || line.contains(&other.head.start) && !other.head.is_empty())
    })
}

/// Keeps every byte's offset, so that the highlight still fits.
fn mask_literals(outline: Outline, line: std::ops::Range<usize>) -> String {
    let is_hidden = |at: usize, character: char| {
        !"\"'`".contains(character) && outline.literal_at(at).is_some() && outline.comment_at(at).is_none()
    };
    let mut masked = String::with_capacity(line.len());
    for (offset, character) in outline.text[line.clone()].char_indices() {
        if is_hidden(line.start + offset, character) {
            masked.extend(std::iter::repeat_n('*', character.len_utf8()));
        } else {
            masked.push(character);
        }
    }
    masked
}

fn mask_long_words(text: &str, suppression: &Suppression) -> String {
    let mask = |piece: &str| {
        let word = piece.trim_end_matches(|character: char| !character.is_ascii_alphanumeric());
        let is_rule = suppression.rules.iter().any(|rule| rule.contains(word));
        let is_secret =
            word.len() >= SECRET_LENGTH && word.contains(|character: char| character.is_ascii_digit()) && !is_rule;
        if is_secret { "*".repeat(word.len()) + &piece[word.len()..] } else { piece.to_owned() }
    };
    text.split_inclusive(|character: char| !character.is_ascii_alphanumeric() && !"_-+/".contains(character))
        .map(mask)
        .collect()
}
