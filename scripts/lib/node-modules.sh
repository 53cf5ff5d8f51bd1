# shellcheck shell=bash
# Installs the npm dependencies, with SQLite compiled here.

# npm, set to download nothing from outside its registry where Node's headers lie beside Node.
npm_from_source() {
  local prefix settings=(npm_config_build_from_source=true)
  prefix=$(node -p 'path.resolve(fs.realpathSync(process.execPath), "../..")')
  if [[ -z ${npm_config_nodedir:-} && -f $prefix/include/node/common.gypi ]]; then
    settings+=("npm_config_nodedir=$prefix")
  fi
  # Under `npm pack` or an install from git, the flags of that command are inherited.
  env "${settings[@]}" npm --loglevel=error --global=false --dry-run=false "$@" >&2
}

install_node_modules() {
  say 'Installing the npm dependencies'
  if [[ -d node_modules ]]; then
    npm_from_source install --include=dev --ignore-scripts --no-save
  else
    npm_from_source ci --include=dev --ignore-scripts
  fi
}

# The binary is absent after an install, and stale after a change of Node.
need_sqlite() {
  if node -e 'new (require("better-sqlite3"))(":memory:")' 2>/dev/null; then return; fi
  say 'Compiling SQLite, which takes a minute or two'
  npm_from_source rebuild --ignore-scripts=false better-sqlite3
}

need_node_modules() {
  unless_stamped node_modules/.stamp \
    "$(node --version) $(digest package.json package-lock.json)" install_node_modules
}
