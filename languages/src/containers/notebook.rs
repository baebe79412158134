//! Jupyter notebooks.

use serde::Deserialize;
use serde_json::Value;

use super::{Cell, Embedding};
use crate::Language;

/// Cell magics whose body is still the kernel's language.
const TRANSPARENT_MAGICS: &[&str] = &["time", "timeit", "capture", "prun", "debug", "python", "python3", "pypy"];

#[derive(Default, Deserialize)]
#[serde(default)]
struct Notebook {
    cells: Vec<RawCell>,
    metadata: Value,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct RawCell {
    cell_type: String,
    /// One string, or a list of lines.
    source: Value,
}

pub(super) fn read(text: &str, embedding: &mut Embedding) {
    embedding.is_notebook = true;
    let notebook: Notebook = serde_json::from_str(text).unwrap_or_else(|error| {
        embedding.fault = Some(format!("not a valid notebook: {error}"));
        Notebook::default()
    });
    let metadata = &notebook.metadata;
    if let Some(name) = metadata["language_info"]["name"].as_str().or(metadata["kernelspec"]["language"].as_str()) {
        // Kernels say `python3` and `ipython3` too.
        embedding.language = Language::named(if name.contains("python") { "python" } else { name }).last().copied();
    }
    for (index, cell) in notebook.cells.iter().enumerate().filter(|(_, cell)| cell.cell_type == "code") {
        let parts = cell.source.as_array().map_or(std::slice::from_ref(&cell.source), Vec::as_slice);
        let source: String = parts.iter().filter_map(Value::as_str).collect();
        let magic = source.trim_start().strip_prefix("%%").and_then(|rest| rest.split_whitespace().next());
        if magic.is_some_and(|magic| !TRANSPARENT_MAGICS.contains(&magic)) {
            continue;
        }
        embedding.cells.push(Cell { number: index + 1, start: embedding.code.len() });
        for line in source.lines() {
            embedding.code.extend([if is_magic(line) { "" } else { line }, "\n"]);
        }
    }
}

fn is_magic(line: &str) -> bool {
    // A wrapped expression may begin a line with `% ` or `!=`.
    let is_escape = |text: &str| text.starts_with(['%', '!']) && !text.starts_with("% ") && !text.starts_with("!=");
    let assigned = line.split_once(" = ").filter(|(name, _)| name.trim().bytes().all(crate::syntax::is_word_byte));
    is_escape(assigned.map_or(line, |(_, value)| value).trim_start())
}
