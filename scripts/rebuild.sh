#!/usr/bin/env bash
# `blindfetch rebuild`: builds those native parts of an installed package that do not load here.

set -euo pipefail
cd "$(dirname "$0")/.."
source scripts/lib/sqlite.sh

work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT

# fetch PACKAGE...: installs the versions that the package was built with.
fetch() {
  local name pinned=()
  for name in "$@"; do
    pinned+=("$name@$(node -p "require('./package.json').devDependencies['$name']")")
  done
  npm install --prefix "$work" --global=false --ignore-scripts=false --loglevel=error "${pinned[@]}"
}

addon_loads() {
  node -e 'require("./build/native/blindfetch.node")'
}

sqlite_loads() {
  node -e 'new (require("./dist/node_modules/better-sqlite3"))(":memory:")'
}

if ! addon_loads 2>/dev/null; then
  if ! command -v cmake >/dev/null; then
    echo 'error: Building the addon needs CMake, make and a C++20 compiler.' >&2
    exit 2
  fi
  echo '==> Building the addon'
  fetch node-addon-api node-api-headers
  cmake -S wasm-core -B "$work/addon" -DCMAKE_BUILD_TYPE=Release -DNODE_MODULES="$work/node_modules"
  cmake --build "$work/addon" --parallel "${JOBS:-2}"
  mkdir -p build/native
  mv "$work/addon/blindfetch.node" build/native/
  addon_loads
fi

if ! sqlite_loads 2>/dev/null; then
  echo '==> Installing SQLite, which may be compiled'
  fetch better-sqlite3
  carry_sqlite "$work/node_modules"
  sqlite_loads
fi

echo '==> The addon and SQLite both load'
