#!/usr/bin/env bash
# Builds every package for this machine. Needs cargo, Python, maturin and npm.
#
#   packaging/build.sh OUTPUT_DIRECTORY
set -euo pipefail

mkdir -p "${1:?the output directory}"
out=$(cd "$1" && pwd)
cd "$(dirname "$0")/.."

# Naming the target keeps RUSTFLAGS away from procedural macros, which cannot be static.
target=$(rustc --print host-tuple)
maturin=(maturin build --release --target "$target" --out "$out")
if [[ $target == *-linux-* ]]; then
  # Static programs run on any distribution, whichever one built them.
  export RUSTFLAGS="${RUSTFLAGS:-} -C target-feature=+crt-static"
  maturin+=(--compatibility manylinux2014)
fi
packaging/licences.py
"${maturin[@]}"
packaging/pack.sh "${CARGO_TARGET_DIR:-target}/$target/release" "$out"
