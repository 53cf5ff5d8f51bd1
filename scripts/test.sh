#!/usr/bin/env bash
# Sets up, builds and runs every test.

# shellcheck source=scripts/lib/common.sh
source "$(dirname "$0")/lib/common.sh"

set_up "${BUILD_TOOLS[@]}" curl ca-certificates libgtest-dev openssl qemu-user bind9-dnsutils knot-dnsutils
need_browser
want_firefox
need_nginx

configure native build/native -DBLINDFETCH_TESTS=ON
configure native build/sanitize -DBLINDFETCH_TESTS=ON -DBLINDFETCH_SANITIZE=ON
build_product
build_scalar_wasm
compile build/native core_tests
compile build/sanitize core_tests
compile build/wasm kernel_check
build_demo_data

ctest=(ctest --output-on-failure --no-tests=error --parallel "$JOBS")
check 'C++ tests' "${ctest[@]}" --test-dir build/native
# The tests left out repeat the others' code paths many times over, for statistics or for size.
check 'C++ tests under ASan and UBSan' \
  env UBSAN_OPTIONS=halt_on_error=1:print_stacktrace=1 "${ctest[@]}" --test-dir build/sanitize \
  --exclude-regex 'ReplyNoise|RepliesAgree|TheBudget|FindsTheFirstAndLast'
check 'WASM kernels' node --no-experimental-fetch build/wasm/kernel_check.js
check 'Vitest' vitest run
check 'Playwright' playwright test
report_checks
