#!/usr/bin/env bash
# Rewrites all code in the style that `npm run lint` checks.

# shellcheck source=scripts/lib/common.sh
source "$(dirname "$0")/lib/common.sh"

set_up clang-format

prettier --write --log-level warn .
clang_format -i
