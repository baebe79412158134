#!/usr/bin/env bash
# The Action's second step: finds the base, fetches the history back to it, and writes the reports.
set -euo pipefail

fetch() { git fetch --quiet --no-tags --no-recurse-submodules "$@"; }
commit() { git rev-parse --quiet --verify --end-of-options "$1^{commit}"; }

# Prints the commit of a branch or an id. The clone's own copy may be stale, but serves where it has no credentials.
remote_commit() {
  { fetch -- origin "$1" && commit FETCH_HEAD; } || commit "refs/remotes/origin/$1" || commit "$1"
}

# A shallow clone can give a wrong merge base as well as none.
deepen() {
  if [[ $(git rev-parse --is-shallow-repository) == true ]]; then fetch --unshallow origin "$(commit HEAD)"; fi
}

is_on_default_branch() { [[ $GITHUB_REF == "refs/heads/$DEFAULT_BRANCH" ]]; }

# Prints nothing if there is no change to judge.
base() {
  [[ -n $BASE || -n ${GITHUB_BASE_REF:-} || $GITHUB_EVENT_NAME == push ]] || return 0
  deepen || return
  if [[ -n $BASE ]]; then
    commit "$BASE" || remote_commit "${BASE#origin/}"
  elif [[ -n ${GITHUB_BASE_REF:-} ]]; then
    # The event's base.sha may be older than what the pull request was merged with, and take in other people's work.
    remote_commit "$GITHUB_BASE_REF"
  elif commit "$BEFORE" >/dev/null && git merge-base --is-ancestor "$BEFORE" HEAD; then
    echo "$BEFORE"
  elif ! is_on_default_branch; then
    # A new branch, a tag, or a branch that was rewritten.
    remote_commit "$DEFAULT_BRANCH"
  elif [[ $BEFORE == *[1-9a-f]* ]] && remote_commit "$BEFORE" >/dev/null; then
    git merge-base "$BEFORE" HEAD || (($? == 1))
  fi
}

command=(qa-scan)
start=$(base) || { echo "::error::qa-scan cannot fetch the base of this change. Check out with fetch-depth: 0" && exit 2; }
if [[ -n $start ]]; then
  command+=(--diff "$start")
  # What has reached the merge queue or the default branch has been agreed to, and has no label any more.
  if [[ $HAS_LABEL == true || $GITHUB_EVENT_NAME == merge_group ]] ||
    { [[ $GITHUB_EVENT_NAME == push ]] && is_on_default_branch; }; then
    command+=(--accept-policy-changes)
  fi
fi
echo "base=$start" >>"$GITHUB_OUTPUT"
set -f
for word in $ARGUMENTS; do command+=("$word"); done

status=0
"${command[@]}" --format github || status=$?
((status <= 1)) || exit "$status"
report() { "${command[@]}" --format "$1" 2>/dev/null || (($? == 1)); }
report markdown >>"$GITHUB_STEP_SUMMARY"
if [[ $SARIF == true ]]; then
  report sarif >"$RUNNER_TEMP/qa-scan.sarif"
  echo "sarif-file=$RUNNER_TEMP/qa-scan.sarif" >>"$GITHUB_OUTPUT"
fi
exit "$status"
