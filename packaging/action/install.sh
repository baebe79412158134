#!/usr/bin/env bash
# The Action's first step: puts the qa-scan of the Action's own version on PATH.
set -euo pipefail

cd "$(dirname "$0")/../.."
prefix=$RUNNER_TEMP/hooks-daemon
case $INSTALL in
  release)
    version=$(sed -n 's/^version = "\(.*\)"/\1/p' Cargo.toml)
    sh packaging/install.sh --prefix "$prefix" "$GITHUB_SERVER_URL/$ACTION_REPOSITORY/releases/download/v$version" >/dev/null
    ;;
  source) cargo install --locked --path . --bin qa-scan --root "$prefix" ;;
  *) echo "::error::install must be release, source or none" && exit 2 ;;
esac
echo "$prefix/bin" >>"$GITHUB_PATH"
