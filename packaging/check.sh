#!/usr/bin/env bash
# Installs each kind of package that a directory holds into an empty home, and sees that the guard then works.
#
#   packaging/check.sh DIRECTORY
set -euo pipefail
shopt -s nullglob

packages=$(cd "${1:?the directory of the packages}" && pwd)
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
unset CLAUDE_PROJECT_DIR CLAUDE_CONFIG_DIR
# So that only what is installed here can be found.
others=$(tr : '\n' <<<"$PATH" | while read -r entry; do [[ -e $entry/hooks-forward ]] || printf :%s "$entry"; done)

archive() { sh "$packages/install.sh"; }
npm_packages() { npm install --global --offline --no-audit --no-fund --no-update-notifier --prefix "$HOME/tool" "$@"; }
wheel() { python3 -m venv "$HOME/tool" && "$HOME/tool/bin/pip" install --disable-pip-version-check --no-index "$@"; }

check() (
  HOME=$work/$1
  export HOME HOOKS_DAEMON_RUNTIME_DIR=$work/run PATH=$HOME/.local/bin:$HOME/tool/bin$others
  git init --quiet "$HOME/project"
  cd "$HOME/project"
  "$@" >/dev/null
  trap 'hooks-daemon stop >/dev/null' EXIT
  report=$(hooks-daemon install)
  [[ $report == *"was stopped"*"Now guarded"* ]] || { echo "$1: install said: $report" && exit 1; }
  # Hides the package, as closing an environment or emptying a cache would.
  rm -rf "$HOME/tool" && hash -r
  echo 'import os  # noqa' >app.py
  status=0
  report=$(hooks-daemon doctor && qa-scan) || status=$?
  [[ $status == 1 && $report == *"The guard is on"*"app.py:1"* ]] || { echo "$1: $report" && exit 1; }
  echo "$1: ok"
)

check archive
for_npm=("$packages"/*.tgz) for_pip=("$packages"/*.whl)
if ((${#for_npm[@]})); then check npm_packages "${for_npm[@]}"; fi
if ((${#for_pip[@]})); then check wheel "${for_pip[@]}"; fi
