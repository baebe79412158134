//! Seeded fuzzing of Edit reproduction and of shell words. `FUZZ_SECONDS` makes a run long, and `FUZZ_SEED` another.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::Path;
use std::time::Instant;

use fastrand::Rng;
use hooks_analyzer::shell::{Context, Script, analyze};
use hooks_daemon::action::Action;
use hooks_daemon::event::Event;
use hooks_daemon::wire::Caller;
use serde_json::json;

const QUICK_ROUNDS: u64 = 2000;

/// `make` gives a case, and `check` panics if it is mishandled.
fn fuzz<T: std::fmt::Debug>(make: impl Fn(&mut Rng) -> T, check: impl Fn(&T)) {
    let number = |name| std::env::var(name).ok().and_then(|text| text.parse::<u64>().ok()).unwrap_or_default();
    let (seconds, mut random, started) = (number("FUZZ_SECONDS"), Rng::with_seed(number("FUZZ_SEED")), Instant::now());
    let (mut rounds, mut failures) = (0, Vec::new());
    while (rounds < QUICK_ROUNDS || started.elapsed().as_secs() < seconds) && failures.len() < 10 {
        let case = make(&mut random);
        if catch_unwind(AssertUnwindSafe(|| check(&case))).is_err() {
            failures.push(case);
        }
        rounds += 1;
    }
    assert!(failures.is_empty(), "in {rounds} rounds: {failures:#?}");
    println!("{rounds} rounds");
}

fn pick<T: Copy>(random: &mut Rng, items: &[T]) -> T {
    items[random.usize(..items.len())]
}

fn run_of(random: &mut Rng, pieces: &[&str], most: usize) -> String {
    (0..random.usize(..=most)).map(|_| pick(random, pieces)).collect()
}

fn slice(random: &mut Rng, text: &str, most: usize) -> std::ops::Range<usize> {
    let start = text.floor_char_boundary(random.usize(..=text.len()));
    start..text.floor_char_boundary(start + random.usize(..=most))
}

/// Which way a quote is curled makes no difference to any rule.
fn closed(text: &str) -> String {
    text.replace('\u{2018}', "\u{2019}").replace('\u{201c}', "\u{201d}")
}

fn straight(text: &str) -> String {
    closed(text).replace('\u{2019}', "'").replace('\u{201d}', "\"")
}

/// The client's steps, slowly and character by character.
fn edited(file: &str, old: &str, new: &str, replace_all: bool) -> Option<String> {
    let text = file.replace("\r\n", "\n");
    if old.is_empty() {
        return text.trim().is_empty().then(|| new.to_owned());
    }
    let letters: Vec<char> = text.chars().collect();
    let folded =
        || letters.windows(old.chars().count()).map(String::from_iter).find(|part| straight(part) == straight(old));
    let mut found = if text.contains(old) { old.to_owned() } else { folded()? };
    let mut new = new.to_owned();
    for (plain, curly) in [("'", "\u{2019}"), ("\"", "\u{201d}")] {
        if found != old && closed(&found).contains(curly) {
            new = new.replace(plain, curly);
        }
    }
    if new.is_empty() && !found.ends_with('\n') && text.contains(&format!("{found}\n")) {
        found.push('\n');
    }
    Some(text.replacen(&found, &new, if replace_all { usize::MAX } else { 1 }))
}

#[test]
fn edits_leave_what_the_client_would() {
    let pieces = [
        "a", "b", "aa", " ", "\t", "\n", "\n", "'", "\"", "\u{2018}", "\u{2019}", "\u{201c}", "\u{201d}", "é", "😀",
        "$&", "\\",
    ];
    let directory = tempfile::tempdir().unwrap();
    let path = directory.path().join("notes.txt");
    let make = |random: &mut Rng| {
        let (text, unrelated) = (run_of(random, &pieces, 24), run_of(random, &pieces, 3));
        let part = &text[slice(random, &text, 8)];
        let old = pick(random, &[part, part, &straight(part), &closed(part), &unrelated]).to_owned();
        let file = if random.bool() { text.replace('\n', "\r\n") } else { text };
        (file, old, run_of(random, &pieces, 3), random.bool())
    };
    fuzz(make, |(file, old, new, replace_all)| {
        std::fs::write(&path, file).unwrap();
        let input = json!({"file_path": path, "old_string": old, "new_string": new, "replace_all": replace_all});
        let event = json!({"hook_event_name": "PreToolUse", "tool_name": "Edit", "tool_input": input});
        let (event, caller) = (Event::parse(event).unwrap().unwrap(), Caller::default());
        let action = Action::new(&event, &caller, directory.path());
        let after = action.changes().changes[0].after.source().unwrap().text();
        // What cannot be reproduced is judged by its replacement alone.
        assert_eq!(closed(after), closed(&edited(file, old, new, *replace_all).unwrap_or_else(|| new.clone())));
    });
}

