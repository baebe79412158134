//! Placeholders in a shell line. Each becomes a reference to a variable, so that the shell never reads a value as code.

pub const FILE: &str = "HOOK_FILE";
pub const COMMAND: &str = "HOOK_COMMAND";

#[derive(Default)]
pub struct Script {
    pub text: String,
    pub needs_file: bool,
    pub needs_command: bool,
    /// The tests are the script's arguments, as there may be several.
    pub needs_tests: bool,
}

impl From<&str> for Script {
    fn from(line: &str) -> Self {
        let mut script = Self::default();
        // The quotes and brackets that are open, since a substitution starts its quoting afresh.
        let mut open: Vec<char> = Vec::new();
        let mut rest = line;
        while let Some(letter) = rest.chars().next() {
            let inside = open.last().copied();
            if let Some((variable, length)) = script.placeholder(rest) {
                script.text += &match inside {
                    Some('\'') => format!("'\"${{{variable}}}\"'"),
                    Some('"') => format!("${{{variable}}}"),
                    _ => format!("\"${{{variable}}}\""),
                };
                rest = &rest[length..];
                continue;
            }
            let mut length = letter.len_utf8();
            let starts_word = script.text.is_empty() || script.text.ends_with(char::is_whitespace);
            match (inside, letter) {
                (Some('\''), '\'') | (Some('"'), '"') | (Some('`'), '`') | (Some('('), ')') => _ = open.pop(),
                (Some('\''), _) => {}
                (_, '\\') => length += rest[1..].chars().next().map_or(0, char::len_utf8),
                // `${file}` is the user's own variable.
                (_, '$') if rest.starts_with("${") => length = 2,
                (_, '$') if rest.starts_with("$(") => {
                    open.push('(');
                    length = 2;
                }
                (_, '`') => open.push('`'),
                (Some('"'), _) => {}
                (_, '#') if starts_word => length = rest.find('\n').unwrap_or(rest.len()),
                (_, '\'' | '"' | '(') => open.push(letter),
                _ => {}
            }
            script.text += &rest[..length];
            rest = &rest[length..];
        }
        script
    }
}

impl Script {
    /// The variable for the placeholder that `text` begins with, and the placeholder's length.
    fn placeholder(&mut self, text: &str) -> Option<(&'static str, usize)> {
        let (opener, closer) = if text.starts_with("{{") { ("{{", "}}") } else { ("{", "}") };
        let inner = text.strip_prefix(opener)?.trim_start_matches(' ');
        let known = [
            ("file", FILE, &mut self.needs_file),
            ("command", COMMAND, &mut self.needs_command),
            ("test", "@", &mut self.needs_tests),
        ];
        let (name, variable, is_needed) = known.into_iter().find(|(name, ..)| inner.starts_with(name))?;
        // With spaces, single braces are the shell's or awk's.
        let after =
            if opener == "{{" { inner[name.len()..].trim_start_matches(' ') } else { text[1..].strip_prefix(name)? };
        let rest = after.strip_prefix(closer)?;
        *is_needed = true;
        Some((variable, text.len() - rest.len()))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn printed(line: &str, value: &str) -> String {
        let mut shell = std::process::Command::new("/bin/sh");
        let output = shell.args(["-c", &Script::from(line).text]).env(FILE, value).output().unwrap();
        String::from_utf8(output.stdout).unwrap()
    }

    #[test]
    fn any_value_is_one_argument_under_any_quoting() {
        let mut random = fastrand::Rng::with_seed(3);
        let pieces = [" ", "'", "\"", "$HOME", "$(echo no)", "`echo no`", "\\", "*", ";", "\n.", "é", "{file}"];
        for form in ["{file}", "{{file}}", "{{ file }}", "'{file}'", "\"{file}\"", "\"$(printf %s {file})\""] {
            for _ in 0..8 {
                let value: String = (0..5).map(|_| pieces[random.usize(..pieces.len())]).collect();
                assert_eq!(printed(&format!("# it's\nprintf '<%s>' {form}"), &value), format!("<{value}>"), "{form}");
            }
        }
    }

    #[test]
    fn other_braces_are_left_alone() {
        for line in ["echo ${file} {files} {a,b}", "{ test }", "awk '{print}'", "echo \\{file}"] {
            assert_eq!(Script::from(line).text, line);
        }
    }
}
