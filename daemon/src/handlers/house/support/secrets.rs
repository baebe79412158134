//! Taking secrets out of text that is about to be logged.

use std::borrow::Cow;

use super::text::{Pattern, pattern};

/// In each pattern, what the first group holds is kept and the rest is the secret.
static SECRETS: [Pattern; 8] = [
    pattern!(r"()-----BEGIN [A-Z ]*PRIVATE KEY(?s:.*?)(?:-----END [A-Z ]*KEY-----|\z)"),
    pattern!(r#"(?i)((?:authorization|cookie)["']?[:=] *["']?(?:bearer |basic |token )?|\bbearer )[^"'\n ]+"#),
    pattern!(concat!(
        r#"(?i)((?:secret|token|passw(?:or)?d|passphrase|[_-]pass|[_-]pwd|api[_-]?key|[_-]key|credential|auth\b)"#,
        r#"[a-z0-9_]*\\?["']? *[=:] *)(?:"[^"]*"|'[^']*'|[^ \t\n;&|]+)"#
    )),
    pattern!(concat!(
        r#"(?i)((?: --?[a-z-]*|_)(?:secret|token|passw(?:or)?d|passphrase|pass|api-?key|access[_-]key) +)"#,
        r#"(?:"[^"]*"|'[^']*'|[^ \t\n;&|-][^ \t\n;&|]*)"#
    )),
    pattern!(r#"(://[^/:@ \n]*:)[^/ \n"']+(?P<after>@)"#),
    pattern!(r#"( (?:-u ?|--user[ =])["']?[^ :\n]*:)[^ \n"']+"#),
    pattern!(concat!(
        r#"(\b(?:mysql[a-z]*|mariadb)\b[^\n;&|]*? -p|\b(?:sshpass|login|mongosh)\b[^\n;&|]*?-p ?|\bredis-cli\b[^\n;&|]*? -a )"#,
        r#"(?:"[^"]*"|'[^']*'|[^ \n]+)"#
    )),
    // Tokens that are too loose in shape for `hardcoded_secrets` to refuse.
    pattern!(
        r"()\b(?:(?:AKIA|ASIA)[A-Z0-9]{16}|(?:gh[pousr]_|xox[a-z]-|[sr]k_(?:live|test)_|sk-)[A-Za-z0-9_-]{16,}|eyJ[A-Za-z0-9_-]{8,}\.[A-Za-z0-9_.-]{16,})"
    ),
];

pub fn mask(text: &str) -> String {
    let masked =
        SECRETS.iter().fold(text.to_owned(), |text, secret| match secret.replace_all(&text, "${1}***${after}") {
            Cow::Owned(masked) => masked,
            Cow::Borrowed(_) => text,
        });
    hooks_analyzer::safety::secrets::conceal(&masked)
}

#[cfg(test)]
mod tests {
    use super::mask;

    #[test]
    fn secrets_go_and_the_rest_stays() {
        for (command, masked) in [
            ("API_TOKEN=hunter2 make", "API_TOKEN=*** make"),
            ("export DB_PASSWORD='two words'; ls", "export DB_PASSWORD=***; ls"),
            ("curl -H 'Authorization: Bearer hunter2' x", "curl -H 'Authorization: Bearer ***' x"),
            ("curl -H \"X-Api-Key: hunter2\" x", "curl -H \"X-Api-Key: *** x"),
            ("curl -u me:hunter2 x", "curl -u me:*** x"),
            ("psql postgres://me:hun@ter2@db/app", "psql postgres://me:***@db/app"),
            ("mysql -uroot -phunter2 app", "mysql -uroot -p*** app"),
            ("tool --password hunter2 --verbose", "tool --password *** --verbose"),
            ("aws configure set aws_secret_access_key hunter2", "aws configure set aws_secret_access_key ***"),
            (&format!("echo ghp_{}", "a1".repeat(18)), "echo ***"),
            ("mkdir -p src/tokens && git push -u origin work", "mkdir -p src/tokens && git push -u origin work"),
        ] {
            assert_eq!(mask(command), masked);
        }
    }
}
