//! Links `hooks-forward` statically where the C library allows it. Loading shared libraries is a third of its run.
//!
//! `-C target-feature=+crt-static` would do this, but it needs a Cargo config, which `cargo install --git` does not read.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs, io};

const SYSTEM_LIBRARIES: [&str; 7] = ["c", "m", "dl", "rt", "util", "pthread", "gcc_s"];

fn main() -> io::Result<()> {
    println!("cargo::rerun-if-changed=build.rs");
    let variable = |name| env::var(name).unwrap_or_default();
    let is_native_glibc = variable("TARGET") == variable("HOST") && variable("TARGET").ends_with("linux-gnu");
    let is_linked_as_usual = variable("RUSTC_LINKER").is_empty()
        && !variable("CARGO_ENCODED_RUSTFLAGS").contains("instrument")
        && !variable("CARGO_CFG_TARGET_FEATURE").contains("crt-static");
    let archives: Option<Vec<String>> =
        ["libc.a", "libm.a", "libgcc_eh.a", "libgcc.a"].into_iter().map(locate).collect();
    let Some(archives) = archives
        .filter(|_| is_native_glibc && is_linked_as_usual && locate("rcrt1.o").is_some() && has_threads_in_libc())
    else {
        return Ok(());
    };
    // The standard library asks for these by name, so scripts of those names lead the linker to the archives.
    let scripts = PathBuf::from(variable("OUT_DIR"));
    for library in SYSTEM_LIBRARIES {
        fs::write(scripts.join(format!("lib{library}.so")), format!("GROUP({})\n", archives.join(" ")))?;
    }
    println!("cargo::rustc-link-arg-bin=hooks-forward=-static-pie");
    println!("cargo::rustc-link-arg-bin=hooks-forward=-L{}", scripts.display());
    Ok(())
}

/// The quoted path of one of the C compiler's files, if it has it.
fn locate(name: &str) -> Option<String> {
    let output = Command::new("cc").arg(format!("-print-file-name={name}")).output().ok()?;
    let path = String::from_utf8(output.stdout).ok()?;
    Path::new(path.trim()).is_absolute().then(|| format!("\"{}\"", path.trim()))
}

/// Before glibc 2.34, threads needed further archives in a particular order.
fn has_threads_in_libc() -> bool {
    let version =
        Command::new("getconf").arg("GNU_LIBC_VERSION").output().map(|output| output.stdout).unwrap_or_default();
    let minor =
        String::from_utf8_lossy(&version).trim().strip_prefix("glibc 2.").and_then(|minor| minor.parse::<u32>().ok());
    minor.is_some_and(|minor| minor >= 34)
}
