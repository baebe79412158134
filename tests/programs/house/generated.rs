//! The files that are made from the registry.

use hooks_daemon::config::{manual, schema};

use super::in_repository;

#[test]
fn the_reference_pages_the_schema_and_the_plugin_are_current() {
    let schema = format!("{:#}\n", schema::generate(&[]));
    let files = [
        ("docs/handlers.md", manual::reference()),
        ("docs/languages.md", manual::languages()),
        ("hooks-daemon.schema.json", schema),
        ("plugin/hooks/hooks.json", format!("{:#}\n", hooks_daemon::install::plugin_hooks())),
    ];
    for (name, text) in files {
        if std::env::var_os("UPDATE_GENERATED").is_some() {
            std::fs::write(in_repository(name), &text).unwrap();
        }
        let is_current = std::fs::read_to_string(in_repository(name)).is_ok_and(|saved| saved == text);
        assert!(is_current, "{name} is stale. Run: UPDATE_GENERATED=1 cargo test --test programs generated");
    }
}