fn script(text: &str) -> Script {
    let directory = Path::new("/nonexistent/app");
    analyze(text, &Context { directory, home: directory.parent(), temporary: None, checkout: Some(directory) })
}

/// One word, in runs that are each quoted another way.
fn quoted(random: &mut Rng, word: &str) -> String {
    let (mut text, mut rest) = (pick(random, &["''", "\"\"", "$''"]).to_owned(), word);
    while !rest.is_empty() {
        let run;
        (run, rest) = rest.split_at(rest.ceil_char_boundary(random.usize(1..=rest.len())));
        let escaped = |special: fn(char) -> bool| -> String {
            run.chars().flat_map(|letter| special(letter).then_some('\\').into_iter().chain([letter])).collect()
        };
        text += &match random.u8(..5) {
            0 if !run.contains('\n') => escaped(|letter| !letter.is_alphanumeric()),
            1 => format!("\"{}\"", escaped(|letter| "\"$`\\".contains(letter))),
            2 => format!("$'{}'", escaped(|letter| "'\\".contains(letter)).replace('\n', "\\n")),
            3 => format!("$'{}'", String::from_iter(run.bytes().map(|byte| format!("\\x{byte:02x}")))),
            _ => format!("'{}'", run.replace('\'', r"'\''")),
        };
    }
    text
}

#[test]
fn shell_words_survive_any_quoting() {
    let pieces =
        Vec::from_iter("a|-f|é|😀| |\t|\n|'|\"|\\|$|$x|`|(|)|{a,b}|*|?|[|]|~|#|;|&|<|>|=|!".split('|').chain(["|"]));
    let make = |random: &mut Rng| {
        let words = Vec::from_iter((0..random.usize(1..4)).map(|_| run_of(random, &pieces, 5)));
        let mut line = format!("marker {}", Vec::from_iter(words.iter().map(|word| quoted(random, word))).join(" "));
        for _ in 0..random.u8(..3) {
            line = match random.u8(..5) {
                0 => format!("bash -c {}", quoted(random, &line)),
                1 => format!("eval {}", quoted(random, &line)),
                2 => format!("true \"$({line})\""),
                3 => format!("if true; then {line}; fi"),
                _ => format!("true && {line} | true"),
            };
        }
        (line, words)
    };
    fuzz(make, |(line, words)| {
        let script = script(line);
        let command = script.commands.iter().find(|command| command.program() == "marker" && !command.guessed).unwrap();
        assert_eq!(Vec::from_iter(command.arguments().iter().map(|word| word.as_str())), *words);
    });
}

#[test]
fn mutated_shell_commands_neither_panic_nor_stall() {
    let corpus = Vec::from_iter(include_str!("../../../corpus/safety-commands.txt").lines());
    let pieces = "' \" \\ $ $( ) ${ } ` $(( )) $' { , .. * ? [ ] [[ ]] ~ # ## % / : :- ; ;; & && | < > << <<< <( >& = \n é 😀 \0 \
                  \\x \\u \\777 -- - -c 0 99999999999999999999 $@ $1 EOF do done if fi case esac for in eval sh printf f()";
    let pieces = Vec::from_iter(pieces.split(' ').chain([" "; 8]));
    let command = |random: &mut Rng| pick(random, &corpus).replace('⏎', "\n");
    let make = |random: &mut Rng| {
        let mut text = command(random);
        for _ in 0..random.u8(1..6) {
            let other = command(random);
            let insert = match random.u8(..8) {
                0 => other[slice(random, &other, 80)].to_owned(),
                1 => text[slice(random, &text, 12)].repeat(random.usize(..80)),
                _ => run_of(random, &pieces, 3),
            };
            text.replace_range(slice(random, &text, 3), &insert);
        }
        text
    };
    let check = |text: &String| {
        let started = Instant::now();
        let script = script(text);
        for command in &script.commands {
            std::hint::black_box((command.to_string(), command.options().operands.len(), command.subcommand()));
        }
        assert!(started.elapsed().as_secs() < 10);
    };
    // As much stack as the daemon's threads have.
    std::thread::scope(|scope| {
        std::thread::Builder::new()
            .stack_size(16 << 20)
            .spawn_scoped(scope, || fuzz(make, check))
            .unwrap()
            .join()
            .unwrap();
    });
}
