#!/usr/bin/env bash
# Runs the package's test over real installs, outside the checkout: from `npm pack`, from a git URL
# (of the last commit), and from a pack whose native parts must be rebuilt. Arguments choose among
# `pack`, `git` and `rebuild`. The last two compile everything, and take several minutes each.

# shellcheck source=scripts/lib/common.sh
source "$(dirname "$0")/lib/common.sh"

set_up "${BUILD_TOOLS[@]}" git
need_browser
build_product

if (($# == 0)); then set -- pack git rebuild; fi
for source in "$@"; do
  check "An install by $source" env INSTALL_BY="$source" playwright test e2e/package.spec.ts
done
report_checks
