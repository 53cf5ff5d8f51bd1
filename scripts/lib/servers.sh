# shellcheck shell=bash
# Finds nginx and nats-server. Installing Debian's packages would start them as services, on ports
# 80 and 4222, so they are only unpacked.

unpack_server() {
  rm -rf ".cache/$1"
  mkdir -p ".cache/$1"
  (cd ".cache/$1" && apt-get -qq download "$1" && dpkg-deb --extract "$1"_*.deb . &&
    "usr/sbin/$1" -v) &>/dev/null
}

# need_server nginx|nats-server
need_server() {
  export PATH="$PATH:/usr/sbin:$PWD/.cache/$1/usr/sbin"
  if "$1" -v &>/dev/null || unpack_server "$1"; then return; fi
  rm -rf ".cache/$1"
  need_tools "$1"
}
