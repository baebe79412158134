//! The guards that look at one command alone.

use hooks_analyzer::shell::{Command, Syntax, UnseenCode, listed};

use super::{EachCommand, shell_guard};
use crate::handler::Call;
use crate::registry::Meta;
use crate::verdict::Verdict;

pub(super) static CURL_PIPE_SHELL: Meta =
    shell_guard("curl_pipe_shell", "Denies running a download unread.", |_| Box::new(EachCommand(unseen_code)));

pub(super) static DANGEROUS_PERMISSIONS: Meta = Meta {
    priority: 15,
    ..shell_guard("dangerous_permissions", "Denies mode 777, however it is spelt.", |_| {
        Box::new(EachCommand(open_mode))
    })
};

pub(super) static SUDO_PIP: Meta =
    shell_guard("sudo_pip", "Denies installing Python packages as root.", |_| Box::new(EachCommand(sudo_pip)));

pub(super) static PIP_BREAK_SYSTEM: Meta =
    shell_guard("pip_break_system", "Denies pip's `--break-system-packages`.", |_| Box::new(EachCommand(break_system)));

const USE_A_VENV: &str = "Use a virtual environment (`python3 -m venv .venv`), or `pipx` or `uv tool` for a program.";

fn unseen_code(command: &Command, _call: &Call) -> Option<Verdict> {
    Some(match command.unseen_code? {
        UnseenCode::Download => Verdict::deny(
            "This runs a download unread, with all your rights. Save it to a file, read it, then run it in a later command.",
        ),
        UnseenCode::Unknown => {
            Verdict::ask("This runs code that the command does not show. Write the commands out instead.")
        }
    })
}

fn open_mode(command: &Command, _call: &Call) -> Option<Verdict> {
    let is_open = match command.program() {
        "chmod" => command.options().operand(0).is_some_and(opens_to_all),
        "mkdir" | "install" => command.options().value("mode").is_some_and(|mode| opens_to_all(mode.as_str())),
        _ => false,
    };
    is_open.then(|| {
        Verdict::deny("Mode 777 lets every user change and run these files. Use 755 for directories and programs, and 644 for other files.")
    })
}

/// Whether a mode gives the group and all others every right. A sticky directory, like `/tmp`, is meant to.
fn opens_to_all(mode: &str) -> bool {
    if let Ok(bits) = u32::from_str_radix(mode.trim_start_matches('='), 8) {
        return bits & 0o1777 == 0o777;
    }
    let mut bits = 0;
    for clause in mode.split(',') {
        let (users, actions) = clause.split_at(clause.find(['+', '-', '=']).unwrap_or(clause.len()));
        let reach = |letter| if users.contains([letter, 'a']) { 0o7 } else { 0 };
        let (mask, mut adds) = (reach('g') << 3 | reach('o'), true);
        for letter in actions.chars() {
            let right = match letter {
                'r' => 0o44,
                'w' => 0o22,
                'x' | 'X' => 0o11,
                '=' => 0o77,
                _ => 0,
            };
            if matches!(letter, '+' | '-' | '=') {
                adds = letter != '-';
            }
            bits = if adds && letter != '=' { bits | (right & mask) } else { bits & !(right & mask) };
        }
    }
    bits == 0o77 && !mode.contains('t')
}

/// pip's subcommand, under any of pip's names.
fn pip_subcommand(command: &Command) -> Option<&str> {
    match command.program().trim_end_matches(|last: char| last.is_ascii_digit() || last == '.') {
        _ if command.remote => None,
        "pip" => command.subcommand(),
        "uv" if command.subcommand() == Some("pip") => Some(command.after_global_options().get(1)?.as_str()),
        _ => None,
    }
}

fn sudo_pip(command: &Command, _call: &Call) -> Option<Verdict> {
    (command.elevated && pip_subcommand(command)? == "install").then(|| {
        Verdict::deny(format!("As root, pip overwrites packages that the system's own tools depend on. {USE_A_VENV}"))
    })
}

fn break_system(command: &Command, _call: &Call) -> Option<Verdict> {
    let subcommand = pip_subcommand(command)?;
    let is_on = |value: &str| !listed("0 false no off n f", &value.to_lowercase()) && !value.is_empty();
    let options = Syntax::new("break-system-packages").read(command.arguments());
    let breaks = match subcommand {
        "install" | "uninstall" | "sync" => {
            let mut variables = ["PIP_BREAK_SYSTEM_PACKAGES", "UV_BREAK_SYSTEM_PACKAGES"]
                .into_iter()
                .filter_map(|name| command.variable(name));
            options.has("break-system-packages") || variables.any(|value| is_on(value.as_str()))
        }
        "config" => {
            options.operand(2).is_some_and(|key| key.ends_with(".break-system-packages"))
                && options.operand(3).is_some_and(is_on)
        }
        _ => false,
    };
    breaks.then(|| {
        Verdict::deny(format!("This lets pip overwrite packages that the system's own tools depend on. {USE_A_VENV}"))
    })
}
