//! Files as people save them give the clean file's result.

use serde_json::json;

use super::*;

fn ways_to_save(text: &str) -> Vec<(&'static str, Vec<u8>)> {
    let marked = format!("\u{feff}{}", text.replace('\n', "\r\n"));
    vec![
        ("clean", text.into()),
        ("CRLF", text.replace('\n', "\r\n").into()),
        ("BOM", format!("\u{feff}{text}").into()),
        ("no final newline", text.trim_end().into()),
        ("UTF-16LE", marked.encode_utf16().flat_map(u16::to_le_bytes).collect()),
        ("UTF-16BE", marked.encode_utf16().flat_map(u16::to_be_bytes).collect()),
    ]
}

#[test]
fn source() {
    let text = "import os  # noqa\n\ndef f():\n    a = 1\n    return a\n";
    let mut files = ways_to_save(text);
    files.push(("tabs", text.replace("    ", "\t").into()));
    files.push(("a stray byte", [text.as_bytes(), b"# caf\xe9\n"].concat()));
    let sandbox = Sandbox::new();
    start(&sandbox);
    for (way, bytes) in files {
        for name in ["app.py", "APP.PY", "my caf\u{e9}/an app.py"] {
            sandbox.write(name, &bytes);
            let edit = |old: &str, new: &str| {
                let input = json!({"file_path": sandbox.root.join(name), "old_string": old, "new_string": new});
                sandbox.forward(&sandbox.tool_call("Edit", input))
            };
            let added = edit("a = 1", "a = 1  # noqa");
            assert!(added.reason().contains(&format!("[qa_suppression] {name}:4:")), "{way}: {added:?}");
            assert_eq!(edit("# noqa\n\ndef f", "# noqa\n\n\ndef f").0, Value::Null, "{way}");
            assert_eq!(sandbox.forward(&sandbox.write_call(name, text)).0, Value::Null, "{way}");
        }
    }
}

#[test]
fn config() {
    let text = "handlers:\n  pre_tool_use:\n    git_stash: {enabled: true}\n    sed_blocker:\n      enabled: false\n";
    let mut files = ways_to_save(text);
    files.push(("yes and no", text.replace("true", "yes").replace("false", "no").into()));
    files.push(("On and OFF", text.replace("true", "On").replace("false", "OFF").into()));
    files.push(("tabs after a colon", text.replace(": ", ":\t").into()));
    files.push(("tabs to indent", text.replace("  ", "\t").into()));
    let anchors = "handlers:\n  pre_tool_use:\n    git_stash: {enabled: true}\n    sudo_pip: &off {enabled: false}\n";
    files.push(("an anchor", format!("{anchors}    sed_blocker: *off\n").into()));
    files.push(("a merge key", format!("{anchors}    sed_blocker: {{<<: *off, priority: 5}}\n").into()));
    let is_wrong = |(_, bytes): &(&str, Vec<u8>)| {
        let sandbox = Sandbox::new();
        sandbox.write(".claude/hooks-daemon.yaml", bytes);
        sandbox.handle(&sandbox.shell_call("sed -i s/a/b/ notes.txt")).0 != Value::Null
            || sandbox.handle(&sandbox.shell_call("git stash")).decision() != "deny"
    };
    assert_eq!(Vec::from_iter(files.into_iter().filter(is_wrong).map(|(way, _)| way)), [""; 0]);
}

#[test]
fn an_empty_config_is_the_defaults() {
    for text in ["", "\n", "\u{feff}", "# nothing yet\n", "---\n", "handlers:\n"] {
        let sandbox = Sandbox::new();
        assert_eq!(sandbox.configure(text).handle(&sandbox.shell_call("ls")).0, Value::Null, "{text:?}");
        assert_eq!(sandbox.handle(&sandbox.shell_call(DENIED)).decision(), "deny");
    }
}

#[test]
fn settings() {
    for (way, bytes) in ways_to_save("{\n\t\"model\": \"opus\"\n}\n") {
        let mut sandbox = Sandbox::new();
        sandbox.root.push("my caf\u{e9}");
        sandbox.configure("").write(".claude/settings.json", bytes);
        assert!(sandbox.run("hooks-daemon", &["install"]).status.success(), "{way}");
        assert!(sandbox.read(".claude/settings.json").contains("opus"), "{way}");
        assert!(sandbox.run("hooks-daemon", &["doctor"]).status.success(), "{way}: {}", printed(&sandbox, &["doctor"]));
    }
}
