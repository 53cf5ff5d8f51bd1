# shellcheck shell=bash
# The package carries its own built SQLite. As a dependency, it would be compiled or downloaded at
# every install, even for those who want only the client.

# carry_sqlite NODE_MODULES: copies what SQLite needs at run time to where dist/ finds it first.
carry_sqlite() {
  rm -rf dist/node_modules
  mkdir -p dist/node_modules
  tar -C "$1" -cf - better-sqlite3/{LICENSE,package.json,lib,build/Release/better_sqlite3.node} \
    bindings file-uri-to-path/{LICENSE,package.json,index.js} | tar -C dist/node_modules -xf -
}
