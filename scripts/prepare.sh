#!/usr/bin/env bash
# npm's `prepare`, the one script that runs when the package is installed from a git URL.
# It also runs for `npm install` and `npx` in a checkout, which must stay quick, and for the
# set-up's own `npm ci`. So it builds only where npm was started outside this folder.

set -euo pipefail
here=$(pwd -P)
started=$(cd "${INIT_CWD:-.}" && pwd -P)
if [[ $started/ != "$here"/* ]]; then exec bash scripts/build.sh; fi
