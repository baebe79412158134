//! `required_version`: the releases that a project accepts.

use semver::{Version, VersionReq};
use serde_json::Value;

use crate::wire::VERSION;

/// Why this release does not meet what a config asks for, or why that cannot be told.
pub fn unmet_requirement(document: &Value) -> Option<String> {
    let wanted = document.get("required_version").filter(|wanted| !wanted.is_null())?;
    match wanted.as_str().and_then(|text| admits(text, VERSION)) {
        Some(true) => None,
        Some(false) => {
            Some(format!("`required_version` is {wanted}, but this is {VERSION}: install a release that fits"))
        }
        None => Some(format!(r#"`required_version` must be a quoted range like "1.2" or ">=1.2, <2", not {wanted}"#)),
    }
}

/// Cargo's ranges, except that a bare version means itself, as it does for pip and npm.
fn admits(range: &str, version: &str) -> Option<bool> {
    let range = range.trim().trim_start_matches('v').replace("==", "=");
    let operator = if range.starts_with(|first: char| first.is_ascii_digit()) { "=" } else { "" };
    Some(VersionReq::parse(&format!("{operator}{range}")).ok()?.matches(&Version::parse(version).ok()?))
}

#[cfg(test)]
mod tests {
    use super::admits;

    #[test]
    fn a_bare_version_means_itself() {
        for range in ["1.2.3", "v1.2.3", "==1.2.3", "1.2", "1.2.*", " >=1.1, <2 ", "^1.0", "~1.2.1"] {
            assert_eq!(admits(range, "1.2.3"), Some(true), "{range}");
        }
        for range in ["1.2.2", "1.1", ">=1.3", "<1.2.3"] {
            assert_eq!(admits(range, "1.2.3"), Some(false), "{range}");
        }
        assert_eq!((admits("latest", "1.2.3"), admits("", "1.2.3")), (None, None));
    }
}
