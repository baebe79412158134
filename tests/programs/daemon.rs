//! The daemon's life: starting, reloading and stopping.

use serde_json::Value;

use crate::sandbox::Sandbox;

fn status(sandbox: &Sandbox) -> Value {
    serde_json::from_slice(&sandbox.run("hooks-daemon", &["status", "--json"]).stdout).unwrap()
}

#[test]
fn start_is_idempotent_and_stop_ends_it() {
    let sandbox = Sandbox::new();
    assert_eq!((&status(&sandbox)["running"], &status(&sandbox)["pid"]), (&false.into(), &Value::Null));
    assert!(sandbox.run("hooks-daemon", &["start"]).status.success());
    let pid = status(&sandbox)["pid"].clone();
    assert!(sandbox.run("hooks-daemon", &["start"]).status.success());
    assert_eq!(status(&sandbox)["pid"], pid);
    assert!(sandbox.run("hooks-daemon", &["restart"]).status.success());
    assert!(status(&sandbox)["pid"].is_u64() && status(&sandbox)["pid"] != pid);
    assert!(sandbox.run("hooks-daemon", &["stop"]).status.success());
    assert_eq!(status(&sandbox)["running"], false);
}

#[test]
fn an_unknown_key_is_reported_once_a_session() {
    let sandbox = Sandbox::new();
    sandbox.configure("deamon: {}\n").write("a.txt", "a").commit();
    let event = sandbox.write_call("a.txt", "b");
    let first = sandbox.handle(&event);
    assert_eq!((first.decision(), first.reason(), first.context()), ("pass", "", ""));
    assert!(first.message().contains("`deamon` (did you mean `daemon`?)"), "{first:?}");
    assert_eq!(sandbox.forward(&event).0, Value::Null);
    assert_eq!(sandbox.read("a.txt"), "a");
}
