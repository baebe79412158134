//! Compares the fast path with a whole-file parse on real files, named one a line on standard input.
//!
//!     git ls-files | cargo run --release -p hooks-languages --example differential

use std::process::ExitCode;

use hooks_languages::{Language, Source};

fn main() -> ExitCode {
    let (mut files, mut found, mut widened, mut differing) = (0, 0, 0, 0);
    for path in std::io::stdin().lines().map_while(Result::ok).filter(|path| Language::for_path(path).is_some()) {
        let Ok(text) = std::fs::read_to_string(&path) else { continue };
        let (fast, whole) = (Source::new(&path, &*text), Source::parsed_whole(&path, &*text));
        let (windowed, reference) = (fast.suppressions(), whole.suppressions());
        files += 1;
        found += windowed.len();
        if fast.has_tree() {
            widened += 1;
            println!("{path}: parsed whole");
        }
        differing += usize::from(windowed != reference);
        for (side, own, other) in [("windowed", &windowed, &reference), ("whole-file", &reference, &windowed)] {
            for suppression in own.iter().filter(|suppression| !other.contains(suppression)) {
                println!("{path}:{}: {side} only: {suppression:?}", fast.position(suppression.carrier.start).line);
            }
        }
    }
    println!("{files} files, {found} suppressions, {widened} files parsed whole, {differing} differ");
    if differing == 0 { ExitCode::SUCCESS } else { ExitCode::FAILURE }
}
