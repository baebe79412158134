//! Provider keys and private keys, known by their shape.

use std::hash::BuildHasher;
use std::ops::{Range, RangeInclusive};
use std::sync::LazyLock;

use aho_corasick::{AhoCorasick, MatchKind};
use hooks_languages::Position;
use rustc_hash::{FxBuildHasher, FxHashMap, FxHashSet};

use crate::{Change, ChangeSet, FileRule, Finding, Level};

const CONCEALED: &str = "\u{FDD0}secret:";

struct Shape {
    name: &'static str,
    prefixes: &'static [&'static str],
    /// What the body may hold besides letters and digits.
    marks: &'static str,
    length: RangeInclusive<usize>,
}

const fn shape(
    name: &'static str,
    prefixes: &'static [&'static str],
    marks: &'static str,
    length: RangeInclusive<usize>,
) -> Shape {
    Shape { name, prefixes, marks, length }
}

const PRIVATE_KEY: &str = "a private key";
const AWS: &str = "an AWS access key";
const SHAPES: &[Shape] = &[
    shape(PRIVATE_KEY, &["PRIVATE KEY-----", "PRIVATE KEY BLOCK-----"], "", 0..=0),
    shape(AWS, &["AKIA", "ASIA"], "", 16..=16),
    shape("a GitHub token", &["ghp_", "gho_", "ghu_", "ghs_", "ghr_"], "", 36..=255),
    shape("a GitHub token", &["github_pat_"], "_", 60..=255),
    shape("a GitLab token", &["glpat-"], "_-", 20..=255),
    shape("a Stripe live key", &["sk_live_", "rk_live_"], "", 24..=255),
    shape("a Slack token", &["xoxb-", "xoxp-", "xoxa-", "xoxs-", "xapp-"], "-", 24..=255),
    shape("a Slack webhook", &["hooks.slack.com/services/"], "/", 43..=60),
    shape("an Anthropic key", &["sk-ant-"], "_-", 40..=255),
    shape("an OpenAI key", &["sk-proj-", "sk-svcacct-", "sk-admin-"], "_-", 40..=255),
    shape("an OpenAI key", &["sk-"], "", 48..=48),
    shape("a Google API key", &["AIza"], "_-", 35..=35),
    shape("a Google client secret", &["GOCSPX-"], "_-", 28..=28),
    shape("an npm token", &["npm_"], "", 36..=36),
    shape("a PyPI token", &["pypi-AgE"], "_-", 50..=1000),
    shape("a RubyGems key", &["rubygems_"], "", 48..=48),
    shape("a Hugging Face token", &["hf_"], "", 34..=34),
    shape("a SendGrid key", &["SG."], "_-.", 66..=66),
    shape("a DigitalOcean token", &["dop_v1_"], "", 64..=64),
    shape("a Shopify token", &["shpat_", "shpss_"], "", 32..=32),
    shape("an age key", &["AGE-SECRET-KEY-1"], "", 58..=58),
];

/// The ends of keys that their providers print in documentation, without the word "example".
const DOCUMENTED: &[&str] =
    &["16C7e42F292c6912E7710c838347Ae178B4a", "4eC39HqLyjWDarjtT1zdp7dc", "DaGmWKa4JsXZ-HjGw7ISLn_3namBGewQe"];

static PREFIXES: LazyLock<Option<AhoCorasick>> = LazyLock::new(|| {
    let prefixes = SHAPES.iter().flat_map(|shape| shape.prefixes);
    AhoCorasick::builder().match_kind(MatchKind::LeftmostLongest).build(prefixes).ok()
});

pub struct Secret {
    /// Such as "a GitHub token".
    pub name: &'static str,
    pub range: Range<usize>,
}

/// Refuses keys that the file did not hold before.
pub struct HardcodedSecrets;

