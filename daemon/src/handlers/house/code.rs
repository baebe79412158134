//! House rules for newly added code.

use hooks_analyzer::antipatterns::{ErrorHiding, HomePaths, InsecureCalls};
use hooks_analyzer::safety::secrets::HardcodedSecrets;
use hooks_analyzer::{Change, ChangeSet, FileRule, Finding, Level};

use super::support::HOUSE_RULE;
use crate::action::FILE_CHANGES;
use crate::config::Setup;
use crate::registry::{self, Build, Meta, ON_CHANGES};

const CODE_RULE: Meta = Meta { events: FILE_CHANGES, level: Level::Deny, ..HOUSE_RULE };

pub static ERROR_HIDING_BLOCKER: Meta = Meta {
    name: "error_hiding_blocker",
    summary: "Refuses new code that drops an error: an empty `catch`, `except: pass`, a blank Go error, `|| true`.",
    priority: 13,
    tags: &["safety", "blocking", "multi-language"],
    build: Build::FileRule(ON_CHANGES, |setup| Box::new(ErrorHiding { checks_shell: setup.selects_shell() })),
    ..CODE_RULE
};

pub static SECURITY_ANTIPATTERN: Meta = Meta {
    name: "security_antipattern",
    summary: "Refuses new calls that invite injection, such as `eval`, `shell=True`, `innerHTML =` and `pickle.load`.",
    priority: 14,
    tags: &["safety", "blocking", "file-ops", "multi-language"],
    build: Build::FileRule(ON_CHANGES, Security::build),
    ..CODE_RULE
};

pub static HARDCODED_PATHS: Meta = Meta {
    name: "hardcoded_paths",
    summary: "Refuses a new string that names someone's home directory or this checkout.",
    priority: 30,
    tags: &["blocking", "file-ops", "multi-language"],
    build: Build::FileRule(ON_CHANGES, |_| Box::new(HomePaths)),
    ..CODE_RULE
};

struct Security {
    /// Secrets are part of this rule, but are not reported twice.
    covers_secrets: bool,
}

impl Security {
    fn build(setup: &mut Setup) -> Box<dyn FileRule> {
        let is_on = |meta| Setup::new(setup.config, meta, &mut Vec::new()).is_enabled();
        Box::new(Self { covers_secrets: !registry::find("hardcoded_secrets").is_some_and(is_on) })
    }
}

impl FileRule for Security {
    fn check(&self, changes: &[&Change], set: &ChangeSet) -> Vec<Finding> {
        let mut findings = InsecureCalls.check(changes, set);
        if self.covers_secrets {
            findings.extend(HardcodedSecrets.check(changes, set));
        }
        findings
    }
}
