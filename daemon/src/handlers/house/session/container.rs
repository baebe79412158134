//! Telling the agent that it runs in a container.

use std::path::Path;

use schemars::JsonSchema;
use serde::Deserialize;

use crate::handler::Call;
use crate::handlers::house::support::{AT_START, Configured, configured, is_new_session};
use crate::registry::Meta;
use crate::verdict::Verdict;
use crate::wire::Caller;

pub static YOLO_CONTAINER_DETECTION: Meta = Meta {
    name: "yolo_container_detection",
    summary: "Tells the agent when the session runs in a container.",
    events: AT_START,
    priority: 40,
    tags: &["workflow", "environment", "advisory"],
    is_on_by_default: true,
    ..configured::<Detection>()
};

#[derive(Deserialize, JsonSchema)]
#[serde(default)]
struct Detection {
    /// The score from which it speaks. A runtime's own mark scores 3, a sandbox's variable 2, and root or `/workspace` 1.
    min_confidence_score: u32,
    /// List the signs that were found.
    show_detailed_indicators: bool,
    /// Say what a container means for the work.
    show_workflow_tips: bool,
}

impl Default for Detection {
    fn default() -> Self {
        Self { min_confidence_score: 3, show_detailed_indicators: true, show_workflow_tips: true }
    }
}

impl Configured for Detection {
    fn judge(&self, call: &Call) -> Option<Verdict> {
        let signs = signs(Path::new("/"), call.caller, &call.project.root);
        let score: u32 = signs.iter().map(|(_, weight)| weight).sum();
        // Being root in /workspace proves nothing by itself.
        if score < self.min_confidence_score || signs.iter().all(|(_, weight)| *weight == 1) {
            return None;
        }
        let mut text = format!("This session runs in a container (confidence score {score}).");
        if self.show_detailed_indicators && is_new_session(call) {
            text += &format!(" Signs: {}.", signs.iter().map(|(sign, _)| *sign).collect::<Vec<_>>().join(", "));
        }
        if self.show_workflow_tips && is_new_session(call) {
            text += " Tools that you install stay inside it, and files outside the project may not outlast it. \
                     Mounted directories, credentials and the network are as real as anywhere.";
        }
        Some(Verdict::context(text))
    }
}

/// `system` is the root of the file system.
fn signs(system: &Path, caller: &Caller, project: &Path) -> Vec<(&'static str, u32)> {
    let is_set = |name, values: &[&str]| caller.variable(name).is_some_and(|value| values.contains(&value));
    let groups = std::fs::read_to_string(system.join("proc/1/cgroup")).unwrap_or_default();
    let is_confined = ["/docker", "kubepods", "libpod", "/lxc"].iter().any(|name| groups.contains(name));
    let signs = [
        ("/.dockerenv exists", 3, system.join(".dockerenv").exists()),
        ("/run/.containerenv exists", 3, system.join("run/.containerenv").exists()),
        ("process 1 is in a container's control group", 3, is_confined),
        ("the variable container names a runtime", 3, is_set("container", &["docker", "podman", "oci", "lxc"])),
        ("KUBERNETES_SERVICE_HOST is set", 2, caller.variable("KUBERNETES_SERVICE_HOST").is_some()),
        ("DEVCONTAINER is set", 2, is_set("DEVCONTAINER", &["true", "1"])),
        ("REMOTE_CONTAINERS is set", 2, is_set("REMOTE_CONTAINERS", &["true"])),
        ("CODESPACES is set", 2, is_set("CODESPACES", &["true"])),
        ("IS_SANDBOX is set", 2, is_set("IS_SANDBOX", &["1", "true"])),
        ("the project is in /workspace", 1, project.starts_with("/workspace") || project.starts_with("/workspaces")),
        ("the user is root", 1, rustix::process::geteuid().is_root()),
    ];
    signs.into_iter().filter(|(_, _, is_found)| *is_found).map(|(sign, weight, _)| (sign, weight)).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_clients_own_variables_are_no_sign() {
        let system = tempfile::tempdir().unwrap();
        let environment = [("CLAUDECODE", "1"), ("CLAUDE_CODE_ENTRYPOINT", "cli")].map(|(k, v)| (k.into(), v.into()));
        let caller = Caller { environment: environment.into(), ..Caller::default() };
        let strongest = || signs(system.path(), &caller, Path::new("/workspace")).iter().map(|sign| sign.1).max();
        assert_eq!(strongest(), Some(1));
        std::fs::write(system.path().join(".dockerenv"), "").unwrap();
        assert_eq!(strongest(), Some(3));
    }
}
