//! The notebook that a NotebookEdit will leave.

use hooks_analyzer::{Change, Content, Disk, Place};
use serde_json::{Value, json};

pub(super) fn change<'a>(place: Place, input: &Value) -> Change<'a> {
    let before = Content::read(&Disk, &place);
    let parsed = before.source().and_then(|source| serde_json::from_str::<Value>(source.text()).ok());
    let mut notebook = parsed.filter(|notebook| notebook["cells"].is_array()).unwrap_or_else(|| json!({"cells": []}));
    if let Some(cells) = notebook["cells"].as_array_mut() {
        apply(cells, input);
    }
    let after = Content::text(&place, format!("{notebook:#}"));
    Change::new(place, before, after)
}

fn apply(cells: &mut Vec<Value>, input: &Value) {
    // A cell is named by its id or, as `cell-3`, by its index.
    let by_index = |id: &str| id.strip_prefix("cell-")?.parse().ok().filter(|index| *index < cells.len());
    let index =
        input["cell_id"].as_str().and_then(|id| cells.iter().position(|cell| cell["id"] == id).or(by_index(id)));
    let cell = |usual_type: Option<&str>| {
        let cell_type = input["cell_type"].as_str().or(usual_type).unwrap_or("code");
        json!({"cell_type": cell_type, "source": input["new_source"]})
    };
    match (input["edit_mode"].as_str().unwrap_or("replace"), index) {
        ("delete", Some(index)) => _ = cells.remove(index),
        ("delete", None) => {}
        ("replace", Some(index)) => cells[index] = cell(cells[index]["cell_type"].as_str()),
        (_, index) => cells.insert(index.map_or(0, |index| index + 1), cell(None)),
    }
}
