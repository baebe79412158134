//! Reads options the way getopt and git do: clusters, attached values, abbreviations and `--`.

use super::word::Word;

/// A program's options, as a list separated by spaces: `"f|force e|exclude= i|in-place=? n"`.
///
/// `|` joins spellings of one option, and a single letter is a short one. `=` takes a value; `=?` takes one only if it
/// is attached. Options that are not listed are taken to have no value, and cannot be abbreviated.
#[derive(Clone, Copy, Debug, Default)]
pub struct Syntax<'a> {
    list: &'a str,
    ends_at_operand: bool,
}

/// A command line, split by a [`Syntax`].
#[derive(Debug)]
pub struct Options<'a> {
    syntax: Syntax<'a>,
    given: Vec<(&'a str, Option<Word>)>,
    pub operands: Vec<&'a Word>,
    /// How many operands stand before `--`, if there is one.
    pub separator: Option<usize>,
}

#[derive(Clone, Copy, PartialEq)]
enum Value {
    None,
    Required,
    Attached,
}

impl<'a> Syntax<'a> {
    /// Options may follow operands, as with GNU programs and git's subcommands.
    pub const fn new(list: &'a str) -> Self {
        Self { list, ends_at_operand: false }
    }

    /// The first operand ends the options, as with programs that run another.
    pub const fn leading(list: &'a str) -> Self {
        Self { list, ends_at_operand: true }
    }

    pub fn read(self, arguments: &'a [Word]) -> Options<'a> {
        let mut options = Options { syntax: self, given: Vec::new(), operands: Vec::new(), separator: None };
        let mut words = arguments.iter();
        while let Some(word) = words.next() {
            let text = word.as_str();
            if text == "--" {
                options.separator = Some(options.operands.len());
                break;
            } else if let Some(long) = text.strip_prefix("--") {
                let (written, attached) =
                    long.split_once('=').map_or((long, None), |(name, value)| (name, Some(value)));
                let (name, takes) =
                    self.exact(written).or_else(|| self.abbreviated(written)).unwrap_or((written, Value::None));
                let value = attached.map(|value| word.with_text(value));
                let value = if value.is_none() && takes == Value::Required { words.next().cloned() } else { value };
                options.given.push((name, value));
            } else if let Some(cluster) = text.strip_prefix('-').filter(|cluster| !cluster.is_empty()) {
                for (at, letter) in cluster.char_indices() {
                    let (written, rest) = cluster[at..].split_at(letter.len_utf8());
                    let (name, takes) = self.exact(written).unwrap_or((written, Value::None));
                    let value = match takes {
                        Value::Required if rest.is_empty() => words.next().cloned(),
                        Value::Required | Value::Attached if !rest.is_empty() => Some(word.with_text(rest)),
                        _ => None,
                    };
                    options.given.push((name, value));
                    if takes != Value::None {
                        break;
                    }
                }
            } else {
                options.operands.push(word);
                if self.ends_at_operand {
                    break;
                }
            }
        }
        options.operands.extend(words);
        options
    }

    /// Each option's spellings, and whether it takes a value.
    fn entries(self) -> impl Iterator<Item = (&'a str, Value)> {
        self.list.split_ascii_whitespace().map(|entry| match (entry.strip_suffix("=?"), entry.strip_suffix('=')) {
            (Some(spellings), _) => (spellings, Value::Attached),
            (_, Some(spellings)) => (spellings, Value::Required),
            _ => (entry, Value::None),
        })
    }

    fn exact(self, written: &str) -> Option<(&'a str, Value)> {
        if written.contains(['?', ' ', '|', '=']) {
            return None;
        }
        let is_edge = |byte: Option<&u8>| byte.is_none_or(|byte| b" |=".contains(byte));
        let bytes = self.list.as_bytes();
        let at = memchr::memchr_iter(*written.as_bytes().first()?, bytes).find(|at| {
            bytes[*at..].starts_with(written.as_bytes())
                && is_edge(bytes[..*at].last())
                && is_edge(bytes.get(at + written.len()))
        })?;
        let (spellings, takes) =
            Self::new(&self.list[self.list[..at].rfind(' ').map_or(0, |space| space + 1)..]).entries().next()?;
        Some((spelt(spellings).next_back()?, takes))
    }

    fn abbreviated(self, written: &str) -> Option<(&'a str, Value)> {
        if !self.list.contains(written) {
            return None;
        }
        let mut candidates =
            self.entries().filter(|(spellings, _)| spelt(spellings).any(|name| name.starts_with(written)));
        let (spellings, takes) = candidates.next().filter(|_| candidates.next().is_none())?;
        Some((spelt(spellings).next_back()?, takes))
    }
}

fn spelt(spellings: &str) -> impl DoubleEndedIterator<Item = &str> {
    spellings.split(['|'])
}

impl<'a> Options<'a> {
    /// Whether the option is given, in any spelling, and not taken back by a later `--no-…`.
    /// The name may be any of its spellings, with or without dashes.
    pub fn has(&self, name: &str) -> bool {
        let name = self.canonical(name);
        let is_opposite =
            |given: &str| given.strip_prefix("no-") == Some(name) || name.strip_prefix("no-") == Some(given);
        self.given
            .iter()
            .rfind(|(given, _)| *given == name || is_opposite(given))
            .is_some_and(|(given, _)| *given == name)
    }

    /// Whether any of these options, separated by spaces, is given.
    pub fn has_any(&self, names: &str) -> bool {
        !self.given.is_empty() && names.split_ascii_whitespace().any(|name| self.has(name))
    }

    /// The last value of the option.
    pub fn value(&self, name: &str) -> Option<&Word> {
        self.values(name).last()
    }

    pub fn values<'s>(&'s self, name: &str) -> impl Iterator<Item = &'s Word> + use<'s, 'a> {
        let name = self.canonical(name).to_owned();
        self.given.iter().filter(move |(given, _)| *given == name).filter_map(|(_, value)| value.as_ref())
    }

    /// Each option in order, by its last listed spelling and without dashes, with its value.
    pub fn iter(&self) -> impl Iterator<Item = (&str, Option<&Word>)> {
        self.given.iter().map(|(name, value)| (*name, value.as_ref()))
    }

    pub fn operand(&self, index: usize) -> Option<&'a str> {
        self.operands.get(index).map(|word| word.as_str())
    }

    pub(super) fn owned_operands(&self, skip: usize) -> Vec<Word> {
        self.operands.iter().skip(skip).map(|word| (*word).clone()).collect()
    }

    fn canonical<'n>(&self, name: &'n str) -> &'n str
    where
        'a: 'n,
    {
        let name = name.trim_start_matches('-');
        if self.given.is_empty() { name } else { self.syntax.exact(name).map_or(name, |(canonical, _)| canonical) }
    }
}
