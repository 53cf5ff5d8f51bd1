# shellcheck shell=bash
# Runs every check of a command, so that one run shows all that fails.

FAILED_CHECKS=''

# check NAME COMMAND...
check() {
  local name=$1 started=$SECONDS
  shift
  say "$name"
  if "$@"; then
    say "$name: passed in $((SECONDS - started)) s"
  else
    FAILED_CHECKS+=$'\n  - '$name
  fi
}

report_checks() {
  if [[ -n $FAILED_CHECKS ]]; then
    printf 'These checks failed:%s\n' "$FAILED_CHECKS" >&2
    exit 1
  fi
  say 'All checks passed'
}
