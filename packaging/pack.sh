#!/usr/bin/env bash
# Packs built programs for this machine: the archive with its checksum and install script, and the npm packages.
#
#   packaging/pack.sh PROGRAMS_DIRECTORY OUTPUT_DIRECTORY
set -euo pipefail

programs=$(cd "${1:?the directory of the built programs}" && pwd)
mkdir -p "${2:?the output directory}"
out=$(cd "$2" && pwd)
cd "$(dirname "$0")/.."

version=$("$programs/hooks-daemon" --version | cut -d ' ' -f 2)
# These are Node's names, which the launcher and install.sh use too.
os=$(uname -s | tr '[:upper:]' '[:lower:]')
cpu=$(uname -m | sed 's/x86_64/x64/; s/aarch64/arm64/')
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT

tree=$work/hooks-daemon
mkdir -p "$tree"/{bin,share/{bash-completion/completions,zsh/site-functions,fish/vendor_completions.d,doc/hooks-daemon}}
cp "$programs"/{hooks-daemon,hooks-forward,qa-scan} "$tree/bin/"
packaging/licences.py
cp -R README.md CHANGELOG.md LICENSE* docs "$tree/share/doc/hooks-daemon/"
"$programs/hooks-daemon" man "$tree/share/man/man1" >/dev/null
for program in hooks-daemon qa-scan; do
  "$programs/hooks-daemon" completions bash $program >"$tree/share/bash-completion/completions/$program"
  "$programs/hooks-daemon" completions zsh $program >"$tree/share/zsh/site-functions/_$program"
  "$programs/hooks-daemon" completions fish $program >"$tree/share/fish/vendor_completions.d/$program.fish"
done
archive=hooks-daemon-$os-$cpu.tar.gz
# Without this, tar on macOS adds a ._ file beside each file.
COPYFILE_DISABLE=1 tar -czf "$out/$archive" -C "$work" hooks-daemon
(cd "$out" && { sha256sum "$archive" 2>/dev/null || shasum -a 256 "$archive"; } >"$archive.sha256")
cp packaging/install.sh "$out/"

command -v npm >/dev/null || { echo "npm was not found, so its packages are left out." >&2 && exit; }
export npm_config_update_notifier=false
cp -R packaging/npm/{launcher,native} "$work/"
cp -R "$tree/bin" LICENSE* "$work/native/"
cp README.md LICENSE "$work/launcher/"
(cd "$work/native" && npm pkg set name="hooks-daemon-$os-$cpu" version="$version" "os[]=$os" "cpu[]=$cpu")
(cd "$work/launcher" &&
  npm pkg set version="$version" optionalDependencies.hooks-daemon-{linux,darwin}-{x64,arm64}="$version")
npm pack --loglevel warn --pack-destination "$out" "$work/native" "$work/launcher" >/dev/null
