//! The examples in the manual, as they stand there.

use super::{bash, daemon, has_pytest};
use crate::docs::blocks;
use crate::sandbox::Sandbox;

fn follow(page: &str) -> Sandbox {
    let sandbox = Sandbox::new();
    for (prose, language, text) in blocks(page) {
        match language {
            "yaml" => {
                let (code, output) = daemon(sandbox.configure(text), &["test-rules"]);
                assert!(code == 0 && !output.contains("no examples"), "{text}\n{output}");
            }
            "python" => _ = sandbox.write(prose.rsplit('`').nth(1).unwrap(), text),
            _ => {
                for step in text.split("$ hooks-daemon ").skip(1) {
                    let (command, expected) = step.split_once('\n').unwrap();
                    let (code, output) = daemon(&sandbox, &[command]);
                    let lacks_pytest = output.contains("need pytest") && !has_pytest(&sandbox);
                    assert!((code == 0 || lacks_pytest) && output.contains(expected), "{command}\n{output}");
                }
            }
        }
    }
    sandbox
}

#[test]
fn the_guide_works() {
    let sandbox = follow(include_str!("../../../docs/writing-rules.md"));
    let overwrite = bash(&sandbox, "echo x > migrations/001.sql");
    assert_eq!(sandbox.handle(&overwrite).decision(), "pass");
    sandbox.write("migrations/001.sql", "y");
    assert!(sandbox.handle(&overwrite).reason().contains("[frozen-migrations]"));
}

#[test]
fn the_rules_in_the_reference_pass_their_examples() {
    let sandbox = follow(include_str!("../../../docs/rules.md"));
    assert!(sandbox.read(".claude/hooks-daemon.yaml").contains("rules:"));
}
