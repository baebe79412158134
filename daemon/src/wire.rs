//! What passes over the socket.
//!
//! A request is one JSON object, ended by half-closing. `{"hook_input": EVENT}` gets the bytes to print. The forwarder
//! puts a [`Caller`] first, and gets a frame: any number of [`HEARTBEAT`]s, then [`ANSWER`], the bytes and [`END`].

use std::collections::BTreeMap;
use std::io::{self, Read, Write};
use std::net::Shutdown;
use std::os::unix::net::UnixStream;
use std::path::PathBuf;
use std::time::Duration;

use serde::{Deserialize, Serialize};

use crate::locate::Runtime;

pub const VERSION: &str = env!("CARGO_PKG_VERSION");
pub const MAX_EVENT_BYTES: usize = 64 << 20;

/// How a request that wants a frame begins.
pub const FRAMED_PREFIX: &[u8] = br#"{"forwarder":"#;
/// Sent while a slow handler works.
pub const HEARTBEAT: u8 = b'.';
pub const ANSWER: u8 = b'=';
pub const END: u8 = 0;
pub const HEARTBEAT_INTERVAL: Duration = Duration::from_millis(200);
/// A daemon that is silent for this long is hung.
pub const PATIENCE: Duration = Duration::from_millis(1200);

/// The process that an event came from. It has no `Debug`, because the environment must never be logged.
#[derive(Clone, Default, Deserialize, Serialize)]
#[serde(default)]
pub struct Caller {
    pub version: String,
    pub directory: Option<PathBuf>,
    pub environment: BTreeMap<String, String>,
}

impl Caller {
    pub fn this_process() -> Self {
        let variables = std::env::vars_os();
        Self {
            version: VERSION.to_owned(),
            directory: std::env::current_dir().ok().filter(|directory| directory.to_str().is_some()),
            environment: variables
                .filter_map(|(key, value)| key.into_string().ok().zip(value.into_string().ok()))
                .collect(),
        }
    }

    pub fn variable(&self, name: &str) -> Option<&str> {
        self.environment.get(name).map(String::as_str).filter(|value| !value.is_empty())
    }
}

#[derive(Deserialize)]
pub struct Request {
    pub forwarder: Option<Caller>,
    #[serde(default)]
    pub hook_input: serde_json::Value,
    /// Asks for a [`Status`] in place of an answer.
    #[serde(default)]
    pub status: bool,
}

#[derive(Deserialize, Serialize)]
pub struct Status {
    pub pid: u32,
    pub version: String,
}

/// Sends one request and reads the whole reply.
pub fn exchange(runtime: &Runtime, request: &[u8]) -> io::Result<Vec<u8>> {
    runtime.check_private()?;
    let mut stream = UnixStream::connect(&runtime.socket)?;
    stream.set_write_timeout(Some(PATIENCE))?;
    stream.set_read_timeout(Some(PATIENCE))?;
    stream.write_all(request)?;
    stream.shutdown(Shutdown::Write)?;
    let mut reply = Vec::with_capacity(4096);
    stream.read_to_end(&mut reply)?;
    Ok(reply)
}

/// The answer in a frame, if the frame is whole.
pub fn unframe(reply: &[u8]) -> Option<&[u8]> {
    let start = reply.iter().position(|byte| *byte != HEARTBEAT)?;
    reply[start..].strip_prefix(&[ANSWER])?.strip_suffix(&[END])
}
