//! What a session has done and used so far.

use std::collections::{BTreeMap, BTreeSet};

use serde::{Deserialize, Serialize};

use crate::handler::Call;
use crate::handlers::house::support::transcript::{self, Entry};
use crate::handlers::house::support::{AT_STOP, HOUSE_RULE, effect, text, turn_goes_on};
use crate::registry::{Build, Meta};
use crate::verdict::Verdict;

const TOKEN_KINDS: [&str; 4] =
    ["input_tokens", "output_tokens", "cache_read_input_tokens", "cache_creation_input_tokens"];

pub static SESSION_SUMMARY: Meta = Meta {
    name: "session_summary",
    summary: "Shows the user the session's tool calls, edited files and token use when the agent stops.",
    events: AT_STOP,
    priority: 90,
    tags: &["recipe", "logging"],
    build: Build::Handler(|_| effect(summarise)),
    ..HOUSE_RULE
};

/// Kept between stops, so that each reads only the new part of the transcript.
#[derive(Default, Deserialize, Serialize)]
struct Totals {
    offset: u64,
    tools: BTreeMap<String, u64>,
    files: BTreeSet<String>,
    tokens: [u64; 4],
    /// A reply is written as one entry for each of its blocks, and each repeats its usage.
    last_reply: Option<(String, [u64; 4])>,
}

impl Totals {
    fn add(&mut self, entry: &Entry) {
        for tool in entry.blocks("tool_use") {
            let name = tool["name"].as_str().unwrap_or_default();
            *self.tools.entry(name.to_owned()).or_default() += 1;
            let path = tool["input"]["file_path"].as_str().or(tool["input"]["notebook_path"].as_str());
            self.files.extend(path.filter(|_| name == "Write" || name.ends_with("Edit")).map(str::to_owned));
        }
        let message = &entry.0["message"];
        if !message["usage"].is_object() {
            return;
        }
        let used = TOKEN_KINDS.map(|kind| message["usage"][kind].as_u64().unwrap_or_default());
        let counted = self.last_reply.take().filter(|(id, _)| message["id"] == **id).unwrap_or_default().1;
        for ((total, used), counted) in self.tokens.iter_mut().zip(used).zip(counted) {
            *total = total.saturating_sub(counted).saturating_add(used);
        }
        self.last_reply = message["id"].as_str().map(|id| (id.to_owned(), used));
    }
}

fn summarise(call: &Call, verdict: &Verdict) -> Option<Verdict> {
    let path = transcript::path(call).filter(|_| !turn_goes_on(verdict))?;
    let mut totals: Totals = call.session().load("summary").unwrap_or_default();
    totals.offset = transcript::read_from(path, totals.offset, |entry| totals.add(&entry))?;
    _ = call.session().save("summary", &totals);

    let mut tools: Vec<_> = totals.tools.iter().collect();
    tools.sort_by_key(|(_, calls)| std::cmp::Reverse(**calls));
    let tools: Vec<_> = tools.into_iter().map(|(name, calls)| format!("{name} {calls}")).collect();
    let project = format!("{}/", call.project.root.display());
    let files: Vec<_> = totals.files.iter().map(|path| path.strip_prefix(&project).unwrap_or(path)).collect();
    let [input, output, cache_read, cache_written] = totals.tokens;
    let mut summary = format!(
        "Session so far. Tokens: {input} in, {output} out, {cache_read} read from cache, {cache_written} written to it."
    );
    for (heading, items) in [("Tool calls", text::list(&tools, 6, ", ")), ("Files edited", text::list(&files, 6, ", "))]
    {
        if !items.is_empty() {
            summary += &format!(" {heading}: {items}.");
        }
    }
    Some(Verdict::message(text::without_controls(&summary)))
}