impl FileRule for HardcodedSecrets {
    fn check(&self, changes: &[&Change], _set: &ChangeSet) -> Vec<Finding> {
        let mut findings = Vec::new();
        for change in changes {
            let Some(text) = change.after.source().map(|source| source.text()) else { continue };
            let mut secrets = find(text).peekable();
            let before = secrets.peek().and_then(|_| change.before().source()).map_or("", |source| source.text());
            let mut known: FxHashSet<u64> = find(before).map(|secret| fingerprint(&before[secret.range])).collect();
            let (mut line, mut counted) = (1, 0);
            for secret in secrets.filter(|secret| known.insert(fingerprint(&text[secret.range.clone()]))) {
                line += text[counted..secret.range.start].matches('\n').count();
                counted = secret.range.start;
                let message =
                    format!("This adds {}. Whoever can read the file or its history could use it.", secret.name);
                let help =
                    "Read it from an environment variable or a secret store. A test can build a fake one at run time.";
                findings.push(Finding::new(Level::Deny, &change.place.path, Position::line(line), message).help(help));
            }
        }
        findings
    }
}

/// The secrets in a text, in order and without overlap.
pub fn find(text: &str) -> impl Iterator<Item = Secret> {
    let mut end = 0;
    PREFIXES.iter().flat_map(move |prefixes| prefixes.find_iter(text)).filter_map(move |hit| {
        let mut shapes = SHAPES.iter().flat_map(|shape| shape.prefixes.iter().map(move |_| shape));
        let shape = shapes.nth(hit.pattern().as_usize()).filter(|_| hit.start() >= end)?;
        let range =
            if shape.name == PRIVATE_KEY { key_body(text, hit.end()) } else { token(text, hit.range(), shape) }?;
        end = range.end;
        Some(Secret { name: shape.name, range })
    })
}

/// Replaces each secret with a name for it, so that the text can be stored.
pub fn conceal(text: &str) -> String {
    let (mut concealed, mut start) = (String::with_capacity(text.len()), 0);
    for Secret { range, .. } in find(text) {
        concealed.extend([
            &text[start..range.start],
            CONCEALED,
            &format!("{:016x}", fingerprint(&text[range.clone()])),
        ]);
        start = range.end;
    }
    concealed + &text[start..]
}

/// Puts back the concealed secrets that `other` also holds.
pub fn reveal(concealed: String, other: &str) -> String {
    if !concealed.contains(CONCEALED) {
        return concealed;
    }
    let secrets: FxHashMap<String, &str> = find(other)
        .map(|secret| &other[secret.range])
        .map(|secret| (format!("{:016x}", fingerprint(secret)), secret))
        .collect();
    let mut parts = concealed.split(CONCEALED);
    let first = parts.next().unwrap_or_default();
    let rest = parts.flat_map(|part| {
        let (name, after) = part.split_at_checked(16).unwrap_or(("", part));
        [secrets.get(name).copied().unwrap_or(name), after]
    });
    [first].into_iter().chain(rest).collect()
}

/// The same for a key that is only indented or wrapped anew.
fn fingerprint(secret: &str) -> u64 {
    FxBuildHasher.hash_one(secret.replace("\\n", "").replace(|character: char| !character.is_ascii_alphanumeric(), ""))
}

fn token(text: &str, prefix: Range<usize>, shape: &Shape) -> Option<Range<usize>> {
    let before = &text[..prefix.start];
    let is_inside_word = before.ends_with(|last: char| last.is_ascii_alphanumeric()) && !before.ends_with("\\n");
    let is_body = |byte: &u8| byte.is_ascii_alphanumeric() || shape.marks.as_bytes().contains(byte);
    let length = text[prefix.end..].bytes().take(shape.length.end() + 1).take_while(is_body).count();
    let body = &text[prefix.end..prefix.end + length];
    let is_real = !is_inside_word
        && shape.length.contains(&length)
        && !is_placeholder(body)
        && (shape.name != AWS || !body.contains(|letter: char| letter.is_ascii_lowercase()));
    is_real.then_some(prefix.start..prefix.end + length)
}

