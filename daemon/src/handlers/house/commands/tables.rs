//! Lining up Markdown tables, and touching nothing else.

use hooks_analyzer::Level;
use schemars::JsonSchema;
use serde::Deserialize;
use unicode_width::UnicodeWidthStr;

use super::written::Written;
use crate::files;
use crate::handler::Call;
use crate::handlers::house::support::{AFTER_WRITE, Configured, configured, storage, text};
use crate::registry::Meta;
use crate::verdict::Verdict;

/// Wider columns are not padded: one long cell would swell every row.
const MAX_PADDED_WIDTH: usize = 200;

pub static MARKDOWN_TABLE_FORMATTER: Meta = Meta {
    name: "markdown_table_formatter",
    summary: "Lines up the tables in each written Markdown file.",
    events: AFTER_WRITE,
    priority: 26,
    tags: &["markdown", "runs-program"],
    ..configured::<Tables>()
};

#[derive(Default, Deserialize, JsonSchema)]
#[serde(default)]
struct Tables {
    /// A line to run in place of the built-in formatter, such as `mdformat {file}`.
    command: Option<String>,
}

impl Configured for Tables {
    const ACTS_WHILE_JUDGING: bool = true;

    fn judge(&self, call: &Call) -> Option<Verdict> {
        let file = Written::by(call).filter(|file| text::has_extension(file.place.file_name(), "md markdown"))?;
        Some(file.rewrite(|| {
            if let Some(line) = &self.command {
                return file.run(&file.at_root(line), 20, Level::Warn);
            }
            let before = std::fs::read_to_string(&file.place.path).ok()?;
            let after = Some(align_tables(&before)).filter(|after| *after != before)?;
            storage::complain(&file.place.relative, files::replace(&file.place.path, after.as_bytes()))
        }))
    }
}

fn align_tables(markdown: &str) -> String {
    let body = markdown.trim_start_matches('\u{feff}');
    let lines: Vec<(&str, bool)> = text::fenced_lines(body).collect();
    let is_row = |(line, is_code): &(&str, bool)| {
        // Four spaces make a code block.
        !is_code && line.trim_start_matches(' ').starts_with('|') && !line.starts_with("    ")
    };
    let mut result = markdown[..markdown.len() - body.len()].to_owned();
    for run in lines.chunk_by(|a, b| is_row(a) == is_row(b)) {
        let rows: Vec<&str> = run.iter().map(|(line, _)| *line).collect();
        result += &is_row(&run[0]).then(|| align(&rows)).flatten().unwrap_or_else(|| rows.concat());
    }
    result
}

/// `None` if the lines are no table, or a row has more cells than the head.
fn align(lines: &[&str]) -> Option<String> {
    let rows: Vec<Vec<&str>> = lines.iter().map(|line| cells(line)).collect();
    let rule = rows.get(1).filter(|rule| rule.len() == rows[0].len())?;
    let is_dashes = |cell: &&str| cell.contains('-') && cell.trim_matches(':').bytes().all(|byte| byte == b'-');
    if !rule.iter().all(is_dashes) || rows.iter().any(|row| row.len() > rule.len()) {
        return None;
    }
    let mut widths = vec![3; rule.len()];
    for row in rows[..1].iter().chain(&rows[2..]) {
        let measured = widths.iter_mut().zip(row.iter().map(|cell| cell.width()));
        measured
            .filter(|(_, width)| *width <= MAX_PADDED_WIDTH)
            .for_each(|(widest, width)| *widest = width.max(*widest));
    }
    let mut table = String::new();
    for (number, (line, row)) in lines.iter().zip(&rows).enumerate() {
        table += &line[..line.find('|')?];
        for ((cell, width), rule) in row.iter().zip(&widths).zip(rule) {
            let (left, right) = (rule.starts_with(':'), rule.ends_with(':'));
            let room = width.saturating_sub(cell.width());
            let before = match (left, right) {
                (_, false) => 0,
                (true, true) => room / 2,
                (false, true) => room,
            };
            table += &if number == 1 {
                let [left, right] = [left, right].map(|has_colon| if has_colon { ':' } else { '-' });
                format!("| {left}{}{right} ", "-".repeat(width - 2))
            } else {
                format!("| {}{cell}{} ", " ".repeat(before), " ".repeat(room - before))
            };
        }
        table.push('|');
        table += &line[line.trim_end_matches(['\r', '\n']).len()..];
    }
    Some(table)
}

fn cells(line: &str) -> Vec<&str> {
    let line = line.trim();
    let mut bars: Vec<usize> =
        line.match_indices('|').map(|(at, _)| at).filter(|at| !line[..*at].ends_with('\\')).collect();
    if bars.len() == 1 || bars.last() != Some(&(line.len() - 1)) {
        bars.push(line.len());
    }
    bars.windows(2).map(|pair| line[pair[0] + 1..pair[1]].trim()).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_tables_change() {
        let rest = "1. a\r\n1. b\r\n\r\n```\r\n|a|b|\r\n|-|-|\r\n```\r\n|no table|\r\n";
        let table = "| a     |    b |\r\n| :---- | ---: |\r\n| x\\|yz | 日本 |\r\n";
        assert_eq!(
            align_tables(&format!("|a|b\r\n|:-|-:|\r\n|x\\|yz|日本|\r\n\r\n{rest}")),
            format!("{table}\r\n{rest}")
        );
    }

    #[test]
    fn any_text_settles_at_once_and_keeps_its_words() {
        let mut random = fastrand::Rng::with_seed(11);
        let pieces = ["|", "|", "\n|", "\n|-|-|\n|", "a", "é", " ", ":", "\\|", "\n"];
        for _ in 0..3000 {
            let text: String = (0..random.usize(..14)).map(|_| pieces[random.usize(..pieces.len())]).collect();
            let aligned = align_tables(&text);
            let words = |text: &str| text.replace(|letter: char| !letter.is_alphabetic(), "");
            assert_eq!((align_tables(&aligned), words(&aligned)), (aligned.clone(), words(&text)), "{text:?}");
        }
    }
}
