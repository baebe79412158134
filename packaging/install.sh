#!/bin/sh
# Installs hooks-daemon, hooks-forward and qa-scan from a release archive, once its checksum is right.
set -eu

usage="Usage: sh install.sh [--prefix DIRECTORY] [SOURCE]

  SOURCE     The directory or https URL that holds the archives [default: this script's directory]
  --prefix   Where bin/ and share/ go [default: ~/.local]"

fail() {
  printf 'error: %s\n' "$1" >&2
  exit 1
}

prefix=${HOME:+$HOME/.local}
source=$(dirname "$0")
while [ $# -gt 0 ]; do
  case $1 in
    --prefix) prefix=${2:?--prefix needs a directory} && shift ;;
    -h | --help) echo "$usage" && exit ;;
    -*) fail "there is no option $1. $usage" ;;
    *) source=${1%/} ;;
  esac
  shift
done
[ -n "$prefix" ] || fail "HOME is not set, so give --prefix"

case $(uname -sm) in
  "Linux x86_64") platform=linux-x64 ;;
  "Linux aarch64" | "Linux arm64") platform=linux-arm64 ;;
  "Darwin x86_64") platform=darwin-x64 ;;
  "Darwin arm64") platform=darwin-arm64 ;;
  *) fail "there is no archive for $(uname -sm). Build from source with cargo" ;;
esac
archive=hooks-daemon-$platform.tar.gz

work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
for name in "$archive" "$archive.sha256"; do
  case $source in
    *://*) curl --proto '=https' --fail --silent --show-error --location --retry 3 --output "$work/$name" "$source/$name" ;;
    *) cp -- "$source/$name" "$work/" ;;
  esac || fail "cannot get $name from $source"
done

if command -v sha256sum >/dev/null; then sum=sha256sum; else sum="shasum -a 256"; fi
expected=$(cut -c 1-64 "$work/$archive.sha256")
actual=$($sum <"$work/$archive" | cut -c 1-64)
[ -n "$actual" ] || fail "sha256sum or shasum is needed"
[ "$actual" = "$expected" ] || fail "$archive does not match its checksum, so nothing was installed"

tar -xzof "$work/$archive" -C "$work"
mkdir -p "$prefix/bin" "$prefix/share"
prefix=$(cd "$prefix" && pwd)
cp -R "$work/hooks-daemon/share/." "$prefix/share/"
for program in qa-scan hooks-daemon hooks-forward; do
  # A rename leaves a running program alone, and a session in progress never sees half of one.
  cp "$work/hooks-daemon/bin/$program" "$prefix/bin/.$program.new"
  mv -f "$prefix/bin/.$program.new" "$prefix/bin/$program"
done

version=$("$prefix/bin/hooks-daemon" --version)
printf 'Installed %s in %s\n' "$version" "$prefix/bin"
if [ "$(command -v hooks-daemon)" != "$prefix/bin/hooks-daemon" ]; then
  printf "PATH does not lead there first. Run this line, and add it to your shell's profile:\n  export PATH=\"%s:\$PATH\"\n" "$prefix/bin"
fi
echo "Next, in the repository to guard: hooks-daemon install"
