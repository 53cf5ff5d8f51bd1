# shellcheck shell=bash
# Skips a step whose inputs have the same content as when it last succeeded.

# digest PATH...: one hash of the names and contents of the files under those paths that exist.
digest() {
  local sha256=(sha256sum) present=() path
  have sha256sum || sha256=(shasum -a 256)
  for path in "$@"; do
    if [[ -e $path ]]; then present+=("$path"); fi
  done
  find "${present[@]}" -type f -exec "${sha256[@]}" {} + | LC_ALL=C sort | "${sha256[@]}"
}

# unless_stamped STAMP STATE COMMAND...: runs the command unless the file STAMP holds STATE.
# A stamp lives among its step's outputs, so deleting them brings the step back.
unless_stamped() {
  local stamp=$1 state=$2
  shift 2
  if [[ -f $stamp && $(<"$stamp") == "$state" ]]; then return; fi
  rm -f "$stamp"
  "$@"
  printf '%s\n' "$state" >"$stamp"
}
