//! Reading the client's transcript: one JSON entry a line.

use std::fs::File;
use std::io::{BufRead, BufReader, Seek, SeekFrom};
use std::path::Path;

use serde_json::Value;

use crate::handler::Call;

/// How far back from the end the last turn is looked for.
const TAIL_BYTES: u64 = 1 << 20;

pub struct Entry(pub Value);

impl Entry {
    pub fn is_assistant(&self) -> bool {
        self.0["type"] == "assistant" || self.0["message"]["role"] == "assistant"
    }

    /// Whether it is something that the user typed, and not a tool's result.
    pub fn is_prompt(&self) -> bool {
        self.0["type"] == "user" && self.0["isMeta"] != true && self.blocks("tool_result").next().is_none()
    }

    pub fn blocks(&self, kind: &str) -> impl DoubleEndedIterator<Item = &Value> {
        self.0["message"]["content"].as_array().into_iter().flatten().filter(move |block| block["type"] == kind)
    }

    pub fn text(&self) -> String {
        content_text(&self.0["message"]["content"])
    }
}

/// A message's or a tool result's content, which is a string or a list of blocks.
pub fn content_text(content: &Value) -> String {
    let blocks = content.as_array().into_iter().flatten().filter_map(|block| block["text"].as_str());
    blocks.chain(content.as_str()).collect::<Vec<_>>().join("\n")
}

pub fn path<'a>(call: &Call<'a>) -> Option<&'a Path> {
    call.event.text("transcript_path").map(Path::new).filter(|path| path.is_file())
}

/// Gives `visit` each entry from byte `start` on, and returns where the next call should start.
pub fn read_from(path: &Path, start: u64, mut visit: impl FnMut(Entry)) -> Option<u64> {
    let mut file = BufReader::new(File::open(path).ok()?);
    let mut offset = file.seek(SeekFrom::Start(start)).ok()?;
    let mut line = Vec::new();
    while file.read_until(b'\n', &mut line).ok()? > 0 {
        match serde_json::from_slice(&line) {
            Ok(entry) => visit(Entry(entry)),
            // The client is still writing it.
            Err(_) if !line.ends_with(b"\n") => break,
            Err(_) => {}
        }
        offset += line.len() as u64;
        line.clear();
    }
    Some(offset)
}

/// Where reading must start to see only the recent entries.
pub fn tail_start(path: &Path) -> u64 {
    path.metadata().map_or(0, |file| file.len().saturating_sub(TAIL_BYTES))
}

/// The entries since the user's last prompt.
pub fn last_turn(call: &Call) -> Vec<Entry> {
    let mut turn = Vec::new();
    if let Some(path) = path(call) {
        read_from(path, tail_start(path), |entry| if entry.is_prompt() { turn.clear() } else { turn.push(entry) });
    }
    turn
}

/// What the agent said last. Older clients leave it out of the event.
pub fn last_message(call: &Call) -> String {
    let from_file =
        || last_turn(call).iter().filter(|entry| entry.is_assistant()).map(Entry::text).rfind(|text| !text.is_empty());
    call.event.text("last_assistant_message").map(str::to_owned).or_else(from_file).unwrap_or_default()
}
