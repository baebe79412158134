//! NEON, PHPStan's format, has no Rust parser. It differs from YAML in few ways, which are rewritten here.

use serde_json::Value;

/// The `includes` and `parameters` of a NEON file. Other sections use syntax that YAML lacks, and hold no checks.
/// `None` if a block of text is never closed.
pub(super) fn as_yaml(neon: &str) -> Option<String> {
    let mut yaml = String::new();
    let mut is_wanted = true;
    let mut lines = neon.lines();
    while let Some(line) = lines.next() {
        if line.starts_with(char::is_alphabetic) {
            is_wanted = line.starts_with("includes") || line.starts_with("parameters");
        }
        if !is_wanted {
            continue;
        }
        let line = line.replace("-\t", "-   ").replace('\t', "    ");
        let (lead, value) = line.split_at(value_start(&line));
        let value = value.trim_end();
        // `key!:` replaces an inherited list.
        yaml += &lead.replace("!:", ":");
        if matches!(value, "'''" | "\"\"\"") {
            let length = lines.clone().position(|line| line.trim() == value)?;
            let block: Vec<_> = lines.by_ref().take(length).map(str::trim).collect();
            lines.next();
            yaml += &Value::from(block.join("\n")).to_string();
        } else if value.starts_with(['%', '*', '@']) {
            yaml += &Value::from(super::without_comment(value)).to_string();
        } else {
            yaml += value;
        }
        yaml.push('\n');
    }
    Some(yaml)
}

/// The offset after a line's indent, dash and key.
fn value_start(line: &str) -> usize {
    let rest = line.trim_start();
    let rest = rest.strip_prefix("- ").unwrap_or(rest).trim_start();
    let is_key = |key: &str| key.chars().all(|letter| letter.is_alphanumeric() || letter == '!');
    let rest = rest.split_once(':').filter(|(key, _)| is_key(key)).map_or(rest, |(_, value)| value.trim_start());
    line.len() - rest.len()
}
