# shellcheck shell=bash
# clang-format and clang-tidy over wasm-core.

clang_format() {
  find wasm-core \( -name '*.cpp' -o -name '*.h' \) -exec clang-format "$@" {} +
}

WASM_ONLY='/(bindings/wasm[^/]*|kernels/simd128[^/]*)\.cpp$'

# tidy_each ARGUMENT...: checks each file that stdin names. The file takes the place of {}.
tidy_each() {
  xargs -P "$JOBS" -I{} clang-tidy --quiet --warnings-as-errors='*' "$@" 2>&1 |
    sed -E '/^[0-9]+ warnings? generated\.$/d'
}

# What the compiler is given, so a target's files are checked together.
tidy_native() {
  node -p 'require("./build/lint/compile_commands.json").map((unit) => unit.file).join("\n")' |
    tidy_each -p build/lint --config-file=wasm-core/.clang-tidy \
      --extra-arg=-Wno-unknown-warning-option {}
}

# clang-tidy does not know the em++ driver, so it gets the target and the sysroot from us.
# The check left out guards against races between threads, and this target has one thread.
tidy_wasm() {
  local sysroot
  sysroot=$(em-config CACHE)/sysroot
  find wasm-core -name '*.cpp' | grep -E "$WASM_ONLY" |
    tidy_each --checks=-bugprone-dynamic-static-initializers {} -- \
      -std=c++20 -Iwasm-core -msimd128 --target=wasm32-unknown-emscripten \
      --sysroot="$sysroot" -isystem "$sysroot/include/compat"
}
