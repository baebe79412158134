//! The command line of `qa-scan`.

use std::path::PathBuf;

use clap::builder::{PossibleValuesParser, TypedValueParser};
use clap::{ArgGroup, ColorChoice, Parser};
use hooks_analyzer::report::Format;
use hooks_languages::{LANGUAGES, Language};

const FORMATS: &[(&str, Format)] = &[
    ("human", Format::Human),
    ("json", Format::Json),
    ("sarif", Format::Sarif),
    ("github", Format::Github),
    ("gitlab", Format::Gitlab),
    ("markdown", Format::Markdown),
    ("html", Format::Html),
];
const CATEGORIES: &[&str] =
    &["lint", "type", "security", "coverage", "format", "test-skip", "test-focus", "test-conditional"];

const EXAMPLES: &str = "\
Examples:
  qa-scan                            Scan the working directory
  qa-scan --write-baseline           Accept what is there, and fail only on new ones
  qa-scan --diff origin/main         Judge this branch, as a CI gate
  qa-scan --staged                   Judge the next commit
  qa-scan --all --summary            Count every suppression
  qa-scan --all --output debt.html   Write a page that shows where they lie

Exit status: 0 with no error, 1 with an error, 2 if the scan failed.";

/// Finds lint suppressions and skipped tests in a tree, and weakened checks in a change.
#[derive(Parser)]
#[command(name = "qa-scan", version, after_help = EXAMPLES, max_term_width = 100)]
#[command(group = ArgGroup::new("change").conflicts_with_all(["all", "stdin_filename"]))]
#[command(group = ArgGroup::new("baseline").conflicts_with_all([
    "change", "all", "stdin_filename", "check", "language", "category", "exclude", "format", "output", "summary",
]))]
pub(crate) struct Arguments {
    /// Files and directories [default: the working directory; for a change, the whole project]
    #[arg(value_name = "PATH")]
    pub paths: Vec<PathBuf>,

    /// Judge the change from the merge base with BASE to the working tree
    #[arg(long, value_name = "BASE", group = "change", help_heading = "What to judge")]
    pub diff: Option<String>,
    /// Judge the change from HEAD to the index
    #[arg(long, group = "change", help_heading = "What to judge")]
    pub staged: bool,
    /// List every suppression, whatever the policy or the baseline says
    #[arg(long, conflicts_with = "check", help_heading = "What to judge")]
    pub all: bool,
    /// Judge standard input as the file at PATH
    #[arg(long, value_name = "PATH", help_heading = "What to judge")]
    pub stdin_filename: Option<PathBuf>,

    /// Run only these checks
    #[arg(long, value_name = "NAME", value_delimiter = ',', help_heading = "Selection")]
    pub check: Vec<String>,
    /// Look only at files in these languages
    #[arg(long, value_name = "NAME", value_delimiter = ',', value_parser = language, help_heading = "Selection")]
    pub language: Vec<String>,
    /// Report only suppressions of these categories
    #[arg(long, value_name = "NAME", value_delimiter = ',', ignore_case = true, help_heading = "Selection")]
    #[arg(value_parser = PossibleValuesParser::new(CATEGORIES))]
    pub category: Vec<String>,
    /// Leave out paths that match, as a line of .gitignore would
    #[arg(long, value_name = "GLOB", help_heading = "Selection")]
    pub exclude: Vec<String>,

    /// Read the policy from FILE [default: .claude/hooks-daemon.yaml]
    #[arg(long, value_name = "FILE", help_heading = "Policy")]
    pub config: Option<PathBuf>,
    /// Exit with 1 on a warning or a skipped file too
    #[arg(long, help_heading = "Policy")]
    pub strict: bool,
    /// Judge a change by its own policy and baseline, not by those of its base
    #[arg(long, requires = "change", help_heading = "Policy")]
    pub accept_policy_changes: bool,

    /// Record the suppressions that are there now in .qa-baseline.json
    #[arg(long, group = "baseline", help_heading = "Baseline")]
    pub write_baseline: bool,
    /// Add the suppression at PATH:LINE to the baseline
    #[arg(long, value_name = "PATH:LINE", group = "baseline", conflicts_with = "paths", value_parser = spot)]
    #[arg(help_heading = "Baseline")]
    pub accept: Vec<Spot>,
    /// Drop the baseline's entries that are fixed, and add none
    #[arg(long, group = "baseline", help_heading = "Baseline")]
    pub prune_baseline: bool,

    /// The form of the report [default: by the extension of --output, else human]
    #[arg(long, ignore_case = true, help_heading = "Output")]
    #[arg(value_parser = PossibleValuesParser::new(FORMATS.iter().map(|(name, _)| name)).try_map(|name| format(&name).ok_or("unknown")))]
    format: Option<Format>,
    /// Write the report to FILE, and the human form to the terminal
    #[arg(long, short, value_name = "FILE", help_heading = "Output")]
    pub output: Option<PathBuf>,
    /// Show counts by directory, rule and language in place of the findings
    #[arg(long, conflicts_with = "quiet", help_heading = "Output")]
    pub summary: bool,
    /// Leave out the human form: the exit status tells the result
    #[arg(long, short, help_heading = "Output")]
    pub quiet: bool,
    /// When to use colour. `auto` obeys NO_COLOR
    #[arg(long, value_name = "WHEN", default_value = "auto", help_heading = "Output")]
    pub color: ColorChoice,
}

/// A line of a file, or of a notebook's cell.
#[derive(Clone)]
pub(crate) struct Spot {
    pub path: PathBuf,
    pub cell: Option<usize>,
    pub line: usize,
}

impl Arguments {
    pub fn format(&self) -> Format {
        let by_extension = || match self.output.as_ref()?.extension()?.to_str()? {
            "md" => Some(Format::Markdown),
            extension => format(extension),
        };
        self.format.or_else(by_extension).unwrap_or(Format::Human)
    }

    /// What a change is measured from.
    pub fn base(&self) -> Option<&str> {
        self.diff.as_deref().or(self.staged.then_some("HEAD"))
    }
}

fn format(name: &str) -> Option<Format> {
    FORMATS.iter().find(|(known, _)| known.eq_ignore_ascii_case(name)).map(|&(_, format)| format)
}

fn language(name: &str) -> Result<String, String> {
    let known =
        || format!("the languages are {}", Vec::from_iter(LANGUAGES.iter().map(|language| language.name)).join(", "));
    if Language::named(name).is_empty() { Err(known()) } else { Ok(name.to_owned()) }
}

/// Also takes a place as the report prints it: with a column, or with a notebook's cell.
fn spot(text: &str) -> Result<Spot, &'static str> {
    let numbered = |text: &str, mark: &str| {
        let (rest, number) = text.rsplit_once(mark)?;
        Some((rest.to_owned(), number.parse().ok()?))
    };
    let (rest, last) = numbered(text, ":").ok_or("expected PATH:LINE, such as src/app.py:12")?;
    let (rest, line) = numbered(&rest, ":").unwrap_or((rest, last));
    let (path, cell) = numbered(&rest, ":cell ").map_or((rest, None), |(path, cell)| (path, Some(cell)));
    Ok(Spot { path: path.into(), cell, line })
}
