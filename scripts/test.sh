#!/usr/bin/env bash
# Sets up, builds and runs every test.

# shellcheck source=scripts/lib/common.sh
source "$(dirname "$0")/lib/common.sh"

set_up "${BUILD_TOOLS[@]}" "${TEST_TOOLS[@]}"
# The browsers download while the compilers run.
(need_browser && want_firefox) &
browsers=$!

configure native build/native -DBLINDFETCH_TESTS=ON
build_product
build_scalar_wasm
compile build/native core_tests secret_flow
build_sanitized core_tests client_fuzzer server_fuzzer
compile build/wasm kernel_check
build_demo_data
wait "$browsers"
need_browser
need_nginx

ctest=(ctest --output-on-failure --no-tests=error --parallel "$JOBS")
check 'C++ tests' "${ctest[@]}" --test-dir build/native
# The tests left out repeat the others' code paths many times over, for statistics or for size.
repeats='Noise|RepliesAgree|TheBudget|FindsTheFirstAndLast|TheSearch|EveryIsa'
if [[ -z ${THOROUGH:-} ]]; then
  repeats+='|Image|Gaussian|WorstData|NotZero|NoSecretServes|Pantheon.(AnEmpty|Runs)'
  repeats+='|(Boundary|ReachTheHint)/packed|Boundary/double'
fi
check 'C++ tests under ASan and UBSan' "${ctest[@]}" --test-dir build/sanitize \
  --exclude-regex "$repeats"
check 'Fuzzers' fuzz 5 -seed=1
# Pantheon's floating-point kernels are emulated so slowly that only `npm run secret-flow` has them.
check 'Secret flow' both 'secret_flow portable' 'secret_flow avx2 pantheon'
check 'WASM kernels' node --no-experimental-fetch build/wasm/kernel_check.js
check 'Vitest' vitest run
check 'Playwright' playwright test
report_checks
