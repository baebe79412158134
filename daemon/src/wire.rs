//! What passes over the socket.
//!
//! A request is one JSON object, ended by half-closing. `{"hook_input": EVENT}` gets the bytes to print. The forwarder
//! puts a [`Caller`] first, and gets a frame: any number of [`HEARTBEAT`]s and [`announcement`]s, then `=`, the bytes
//! and a NUL.

use std::collections::BTreeMap;
use std::io::{self, Read, Write};
use std::net::Shutdown;
use std::os::unix::net::UnixStream;
use std::path::PathBuf;
use std::time::Duration;

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use crate::locate::Runtime;

pub const VERSION: &str = env!("CARGO_PKG_VERSION");
pub const MAX_EVENT_BYTES: usize = 64 << 20;

/// How a request that wants a frame begins.
pub const FRAMED_PREFIX: &[u8] = br#"{"forwarder":"#;
/// Sent while a slow handler works.
pub const HEARTBEAT: u8 = b'.';
const EFFECT: u8 = b'!';
const ANSWER: u8 = b'=';
const END: u8 = 0;
pub const HEARTBEAT_INTERVAL: Duration = Duration::from_millis(200);
/// A daemon that is silent for this long is hung.
pub const PATIENCE: Duration = Duration::from_millis(800);
/// This much past a limit is read and dropped, so that the sender gets the refusal and not a broken pipe.
const MAX_DROPPED_BYTES: u64 = 1 << 30;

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

    /// Whether nobody is there to answer an `ask`.
    pub fn is_unattended(&self, permission_mode: Option<&str>) -> bool {
        matches!(permission_mode, Some("bypassPermissions" | "dontAsk"))
            || self.variable("HOOKS_DAEMON_UNATTENDED") == Some("1")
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

/// Sends one request. After an error, `reply` holds all that the daemon has said or can still say.
pub fn exchange(runtime: &Runtime, request: &[u8], reply: &mut Vec<u8>) -> io::Result<()> {
    runtime.check_private()?;
    let mut stream = UnixStream::connect(&runtime.socket)?;
    check_peer(&stream)?;
    stream.set_write_timeout(Some(PATIENCE))?;
    stream.set_read_timeout(Some(PATIENCE))?;
    stream.write_all(request)?;
    stream.shutdown(Shutdown::Write)?;
    reply.reserve(4096);
    stream.read_to_end(reply).map(drop).inspect_err(|_| {
        // From here on the daemon cannot announce a side effect, and so begins none.
        _ = stream.shutdown(Shutdown::Both).and_then(|()| stream.read_to_end(reply));
    })
}

/// Fails unless the other end belongs to this user.
pub fn check_peer(stream: &UnixStream) -> io::Result<()> {
    let is_ours = peer_user(stream)? == rustix::process::geteuid().as_raw();
    is_ours.then_some(()).ok_or_else(|| io::Error::other("the socket's other end belongs to another user"))
}

#[cfg(target_os = "linux")]
fn peer_user(stream: &UnixStream) -> io::Result<u32> {
    Ok(rustix::net::sockopt::socket_peercred(stream)?.uid.as_raw())
}

#[cfg(not(target_os = "linux"))]
fn peer_user(stream: &UnixStream) -> io::Result<u32> {
    // Tokio knows each system's call for this, and wants a reactor to make it.
    let reactor = tokio::runtime::Builder::new_current_thread().enable_io().build()?;
    let _entered = reactor.enter();
    stream.set_nonblocking(true)?;
    let peer = tokio::net::UnixStream::from_std(stream.try_clone()?)?.peer_cred()?;
    stream.set_nonblocking(false)?;
    Ok(peer.uid())
}

/// Reads to the end, and keeps at most one byte more than `limit`.
pub fn read_bounded(mut input: impl Read, bytes: &mut Vec<u8>, limit: usize) -> io::Result<()> {
    if input.by_ref().take(limit as u64 + 1).read_to_end(bytes)? > limit {
        io::copy(&mut input.take(MAX_DROPPED_BYTES), &mut io::sink())?;
    }
    Ok(())
}

pub fn check_size(bytes: &[u8], limit: usize) -> Result<(), String> {
    if bytes.len() > limit { Err(format!("it is larger than {} MiB", MAX_EVENT_BYTES >> 20)) } else { Ok(()) }
}

/// JSON as JavaScript reads it, where neither a stray byte nor half a surrogate pair is an error.
pub fn parse<T: DeserializeOwned>(bytes: &[u8], limit: usize) -> Result<T, String> {
    check_size(bytes, limit)?;
    let text = hooks_analyzer::decode(bytes);
    let parsed = serde_json::from_str(&text).or_else(|_| serde_json::from_str(&without_lone_surrogates(&text)));
    parsed.map_err(|error| error.to_string())
}

fn without_lone_surrogates(json: &str) -> String {
    let unit = |at: usize| u16::from_str_radix(json.get(at..at + 6)?.strip_prefix("\\u")?, 16).ok();
    let (mut mended, mut next) = (json.to_owned(), 0);
    for at in memchr::memchr_iter(b'\\', json.as_bytes()) {
        match (unit(at), unit(at + 6)) {
            _ if at < next => {}
            (Some(0xd800..0xdc00), Some(0xdc00..0xe000)) => next = at + 12,
            (Some(0xd800..0xe000), _) => mended.replace_range(at..at + 6, "\\ufffd"),
            _ => next = at + 2,
        }
    }
    mended
}

/// Tells the forwarder that a side effect is about to begin, so that `handle` does not repeat it.
pub fn announcement(effect: &str) -> Vec<u8> {
    [&[EFFECT], effect.as_bytes(), &[END]].concat()
}

pub fn frame(answer: &[u8]) -> Vec<u8> {
    [&[ANSWER], answer, &[END]].concat()
}

/// The side effects that were announced, and the answer if it is whole.
pub fn unframe(mut reply: &[u8]) -> (Vec<&str>, Option<&[u8]>) {
    let mut begun = Vec::new();
    loop {
        match reply {
            [HEARTBEAT, rest @ ..] => reply = rest,
            [EFFECT, rest @ ..] => {
                let end = rest.iter().position(|byte| *byte == END).unwrap_or(rest.len());
                begun.extend(str::from_utf8(&rest[..end]));
                reply = rest.get(end + 1..).unwrap_or_default();
            }
            [ANSWER, answer @ .., END] => return (begun, Some(answer)),
            _ => return (begun, None),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_frame_that_is_cut_short_gives_no_answer() {
        let reply = [&b".."[..], &announcement("a"), b".", &announcement("b"), &frame(b"{}")].concat();
        assert_eq!(unframe(&reply), (vec!["a", "b"], Some(&b"{}"[..])));
        assert_eq!(unframe(&reply[..reply.len() - 1]), (vec!["a", "b"], None));
        assert!((0..reply.len()).all(|length| unframe(&reply[..length]).1.is_none()));
        assert_eq!(unframe(&frame(b"")).1, Some(&b""[..]));
    }

    #[test]
    fn lone_surrogates_and_stray_bytes_are_replaced() {
        let json = b"\xef\xbb\xbf\"\\ud83d \\ud83d\\ude00 \\ude00 \\\\ud83d \xff\"";
        assert_eq!(parse::<String>(json, 100).unwrap(), "\u{fffd} \u{1f600} \u{fffd} \\ud83d \u{fffd}");
    }
}
