//! The manual's commands are run, its configs are loaded, and its links are followed.

use std::fs;
use std::path::{Path, PathBuf};

use regex::Regex;
use serde_json::Value;

use crate::sandbox::Sandbox;

/// Each fenced block: the prose before it, its language and its text.
pub fn blocks(page: &str) -> Vec<(&str, &str, &str)> {
    let parts: Vec<_> = page.split("```").collect();
    let pairs = parts.chunks_exact(2).map(|pair| (pair[0], pair[1].split_once('\n').unwrap()));
    pairs.map(|(prose, (language, text))| (prose, language, text)).collect()
}

fn pages() -> Vec<(PathBuf, String)> {
    let root = Path::new(env!("CARGO_MANIFEST_DIR"));
    let directories = ["", "docs", "plugin/skills/write-rule"].map(|name| fs::read_dir(root.join(name)).unwrap());
    let paths = directories.into_iter().flatten().map(|entry| entry.unwrap().path());
    let paths = paths.filter(|path| path.extension().is_some_and(|extension| extension == "md"));
    paths.map(|path| (path.clone(), fs::read_to_string(path).unwrap())).collect()
}

/// What the examples take for granted.
fn example_project() -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.write("src/app.py", "import os  # noqa\n").write("new-app.py", "").write("Makefile", "check:\n");
    sandbox.write("event.json", sandbox.shell_call("ls").to_string()).commit();
    sandbox.git(&["update-ref", "refs/remotes/origin/main", "HEAD"]);
    sandbox
}

#[test]
fn every_config_loads_and_every_command_runs() {
    let is_ours = Regex::new(r"^(echo .* \| )?(hooks-daemon|qa-scan)( |$)").unwrap();
    let (mut configs, mut commands) = (0, 0);
    for (path, page) in pages() {
        let (sandbox, name) = (example_project(), path.display());
        let mut lines = Vec::new();
        for (_, language, text) in blocks(&page) {
            match language {
                // Another tool's file is named in its first line.
                "yaml" if text.starts_with("# .") => {
                    let document: Value = serde_saphyr::from_str(text).unwrap();
                    let script = document["qa-scan"]["script"].as_array().into_iter().flatten();
                    lines.extend(script.filter_map(Value::as_str).map(str::to_owned));
                }
                "yaml" => {
                    let output = sandbox.configure(text).run("hooks-daemon", &["config-validate"]);
                    let report: Value = serde_json::from_slice(&output.stdout).unwrap();
                    assert_eq!(report["guidance"], "The file is valid.", "{name}: {report:#}");
                    configs += 1;
                }
                "sh" => lines.extend(text.lines().map(str::to_owned)),
                _ => {}
            }
        }
        for line in lines.iter().filter(|line| is_ours.is_match(line)) {
            let mut shell = sandbox.command("sh");
            let output = shell.args(["-c", line]).env("CI_MERGE_REQUEST_DIFF_BASE_SHA", "HEAD").output().unwrap();
            let has_findings = line.starts_with("qa-scan") && output.status.code() == Some(1);
            assert!(output.status.success() || has_findings, "{name}: {line}\n{output:?}");
            commands += 1;
        }
    }
    assert!(configs > 10 && commands > 20, "only {configs} configs and {commands} commands were found");
}

#[test]
fn every_command_and_flag_in_the_prose_exists() {
    let sandbox = Sandbox::new();
    let mention = Regex::new(r"`(hooks-daemon [a-z][a-z-]*|qa-scan)( [^`]*)?`").unwrap();
    let flag = Regex::new("--[a-z][a-z-]*").unwrap();
    for (path, page) in pages() {
        for found in mention.captures_iter(&page) {
            let help = sandbox.run("sh", &["-c", &format!("{} --help", &found[1])]);
            let text = String::from_utf8_lossy(&help.stdout);
            let is_known = |wanted: regex::Match| flag.find_iter(&text).any(|known| known.as_str() == wanted.as_str());
            assert!(help.status.success() && flag.find_iter(&found[0]).all(is_known), "{path:?}: {}", &found[0]);
        }
    }
}

#[test]
fn every_link_leads_to_a_file_and_a_heading() {
    let link = Regex::new(r"\]\(([\w./-]*)(?:#([\w-]+))?\)").unwrap();
    let slug = |heading: &str| {
        let kept = heading.chars().filter(|letter| letter.is_alphanumeric() || " -_".contains(*letter));
        kept.collect::<String>().trim().replace(' ', "-").to_lowercase()
    };
    for (path, page) in pages() {
        for found in link.captures_iter(&page) {
            let target = if found[1].is_empty() { path.clone() } else { path.parent().unwrap().join(&found[1]) };
            let has_heading = |anchor: regex::Match| {
                let text = fs::read_to_string(&target).unwrap();
                text.lines().any(|line| line.starts_with('#') && slug(line) == anchor.as_str())
            };
            assert!(target.exists() && found.get(2).is_none_or(has_heading), "{path:?}: {}", &found[0]);
        }
    }
}
