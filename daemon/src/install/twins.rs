//! Acting once on an event that comes twice.
//!
//! The client runs an entry once if it stands in several settings files, but runs a plugin's copy as well, at the same
//! moment. Neither copy can know that the other will come, so the first acts and leaves a claim that the second takes.
//! Claims are on disk, because either copy may be answered by `handle`.

use std::fs::File;
use std::hash::BuildHasher;
use std::io::{self, Read};
use std::os::unix::fs::{FileExt, OpenOptionsExt};
use std::path::Path;
use std::time::Duration;

use rustc_hash::FxBuildHasher;
use serde::{Deserialize, Serialize};

use crate::event::{Event, EventKind};
use crate::wire::Caller;
use crate::{control, files};

const CLAIMS: &str = "claims";
/// Exists once a plugin has sent an event.
const PLUGIN_MARK: &str = "plugin";
const CLAIM_SECONDS: u64 = 10;
const MAX_CLAIMS: usize = 64;
const LOCK_TIMEOUT: Duration = Duration::from_millis(100);

#[derive(Deserialize, Serialize)]
struct Claim {
    event: u64,
    sender: u64,
    second: i64,
}

/// Whether another registration has brought this very event. If in doubt, it has not.
pub(crate) fn is_second_copy(event: &Event, caller: &Caller, state: &Path) -> bool {
    let (plugin, mark) = (caller.variable("CLAUDE_PLUGIN_ROOT"), state.join(PLUGIN_MARK));
    if !mark.exists() {
        match plugin {
            Some(_) => _ = files::replace_private(&mark, b""),
            // A plugin's first event may be on its way.
            None if event.kind == EventKind::SessionStart => {}
            None => return false,
        }
    }
    // A tool call's input may be large, and its id stands for it.
    let identity = match event.text("tool_use_id") {
        Some(id) => FxBuildHasher.hash_one((event.kind, event.session_id(), id)),
        None => FxBuildHasher.hash_one(&event.fields),
    };
    let second = jiff::Timestamp::now().as_second();
    settle(state, Claim { event: identity, sender: FxBuildHasher.hash_one(plugin), second }).unwrap_or(false)
}

/// Takes another sender's claim to the same event, or else leaves this one. Returns whether it took one.
fn settle(state: &Path, ours: Claim) -> io::Result<bool> {
    files::create_private_directory(state)?;
    let mut file =
        File::options().read(true).write(true).create(true).truncate(false).mode(0o600).open(state.join(CLAIMS))?;
    control::poll(LOCK_TIMEOUT, || file.try_lock().ok()).ok_or(io::ErrorKind::TimedOut)?;
    let mut old = Vec::new();
    file.read_to_end(&mut old)?;
    let mut claims: Vec<Claim> = serde_json::from_slice(&old).unwrap_or_default();
    claims.retain(|claim| ours.second.abs_diff(claim.second) <= CLAIM_SECONDS);
    let twin = claims.iter().position(|claim| claim.event == ours.event && claim.sender != ours.sender);
    match twin {
        Some(index) => _ = claims.remove(index),
        None => claims.push(ours),
    }
    let mut new = serde_json::to_vec(&claims[claims.len().saturating_sub(MAX_CLAIMS)..])?;
    // Padding spares a truncation, for which a file system may flush.
    new.resize(new.len().max(old.len()), b' ');
    file.write_all_at(&new, 0)?;
    Ok(twin.is_some())
}
