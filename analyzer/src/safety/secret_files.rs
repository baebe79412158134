//! Files that hold secrets, known by their names.

use std::path::Path;

use hooks_languages::Language;

use crate::shell::listed;

const TEMPLATE_WORDS: &str = "example examples sample template tmpl tpl defaults default dist schema";
const KEY_EXTENSIONS: &str = "key ppk p8 p12 pfx pkcs12 jks keystore keypair";
const STORE_EXTENSIONS: &str = "keyring kdb kdbx ovpn keychain keychain-db agilekeychain kwallet psafe3 bek cscfg fve \
    gnucash rdp tblk tpm pcap mdf sdf";
const STORE_NAMES: &str =
    ".netrc _netrc .pypirc .git-credentials credentials .pgpass .my.cnf .vault-token .credentials.json";
/// These are stores in a home directory. A project may use the same names for its deployment files.
const STORE_DIRECTORIES: &[&str] =
    &["/.ssh/", "/.aws/", "/.gnupg/", "/.azure/", "/.password-store/", "/.config/gcloud/", "/.config/github-copilot/"];
const STORE_PATHS: &[&str] = &[
    "/.kube/config",
    "/.docker/config.json",
    "/.config/containers/auth.json",
    "/.config/gh/hosts.yml",
    "/.config/glab-cli/config.yml",
    "/.cargo/credentials.toml",
    "/.composer/auth.json",
    "/.config/composer/auth.json",
    "/.terraform.d/credentials.tfrc.json",
    "/.claude.json",
    "/.codex/auth.json",
    "/.gemini/oauth_creds.json",
    "/.local/share/opencode/auth.json",
    "/etc/shadow",
];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum SecretFile {
    Environment,
    PrivateKey,
    CredentialStore,
    /// `.npmrc`, which in a project is often plain settings.
    RegistrySettings,
}

impl SecretFile {
    pub fn of(path: &Path, is_in_project: bool) -> Option<Self> {
        let path = path.to_string_lossy().to_lowercase();
        let name = path.rsplit('/').next()?;
        if is_template(name) || name.ends_with(".pub") {
            return None;
        }
        // A backup is as secret as the original.
        let name = [".bak", ".old", ".orig", ".backup", "~"].iter().fold(name, |name, end| name.trim_end_matches(end));
        let (stem, extension) = name.rsplit_once('.').unwrap_or((name, ""));
        let is_store = || {
            let directory = format!("{path}/");
            STORE_PATHS.iter().any(|store| path.ends_with(store))
                || (STORE_DIRECTORIES.iter().any(|store| directory.contains(store))
                    && !name.starts_with("known_hosts")
                    && extension != "conf")
        };
        if name == ".env" || (name.starts_with(".env.") && !name.ends_with(".d.ts")) {
            Some(Self::Environment)
        } else if is_private_key(name, stem, extension) {
            Some(Self::PrivateKey)
        } else if name == ".npmrc" {
            Some(Self::RegistrySettings)
        } else {
            (listed(STORE_NAMES, name) || listed(STORE_EXTENSIONS, extension) || (!is_in_project && is_store()))
                .then_some(Self::CredentialStore)
        }
    }
}

/// Whether the name is like `.env.example` or `env.sample`.
pub fn is_template(name: &str) -> bool {
    let is_marker = |word: &str| listed(TEMPLATE_WORDS, &word.to_lowercase());
    // `example.key` is a key, and `key.example` is not.
    let mut words = name.rsplit(['.', '-', '_']);
    if name.contains("env") { words.any(is_marker) } else { words.next().is_some_and(is_marker) && name.contains('.') }
}

fn is_private_key(name: &str, stem: &str, extension: &str) -> bool {
    const PUBLIC: &str = "pub public pubkey cert certs certificate cacert ca crt csr chain fullchain bundle dhparam";
    const ALGORITHMS: &str = "rsa dsa ecdsa ed25519";
    let words = || stem.split(['.', '-', '_']);
    let is_public = words().any(|word| listed("pub public pubkey", word));
    let says_private = stem.contains("priv") || stem.contains("secret") || (stem.contains("key") && !is_public);
    match extension {
        "pem" => says_private || !words().any(|word| listed(PUBLIC, word)),
        // Most of these are signatures and public keyrings.
        "asc" | "gpg" => stem.contains("priv") || stem.contains("secret") || stem == "secring",
        "" => name.starts_with("id_") || name.rsplit_once('_').is_some_and(|(_, last)| listed(ALGORITHMS, last)),
        _ if listed(KEY_EXTENSIONS, extension) => !is_public,
        _ => {
            let algorithm = stem.strip_prefix("id_").and_then(|rest| rest.split(['.', '-', '_']).next());
            let is_writing = || listed("md rst html", extension) || Language::for_path(name).is_some();
            algorithm.is_some_and(|word| listed(ALGORITHMS, word)) && !is_writing()
        }
    }
}