fn is_placeholder(body: &str) -> bool {
    let lower = body.to_ascii_lowercase();
    ["example", "placeholder", "redacted", "your_", "your-", "xxxxxxxxxxxx", "000000000000"]
        .iter()
        .any(|word| lower.contains(word))
        || DOCUMENTED.iter().any(|end| body.ends_with(end))
}

/// The encoded lines after a `BEGIN` line. Code that only names the line has none.
fn key_body(text: &str, header_end: usize) -> Option<Range<usize>> {
    let near = |range: Range<usize>| &text[text.floor_char_boundary(range.start)..text.floor_char_boundary(range.end)];
    let header = near(header_end.saturating_sub(48)..header_end).trim_end_matches('-');
    header.rsplit("-----").next().filter(|words| words.starts_with("BEGIN"))?;
    let is_encoded = |byte: &u8| byte.is_ascii_alphanumeric() || b"+/=".contains(byte);
    let mut body: Option<Range<usize>> = None;
    let mut at = header_end;
    loop {
        // Between the lines stand line ends, and the quotes of whatever language holds them.
        let rest = &text[at..];
        let run = rest.bytes().take_while(is_encoded).count();
        at += if rest.starts_with("\\n") || rest.starts_with("\\r") {
            2
        } else if rest.starts_with(|first: char| first.is_ascii_whitespace() || "\"'`,.#*\\".contains(first))
            || (run > 0 && run < 3 && rest.starts_with(['+', '/']))
        {
            1
        } else if body.is_none()
            && ["Proc-Type:", "DEK-Info:", "Version:", "Comment:"].iter().any(|field| rest.starts_with(field))
        {
            near(at..at + 100).find(['\n', '\\'])?
        } else if run >= 40
            || (run >= 12 && (rest.starts_with("MI") || rest.starts_with("b3Bl")))
            || (run > 0 && body.is_some())
        {
            body = Some(body.map_or(at, |body| body.start)..at + run);
            run
        } else {
            return body.filter(|body| !is_placeholder(near(body.start..body.end.min(body.start + 40))));
        };
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn random(length: usize) -> String {
        let mut random = fastrand::Rng::with_seed(7);
        (0..length).map(|_| random.alphanumeric().to_ascii_uppercase()).collect()
    }

    fn names(text: &str) -> Vec<&'static str> {
        find(text).map(|secret| secret.name).collect()
    }

    #[test]
    fn every_shape_is_found_and_its_near_misses_are_not() {
        for shape in &SHAPES[1..] {
            for prefix in shape.prefixes {
                let length = *shape.length.start();
                assert_eq!(names(&format!("key = '{prefix}{}'", random(length))), [shape.name]);
                for miss in [random(length - 1), "X".repeat(length), random(length - 7) + "EXAMPLE"] {
                    assert_eq!(names(&format!("key = '{prefix}{miss}'")), [""; 0], "{prefix}");
                }
                assert_eq!(names(&format!("a{prefix}{}", random(length))), [""; 0]);
            }
        }
    }

    #[test]
    fn a_private_key_needs_a_body() {
        let [begin, end] = ["BEGIN", "END"].map(|word| format!("-----{word} OPENSSH PRIVATE KEY-----"));
        for gap in ["\n", "\\n", "\\n\" +\n  \"", "\nProc-Type: 4,ENCRYPTED\n\n"] {
            assert_eq!(names(&format!("{begin}{gap}{}\n{end}\n{}", random(64), random(64))), [PRIVATE_KEY], "{gap}");
        }
        assert_eq!(names(&format!("text.startswith('{begin}')\n{begin}\n...\n{end}")), [""; 0]);
    }

    #[test]
    fn a_concealed_text_holds_no_secret_and_comes_back() {
        let text = format!("a = 'ghp_{}'\nb = 1\n", random(36));
        assert!(!conceal(&text).contains(&random(36)));
        assert_eq!(reveal(conceal(&text), &format!("# moved\n{text}")), text);
    }
}
